// The failures of writers and readers.
#include "rows.h"

#include <stdarg.h>
#include <stdio.h>

static cpxPhrase phraseRow(const cpxSchema *schema, const uint8_t *row) {
    cpxPhrase phrase = {""};
    (void)snprintf(phrase.text, sizeof phrase.text, "%s%s", schema->keyCount ? "" : "the ",
                   schema->name);
    for (size_t i = 0; i < schema->keyCount; i++) {
        const cpxColumn *key = &schema->columns[i];
        cpxCell cell = {.number = cpxUnsignedAt(row + key->offset, key->size)};
        if (key->type == CPX_CELL_TEXT) memcpy(&cell.data, row + key->offset, sizeof cell.data);
        const size_t used = strlen(phrase.text);
        (void)snprintf(phrase.text + used, sizeof phrase.text - used, "%s%.60s", i ? "/" : " ",
                       cpxPhraseCell(&(cpxHeading){.type = key->type}, &cell).text);
    }
    return phrase;
}

static bool fail(cpxRows *rows, cpxStatus status, const void *row, const char *reason,
                 const char *remedy) {
    if (rows->status != CPX_OK) return false;
    const cpxPhrase subject = row ? phraseRow(rows->schema, row) : (cpxPhrase){"the world"};
    rows->status = cpxFail(status, rows->caller, "cannot %s %s: %s%s",
                           rows->isReading ? "load" : "save", subject.text, reason, remedy);
    return false;
}

bool cpxRowsFail(cpxRows *rows, cpxStatus status, const void *row, const char *format, ...) {
    cpxMessage reason;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return fail(rows, status, row, reason.text, "");
}

bool cpxRefuseRow(cpxRows *rows, const void *row, const char *format, ...) {
    cpxMessage reason;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return rows->isReading ? fail(rows, CPX_ERROR_FORMAT, row, reason.text,
                                  "; the save is impossible, so use another")
                           : fail(rows, CPX_ERROR_RANGE, row, reason.text,
                                  "; a load would refuse that, so mend it first");
}

bool cpxRowsOutOfMemory(cpxRows *rows) {
    if (rows->status == CPX_OK) rows->status = cpxFailMemory(rows->caller);
    return false;
}

bool cpxRefuseValue(cpxRows *rows, const void *row, const cpxColumn *column, double value) {
    if (isnan(value)) return cpxRefuseRow(rows, row, "its %s is NaN", column->name);
    return cpxRefuseRow(rows, row, "its %s is %g, and must be from %g to %g", column->name, value,
                        column->least, column->most);
}
