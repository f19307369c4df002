// The tracker's struct, and what its files share.
#ifndef CPX_TRACK_INTERNAL_H
#define CPX_TRACK_INTERNAL_H

#include "../base/digest.h"
#include "../physics/physics.h"
#include "fields.h"
#include "frame.h"
#include "strides.h"
#include "tracked.h"

/// The space's arrays whose order is state.
typedef enum cpxList {
    CPX_LIST_AWAKE,
    CPX_LIST_STATIC,
    CPX_LIST_JOINTS,
    CPX_LIST_GROUPS,
    CPX_LIST_COUNT
} cpxList;

typedef CPX_ARRAY(cpxTracked *) cpxRecords;

/// One of those arrays as the last scan saw it.
typedef struct cpxListCopy {
    CPX_ARRAY(void *) objects;
    cpxRecords records; ///< Only for the awake bodies and joints.
} cpxListCopy;

/// Memory that Chipmunk will own, allocated ahead of a restore in the order that it is taken.
typedef struct cpxBlocks {
    CPX_ARRAY(void *) all;
    size_t taken;
} cpxBlocks;

/// How far shapes and contacts can be trusted to be as the last step left them.
typedef enum cpxTrust {
    CPX_TRUST_NONE,   ///< The game may have done anything.
    CPX_TRUST_SHAPES, ///< It may have, but the awake shapes have been cached since.
    CPX_TRUST_ALL     ///< None of its code has run since the contacts were found.
} cpxTrust;

/// The last serial number given in each series of ids.
typedef struct cpxSerials {
    uint64_t last[CPX_LIST_GROUPS];
} cpxSerials;

/// A hash has no address in it. Bodies, and labels that may be addresses, go by the order in which
/// it first meets them; this is the room to note that.
typedef struct cpxHashNames {
    cpxMap bodies, labels;
} cpxHashNames;

typedef struct cpxStaticRow {
    const cpShape *shape;
    bool isLikeLast; ///< Its copy is the same as that of the row before.
} cpxStaticRow;

/// The static shapes of one type, and in the same order a copy of each one's fields.
typedef struct cpxStatics {
    CPX_ARRAY(cpxStaticRow) rows;
    cpxBytes copies;
    size_t nextWhole; ///< The row whose turn it is.
} cpxStatics;

typedef struct cpxSharedPhase cpxSharedPhase;

struct cpxTracker {
    cpxWorld *world;
    cpSpace *space;
    cpxLedger *ledger;
    cpFloat dt;
    cpxPhysics physics;
    cpxSharedPhase *shared;
    bool isAttached; ///< The space's indexes are the tracker's.
    bool isStepping, isMuted;
    bool hearsCalls; ///< The file that made the world has redirect.h, and so should all the game's.
    int queryDepth;  ///< How many walks of the broadphase are calling the game.
    cpxTrust trust;

    // The records.
    cpxMap records; ///< By address.
    cpxMap byId;    ///< The bodies and joints in play.
    cpxMap removed; ///< By a body's address: the first of its removed shapes and joints.
    cpxRecords sets[CPX_SET_COUNT];
    size_t counts[CPX_OBJECT_CONSTRAINT + 1]; ///< Of records, by kind.
    size_t customCount, embeddedCount;        ///< In play. No frame can hold either.
    cpxAddressTest rewinds;
    cpxSerials serials;
    cpxRegistration registration;
    bool lostHistory; ///< An object that a frame needed has been lost.
    bool hasHeardLoss, hasStrays;
    cpxLoss loss;
    /// A rogue that claims to be in the space while a shape is added.
    const cpBody *bodyBeingAttached;
    cpxEntry settings, lists[CPX_LIST_COUNT];

    // Static shapes: see statics.c.
    cpxStatics statics[CP_NUM_SHAPES];
    bool trustsSetters, comparesStaticsWhole;

