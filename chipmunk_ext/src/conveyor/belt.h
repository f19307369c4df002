// One belt, as the files of this folder share it.
//
// Where each part is follows from the belt's state and the physics' time alone. The state changes
// only when a setting does, so a running belt costs the history nothing.
#ifndef CPX_CONVEYOR_BELT_H
#define CPX_CONVEYOR_BELT_H

#include "../base/array.h"
#include "../base/assert.h"
#include "../base/map.h"
#include "../base/sort.h"
#include "../physics/part.h"
#include "belts.h"
#include "path.h"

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

/// All of a belt's segments, or all of its cleats. A set is never edited but only replaced, and the
/// ledger keeps an old one while a rewind could need it.
typedef struct cpxPartSet {
    cpxEntry entry;
    uint64_t noState, noImage; ///< Dummy state: an entry needs pointers that are not NULL.
    cpShape **shapes;
    size_t count;
    cpxPath *path;
    cpxCleats cleats; ///< Unused in a set of segments.
} cpxPartSet;

typedef enum cpxPartKind { CPX_SEGMENTS, CPX_CLEATS, CPX_PART_KINDS } cpxPartKind;

/// Distances along a run. A run's spans meet exactly and cover it; an empty one is of a segment
/// that has left the run and not yet come round again.
typedef struct cpxSpan {
    double from, to;
    double front; ///< Where the body is: `to`, but for the clipping.
} cpxSpan;

/// A segment or a cleat.
struct cpxPart {
    cpxConveyor *belt;
    cpShape *shape;
    const cpxPathRun *run; ///< NULL for a cleat.
    const cpxPartSet *set;
    double pitch;     ///< The distance from one part to the next.
    int index, count; ///< Among the run's segments, or the cleats.
    int first;        ///< Where those begin in the set.
    cpxSpan span;     ///< A segment's, where it was last placed.
};

static inline bool cpxPartIsWaiting(const cpxPart *part) {
    return part->run && part->span.to <= part->span.from;
}

/// One end of a belt, as an entry in the grid by which belts that share an end find each other.
typedef struct cpxEnd cpxEnd;
struct cpxEnd {
    const cpxConveyor *belt; ///< NULL unless it is in the grid.
    cpVect point;
    cpVect inward;     ///< The direction from it along its belt.
    cpFloat tolerance; ///< How far from it another end may be.
    uint64_t cell;
    cpxEnd *next; ///< Those in one cell form a ring.
};

/// The lists that a world keeps of its belts, so that no call has to look at them all. Adding to
/// one cannot fail. A belt that no longer belongs on one is dropped when that is next read.
typedef enum cpxBeltList {
    CPX_BELTS_IN_PLAY,
    CPX_BELTS_CHANGED, ///< The next step has something to apply.
    CPX_BELTS_RUNNING, ///< Where their parts are depends on the time.
    CPX_BELT_LISTS
} cpxBeltList;

typedef enum cpxTeleport {
    CPX_TELEPORT_NONE,
    CPX_TELEPORT_WANTED, ///< It waits for the space to be unlocked.
    CPX_TELEPORT_DONE    ///< Since the last step.
} cpxTeleport;

typedef struct cpxBeltState {
    /// At the physics' time `since`. The error is what rounding has dropped from the sum so far.
    _Alignas(8) double travel;
    double travelError, since;
    /// For drawing while winding: the last frame that changed its speed, and its travel before
    /// that.
    cpxFrame speedFrame;
    double travelBefore;
    cpVect rotation;      ///< Of the applied pose.
    cpVect sweepVelocity; ///< How that pose moved in the last step.
    cpFloat sweepSpin;
    cpFloat segmentLength;
    cpxSettings applied, wanted; ///< What the physics has, and what the game last set.
    cpxCleats cleats;
    cpxPartSet *sets[CPX_PART_KINDS]; ///< They may dangle once the belt is out of play.
    cpxPose landing;                  ///< Where a teleport is wanted.
    cpxTeleport teleport;
    bool hasStepped;
    bool isSweeping; ///< The last step moved it, or followed a teleport.
} cpxBeltState;

/// How a belt has moved in one frame, for drawing. It does not rewind.
typedef struct cpxBeltMove {
    uint64_t framesMade; ///< Tells that frame from every other, replays of it too.
    cpVect move;
    cpFloat turn;
    double travelBefore;
} cpxBeltMove;

struct cpxConveyor {
    cpxEntry entry;
    cpxWorld *world;
    cpxBelts *belts;
    uint64_t serial; ///< A newer belt has a higher one.
    cpFloat gravity; ///< A floor's.
    cpxPath *path;   ///< That of its segments, or the last that it had in play.
    cpxBeltState state, image;
    cpxBeltMove lastMove;
    cpxEnd ends[2];               ///< At its first point and its last.
    size_t slots[CPX_BELT_LISTS]; ///< 1 + its index on each list, or 0.
};

