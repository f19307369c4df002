// What the engine's own files share.
#ifndef CPX_WATCH_INTERNAL_H
#define CPX_WATCH_INTERNAL_H

#include "../base/bytes.h"
#include "../base/map.h"
#include "../broadphase/broadphase.h"
#include "../frame/frame.h"
#include "strides.h"
#include "tracked.h"

#include <chipmunk/chipmunk_private.h>

#ifdef __FAST_MATH__
#error "chipmunk_ext relies on infinities and exact rounding: compile it without -ffast-math"
#endif

/// The bytes of a struct from member `first` up to, but not including, member `end`.
#define CPX_SPAN(Type, first, end) (offsetof(Type, end) - offsetof(Type, first))

/// The space's arrays whose order is state.
typedef enum cpxList {
    CPX_LIST_AWAKE,
    CPX_LIST_STATIC,
    CPX_LIST_JOINTS,
    CPX_LIST_GROUPS,
    CPX_LIST_COUNT
} cpxList;

/// One of those arrays as the last census saw it.
typedef struct cpxRoster {
    CPX_ARRAY(void *) objects;
    /// For a sleeping group, NULL unless each census must walk it.
    CPX_ARRAY(cpxTracked *) records;
} cpxRoster;

/// An arbiter that did not touch in this step, and the handler that the stand-in displaced.
typedef struct cpxEnding {
    cpArbiter *arbiter;
    cpCollisionHandler *handler;
    bool separates;
} cpxEnding;

/// Memory that Chipmunk will own, allocated ahead of a restore in the order that it is taken.
typedef struct cpxBlocks {
    CPX_ARRAY(void *) all;
    size_t taken;
} cpxBlocks;

typedef struct cpxShapeClasses {
    const cpShapeClass *byType[CP_NUM_SHAPES];
} cpxShapeClasses;

struct cpxWatch {
    cpSpace *space;
    cpxLedger *ledger;
    cpFloat dt;
    cpxShapeClasses shapeClasses;
    cpxPartCollider partCollider;
    cpxBroadphase phase;
    bool isAttached; ///< The space's indexes are the engine's.
    bool isSolving;  ///< Inside cpSpaceStep.
    bool isMuted;
    bool isStarved; ///< Memory ran out where no error could be returned.

    // The registry.
    cpxMap records;                ///< By address.
    cpxMap shapesById;             ///< Those in the broadphase.
    CPX_ARRAY(cpxTracked *) aside; ///< The removed shapes and joints.
    size_t freshShapes;            ///< Not yet added; the broadphase keeps room for them.
    size_t missingCount, customCount;
    cpxRegistration registration;
    bool lostHistory;        ///< An object that a frame needed has been lost.
    const cpBody *pretender; ///< A rogue that claims to be in the space while a shape is added.
    cpxBytes statics;        ///< See statics.c.
    size_t withdrawnBytes;
    cpxEntry settings, lists[CPX_LIST_COUNT];

    // The census.
    cpxRoster rosters[CPX_LIST_COUNT];
    CPX_ARRAY(cpBody *) bare; ///< Bodies with no shape, which only a tag identifies.
    /// Bodies that fell asleep, woke or changed type since the last settle.
    CPX_ARRAY(cpBody *) stirred;
    cpxKeyedArray drowsy; ///< The records that this census found asleep.
    uint32_t epoch;
    size_t expectedCount, seenCount;
    bool isQuiet; ///< Nothing has been announced since the last census.
    bool needsFullCensus, rostersAreStale;

    // Contacts.
    cpxKeyedArray arbiters; ///< Scratch.
    cpxBytes heads;         ///< Scratch.
    CPX_ARRAY(cpxEnding) endings;
    cpCollisionHandler standIn;
    int unsettled; ///< How many more settles must look for idle arbiters between resting bodies.
    cpTimestamp persistence; ///< In the last step.

    // Restores.
    cpxBlocks contactBlocks, planeBlocks;
    size_t sleepingArbiters;    ///< At least as many as the restore will pool.
    struct cpContact *contacts; ///< For restored arbiters. It is among the space's own buffers.
    struct cpContact *nextContacts;
    size_t contactCapacity, nextContactCapacity;

    cpxStrides strides;
};

static inline bool cpxIsStatic(const cpBody *body) {
    return body->sleeping.idleTime == (cpFloat)INFINITY;
}

