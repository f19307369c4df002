// What the tracker knows of each body, shape and constraint.
#ifndef CPX_TRACK_TRACKED_H
#define CPX_TRACK_TRACKED_H

#include "tracker.h"

typedef enum cpxRegistration { CPX_UNDECIDED, CPX_REGISTERED, CPX_UNREGISTERED } cpxRegistration;

typedef enum cpxSet {
    CPX_SET_EXPECTED, ///< Each scan must see it. Shapes, and what rests, are exempt.
    CPX_SET_MISSING,  ///< It left the space behind the world's back, and may have been freed.
    CPX_SET_COUNT
} cpxSet;

typedef struct cpxTracked cpxTracked;

typedef struct cpxNeighbours {
    cpxTracked *before, *after;
} cpxNeighbours;

/// The ledger entry of a Chipmunk object. Its place and its flags together say how it stands:
///
///   place    flags        the object
///   IN_PLAY               is in the space; a shape is then `isIndexed`, and the others have an
///   `id` IN_PLAY  isMissing    left it unheard and may have been freed: never read it REMOVED is
///   alive outside the space, and still rewinds REMOVED  isRogue      is a body that a shape or
///   joint uses without its being in the space NONE     isDestroyed  was destroyed, and is kept
///   only for the frames that have it NONE                  has not been added yet, or a rewind
///   went back to before that
///
/// With `isOwned` the world frees the object in the end; otherwise it hands it back to the game, as
/// soon as no frame has it in play unless it `isPinned` or `isRogue`. `isPart` implies `isOwned`.
/// `isCustom` (never a body) and `isEmbedded` are fixed, and no frame is recorded with either in
/// play. `wasAdded`, `isPinned`, `isSealed` and `anchorsSleepers` are never cleared. `hasMoved` and
/// `hasDetachedJoints` mean something only in a restore. validate.c asserts these relations.
struct cpxTracked {
    cpxEntry entry;
    cpxTracker *tracker;
    uint8_t kind, registration;
    uint8_t intent; ///< Its place after the last queued call.
    uint8_t list;   ///< With `slot`, where it was last seen in the space's lists.
    bool isOwned : 1, isDestroyed : 1;
    bool isPart : 1;     ///< Of a belt.
    bool isCustom : 1;   ///< Of a class that is not Chipmunk's own.
    bool isEmbedded : 1; ///< It lies in memory that rewinds.
    bool wasAdded : 1;   ///< It has been in the space, so the game hears when it is released.
    bool isRogue : 1;
    bool isMissing : 1; ///< It is in CPX_SET_MISSING.
    bool isPinned : 1;  ///< Frames or removed objects need this body even out of the space.
    bool isSealed : 1;
    bool anchorsSleepers : 1;   ///< A static body that has had joints to sleeping ones.
    bool hasMoved : 1;          ///< The last restore changed this body's pose or type.
    bool hasDetachedJoints : 1; ///< Its `outsideJoints` are off its list.
    bool isIndexed : 1;         ///< A shape in the broadphase.
    uint64_t id;                ///< Of a body or joint in play.
    union {
        struct {
            uint32_t shapeCount;         ///< Of its shapes in the broadphase.
            uint32_t stride;             ///< Its index in the tracker's strides.
            cpxTracked *firstJoint;      ///< While it and its joints rest; or NULL.
            cpConstraint *outsideJoints; ///< During a restore, its joints in other spaces.
        } body;
        struct {
            uint32_t proxy, id;
            size_t file; ///< 1 + its offset in the tracker's `statics`, or 0.
        } shape;
        struct {
            const struct cpxJointKind *kind; ///< NULL for a custom class.
            uint32_t listedEpoch; ///< The last scan that saw it among the awake constraints.
        } joint;
    } as;
    int slot;
    uint32_t epoch;                   ///< The last scan that saw it.
    uint32_t queued;                  ///< How many queued calls name it.
    uint32_t setSlots[CPX_SET_COUNT]; ///< 1 + its index in each of the tracker's sets, or 0.
    const cpBody *bodies[2];          ///< Of a shape or joint, with its neighbours on each.
    cpxNeighbours neighbours[2];
};

