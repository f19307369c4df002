// Keeping the root and the levels at one moment: when one is stepped, recorded or sent back in
// time, so are the others.
#include "../history/history.h"
#include "../loop/loop.h"
#include "dropin.h"

#include <inttypes.h>

static const char tickCaller[] = "cpxDropinTick";

cpxWorld *cpxDropinFindSession(void) {
    if (cpxDropin.root->session) return cpxDropin.root;
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        if (cpxDropin.levels.items[i]->world->session) return cpxDropin.levels.items[i]->world;
    }
    return NULL;
}

bool cpxDropinCrossesLevels(void) {
    return cpxDropin.rewindsAcrossLevels || cpxDropinFindSession();
}

bool cpxDropinCanRewind(void) {
    for (size_t i = 0; i < cpxDropin.group.worlds.count; i++) {
        if (!cpxDropin.group.worlds.items[i]->history) return false;
    }
    return true;
}

static cpxFrame offsetOf(const cpxWorld *world) {
    const cpxLevel *level = cpxDropinFindLevel(world);
    return level ? level->offset : 0;
}

/// Whether the root's kept frames have the level, or the present does.
static bool isInTimeline(const cpxLevel *level) {
    return cpxIsLevelInPlay(level) || !(level->isUndone || level->isForgotten);
}

// The frames that all the worlds can go back to.

/// In the root's frames.
static cpxFrame firstKept(const cpxWorld *world, cpxFrame offset) {
    const cpxFrame first = world->history ? cpxStoreFirst(world->history) : -1;
    return first >= 0 ? first + offset : cpxDropin.root->frame + 1;
}

/// Each history drops its own old frames, so none may go back further than the shortest.
static void findEarliest(void) {
    cpxFrame earliest = firstKept(cpxDropin.root, 0);
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        const cpxLevel *level = cpxDropin.levels.items[i];
        if (level->isUndone || !isInTimeline(level)) continue;
        cpxFrame first = firstKept(level->world, level->offset);
        if (first <= level->born) continue;
        if (!cpxIsLevelInPlay(level) && level->died < first) first = level->died;
        if (first > earliest && (cpxIsLevelInPlay(level) || cpxDropin.root->frame >= level->born))
            earliest = first;
    }
    cpxDropin.root->history->earliest = earliest;
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        const cpxLevel *level = cpxDropin.levels.items[i];
        if (level->world->history) level->world->history->earliest = earliest - level->offset;
    }
}

/// Each history may take what the others leave of the budget, and at least an equal part.
static void shareBudget(void) {
    const size_t count = cpxDropin.group.worlds.count, budget = cpxDropin.maxBytes;
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const cpxHistory *history = cpxDropin.group.worlds.items[i]->history;
        used += history ? cpxStoreBytes(history) : 0;
    }
    for (size_t i = 0; i < count; i++) {
        cpxHistory *history = cpxDropin.group.worlds.items[i]->history;
        if (!history || !history->sharesBudget) continue;
        const size_t others = used - cpxStoreBytes(history), part = (budget + count - 1) / count;
        history->maxBytes = others < budget - part ? budget - others : part;
    }
}

static void restartHistories(void) {
    for (size_t i = 0; i < cpxDropin.group.worlds.count; i++) {
        cpxHistory *history = cpxDropin.group.worlds.items[i]->history;
        if (history) cpxHistoryRestart(history, CPX_RESTART_LOAD);
    }
}

void cpxDropinForgetPast(void) {
    cpxHistoryRestart(cpxDropin.root->history, CPX_RESTART_LOAD);
    cpxLapseSnapshots(cpxDropin.root);
    findEarliest();
}

// Stepping. The steps nest: the driver's update function steps the root, whose update function
// steps a level, and so on. The innermost calls the game's tick.

static void noteFollowerStatus(cpxStatus status) {
    if (status == CPX_OK || cpxDropin.followerStatus != CPX_OK) return;
    cpxDropin.followerStatus = status;
    cpxSaveMessage(&cpxDropin.followerMessage);
}

