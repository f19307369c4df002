// Starting, and the game's tick with its input and its clock.
#include "dropin.h"
#include "../world/heap.h"

cpxDropinState cpxDropin = {.play = {.random = 1}};

cpxStatus cpxDropinReport(cpxStatus status) {
    if (status == CPX_OK) return status;
    if (cpxDropin.world) {
        cpxWorldWarn(cpxDropin.world, "%s", cpxGetError());
    } else {
        // A copy, since a call that fails in the warning function overwrites the message.
        cpxMessage message;
        cpxSaveMessage(&message);
        cpxWarnerCall(&cpxDropin.warner, NULL, message.text);
    }
    return status;
}

static cpxStatus checkStart(double dt, size_t maxBytes, const char *caller) {
    if (cpxDropin.heap)
        return cpxFail(CPX_ERROR_STATE, caller, "it has been called already; call it once");
    if (cpxRefuseBadTimeStep(dt, caller)) return CPX_ERROR_ARGUMENT;
    if (maxBytes) return CPX_OK;
    return cpxFail(CPX_ERROR_ARGUMENT, caller, "maxBytes is 0; pass a budget, such as 64 << 20");
}

// NOLINTNEXTLINE(readability-non-const-parameter): all that lies before `end` is written to
cpxStatus cpxDropinStartWithState(double dt, size_t maxBytes, char *start, char *end) {
    static const char caller[] = "cpxDropinStart";
    const cpxStatus status = checkStart(dt, maxBytes, caller);
    if (status != CPX_OK) return cpxDropinReport(status);
    cpxDropin.heap = cpxHeapNew();
    if (!cpxDropin.heap) return cpxDropinReport(cpxFailMemory(caller));
    cpxDropin.dt = dt;
    cpxDropin.maxBytes = maxBytes;
    cpxDropin.marked = (cpxVariable){start, (uintptr_t)end - (uintptr_t)start};
    return CPX_OK;
}

static int playerOf(int input) {
    return CPX_MOST_PLAYERS - 1 - input;
}

static void swapBytes(uint8_t *a, uint8_t *b, size_t size) {
    for (size_t i = 0; i < size; i++) CPX_SWAP(uint8_t, a[i], b[i]);
}

/// Not so under Verify, or where a replay file or a session supplies the input.
static bool isInputLive(const cpxWorld *world) {
    const cpxBytes set = world->input.pending.bytes;
    const cpxBytes used = world->input.latched.bytes;
    return cpxDropin.isTicking && set.count == used.count &&
           (!set.count || memcmp(set.items, used.items, set.count) == 0);
}

void cpxDropinUpdate(cpxWorld *world, void *data) {
    (void)data;
    // A replayed tick must leave the player's present input be, unless a restore sees to that.
    uint8_t values[CPX_MOST_PLAYERS][CPX_MOST_INPUT_BYTES];
    const int count = isInputLive(world) ? 0 : cpxDropin.inputCount;
    for (int i = 0; i < count; i++) {
        cpxWorldGetInput(world, playerOf(i), values[i], sizeof values[i]);
        swapBytes(values[i], cpxDropin.inputs[i].bytes, cpxDropin.inputs[i].size);
    }
    if (cpxDropin.tick) cpxDropin.tick();
    for (int i = count - 1; i >= 0; i--) {
        const cpxVariable input = cpxDropin.inputs[i];
        if (!cpxWorldRewindsAddress(world, input.bytes)) memcpy(input.bytes, values[i], input.size);
    }
}

static cpxStatus stepWorld(cpxWorld *world, double rewindSpeed) {
    cpxStatus status = CPX_OK;
    if (cpxDropin.mustEndHistory) cpxHistoryFree(cpxWorldGetHistory(world));
    cpxHistory *history = cpxWorldGetHistory(world);
    if (history && rewindSpeed > 0) status = cpxHistoryStartRewind(history, rewindSpeed);
    if (history && rewindSpeed == 0) status = cpxHistoryStopRewind(history);
    for (int i = 0; i < cpxDropin.inputCount && status == CPX_OK; i++) {
        const cpxVariable input = cpxDropin.inputs[i];
        status = cpxWorldSetInput(world, playerOf(i), input.bytes, input.size);
    }
    return status == CPX_OK ? cpxWorldStep(world) : status;
}

