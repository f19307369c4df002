// A session's life.
#include "session.h"

#include "../world/clock.h"

#include <chipmunk_ext/history.h>

static const cpxInputs *inputFor(cpxInputSource *source, cpxFrame frame) {
    (void)frame;
    return &((const cpxNextInput *)source)->inputs;
}

static void freeSession(cpxSession *session) {
    cpxFree(session->ring.rows);
    cpxFree(session->next.inputs.bytes.items);
    cpxFree(session);
}

/// Confirming no frames tells the history that the session has begun or ended.
static void announce(cpxWorld *world, cpxFrame confirmed) {
    cpxWorldConfirm(world, confirmed, confirmed);
}

static void closeSession(cpxFeature *feature) {
    cpxSession *session = (cpxSession *)feature;
    cpxWorldClock(session->world)->sharedFrames = 0;
    cpxWorldSwapInputSource(session->world, NULL);
    cpxWorldRemoveFeature(session->world, feature);
    freeSession(session);
}

static const cpxFeatureClass sessionClass = {.play = cpxSessionPlay, .close = closeSession};

static cpxStatus checkSettings(int players, size_t inputSize, int maxRollback, const char *caller) {
    if (players < 1 || players > CPX_MOST_PLAYERS)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "players is %d; pass from 1 to %d", players,
                       CPX_MOST_PLAYERS);
    if (inputSize < 1 || inputSize > CPX_MOST_INPUT_BYTES)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "inputSize is %.0f; pass from 1 to %d bytes",
                       (double)inputSize, CPX_MOST_INPUT_BYTES);
    if (maxRollback < 0 || maxRollback > CPX_LONGEST_LAG)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "maxRollback is %d; pass from 0 to %d frames, such as 8", maxRollback,
                       CPX_LONGEST_LAG);
    return CPX_OK;
}

static cpxStatus checkWorld(cpxWorld *world, cpxFrame sharedFrames, const char *caller) {
    if (cpxWorldIsClosed(world, caller) || cpxWorldIsInCallback(world, caller))
        return CPX_ERROR_STATE;
    if (cpxWorldFindFeature(world, &sessionClass))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the world has a session already; use that one, or free it first");
    if (!cpxWorldGetHistory(world))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the world has no history to roll back by; call cpxHistoryNew first");
    return cpxWorldCheckSharing(world, sharedFrames, caller);
}

cpxSession *cpxSessionNew(cpxWorld *world, int players, size_t inputSize, int maxRollback) {
    if (checkSettings(players, inputSize, maxRollback, __func__) != CPX_OK ||
        checkWorld(world, maxRollback + 1, __func__) != CPX_OK)
        return NULL;
    cpxSession *session = cpxAllocate(1, sizeof *session + (size_t)players * sizeof(cpxSeat));
    if (!session) {
        cpxFailMemory(__func__);
        return NULL;
    }
    const cpxFrame now = cpxWorldGetFrame(world);
    session->world = world;
    session->maxRollback = maxRollback;
    session->start = session->confirmed = session->valid = session->present = now;
    session->ring = (cpxInputRing){.inputSize = inputSize, .players = players, .first = now};
    session->next.source.inputFor = inputFor;
    for (int player = 0; player < players; player++)
        session->seats[player] = (cpxSeat){.arrived = now, .lastFrame = CPX_NEVER};
    const cpxStatus status = cpxRingReach(&session->ring, now + maxRollback + 1)
                                 ? cpxHistoryRecord(cpxWorldGetHistory(world))
                                 : cpxFailMemory(__func__);
    if (status != CPX_OK) {
        freeSession(session);
        return NULL;
    }
    cpxClockDropFuture(cpxWorldClock(world));
    cpxWorldClock(world)->sharedFrames = maxRollback + 1;
    cpxWorldSwapInputSource(world, &session->next.source);
    cpxWorldAddFeature(world, &session->feature, &sessionClass);
    announce(world, now);
    return session;
}

void cpxSessionFree(cpxSession *session) {
    if (!session || cpxWorldIsInCallback(session->world, __func__)) return;
    cpxWorld *world = session->world;
    const cpxFrame confirmed = session->confirmed;
    closeSession(&session->feature);
    announce(world, confirmed);
}

cpxFrame cpxSessionGetConfirmedFrame(const cpxSession *session) {
    return CPX_MISSING(session) ? -1 : session->confirmed;
}