    // The scan.
    cpxListCopy listCopies[CPX_LIST_COUNT];
    CPX_ARRAY(cpBody *) bare; ///< Bodies with no shape, which only a tag identifies.
    cpxRecords skipsNextScan; ///< Found at rest by this scan, so no longer expected.
    uint32_t epoch;
    size_t seenCount;
    bool isScanCurrent; ///< Nothing has been announced since the last scan.
    bool needsFullScan, listCopiesAreStale;
    bool hasBareStatics, hasUnskippableGroup; ///< Which can change without being announced.

    // Restores.
    cpxBlocks contactBlocks, faceBlocks;
    bool hasSeenOutsideJoints; ///< A joint of another space has followed one of ours on a body's
                               ///< list.
    cpTimestamp latestStamp;   ///< The latest that the space has had.

    // Scratch.
    cpxKeyedArray sorted, late;
    cpxBytes heads;
    CPX_ARRAY(cpBody *) sleepers; ///< Those that the running cpxTrackerEachBody calls will visit.
    cpxHashNames names;

    cpxStrides strides;
};

static inline cpxPose cpxPoseOf(const cpBody *body) {
    return (cpxPose){{body->transform.tx, body->transform.ty}, body->a};
}

static inline cpxSide cpxSideOf(const cpBody *body) {
    return cpxIsResting(body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE;
}

/// The first joint of a body's list, from `joint` on, that is not in some other space.
static inline cpConstraint *cpxOwnJointFrom(const cpSpace *space, cpConstraint *joint,
                                            cpBody *body) {
    while (joint && joint->space != space) joint = cpConstraintNext(joint, body);
    return joint;
}

static inline void cpxGetBodies(const cpxTracked *attachment, const cpBody *bodies[2]) {
    const cpShape *shape = attachment->entry.object;
    const cpConstraint *joint = attachment->entry.object;
    bodies[0] = attachment->kind == CPX_OBJECT_SHAPE ? shape->body : joint->a;
    bodies[1] = attachment->kind == CPX_OBJECT_SHAPE ? shape->body : joint->b;
}

static inline bool cpxIsIn(const cpxTracked *tracked, cpxSet set) {
    return tracked->setSlots[set] != 0;
}

// hidden.c
typedef enum cpxTag { CPX_TAG_NONE, CPX_TAG_IN_PLAY, CPX_TAG_KEPT } cpxTag;
void cpxSetTag(const cpxTracker *tracker, cpxObjectKind kind, void *object, cpxTag tag);
cpxTag cpxGetTag(cpxObjectKind kind, const void *object);

/// Leaves a live object tagged as it was before a world knew it.
void cpxUntag(const cpxTracked *tracked);
void cpxMarkFreedBody(const cpxTracked *tracked);

// directory.c

/// False if memory ran out.
bool cpxDirectoryAdd(cpxTracked *tracked, const void *object);
void cpxDirectoryRemove(const cpxTracked *tracked, const void *object);

// heard.c

/// Reindexes what cpxTrackerReindex left waiting, unless it must wait longer.
void cpxReindexMoved(cpxTracker *tracker);

// membership.c

/// A body that was freed ends with the last shape or joint that refers to it. NULL is ignored.
void cpxEndUnusedBody(cpxTracker *tracker, const cpBody *body);

// tracker.c

/// What Chipmunk does when its last lock comes off: it wakes the bodies that were roused, and runs
/// the post-step callbacks.
void cpxRunChipmunksUnlock(cpSpace *space);

// records.c
void cpxSetMember(cpxTracked *tracked, cpxSet set, bool isMember);
void cpxSetMissing(cpxTracked *tracked);

/// Cuts a record off from its object, which is not read.
void cpxUnmap(cpxTracked *tracked);

/// An object that enters play gets a new id.
void cpxSetPlace(cpxTracked *tracked, cpxPlace place);

/// Gives one that is in play another id. False if that is taken.
bool cpxTakeId(cpxTracked *tracked, uint64_t id);

/// The same once a restore has loaded it, with the id that it had. Returns its space.
cpSpace *cpxRestorePlace(const cpxTarget *target, uint64_t id);

/// Has the ledger and the next scan look at a body or joint in play again.
void cpxMarkForScan(cpxTracked *tracked);

/// Whether the live object at its address is the one that it was made for.
bool cpxIsGenuine(const cpxTracked *tracked);

/// Puts in play, and tags, an object that has just come into the space.
void cpxNoteEntry(cpxTracked *tracked);

/// cpxTrackerTrack, whatever else has arrived before it.
cpxTracked *cpxTrackAlone(cpxTracker *tracker, cpxObjectKind kind, void *object);

cpxObject cpxTrackedDescribe(const cpxEntry *entry);
bool cpxTrackedIsBorrowed(const cpxEntry *entry);
void cpxTrackedGiveUp(cpxEntry *entry);
void cpxTrackedRelease(cpxEntry *entry);

/// The part of a ledger class that bodies, shapes and joints have in common.
#define CPX_TRACKED_FUNCTIONS                                           \
    .describe = cpxTrackedDescribe, .isBorrowed = cpxTrackedIsBorrowed, \
    .giveUp = cpxTrackedGiveUp, .release = cpxTrackedRelease

// neighbours.c

/// Bracket a shape's or joint's time in one place.
void cpxJoinNeighbours(cpxTracked *attachment);
void cpxLeaveNeighbours(cpxTracked *attachment);

/// Notes what follows a joint in its bodies' lists. False if memory ran out.
bool cpxNoteNeighbours(cpxTracked *joint);

/// A sleeper's joints are not expected, so the removal of one would go unseen. But that wakes the
/// body, and this makes them expected again. It does nothing for NULL or any other record.
void cpxMarkRestingJointsForScan(cpxTracked *body);

/// Puts a chain of the body's joints, or NULL, ahead of those on its list.
void cpxPrependJoints(cpBody *body, cpConstraint *chain);

/// A body may have joints in another space too, which a restore must leave on its list. These take
/// them off for the time being, and put them back, for a body or a joint's two.
void cpxDetachOutsideJoints(const cpxTarget *target);
void cpxReattachOutsideJoints(const cpxTarget *target);

/// Takes a joint out of one of its bodies' lists.
void cpxUnlinkJoint(cpxTracker *tracker, cpConstraint *joint, cpBody *body);

// lists.c
cpArray *cpxSpaceList(const cpSpace *space, cpxList list);

/// The one that an object goes in when it is added.
cpxList cpxListFor(cpxObjectKind kind, const void *object);

/// Whether the space's list has the object where it was last seen. It does not read the object.
bool cpxIsWhereSeen(const cpxTracked *tracked, cpxList list);
void cpxNoteWhereSeen(cpxTracked *tracked, cpxList list, size_t slot);

/// Tracks, in order, what the game has added to the end of a list. False if memory ran out.
bool cpxNoteArrivals(cpxTracker *tracker, cpxList list);

/// Takes an object out of a list, if it is there.
void cpxTakeFromList(cpxTracker *tracker, cpxList list, const void *object);

/// cpBodyActivate, in a space that is not locked, with no search and no memory.
void cpxWake(cpxTracker *tracker, cpBody *body);

/// The physics' `wakeGroupOf`.
void cpxWakeGroupOf(cpxPhysics *physics, const cpBody *sleeper);

// index.c
bool cpxNewBroadphase(cpxTracker *tracker);
void cpxLeaveBroadphase(cpxTracker *tracker);

/// Gives a shape an id that no other has, if its own will not do.
void cpxEnsureUniqueId(cpSpace *space, const cpxBroadphase *phase, cpShape *shape);

/// What Chipmunk tells the indexes. Entering fails only if memory runs out.
bool cpxShapeEntered(cpxTracker *tracker, cpShape *shape, cpxSide side);
void cpxShapeLeft(cpxTracker *tracker, const cpShape *shape);
void cpxShapeChangedSides(cpxTracker *tracker, const cpShape *shape);
void cpxShapeWasReindexed(cpxTracker *tracker, const cpShape *shape);

/// Into the broadphase and out of it.
void cpxIndexShape(cpxTracked *shape, cpxSide side);
void cpxUnindexShape(cpxTracked *shape);

/// Puts a shape in its body's list by its id, or takes it out.
void cpxLinkShape(const cpxTracker *tracker, cpShape *shape);
void cpxUnlinkShape(cpShape *shape);

/// Brings a shape's cached geometry, box and side up to its body.
void cpxReindexShape(cpxTracked *shape);
void cpxReindexBody(cpxTracker *tracker, const cpBody *body);

// statics.c

/// Takes over comparing a static shape that matches its image. False if the ledger must go on.
bool cpxFileStatic(cpxTracked *shape);
void cpxWithdrawStatic(cpxTracked *shape);

// The images of bodies, shapes, joints and the space.
extern const cpxEntryClass cpxBodyEntry, cpxShapeEntry, cpxJointEntry;
size_t cpxBodyImageSize(const cpBody *body);
size_t cpxShapeHeapSize(const cpxTracker *tracker, const cpShape *shape);
size_t cpxShapeImageSize(const cpxTracker *tracker, const cpShape *shape);
size_t cpxJointImageSize(const cpxJointKind *kind);
bool cpxAddSpaceEntries(cpxTracker *tracker);

/// Makes the sleeping pairs of a body that a restore has loaded, and appends them to `late`.
void cpxRestoreSleepingPairs(cpxTracker *tracker, const cpxTarget *target);

/// Of the object's struct in Chipmunk, less a shape's geometry.
static inline size_t cpxStructSize(const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_BODY) return sizeof(cpBody);
    if (tracked->kind == CPX_OBJECT_SHAPE) return sizeof(cpShape);
    return tracked->as.joint.kind ? tracked->as.joint.kind->size : sizeof(cpConstraint);
}

