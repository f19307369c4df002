// Reading a save's tables cell by cell, and putting cells into words for messages.
#include "table.h"
#include "../base/text.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static cpxStatus addTable(cpxSaveIndex *index, cpxSlice contents, const char *caller) {
    cpxCursor in = {contents, false};
    const cpxSlice name = cpxTakeSlice(&in);
    if (in.hasFailed || name.size > CPX_MOST_NAME || index->tableCount == CPX_MOST_TABLES ||
        cpxFindTable(index, name) < index->tableCount)
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "the save has a table with a bad or repeated name, or over %d tables; use "
                       "another copy",
                       CPX_MOST_TABLES);
    index->names[index->tableCount] = name;
    index->contents[index->tableCount++] = in.rest;
    return CPX_OK;
}

cpxStatus cpxIndexSave(cpxSaveIndex *index, cpxSlice save, const char *caller) {
    cpxCursor in = {save, false};
    index->tableCount = 0;
    cpxStatus status = cpxTakeHeader(&in, CPX_FILE_SAVE, caller);
    if (status == CPX_OK && save.size > CPX_MOST_FILE_BYTES)
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "the save is over the limit of 1 GiB; use another");
    for (cpxSection section = {.tag = ""}; status == CPX_OK && strcmp(section.tag, "DONE") != 0;) {
        const size_t at = save.size - in.rest.size;
        const cpxSectionState state = cpxTakeSection(&in, &section);
        if (state == CPX_SECTION_CUT)
            return cpxFail(CPX_ERROR_FORMAT, caller,
                           "the save is cut short, or damaged, in the section at byte %zu; use "
                           "another copy",
                           at);
        if (state == CPX_SECTION_DAMAGED)
            return cpxFail(CPX_ERROR_FORMAT, caller,
                           "the save is damaged: the section at byte %zu has a wrong checksum; "
                           "use another copy",
                           at);
        if (strcmp(section.tag, "TABL") == 0) status = addTable(index, section.contents, caller);
    }
    if (status != CPX_OK || !in.rest.size) return status;
    return cpxFail(CPX_ERROR_FORMAT, caller,
                   "%zu bytes follow the end of the save; pass its own size", in.rest.size);
}

size_t cpxFindTable(const cpxSaveIndex *index, cpxSlice name) {
    size_t number = 0;
    while (number < index->tableCount && !cpxSlicesAreEqual(index->names[number], name)) number++;
    return number;
}

size_t cpxFindColumn(const cpxTable *table, cpxSlice name) {
    size_t number = 0;
    while (number < table->columnCount && !cpxSlicesAreEqual(table->headings[number].name, name))
        number++;
    return number;
}

static size_t takeCount(cpxCursor *in, size_t most) {
    const uint64_t count = cpxTakeVarint(in);
    in->hasFailed |= count > most;
    return in->hasFailed ? 0 : (size_t)count;
}

static cpxSlice takeName(cpxCursor *in) {
    return cpxTakeBytes(in, takeCount(in, CPX_MOST_NAME));
}

static cpxSlice takenSince(const cpxCursor *in, cpxSlice before) {
    return (cpxSlice){before.bytes, in->hasFailed ? 0 : before.size - in->rest.size};
}

static cpxHeading takeHeading(cpxCursor *in) {
    cpxHeading heading = {.name = takeName(in)};
    const uint64_t type = cpxTakeVarint(in);
    // The types that later releases add are all stored as bytes are.
    heading.type = type < CPX_CELL_TYPES ? (cpxCellType)type : CPX_CELL_BYTES;
    if (heading.type == CPX_CELL_FLOATS) heading.width = takeCount(in, CPX_MOST_WIDTH);
    if (heading.type != CPX_CELL_CHOICE) return heading;
    heading.width = takeCount(in, UINT8_MAX);
    const cpxSlice before = in->rest;
    for (size_t i = 0; i < heading.width; i++) takeName(in);
    heading.words = takenSince(in, before);
    in->hasFailed |= !heading.width;
    return heading;
}

static cpxCell choiceOf(const cpxHeading *heading, size_t index) {
    cpxCursor words = {heading->words, false};
    for (size_t i = 0; i < index; i++) cpxTakeSlice(&words);
    return (cpxCell){.number = index, .data = cpxTakeSlice(&words)};
}

