// The players: their input as it is taken, arrives or is guessed, and their leaving.
#include "network.h"

#include "../base/assert.h"

#include <inttypes.h>
#include <string.h>

static size_t rowSize(const cpxInputRing *ring) {
    return (size_t)ring->players * cpxRingCellSize(ring);
}

static bool hasRoomFor(const cpxInputRing *ring, cpxFrame frame) {
    CPX_ASSERT(frame >= ring->first);
    return (uint64_t)(frame - ring->first) < ring->capacity;
}

static uint8_t *rowOf(const cpxInputRing *ring, cpxFrame frame) {
    CPX_ASSERT(hasRoomFor(ring, frame));
    return ring->rows + ((size_t)frame & (ring->capacity - 1)) * rowSize(ring);
}

bool cpxRingReach(cpxInputRing *ring, cpxFrame frame) {
    enum { LEAST_ROWS = 64 };
    if (hasRoomFor(ring, frame)) return true;
    cpxInputRing grown = *ring;
    for (grown.capacity = LEAST_ROWS; !hasRoomFor(&grown, frame);) grown.capacity *= 2;
    grown.rows = cpxAllocate(grown.capacity, rowSize(ring));
    if (!grown.rows) return false;
    for (cpxFrame kept = ring->first; hasRoomFor(ring, kept); kept++)
        memcpy(rowOf(&grown, kept), rowOf(ring, kept), rowSize(ring));
    cpxFree(ring->rows);
    *ring = grown;
    return true;
}

cpxPlayerInput *cpxRingAt(const cpxInputRing *ring, int player, cpxFrame frame) {
    return (cpxPlayerInput *)(rowOf(ring, frame) + (size_t)player * cpxRingCellSize(ring));
}

void cpxRingDropBefore(cpxInputRing *ring, cpxFrame frame) {
    for (; ring->first < frame; ring->first++) memset(rowOf(ring, ring->first), 0, rowSize(ring));
}

/// An input of any size, aligned for the game to read as its own type.
typedef struct Input {
    uint64_t words[CPX_MOST_INPUT_BYTES / sizeof(uint64_t)];
} Input;

static const Input zeros = {{0}};

bool cpxRingHolds(const cpxInputRing *ring, int player, cpxFrame frame, const void *input) {
    const cpxPlayerInput *cell = cpxRingAt(ring, player, frame);
    return input ? cell->isPresent && memcmp(cell->bytes, input, ring->inputSize) == 0
                 : !cell->isPresent;
}

/// `frame` is past the confirmed one, and the ring has room for it.
static void put(cpxSession *session, int player, cpxFrame frame, const void *input) {
    CPX_ASSERT(frame > session->confirmed);
    const cpxInputRing *ring = &session->ring;
    cpxPlayerInput *cell = cpxRingAt(ring, player, frame);
    if (frame <= session->valid && !cpxRingHolds(ring, player, frame, input))
        session->valid = frame - 1;
    if (input) memcpy(cell->bytes, input, ring->inputSize);
    cell->isPresent = input != NULL;
    cell->isReal = session->hasInput = true;
    cpxPlayerSeat *seat = &session->seats[player];
    while (seat->arrived < seat->lastFrame && hasRoomFor(ring, seat->arrived + 1) &&
           cpxRingAt(ring, player, seat->arrived + 1)->isReal)
        seat->arrived++;
}

void cpxSessionFill(cpxSession *session, int player, cpxFrame last, const void *input) {
    const cpxPlayerSeat *seat = &session->seats[player];
    CPX_ASSERT(seat->lastFrame == CPX_NEVER);
    while (seat->arrived < last) put(session, player, seat->arrived + 1, input);
}

/// What the game has set for the player, padded with zeros.
static cpxStatus readLocal(const cpxSession *session, int player, Input *input,
                           const char *caller) {
    const size_t size = cpxInputPeek(session->world, player, (uint8_t *)input->words);
    // A tap that is too long could not be taken back, and would fail every step.
    if (size > session->ring.inputSize) cpxInputEndTaps(session->world, player);
    if (size > session->ring.inputSize)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "player %d's input has %d bytes, but the session's inputSize is %d; give "
                       "cpxWorldSetInput and cpxWorldTapInput no more than that",
                       player, (int)size, (int)session->ring.inputSize);
    return CPX_OK;
}

