#include "forge.h"

#include "../../chipmunk_ext/src/save/save.h"
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

static void put(cpxBytes *out, const void *bytes, size_t size) {
    uint8_t *room = cpxBytesRoom(out, size);
    EXPECT(room, "out of memory");
    if (size) memcpy(room, bytes, size);
    out->count += size;
}

static void putNumber(cpxBytes *out, uint64_t number) {
    uint8_t bytes[CPX_VARINT_BYTES];
    put(out, bytes, (size_t)(cpxPutVarint(bytes, number) - bytes));
}

static void putText(cpxBytes *out, cpxSlice text) {
    putNumber(out, text.size);
    put(out, text.bytes, text.size);
}

static Forged unpack(const cpxTable *table, size_t column) {
    const cpxHeading *heading = &table->headings[column];
    const cpxCell *cell = &table->cells[column];
    Forged forged = {.row = table->rowsRead - 1, .type = heading->type, .count = 1};
    memcpy(forged.table, table->name.bytes, table->name.size);
    memcpy(forged.column, heading->name.bytes, heading->name.size);
    forged.items[0] = (double)(int64_t)cell->number;
    if (forged.type == CPX_CELL_REFERENCE) {
        forged.count = 3;
        forged.items[0] = (double)cell->reference.kind;
        forged.items[1] = (double)cell->reference.number;
        forged.items[2] = (double)cell->reference.offset;
    } else if (forged.type >= CPX_CELL_FLOATS) {
        forged.count = (size_t)cell->number;
        EXPECT(forged.count < FORGED_ITEMS, "raise FORGED_ITEMS");
        cpxCursor in = {cell->data, false};
        for (size_t i = 0; i < forged.count; i++) {
            if (forged.type == CPX_CELL_TEXT || forged.type == CPX_CELL_BYTES) {
                forged.text[i] = (char)cell->data.bytes[i];
            } else {
                forged.items[i] = forged.type == CPX_CELL_UNSIGNED_LIST ? (double)cpxTakeVarint(&in)
                                                                        : cpxCellFloat(cell, i);
            }
        }
    }
    return forged;
}

static uint64_t whole(double value) {
    return fabs(value) < 9e18 ? (uint64_t)(int64_t)value : UINT64_MAX;
}

/// `number` is exact, where the cell has one.
static void putCell(cpxBytes *out, const Forged *cell, uint64_t number) {
    if (cell->type == CPX_CELL_SIGNED) number = number << 1 ^ (0 - (number >> 63));
    if (cell->type < CPX_CELL_FLOATS) {
        putNumber(out, number);
    } else if (cell->type == CPX_CELL_REFERENCE) {
        for (int i = 0; i < 2 + (cell->items[0] == CPX_REFERENCE_MEMORY); i++)
            putNumber(out, whole(cell->items[i]));
    } else if (cell->type == CPX_CELL_TEXT || cell->type == CPX_CELL_BYTES) {
        putText(out, (cpxSlice){(const uint8_t *)cell->text, cell->count});
    } else {
        if (cell->type != CPX_CELL_FLOATS) putNumber(out, cell->count);
        for (size_t i = 0; i < cell->count; i++) {
            uint8_t bytes[8];
            cpxPutDouble(bytes, cell->items[i]);
            if (cell->type == CPX_CELL_UNSIGNED_LIST) putNumber(out, whole(cell->items[i]));
            if (cell->type != CPX_CELL_UNSIGNED_LIST) put(out, bytes, sizeof bytes);
        }
    }
}

/// The keys stay first.
static size_t columnAt(const cpxTable *table, size_t place, bool isReversed) {
    return isReversed && place >= table->keyCount ? table->columnCount - 1 - place + table->keyCount
                                                  : place;
}

static void putTable(cpxBytes *out, cpxTable *table, cpxSlice name, Forgery forgery) {
    const size_t start = out->count, columns = table->columnCount + (forgery.isFromLater ? 3 : 0);
    EXPECT(cpxBeginSection(out, "TABL"), "out of memory");
    putText(out, name);
    putNumber(out, columns);
    putNumber(out, table->keyCount);
    for (size_t i = 0; i < table->columnCount; i++) {
        const cpxHeading *heading = &table->headings[columnAt(table, i, forgery.isFromLater)];
        putText(out, heading->name);
        putNumber(out, heading->type);
        if (heading->width) putNumber(out, heading->width);
        put(out, heading->words.bytes, heading->words.size);
    }
    // Text, a type that is yet to come, and a reference of a kind that is.
    if (forgery.isFromLater) put(out, "\6colour\5\4mesh\50\5owner\4", 21);
    uint8_t rows[4];
    put(out, rows, (size_t)(cpxPutU32(rows, (uint32_t)table->rowCount) - rows));
    while (cpxNextCells(table)) {
        for (size_t i = 0; i < columns; i += 8) put(out, "\377", 1);
        for (size_t i = 0; i < table->columnCount; i++) {
            const size_t column = columnAt(table, i, forgery.isFromLater);
            Forged cell = unpack(table, column);
            const bool isEdited = forgery.edit && forgery.edit(&cell, forgery.context);
            putCell(out, &cell, isEdited ? whole(cell.items[0]) : table->cells[column].number);
        }
        if (forgery.isFromLater) put(out, "\5mauve\3xyz\11\7", 12);
    }
    EXPECT(cpxEndSection(out, start), "out of memory");
}

static void putEmptySection(cpxBytes *out, const char *tag) {
    const size_t start = out->count;
    EXPECT(cpxBeginSection(out, tag) && cpxEndSection(out, start), "out of memory");
}

