// The public calls that save, load and compare.
#include "../format/compare.h"
#include "../format/file.h"
#include "../world/world.h"
#include "save.h"

#include <chipmunk_ext/save.h>

void cpxBufferFree(cpxBuffer *buffer) {
    if (!buffer) return;
    cpxFree(buffer->data);
    *buffer = (cpxBuffer){NULL, 0};
}

static bool isBusy(const cpxWorld *world, const char *caller) {
    return cpxRefuseClosedWorld(world, caller) || cpxRefuseInCallback(world, caller);
}

cpxStatus cpxWorldSave(cpxWorld *world, cpxBuffer *save) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(save)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    cpxBytes bytes = {0};
    const cpxStatus status = cpxWriteSave(world, &bytes, __func__);
    if (status == CPX_OK) {
        *save = (cpxBuffer){bytes.items, bytes.count};
    } else {
        cpxFree(bytes.items);
    }
    return status;
}

cpxStatus cpxWorldSaveFile(cpxWorld *world, const char *path) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(path)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    cpxBytes bytes = {0};
    cpxStatus status = cpxWriteSave(world, &bytes, __func__);
    if (status == CPX_OK)
        status = cpxReplaceFile(path, (cpxSlice){bytes.items, bytes.count}, NULL, __func__);
    cpxFree(bytes.items);
    return status;
}

cpxStatus cpxWorldLoad(cpxWorld *world, const void *save, size_t size) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(save)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    return cpxReadSave(world, (cpxSlice){save, size}, CPX_LOAD_STRICT, __func__);
}

cpxStatus cpxWorldLoadFile(cpxWorld *world, const char *path) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(path)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    cpxBytes bytes = {0};
    cpxStatus status = cpxReadFile(path, &bytes, __func__);
    if (status == CPX_OK)
        status =
            cpxReadSave(world, (cpxSlice){bytes.items, bytes.count}, CPX_LOAD_STRICT, __func__);
    cpxFree(bytes.items);
    return status;
}

static bool failAtFirst(const char *difference, void *status) {
    *(cpxStatus *)status = cpxFail(CPX_ERROR_STATE, "cpxSaveCompare", "%s", difference);
    return false;
}

cpxStatus cpxSaveCompare(const void *a, size_t aSize, const void *b, size_t bSize) {
    if (CPX_REFUSE_NULL(a) || CPX_REFUSE_NULL(b)) return CPX_ERROR_ARGUMENT;
    cpxStatus verdict = CPX_OK;
    const cpxStatus status = cpxEachDifference((cpxSlice){a, aSize}, (cpxSlice){b, bSize},
                                               failAtFirst, &verdict, __func__);
    return status == CPX_OK ? verdict : status;
}