static cpxStatus checkTick(void (*tick)(void), double rewindSpeed, const char *caller) {
    if (!tick)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "tick is NULL; pass the game's tick function");
    if (cpxRefuseBadAmount(rewindSpeed, "rewindSpeed", caller)) return CPX_ERROR_ARGUMENT;
    if (!cpxDropin.heap)
        return cpxFail(CPX_ERROR_STATE, caller, "call cpxDropinStart first, at the top of main");
    if (cpxDropin.isTicking || (cpxDropin.retired && cpxDropin.retired->isStepping))
        return cpxFail(CPX_ERROR_STATE, caller, "not legal inside a tick; call it between ticks");
    return cpxDropin.world && cpxRefuseInCallback(cpxDropin.world, caller) ? CPX_ERROR_STATE
                                                                           : CPX_OK;
}

cpxStatus cpxDropinTick(void (*tick)(void), double rewindSpeed) {
    cpxStatus status = checkTick(tick, rewindSpeed, __func__);
    if (status != CPX_OK) return cpxDropinReport(status);
    cpxDropinChangeLevel();
    cpxDropin.tick = tick;
    cpxDropin.isTicking = true;
    cpxDropinDropSettledReleases();
    if (cpxDropin.world) {
        status = cpxDropinReport(stepWorld(cpxDropin.world, rewindSpeed));
    } else {
        cpxDropin.earlierTicks++;
        tick();
    }
    cpxDropin.isTicking = false;
    cpxDropinChangeLevel();
    cpxDropinRunDueReleases();
    return status;
}

bool cpxDropinIsInTick(void) {
    const cpxWorld *world = cpxDropin.heap ? cpxDropin.heap->world : NULL;
    return world && world->isStepping && !cpxDropin.isReleasing;
}

cpxGenerators *cpxDropinGetGenerators(void) {
    const cpxWorld *world = cpxDropin.world;
    return world && world->frame > 0 && !world->isStepping ? &cpxDropin.side : &cpxDropin.play;
}

uint64_t cpxDropinChooseSeed(uint64_t seed) {
    return seed;
}

void cpxDropinSeedSide(const cpxWorld *world) {
    cpxDropin.side.random = cpxMix(cpxDropin.play.random, (uint64_t)world->frame);
    cpxDropin.side.random48 = cpxMix(cpxDropin.play.random48, (uint64_t)world->frame);
}

cpxWorld *cpxDropinGetWorld(void) {
    return cpxDropin.world;
}

static cpxStatus addInput(void *variable, size_t size, const char *caller) {
    if (cpxRefuseNull(variable, "variable", caller)) return CPX_ERROR_ARGUMENT;
    if (size == 0 || size > CPX_MOST_INPUT_BYTES) {
        return cpxFail(size ? CPX_ERROR_RANGE : CPX_ERROR_ARGUMENT, caller,
                       "size is %.0f; pass from 1 to %d, and add a longer variable in parts",
                       (double)size, CPX_MOST_INPUT_BYTES);
    }
    for (int i = 0; i < cpxDropin.inputCount; i++) {
        if (cpxDropin.inputs[i].bytes == variable && cpxDropin.inputs[i].size == size)
            return CPX_OK;
    }
    if (cpxDropin.inputCount == CPX_MOST_PLAYERS)
        return cpxFail(CPX_ERROR_RANGE, caller, "there are %d already; gather them in structs",
                       CPX_MOST_PLAYERS);
    cpxDropin.inputs[cpxDropin.inputCount++] = (cpxVariable){variable, size};
    return CPX_OK;
}

cpxStatus cpxDropinAddInput(void *variable, size_t size) {
    return cpxDropinReport(addInput(variable, size, __func__));
}

double cpxDropinGetTime(void) {
    const cpxFrame frame = cpxDropin.world ? cpxWorldGetFrame(cpxDropin.world) : 0;
    return (double)(cpxDropin.earlierTicks + frame) * cpxDropin.dt;
}
