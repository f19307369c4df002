// A file as JSON, with a line for each row so that grep and diff work on it.
#include "../src/base/text.h"
#include "inspect.h"

/// A byte that is not UTF-8 is taken as Latin-1.
static void printText(cpxSlice text) {
    putchar('"');
    for (size_t at = 0; at < text.size;) {
        const cpxCharacter character = cpxFirstCharacter(text.bytes + at, text.size - at);
        if (character.code == '"' || character.code == '\\') putchar('\\');
        if (character.isPrintable) {
            printf("%.*s", (int)character.size, (const char *)text.bytes + at);
        } else {
            printf("\\u%04" PRIx32, character.code);
        }
        at += character.size;
    }
    putchar('"');
}

static void printHex(const uint8_t *bytes, size_t size) {
    putchar('"');
    for (size_t i = 0; i < size; i++) printf("%02x", bytes[i]);
    putchar('"');
}

/// With the fewest digits, from 15 on, that read back the same. JSON has no infinity.
static void printFloat(double value) {
    if (!isfinite(value)) {
        printf("\"%s\"", isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    printf("%s", text);
}

static void printList(cpxCellType type, const cpxCell *cell) {
    cpxCursor in = {cell->data, false};
    putchar('[');
    for (size_t i = 0; i < cell->number; i++) {
        if (i) printf(", ");
        if (type == CPX_CELL_UNSIGNED_LIST) {
            printf("%" PRIu64, cpxTakeVarint(&in));
        } else {
            printFloat(cpxCellFloat(cell, i));
        }
    }
    putchar(']');
}

static void printReference(cpxReference reference) {
    if (reference.kind == CPX_REFERENCE_NUMBER) printf("%" PRIu64, reference.number);
    if (reference.kind == CPX_REFERENCE_WORLD) printf("\"world\"");
    if (reference.kind == CPX_REFERENCE_SPACE) printf("\"space\"");
    if (reference.kind == CPX_REFERENCE_WILDCARD) printf("\"wildcard\"");
    if (reference.kind == CPX_REFERENCE_OBJECT)
        printf("{\"object\": %" PRIu64 "}", reference.number);
    if (reference.kind == CPX_REFERENCE_MEMORY)
        printf("{\"value\": %" PRIu64 ", \"offset\": %" PRIu64 "}", reference.number,
               reference.offset);
    if (reference.kind >= CPX_REFERENCE_KINDS)
        printf("{\"kind\": %" PRIu64 ", \"number\": %" PRIu64 "}", reference.kind,
               reference.number);
}

static void printCell(const cpxHeading *heading, const cpxCell *cell) {
    const cpxCellType type = heading->type;
    if (type == CPX_CELL_UNSIGNED) {
        printf("%" PRIu64, cell->number);
    } else if (type == CPX_CELL_SIGNED) {
        printf("%" PRId64, (int64_t)cell->number);
    } else if (type == CPX_CELL_CHOICE || type == CPX_CELL_TEXT) {
        printText(cell->data);
    } else if (type == CPX_CELL_BYTES) {
        printHex(cell->data.bytes, cell->data.size);
    } else if (type == CPX_CELL_REFERENCE) {
        printReference(cell->reference);
    } else if (type == CPX_CELL_FLOATS && heading->width == 1) {
        printFloat(cpxCellFloat(cell, 0));
    } else {
        printList(type, cell);
    }
}

static void printRow(const cpxTable *table) {
    putchar('{');
    for (size_t i = 0; i < table->columnCount; i++) {
        if (i) printf(", ");
        printText(table->headings[i].name);
        printf(": ");
        printCell(&table->headings[i], &table->cells[i]);
    }
    putchar('}');
}

static void printTables(cpxSlice save) {
    static cpxTable table; // Too large for some stacks.
    cpxSaveIndex index;
    cpxIndexSave(&index, save, TOOL);
    printf("\"tables\": {");
    for (size_t i = 0; i < index.tableCount; i++) {
        cpxOpenTable(&table, &index, i);
        const bool isList = table.keyCount || table.rowCount != 1;
        printf("%s\n  ", i ? "," : "");
        printText(table.name);
        printf(isList ? ": [" : ": ");
        while (cpxNextCells(&table)) {
            if (isList) printf("%s\n    ", table.rowsRead > 1 ? "," : "");
            printRow(&table);
        }
        if (isList) putchar(']');
    }
    putchar('}');
}

/// Lists a player's input at each frame where it changes. False if memory ran out.
static bool printInputs(const cpxRecording *recording, cpxInputs *before, cpxInputs *inputs) {
    const char *comma = "";
    for (size_t i = 0; i < recording->blocks.count; i++) {
        const cpxStepBlock *block = &recording->blocks.items[i];
        cpxCursor in = {block->steps, false};
        inputs->bytes.count = 0;
        for (cpxFrame frame = block->from; frame < block->to; frame++) {
            if (cpxReadStep(block, &in, &(cpxRecordedStep){0}, inputs) != CPX_OK) return false;
            for (int player = 0;
                 (player = cpxInputsNextChange(before, inputs, player)) < CPX_MOST_PLAYERS;
                 player++) {
                size_t size = 0;
                const uint8_t *bytes = cpxInputsGet(inputs, player, &size);
                printf("%s\n  {\"frame\": %" PRId64 ", \"player\": %d, \"bytes\": ", comma,
                       frame + 1, player);
                printHex(bytes, size);
                putchar('}');
                comma = ",";
            }
            if (!cpxInputsCopy(before, inputs)) return false;
        }
    }
    return true;
}

/// Lists the steps that the game's edits came before.
static void printEdits(const cpxRecording *recording) {
    static const char *const kinds[] = {
        [CPX_STEP_NUMBERS] = "numbers", [CPX_STEP_PATCH] = "patch", [CPX_STEP_EDITS_LOST] = "lost"};
    const char *comma = "";
    for (size_t i = 0; i < recording->blocks.count; i++) {
        const cpxStepBlock *block = &recording->blocks.items[i];
        cpxCursor in = {block->steps, false};
        for (cpxFrame frame = block->from; frame < block->to && !block->hasOnlyInput; frame++) {
            cpxRecordedStep step;
            if (cpxReadStep(block, &in, &step, NULL) != CPX_OK || !step.edit) continue;
            printf("%s\n  {\"frame\": %" PRId64 ", \"kind\": \"%s\", \"bytes\": ", comma, frame + 1,
                   kinds[step.edit]);
            printHex(step.editBytes.bytes, step.editBytes.size);
            putchar('}');
            comma = ",";
        }
    }
}

static void printHashes(const cpxRecording *recording) {
    const char *comma = "";
    for (size_t i = 0; i < recording->blocks.count; i++) {
        const cpxStepBlock *block = &recording->blocks.items[i];
        if (!block->hash) continue;
        printf("%s\n  {\"frame\": %" PRId64 ", \"hash\": \"%016" PRIx64 "\"}", comma, block->to,
               block->hash);
        comma = ",";
    }
}

static cpxStatus printReplay(const cpxRecording *recording) {
    printf("{\"kind\": \"replay\", \"libraryVersion\": %" PRIu64 ", \"fingerprint\": \"%016" PRIx64
           "\", \"firstFrame\": %" PRId64 ", \"lastFrame\": %" PRId64 ", \"isClosed\": %s,\n",
           recording->libraryVersion, recording->fingerprint, recording->first, recording->last,
           recording->isClosed ? "true" : "false");
    printf("\"inputs\": [");
    cpxInputs before = {{0}}, inputs = {{0}};
    const bool succeeded = printInputs(recording, &before, &inputs);
    cpxFree(before.bytes.items);
    cpxFree(inputs.bytes.items);
    if (!succeeded) return cpxFailMemory(TOOL);
    printf("],\n\"edits\": [");
    printEdits(recording);
    printf("],\n\"hashes\": [");
    printHashes(recording);
    printf("],\n\"saves\": [");
    for (size_t i = 0; i < recording->saves.count; i++) {
        const cpxRecordingSave *save = &recording->saves.items[i];
        printf("%s\n{\"frame\": %" PRId64 ", \"isStart\": %s, ", i ? "," : "", save->frame,
               save->isStart ? "true" : "false");
        printTables(save->bytes);
        putchar('}');
    }
    printf("]}\n");
    return CPX_OK;
}

cpxStatus printJson(const Document *document) {
    if (document->isReplay) return printReplay(&document->recording);
    printf("{\"kind\": \"save\", ");
    printTables(document->bytes);
    printf("}\n");
    return CPX_OK;
}
