// One belt, as the files of this directory share it.
//
// Where each part is follows from the belt's state and the physics' time alone. The state changes
// only when a setting does, so a running belt costs the history nothing.
#ifndef CPX_BELT_H
#define CPX_BELT_H

#include "../base/assert.h"
#include "../base/map.h"
#include "../physics/part.h"
#include "ends.h"
#include "floors.h"
#include "gaps.h"
#include "path.h"
#include "roster.h"

typedef struct cpxSettings {
    cpxPose pose;
    cpFloat speed;
    cpShapeFilter filter;
    cpFloat friction, elasticity;
    cpCollisionType collisionType;
    cpDataPointer userData;
    uintptr_t isCentering; ///< A whole word, since the ledger compares padding too.
} cpxSettings;

typedef struct cpxCleats {
    size_t count;
    cpFloat height, radius;
    double lead; ///< How far round the outline the first one is at a travel of 0.
} cpxCleats;

/// The parts of one kind that a belt has for a time. A kit never changes: another takes its place,
/// and the ledger keeps it while a frame needs it.
typedef struct cpxKit {
    cpxEntry entry;
    uint64_t noState, noImage; ///< The ledger wants some of each.
    cpShape **shapes;
    size_t count;
    cpxPath *path;
    cpxCleats cleats; ///< If that is what they are.
} cpxKit;

typedef enum cpxKitKind { CPX_KIT_SEGMENTS, CPX_KIT_CLEATS, CPX_KIT_KINDS } cpxKitKind;

/// Distances along a run. A run's spans meet exactly and cover it; an empty one waits its turn.
typedef struct cpxSpan {
    double from, to;
    double front; ///< Where the body is: `to`, but for the clipping.
} cpxSpan;

struct cpxPart {
    cpxConveyor *belt;
    cpShape *shape;
    const cpxRun *run; ///< NULL for a cleat.
    const cpxKit *kit;
    double pitch;     ///< The distance from one part to the next.
    int index, count; ///< Among the run's segments, or the cleats.
    int first;        ///< Where those begin in the kit.
    cpxSpan span;     ///< A segment's, where it was last placed.
};

static inline bool cpxPartIsWaiting(const cpxPart *part) {
    return part->run && part->span.to <= part->span.from;
}

typedef enum cpxTeleport {
    CPX_TELEPORT_NONE,
    CPX_TELEPORT_WANTED, ///< It waits for the space to be unlocked.
    CPX_TELEPORT_DONE    ///< Since the last step.
} cpxTeleport;

typedef struct cpxBeltState {
    /// At the physics' time `since`. The error is what rounding has dropped from the sum so far.
    _Alignas(8) double travel;
    double travelError, since;
    cpVect rotation;      ///< Of the applied pose.
    cpVect sweepVelocity; ///< How that pose moved in the last step.
    cpFloat sweepSpin;
    cpFloat segmentLength;
    cpxSettings applied, wanted;
    cpxCleats cleats;
    cpxKit *kits[CPX_KIT_KINDS]; ///< Not to be followed once the belt is out of play.
    cpxPose landing;             ///< Where a teleport is wanted.
    cpxTeleport teleport;
    bool hasStepped;
    bool isSweeping; ///< The last step moved it, or followed a teleport.
} cpxBeltState;

/// How a belt has moved in one frame, for drawing. It does not rewind.
typedef struct cpxBeltStride {
    uint64_t framesMade; ///< Tells that frame from every other, replays of it too.
    cpVect move;
    cpFloat turn;
    double travelBefore;
} cpxBeltStride;

struct cpxConveyor {
    cpxEntry entry;
    cpxWorld *world;
    cpxBelts *belts;
    uint64_t serial; ///< A newer belt has a higher one.
    cpFloat gravity; ///< A floor's.
    cpxPath *path;   ///< That of its segments, or the last that it had in play.
    cpxBeltState state, image;
    cpxBeltStride stride;
    cpxEnd ends[2];               ///< At its first point and its last.
    size_t slots[CPX_BELT_LISTS]; ///< 1 + its index on each list, or 0.
};

struct cpxBelts {

