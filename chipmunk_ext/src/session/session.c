// A session's life.
#include "session.h"

#include "../history/history.h"
#include "../replay/replay.h"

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
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "inputSize is %.0f; pass from 1 to %d bytes",
                       (double)inputSize, CPX_MOST_INPUT_BYTES);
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

    for (int player = 0; player < players; player++)
        session->seats[player] = (cpxSeat){.arrived = now, .lastFrame = CPX_NEVER};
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
