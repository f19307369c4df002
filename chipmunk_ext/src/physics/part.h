// All that the physics knows of belts, and all that belts may ask of it.
//
// A belt is made of parts: kinematic bodies with one segment shape each, which the belt places
// itself. What a part touches is its cargo. The step calls the belts through a cpxPartOwner, and
// they use the rest of this file, so that they need none of Chipmunk's private structs.
#ifndef CPX_PHYSICS_PART_H
#define CPX_PHYSICS_PART_H

#include "../base/sort.h"

#include <chipmunk_ext/types.h>
#include <stdbool.h>

/// The belt's own record of a part. It shares the body's block, so it needs no user data slot.
typedef struct cpxPart cpxPart;

typedef struct cpxPlacement {
    cpVect position, rotation, velocity;
    cpFloat angle, spin;
    cpFloat from, to; ///< The shape's extent along the body's x axis.
    cpShapeFilter filter;
} cpxPlacement;

/// The shape of a new kinematic body, with a zeroed record of `size` bytes. NULL if memory ran out.
cpShape *cpxPartNew(size_t size, cpBodyPositionFunc move, cpFloat radius);

/// Frees a part that the world never took. NULL is ignored.
void cpxPartFree(cpShape *shape);

cpxPart *cpxPartOfBody(cpBody *body);

/// The record of the part made with `move` that `shape` is attached to, or NULL.
cpxPart *cpxPartOfShape(const cpShape *shape, cpBodyPositionFunc move);

/// Start fetching a part's record and body, or cargo, without reading any.
void cpxPrefetchPart(const cpxPart *part);
void cpxPrefetchCargo(const cpShape *shape, const cpBody *body);

/// Wakes nothing, and leaves the shape's cached data as it was.
void cpxPartPlace(cpShape *shape, const cpxPlacement *placement);

// Making and editing the contacts between a part and its cargo.

typedef struct cpxSearch cpxSearch;

/// A part and another shape whose boxes overlap and whose filters agree. They come in rising order
/// of the two shapes' ids. `arbiter` is set if, and while, their contacts are bound for the solver.
typedef struct cpxTouch {
    cpxSearch *search;
    cpShape *part, *cargo;
    cpArbiter *arbiter;
    bool isEarly; ///< Continuous collision is asking, and the cargo may end the step elsewhere.
} cpxTouch;

/// A rigid move in the last step: where a point of it ended, how far that went, and the turn.
typedef struct cpxTravel {
    cpVect pivot, move;
    cpFloat turn;
} cpxTravel;

/// The belts, as the step calls them. They embed it in their own struct.
typedef struct cpxPartOwner cpxPartOwner;
struct cpxPartOwner {
    /// Takes the narrow phase's place.
    void (*collide)(cpxPartOwner *owner, cpxTouch *touch);
    /// For continuous collision a segment stands for its whole run, which moves only with the
    /// belt's pose. Gives that move and the run's ends, or for a cleat returns false.
    bool (*getRun)(const cpShape *part, cpFloat dt, cpxTravel *travel, cpVect ends[2]);
    /// Whether a shape query with `probe` is to test `segment`, which may or may not be a part.
    bool (*isFound)(cpShape *segment, const cpShape *probe);

    /// Set while the step looks for contacts, when the awake ones are off the bodies' lists.
    const struct cpxPairs *unlisted;

    /// Whether the step is to call the rest, for contacts that the owner makes and solves itself.
    bool hasOwnContacts;
    /// Hears of each overlap with a part that is a sensor, before any of the step's `collide`s.
    void (*survey)(cpxPartOwner *owner, cpShape *part, cpShape *other);
    /// Offers each active arbiter of a part, before gravity acts. True takes it from the solver.
    bool (*claim)(cpxPartOwner *owner, cpArbiter *arbiter, cpFloat dt);
    /// If it took any, these run beside the joints', on the bodies' own velocities.
    void (*warmStart)(cpxPartOwner *owner, cpFloat dtRatio);
    void (*iterate)(cpxPartOwner *owner);
    /// Follows the solver, whether it took any or not.
    void (*finish)(cpxPartOwner *owner, cpFloat dt);
};

/// While the owner's `unlisted` is set: adds the awake body of each contact that `part` had before
/// this step, in no order, with a key that tells it from other bodies. False if memory ran out.
bool cpxPartPushUnlistedCargo(const cpxPartOwner *owner, const cpShape *part, cpxKeyedArray *cargo);

/// Whether `shape` is static and solid, like a wall.
bool cpxShapeIsScenery(const cpShape *shape);

/// cpSpaceBBQuery for scenery alone, which spares it the search of all that is awake. The space
/// must be locked.
void cpxEachScenery(const cpSpace *space, cpBB box, cpShapeFilter filter, cpSpaceBBQueryFunc func,
                    void *data);

