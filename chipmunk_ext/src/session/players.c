// The players: their input as it is taken, arrives or is guessed, and their leaving.
#include "session.h"

#include "../base/assert.h"

#include <inttypes.h>
#include <string.h>

static size_t cellSize(const cpxInputRing *ring) {
    return sizeof(cpxPlayerInput) + ring->inputSize;
}

static size_t rowSize(const cpxInputRing *ring) {
    return (size_t)ring->players * cellSize(ring);
}

bool cpxRingHas(const cpxInputRing *ring, cpxFrame frame) {
    CPX_ASSERT(frame >= ring->first);
    return (uint64_t)(frame - ring->first) < ring->capacity;
}

static uint8_t *rowOf(const cpxInputRing *ring, cpxFrame frame) {
    CPX_ASSERT(cpxRingHas(ring, frame));
    return ring->rows + ((size_t)frame & (ring->capacity - 1)) * rowSize(ring);
}

bool cpxRingReach(cpxInputRing *ring, cpxFrame frame) {
    enum { LEAST_ROWS = 64 };
    if (cpxRingHas(ring, frame)) return true;
    cpxInputRing grown = *ring;
    for (grown.capacity = LEAST_ROWS; !cpxRingHas(&grown, frame);) grown.capacity *= 2;
    grown.rows = cpxAllocate(grown.capacity, rowSize(ring));
    if (!grown.rows) return false;
    for (cpxFrame kept = ring->first; cpxRingHas(ring, kept); kept++)
        memcpy(rowOf(&grown, kept), rowOf(ring, kept), rowSize(ring));
    cpxFree(ring->rows);
    *ring = grown;
    return true;
}

cpxPlayerInput *cpxRingAt(const cpxInputRing *ring, int player, cpxFrame frame) {
    return (cpxPlayerInput *)(rowOf(ring, frame) + (size_t)player * cellSize(ring));
}

void cpxRingDropBefore(cpxInputRing *ring, cpxFrame frame) {
    for (; ring->first < frame; ring->first++) memset(rowOf(ring, ring->first), 0, rowSize(ring));
}

/// An input of any size, aligned for the game to read as its own type.
typedef struct Input {
    uint64_t words[CPX_MOST_INPUT_BYTES / sizeof(uint64_t)];
} Input;

static const Input zeros = {{0}};

static bool holds(const cpxSession *session, const cpxPlayerInput *cell, const void *input) {
    return memcmp(cell->bytes, input, session->ring.inputSize) == 0;
}

