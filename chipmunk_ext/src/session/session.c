// Starting and ending a session, and hashing or saving one of its confirmed frames.
#include "session.h"

#include "../history/history.h"
#include "../replay/replay.h"
#include "../save/save.h"

#include <inttypes.h>

static void freeSession(cpxSession *session) {
    cpxFree(session->ring.rows);
    cpxFree(session->next.bytes.items);
    cpxFree(session);
}

static cpxStatus checkSettings(int players, size_t inputSize, int maxRollback, const char *caller) {
    if (players < 1 || players > CPX_MOST_PLAYERS)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "players is %d; pass from 1 to %d", players,
                       CPX_MOST_PLAYERS);
    if (inputSize < 1 || inputSize > CPX_MOST_INPUT_BYTES)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "inputSize is %zu; pass from 1 to %d bytes",
                       inputSize, CPX_MOST_INPUT_BYTES);
    if (maxRollback < 0 || maxRollback > CPX_LONGEST_LAG)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "maxRollback is %d; pass from 0 to %d frames, such as 8", maxRollback,
                       CPX_LONGEST_LAG);
    return CPX_OK;
}

static cpxStatus checkWorld(cpxWorld *world, cpxFrame sessionFrames, const char *caller) {
    if (cpxRefuseClosedWorld(world, caller) || cpxRefuseInCallback(world, caller))
        return CPX_ERROR_STATE;
    if (world->session)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the world has a session already; use that one, or free it first");
    if (!cpxWorldGetHistory(world))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the world has no history to roll back by; call cpxHistoryNew first");
    if (world->replay && world->replay->isPlaying)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the world takes its input from a replay; close that first");
    return cpxHistoryCheckExact(world->history, sessionFrames, caller);
}

cpxSession *cpxSessionNew(cpxWorld *world, int players, size_t inputSize, int maxRollback) {
    if (checkSettings(players, inputSize, maxRollback, __func__) != CPX_OK ||
        checkWorld(world, maxRollback + 1, __func__) != CPX_OK)
        return NULL;
    cpxSession *session = cpxAllocate(1, sizeof *session + (size_t)players * sizeof(cpxPlayerSeat));
    if (!session) {
        cpxFailMemory(__func__);
        return NULL;
    }
    const cpxFrame now = cpxWorldGetFrame(world);
    session->world = world;
    session->maxRollback = maxRollback;
    session->start = session->confirmed = session->valid = session->present = now;
    session->ring = (cpxInputRing){.inputSize = inputSize, .players = players, .first = now};

    for (int player = 0; player < players; player++)
        session->seats[player] = (cpxPlayerSeat){.arrived = now, .lastFrame = CPX_NEVER};
    const cpxStatus status = cpxRingReach(&session->ring, now + maxRollback + 1)
                                 ? cpxHistoryRecord(cpxWorldGetHistory(world))
                                 : cpxFailMemory(__func__);
    if (status != CPX_OK) {
        freeSession(session);
        return NULL;
    }
    cpxClockDropFuture(&world->clock);
    world->history->session =
        (cpxSessionNeeds){.frames = maxRollback + 1, .confirmed = now, .first = now};
    world->session = session;
    return session;
}

void cpxSessionFree(cpxSession *session) {
    if (!session || cpxRefuseInCallback(session->world, __func__)) return;
    cpxWorld *world = session->world;
    world->session = NULL;
    world->history->session = (cpxSessionNeeds){0};
    cpxStoreTidy(world->history);
    freeSession(session);
}

cpxFrame cpxSessionGetConfirmedFrame(const cpxSession *session) {
    return CPX_REFUSE_NULL(session) ? -1 : session->confirmed;
}

static cpxStatus goSilently(cpxWorld *world, cpxFrame frame, const char *caller) {
    if (world->frame == frame) return CPX_OK;
    return cpxSeek(world->history, frame, CPX_SEEK_EXACT | CPX_SEEK_SILENT, caller);
}

static cpxStatus checkVisit(const cpxSession *session, cpxFrame frame, const char *caller) {
    if (cpxRefuseInCallback(session->world, caller)) return CPX_ERROR_STATE;
    const cpxFrame exact = cpxHistoryGetFirstExactFrame(cpxWorldGetHistory(session->world));
    if (frame > session->confirmed)
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "frame %" PRId64
                       " is not confirmed; ask for it once cpxSessionGetConfirmedFrame, "
                       "now %" PRId64 ", has reached it",
                       frame, session->confirmed);
    if (frame < exact || frame < 0)
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "frame %" PRId64 " is not exact in the history, whose first is %" PRId64
                       "; ask sooner, or "
                       "keep more with cpxHistorySetExactFrames and a larger budget",
                       frame, exact);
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
