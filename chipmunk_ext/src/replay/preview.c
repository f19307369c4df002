// Opening any game's file, without that game.
#include "../format/file.h"
#include "replay.h"

static cpxWorld *newWorldFrom(cpSpace *space, cpxSlice save, const char *caller) {
    cpxSaveSummary summary;
    if (cpxPeekSave(save, &summary, caller) != CPX_OK) return NULL;
    cpxWorld *world = cpxWorldNew(space, summary.dt);
    if (!world || cpxReadSave(world, save, CPX_LOAD_LENIENT, caller) == CPX_OK) return world;
    cpxWorldFree(world);
    return NULL;
}

cpxWorld *cpxWorldNewPreview(cpSpace *space, const char *path) {
    if (CPX_MISSING(space) || CPX_MISSING(path)) return NULL;
    cpxBytes file = {0};
    cpxRun run = {0};
    cpxStatus status = cpxReadFile(path, &file, __func__);
    cpxSlice save = {file.items, file.count};
    if (status == CPX_OK && cpxFileKindOf(save) == CPX_FILE_REPLAY) {
        status = cpxRunRead(&run, save, __func__);
        if (status == CPX_OK) save = run.saves.items[0].bytes;
    }
    cpxWorld *world = status == CPX_OK ? newWorldFrom(space, save, __func__) : NULL;
    cpxRunFree(&run);
    cpxFree(file.items);
    return world;
}
