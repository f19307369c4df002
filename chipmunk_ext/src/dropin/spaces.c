// Giving the game's spaces worlds, and freeing both once no frame can bring them back.
#include "../history/history.h"
#include "../loop/loop.h"
#include "dropin.h"

#include <chipmunk_ext/redirect_calls.h>

cpxWorld *cpxDropinNewWorld(cpSpace *space) {
    cpxWorld *world = cpxWorldNew(space, cpxDropin.dt);
    if (!world) return NULL;
    if (!cpxHistoryNew(world, cpxDropin.maxBytes)) {
        cpxWorldFree(world);
        cpxFailMemory("cpSpaceNew");
        return NULL;
    }
    world->history->sharesBudget = true;
    world->isDropin = true;
    cpxTrackerHearCalls(world->tracker);
    cpxWorldSetUpdateFunc(world, cpxDropinUpdate, NULL);
    return world;
}

cpxLevel *cpxDropinFindLevel(const cpxWorld *world) {
    for (size_t i = cpxDropin.levels.count; i-- > 0;) {
        if (cpxDropin.levels.items[i]->world == world) return cpxDropin.levels.items[i];
    }
    return NULL;
}

void cpxDropinListLevels(void) {
    cpxDropin.world = NULL;
    cpxDropin.group.worlds.count = 0;
    CPX_APPEND(cpxDropin.group.worlds, cpxDropin.root);
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        const cpxLevel *level = cpxDropin.levels.items[i];
        cpxWorld *world = level->world;
        // A freed space calls no handler.
        if (world->isRetired || !cpxIsLevelInPlay(level))
            cpxTrackerMute(world->tracker, !cpxIsLevelInPlay(level));
        world->isRetired = !cpxIsLevelInPlay(level);
        if (world->isRetired) continue;
        world->isSilent = false;
        CPX_APPEND(cpxDropin.group.worlds, world);
        if (level->isMain) cpxDropin.world = world;
    }
}

// A level's start.

cpxFrame cpxDropinComingFrame(void) {
    const cpxWorld *root = cpxDropin.root, *driver = cpxDropin.driver;
    if (!driver || driver == root) return root->frame + !driver;
    return driver->frame + cpxDropinFindLevel(driver)->offset;
}

static void onLevelForgotten(cpxEntry *entry) {
    cpxLevel *level = (cpxLevel *)entry;
    level->isForgotten = true;
    if (!level->world) cpxFree(level);
}

static const cpxEntryClass levelEntry = {CPX_RANK_LAST, .release = onLevelForgotten};

static cpxStatus addLevel(cpSpace *space) {
    cpxLedger *ledger = &cpxDropin.root->ledger;
    const size_t count = cpxDropin.levels.count;
    cpxLevel *level =
        CPX_RESERVE(cpxDropin.levels, count + 1) && CPX_RESERVE(cpxDropin.group.worlds, count + 2)
            ? cpxAllocate(1, sizeof *level)
            : NULL;
    if (!level || !cpxLedgerAdd(ledger, &level->entry, &levelEntry, &level->isMain, &level->image,
                                sizeof level->image, sizeof *level)) {
        cpxFree(level);
        return cpxFailMemory("cpSpaceNew");
    }
    // If this fails, the entry is never placed, and the ledger frees it.
    cpxWorld *world = level->world = cpxDropinNewWorld(space);
    if (!world) return CPX_ERROR_STATE;
    const cpxWorld *driver = cpxDropin.driver;
    world->group = &cpxDropin.group;
    level->isMain = !cpxDropin.world;
    level->born = cpxDropinComingFrame();
    level->died = INT64_MAX;
    level->offset = cpxDropin.root->frame;
    level->isUndone = driver && driver->stepKind == CPX_STEP_VERIFYING;
    cpxLedgerPlace(ledger, &level->entry, CPX_PLACE_IN_PLAY);
    CPX_APPEND(cpxDropin.levels, level);
    cpxDropinListLevels();
    cpxDropin.hasHadLevel = true;
    if (level->isMain) cpxDropinHandOverLooseObjects(world);
    // The rest of this tick may ask the new world for its input.
    return !driver || cpxInputLatch(world, &driver->input.latched) ? CPX_OK
                                                                   : cpxFailMemory("cpSpaceNew");
}

