// Everything that the library hides in Chipmunk's structs. They have no spare members, and user
// data is the game's, so each item uses bits that Chipmunk ignores. Nothing else may be hidden
// without being listed here.
//
// In a space
// - Its world is the default value of its cache of arbiters, which Chipmunk never reads.
// - Its two spatial indexes are our broadphase (index.c).
// - Each arbiter is the first member of a larger cpxPair (physics/pairs.h). The blocks of pairs are
//   in the space's list of buffers, so Chipmunk frees them, and a later world finds them there.
// - `skipPostStep` is set during our step, so that Chipmunk leaves post-step callbacks to us.
//
// In a body, shape or joint: a tag
//   When a game frees an object without our hearing of it, malloc may hand the same address to the
//   next one. A tag tells the two apart, since a new object has none. It also shows that an object
//   in no space is being kept by some world, or that cp*Init made it in the game's own memory.
// - A shape's or a joint's tag is in three bytes of padding.
// - A body has no padding, so its tag is the sign of a zero in its bias velocity, which has no
//   setter and where the sign cannot change a result: -0 in `w_bias` for one in the space, in
//   `v_bias` too for one that is kept, and in `v_bias.y` alone for one that was made in place.
// - Moving a body clears its bias. So one with no shape, the only kind that needs a tag, also has
//   Chipmunk's update functions replaced by twins that do the same (physics/bodies.c).
//
// In a body
// - A belt's part has the belt's record of it in the same block of memory, just after the cpBody,
//   and is known by its position function (physics/part.c).
// - A torque of -FLT_MIN marks a removed body that was freed while its shapes or joints live on.
//   Being in the body, the mark rewinds and is saved.
// - A frozen body shows -0 as its spin and its velocity's y. So a game that stops it can be told
//   from one that only writes back what it has read, as a limit on speed does (physics/slowed.c).
#include "internal.h"

#include <float.h>

cpxWorld *cpxSpaceOwner(const cpSpace *space) {
    return space->cachedArbiters->defaultValue;
}

cpxWorld *cpxWorldOf(const cpxTracked *tracked) {
    return tracked->tracker->world;
}

void cpxTrackerSetOwner(cpxTracker *tracker, cpxWorld *world, cpxAddressTest rewinds) {
    CPX_ASSERT(!world || !cpxSpaceOwner(tracker->space));
    tracker->space->cachedArbiters->defaultValue = tracker->world = world;
    tracker->rewinds = rewinds;
}

#define SHAPE_TAG (offsetof(cpShape, sensor) + sizeof(cpBool))
#define JOINT_TAG (offsetof(cpConstraint, collideBodies) + sizeof(cpBool))

enum { TAG_BYTES = 3 };
static const uint8_t marks[][TAG_BYTES] = {{0, 0, 0}, {0xC5, 0x91, 0x3A}, {0xC6, 0x91, 0x3A}};
static const uint8_t inPlaceMark[TAG_BYTES] = {0xC7, 0x91, 0x3A};

_Static_assert(SHAPE_TAG + TAG_BYTES <= offsetof(cpShape, e) &&
                   JOINT_TAG + TAG_BYTES <= offsetof(cpConstraint, preSolve),
               "chipmunk_ext needs Chipmunk's default one-byte cpBool");

static bool isMinusZero(cpFloat value) {
    return value == 0 && signbit(value);
}

static void setTwins(const cpxChipmunk *chipmunk, cpBody *body, bool isBare) {
    if (cpxHasStockVelocity(chipmunk, body))
        body->velocity_func = isBare ? cpxTwinUpdateVelocity : chipmunk->updateVelocity;
    if (cpxHasStockPosition(chipmunk, body))
        body->position_func = isBare ? cpxTwinUpdatePosition : chipmunk->updatePosition;
}