static void prepareFollower(cpxWorld *world, const cpxWorld *driver) {
    const cpxFrame shift = offsetOf(driver) - offsetOf(world);
    world->clock.redoUntil = driver->clock.redoUntil + shift;
    if (!world->history || world->session) return;
    cpxSessionNeeds *needs = &world->history->session;
    needs->frames = driver->session ? driver->history->session.frames : 0;
    needs->confirmed = driver->session ? driver->history->session.confirmed + shift : 0;
}

static cpxStatus beginTick(cpxWorld *driver, bool isKept) {
    if (!cpxDropin.tick)
        return cpxFail(CPX_ERROR_STATE, "cpxWorldStep",
                       "the game's tick is not known yet; call cpxDropinTick once first");
    const cpxWorld *owner = cpxDropinFindSession();
    if (isKept && owner && owner != driver)
        return cpxFail(CPX_ERROR_STATE, "cpxWorldStep",
                       "another of the game's worlds has a session; step by cpxDropinTick");
    cpxDropinSettleNewSpaces();
    cpxDropin.driver = driver;
    cpxDropin.followerStatus = CPX_OK;
    cpxDropin.isSettingUp = false;
    cpxDropin.ticks++;
    if (!isKept) return CPX_OK;
    cpxDropinDropSettledReleases();
    // This frame takes the place of all later ones, and of the levels that they made.
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        cpxLevel *level = cpxDropin.levels.items[i];
        level->isUndone |= !cpxIsLevelInPlay(level) && cpxDropin.root->frame < level->born &&
                           level->died != level->born;
    }
    cpxHistory *history = cpxDropin.root->history;
    const cpxFrame now = cpxDropin.root->frame;
    cpxDropinDropTransfers(history->shown < 0 ? now + 1 : cpxStoreFirst(history), now + 1);
    const bool hasLevel = cpxDropin.group.worlds.count > 1;
    history->isRecording =
        owner || (cpxDropinCanRewind() && (hasLevel || cpxDropin.rewindsAcrossLevels));
    if (!history->isRecording && history->shown >= 0) cpxHistoryRestart(history, CPX_RESTART_LOAD);
    // It may have followed a session until now.
    if (!owner && driver->history) driver->history->session = (cpxSessionNeeds){0};
    shareBudget();
    return CPX_OK;
}

static void recordAgain(cpxWorld *world) {
    if (!world->history || (!world->history->isRecording && cpxDropin.driver)) return;
    noteFollowerStatus(cpxRecordFrame(world->history, tickCaller));
    cpxHistoryWarn(world->history);
}

/// A level that this tick made has taken no step, so nothing else records its first frame.
static void recordNewLevels(void) {
    const cpxWorld *driver = cpxDropin.driver;
    for (size_t i = 1; i < cpxDropin.group.worlds.count; i++) {
        cpxWorld *world = cpxDropin.group.worlds.items[i];
        if (world->isStepping || world->frame || driver->stepKind == CPX_STEP_VERIFYING) continue;
        if (world != cpxDropin.world || cpxDropinCrossesLevels()) recordAgain(world);
    }
}

static void stepFollowers(size_t from) {
    const cpxWorld *driver = cpxDropin.driver;
    for (size_t i = from; i < cpxDropin.group.worlds.count; i++) {
        cpxWorld *world = cpxDropin.group.worlds.items[i];
        if (world->isStepping) continue;
        const cpxFrame frame = world->frame;
        prepareFollower(world, driver);
        noteFollowerStatus(
            cpxSimulate(world, driver->stepKind, &driver->input.latched, tickCaller));
        if (world->frame != frame) return;
        // It refused the step, so its frames no longer match the others'.
        if (world->history) cpxHistoryRestart(world->history, CPX_RESTART_LOAD);
    }
    cpxDropinFreeReturnedBlocks();
    cpxDropinCallTick();
    cpxDropinSettleNewSpaces();
    cpxDropinSettleLoads();
    for (size_t i = 0; cpxDropin.hasRetiredLevel && i < cpxDropin.levels.count; i++) {
        cpxWorld *world = cpxDropin.levels.items[i]->world;
        if (world->isRetired && world->isStepping && cpxDropinCrossesLevels())
            cpxDropinTransferLeftovers(world);
    }
    cpxDropin.hasRetiredLevel = false;
    recordNewLevels();
}

