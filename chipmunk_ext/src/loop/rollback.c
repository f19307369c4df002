// A step under a session: send, roll back, hold or play, confirm.
#include "../base/assert.h"
#include "../history/history.h"
#include "../session/session.h"
#include "../world/events.h"
#include "loop.h"

/// Makes the frame after `valid`, which is where the world is.
static cpxStatus playNext(cpxSession *session, cpxStepKind kind, const char *caller) {
    cpxWorld *world = session->world;
    const cpxFrame frame = session->valid + 1;
    CPX_ASSERT(cpxWorldGetFrame(world) == session->valid);
    // The game may have finished its set-up since the session began, or a step gone unrecorded.
    cpxHistory *history = cpxWorldGetHistory(world);
    if (session->present == session->start || cpxHistoryGetLastFrame(history) < session->valid) {
        const cpxStatus status = cpxHistoryRecord(history);
        if (status != CPX_OK) return status;
    }
    if (!cpxSessionChooseInput(session, frame)) return cpxFailMemory(caller);
    // Raised first, so that input which arrives during the step can lower it again.
    session->valid = frame;
    const cpxStatus status = cpxSimulate(world, kind, &session->next, caller);
    const cpxFrame reached = cpxWorldGetFrame(world);
    // A step that ran out of memory may have missed contacts, so its frame must be made again.
    const cpxFrame trusted = status == CPX_ERROR_MEMORY ? frame - 1 : reached;
    if (session->valid > trusted) session->valid = trusted;
    if (session->present < reached) session->present = reached;
    return status;
}

/// After a failure, the next call carries on from wherever the world was left.
static cpxStatus correct(cpxSession *session, const char *caller) {
    // The game may have cut off the frames after that one, by a record.
    const cpxFrame now = cpxWorldGetFrame(session->world);
    if (now < session->valid &&
        cpxHistoryGetLastFrame(cpxWorldGetHistory(session->world)) < session->valid)
        session->valid = now;
    cpxStatus status = CPX_OK;
    while (status == CPX_OK) {
        if (cpxWorldGetFrame(session->world) != session->valid) {
            status = cpxSeek(session->world->history, session->valid, CPX_SEEK_EXACT, caller);
        } else if (session->valid < session->present) {
            status = playNext(session, CPX_STEP_PLAIN, caller);
        } else {
            break;
        }
    }
    return status;
}

static void confirm(cpxSession *session) {
    const cpxFrame arrived = cpxSessionArrived(session), before = session->confirmed;
    session->confirmed = arrived < session->valid ? arrived : session->valid;
    CPX_ASSERT(session->confirmed >= before);
    cpxRingDropBefore(&session->ring, session->confirmed);
    cpxWorld *world = session->world;
    world->history->session.confirmed = session->confirmed;
    if (world->events && session->confirmed > before)
        cpxEventsConfirm(world->events, before, session->confirmed);
}

cpxStatus cpxSessionCorrect(cpxSession *session, const char *caller) {
    const cpxStatus status = correct(session, caller);
    if (status == CPX_OK) confirm(session);
    return status;
}

cpxStatus cpxSessionStep(cpxSession *session, cpxStepKind kind, const char *caller) {
    cpxStatus status = cpxSessionSend(session, caller);
    if (status == CPX_OK) status = correct(session, caller);
    const bool mayGoOn = session->present + 1 - session->maxRollback <= cpxSessionArrived(session);
    if (status == CPX_OK && mayGoOn) status = playNext(session, kind, caller);
    if (status == CPX_OK) confirm(session);
    return status;
}
