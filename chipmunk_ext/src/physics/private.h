// Chipmunk's private structs, and the three that are in no header. cpxCheckChipmunk tests them all.
//
// The core reads and writes these structs but calls only public functions, which are all that a
// Windows DLL exports.
#ifndef CPX_PHYSICS_PRIVATE_H
#define CPX_PHYSICS_PRIVATE_H

#include "../base/assert.h"
#include "../base/bytes.h"

// First, since it says which versions will do.
#include <chipmunk_ext/types.h>

#include <chipmunk/chipmunk_private.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error \
    "chipmunk_ext relies on infinities and exact rounding: compile without -ffast-math or /fp:fast"
#endif

typedef struct cpxBin {
    void *element;
    cpHashValue hash;
    struct cpxBin *next;
} cpxBin;

struct cpHashSet {
    unsigned int entries, size;
    cpHashSetEqlFunc equal;
    void *defaultValue;
    cpxBin **table;
    cpxBin *pooledBins;
    cpArray *buffers;
};

/// Begins each buffer in Chipmunk's ring of contacts.
struct cpContactBufferHeader {
    cpTimestamp stamp;
    cpContactBufferHeader *next;
    unsigned int count;
};

/// How a cpSpaceHash begins.
typedef struct cpxSpaceHashHead {
    cpSpatialIndex index;
    int cellCount;
    cpFloat cellSize;
    void **cells;
} cpxSpaceHashHead;

/// What only a running Chipmunk can tell: the addresses of its own classes and functions.
typedef struct cpxChipmunk {
    const cpShapeClass *shapeClasses[CP_NUM_SHAPES];
    cpSpatialIndexClass *spaceHashClass;
    cpBodyVelocityFunc updateVelocity;
    cpBodyPositionFunc updatePosition;
    cpSpatialIndexQueryFunc shapeQueryFunc; ///< By which an index can tell cpSpaceShapeQuery.
} cpxChipmunk;

static inline bool cpxIsStatic(const cpBody *body) {
    return body->sleeping.idleTime == (cpFloat)INFINITY;
}

static inline bool cpxIsDynamic(const cpBody *body) {
    return body->m != (cpFloat)INFINITY;
}

static inline bool cpxIsKinematic(const cpBody *body) {
    return !cpxIsDynamic(body) && !cpxIsStatic(body);
}

static inline bool cpxIsResting(const cpBody *body) {
    return cpxIsStatic(body) || body->sleeping.root;
}

static inline cpBody *cpxArbiterPartner(const cpArbiter *arbiter, const cpBody *body) {
    return arbiter->body_a == body ? arbiter->body_b : arbiter->body_a;
}

static inline bool cpxOnlyTurns(const cpConstraint *joint) {
    return cpConstraintIsSimpleMotor(joint) || cpConstraintIsGearJoint(joint) ||
           cpConstraintIsRotaryLimitJoint(joint) || cpConstraintIsRatchetJoint(joint) ||
           cpConstraintIsDampedRotarySpring(joint);
}

static inline cpBody *cpxJointPartner(const cpConstraint *joint, const cpBody *body) {
    return joint->a == body ? joint->b : joint->a;
}

/// Of an arbiter's or a joint's two bodies, the one that it sleeps and wakes with. This is
/// Chipmunk's rule, since the game may put a body to sleep, or wake it, through Chipmunk.
static inline const cpBody *cpxSleepOwner(const cpBody *a, const cpBody *b) {
    return cpxIsStatic(a) ? b : a;
}

// Memory that Chipmunk will free or resize. It must come from Chipmunk's own allocator, which a
// game may have replaced and which Chipmunk does not export.

/// At least `size` zeroed bytes, or NULL. The block may be up to twice as large, and `*size`
/// becomes what it is.
void *cpxChipmunkAllocate(const cpxChipmunk *chipmunk, size_t *size);
void cpxChipmunkFree(void *memory);

/// Room for one sleeping arbiter's contacts, or NULL.
struct cpContact *cpxChipmunkNewContacts(void);

/// Makes room for `count` items in all. False if memory ran out.
bool cpxListReserve(const cpxChipmunk *chipmunk, cpArray *list, size_t count);

static inline void cpxListPush(cpArray *list, void *item) {
    CPX_ASSERT(list->num < list->max);
    list->arr[list->num++] = item;
}

/// The index of `item`, or -1. It is searched for only if it is not at `hint`.
int cpxListFind(const cpArray *list, const void *item, int hint);

/// Fills the hole with the last item, as Chipmunk does, and returns that; NULL if there is none.
void *cpxListRemove(cpArray *list, int index);

#endif
