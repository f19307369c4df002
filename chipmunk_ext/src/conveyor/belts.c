#include "belts.h"

#include "changes.h"
#include "collider.h"
#include "motion.h"

size_t cpxBeltsListInPlay(cpxBelts *belts) {
    return belts->visits ? belts->rosters[CPX_BELTS_IN_PLAY].count
                         : cpxRosterRead(belts, CPX_BELTS_IN_PLAY);
}

void cpxBeltsBeginFrame(cpxBelts *belts) {
    belts->floors.isOutOfMemory = false;
    belts->framesMade++;
    belts->lastMade = cpxWorldGetFrame(belts->world) + 1;
    belts->timeBefore = cpxWorldPhysicsTime(belts->world);
}

void cpxBeltsApplyChanges(cpxBelts *belts) {
    const size_t count = cpxRosterRead(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++) cpxBeltApplyInStep(cpxRosterAt(belts, CPX_BELTS_CHANGED, i));
    cpxColliderReset(belts);
}

void cpxBeltsFinishTeleports(cpxBelts *belts) {
    const size_t count = cpxRosterRead(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxRosterAt(belts, CPX_BELTS_CHANGED, i);
        if (belt->state.teleport == CPX_TELEPORT_WANTED) cpxBeltApplyAtOnce(belt);
    }
}

bool cpxBeltsRanOutOfMemory(const cpxBelts *belts) {
    return belts->floors.isOutOfMemory;
}

static void placeParts(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpxMovePart(cpShapeGetBody(cpxBeltPart(belt, i)), 0);
        cpxTrackerReindexIfResting(belt->world->tracker, cpxBeltPart(belt, i));
    }
}

// A stopped belt whose state was left alone is where it should be already.
void cpxBeltsPlaceRestored(cpxBelts *belts) {
    const cpxLedger *ledger = &belts->world->ledger;
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxConveyor *belt = cpxBeltOfEntry(ledger->targets.items[i].entry);
        if (belt && cpxBeltIsInPlay(belt) && belt->state.applied.speed == 0) placeParts(belt);
    }
    const size_t count = cpxRosterRead(belts, CPX_BELTS_RUNNING);
    for (size_t i = 0; i < count; i++) placeParts(cpxRosterAt(belts, CPX_BELTS_RUNNING, i));
}

static uint64_t mixPose(uint64_t hash, cpxPose pose) {
    return cpxMixFloat(cpxMixVect(hash, pose.position), pose.angle);
}

static uint64_t mixSettings(uint64_t hash, const cpxSettings *settings) {
    hash = cpxMixFloat(cpxMixFloat(mixPose(hash, settings->pose), settings->speed),
                       settings->friction);
    hash = cpxMixFilter(cpxMixFloat(hash, settings->elasticity), settings->filter);
    return cpxMix(cpxMixLabel(hash, (uintptr_t)settings->collisionType), settings->isCentering);
}

static uint64_t mixPath(uint64_t hash, const cpxPath *path) {
    for (int i = 0; i < path->pointCount; i++) hash = cpxMixVect(hash, path->points[i]);
    return cpxMix(cpxMixFloat(hash, path->radius), path->isFloor);
}

static uint64_t hashBelt(const cpxConveyor *belt) {
    const cpxBeltState *state = &belt->state;
    uint64_t hash = cpxMixFloat(mixPath(cpxMix(0, belt->serial), belt->path), belt->gravity);
    hash = mixSettings(mixSettings(hash, &state->applied), &state->wanted);
    hash = cpxMixFloat(cpxMixFloat(hash, cpxBeltTravel(belt)), state->segmentLength);
    hash = cpxMixFloat(cpxMix(hash, state->cleats.count), state->cleats.lead);
    hash = cpxMixFloat(cpxMixFloat(hash, state->cleats.height), state->cleats.radius);
    hash = cpxMixFloat(cpxMixVect(hash, state->sweepVelocity), state->sweepSpin);
    hash = cpxMix(mixPose(hash, state->landing), state->teleport);
    return cpxMix(cpxMix(hash, state->hasStepped), state->isSweeping);
}

void cpxBeltsDigest(cpxBelts *belts, cpxDigest *digest) {
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) {
        const cpxConveyor *belt = cpxRosterAt(belts, CPX_BELTS_IN_PLAY, i);
        if (cpxBeltIsInPlay(belt))
            digest->add(digest, cpxBeltDescribe(&belt->entry), hashBelt(belt));
    }
    digest->add(digest, (cpxObject){0}, belts->lastSerial);
}

uint64_t cpxBeltsSerialOf(const cpxBelts *belts, const cpxConveyor *belt) {
    return belt->belts == belts && cpxBeltIsInPlay(belt) ? belt->serial : 0;
}

cpxObject cpxBeltsFind(const cpxBelts *belts, uint64_t serial) {
    const cpxConveyor *belt = cpxMapGet(&belts->bySerial, serial);
    return belt ? cpxBeltDescribe(&belt->entry) : (cpxObject){0};
}

void cpxBeltsFree(cpxBelts *belts) {
    if (!belts) return;
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) cpxFree(belts->rosters[list].items);
    cpxMapFree(&belts->bySerial);
    cpxMapFree(&belts->ends);
    cpxFloorsFree(&belts->floors);
    cpxFree(belts->smallCargo.items);
    cpxFree(belts->cargo.items);
    cpxFree(belts->arriving.items);
    cpxFree(belts);
}

bool cpxAddBelts(cpxWorld *world) {
    cpxBelts *belts = world->belts = cpxAllocate(1, sizeof *belts);
    if (!belts) return false;
    belts->world = world;
    cpxColliderInstall(belts);
    return cpxLedgerAddPlain(&world->ledger, &belts->counterEntry, &belts->lastSerial,
                             &belts->lastSerialImage, sizeof belts->lastSerial);
}
