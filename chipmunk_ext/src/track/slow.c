// The world's way to the physics' lists of slowed bodies and zones.
#include "slow.h"

#include "internal.h"

cpxSlow *cpxTrackerGetSlow(cpxTracker *tracker) {
    return &tracker->physics.slow;
}

void cpxTrackerBeginSlowStep(cpxTracker *tracker, cpFloat dt) {
    cpxScaleBeforeMoving(&tracker->physics, dt);
}

void cpxTrackerEndSlowStep(cpxTracker *tracker) {
    cpxSlow *slow = &tracker->physics.slow;
    CPX_ASSERT(!slow->hasScaledMasses && !slow->contacts.count && !slow->motors.count);
    if (slow->bodies.count) cpxMapClear(&slow->byBody);
    slow->zones.count = slow->bodies.count = 0;
    tracker->physics.isOutOfMemory |= slow->isOutOfMemory;
    slow->isOutOfMemory = false;
}
