// Starting, and the game's tick with its clock and its generators.
#include "dropin.h"
#include "../history/history.h"
#include "../loop/loop.h"

cpxDropinState cpxDropin = {.play = {.random = 1}};

cpxStatus cpxDropinReport(cpxStatus status) {
    if (status == CPX_OK) return status;
    if (cpxDropin.world) {
        cpxWorldWarn(cpxDropin.world, "%s", cpxGetError());
    } else {
        // A copy, since a call that fails in the warning function overwrites the message.
        cpxMessage message;
        cpxSaveMessage(&message);
        cpxWarnerCall(cpxDropin.root ? &cpxDropin.root->warner : &cpxDropin.warner, NULL,
                      message.text);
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

/// False if memory ran out.
static bool fillRoot(cpxWorld *root, cpxHeap *heap) {
    const cpxVariable marked = cpxDropin.marked;
    return CPX_RESERVE(cpxDropin.group.worlds, 1) && cpxWorldAddHeap(root, heap) == CPX_OK &&
           cpxWorldAddState(root, &cpxDropin.play, sizeof cpxDropin.play) == CPX_OK &&
           cpxWorldAddState(root, &cpxDropin.ticks, sizeof cpxDropin.ticks) == CPX_OK &&
           cpxWorldAddState(root, &cpxDropin.group.heapShifts, sizeof(uint32_t)) == CPX_OK &&
           (!marked.size || cpxWorldAddState(root, marked.bytes, marked.size) == CPX_OK);
}

// NOLINTNEXTLINE(readability-non-const-parameter): all that lies before `end` is written to
cpxStatus cpxDropinStartWithState(double dt, size_t maxBytes, char *start, char *end) {
    static const char caller[] = "cpxDropinStart";
    const cpxStatus status = checkStart(dt, maxBytes, caller);
    if (status != CPX_OK) return cpxDropinReport(status);
    cpxDropin.dt = dt;
    cpxDropin.maxBytes = maxBytes;
    cpxDropin.marked = (cpxVariable){start, (uintptr_t)end - (uintptr_t)start};
    cpxHeap *heap = cpxDropinOpenHeap();
    cpSpace *space = heap ? cpSpaceNew() : NULL;
    cpxWorld *root = space ? cpxDropinNewWorld(space) : NULL;
    if (!root || !fillRoot(root, heap)) {
        cpxWorldFree(root);
        cpSpaceFree(space);
        return cpxDropinReport(cpxFailMemory(caller));
    }
    cpxDropin.heap = heap;
    cpxDropin.root = cpxDropin.group.root = root;
    cpxDropin.group.generators = &cpxDropin.play;
    cpxDropin.group.ticks = &cpxDropin.ticks;
    cpxDropin.group.observer = cpxDropinObserve;
    cpxDropin.group.prepareSeek = cpxDropinPrepareSeek;
    cpxDropin.group.transfer = cpxDropinTransfer;
    root->group = &cpxDropin.group;
    cpxDropinListLevels();
    return CPX_OK;
}

cpxStatus cpxDropinCheckBetweenTicks(const char *caller) {
    if (!cpxDropin.heap)
        return cpxFail(CPX_ERROR_STATE, caller, "call cpxDropinStart first, at the top of main");
    if (cpxDropin.isTicking || cpxDropin.driver || cpxDropin.isReleasing)
        return cpxFail(CPX_ERROR_STATE, caller, "not legal inside a tick; call it between ticks");
    for (size_t i = 0; i < cpxDropin.group.worlds.count; i++) {
        if (cpxRefuseInCallback(cpxDropin.group.worlds.items[i], caller)) return CPX_ERROR_STATE;
    }
    return CPX_OK;
}

/// A session or a replay takes its own world's steps, even after that level has ended.
static cpxWorld *chooseDriver(void) {
    cpxWorld *driver = cpxDropinFindSession();
    for (size_t i = cpxDropin.levels.count; !driver && i-- > 0;) {
        if (cpxDropin.levels.items[i]->world->replay) driver = cpxDropin.levels.items[i]->world;
    }
    if (driver) return driver;
    return cpxDropin.world ? cpxDropin.world : cpxDropin.root;
}

static cpxStatus playForwards(void) {
    cpxWorld *driver = chooseDriver();
    cpxHistoryStopRewind(cpxDropin.root->history);
    if (cpxDropin.world && cpxDropin.world->history) cpxHistoryStopRewind(cpxDropin.world->history);
    const cpxStatus status = cpxDropinSetInput(driver);
    return status == CPX_OK ? cpxWorldStep(driver) : status;
}

/// Runs the tick that led to the present frame again, for its picture, and undoes it. The oldest
/// frame has no tick before it, so the rewind holds at the next.
static cpxStatus drawAgain(cpxWorld *world, const char *caller) {
    cpxHistory *history = world->history;
    const cpxFrame first = cpxHistoryFirst(history);
    if (first < 0) return CPX_OK;
    cpxStatus status = CPX_OK;
    if (world->frame <= first && cpxStoreLast(history) > first)
        status = cpxSeek(history, first + 1, 0, caller);
    const cpxFrame shown = world->frame;
    cpxInputs inputs = {0};
    if (status == CPX_OK && !cpxInputsCopy(&inputs, &world->input.latched))
        status = cpxFailMemory(caller);
    if (status != CPX_OK) return status;
    cpxHistoryBeginVerify(history);
    if (shown > first) status = cpxSeek(history, shown - 1, 0, caller);
    if (status == CPX_OK) status = cpxSimulate(world, CPX_STEP_VERIFYING, &inputs, caller);
    const cpxStatus returned = cpxSeek(history, shown, 0, caller);
    cpxHistoryEndVerify(history, returned == CPX_OK);
    cpxFree(inputs.bytes.items);
    return returned != CPX_OK ? returned : status;
}

static cpxStatus playBackwards(double speed, const char *caller) {
    cpxWorld *world = cpxDropin.rewindsAcrossLevels ? cpxDropin.root : cpxDropin.world;
    if (!world && !cpxDropin.hasHadLevel && !cpxDropin.hasWarnedOfNoLevel) {
        cpxDropin.hasWarnedOfNoLevel = true;
        cpxDropinReport(cpxFail(CPX_ERROR_STATE, caller,
                                "no space has had a world yet, so nothing rewinds; compile the "
                                "file that calls cpSpaceNew with the drop-in's flags"));
    }
    if (!world || !cpxDropinCanRewind() ||
        (cpxDropin.tickDraws && cpxHistoryFirst(world->history) < 0))
        return playForwards();
    cpxStatus status = cpxRefuseInSession(chooseDriver(), caller)
                           ? CPX_ERROR_STATE
                           : cpxHistoryStartRewind(world->history, speed);
    if (status == CPX_OK) status = cpxWorldStep(world);
    return status == CPX_OK && cpxDropin.tickDraws ? drawAgain(world, caller) : status;
}

static cpxStatus play(double rewindSpeed, const char *caller) {
    if (cpxDropinIsInNetplay()) return cpxDropinStepNetplay();
    // A file that fails is no reason to hold the game up.
    const cpxStatus began = cpxDropinReport(cpxTickFileBeginTick(&rewindSpeed, caller));
    const cpxStatus played =
        cpxDropinReport(rewindSpeed > 0 ? playBackwards(rewindSpeed, caller) : playForwards());
    const cpxStatus ended = cpxDropinReport(cpxTickFileEndTick(caller));
    if (ended != CPX_OK) return ended;
    return played != CPX_OK ? played : began;
}

static cpxStatus checkTick(void (*tick)(void), double rewindSpeed, const char *caller) {
    if (!tick)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "tick is NULL; pass the game's tick function");
    if (cpxRefuseBadAmount(rewindSpeed, "rewindSpeed", caller)) return CPX_ERROR_ARGUMENT;
    return cpxDropinCheckBetweenTicks(caller);
}

cpxStatus cpxDropinTick(void (*tick)(void), double rewindSpeed) {
    cpxStatus status = checkTick(tick, rewindSpeed, __func__);
    if (status != CPX_OK) return cpxDropinReport(status);
    cpxDropinSettleNewSpaces();
    cpxDropinFreeOldLevels();
    cpxDropinClaimThread();
    cpxDropinNoteDrawing();
    cpxDropin.tick = tick;
    cpxDropin.isTicking = true;
    status = play(rewindSpeed, __func__);
    cpxDropin.isTicking = false;
    cpxDropinFreeOldLevels();
    cpxDropinRunDueReleases();
    return status;
}

bool cpxDropinIsInTick(void) {
    return cpxDropinIsGameThread() && cpxDropin.driver && !cpxDropin.isReleasing;
}

static cpxStatus setOption(bool *option, bool value, const char *caller) {
    cpxStatus status = cpxDropinCheckBetweenTicks(caller);
    if (status == CPX_OK) *option = value;
    return cpxDropinReport(status);
}

cpxStatus cpxDropinSetRewindAcrossLevels(cpBool across) {
    return setOption(&cpxDropin.rewindsAcrossLevels, across, __func__);
}

cpxStatus cpxDropinSetTickDraws(cpBool draws) {
    return setOption(&cpxDropin.tickDraws, draws, __func__);
}

cpxWorld *cpxDropinGetWorld(void) {
    return cpxDropin.world;
}

double cpxDropinGetTime(void) {
    return (double)cpxDropin.ticks * cpxDropin.dt;
}

cpxGenerators *cpxDropinGetGenerators(void) {
    const bool isPlay =
        cpxDropin.driver || cpxDropin.isSettingUp || !(cpxDropin.tick || cpxDropin.ticks);
    return isPlay ? &cpxDropin.play : &cpxDropin.side;
}

uint64_t cpxDropinChooseSeed(uint64_t seed) {
    return cpxDropinIsInNetplay() ? cpxDropinChooseNetplaySeed(seed) : cpxTickFileSeed(seed);
}

void cpxDropinSeedSide(void) {
    cpxDropin.side.random = cpxMix(cpxDropin.play.random, (uint64_t)cpxDropin.ticks);
    cpxDropin.side.random48 = cpxMix(cpxDropin.play.random48, (uint64_t)cpxDropin.ticks);
}