/// A shape's image begins with `isHashedWhenOut`, and its fields follow.
static inline const uint8_t *cpxShapeFieldsIn(const void *image) {
    return (const uint8_t *)image + 1;
}

/// For a shape of one of Chipmunk's own classes that is not a part.
CPX_INLINE uint64_t cpxShapeDiffers(const cpShape *shape, const uint8_t *image) {
    cpxDifference difference = {0};
    cpxCompareFields(&difference, CPX_FIELDS(cpxShapeSurface), shape, &image);
    cpxCompareFields(&difference, CPX_FIELDS(cpxShapeSubstance), shape, &image);
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        cpxCompareFields(&difference, CPX_FIELDS(cpxCircleGeometry), shape, &image);
    } else if (shape->klass->type == CP_SEGMENT_SHAPE) {
        cpxCompareFields(&difference, CPX_FIELDS(cpxSegmentGeometry), shape, &image);
    } else {
        // The image has as many faces only if the counts are equal.
        const cpPolyShape *polygon = (const cpPolyShape *)shape;
        if (cpxFieldsDiffer(CPX_FIELDS(cpxPolygonGeometry), shape, &image)) return 1;
        for (int i = 0; i < polygon->count; i++)
            cpxCompareFields(&difference, CPX_FIELDS(cpxPolygonFace), &cpxLocalFaces(polygon)[i],
                             &image);
    }
    return cpxSumDifference(&difference);
}

// frame_restore.c

/// Takes `block`, which may be NULL. False if memory ran out.
bool cpxPrepareBlock(cpxBlocks *blocks, void *block);
void *cpxTakeBlock(cpxBlocks *blocks);
void cpxClearBlocks(cpxBlocks *blocks);

// hash.c

/// False for a custom class, whose geometry is unknown.
bool cpxIsStockShape(const cpxChipmunk *chipmunk, const cpShape *shape);

#endif