/// What the row above the first has.
static cpxCell blankCell(const cpxHeading *heading) {
    static const uint8_t zeros[CPX_MOST_WIDTH * sizeof(double)];
    if (heading->type == CPX_CELL_CHOICE) return choiceOf(heading, 0);
    return (cpxCell){.number = heading->width, .data = {zeros, heading->width * sizeof(double)}};
}

static size_t maskBytes(const cpxTable *table) {
    return (table->columnCount + 7) / 8;
}

void cpxOpenTable(cpxTable *table, const cpxSaveIndex *index, size_t number) {
    cpxCursor *in = &table->in;
    table->keyCount = table->columnCount = table->rowCount = table->rowsRead = 0;
    table->name = cpxSliceOfText("");
    *in = (cpxCursor){{NULL, 0}, false};
    if (number == index->tableCount) return;
    table->name = index->names[number];
    in->rest = index->contents[number];
    const size_t count = takeCount(in, CPX_MOST_COLUMNS);
    table->keyCount = takeCount(in, count);
    for (; table->columnCount < count; table->columnCount++) {
        const cpxHeading heading = takeHeading(in);
        in->hasFailed |= cpxFindColumn(table, heading.name) < table->columnCount;
        table->headings[table->columnCount] = heading;
        table->cells[table->columnCount] = blankCell(&heading);
    }
    const uint32_t rows = cpxTakeU32(in);
    in->hasFailed |= !count || rows > in->rest.size / maskBytes(table);
    if (!in->hasFailed) table->rowCount = rows;
}

static cpxReference takeReference(cpxCursor *in) {
    cpxReference reference = {cpxTakeVarint(in), 0, 0};
    reference.number = cpxTakeVarint(in);
    if (reference.kind == CPX_REFERENCE_MEMORY) reference.offset = cpxTakeVarint(in);
    return reference;
}

static void takeCell(cpxCursor *in, const cpxHeading *heading, cpxCell *cell) {
    switch (heading->type) {
    case CPX_CELL_UNSIGNED:
        cell->number = cpxTakeVarint(in);
        break;
    case CPX_CELL_SIGNED:
        cell->number = cpxTakeVarint(in);
        cell->number = (cell->number >> 1) ^ (0 - (cell->number & 1));
        break;
    case CPX_CELL_CHOICE:
        *cell = choiceOf(heading, takeCount(in, heading->width - 1));
        break;
    case CPX_CELL_FLOATS:
        cell->data = cpxTakeBytes(in, heading->width * sizeof(double));
        break;
    case CPX_CELL_REFERENCE:
        cell->reference = takeReference(in);
        break;
    case CPX_CELL_UNSIGNED_LIST: {
        cell->number = takeCount(in, in->rest.size);
        const cpxSlice before = in->rest;
        for (uint64_t i = 0; i < cell->number; i++) cpxTakeVarint(in);
        cell->data = takenSince(in, before);
        break;
    }
    default:
        cell->number = takeCount(in, in->rest.size);
        cell->data = cpxTakeBytes(
            in, cell->number * (heading->type == CPX_CELL_FLOAT_LIST ? sizeof(double) : 1));
    }
}

bool cpxNextCells(cpxTable *table) {
    cpxCursor *in = &table->in;
    if (table->rowsRead == table->rowCount) {
        in->hasFailed |= in->rest.size > 0;
        return false;
    }
    const cpxSlice mask = cpxTakeBytes(in, maskBytes(table));
    for (size_t i = 0; i < table->columnCount && !in->hasFailed; i++) {
        if (mask.bytes[i / 8] >> i % 8 & 1) {
            takeCell(in, &table->headings[i], &table->cells[i]);
        } else if (table->headings[i].type >= CPX_CELL_TEXT) {
            table->cells[i].number = table->cells[i].data.size = 0;
        }
    }
    table->rowsRead += !in->hasFailed;
    return !in->hasFailed;
}

cpxStatus cpxCheckTable(const cpxTable *table, const char *caller) {
    if (!table->in.hasFailed) return CPX_OK;
    return cpxFail(CPX_ERROR_FORMAT, caller,
                   "the save's \"%s\" table is malformed after %zu rows, as by a count beyond its "
                   "size; use another copy",
                   cpxPhraseName(table->name).text, table->rowsRead);
}

// Cells and rows in words.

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

static void sayNumber(cpxPhrase *phrase, const char *before, uint64_t number) {
    say(phrase, "%s%" PRIu64, before, number);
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