/// `entry` as a record, or NULL if it is NULL, another kind of entry or has lost its object.
cpxTracked *cpxAsTracked(cpxEntry *entry);

/// Cuts a record off from its object, which left the space behind the world's back.
void cpxLose(cpxTracked *tracked);

/// The record for an address, which is not read. It may be that of a freed predecessor.
cpxTracked *cpxTrackerFind(const cpxTracker *tracker, const void *object);

/// The record for an object that is known to be alive, or NULL.
cpxTracked *cpxTrackerIdentify(cpxTracker *tracker, cpxObjectKind kind, void *object);

/// The same, made if there is none, and in play if the object is in the space. NULL if memory ran
/// out.
cpxTracked *cpxTrackerTrack(cpxTracker *tracker, cpxObjectKind kind, void *object);

/// The same for the body of a shape, which is a rogue if it is not in the space.
cpxTracked *cpxTrackRogue(cpxTracker *tracker, cpBody *body);

cpSpace *cpxObjectSpace(cpxObjectKind kind, const void *object);
bool cpxTrackerIsCustom(const cpxTracker *tracker, cpxObjectKind kind, const void *object);

/// Whether some world is keeping an object that is in no space.
bool cpxObjectIsKept(cpxObjectKind kind, const void *object);

/// Marks an object that is in no space as kept by this world.
void cpxTrackerKeep(cpxTracked *tracked);

/// Adds an object to the space, or takes it out if it is in and puts it in `place`. Removing a
/// shape runs separate callbacks. A body's attachments must be out first.
void cpxTrackerAdd(cpxTracked *tracked);
void cpxTrackerRemove(cpxTracked *tracked, cpxPlace place);

/// The same for an object that may have no record. Returns the record, or NULL if there was no
/// memory for one; the object is out either way.
cpxTracked *cpxTrackerTakeOut(cpxTracker *tracker, cpxObjectKind kind, void *object,
                              cpxPlace place);

typedef void (*cpxAttachmentFunc)(void *context, cpxObjectKind kind, void *object);

/// Visits the constraints and then the shapes that `body` has in the space.
void cpxTrackerEachAttachment(const cpxTracker *tracker, cpBody *body, cpxAttachmentFunc func,
                              void *context);

/// Visits those that were removed and belong to the world.
void cpxTrackerEachRemoved(cpxTracker *tracker, const cpBody *body, cpxAttachmentFunc func,
                           void *context);

/// Ids are a serial number, times this, plus a series. Those up to the last of these are the
/// tracker's.
enum { CPX_ID_SERIES = 10 };
typedef enum cpxSeries {
    CPX_SERIES_MOVING_BODY = 1,
    CPX_SERIES_STATIC_BODY,
    CPX_SERIES_CONSTRAINT,
    CPX_SERIES_SHAPE
} cpxSeries;

/// From the low 32 bits of Chipmunk's own number for it.
static inline uint64_t cpxIdOfShapeNumber(uint32_t number) {
    return ((uint64_t)number + 1) * CPX_ID_SERIES + CPX_SERIES_SHAPE;
}

/// The id of an object that is in the space, or 0 if memory ran out.
uint64_t cpxTrackerGetId(cpxTracker *tracker, cpxObjectKind kind, void *object);

/// False if memory ran out.
bool cpxTrackerFindId(cpxTracker *tracker, uint64_t id, cpxObject *object);

/// Stops comparing a static body and its shapes with their images in every frame.
void cpxTrackerSeal(cpxTracked *body);

/// A sealed body, or a shape of one, that has changed since it was last recorded without having
/// been reindexed; or NULL.
cpxTracked *cpxTrackerFindBrokenSeal(cpxTracker *tracker);

/// The registration that bodies get from now on.
void cpxTrackerSetRegistration(cpxTracker *tracker, cpxRegistration registration);

#endif
