#include "belts.h"

#include "../physics/part_contact.h"
#include "contacts.h"
#include "kit.h"
#include "motion.h"

void cpxBeltTouch(cpxConveyor *belt) {
    cpxLedgerTouch(cpxWorldLedger(belt->world), &belt->entry);
    cpxRostersJoin(belt);
}

size_t cpxBeltsListInPlay(cpxBelts *belts) {
    return belts->visits ? belts->rosters[CPX_BELTS_IN_PLAY].count
                         : cpxRosterRead(belts, CPX_BELTS_IN_PLAY);
}

/// Whether cargo could tell the two apart.
static bool feelAlike(const cpxSettings *a, const cpxSettings *b) {
    return cpveql(a->pose.position, b->pose.position) && a->pose.angle == b->pose.angle &&
           a->speed == b->speed && a->friction == b->friction && a->elasticity == b->elasticity &&
           a->collisionType == b->collisionType && a->filter.group == b->filter.group &&
           a->filter.categories == b->filter.categories && a->filter.mask == b->filter.mask;
}

static bool isFelt(const cpxBeltState *state) {
    return cpxBeltIsSweeping(state) || !feelAlike(&state->applied, &state->wanted);
}

bool cpxBeltHasNews(const cpxBeltState *state) {
    return isFelt(state) || !state->hasStepped || state->applied.userData != state->wanted.userData;
}

// Chipmunk can wake what sleeps on a body only while that body is static.
static void wakeCargo(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpBody *body = cpShapeGetBody(cpxBeltPart(belt, i));
        if (cpBodyGetType(body) == CP_BODY_TYPE_STATIC) cpBodyActivateStatic(body, NULL);
    }
}

// The step that brings a new speed still moves by the old one, as the cargo does.
static void bankTravel(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    const double added = cpxBeltTravelSince(belt), sum = state->travel + added;
    const double kept = sum - state->travel;
    state->travelError = (state->travel - (sum - kept)) + (added - kept);
    state->travel = sum;
    state->since = cpxWorldGetFrame(belt->world);
}

// Chipmunk moves bodies before it solves, so cargo would learn of a change of pace a step late,
// from inside the belt or beyond it.
static void sweep(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    const cpxPose from = state->applied.pose, to = state->wanted.pose;
    const cpFloat dt = (cpFloat)cpxWorldGetTimeStep(belt->world);
    const bool wasSweeping = cpxBeltIsSweeping(state);
    state->sweepVelocity = cpvmult(cpvsub(to.position, from.position), 1 / dt);
    state->sweepSpin = (cpFloat)remainder(to.angle - from.angle, 2 * CP_PI) / dt;
    if (!wasSweeping && !cpxBeltIsSweeping(state)) return;

    const cpTransform move =
        cpTransformMult(cpTransformRigid(to.position, to.angle),
                        cpTransformRigidInverse(cpTransformRigid(from.position, from.angle)));
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++)
        cpxPartMakeWay(cpxBeltPart(belt, i), move, dt);
}

/// Makes `settings` the applied ones. The parts' user data is the game's to overwrite, so it is
/// written only when the belt's has changed.
static void apply(cpxConveyor *belt, const cpxSettings *settings) {
    cpxBeltState *state = &belt->state;
    const bool relabels = settings->userData != state->applied.userData;
    state->applied = *settings;
    state->rotation = cpvforangle(settings->pose.angle);
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpxFitPart(belt, cpxBeltPart(belt, i));
        if (relabels) cpxLabelPart(belt, cpxBeltPart(belt, i));
    }
}

void cpxBeltPreview(cpxConveyor *belt) {
    if (belt->state.hasStepped) return;
    const bool isInSpace = cpShapeGetSpace(cpxBeltPart(belt, 0)) ||
                           cpShapeGetSpace(cpxBeltPart(belt, cpxBeltCountParts(belt) - 1));
    if (isInSpace && cpSpaceIsLocked(cpxWorldGetSpace(belt->world))) return;
    cpxSettings settings = belt->state.wanted;
    settings.speed = 0;
    apply(belt, &settings);
}

static void stepBelt(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    if (isFelt(state)) wakeCargo(belt);
    if (state->applied.speed != state->wanted.speed) bankTravel(belt);
    if (state->hasStepped) sweep(belt);
    state->hasStepped = true;
    apply(belt, &state->wanted);
    cpxBeltTouch(belt);
}

static void stepBelts(cpxFeature *feature) {
    cpxBelts *belts = (cpxBelts *)feature;
    const size_t count = cpxRosterRead(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++) stepBelt(cpxRosterAt(belts, CPX_BELTS_CHANGED, i));
}

static void placeParts(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++)
        cpxMovePart(cpShapeGetBody(cpxBeltPart(belt, i)), 0);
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

static uint64_t mixSettings(uint64_t hash, const cpxSettings *settings) {
    hash = cpxMixFloat(cpxMixVect(hash, settings->pose.position), settings->pose.angle);
    hash = cpxMixFloat(cpxMixFloat(hash, settings->speed), settings->friction);
    hash = cpxMixFilter(cpxMixFloat(hash, settings->elasticity), settings->filter);
    return cpxMixLabel(hash, (uintptr_t)settings->collisionType);
}

// The world hashes the parts, and with them the path and the cleats.
static bool digestBelts(cpxFeature *feature, cpxDigest *digest) {
    cpxBelts *belts = (cpxBelts *)feature;
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) {
        const cpxConveyor *belt = cpxRosterAt(belts, CPX_BELTS_IN_PLAY, i);
        if (!cpxBeltIsInPlay(belt)) continue;
        const cpxBeltState *state = &belt->state;
        uint64_t hash =
            mixSettings(mixSettings(state->hasStepped, &state->applied), &state->wanted);
        hash = cpxMixFloat(cpxMixFloat(hash, cpxBeltTravel(belt)), state->segmentLength);
        digest->add(digest, cpxBeltDescribe(&belt->entry), cpxMix(hash, belt->serial));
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
    cpxFree(belts->cargo.items);
    cpxFree(belts);
}

static const cpxFeatureClass beltsClass = {.beforePhysics = stepBelts,
                                           .restored = placeRestored,
                                           .digest = digestBelts,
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
    belts->partOwner.collide = cpxCollideWithBelt;
    cpxWatchSetPartOwner(cpxWorldWatch(world), &belts->partOwner);
    cpxWorldAddFeature(world, &belts->feature, &beltsClass);
    return true;
}

cpxBelts *cpxBeltsOf(const cpxWorld *world) {
    return (cpxBelts *)cpxWorldFindFeature(world, &beltsClass);
}
