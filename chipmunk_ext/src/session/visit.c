// Hashing or saving a confirmed frame, by going there and back unnoticed.
#include "../history/history.h"
#include "../save/save.h"
#include "session.h"

static cpxStatus goSilently(cpxWorld *world, cpxFrame frame, const char *caller) {
    if (world->frame == frame) return CPX_OK;
    return cpxSeek(world->history, frame, CPX_SEEK_EXACT | CPX_SEEK_SILENT, caller);
}

static cpxStatus checkVisit(const cpxSession *session, cpxFrame frame, const char *caller) {
    if (cpxRefuseInCallback(session->world, caller)) return CPX_ERROR_STATE;
    const cpxFrame exact = cpxHistoryGetFirstExactFrame(cpxWorldGetHistory(session->world));
    if (frame > session->confirmed)
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "frame %.0f is not confirmed; ask for it once cpxSessionGetConfirmedFrame, "
                       "now %.0f, has reached it",
                       (double)frame, (double)session->confirmed);
    if (frame < exact || frame < 0)
        return cpxFail(
            CPX_ERROR_RANGE, caller,
            "frame %.0f is not exact in the history, whose first is %.0f; ask sooner, or "
            "keep more with cpxHistorySetExactFrames and a larger budget",
            (double)frame, (double)exact);
    return CPX_OK;
}

/// Fills whichever of `hash` and `save` is not NULL.
static cpxStatus visit(const cpxSession *session, cpxFrame frame, uint64_t *hash, cpxBytes *save,
                       const char *caller) {
    cpxWorld *world = session->world;
    const cpxFrame home = cpxWorldGetFrame(world);
    cpxStatus status = checkVisit(session, frame, caller);
    // Edits since the last step must be there to come back to. If a failure has left the world
    // behind, a record would cut off the frames that it has yet to return to.
    if (status == CPX_OK && frame != home && home >= session->valid) {
        status = cpxHistoryRecord(cpxWorldGetHistory(world));
        // Making room for the edits may have cost the oldest frames.
        if (status == CPX_OK) status = checkVisit(session, frame, caller);
    }
    if (status == CPX_OK) status = goSilently(world, frame, caller);
    if (status != CPX_OK) return status;
    if (save) {
        status = cpxWriteSave(world, save, caller);
    } else {
        *hash = cpxWorldGetWholeHash(world);
        if (!*hash) status = cpxFailMemory(caller);
    }
    const cpxStatus returned = goSilently(world, home, caller);
    return returned != CPX_OK ? returned : status;
}

uint64_t cpxSessionGetHash(cpxSession *session, cpxFrame frame) {
    uint64_t hash = 0;
    return !CPX_REFUSE_NULL(session) && visit(session, frame, &hash, NULL, __func__) == CPX_OK
               ? hash
               : 0;
}

cpxStatus cpxSessionSave(cpxSession *session, cpxFrame frame, cpxBuffer *save) {
    if (CPX_REFUSE_NULL(session) || CPX_REFUSE_NULL(save)) return CPX_ERROR_ARGUMENT;
    cpxBytes bytes = {0};
    const cpxStatus status = visit(session, frame, NULL, &bytes, __func__);
    if (status == CPX_OK) {
        *save = (cpxBuffer){bytes.items, bytes.count};
    } else {
        cpxFree(bytes.items);
    }
    return status;
}