cpSpace *cpxDropinSpaceNew(void) {
    cpSpace *space = cpSpaceNew();
    if (!space || !cpxDropin.heap || cpxDropinIsWorker()) return space;
    if (!cpxDropin.world) {
        cpxDropin.isSettingUp = !cpxDropin.driver;
        cpxDropinReport(addLevel(space));
    } else if (!CPX_PUSH(cpxDropin.newSpaces, space)) {
        cpxDropinReport(cpxFailMemory("cpSpaceNew"));
    }
    return space;
}

static void makeMain(cpxLevel *level) {
    level->isMain = true;
    cpxLedgerMarkDirty(&cpxDropin.root->ledger, &level->entry);
    cpxDropinListLevels();
}

/// A space that is gone by now, as one that predicts a shot, has cost nothing. One that only
/// unmarked variables know stays plain, since a rewind would pull its objects from under them.
void cpxDropinSettleNewSpaces(void) {
    for (size_t i = 0; i < cpxDropin.newSpaces.count; i++) {
        cpSpace *space = cpxDropin.newSpaces.items[i];
        cpxLevel *level = cpxDropinFindLevel(cpxSpaceGetWorld(space));
        if (level && cpxIsLevelInPlay(level) && !cpxDropin.world) makeMain(level);
        if (!space || cpxSpaceGetWorld(space) || (cpxDropin.world && !cpxDropinIsPointedTo(space)))
            continue;
        if (cpxDropinReport(addLevel(space)) != CPX_OK) continue;
        // Going back would leave such an object in this space.
        if (cpxDropinHasOldObjects(cpxSpaceGetWorld(space))) cpxDropinForgetPast();
    }
    cpxDropin.newSpaces.count = 0;
    cpxDropinSettleNewObjects();
}

cpxWorld *cpxDropinWorldFor(const cpSpace *space) {
    for (size_t i = 0; i < cpxDropin.newSpaces.count; i++) {
        if (cpxDropin.newSpaces.items[i] == space && !cpxSpaceGetWorld(space))
            cpxDropinReport(addLevel(cpxDropin.newSpaces.items[i]));
    }
    cpxWorld *world = cpxSpaceGetWorld(space);
    return world && world->group && !world->isRetired ? world : NULL;
}

void cpxDropinSpaceStep(cpSpace *space, cpFloat dt) {
    if (cpxDropinIsInTick() && !cpxDropin.world) {
        cpxLevel *level = cpxDropinFindLevel(cpxSpaceGetWorld(space));
        bool isNew = false;
        for (size_t i = 0; i < cpxDropin.newSpaces.count; i++)
            isNew |= cpxDropin.newSpaces.items[i] == space;
        if (level && cpxIsLevelInPlay(level)) {
            // It was made ahead of time, and now takes over.
            makeMain(level);
        } else if (!level && !isNew && !cpxDropin.hasWarnedOfNoLevel) {
            cpxDropin.hasWarnedOfNoLevel = true;
            cpxDropinReport(cpxFail(CPX_ERROR_STATE, "cpSpaceStep",
                                    "no space has a world, so nothing rewinds; make the space with "
                                    "cpSpaceNew, after cpxDropinStart, and mark its variable"));
        }
    }
    cpxSpaceStep(space, dt);
}

// A level's end.

void cpxDropinRefuseEmbedded(cpxLevel *level) {
    if (!cpxIsLevelInPlay(level)) return;
    level->mustEndHistory = true;
    cpxDropinReport(
        cpxFail(CPX_ERROR_UNSUPPORTED, "cpSpaceAdd*",
                "the object was made with cp*Init in memory that rewinds, so this level "
                "cannot; make it with cp*New, and keep a pointer to it there"));
}