cpxBuffer forge(cpxBuffer save, Forgery forgery) {
    cpxSaveIndex index;
    cpxTable table;
    cpxBytes out = {0};
    EXPECT_OK(cpxIndexSave(&index, (cpxSlice){save.data, save.size}, "forge"));
    put(&out, save.data, CPX_HEADER_BYTES);
    if (forgery.isFromLater) {
        putEmptySection(&out, "SNAP");
        cpxOpenTable(&table, &index, 0);
        putTable(&out, &table, cpxSliceOfText("weather"), forgery);
    }
    for (size_t i = 0; i < index.tableCount; i++) {
        if (forgery.without && cpxSlicesAreEqual(index.names[i], cpxSliceOfText(forgery.without)))
            continue;
        cpxOpenTable(&table, &index, i);
        putTable(&out, &table, table.name, forgery);
    }
    putEmptySection(&out, "DONE");
    return (cpxBuffer){out.items, out.count};
}

void mendChecksums(cpxBuffer save) {
    uint8_t *bytes = save.data;
    for (size_t at = CPX_HEADER_BYTES; at + 16 <= save.size;) {
        const size_t size = cpxU32At(bytes + at + 4);
        if (size > save.size - at - 16) return;
        cpxPutU64(bytes + at + 8 + size, cpxChecksum((cpxSlice){bytes + at, 8 + size}));
        at += size + 16;
    }
}

cpxBuffer forgeReplay(const cpxBuffer *saves, size_t count, uint8_t steps) {
    static const uint8_t zeros[8 + UINT8_MAX];
    cpxBytes out = {0};
    EXPECT(cpxAppendHeader(&out, CPX_FILE_REPLAY) && cpxBeginSection(&out, "HEAD"), "no memory");
    // Format 1, in which a start has nothing after its save.
    cpxPutU32(out.items + CPX_HEADER_BYTES - sizeof(uint32_t), 1);
    put(&out, zeros, 9);
    EXPECT(cpxEndSection(&out, CPX_HEADER_BYTES), "out of memory");
    cpxSaveSummary last = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        const size_t start = out.count;
        const cpxSlice save = {saves[i].data, saves[i].size};
        cpxPeekSave(save, &last, "forge");
        EXPECT(cpxBeginSection(&out, "STRT"), "out of memory");
        putText(&out, save);
        EXPECT(cpxEndSection(&out, start), "out of memory");
    }
    const size_t start = out.count;
    EXPECT(cpxBeginSection(&out, "STEP"), "out of memory");
    putNumber(&out, (uint64_t)last.frame);
    putNumber(&out, steps);
    put(&out, zeros, 8 + (size_t)steps);
    EXPECT(cpxEndSection(&out, start), "out of memory");
    return (cpxBuffer){out.items, out.count};
}

bool tellLie(Forged *cell, void *context) {
    const Lie *lie = context;
    if (strcmp(cell->table, lie->table) != 0 || strcmp(cell->column, lie->column) != 0 ||
        (lie->row != EVERY && cell->row != (size_t)lie->row))
        return false;
    if (lie->item == COUNT) cell->count = (size_t)lie->value;
    if (lie->item != COUNT) cell->items[lie->item] = lie->value;
    return true;
}

static double mutateNumber(Mutator *mutator, double value) {
    static const double wild[] = {0,   1,    2,    3,    -1,    0.5,   1e-30, 1e-12,    1e-6, 1e3,
                                  1e6, 1e12, 1e18, 1e29, -1e12, -1e29, 4e9,   INFINITY, NAN};
    const int how = randomBelow(&mutator->random, 6);
    if (how == 0) return value * randomBetween(&mutator->random, -2, 3);
    if (how == 1) return value + 10 * (randomBelow(&mutator->random, 5) - 2);
    if (how == 2 && mutator->idCount)
        return mutator->ids[randomBelow(&mutator->random, mutator->idCount)];
    return wild[randomBelow(&mutator->random, sizeof wild / sizeof *wild)];
}

/// To another that is likely to lead somewhere.
static void mutateReference(Mutator *mutator, double parts[3]) {
    parts[0] = randomBelow(&mutator->random, CPX_REFERENCE_KINDS);
    parts[1] = parts[0] == CPX_REFERENCE_OBJECT && mutator->idCount
                   ? mutator->ids[randomBelow(&mutator->random, mutator->idCount)]
                   : randomBelow(&mutator->random, 3);
    parts[2] = randomBelow(&mutator->random, 48);
}

bool mutateCell(Forged *cell, void *context) {
    Mutator *mutator = context;
    if (strcmp(cell->column, "id") == 0 && mutator->idCount < 256)
        mutator->ids[mutator->idCount++] = cell->items[0];
    const bool isFunc = strstr(cell->column, "Func") || strcmp(cell->column, "function") == 0;
    if (isFunc && cell->count && (!*mutator->func || randomBelow(&mutator->random, 2)))
        memcpy(mutator->func, cell->text, sizeof mutator->func);
    if (randomBelow(&mutator->random, mutator->odds)) return false;
    if (cell->type == CPX_CELL_REFERENCE && randomBelow(&mutator->random, 2)) {
        mutateReference(mutator, cell->items);
    } else if (cell->type == CPX_CELL_TEXT && isFunc && randomBelow(&mutator->random, 4)) {
        cell->count = strlen(memcpy(cell->text, mutator->func, sizeof cell->text));
    } else if (cell->type >= CPX_CELL_TEXT && (!cell->count || !randomBelow(&mutator->random, 4))) {
        cell->count = (size_t)randomBelow(&mutator->random, (int)cell->count + 5);
    } else {
        double *item = &cell->items[randomBelow(&mutator->random, (int)cell->count)];
        *item = mutateNumber(mutator, *item);
    }
    return true;
}