static inline bool cpxIsResting(const cpBody *body) {
    return cpxIsStatic(body) || body->sleeping.root;
}

/// Wakes a body or, if it is static, what sleeps on `shape`, or on any of its shapes for NULL.
static inline void cpxWake(cpBody *body, cpShape *shape) {
    if (cpxIsStatic(body)) {
        cpBodyActivateStatic(body, shape);
    } else {
        cpBodyActivate(body);
    }
}

static inline uint64_t cpxArbiterKey(const cpArbiter *arbiter) {
    return cpxPairKey((uint32_t)arbiter->a->hashid, (uint32_t)arbiter->b->hashid);
}

// census.c
cpArray *cpxSpaceList(const cpSpace *space, cpxList list);

// compatible.c
cpxStatus cpxCheckChipmunk(cpxShapeClasses *classes, const char *caller);

// tags.c
typedef enum cpxTag { CPX_TAG_NONE, CPX_TAG_IN_PLAY, CPX_TAG_KEPT } cpxTag;
void cpxSetTag(cpxObjectKind kind, void *object, cpxTag tag);
cpxTag cpxGetTag(cpxObjectKind kind, const void *object);

// registry.c
void cpxSetPlace(cpxTracked *tracked, cpxPlace place);
void cpxSetExpected(cpxTracked *tracked, bool expected);
void cpxSetMissing(cpxTracked *tracked, bool missing);

/// Whether the live object at its address is the one that it was made for.
bool cpxIsGenuine(const cpxTracked *tracked);

void cpxStir(cpxTracked *body);

/// One of `stirred`, or NULL if no shape vouches that it has not been freed since.
cpBody *cpxStirredBody(const cpxWatch *watch, size_t index);

cpxObject cpxDescribeObject(cpxObjectKind kind, void *object);
cpxObject cpxTrackedDescribe(const cpxEntry *entry);
bool cpxTrackedIsBorrowed(const cpxEntry *entry);
void cpxTrackedGiveUp(cpxEntry *entry);
void cpxTrackedRelease(cpxEntry *entry);

/// The part of a ledger class that bodies, shapes and joints have in common.
#define CPX_TRACKED_FUNCTIONS                                           \
    .describe = cpxTrackedDescribe, .isBorrowed = cpxTrackedIsBorrowed, \
    .giveUp = cpxTrackedGiveUp, .release = cpxTrackedRelease

// index.c
bool cpxReserveShapes(cpxWatch *watch, size_t count);
void cpxLinkShape(cpxTracked *shape, cpxSide side);
void cpxUnlinkShape(cpxTracked *shape);
void cpxShapeEntered(cpxWatch *watch, cpShape *shape, cpxSide side);
void cpxDetachIndex(cpxWatch *watch);
void cpxReindexBody(cpxWatch *watch, cpBody *body);

// statics.c
void cpxWithdrawStatic(cpxTracked *shape);

// step.c
void cpxCollide(cpxWatch *watch, cpSpatialIndexQueryFunc collide);

// images of bodies, shapes, joints and the space
extern const cpxEntryClass cpxBodyEntry, cpxShapeEntry, cpxJointEntry;
size_t cpxBodyImageSize(const cpBody *body);
size_t cpxShapeHeapSize(const cpxWatch *watch, const cpShape *shape);
size_t cpxShapeImageSize(const cpxWatch *watch, const cpShape *shape);
void cpxRestoreSleepingArbiters(cpxWatch *watch, const cpxTarget *target);
size_t cpxJointImageSize(const cpxJointLayout *layout);
bool cpxAddSpaceEntries(cpxWatch *watch);

// joint_image.c
struct cpxJointLayout {
    cpBool (*matches)(const cpConstraint *joint);
    size_t settingsEnd;          ///< Its settings run from the end of cpConstraint to here.
    size_t impulse, impulseSize; ///< The only other state; the rest is rebuilt in every step.
    size_t size;
};
const cpxJointLayout *cpxJointLayoutOf(const cpConstraint *joint);

// restore.c
bool cpxPrepareBlock(cpxBlocks *blocks, size_t count, size_t size);
void *cpxTakeBlock(cpxBlocks *blocks);
cpSpace *cpxRestorePlace(const cpxTarget *target);

// motion.c
void cpxSetPose(cpBody *body, cpxPose pose);
cpxPose cpxPoseOf(const cpBody *body);

#endif