void cpxDropinUpdate(cpxWorld *world, void *data) {
    (void)data;
    size_t from = 0;
    for (size_t i = 0; world != cpxDropin.driver && i < cpxDropin.group.worlds.count; i++) {
        if (cpxDropin.group.worlds.items[i] == world) from = i + 1;
    }
    stepFollowers(from);
}

static void recordOthers(const cpxWorld *driver) {
    for (size_t i = 0; i < cpxDropin.group.worlds.count; i++) {
        if (cpxDropin.group.worlds.items[i] != driver) recordAgain(cpxDropin.group.worlds.items[i]);
    }
}

static void alignLevels(const cpxWorld *driver) {
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        cpxLevel *level = cpxDropin.levels.items[i];
        if (cpxIsLevelInPlay(level) || level->world == driver)
            level->offset = cpxDropin.root->frame - level->world->frame;
    }
}

static cpxStatus takeFollowerStatus(void) {
    const cpxStatus status = cpxDropin.followerStatus;
    if (status != CPX_OK) cpxRestoreMessage(&cpxDropin.followerMessage);
    cpxDropin.followerStatus = CPX_OK;
    findEarliest();
    return status;
}

static cpxStatus endTick(const cpxWorld *driver) {
    // The driver's post-step function ran after the others had recorded.
    if (driver->postStep.func) {
        cpxDropinSettleNewSpaces();
        if (driver->stepKind != CPX_STEP_VERIFYING) recordOthers(driver);
    }
    alignLevels(driver);
    cpxDropin.driver = NULL;
    cpxDropinSeedSide();
    return takeFollowerStatus();
}

/// The game has made its edits part of the present frame, the levels that it has made among them.
static cpxStatus followRecord(const cpxWorld *driver) {
    cpxDropinSettleNewSpaces();
    const cpxFrame now = cpxDropin.root->frame;
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        cpxLevel *level = cpxDropin.levels.items[i];
        if (cpxIsLevelInPlay(level) && level->born > now) level->born = now;
        if (!cpxIsLevelInPlay(level) && level->died == now + 1) level->died = now;
    }
    cpxDropinDropTransfers(-1, now);
    recordOthers(driver);
    return takeFollowerStatus();
}

// Going back.

/// Finds out which frames the others have lost since they last recorded.
static cpxStatus catchUp(const cpxWorld *driver) {
    cpxDropinSettleNewSpaces();
    bool succeeded = driver == cpxDropin.root || cpxCatchUpSilently(cpxDropin.root);
    for (size_t i = 0; succeeded && i < cpxDropin.levels.count; i++) {
        const cpxLevel *level = cpxDropin.levels.items[i];
        if (level->world == driver || !isInTimeline(level)) continue;
        if (cpxIsLevelInPlay(level) || cpxTrackerTakeHeardLoss(level->world->tracker))
            succeeded = cpxCatchUpSilently(level->world);
        cpxHistoryWarn(level->world->history);
    }
    cpxDropinListLevels();
    findEarliest();
    return succeeded ? CPX_OK : CPX_ERROR_MEMORY;
}

bool cpxDropinPrepareSeek(cpxWorld *world, cpxFrame frame) {
    return cpxDropin.isFollowing || cpxDropinPrepareTransfers(frame + offsetOf(world));
}

static cpxStatus goTo(cpxWorld *world, cpxFrame frame, unsigned flags) {
    const cpxFrame kept = world->history ? cpxStoreFloor(world->history, frame) : -1;
    if (kept >= 0) return cpxHistoryGoTo(world->history, kept, flags, tickCaller);
    return cpxFail(CPX_ERROR_RANGE, tickCaller,
                   "one of the game's spaces has no frame %" PRId64 ", and stays as it was", frame);
}

