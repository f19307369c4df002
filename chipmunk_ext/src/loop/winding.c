// Winding, from top to bottom. With nothing immune it only goes from frame to frame. Otherwise each
// step's time also steps the immune objects, on a frame that is then restored again.
#include "../conveyor/belts.h"
#include "../history/history.h"
#include "../world/events.h"
#include "../world/immunity.h"
#include "../world/local_time.h"
#include "../world/moves.h"
#include "../world/timers.h"
#include "../world/trails.h"
#include "loop.h"

/// The immune function, the immune timers and the physics. False if memory ran out.
static bool playImmune(cpxWorld *world) {
    const cpxWinding *winding = &world->clock.winding;
    const double offset = winding->offset, rate = winding->moved, pace = world->clock.stepsInFrame;
    cpxWorldEnterCallback(world);
    world->isStepping = true;
    world->stepKind = CPX_STEP_WINDING;
    world->runningUpdate = (cpxStepHook){NULL, NULL};
    cpxPaceBeginFrame(world);
    cpxImmunitySkipIds(world);
    cpxWorld *outer = cpxBeginSpawns(world);

    // No timer that rewinds is due in a frame that is over, so only the immune ones fire.
    cpxAgeImmuneTimers(world);
    cpxLocalTimeDelayTimers(world->localTime);
    cpxTimersBeginFrame(world->timers);
    cpxTrackerRefreshShapes(world->tracker);
    cpxGhostsBeginFrame(world->trails);
    cpxRunImmuneFunc(world);
    cpxTimersFire(world->timers);
    cpxWorldFlush(world);

    cpxPaceAdvance(world, world->dt);
    cpxBeltsWind(world->belts, offset * pace, rate * pace);
    cpxMovesDrive(world->moves);
    cpxRecallsWake(world->trails);
    cpxLocalTimeBeginStep(world->localTime, world->dt);
    cpxRecallsPull(world->trails, world->dt);
    const bool succeeded = cpxStepImmuneBodies(cpxImmuneBodiesOf(world), (cpFloat)-offset,
                                               (cpFloat)rate, !world->discrete.state);
    cpxLocalTimeEndStep(world->localTime);
    cpxMovesStop(world->moves);
    cpxRecallsFinish(world->trails);
    cpxWorldRunPending(world);
    cpxMovesEndFrame(world->moves);
    cpxTrailsEndFrame(world->trails);
    cpxEndSpawns(world, outer);
    world->isStepping = false;
    cpxWorldLeaveCallback(world);
    return cpxSetupScan(world->setup, true) && !cpxTrackerTakeOutOfMemory(world->tracker) &&
           succeeded && !cpxBeltsRanOutOfMemory(world->belts) && !world->trails->isOutOfMemory;
}

/// What the immune step changes of the rest can be undone only in a frame that is kept.
static cpxStatus keepPresentFrame(cpxHistory *history, const char *caller) {
    const cpxFrame frame = history->world->frame;
    return cpxStoreFloor(history, frame) == frame ? CPX_OK : cpxRecordFrame(history, caller);
}

static cpxStatus windWithImmune(cpxWorld *world, const char *caller) {
    cpxHistory *history = world->history;
    cpxStatus status = cpxPreparePhysics(world, caller);
    if (status != CPX_OK) return status;
    if (!cpxCatchUpSilently(world)) return cpxFailMemory(caller);
    status = keepPresentFrame(history, caller);
    if (status != CPX_OK) return status;

    // Go to the frame.
    cpxImmunityNoteIds(world);
    cpxBeginGlides(cpxImmuneBodiesOf(world), (cpFloat)-world->clock.winding.offset);
    status = cpxWind(history, 1, CPX_STEP_WINDING, caller);
    if (status != CPX_OK) return status;
    if (!cpxSetupScan(world->setup, false) || !cpxInputLatch(world, NULL))
        return cpxFailMemory(caller);

    // Step, and then discard all that the step did to what rewinds.
    const bool succeeded = playImmune(world);
    status = cpxSeekAgain(history, CPX_SEEK_KEEP_IMMUNE | CPX_SEEK_WINDING, caller);
    cpxWorldSweep(world);
    if (world->events) cpxEventsReportOnce(world->events);
    return status == CPX_OK && !succeeded ? cpxFailMemory(caller) : status;
}

cpxStatus cpxWindWorld(cpxWorld *world, double steps, cpxStepKind kind, const char *caller) {
    cpxClock *clock = &world->clock;
    cpxStatus status = CPX_OK;
    if (!cpxHasImmunity(world)) {
        cpxInputDropTaps(&world->input);
        status = cpxWind(world->history, steps, kind, caller);
        if (status == CPX_OK) cpxEndWind(world->history);
        return status;
    }
    int64_t due = kind == CPX_STEP_DRAWN
                      ? cpxTakeSteps(&clock->leftover, steps, cpxClockMostSteps(clock, 1))
                      : 1;
    for (; due > 0 && status == CPX_OK && clock->winding.isOn && !world->waitingFrees; due--) {
        status = windWithImmune(world, caller);
        if (status != CPX_OK) break;
        if (kind == CPX_STEP_DRAWN) clock->drawing = CPX_DRAWING_GLIDING;
        cpxEndWind(world->history);
    }
    return status;
}
