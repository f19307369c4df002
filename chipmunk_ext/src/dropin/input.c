// The variables that hold the game's input, and how a tick comes to find its own frame's in them.
#include "../session/session.h"
#include "dropin.h"

static int playerOf(int input) {
    return CPX_MOST_PLAYERS - 1 - input;
}

static cpxStatus addInput(void *variable, size_t size, const char *caller) {
    if (cpxRefuseNull(variable, "variable", caller)) return CPX_ERROR_ARGUMENT;
    if (size == 0 || size > CPX_MOST_INPUT_BYTES) {
        return cpxFail(size ? CPX_ERROR_RANGE : CPX_ERROR_ARGUMENT, caller,
                       "size is %zu; pass from 1 to %d, and add a longer variable in parts", size,
                       CPX_MOST_INPUT_BYTES);
    }
    for (int i = 0; i < cpxDropin.inputCount; i++) {
        if (cpxDropin.inputs[i].bytes == variable && cpxDropin.inputs[i].size == size)
            return CPX_OK;
    }
    if (cpxDropin.inputCount == CPX_MOST_PLAYERS)
        return cpxFail(CPX_ERROR_RANGE, caller, "there are %d already; gather them in structs",
                       CPX_MOST_PLAYERS);
    if (cpxDropin.file)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the file has no room for it; call this before cpxDropinRecord or "
                       "cpxDropinPlay");
    if (!CPX_RESERVE(cpxDropin.liveInput, cpxDropinInputSize() + size))
        return cpxFailMemory(caller);
    cpxDropin.inputs[cpxDropin.inputCount++] = (cpxVariable){variable, size};
    return CPX_OK;
}

cpxStatus cpxDropinAddInput(void *variable, size_t size) {
    return cpxDropinReport(addInput(variable, size, __func__));
}

size_t cpxDropinInputSize(void) {
    size_t size = 0;
    for (int i = 0; i < cpxDropin.inputCount; i++) size += cpxDropin.inputs[i].size;
    return size;
}

void cpxDropinReadInput(uint8_t *bytes) {
    for (int i = 0; i < cpxDropin.inputCount; bytes += cpxDropin.inputs[i++].size)
        memcpy(bytes, cpxDropin.inputs[i].bytes, cpxDropin.inputs[i].size);
}

void cpxDropinWriteInput(const uint8_t *bytes) {
    for (int i = 0; i < cpxDropin.inputCount; i++) {
        const cpxVariable input = cpxDropin.inputs[i];
        if (bytes) {
            memcpy(input.bytes, bytes, input.size);
            bytes += input.size;
        } else {
            memset(input.bytes, 0, input.size);
        }
    }
}

static bool holdsSeats(cpxVariable input) {
    const cpxSeats *seats = &cpxDropin.seats;
    const uintptr_t start = (uintptr_t)input.bytes, first = (uintptr_t)seats->inputs;
    return start < first + seats->size * (size_t)seats->count && first < start + input.size;
}

static void warnOfUnsharedInput(const cpxSession *session) {
    for (int i = 0; i < cpxDropin.inputCount && !cpxDropin.hasWarnedOfUnsharedInput; i++) {
        if (cpxDropinIsInNetplay() ? holdsSeats(cpxDropin.inputs[i])
                                   : playerOf(i) < session->ring.players)
            continue;
        cpxDropin.hasWarnedOfUnsharedInput = true;
        cpxDropinReport(cpxFail(CPX_ERROR_STATE, "cpxDropinAddInput",
                                "a session does not share this variable, so ticks find zeros in "
                                "it; put it in the inputs of cpxDropinStartSession"));
    }
}

cpxStatus cpxDropinSetInput(cpxWorld *world) {
    if (world->session) warnOfUnsharedInput(world->session);
    if (cpxDropinIsInNetplay()) return CPX_OK;
    cpxStatus status = CPX_OK;
    for (int i = 0; i < cpxDropin.inputCount && status == CPX_OK; i++) {
        const cpxVariable input = cpxDropin.inputs[i];
        status = cpxWorldSetInput(world, playerOf(i), input.bytes, input.size);
    }
    return status;
}

static void swapBytes(uint8_t *a, uint8_t *b, size_t size) {
    for (size_t i = 0; i < size; i++) CPX_SWAP(uint8_t, a[i], b[i]);
}

/// Not so under Verify, or where a replay file or a session supplies the input.
static bool isInputLive(const cpxWorld *world) {
    const cpxBytes set = world->input.pending.bytes;
    const cpxBytes used = world->input.latched.bytes;
    return cpxDropin.isTicking && !world->session && world->stepKind != CPX_STEP_VERIFYING &&
           set.count == used.count && (!set.count || memcmp(set.items, used.items, set.count) == 0);
}

void cpxDropinCallTick(void) {
    if (cpxDropinIsInNetplay()) {
        cpxDropinCallNetplayTick();
        return;
    }
    // A replayed tick must leave the player's present input be, unless a restore sees to that.
    const cpxWorld *world = cpxDropin.driver;
    uint8_t values[CPX_MOST_PLAYERS][CPX_MOST_INPUT_BYTES];
    const int count = isInputLive(world) ? 0 : cpxDropin.inputCount;
    for (int i = 0; i < count; i++) {
        cpxWorldGetInput(world, playerOf(i), values[i], sizeof values[i]);
        swapBytes(values[i], cpxDropin.inputs[i].bytes, cpxDropin.inputs[i].size);
    }
    cpxDropin.tick();
    for (int i = count - 1; i >= 0; i--) {
        const cpxVariable input = cpxDropin.inputs[i];
        if (!cpxWorldRewindsAddress(world, input.bytes)) memcpy(input.bytes, values[i], input.size);
    }
}
