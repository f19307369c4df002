// Making and editing the contacts between a part and its cargo.
#ifndef CPX_PART_CONTACT_H
#define CPX_PART_CONTACT_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

typedef struct cpxSearch cpxSearch;

/// A part and another shape whose boxes overlap and whose filters agree. They come in rising order
/// of the two shapes' ids. `arbiter` is set if, and while, their contacts are bound for the solver.
typedef struct cpxTouch {
    cpxSearch *search;
    cpShape *part, *cargo;
    cpArbiter *arbiter;
} cpxTouch;

/// The feature that owns the parts, as the step calls it. Embed it in that feature's struct.
typedef struct cpxPartOwner cpxPartOwner;
struct cpxPartOwner {
    /// Takes the narrow phase's place.
    void (*collide)(cpxPartOwner *owner, cpxTouch *touch);
    /// Whether a shape query with `probe` is to test `segment`, which may or may not be a part.
    bool (*isFound)(cpShape *segment, const cpShape *probe);
    cpSpatialIndexQueryFunc shapeQueryFunc; ///< From cpxFindShapeQueryFunc.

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

/// Whether `shape` is static and solid, like a wall.
bool cpxShapeIsScenery(const cpShape *shape);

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

#endif