    cpxPartOwner partOwner;
    cpxWorld *world;
    cpxEntry counterEntry;
    uint64_t lastSerial, lastSerialImage;
    size_t count;      ///< With those that only a rewind can bring back.
    cpxMap bySerial;   ///< Those in play.
    cpxMap ends;       ///< The first cpxEnd in each cell of the grid.
    size_t floorCount; ///< In play.
    cpxFloors floors;
    cpxSmallCargoList smallCargo;
    uint64_t framesMade;
    cpxFrame lastMade;
    double timeBefore; ///< The physics' time when that frame began.
    cpxKeyedArray rosters[CPX_BELT_LISTS];
    int visits;                        ///< How many calls of cpxWorldEachConveyor are under way.
    CPX_ARRAY(cpxConveyor *) arriving; ///< Those of a load that may still fail.
    uint64_t arrivingLastSerial;
    CPX_ARRAY(cpBody *) cargo; ///< A stack, for cpxConveyorEachCargo.
};

static inline bool cpxBeltIsInPlay(const cpxConveyor *belt) {
    return belt->entry.place == CPX_PLACE_IN_PLAY;
}

static inline bool cpxPosesAreEqual(cpxPose a, cpxPose b) {
    return cpveql(a.position, b.position) && a.angle == b.angle;
}

static inline double cpxBeltTravelSince(const cpxConveyor *belt, double time) {
    const cpxBeltState *state = &belt->state;
    const double seconds = (time - state->since) * cpxWorldGetTimeStep(belt->world);
    return state->applied.speed * seconds + state->travelError;
}

static inline double cpxBeltTravel(const cpxConveyor *belt) {
    return belt->state.travel + cpxBeltTravelSince(belt, cpxWorldPhysicsTime(belt->world));
}

/// Its stride in the frame last made, or being made. Only a belt that changes has to keep one.
static inline cpxBeltStride cpxBeltStrideSoFar(const cpxConveyor *belt) {
    const cpxBelts *belts = belt->belts;
    if (belt->stride.framesMade == belts->framesMade) return belt->stride;
    return (cpxBeltStride){.framesMade = belts->framesMade,
                           .travelBefore =
                               belt->state.travel + cpxBeltTravelSince(belt, belts->timeBefore)};
}

/// The velocity that the belt's own motion gives a point in the world.
static inline cpVect cpxBeltSweepAt(const cpxConveyor *belt, cpVect point) {
    const cpxBeltState *state = &belt->state;
    const cpVect arm = cpvsub(point, state->applied.pose.position);
    return cpvadd(state->sweepVelocity, cpvmult(cpvperp(arm), state->sweepSpin));
}

static inline cpVect cpxBeltToWorld(const cpxConveyor *belt, cpVect point) {
    return cpvadd(belt->state.applied.pose.position, cpvrotate(point, belt->state.rotation));
}

static inline size_t cpxBeltCountParts(const cpxConveyor *belt) {
    const cpxKit *cleats = belt->state.kits[CPX_KIT_CLEATS];
    return belt->state.kits[CPX_KIT_SEGMENTS]->count + (cleats ? cleats->count : 0);
}

static inline cpShape *cpxBeltPart(const cpxConveyor *belt, size_t index) {
    const cpxKit *segments = belt->state.kits[CPX_KIT_SEGMENTS];
    if (index < segments->count) return segments->shapes[index];
    return belt->state.kits[CPX_KIT_CLEATS]->shapes[index - segments->count];
}

/// How many belts cpxRosterAt has in play, oldest first. In a visit some may have left it since.
size_t cpxBeltsListInPlay(cpxBelts *belts);

/// True, with the message set, if `belt` is out of play.
bool cpxRefuseGoneBelt(const cpxConveyor *belt, const char *caller);

/// For a load: a belt with no kits that is not in play. If there is memory for it, it takes over
/// the hold on `path`.
cpxConveyor *cpxBeltNewUnplaced(cpxBelts *belts, cpxPath *path, const cpxBeltState *state);

/// Puts such a belt in play with its kits, or destroys one that is. Its parts are the load's to
/// move.
void cpxBeltPlace(cpxConveyor *belt, cpxPlace place);

cpxObject cpxBeltDescribe(const cpxEntry *entry);

/// NULL if the entry is not a belt's.
cpxConveyor *cpxBeltOfEntry(cpxEntry *entry);

#endif