static cpxStatus takeLocal(cpxSession *session, int player, const char *caller) {
    cpxPlayerSeat *seat = &session->seats[player];
    const cpxFrame due = session->present + 1 + seat->delay;
    Input set;
    cpxStatus status = readLocal(session, player, &set, caller);
    if (status == CPX_OK && !cpxRingReach(&session->ring, due)) status = cpxFailMemory(caller);
    while (status == CPX_OK && seat->arrived < due && seat->arrived < seat->lastFrame) {
        const cpxFrame frame = seat->arrived + 1;
        // The first delay is zeros. When one grows later, keys that are held must stay down.
        seat->hasTakenInput |= frame == due;
        const Input input = seat->hasTakenInput ? set : zeros;
        put(session, player, frame, &input);
        session->hasNews = true;
        if (seat->hasTakenInput) cpxInputEndTaps(session->world, player);
        if (frame < due) status = readLocal(session, player, &set, caller);
        if (!seat->send) continue;
        cpxWorldEnterCallback(session->world);
        seat->send(player, frame, &input, session->ring.inputSize, seat->data);
        cpxWorldLeaveCallback(session->world);
        session->mayBeEdited = true;
    }
    return status;
}

cpxStatus cpxSessionTakeInput(cpxSession *session, const char *caller) {
    const cpxFrame lastVacant = session->present + 1 + session->vacantLead;
    if (!cpxRingReach(&session->ring, lastVacant)) return cpxFailMemory(caller);
    cpxStatus status = CPX_OK;
    for (int player = 0; player < session->ring.players && status == CPX_OK; player++) {
        const cpxPlayerSeat *seat = &session->seats[player];
        if (seat->isLocal && seat->arrived >= seat->firstFrame - 1) {
            status = takeLocal(session, player, caller);
        } else {
            cpxInputEndTaps(session->world, player);
        }
        if (seat->isVacant) cpxSessionFill(session, player, lastVacant, NULL);
    }
    return status;
}

cpxFrame cpxSessionArrived(const cpxSession *session) {
    cpxFrame frame = CPX_NEVER;
    for (int player = 0; player < session->ring.players; player++) {
        const cpxPlayerSeat *seat = &session->seats[player];
        if (seat->arrived < seat->lastFrame && seat->arrived < frame) frame = seat->arrived;
    }
    return frame;
}

bool cpxSessionMayGoOn(const cpxSession *session) {
    // A guest that holds every seat never waits for input.
    if (session->network && session->network->guest && cpxGuestIsTooFarAhead(session)) return false;
    return session->present + 1 - session->maxRollback <= cpxSessionArrived(session);
}

bool cpxSessionChooseInput(cpxSession *session, cpxFrame frame) {
    cpxInputRing *ring = &session->ring;
    if (!cpxRingReach(ring, frame)) return false;
    for (int player = 0; player < ring->players; player++) {
        cpxPlayerInput *cell = cpxRingAt(ring, player, frame);
        if (frame > session->seats[player].lastFrame) {
            cell->isPresent = false;
        } else if (!cell->isReal) {
            memcpy(cell, cpxRingAt(ring, player, frame - 1), cpxRingCellSize(ring));
            cell->isReal = false;
        }
        // To the world, a player who is absent is one with no input, which reads as zeros.
        if (!cpxInputsSet(&session->next, player, cell->bytes,
                          cell->isPresent ? ring->inputSize : 0))
            return false;
    }
    return true;
}

cpxStatus cpxSessionCheckPlayer(const cpxSession *session, int player, const char *caller) {
    if (cpxRefuseNull(session, "session", caller)) return CPX_ERROR_ARGUMENT;
    if (player >= 0 && player < session->ring.players) return CPX_OK;
    return cpxFail(player < 0 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, caller,
                   "player is %d; pass one from 0 to %d", player, session->ring.players - 1);
}

static cpxStatus checkFrame(const cpxSession *session, cpxFrame frame, const char *caller) {
    if (frame < 0)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "the frame is %" PRId64 "; pass 0 or more",
                       frame);
    if (frame - session->confirmed <= CPX_FARTHEST_INPUT) return CPX_OK;
    return cpxFail(CPX_ERROR_RANGE, caller,
                   "frame %" PRId64 " is more than %d past the confirmed frame, %" PRId64
                   "; drop the packet, or "
                   "step to catch up first",
                   frame, CPX_FARTHEST_INPUT, session->confirmed);
}

static cpxStatus checkDelay(const cpxSession *session, int player, int delay, const char *caller) {
    const cpxStatus status = cpxSessionCheckPlayer(session, player, caller);
    if (status != CPX_OK || (delay >= 0 && delay <= CPX_LONGEST_LAG)) return status;
    return cpxFail(delay < 0 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, caller,
                   "delay is %d; pass from 0 to %d frames, such as 2", delay, CPX_LONGEST_LAG);
}

