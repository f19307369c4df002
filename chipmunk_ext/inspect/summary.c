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
            printf("  %-20s %10.0f %12.0f\n", cpxPhraseName(table.name).text,
                   (double)table.rowCount, (double)index.contents[i].size);
    }
}

static cpxStatus printSave(const char *title, cpxSlice save) {
    cpxSaveSummary summary;
    const cpxStatus status = cpxPeekSave(save, &summary, TOOL);
    if (status != CPX_OK) return status;
    printf("%s of %.0f bytes: frame %" PRId64 ", at %g steps a second, with %d-bit floats\n", title,
           (double)save.size, summary.frame, 1 / summary.dt, (int)summary.floatBits);
    printTables(save);
    return CPX_OK;
}

static cpxStatus printReplay(const cpxRecording *run, size_t size) {
    double steps = 0, hashes = 0, starts = 0, saveBytes = 0;
    for (size_t i = 0; i < run->stretches.count; i++) {
        steps += (double)(run->stretches.items[i].to - run->stretches.items[i].from);
        hashes += run->stretches.items[i].hash != 0;
    }
    for (size_t i = 0; i < run->saves.count; i++) {
        starts += run->saves.items[i].isStart;
        saveBytes += (double)run->saves.items[i].bytes.size;
    }
    printf("A replay of %.0f bytes: frames %" PRId64 " to %" PRId64 ", %.1f s%s\n", (double)size,
           run->first, run->last, steps * run->dt,
           run->isClosed ? "" : "; it was never closed, or is cut short");
    printf("  recorded by  chipmunk_ext %" PRIu64 ".%" PRIu64 ".%" PRIu64
           ", fingerprint %016" PRIx64 "\n",
           run->libraryVersion / 10000, run->libraryVersion / 100 % 100, run->libraryVersion % 100,
           run->fingerprint);
    printf("  steps        %.0f\n  hashes       %.0f\n", steps, hashes);
    printf("  saves        %.0f, of %.0f bytes in all\n", (double)run->saves.count, saveBytes);
    printf("  jumps        %.0f\n", starts - 1);
    return printSave("It starts with a save", run->saves.items[0].bytes);
}

cpxStatus printSummary(const Document *document) {
    return document->isReplay ? printReplay(&document->run, document->bytes.size)
                              : printSave("A save", document->bytes);
}