/// `frame` is past the confirmed one, and the ring has room for it.
static void put(cpxSession *session, int player, cpxFrame frame, const void *input) {
    const cpxInputRing *ring = &session->ring;
    cpxPlayerInput *cell = cpxRingAt(ring, player, frame);
    if (frame <= session->valid && !holds(session, cell, input)) session->valid = frame - 1;
    memcpy(cell->bytes, input, ring->inputSize);
    cell->isReal = true;
    cpxPlayerSeat *seat = &session->seats[player];
    while (seat->arrived < seat->lastFrame && cpxRingHas(ring, seat->arrived + 1) &&
           cpxRingAt(ring, player, seat->arrived + 1)->isReal)
        seat->arrived++;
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

static cpxStatus sendLocal(cpxSession *session, int player, const char *caller) {
    const cpxPlayerSeat *seat = &session->seats[player];
    const cpxFrame due = session->present + 1 + seat->delay;
    Input set;
    const cpxStatus status = readLocal(session, player, &set, caller);
    if (status != CPX_OK) return status;
    if (!cpxRingReach(&session->ring, due)) return cpxFailMemory(caller);
    while (seat->arrived < due && seat->arrived < seat->lastFrame) {
        const cpxFrame frame = seat->arrived + 1;
        const Input *input = frame == due ? &set : &zeros;
        put(session, player, frame, input);
        if (frame == due) cpxInputEndTaps(session->world, player);
        if (!seat->send) continue;
        cpxWorldEnterCallback(session->world);
        seat->send(player, frame, input, session->ring.inputSize, seat->data);
        cpxWorldLeaveCallback(session->world);
    }
    return CPX_OK;
}

cpxStatus cpxSessionSend(cpxSession *session, const char *caller) {
    cpxStatus status = CPX_OK;
    for (int player = 0; player < session->ring.players && status == CPX_OK; player++) {
        if (session->seats[player].isLocal) {
            status = sendLocal(session, player, caller);
        } else {
            cpxInputEndTaps(session->world, player);
        }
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

bool cpxSessionChooseInput(cpxSession *session, cpxFrame frame) {
    cpxInputRing *ring = &session->ring;
    if (!cpxRingReach(ring, frame)) return false;
    for (int player = 0; player < ring->players; player++) {
        cpxPlayerInput *cell = cpxRingAt(ring, player, frame);
        if (frame > session->seats[player].lastFrame) {
            memset(cell->bytes, 0, ring->inputSize);
        } else if (!cell->isReal) {
            memcpy(cell->bytes, cpxRingAt(ring, player, frame - 1)->bytes, ring->inputSize);
        }
        if (!cpxInputsSet(&session->next, player, cell->bytes, ring->inputSize)) return false;
    }
    return true;
}

static cpxStatus checkPlayer(const cpxSession *session, int player, const char *caller) {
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

cpxStatus cpxSessionAddLocalPlayer(cpxSession *session, int player, int delay, cpxSendFunc send,
                                   void *data) {
    const cpxStatus status = checkPlayer(session, player, __func__);
    if (status != CPX_OK) return status;
    if (delay < 0 || delay > CPX_LONGEST_LAG)
        return cpxFail(delay < 0 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, __func__,
                       "delay is %d; pass from 0 to %d frames, such as 2", delay, CPX_LONGEST_LAG);
    if (cpxRefuseInCallback(session->world, __func__)) return CPX_ERROR_STATE;
    cpxPlayerSeat *seat = &session->seats[player];
    if (seat->isLocal || seat->lastFrame != CPX_NEVER)
        return cpxFail(CPX_ERROR_STATE, __func__, "player %d %s; pass another", player,
                       seat->isLocal ? "is local already" : "has left");
    *seat = (cpxPlayerSeat){seat->arrived, CPX_NEVER, true, delay, send, data};
    return CPX_OK;
}

cpxStatus cpxSessionAddInput(cpxSession *session, int player, cpxFrame frame, const void *input) {
    cpxStatus status = checkPlayer(session, player, __func__);
    if (status == CPX_OK) status = checkFrame(session, frame, __func__);
    if (status != CPX_OK) return status;
    if (CPX_REFUSE_NULL(input)) return CPX_ERROR_ARGUMENT;
    const cpxPlayerSeat *seat = &session->seats[player];
    if (seat->isLocal)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "player %d is local; give their input to cpxWorldSetInput", player);
    if (frame <= session->confirmed || frame > seat->lastFrame) return CPX_OK;
    if (!cpxRingReach(&session->ring, frame)) return cpxFailMemory(__func__);
    const cpxPlayerInput *cell = cpxRingAt(&session->ring, player, frame);
    if (cell->isReal && !holds(session, cell, input))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "player %d has other input for frame %" PRId64
                       " already; pass only the bytes that "
                       "their send function was given",
                       player, frame);
    put(session, player, frame, input);
    return CPX_OK;
}

cpxStatus cpxSessionRemovePlayer(cpxSession *session, int player, cpxFrame lastFrame) {
    cpxStatus status = checkPlayer(session, player, __func__);
    if (status == CPX_OK) status = checkFrame(session, lastFrame, __func__);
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
        if (!holds(session, cpxRingAt(&session->ring, player, frame), &zeros))
            session->valid = frame - 1;
    }
    return CPX_OK;
}

cpxFrame cpxSessionGetInputFrame(const cpxSession *session, int player) {
    return checkPlayer(session, player, __func__) == CPX_OK ? session->seats[player].arrived : -1;
}
