// Reading a body's past without touching the world. The first read of a frame indexes it, so that
// reading all its bodies is linear.
#include "history.h"

#include "../world/trails.h"

#include <inttypes.h>

static size_t readMover(const cpxHistory *history, uint64_t offset, uint32_t *id, cpxPose *pose) {
    uint8_t buffer[CPX_MOVER_MAX_BYTES];
    const uint8_t *in = cpxTapeView(&history->exactData, offset, buffer, sizeof buffer);
    return (size_t)(cpxFrameGetPose(in, id, pose) - in);
}

/// The index is kept in the bodies' own entries, so it takes none of the budget.
static void indexFrame(cpxHistory *history, cpxFrame frame) {
    cpxPoseIndex *index = &history->poses;
    cpxExact exact;
    index->frame = frame;
    index->isExact = cpxStoreFindExact(history, frame, &exact);
    if (!index->isExact) return;
    const cpxOutlineHead outline = cpxStoreOutlineOf(history, exact, &index->start);
    cpxEntry *const *entries = history->journal.ledger->entries.items;
    index->base = index->nextBase;
    index->nextBase += outline.size;
    for (size_t i = 0, offset = 0; i < outline.bodies; i++) {
        uint32_t id = 0;
        cpxPose pose;
        const size_t size = readMover(history, index->start + offset, &id, &pose);
        entries[id]->poseMark = index->base + offset;
        offset += size;
    }
}

/// CPX_ERROR_RANGE if the body was not moving in the indexed frame. It sets no message.
static cpxStatus findMover(cpxHistory *history, const cpxEntry *entry, cpxPose *pose) {
    const cpxPoseIndex *index = &history->poses;
    if (index->isExact) {
        if (entry->poseMark < index->base) return CPX_ERROR_RANGE;
        uint32_t id = 0;
        readMover(history, index->start + (entry->poseMark - index->base), &id, pose);
        CPX_ASSERT(id == entry->id);
        return CPX_OK;
    }
    cpxCompact *compact = &history->compact;
    const bool decodes = compact->readerAt.frame != index->frame;
    cpxStatus status = CPX_ERROR_MEMORY;
    if (cpxCompactRead(compact, index->frame))
        status = cpxCodecFindPose(&compact->reader, entry->id, pose) ? CPX_OK : CPX_ERROR_RANGE;
    if (decodes) cpxStoreShed(history);
    return status;
}

cpxStatus cpxReadPastPose(cpxHistory *history, const cpBody *body, cpxFrame frame, cpxPose *pose,
                          const char *caller) {
    const cpxTracked *tracked = cpxTrackerFind(history->world->tracker, body);
    if (!tracked || tracked->kind != CPX_OBJECT_BODY) {
        return cpxFail(
            CPX_ERROR_ARGUMENT, caller,
            "this history has never seen the body; pass one of its own world, after a step");
    }
    if (tracked->isPart)
        return cpxFail(
            CPX_ERROR_UNSUPPORTED, caller,
            "the body is part of a belt, which derives its pose; seek to the frame to see it");
    const bool isIndexed = frame >= 0 && frame == history->poses.frame;
    const cpxFrame kept = isIndexed ? frame : cpxHistoryResolve(history, frame, caller);
    if (kept < 0) return CPX_ERROR_RANGE;
    if (kept != history->poses.frame) indexFrame(history, kept);
    const cpxStatus status = findMover(history, &tracked->entry, pose);
    if (status != CPX_ERROR_RANGE) return status == CPX_OK ? status : cpxFailMemory(caller);
    uint64_t image[CPX_POSE_IMAGE_BYTES / sizeof(uint64_t)];
    if (cpxJournalPeek(&history->journal, &tracked->entry, kept, image, sizeof image) !=
        CPX_PLACE_IN_PLAY) {
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "the body was not in the space at frame %" PRId64
                       "; ask for a frame in which it was",
                       frame);
    }
    *pose = cpxImagePose(image);
    return CPX_OK;
}

/// A late joiner, or a seek in a replay, has no history of the frames before it.
static cpxStatus readTrail(const cpxWorld *world, const cpBody *body, cpxFrame frame, cpxPose *pose,
                           const char *caller) {
    const cpxTrail *trail = cpxTrailOfBody(world, body);
    if (!trail || frame >= world->frame || frame < world->frame - trail->state.count)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "in a session or a replay, a step can read only what the body's trail has; "
                       "give it a long enough one with cpxWorldSetTrail");
    *pose = cpxTrailPoseAt(trail, (double)(world->frame - 1 - frame));
    return CPX_OK;
}

cpxStatus cpxHistoryGetPose(cpxHistory *history, const cpBody *body, cpxFrame frame,
                            cpxPose *pose) {
    if (CPX_REFUSE_NULL(history) || CPX_REFUSE_NULL(body) || CPX_REFUSE_NULL(pose))
        return CPX_ERROR_ARGUMENT;
    const cpxWorld *world = history->world;
    return world->isStepping && (cpxIsInSession(world) || world->replay)
               ? readTrail(world, body, frame, pose, __func__)
               : cpxReadPastPose(history, body, frame, pose, __func__);
}