cpxStatus cpxSessionAddLocalPlayer(cpxSession *session, int player, int delay, cpxSendFunc send,
                                   void *data) {
    const cpxStatus status = checkDelay(session, player, delay, __func__);
    if (status != CPX_OK) return status;
    if (cpxRefuseInCallback(session->world, __func__)) return CPX_ERROR_STATE;
    cpxPlayerSeat *seat = &session->seats[player];
    if (seat->isLocal || seat->lastFrame != CPX_NEVER || seat->guest)
        return cpxFail(CPX_ERROR_STATE, __func__, "player %d %s; pass another", player,
                       seat->isLocal ? "is local already"
                       : seat->guest ? "is a guest's"
                                     : "has left");
    if (session->network && session->network->guest)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "a guest asks for its seats as it joins; add its players to a new session, "
                       "before cpxSessionJoin");
    *seat = (cpxPlayerSeat){seat->arrived,  CPX_NEVER,    .isLocal = true,
                            .delay = delay, .send = send, .data = data};
    return CPX_OK;
}

cpxStatus cpxSessionSetDelay(cpxSession *session, int player, int delay) {
    const cpxStatus status = checkDelay(session, player, delay, __func__);
    if (status != CPX_OK) return status;
    if (!session->seats[player].isLocal)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "player %d is not local; each peer sets the delay of its own", player);
    session->seats[player].delay = delay;
    return CPX_OK;
}

/// For the calls of a game that has a protocol of its own.
static cpxStatus checkOwnProtocol(const cpxSession *session, int player, cpxFrame frame,
                                  const char *caller) {
    const cpxStatus status = cpxSessionCheckPlayer(session, player, caller);
    if (status != CPX_OK) return status;
    if (!session->network) return checkFrame(session, frame, caller);
    return cpxFail(CPX_ERROR_STATE, caller,
                   "a host and its guests carry their own input; use cpxSessionReceive and "
                   "cpxSessionDropPeer");
}

cpxStatus cpxSessionAddInput(cpxSession *session, int player, cpxFrame frame, const void *input) {
    const cpxStatus status = checkOwnProtocol(session, player, frame, __func__);
    if (status != CPX_OK) return status;
    if (CPX_REFUSE_NULL(input)) return CPX_ERROR_ARGUMENT;
    const cpxPlayerSeat *seat = &session->seats[player];
    if (seat->isLocal)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "player %d is local; give their input to cpxWorldSetInput", player);
    if (frame <= session->start || frame < session->ring.first || frame > seat->lastFrame)
        return CPX_OK;
    if (!cpxRingReach(&session->ring, frame)) return cpxFailMemory(__func__);
    const cpxPlayerInput *cell = cpxRingAt(&session->ring, player, frame);
    if (cell->isReal && !cpxRingHolds(&session->ring, player, frame, input))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "player %d has other input for frame %" PRId64
                       " already; pass only the bytes that "
                       "their send function was given",
                       player, frame);
    if (!cell->isReal) put(session, player, frame, input);
    return CPX_OK;
}

cpxStatus cpxSessionRemovePlayer(cpxSession *session, int player, cpxFrame lastFrame) {
    const cpxStatus status = checkOwnProtocol(session, player, lastFrame, __func__);
    if (status != CPX_OK) return status;
    cpxPlayerSeat *seat = &session->seats[player];
    // To a late joiner, a player who left before it came has left at its start.
    if (lastFrame < session->start) lastFrame = session->start;
    if (seat->lastFrame == lastFrame) return CPX_OK;
    if (seat->lastFrame != CPX_NEVER)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "player %d left after frame %" PRId64
                       "; agree on the frame before removing them",
                       player, seat->lastFrame);
    if (lastFrame < session->confirmed)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "lastFrame is %" PRId64 ", but frame %" PRId64
                       " is confirmed; pass the greatest "
                       "cpxSessionGetInputFrame that any peer has for the player",
                       lastFrame, session->confirmed);
    seat->lastFrame = lastFrame;
    if (seat->arrived > lastFrame) seat->arrived = lastFrame;
    for (cpxFrame frame = session->valid; frame > lastFrame; frame--) {
        if (!cpxRingHolds(&session->ring, player, frame, NULL)) session->valid = frame - 1;
    }
    return CPX_OK;
}

cpxFrame cpxSessionGetInputFrame(const cpxSession *session, int player) {
    return cpxSessionCheckPlayer(session, player, __func__) == CPX_OK
               ? session->seats[player].arrived
               : -1;
}
