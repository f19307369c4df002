// Watching static shapes.
//
// Nothing announces an edit to one, so each must be compared in every recorded frame, and a level
// may have thousands. That goes fastest against copies of their images packed end to end, so those
// that match are filed here, and the ledger hears only of the ones that differ. The game can
// spare it all that by sealing a body.
#include "internal.h"

/// The image follows.
typedef struct File {
    const cpShape *shape; ///< NULL once withdrawn.
    uint64_t size;        ///< With the image.
} File;

static File *fileAt(const cpxWatch *watch, size_t offset) {
    return (File *)(void *)(watch->statics.items + offset);
}

bool cpxFileStatic(cpxTracked *shape) {
    if (shape->as.shape.file) return true;
    cpxBytes *statics = &shape->watch->statics;
    const File file = {shape->entry.object, sizeof file + shape->entry.size};
    uint8_t *out = cpxBytesRoom(statics, (size_t)file.size);
    if (!out) return false;
    CPX_PUT(out, file);
    memcpy(out, shape->entry.image, shape->entry.size);
    shape->as.shape.file = 1 + statics->count;
    statics->count += (size_t)file.size;
    return true;
}

void cpxWithdrawStatic(cpxTracked *shape) {
    if (!shape->as.shape.file) return;
    File *file = fileAt(shape->watch, shape->as.shape.file - 1);
    file->shape = NULL;
    shape->as.shape.file = 0;
    shape->watch->withdrawnBytes += (size_t)file->size;
    cpxLedgerTouch(shape->watch->ledger, &shape->entry);
}

void cpxWatchCheckStatics(cpxWatch *watch) {
    // Once it is mostly holes, all are withdrawn, and the ledger files them afresh.
    const size_t end = watch->statics.count;
    const bool isSparse = watch->withdrawnBytes > end / 2;
    for (size_t offset = 0; offset < end;) {
        const File *file = fileAt(watch, offset);
        offset += (size_t)file->size;
        if (file->shape &&
            (isSparse || cpxShapeDiffers(file->shape, (const uint8_t *)(file + 1)))) {
            cpxWithdrawStatic(cpxWatchFind(watch, file->shape));
        }
    }
    if (isSparse) watch->statics.count = watch->withdrawnBytes = 0;
}

void cpxWatchSeal(cpxTracked *body) {
    const cpBody *object = body->entry.object;
    body->isSealed = true;
    CP_BODY_FOREACH_SHAPE(object, shape) {
        cpxTracked *tracked = cpxWatchFind(body->watch, shape);
        if (tracked && tracked->isIndexed) cpxWithdrawStatic(tracked);
    }
}

cpxTracked *cpxWatchFindBrokenSeal(cpxWatch *watch) {
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked || tracked->entry.watchSlot || tracked->entry.imagePlace == CPX_PLACE_NONE)
            continue;
        const cpxTracked *body =
            tracked->isIndexed ? cpxWatchFind(watch, ((const cpShape *)tracked->entry.object)->body)
                               : tracked;
        if (body && body->isSealed &&
            tracked->entry.klass->look(&tracked->entry) == CPX_LOOK_CHANGED)
            return tracked;
    }
    return NULL;
}
