// A file in a few lines.
#include "inspect.h"

static void printTables(cpxSlice save) {
    static cpxTable table; // Too large for some stacks.
    cpxSaveIndex index;
    cpxIndexSave(&index, save, TOOL);
    printf("  %-20s %10s %12s\n", "table", "rows", "bytes");
    for (size_t i = 0; i < index.tableCount; i++) {
        cpxOpenTable(&table, &index, i);
        if (table.rowCount)
            printf("  %-20s %10zu %12zu\n", cpxPhraseName(table.name).text, (size_t)table.rowCount,
                   index.contents[i].size);
    }
}

static cpxStatus printSave(const char *title, cpxSlice save) {
    cpxSaveSummary summary;
    const cpxStatus status = cpxPeekSave(save, &summary, TOOL);
    if (status != CPX_OK) return status;
    printf("%s of %zu bytes: frame %" PRId64 ", at %g steps a second, with %d-bit floats\n", title,
           save.size, summary.frame, 1 / summary.dt, (int)summary.floatBits);
    printTables(save);
    return CPX_OK;
}

static cpxStatus printReplay(const cpxRecording *recording, size_t size) {
    size_t steps = 0, hashes = 0, starts = 0, saveBytes = 0;
    for (size_t i = 0; i < recording->blocks.count; i++) {
        steps += (size_t)(recording->blocks.items[i].to - recording->blocks.items[i].from);
        hashes += recording->blocks.items[i].hash != 0;
    }
    for (size_t i = 0; i < recording->saves.count; i++) {
        starts += recording->saves.items[i].isStart;
        saveBytes += recording->saves.items[i].bytes.size;
    }
    printf("A replay of %zu bytes: frames %" PRId64 " to %" PRId64 ", %.1f s%s\n", size,
           recording->first, recording->last, (double)steps * recording->dt,
           recording->isClosed ? "" : "; it was never closed, or is cut short");
    printf("  recorded by  chipmunk_ext %" PRIu64 ".%" PRIu64 ".%" PRIu64
           ", fingerprint %016" PRIx64 "\n",
           recording->libraryVersion / 10000, recording->libraryVersion / 100 % 100,
           recording->libraryVersion % 100, recording->fingerprint);
    printf("  steps        %zu\n  hashes       %zu\n", steps, hashes);
    printf("  saves        %zu, of %zu bytes in all\n", recording->saves.count, saveBytes);
    printf("  patches      %zu\n", recording->patches.count);
    printf("  jumps        %zu\n", starts - 1);
    return printSave("It starts with a save", recording->saves.items[0].bytes);
}

cpxStatus printSummary(const Document *document) {
    return document->isReplay ? printReplay(&document->recording, document->bytes.size)
                              : printSave("A save", document->bytes);
}
