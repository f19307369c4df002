// A world's settings, its warnings, its random numbers, and when a call on it is refused.
#include "world.h"
#include "../base/assert.h"
#include "../base/text.h"

#include <stdarg.h>
#include <stdio.h>

bool cpxRefuseClosedWorld(const cpxWorld *world, const char *caller) {
    if (cpxRefuseNull(world, "world", caller)) return true;
    if (world->isClosing)
        cpxFail(
            CPX_ERROR_STATE, caller,
            "the world is being freed; from its last callbacks, free only the game's own things");
    return world->isClosing;
}

void cpxWorldEnterCallback(cpxWorld *world) {
    world->callbackDepth++;
}

void cpxWorldLeaveCallback(cpxWorld *world) {
    CPX_ASSERT(world->callbackDepth > 0);
    world->callbackDepth--;
}

bool cpxIsInCallback(const cpxWorld *world) {
    return world->callbackDepth || cpxTrackerIsBusy(world->tracker);
}

bool cpxPutOffFree(cpxWorld *world, cpxWaitingFree what) {
    const bool waits = cpxIsInCallback(world);
    world->waitingFrees = (world->waitingFrees & ~(unsigned)what) | (waits ? (unsigned)what : 0);
    return waits;
}

bool cpxRefuseInCallback(const cpxWorld *world, const char *caller) {
    if (!cpxIsInCallback(world)) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "not legal inside a callback or while the space is locked; call it between steps");
    return true;
}

bool cpxRefuseMemoryInMatch(const cpxWorld *world, const char *caller) {
    if (!world->isInMatch) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "no rollback could undo this, so it would part the session's peers; add memory before "
            "the match's first step, and take what comes and goes from a heap");
    return true;
}

bool cpxRefuseInSession(const cpxWorld *world, const char *caller) {
    if (!cpxIsInSession(world)) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "this would part the world from its session's peers; call cpxSessionFree first");
    return true;
}

bool cpxRefuseBadTimeStep(double dt, const char *caller) {
    if (dt >= 1e-9 && dt <= 1e9) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "dt is %g; pass the step in seconds, such as 1.0 / 60", dt);
    return true;
}

cpxFrame cpxWorldGetFrame(const cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? -1 : world->frame;
}

cpSpace *cpxWorldGetSpace(const cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? NULL : world->space;
}

cpxWorld *cpxSpaceGetWorld(const cpSpace *space) {
    return space ? cpxSpaceOwner(space) : NULL;
}

double cpxWorldGetTimeStep(const cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? 0 : world->dt;
}

cpxStatus cpxWorldSetPreStepFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    world->preStep = (cpxStepHook){func, data};
    cpxSetupNote(world->setup, &world->preStep, world->isStepping);
    return CPX_OK;
}

cpxStatus cpxWorldSetUpdateFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    world->update = (cpxStepHook){func, data};
    cpxSetupNote(world->setup, &world->update, world->isStepping);
    return CPX_OK;
}

cpxStatus cpxWorldSetPostStepFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    world->postStep = (cpxStepHook){func, data};
    cpxSetupNote(world->setup, &world->postStep, world->isStepping);
    return CPX_OK;
}

static void reportObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    cpxWorld *root = world->group ? world->group->root : world;
    world->isReporting = root->isReporting = true;
    world->toldCount++;
    world->objectFunc(world, event, object, data);
    world->isReporting = root->isReporting = false;
}

cpxStatus cpxWorldSetObjectFunc(cpxWorld *world, cpxObjectFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    world->objectFunc = func;
    world->reporter = (cpxReporter){func ? reportObject : NULL, world, data};
    return CPX_OK;
}

static cpxPrinted hashWarning(const char *text) {
    uint64_t all = 0, words = 0;
    for (bool isInNumber = false; *text; text++) {
        isInNumber = (*text >= '0' && *text <= '9') || (isInNumber && *text != ' ');
        all = cpxMix(all, (uint8_t)*text);
        if (!isInNumber) words = cpxMix(words, (uint8_t)*text);
    }
    return (cpxPrinted){(uint32_t)all, (uint32_t)words};
}

/// A warning that names its frame would otherwise be printed for every frame.
static void printOnce(cpxWarner *warner, const char *text) {
    enum { MOST_ALIKE = 4 };
    const cpxPrinted hashes = hashWarning(text);
    int alike = 0;
    for (size_t i = 0; i < warner->printedCount && i < CPX_REMEMBERED_WARNINGS; i++) {
        if (warner->printed[i].words != hashes.words) continue;
        if (warner->printed[i].text == hashes.text || ++alike == MOST_ALIKE) return;
    }
    warner->printed[warner->printedCount++ % CPX_REMEMBERED_WARNINGS] = hashes;
    (void)fprintf(stderr, "chipmunk_ext: %s\n", text);
}

void cpxWarnerCall(cpxWarner *warner, cpxWorld *world, const char *text) {
    if (!warner->isSet) printOnce(warner, text);
    if (!warner->func || warner->isRunning) return;
    cpxMessage error;
    cpxSaveMessage(&error);
    warner->isRunning = true;
    warner->func(world, text, warner->data);
    warner->isRunning = false;
    cpxRestoreMessage(&error);
}

static cpxWarner *warnerOf(cpxWorld *world) {
    return world->group ? &world->group->root->warner : &world->warner;
}

void cpxWorldWarn(cpxWorld *world, const char *format, ...) {
    if (world->isSilent) return;
    cpxMessage message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    cpxMakePrintable(message.text);
    cpxWorldEnterCallback(world);
    cpxWarnerCall(warnerOf(world), world, message.text);
    cpxWorldLeaveCallback(world);
}

cpxStatus cpxWorldSetWarningFunc(cpxWorld *world, cpxWarningFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    cpxWarner *warner = warnerOf(world);
    warner->func = func;
    warner->data = data;
    warner->isSet = true;
    return CPX_OK;
}

/// A world's last callbacks may come after its ledger has let go of the entry.
static uint64_t *editNumber(cpxWorld *world, cpxRewoundNumber *number) {
    if (!world->isClosing) cpxLedgerMarkDirty(&world->ledger, &number->entry);
    return &number->state;
}

cpxStatus cpxWorldSetContinuous(cpxWorld *world, cpBool continuous) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    *editNumber(world, &world->discrete) = !continuous;
    return CPX_OK;
}

cpBool cpxWorldIsContinuous(const cpxWorld *world) {
    return !CPX_REFUSE_NULL(world) && !world->discrete.state;
}

uint32_t cpxWorldRandom(cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? 0 : cpxNextRandom(editNumber(world, &world->generator));
}

cpxStatus cpxWorldSetSeed(cpxWorld *world, uint64_t seed) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    *editNumber(world, &world->generator) = seed;
    return CPX_OK;
}

void cpxWorldSweep(cpxWorld *world) {
    cpxWorldEnterCallback(world);
    cpxLedgerSweep(&world->ledger, &world->reporter);
    cpxWorldLeaveCallback(world);
}
