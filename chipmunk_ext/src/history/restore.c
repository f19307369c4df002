// Putting the world back to a frame, once seek.c or snapshot.c has chosen what is to change.
#include "restore.h"

#include "../conveyor/belts.h"
#include "../maths/maths.h"
#include "../world/heap.h"
#include "history.h"

bool cpxCatchUp(cpxWorld *world) {
    cpxWorldEnterCallback(world);
    cpxWorldRunPending(world);
    cpxWorldLeaveCallback(world);
    if (!cpxTrackerScan(world->tracker)) return false;
    if (cpxTrackerForgetLost(world->tracker)) {
        if (world->history) cpxHistoryRestart(world->history, CPX_RESTART_REMOVAL);
        cpxLapseSnapshots(world);
    }
    return !cpxTrackerNeedsRescan(world->tracker) || cpxTrackerScan(world->tracker);
}

bool cpxCatchUpSilently(cpxWorld *world) {
    cpxTrackerFindUnheardEdits(world->tracker);
    cpxTrackerMute(world->tracker, true);
    const bool succeeded = cpxCatchUp(world);
    cpxTrackerMute(world->tracker, world->isRetired);
    return succeeded && cpxTellGroup(world, CPX_WORLD_GOING_BACK) == CPX_OK;
}

bool cpxRestore(cpxWorld *world, cpxFrameData data, cpxFrame frame) {
    CPX_ASSERT(!world->isStepping && !cpSpaceIsLocked(world->space));
    // Allocate all that it will need, so that nothing after this can fail.
    if (!cpxFramePrepareRestore(world->tracker, data)) {
        cpxLedgerEndRestore(&world->ledger, NULL);
        return false;
    }
    cpxClockRestore(world, frame);
    world->frame = frame;
    world->restoreCount++;

    // The ledger's entries (properties, game memory, timers, belts), and then the bodies' motion.
    cpxHeapsBeginRestore(world);
    cpxFrameRestoreBodies(world->tracker, data);
    cpxHeapsEndRestore(world);

    // A belt's parts are not recorded, since their places follow from its state.
    const bool usedSystemMaths = cpxUseSystemMaths(world->playsRelease1);
    cpxBeltsPlaceRestored(world->belts);
    cpxUseSystemMaths(usedSystemMaths);

    // With every body in its place: the shapes, the broadphase and the contacts.
    cpxFrameFinishRestore(world->tracker, data);
    cpxValidate(world->tracker, CPX_VALIDATE_OBJECTS);
    return true;
}

void cpxEndRestore(cpxWorld *world, const cpxReporter *reporter) {
    cpxWorldEnterCallback(world);
    cpxLedgerEndRestore(&world->ledger, reporter);
    cpxWorldLeaveCallback(world);
}
