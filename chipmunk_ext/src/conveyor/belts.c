#include "belts.h"

#include "../base/error.h"
#include "../world/parts.h"
#include "belt_rows.h"
#include "changes.h"
#include "collider.h"
#include "motion.h"

size_t cpxBeltsListInPlay(cpxBelts *belts) {
    return belts->visits ? belts->rosters[CPX_BELTS_IN_PLAY].count
                         : cpxRosterRead(belts, CPX_BELTS_IN_PLAY);
}

static void beginFrame(cpxFeature *feature) {
    cpxBelts *belts = (cpxBelts *)feature;
    belts->floors.isStarved = false;
    belts->framesMade++;
    belts->lastMade = cpxWorldGetFrame(belts->world) + 1;
    belts->timeBefore = cpxWorldPhysicsTime(belts->world);
}

static void stepBelts(cpxFeature *feature) {
    cpxBelts *belts = (cpxBelts *)feature;
    const size_t count = cpxRosterRead(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++) cpxBeltApplyInStep(cpxRosterAt(belts, CPX_BELTS_CHANGED, i));
    cpxColliderReset(belts);
}

static void finishTeleports(cpxFeature *feature) {
    cpxBelts *belts = (cpxBelts *)feature;
    const size_t count = cpxRosterRead(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxRosterAt(belts, CPX_BELTS_CHANGED, i);
        if (belt->state.teleport == CPX_TELEPORT_WANTED) cpxBeltApplyAtOnce(belt);
    }
}

static cpxStatus endFrame(cpxFeature *feature, const char *caller) {
    return ((const cpxBelts *)feature)->floors.isStarved ? cpxFailMemory(caller) : CPX_OK;
}

static void placeParts(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpxMovePart(cpShapeGetBody(cpxBeltPart(belt, i)), 0);
        cpxWorldPartRestored(belt->world, cpxBeltPart(belt, i));
    }
}

// A stopped belt whose state was left alone is where it should be already.
static void placeRestored(cpxFeature *feature) {
    cpxBelts *belts = (cpxBelts *)feature;
    const cpxLedger *ledger = cpxWorldLedger(belts->world);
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

static bool digestBelts(cpxFeature *feature, cpxDigest *digest) {
    cpxBelts *belts = (cpxBelts *)feature;
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) {
        const cpxConveyor *belt = cpxRosterAt(belts, CPX_BELTS_IN_PLAY, i);
        if (cpxBeltIsInPlay(belt))
            digest->add(digest, cpxBeltDescribe(&belt->entry), hashBelt(belt));
    }
    digest->add(digest, (cpxObject){0}, belts->lastSerial);
    return true;
}

static uint64_t serialOf(const cpxFeature *feature, cpxObject object) {
    const cpxConveyor *belt = object.conveyor;
    return belt && &belt->belts->feature == feature && cpxBeltIsInPlay(belt) ? belt->serial : 0;
}

static cpxObject find(const cpxFeature *feature, uint64_t serial) {
    const cpxConveyor *belt = cpxMapGet(&((const cpxBelts *)feature)->bySerial, serial);
    return belt ? cpxBeltDescribe(&belt->entry) : (cpxObject){0};
}

static void freeBelts(cpxFeature *feature) {
    cpxBelts *belts = (cpxBelts *)feature;
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) cpxFree(belts->rosters[list].items);
    cpxMapFree(&belts->bySerial);
    cpxMapFree(&belts->ends);
    cpxFloorsFree(&belts->floors);
    cpxFree(belts->smallCargo.items);
    cpxFree(belts->cargo.items);
    cpxFree(belts->arriving.items);
    cpxFree(belts);
}

static const cpxFeatureClass beltsClass = {.beginFrame = beginFrame,
                                           .beforePhysics = stepBelts,
                                           .afterPhysics = finishTeleports,
                                           .endFrame = endFrame,
                                           .restored = placeRestored,
                                           .digest = digestBelts,
                                           .introduce = cpxIntroduceBelts,
                                           .save = cpxSaveBelts,
                                           .prepareLoad = cpxPrepareBelts,
                                           .abandonLoad = cpxAbandonBelts,
                                           .load = cpxLoadBelts,
                                           .kind = CPX_OBJECT_CONVEYOR,
                                           .serialOf = serialOf,
                                           .find = find,
                                           .free = freeBelts};

static void releaseCounter(cpxEntry *entry) {
    (void)entry;
}

static const cpxEntryClass counterClass = {.rank = CPX_RANK_LAST, .release = releaseCounter};

bool cpxAddBelts(cpxWorld *world) {
    cpxLedger *ledger = cpxWorldLedger(world);
    cpxBelts *belts = cpxAllocate(1, sizeof *belts);
    if (!belts || !cpxLedgerAdd(ledger, &belts->counterEntry, &counterClass, &belts->lastSerial,
                                &belts->lastSerialImage, sizeof belts->lastSerial, 0)) {
        cpxFree(belts);
        return false;
    }
    belts->world = world;
    cpxLedgerPlace(ledger, &belts->counterEntry, CPX_PLACE_IN_PLAY);
    cpxColliderInstall(belts);
    cpxWorldAddFeature(world, &belts->feature, &beltsClass);
    return true;
}

cpxBelts *cpxBeltsOf(const cpxWorld *world) {
    return (cpxBelts *)cpxWorldFindFeature(world, &beltsClass);
}
