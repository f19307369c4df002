// Watching static shapes.
//
// Nothing announces an edit to one, so each must be compared in every recorded frame, and a level
// may have thousands. That goes fastest against copies of their images packed end to end, so those
// that match are filed here, and the ledger hears only of the ones that differ.
#include "shape_image.h"

/// The image follows.
typedef struct File {
    const cpShape *shape; ///< NULL once withdrawn.
    uint64_t size;        ///< With the image.
} File;

static File *fileAt(const cpxWatch *watch, size_t offset) {
    return (File *)(void *)(watch->statics.items + offset);
}

bool cpxFileStatic(cpxTracked *shape) {
    if (shape->as.shape.isFiled) return true;
    cpxBytes *statics = &shape->watch->statics;
    const File file = {shape->entry.object, sizeof file + shape->entry.size};
    uint8_t *out = cpxBytesRoom(statics, (size_t)file.size);
    if (!out) return false;
    CPX_PUT(out, file);
    memcpy(out, shape->entry.image, shape->entry.size);
    shape->as.shape.isFiled = true;
    shape->as.shape.file = statics->count;
    statics->count += (size_t)file.size;
    return true;
}

void cpxWithdrawStatic(cpxTracked *shape) {
    if (!shape->as.shape.isFiled) return;
    File *file = fileAt(shape->watch, shape->as.shape.file);
    file->shape = NULL;
    shape->as.shape.isFiled = false;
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
            (isSparse || cpxShapeDiffers(file->shape, (const cpxShapeImage *)(file + 1)))) {
            cpxWithdrawStatic(cpxWatchFind(watch, file->shape));
        }
    }
    if (isSparse) watch->statics.count = watch->withdrawnBytes = 0;
}
