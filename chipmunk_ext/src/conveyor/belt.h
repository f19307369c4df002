// One belt, as the files of this directory share it.
//
// Where each part is follows from the belt's state and the frame number alone. The state changes
// only when a setting does, so a running belt costs the history nothing.
#ifndef CPX_BELT_H
#define CPX_BELT_H

#include "../base/assert.h"
#include "../base/map.h"
#include "../physics/part.h"
#include "outline.h"
#include "roster.h"

typedef struct cpxSettings {
    cpxPose pose;
    cpFloat speed;
    cpShapeFilter filter;
    cpFloat friction, elasticity;
    cpCollisionType collisionType;
    cpDataPointer userData;
} cpxSettings;

/// The parts of one kind that a belt has for a time. A kit never changes: another takes its place,
/// and the ledger keeps it while a frame needs it.
typedef struct cpxKit {
    cpxEntry entry;
    uint64_t noState, noImage; ///< The ledger wants some of each.
    cpShape **shapes;
    size_t count;
    cpxOutline outline; ///< For cleats, as are the rest.
    cpFloat height, radius;
} cpxKit;

typedef enum cpxKitKind { CPX_KIT_SEGMENTS, CPX_KIT_CLEATS, CPX_KIT_KINDS } cpxKitKind;

struct cpxPart {
    cpxConveyor *belt;
    cpShape *shape;
    const cpxRun *run; ///< NULL for a cleat.
    const cpxKit *kit;
    double pitch;     ///< The distance from one part to the next.
    int index, count; ///< Among the run's segments, or the cleats.
    int first;        ///< Where those begin in the kit.
    bool isWaiting;   ///< A segment that, where last placed, was off the run.
};

typedef struct cpxBeltState {
    /// At frame `since`. The error is what rounding has dropped from the sum so far.
    _Alignas(8) double travel;
    double travelError;
    cpxFrame since;
    cpVect rotation;      ///< Of the applied pose.
    cpVect sweepVelocity; ///< How that pose moved in the last step.
    cpFloat sweepSpin;
    cpxSettings applied, wanted;
    cpFloat segmentLength;
    cpxKit *kits[CPX_KIT_KINDS]; ///< Not to be followed once the belt is out of play.
    bool hasStepped;
} cpxBeltState;

struct cpxConveyor {
    cpxEntry entry;
    cpxWorld *world;
    cpxBelts *belts;
    uint64_t serial; ///< A newer belt has a higher one.
    cpxPath path;
    cpxBeltState state, image;
    size_t slots[CPX_BELT_LISTS]; ///< 1 + its index on each list, or 0.
    cpxRun room[];                ///< For the path.
};

struct cpxBelts {
    cpxFeature feature;
    cpxPartOwner partOwner;
    cpxWorld *world;
    cpxEntry counterEntry;
    uint64_t lastSerial, lastSerialImage;
    size_t count;    ///< With those that only a rewind can bring back.
    cpxMap bySerial; ///< Those in play.
    cpxKeyedArray rosters[CPX_BELT_LISTS];
    int visits;                ///< How many calls of cpxWorldEachConveyor are under way.
    CPX_ARRAY(cpBody *) cargo; ///< A stack, for cpxConveyorEachCargo.
};

static inline bool cpxBeltIsInPlay(const cpxConveyor *belt) {
    return belt->entry.place == CPX_PLACE_IN_PLAY;
}

static inline bool cpxBeltIsSweeping(const cpxBeltState *state) {
    return state->sweepSpin != 0 || !cpveql(state->sweepVelocity, cpvzero);
}

static inline double cpxBeltTravelSince(const cpxConveyor *belt) {
    const cpxBeltState *state = &belt->state;
    const double seconds =
        (double)(cpxWorldGetFrame(belt->world) - state->since) * cpxWorldGetTimeStep(belt->world);
    return state->applied.speed * seconds + state->travelError;
}

static inline double cpxBeltTravel(const cpxConveyor *belt) {
    return belt->state.travel + cpxBeltTravelSince(belt);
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

/// Whether the next step has anything to apply.
bool cpxBeltHasNews(const cpxBeltState *state);

/// How many belts cpxRosterAt has in play, oldest first. In a visit some may have left it since.
size_t cpxBeltsListInPlay(cpxBelts *belts);

/// True, with the message set, if `belt` is out of play.
bool cpxBeltIsGone(const cpxConveyor *belt, const char *caller);

cpxObject cpxBeltDescribe(const cpxEntry *entry);

/// NULL if the entry is not a belt's.
cpxConveyor *cpxBeltOfEntry(cpxEntry *entry);

/// Says that the belt's state has changed.
void cpxBeltTouch(cpxConveyor *belt);

/// Shows the wanted settings at once if the belt has never stepped and its parts are free to move.
void cpxBeltPreview(cpxConveyor *belt);

#endif