/// A level that has ended by then is put at its end, since the game may have kept its objects.
static cpxStatus moveLevel(const cpxLevel *level, unsigned flags) {
    cpxWorld *world = level->world;
    cpxFrame frame = cpxDropin.root->frame - level->offset;
    if (!cpxIsLevelInPlay(level)) {
        const cpxFrame last = world->history ? cpxStoreLast(world->history) : -1;
        if (last < frame) frame = last;
        if (frame < 0 || frame == world->frame || cpxDropin.root->frame < level->born ||
            (!isInTimeline(level) && !world->replay))
            return CPX_OK;
    }
    if (world->isRetired && !cpxCatchUpSilently(world)) return cpxFailMemory(tickCaller);
    return goTo(world, frame, flags);
}

static cpxStatus followSeek(const cpxWorld *driver, unsigned flags) {
    cpxWorld *root = cpxDropin.root;
    if (driver != root) noteFollowerStatus(goTo(root, driver->frame + offsetOf(driver), flags));
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        if (cpxDropin.levels.items[i]->world != driver)
            noteFollowerStatus(moveLevel(cpxDropin.levels.items[i], flags));
    }
    cpxDropinListLevels();
    cpxDropinSeedSide();
    cpxDropin.isSettingUp = cpxDropin.hasEndedMainLevel = false;
    return takeFollowerStatus();
}

/// After a load, or a snapshot's restore, which has seen to every world's state.
static void followJump(const cpxWorld *driver) {
    for (size_t i = 0; i < cpxDropin.levels.count; i++) {
        cpxLevel *level = cpxDropin.levels.items[i];
        if (cpxIsLevelInPlay(level)) level->isUndone = false;
    }
    cpxDropinListLevels();
    alignLevels(driver);
    cpxDropinDropTransfers(INT64_MAX, 0);
    restartHistories();
    findEarliest();
    cpxDropinSeedSide();
    cpxDropin.isSettingUp = false;
}

static cpxStatus follow(cpxWorld *world, cpxWorldChange change) {
    switch (change) {
    case CPX_WORLD_RECORDED:
        return followRecord(world);
    case CPX_WORLD_GOING_BACK:
        return catchUp(world);
    case CPX_WORLD_SOUGHT:
        return followSeek(world, 0);
    case CPX_WORLD_SOUGHT_SILENTLY:
        return followSeek(world, CPX_SEEK_SILENT);
    default:
        followJump(world);
        return CPX_OK;
    }
}

cpxStatus cpxDropinObserve(cpxWorld *world, cpxWorldChange change) {
    if (change == CPX_WORLD_STEPPING || change == CPX_WORLD_VERIFYING)
        return cpxDropin.driver ? CPX_OK : beginTick(world, change == CPX_WORLD_STEPPING);
    if (change == CPX_WORLD_STEPPED) return world == cpxDropin.driver ? endTick(world) : CPX_OK;
    if (change == CPX_WORLD_CLOSING || change == CPX_WORLD_GOT_EMBEDDED) {
        cpxLevel *level = cpxDropinFindLevel(world);
        if (level && change == CPX_WORLD_CLOSING) cpxDropinLoseLevel(level);
        if (level && change == CPX_WORLD_GOT_EMBEDDED) cpxDropinRefuseEmbedded(level);
        return CPX_OK;
    }
    if (change == CPX_WORLD_VISITING || change == CPX_WORLD_VISITED) {
        if (!cpxDropinIsInNetplay() || cpxDropin.isTicking) return CPX_OK;
        if (change == CPX_WORLD_VISITED) return cpxDropinShowOwnState();
        cpxDropinHideOwnState();
        return CPX_OK;
    }
    if (cpxDropin.isFollowing || cpxDropin.driver) return CPX_OK;
    cpxDropin.isFollowing = true;
    const cpxStatus status = follow(world, change);
    cpxDropin.isFollowing = false;
    return status;
}