void cpxDropinLoseLevel(cpxLevel *level) {
    if (cpxDropinHasTransfers(level->world)) cpxDropinDropTransfers(INT64_MAX, 0);
    size_t at = 0;
    while (cpxDropin.levels.items[at] != level) at++;
    memmove(cpxDropin.levels.items + at, cpxDropin.levels.items + at + 1,
            (--cpxDropin.levels.count - at) * sizeof *cpxDropin.levels.items);
    level->world = NULL;
    cpxDropinListLevels();
    if (level->isForgotten) {
        cpxFree(level);
    } else {
        // The game has freed the world itself.
        cpxLedgerPlace(&cpxDropin.root->ledger, &level->entry, CPX_PLACE_NONE);
        cpxDropinForgetPast();
    }
}

static void freeLevel(const cpxLevel *level) {
    cpxWorld *world = level->world;
    cpSpace *space = world->space;
    // The game has no pointer to what a tick made that was undone, so the world keeps it all.
    world->keepsAllObjects = level->isUndone;
    world->isSilent = true;
    cpxWorldFree(world);
    cpSpaceFree(space);
}

void cpxDropinFreeOldLevels(void) {
    cpxWorld *root = cpxDropin.root;
    if (cpxDropin.hasEndedMainLevel && !cpxDropinCrossesLevels()) {
        cpxDropinForgetPast();
        cpxWorldSweep(root);
    }
    cpxDropin.hasEndedMainLevel = false;
    for (size_t i = cpxDropin.levels.count; i-- > 0;) {
        cpxLevel *level = cpxDropin.levels.items[i];
        cpxWorld *world = level->world;
        if (level->mustEndHistory) cpxHistoryFree(world->history);
        if (level->isForgotten && !world->replay && !world->session &&
            !cpxDropinHasTransfers(world))
            freeLevel(level);
    }
}

static void retire(cpxLevel *level) {
    cpxWorld *world = level->world;
    const bool isTrial = cpxDropin.driver && cpxDropin.driver->stepKind == CPX_STEP_VERIFYING;
    cpxDropin.hasRetiredLevel = true;
    if (!isTrial) {
        level->died = cpxDropinComingFrame();
        cpxDropin.hasEndedMainLevel |= level->isMain != 0;
        // For as long as the root's history keeps it, it counts in that one's budget.
        const size_t bytes = world->history ? cpxStoreBytes(world->history) : 0;
        level->entry.weight = (uint32_t)(sizeof *world + (bytes < INT32_MAX ? bytes : INT32_MAX));
    }
    cpxLedgerPlace(&cpxDropin.root->ledger, &level->entry, CPX_PLACE_NONE);
    cpxDropinListLevels();
    world->isSilent = !cpxDropinCrossesLevels() && !world->replay;
}

void cpxDropinSpaceFree(cpSpace *space) {
    if (cpxDropinIsWorker() && !cpxSpaceGetWorld(space)) {
        cpx_cpSpaceFree(space);
        return;
    }
    for (size_t i = 0; i < cpxDropin.newSpaces.count; i++) {
        if (cpxDropin.newSpaces.items[i] == space) cpxDropin.newSpaces.items[i] = NULL;
    }
    cpxWorld *world = cpxSpaceGetWorld(space);
    cpxLevel *level = cpxDropinFindLevel(world);
    if (!level) {
        cpx_cpSpaceFree(space);
    } else if (cpxDropin.driver) {
        retire(level);
    } else if (cpxDropinReport(cpxDropinCheckBetweenTicks("cpSpaceFree")) == CPX_OK) {
        cpxCloseReplayAndSession(world);
        retire(level);
        cpxDropin.isSettingUp |= cpxDropin.hasEndedMainLevel;
        cpxDropinFreeOldLevels();
    }
}
