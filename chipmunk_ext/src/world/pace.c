#include "world.h"

/// Substeps that are floats add up to the world's step only this nearly.
#define ROUNDING 1e-6

bool cpxPaceInit(cpxWorld *world) {
    cpxPace *pace = &world->pace;
    pace->state.lastStep = world->dt;
    return cpxWorldKeepPlain(world, &pace->entry, &pace->state, &pace->image, sizeof pace->state);
}

static bool isWholeStep(double progress) {
    return fabs(progress - 1) <= ROUNDING;
}

double cpxWorldPhysicsTime(const cpxWorld *world) {
    const cpxPace *pace = &world->pace;
    const cpxFrame frames = world->frame - pace->state.frame;
    if (!world->isStepping || isWholeStep(pace->progress)) return pace->state.time + (double)frames;
    return pace->state.time + (double)(frames - 1) + pace->progress;
}

double cpxWorldPhysicsStep(const cpxWorld *world) {
    return world->pace.state.lastStep;
}

static void rebase(cpxWorld *world, double time) {
    world->pace.state.frame = world->frame;
    world->pace.state.time = time;
    cpxLedgerTouch(&world->ledger, &world->pace.entry);
}

void cpxPaceAdvance(cpxWorld *world, double seconds) {
    cpxPace *pace = &world->pace;
    if (pace->state.lastStep != seconds) cpxLedgerTouch(&world->ledger, &pace->entry);
    pace->state.lastStep = seconds;
    if (!world->isStepping) {
        rebase(world, cpxWorldPhysicsTime(world) + seconds / world->dt);
    } else if (world->runningUpdate.func) {
        pace->progress += seconds / world->dt;
    }
}

void cpxPaceBeginFrame(cpxWorld *world) {
    world->pace.progress = world->runningUpdate.func ? 0 : 1;
}

void cpxPaceEndFrame(cpxWorld *world) {
    if (!isWholeStep(world->pace.progress)) rebase(world, cpxWorldPhysicsTime(world));
}