/// Runs the narrow phase and the game's handlers.
void cpxTouchCollide(cpxTouch *touch);

/// The same, as if the part's shape reached from `a` to `b` in the world.
void cpxTouchCollideAs(cpxTouch *touch, cpVect a, cpVect b);

/// The same for one contact of the owner's making, at `point`, with a normal from the part to the
/// cargo. It is bound for the solver even if the part is a sensor.
void cpxTouchAt(cpxTouch *touch, cpVect point, cpVect normal);

/// Makes the step report that memory ran out.
void cpxTouchOutOfMemory(const cpxTouch *touch);

/// The contact normal, from the part to the cargo.
cpVect cpxTouchGetNormal(const cpxTouch *touch);

/// Where contact `index` is on the part's surface.
cpVect cpxTouchGetPoint(const cpxTouch *touch, int index);

/// How far the shapes overlap, at the deeper contact.
cpFloat cpxTouchGetDepth(const cpxTouch *touch);

/// Takes a contact from the solver, and the arbiter with its last one.
void cpxTouchDrop(cpxTouch *touch, int index);

/// Makes the part's surface move at `velocity` relative to its body, along the normal too.
void cpxTouchAddSurfaceVelocity(cpxTouch *touch, cpVect velocity);

void cpxTouchForgetImpulses(const cpxTouch *touch);

/// Carries on from the same cargo's contact with another part: its impulses, or its being ignored.
void cpxTouchInherit(cpxTouch *touch, const cpArbiter *former);

/// The arbiter of two shapes that have begun to touch and not yet separated, or NULL.
const cpArbiter *cpxFindOpenArbiter(const cpSpace *space, const cpShape *a, const cpShape *b);

// Shape queries.

/// For the owner's `isFound`: the part reaches from `a` to `b` in the world, for this visit only.
void cpxPartStretch(cpShape *part, cpVect a, cpVect b);

// Moving cargo without changing its velocity, as to clear the way for a part that is about to jump.

/// A rigid move in one step: a turn about `pivot`, and then a shift.
typedef struct cpxJump {
    cpVect pivot, shift;
    cpFloat turn, dt;
    cpFloat formerSpin; ///< That of the step before, which cargo has picked up already.
} cpxJump;

/// Has the bodies that `part` touches step out of its way and turn with it, as the solver does with
/// an overlap. Their velocities stay as they are.
void cpxPartMakeWay(const cpShape *part, cpxJump jump);

/// How far the next step will move the body, with what it needs to undo overlaps.
cpVect cpxGetNextMove(const cpBody *body, cpFloat dt);

/// Its velocity stays as it is.
void cpxSetNextMove(cpBody *body, cpVect move, cpFloat dt);

// A floor's friction on a body, in the solver.

typedef struct cpxRates {
    cpVect velocity;
    cpFloat spin;
} cpxRates;

/// A floor's edge, from a body on it.
typedef struct cpxEdge {
    cpVect out;
    cpFloat floorSpeed; ///< The floor's own, outwards.
    cpFloat room;       ///< The speed that would reach it in one step.
    bool isGuarded;
} cpxEdge;

/// Either side, and the start.
enum { CPX_EDGES = 3 };

typedef struct cpxDrag {
    cpBody *body;
    cpArbiter *arbiter; ///< Its first contact keeps the impulse from step to step.
    cpxRates surface;
    cpVect along; ///< The direction in which the surface runs.
    cpFloat mass; ///< The solver's, which is greater for a slowed body.
    cpFloat grip; ///< The most that it may change the velocity in this step.
    /// Whether that is the limit along and across separately. Under one limit, a queue that is
    /// slipping along the floor would have no grip left to keep it from buckling.
    bool isSplit;
    /// It must slide past what is in its way. A limit of its own across the floor would act as a
    /// keel, so it has one limit after all, and no friction with other cargo.
    bool isSliding;
    bool keepsAngle;    ///< Nothing but the surface may turn it in this step.
    cpFloat speedLimit; ///< Along, while it gives way at a junction; otherwise infinite.
    size_t crowd;       ///< 1 + the index of its crowd's first drag, or 0 if it is in none.
    cpxEdge *edges;     ///< CPX_EDGES of them, if it is in one.

    // The solver's own.
    cpFloat spinGrip;
    cpxRates given;    ///< So far in this step, along and across.
    cpFloat givenBias; ///< Across.
    cpVect start;      ///< The body's velocity before forces and contacts.
    cpFloat thrust;    ///< In a crowd's first: the momentum that they have lost along their lanes.
} cpxDrag;

/// Readies a drag whose other members are filled in, and gives the body `change` with no limit.
void cpxDragPrepare(cpxDrag *drag, cpxRates change);

void cpxDragsWarmStart(cpxDrag *drags, size_t count, cpFloat dtRatio);

void cpxDragsIterate(cpxDrag *drags, size_t count, bool hasCrowds);

#endif