/// A floor's segment and a solid shape of a dynamic body, whose boxes overlap. The best of a body's
/// bids carries it.
typedef struct cpxBid cpxBid;

/// Which floor carries each body in this step, and how.
typedef struct cpxFloors {
    CPX_ARRAY(cpxBid) bids;
    cpxMap bidsByBody; ///< The first of each body's.
    CPX_ARRAY(cpxDrag) drags;
    CPX_ARRAY(cpxEdge) edges; ///< Those of the drags that are in crowds.
    bool isOutOfMemory;
} cpxFloors;

/// Small cargo whose box overlaps that of a running segment.
typedef struct cpxSmallCargo {
    const cpxPart *segment;
    cpShape *shape;
} cpxSmallCargo;

/// It does not outlast the step.
typedef CPX_ARRAY(cpxSmallCargo) cpxSmallCargoList;

struct cpxBelts {
    cpxPartOwner partOwner;
    cpxWorld *world;
    cpxEntry counterEntry;
    uint64_t lastSerial, lastSerialImage;
    size_t count;      ///< With those that only a rewind can bring back.
    cpxMap bySerial;   ///< Those in play.
    cpxMap ends;       ///< One cpxEnd of each cell of the grid.
    size_t floorCount; ///< In play.
    cpxFloors floors;
    cpxSmallCargoList smallCargo;
    uint64_t framesMade;
    cpxFrame lastMade;
    double timeBefore; ///< The physics' time when that frame began.
    cpxKeyedArray lists[CPX_BELT_LISTS];
    int visits;                        ///< How many calls of cpxWorldEachConveyor are under way.
    CPX_ARRAY(cpxConveyor *) arriving; ///< Those of a load that may still fail.
    uint64_t arrivingLastSerial;
    cpxKeyedArray cargo; ///< A stack, for cpxConveyorEachCargo.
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

/// Its move in the frame last made, or being made. Only a belt that changes has to keep one.
static inline cpxBeltMove cpxBeltMoveSoFar(const cpxConveyor *belt) {
    const cpxBelts *belts = belt->belts;
    if (belt->lastMove.framesMade == belts->framesMade) return belt->lastMove;
    return (cpxBeltMove){.framesMade = belts->framesMade,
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
    const cpxPartSet *cleats = belt->state.sets[CPX_CLEATS];
    return belt->state.sets[CPX_SEGMENTS]->count + (cleats ? cleats->count : 0);
}

static inline cpShape *cpxBeltPart(const cpxConveyor *belt, size_t index) {
    const cpxPartSet *segments = belt->state.sets[CPX_SEGMENTS];
    if (index < segments->count) return segments->shapes[index];
    return belt->state.sets[CPX_CLEATS]->shapes[index - segments->count];
}

// belts.c: the lists of belts, and the grid of their ends.

/// Makes room on every list for `count` belts in all. False if memory ran out.
bool cpxBeltListsReserve(cpxBelts *belts, size_t count);

/// Puts the belt on each list where it now belongs.
void cpxBeltListsUpdate(cpxConveyor *belt);

/// Puts it on one where it may come to belong before that is next read.
void cpxBeltListAdd(cpxConveyor *belt, cpxBeltList list);

/// Takes a belt that is about to be freed off them all.
void cpxBeltListsRemove(cpxConveyor *belt);

cpxConveyor *cpxBeltListAt(const cpxBelts *belts, cpxBeltList list, size_t index);

/// How many belts cpxBeltListAt has in play, oldest first. In a visit some may have left it since.
size_t cpxBeltsListInPlay(cpxBelts *belts);

/// Enters the belt's ends as its applied pose and its path have them. A loop has none.
void cpxEndsEnter(cpxConveyor *belt);
void cpxEndsWithdraw(cpxConveyor *belt);

typedef struct cpxEndSearch {
    const cpxEnd *own;
    const cpxEnd *first, *next; ///< In the cell that is being searched.
    uint64_t cells[4];
    int cellCount;
} cpxEndSearch;

cpxEndSearch cpxSearchEnds(const cpxEnd *own);

/// The next other end at that point whose belt meets shapes with `filter`, or NULL. Their
/// order does not rewind, so nothing may depend on it.
const cpxEnd *cpxNextEnd(cpxEndSearch *search, cpShapeFilter filter);

static inline bool cpxFiltersMeet(cpShapeFilter a, cpShapeFilter b) {
    return (a.group == CP_NO_GROUP || a.group != b.group) && (a.categories & b.mask) &&
           (b.categories & a.mask);
}

// conveyor.c: a belt's life.

/// True, with the message set, if `belt` is out of play.
bool cpxRefuseGoneBelt(const cpxConveyor *belt, const char *caller);

/// For a load: a belt with no sets that is not in play. If there is memory for it, it takes over
/// the hold on `path`.
cpxConveyor *cpxBeltNewUnplaced(cpxBelts *belts, cpxPath *path, const cpxBeltState *state);

/// Puts such a belt in play with its sets, or destroys one that is. Its parts are the load's to
/// move.
void cpxBeltPlace(cpxConveyor *belt, cpxPlace place);

cpxObject cpxBeltDescribe(const cpxEntry *entry);

/// NULL if the entry is not a belt's.
cpxConveyor *cpxBeltOfEntry(cpxEntry *entry);

// settings.c: applying what the game has set.

/// Whether the next step has anything to apply.
bool cpxBeltHasChanges(const cpxBeltState *state);

/// If the belt's parts are free to move, applies what does not wait for a step: a teleport, and
/// all but the speed of a belt that has never stepped.
void cpxBeltApplyAtOnce(cpxConveyor *belt);

/// Applies the rest, just before the physics runs.
void cpxBeltApplyInStep(cpxConveyor *belt);

// parts.c: making and moving segments and cleats.

/// How many segments of `length` the path needs: possibly more than any integer holds.
double cpxCountSegments(const cpxPath *path, cpFloat length);

/// What a belt's parts are made from.
typedef struct cpxLayout {
    cpxPath *path;
    cpFloat segmentLength;
    cpxCleats cleats;
} cpxLayout;

cpxLayout cpxBeltLayout(const cpxConveyor *belt);

/// Replaces those of the belt's sets that differ in `layout`; with no path, it destroys them all.
/// It may run separate callbacks. If memory runs out it changes nothing and returns false.
bool cpxBeltRebuild(cpxConveyor *belt, cpxLayout layout);

/// For a load: gives a belt that has no sets those of its layout, with parts that the world does
/// not know of. False if memory ran out. If the load fails, they must be discarded either way.
bool cpxBeltMakeParts(cpxConveyor *belt);
void cpxBeltDiscardParts(cpxConveyor *belt);

/// Makes the path of the belt's segments its own, after those have changed.
void cpxBeltAdoptPath(cpxConveyor *belt);

/// Gives a part the belt's applied material, body type and place. The space must be unlocked, or
/// the part outside it.
void cpxApplySettingsToPart(const cpxConveyor *belt, cpShape *shape);

/// Gives a part the belt's applied user data.
void cpxApplyUserDataToPart(const cpxConveyor *belt, cpShape *shape);

/// Sets a part's pose, velocity, extent and filter. It is every part's position function.
void cpxMovePart(cpBody *body, cpFloat dt);

static inline cpxPart *cpxFindPart(const cpShape *shape) {
    cpxPart *part = cpxPartOfShape(shape, cpxMovePart);
    return part && part->shape == shape ? part : NULL;
}

// contacts.c: cargo on a belt seen from the side.

/// Stands in for the narrow phase on a segment or a cleat of a belt seen from the side.
void cpxCollideWithBelt(cpxTouch *touch, const cpxPart *part);

/// Shows a shape query the surface that collisions find: one slat as its whole run, and no covered
/// end.
bool cpxIsFoundByQuery(cpShape *shape, const cpShape *probe);

/// Whether cargo is deep enough in a running belt to lose grip, should it prove to be pinched.
bool cpxMayBePinched(const cpxTouch *touch, const cpxPart *part);

/// For such cargo, once the step has found all of its contacts.
void cpxEasePinch(const cpxTouch *touch, const cpxPart *segment);

/// Lists the touch's cargo if it is that small, and returns whether it did.
bool cpxNoteIfSmall(cpxSmallCargoList *list, const cpxTouch *touch, const cpxPart *part);

/// Once the solver has decided the next move.
void cpxStopAtClosedGaps(cpxSmallCargo cargo, cpFloat dt);

// floors.c: cargo on a floor.

// In the order of a step.
void cpxFloorsClear(cpxFloors *floors);
void cpxFloorsSurvey(cpxFloors *floors, const cpxPart *segment, cpShape *shape);
void cpxFloorsCollide(cpxFloors *floors, cpxTouch *touch, const cpxPart *segment);
void cpxFloorsPrepare(cpxFloors *floors, cpArbiter *arbiter, const cpxPart *segment, cpShape *cargo,
                      cpFloat dt);
void cpxFloorsGuardCrowds(cpxFloors *floors);

void cpxFloorsFree(cpxFloors *floors);

/// A body on a floor, in one step.
typedef struct cpxRider {
    const cpxPart *segment;
    const cpShape *shape; ///< The one of the body's that the floor grips.
    cpBody *body;
    cpVect centre;
    cpShapeFilter filter;
    cpFloat dt;
    cpFloat timeScale; ///< The body's, which the floor keeps under it.
    bool isHeldInBend;
} cpxRider;

cpxRider cpxRiderOfDrag(const cpxDrag *drag);

/// The drag of a body that a running floor carries and that the game is not moving, or NULL.
cpxDrag *cpxFloorsFindDrag(const cpxFloors *floors, const cpBody *body);

// junctions.c

/// If such a body is near a tight junction, limits its speed or that of others, by who is first.
void cpxTakeTurns(const cpxFloors *floors, cpxDrag *drag);

#endif
