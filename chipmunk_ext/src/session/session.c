// Starting and ending a session, keeping its world as the steps left it, and hashing or saving one
// of its confirmed frames.
#include "network.h"

#include "../base/assert.h"
#include "../format/container.h"
#include "../history/history.h"
#include "../replay/replay.h"
#include "../save/save.h"

#include <inttypes.h>

static void freeSession(cpxSession *session) {
    cpxFree(session->ring.rows);
    cpxFree(session->next.bytes.items);
    cpxFree(session->glides.items);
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

/// The ring is empty.
static void startHere(cpxSession *session) {
    const cpxFrame now = session->world->frame;
    session->start = session->confirmed = session->valid = session->present = now;
    session->ring.first = now;
    session->keepFrom = session->lastToConfirm = CPX_NEVER;
    session->isHeld = false;
    for (int player = 0; player < session->ring.players; player++)
        session->seats[player].arrived = now;
}

static void keepFramesFrom(const cpxSession *session, cpxFrame frame) {
    cpxSessionNeeds *needs = &session->world->history->session;
    needs->frames = session->maxRollback + 1;
    needs->confirmed = needs->first = frame;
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
    session->timeout = -1;
    session->ring = (cpxInputRing){.inputSize = inputSize, .players = players};
    startHere(session);
    const cpxStatus status = cpxRingReach(&session->ring, now + CPX_OLDEST_INPUT + maxRollback + 1)
                                 ? cpxHistoryRecord(world->history)
                                 : cpxFailMemory(__func__);
    if (status != CPX_OK) {
        freeSession(session);
        return NULL;
    }
    cpxClockDropFuture(&world->clock);
    // The first guess is that everyone is present, and presses nothing.
    for (int player = 0; player < players; player++) {
        session->seats[player].lastFrame = CPX_NEVER;
        cpxRingAt(&session->ring, player, now)->isPresent = true;
    }
    keepFramesFrom(session, now);
    world->session = session;
    return session;
}

void cpxSessionClose(cpxSession *session) {
    if (!session) return;
    cpxNetworkClose(session);
    cpxSessionSuspend(session);
    cpxHistory *history = session->world->history;
    history->session = (cpxSessionNeeds){0};
    cpxStoreTidy(history);
    freeSession(session);
}

cpxStatus cpxSessionBeginMatch(cpxSession *session, const char *caller) {
    cpxWorld *world = session->world;
    const cpxStatus status = cpxRecordFrame(world->history, caller);
    session->restoresAtRecord = world->restoreCount;
    if (status == CPX_OK && !world->isInMatch) {
        world->isInMatch = true;
        session->stateBlocks = world->blocks.count;
    }
    cpxHistoryWarn(world->history);
    return status;
}

void cpxSessionSuspend(cpxSession *session) {
    session->world->session = NULL;
    session->world->isInMatch = false;
}

void cpxSessionResume(cpxSession *session) {
    session->world->session = session;
}

void cpxSessionRestart(cpxSession *session) {
    cpxInputRing *ring = &session->ring;
    memset(ring->rows, 0, ring->capacity * (size_t)ring->players * cpxRingCellSize(ring));
    startHere(session);
    keepFramesFrom(session, session->start);
    for (int player = 0; player < ring->players; player++) {
        cpxPlayerSeat *seat = &session->seats[player];
        seat->isVacant = seat->hasTakenInput = false;
        seat->firstFrame = CPX_NEVER;
    }
}

void cpxSessionPlayAgain(cpxSession *session, const char *caller) {
    cpxWorld *world = session->world;
    CPX_ASSERT(world->frame >= session->ring.first && world->frame <= session->confirmed);
    session->valid = world->frame;
    session->silentUntil = cpxLater(session->silentUntil, session->confirmed);
    world->clock.redoUntil = session->present;
    keepFramesFrom(session, world->frame);
    // If this fails, the next step tries again.
    (void)cpxSessionBeginMatch(session, caller);
}

void cpxSessionPlayAlone(cpxSession *session) {
    session->isWaiting = false;
    session->silentUntil = cpxEarlier(session->silentUntil, session->present);
    session->keepFrom = session->lastToConfirm = CPX_NEVER;
    for (int player = 0; player < session->ring.players; player++) {
        session->seats[player].isVacant = !session->seats[player].isLocal;
        session->seats[player].firstFrame = 0;
    }
}

static void mixBlock(void *hash, const uint8_t *start, size_t size) {
    *(uint64_t *)hash = cpxMix(*(uint64_t *)hash, cpxChecksum((cpxSlice){start, size}));
}

static uint64_t hashWithMemory(cpxWorld *world) {
    uint64_t hash = cpxWorldGetHash(world);
    cpxWorldEachRewoundBlock(world, mixBlock, &hash);
    return hash;
}

cpxStatus cpxSessionUndoEdits(cpxSession *session, const char *caller) {
    cpxWorld *world = session->world;
    if (!world->isInMatch || (!session->mayBeEdited && session->toldAtLook == world->toldCount))
        return CPX_OK;
    bool differs = false;
    cpxStatus status = cpxHistoryFindEdits(world->history, &differs, caller);
    cpxHistoryWarn(world->history);
    if (status == CPX_OK && differs) {
        // A restore may itself change bits that mean nothing (track/hidden.c). After one, it takes
        // a hash to tell whether the game did more.
        const bool isSure = world->restoreCount == session->restoresAtRecord;
        const uint64_t before = isSure ? 0 : hashWithMemory(world);
        status = cpxSeek(world->history, world->frame, CPX_SEEK_EXACT, caller);
        session->hasUndoneEdit |= status == CPX_OK && (isSure || hashWithMemory(world) != before);
    }
    session->mayBeEdited = status != CPX_OK;
    session->toldAtLook = world->toldCount;
    return status;
}

bool cpxIsTimedOut(const cpxSession *session, double seconds) {
    const double timeout = session->timeout >= 0 ? session->timeout : session->network ? 5 : 60;
    return timeout > 0 && seconds > timeout;
}

cpxStatus cpxSessionSetTimeout(cpxSession *session, double seconds) {
    if (CPX_REFUSE_NULL(session) || cpxRefuseBadAmount(seconds, "seconds", __func__))
        return CPX_ERROR_ARGUMENT;
    session->timeout = seconds;
    return CPX_OK;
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

/// Fills whichever of `hash` and `save` is not NULL. A save for a peer must hold all that play did.
static cpxStatus goAndReturn(cpxSession *session, cpxFrame frame, uint64_t *hash, cpxBytes *save,
                             bool isForPeer, const char *caller) {
    cpxWorld *world = session->world;
    const cpxFrame home = cpxWorldGetFrame(world);
    cpxStatus status = checkVisit(session, frame, caller);
    // The present frame must be there to come back to. If a failure has left the world behind, a
    // record would cut off the frames that it has yet to return to.
    session->mayBeEdited = true;
    if (status == CPX_OK) status = cpxSessionUndoEdits(session, caller);
    if (status == CPX_OK && frame != home && home >= session->valid) {
        status = cpxHistoryRecord(world->history);
        // Making room may have cost the oldest frames.
        if (status == CPX_OK) status = checkVisit(session, frame, caller);
    }
    if (status == CPX_OK) status = goSilently(world, frame, caller);
    if (status != CPX_OK) return status;
    if (isForPeer && cpxPlayHasChangedFuncs(world)) {
        status = cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                         "play has changed a collision handler or a step function");
    } else if (save) {
        status = cpxWriteSave(world, save, caller);
    } else if (hash) {
        *hash = cpxWorldGetWholeHash(world);
        if (!*hash) status = cpxFailMemory(caller);
    }
    const cpxStatus returned = goSilently(world, home, caller);
    return returned != CPX_OK ? returned : status;
}

static cpxStatus visit(cpxSession *session, cpxFrame frame, uint64_t *hash, cpxBytes *save,
                       bool isForPeer, const char *caller) {
    cpxTellGroup(session->world, CPX_WORLD_VISITING);
    const cpxStatus status = goAndReturn(session, frame, hash, save, isForPeer, caller);
    cpxTellGroup(session->world, CPX_WORLD_VISITED);
    return status;
}

uint64_t cpxSessionGetHash(cpxSession *session, cpxFrame frame) {
    uint64_t hash = 0;
    return !CPX_REFUSE_NULL(session) &&
                   visit(session, frame, &hash, NULL, false, __func__) == CPX_OK
               ? hash
               : 0;
}

cpxStatus cpxSessionWriteSave(cpxSession *session, cpxFrame frame, cpxBytes *save,
                              const char *caller) {
    return visit(session, frame, NULL, save, true, caller);
}

cpxStatus cpxSessionSave(cpxSession *session, cpxFrame frame, cpxBuffer *save) {
    if (CPX_REFUSE_NULL(session) || CPX_REFUSE_NULL(save)) return CPX_ERROR_ARGUMENT;
    cpxBytes bytes = {0};
    const cpxStatus status = visit(session, frame, NULL, &bytes, false, __func__);
    if (status == CPX_OK) {
        *save = (cpxBuffer){bytes.items, bytes.count};
    } else {
        cpxFree(bytes.items);
    }
    return status;
}
