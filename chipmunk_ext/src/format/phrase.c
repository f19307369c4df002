// Cells and rows in words.
#include "../base/text.h"
#include "table.h"

#include <stdarg.h>
#include <stdio.h>

static void say(cpxPhrase *phrase, const char *format, ...) CPX_PRINTF(2);

static void say(cpxPhrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text), room = sizeof phrase->text - used;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(phrase->text + used, room, format, arguments);
    va_end(arguments);
    if ((size_t)length < room) return;
    // Dots replace the last three bytes, and the rest of a character that those would split.
    size_t kept = sizeof phrase->text - 4;
    while (kept && (uint8_t)phrase->text[kept] >> 6 == 2) kept--;
    memset(phrase->text + kept, '.', sizeof phrase->text - 1 - kept);
}

/// Not every printf knows 64-bit integers.
static void sayNumber(cpxPhrase *phrase, const char *before, uint64_t number) {
    char digits[21] = "", *first = digits + sizeof digits - 1;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    say(phrase, "%s%s", before, first);
}

cpxPhrase cpxPhraseName(cpxSlice name) {
    cpxPhrase phrase = {""};
    for (size_t at = 0; at < name.size && at < 4 * sizeof phrase.text;) {
        const cpxCharacter character = cpxFirstCharacter(name.bytes + at, name.size - at);
        say(&phrase, "%.*s", (int)character.size,
            character.isPrintable ? (const char *)name.bytes + at : "?");
        at += character.size;
    }
    return phrase;
}

static void sayReference(cpxPhrase *phrase, cpxReference reference) {
    static const char *const words[CPX_REFERENCE_KINDS] = {"",        "the world", "the space",
                                                           "object ", "address ",  "the wildcard"};
    if (reference.kind >= CPX_REFERENCE_KINDS) {
        sayNumber(phrase, "kind ", reference.kind);
        sayNumber(phrase, " number ", reference.number);
        return;
    }
    say(phrase, "%s", words[reference.kind]);
    if (reference.kind == CPX_REFERENCE_NUMBER || reference.kind == CPX_REFERENCE_OBJECT ||
        reference.kind == CPX_REFERENCE_MEMORY)
        sayNumber(phrase, "", reference.number);
    if (reference.kind == CPX_REFERENCE_MEMORY) sayNumber(phrase, " + ", reference.offset);
}

static void sayList(cpxPhrase *phrase, cpxCellType type, const cpxCell *cell) {
    cpxCursor in = {cell->data, false};
    const bool isBare = type == CPX_CELL_FLOATS && cell->number == 1;
    if (!isBare) say(phrase, "(");
    for (size_t i = 0; i < cell->number && i < sizeof phrase->text; i++) {
        const char *comma = i ? ", " : "";
        if (type == CPX_CELL_UNSIGNED_LIST) {
            sayNumber(phrase, comma, cpxTakeVarint(&in));
        } else if (type == CPX_CELL_BYTES) {
            say(phrase, "%02x", cell->data.bytes[i]);
        } else {
            say(phrase, "%s%.17g", comma, cpxCellFloat(cell, i));
        }
    }
    if (!isBare) say(phrase, ")");
}

cpxPhrase cpxPhraseCell(const cpxHeading *heading, const cpxCell *cell) {
    cpxPhrase phrase = {""};
    if (heading->type == CPX_CELL_CHOICE) return cpxPhraseName(cell->data);
    if (heading->type == CPX_CELL_UNSIGNED || heading->type == CPX_CELL_SIGNED) {
        const bool isNegative = heading->type == CPX_CELL_SIGNED && cell->number >> 63;
        sayNumber(&phrase, isNegative ? "-" : "", isNegative ? 0 - cell->number : cell->number);
    } else if (heading->type == CPX_CELL_REFERENCE) {
        sayReference(&phrase, cell->reference);
    } else if (heading->type == CPX_CELL_TEXT) {
        say(&phrase, "\"%s\"", cpxPhraseName(cell->data).text);
    } else {
        sayList(&phrase, heading->type, cell);
    }
    return phrase;
}

cpxPhrase cpxPhraseRow(const cpxTable *table) {
    cpxPhrase phrase = {""};
    say(&phrase, "%s%s", table->keyCount ? "" : "the ", cpxPhraseName(table->name).text);
    for (size_t i = 0; i < table->keyCount; i++)
        say(&phrase, "%s%s", i ? "/" : " ",
            cpxPhraseCell(&table->headings[i], &table->cells[i]).text);
    return phrase;
}