static void setBodyTag(cpBody *body, cpxTag tag) {
    const cpFloat minusZero = (cpFloat)-0.0;
    if (tag == CPX_TAG_KEPT) {
        body->v_bias = cpv(minusZero, minusZero);
        body->w_bias = minusZero;
        return;
    }
    if (isMinusZero(body->v_bias.x)) body->v_bias = cpvzero;
    if (body->v_bias.y == 0) body->v_bias.y = 0;
    if (body->w_bias == 0) body->w_bias = tag == CPX_TAG_IN_PLAY ? minusZero : 0;
}

static cpxTag getBodyTag(const cpBody *body) {
    if (isMinusZero(body->v_bias.x)) return CPX_TAG_KEPT;
    const bool hasTwin = body->velocity_func == cpxTwinUpdateVelocity ||
                         body->position_func == cpxTwinUpdatePosition;
    return hasTwin || body->w_bias != 0 || signbit(body->w_bias) ? CPX_TAG_IN_PLAY : CPX_TAG_NONE;
}

static size_t tagOffset(cpxObjectKind kind) {
    return kind == CPX_OBJECT_SHAPE ? SHAPE_TAG : JOINT_TAG;
}

void cpxSetTag(const cpxTracker *tracker, cpxObjectKind kind, void *object, cpxTag tag) {
    if (kind == CPX_OBJECT_BODY) {
        setBodyTag(object, tag);
        setTwins(&tracker->physics.chipmunk, object,
                 tag == CPX_TAG_IN_PLAY && !((cpBody *)object)->shapeList);
    } else {
        memcpy((uint8_t *)object + tagOffset(kind), marks[tag], TAG_BYTES);
    }
}

cpxTag cpxGetTag(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return getBodyTag(object);
    const uint8_t *mark = (const uint8_t *)object + tagOffset(kind);
    if (memcmp(mark, marks[CPX_TAG_IN_PLAY], TAG_BYTES) == 0) return CPX_TAG_IN_PLAY;
    return memcmp(mark, marks[CPX_TAG_KEPT], TAG_BYTES) == 0 ? CPX_TAG_KEPT : CPX_TAG_NONE;
}

bool cpxObjectIsKept(cpxObjectKind kind, const void *object) {
    return cpxGetTag(kind, object) == CPX_TAG_KEPT;
}

void cpxTrackerKeep(cpxTracked *tracked) {
    CPX_ASSERT(!tracked->isIndexed);
    cpxSetTag(tracked->tracker, (cpxObjectKind)tracked->kind, tracked->entry.object, CPX_TAG_KEPT);
}

void cpxTagInPlace(cpxObjectKind kind, void *object) {
    cpBody *body = object;
    if (kind != CPX_OBJECT_BODY) {
        memcpy((uint8_t *)object + tagOffset(kind), inPlaceMark, TAG_BYTES);
    } else if (body->v_bias.y == 0) {
        body->v_bias.y = (cpFloat)-0.0;
    }
}

bool cpxHasInPlaceTag(cpxObjectKind kind, const void *object) {
    const cpBody *body = object;
    if (kind == CPX_OBJECT_BODY) return isMinusZero(body->v_bias.y) && !isMinusZero(body->v_bias.x);
    return memcmp((const uint8_t *)object + tagOffset(kind), inPlaceMark, TAG_BYTES) == 0;
}

void cpxUntag(const cpxTracked *tracked) {
    const cpxObjectKind kind = (cpxObjectKind)tracked->kind;
    cpxSetTag(tracked->tracker, kind, tracked->entry.object, CPX_TAG_NONE);
    if (tracked->isInPlace) cpxTagInPlace(kind, tracked->entry.object);
}

static const cpFloat freedTorque = -FLT_MIN;

void cpxMarkFreedBody(const cpxTracked *tracked) {
    CPX_ASSERT(tracked->isOwned && tracked->entry.place == CPX_PLACE_REMOVED);
    ((cpBody *)tracked->entry.object)->t = freedTorque;
}

bool cpxIsFreedBody(const cpxTracked *tracked) {
    return tracked && tracked->kind == CPX_OBJECT_BODY && tracked->isOwned &&
           tracked->entry.place == CPX_PLACE_REMOVED &&
           ((const cpBody *)tracked->entry.object)->t == freedTorque;
}
