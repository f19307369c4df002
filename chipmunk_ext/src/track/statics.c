// Finding edits to static shapes.
//
// Nothing announces one, so each shape must be compared in every recorded frame, and a level may
// have thousands. That goes fastest against copies of their images packed end to end, so those that
// match are filed here, and the ledger hears only of the ones that differ. The game can spare it
// all that by sealing a body.
#include "internal.h"

/// The image follows.
typedef struct File {
    const cpShape *shape; ///< NULL once withdrawn.
    uint64_t size;        ///< With the image.
} File;

static File *fileAt(const cpxTracker *tracker, size_t offset) {
    return (File *)(void *)(tracker->statics.items + offset);
}

bool cpxFileStatic(cpxTracked *shape) {
    if (shape->as.shape.file) return true;
    cpxBytes *statics = &shape->tracker->statics;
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
    File *file = fileAt(shape->tracker, shape->as.shape.file - 1);
    file->shape = NULL;
    shape->as.shape.file = 0;
    shape->tracker->withdrawnBytes += (size_t)file->size;
    cpxLedgerMarkDirty(shape->tracker->ledger, &shape->entry);
}

void cpxTrackerCheckStatics(cpxTracker *tracker) {
    // Once it is mostly holes, all are withdrawn, and the ledger files them afresh.
    const size_t end = tracker->statics.count;
    const bool isSparse = tracker->withdrawnBytes > end / 2;
    for (size_t offset = 0; offset < end;) {
        const File *file = fileAt(tracker, offset);
        offset += (size_t)file->size;
        if (file->shape && (isSparse || cpxShapeDiffers(file->shape, cpxShapeFieldsIn(file + 1)))) {
            cpxWithdrawStatic(cpxTrackerFind(tracker, file->shape));
        }
    }
    if (isSparse) tracker->statics.count = tracker->withdrawnBytes = 0;
}

void cpxTrackerSeal(cpxTracked *body) {
    const cpBody *object = body->entry.object;
    body->isSealed = true;
    CP_BODY_FOREACH_SHAPE(object, shape) {
        cpxTracked *tracked = cpxTrackerFind(body->tracker, shape);
        if (tracked && tracked->isIndexed) cpxWithdrawStatic(tracked);
    }
}

cpxTracked *cpxTrackerFindBrokenSeal(cpxTracker *tracker) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->entry.dirtySlot || tracked->entry.imagePlace == CPX_PLACE_NONE)
            continue;
        const cpxTracked *body =
            tracked->isIndexed
                ? cpxTrackerFind(tracker, ((const cpShape *)tracked->entry.object)->body)
                : tracked;
        if (body && body->isSealed && tracked->entry.klass->compare(&tracked->entry) == CPX_CHANGED)
            return tracked;
    }
    return NULL;
}
