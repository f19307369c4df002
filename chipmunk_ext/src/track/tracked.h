// What the tracker knows of each body, shape and constraint.
#ifndef CPX_TRACK_TRACKED_H
#define CPX_TRACK_TRACKED_H

#include "tracker.h"

typedef enum cpxRegistration { CPX_UNDECIDED, CPX_REGISTERED, CPX_UNREGISTERED } cpxRegistration;

typedef enum cpxSet {
    CPX_SET_EXPECTED, ///< Each scan must see it. Shapes, and what rests, are exempt.
    CPX_SET_MISSING,  ///< It left the space behind the world's back, and may have been freed.
    CPX_SET_MOVED,    ///< Its shapes are to be reindexed once the step or the query ends.
    CPX_SET_COUNT
} cpxSet;

typedef struct cpxTracked cpxTracked;

typedef struct cpxNeighbours {
    cpxTracked *before, *after;
} cpxNeighbours;

/// The ledger entry of a Chipmunk object. Its place and its flags together say how it stands:
///
///   place    flags        the object
///   IN_PLAY               is in the space: a shape `isIndexed`, and the others have an `id`
///   IN_PLAY  isMissing    left it unheard and may have been freed: never read it
///   REMOVED               is alive outside the space, and still rewinds
///   REMOVED  isReleased   the same, though the game has been told that it may free it
///   REMOVED  isRogue      is a body that shapes or joints use without its being in the space
///   NONE     isDestroyed  was destroyed, and is kept only for the frames that have it
///   NONE                  has not been added yet, or a rewind went back to before that
///
/// With `isOwned` the world frees the object in the end, unless it is alive when the world closes
/// and is handed back. So it does if it `isSpawn` and ends in CPX_PLACE_NONE.
/// Otherwise the game hears RELEASED once no frame has it in play, unless it
/// `isPinned`, `isRogue` or `isHashedWhenOut`, and the record ends there unless it `staysRecorded`.
/// `isPart` implies `isOwned`, and `isInPlace` rules out `staysRecorded`. `isCustom` (never a body)
/// and `isEmbedded` are fixed, and no frame is recorded with either in play. Only `isRogue` and
/// `isHashedWhenOut` rewind. `hasMoved` and `hasDetachedJoints` mean something only
/// in a restore. validate.c asserts these relations.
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
    bool isInPlace : 1;     ///< cp*Init made it in the game's own memory, which no world may free.
    bool returnsToGame : 1; ///< It is owned only because the game freed it, which may be undone.
    bool isGiven : 1;       ///< By cpxWorldAdd*, or by a load: the game will not free it.
    bool isSpawn : 1;       ///< A step made it, so the game forgets it if that step is undone.
    bool staysRecorded : 1; ///< Its freeing will be heard, so it may be read for as long as it is
                            ///< out.
    bool isReleased : 1;    ///< The game has heard RELEASED, or must not.
    bool isHashedWhenOut : 1;  ///< While removed it counts in the hash, and is in saves.
    bool hadLooseUserData : 1; ///< Frames may have user data of it that does not rewind.
    bool isMissing : 1;        ///< It is in CPX_SET_MISSING.
    bool isPinned : 1;         ///< Frames or removed objects need this body even out of the space.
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
            size_t row; ///< 1 + its index in the tracker's `statics`, or 0.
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
    cpxTracked *nextAtAddress; ///< In the directory.
    void *firstState;          ///< A copy of the object from before a step first added it, or NULL.
};

/// `entry` as a record, or NULL if it is NULL, another kind of entry or has lost its object.
cpxTracked *cpxAsTracked(cpxEntry *entry);

/// Whether the entry's change since it was recorded is only the end of an object that was out of
/// play and out of the hash. That follows a RELEASED, whose time depends on the history and not on
/// play, so it is nobody's edit.
bool cpxHasEndedOutOfPlay(cpxEntry *entry);

/// Cuts a record off from its object, which left the space behind the world's back.
void cpxLose(cpxTracked *tracked);

/// Parts a record from its object, which is in no space, and joins them again: its frames stay, for
/// when the object is back. It comes back in CPX_PLACE_NONE, for a restore to place. False if
/// memory ran out.
void cpxTrackerDetach(cpxTracked *tracked);
bool cpxTrackerReattach(cpxTracked *tracked, void *object);

/// Makes a live object the game's to free.
void cpxTrackerHandBack(cpxTracked *tracked);

/// True, once, if a rewind or a load has left an object out for good that the game must free.
bool cpxTrackerTakeStrays(cpxTracker *tracker);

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

/// cpxTrackerTakeOut for each of those.
void cpxTrackerTakeOutAttachments(cpxTracker *tracker, cpBody *body, cpxPlace place);

/// Visits those that were removed and belong to the world.
void cpxTrackerEachRemoved(cpxTracker *tracker, const cpBody *body, cpxAttachmentFunc func,
                           void *context);

/// The next of a body's removed shapes and joints, whoever owns them; the first for NULL.
cpxTracked *cpxNextRemoved(const cpxTracker *tracker, const cpBody *body,
                           const cpxTracked *previous);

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

/// NULL while the world is being made, and once it has left its space.
cpxWorld *cpxWorldOf(const cpxTracked *tracked);

cpxObject cpxDescribeObject(cpxObjectKind kind, void *object);

// first_state.c

/// Copies an object that is about to be added, for a restore to before that. With no memory it does
/// nothing. `losesBody` is for a shape whose body that restore will end.
void cpxKeepFirstState(cpxTracked *tracked, bool losesBody);

/// Puts the copy back, if the object is the game's and goes to CPX_PLACE_NONE. An outline stays.
void cpxRestoreFirstState(const cpxTarget *target);

// hidden.c

/// Marks a new object as one that cp*Init made in the game's own memory.
void cpxTagInPlace(cpxObjectKind kind, void *object);
bool cpxHasInPlaceTag(cpxObjectKind kind, const void *object);

/// Whether it is a body that was freed or destroyed, and is kept removed for the shapes and joints
/// that still refer to it. False for NULL.
bool cpxIsFreedBody(const cpxTracked *tracked);

// directory.c

/// Any world's next record at an address, which is not read; the first for a NULL `previous`. With
/// a `space`, only that one's.
cpxTracked *cpxDirectoryNext(const void *object, const cpSpace *space, const cpxTracked *previous);

/// The same for a live object.
cpxTracked *cpxNextRecord(cpxObjectKind kind, const void *object, const cpxTracked *previous);

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define CPX_EACH_RECORD(tracked, kind, object)                               \
    for (cpxTracked *tracked = cpxNextRecord(kind, object, NULL); (tracked); \
         (tracked) = cpxNextRecord(kind, object, tracked))
// NOLINTEND(bugprone-macro-parentheses)

/// Remembers a block from cp*Alloc, and returns it. Taking it says whether it was remembered.
void *cpxNoteAllocated(void *block);
bool cpxTakeAllocated(const void *block);

// heard.c

/// Says that the world was made by a file that has redirect.h.
void cpxTrackerHearCalls(cpxTracker *tracker);
bool cpxTrackerHearsCalls(const cpxTracker *tracker);

/// Whether it is static or asleep.
bool cpxBodyIsResting(const cpBody *body);

/// Has the next frame compare the object with its image, even if it sleeps or is sealed.
void cpxTrackerNoteEdit(cpxTracked *tracked);

/// Reindexes a shape, or a body's shapes: now, or when the running step or query ends.
void cpxTrackerReindex(cpxTracked *tracked);

/// Wakes a body, or if it is static the sleepers that touch it or are joined to it.
void cpxTrackerWakeAround(cpxTracker *tracker, cpBody *body);
void cpxTrackerWakeAll(cpxTracker *tracker);

/// cpBodySleepWithGroup, with all that the body touches or is joined to, since Chipmunk cannot
/// keep those apart. If one of them is kinematic, all stay awake.
void cpxSleepWithNeighbours(cpBody *body, cpBody *group);

/// cpSpaceEachBody for a `func` that may wake bodies. False, having done nothing, if none sleeps or
/// memory ran out.
bool cpxTrackerEachBody(cpxTracker *tracker, cpSpaceBodyIteratorFunc func, void *data);

/// Sets `staysRecorded` on an object and on the bodies that it is on, unless one is made in place.
void cpxTrackerKeepRecording(cpxTracked *tracked);

/// False for an object with no record.
bool cpxIsHashedWhenOut(const cpxTracker *tracker, const void *object);

/// After cpShapeSetBody.
void cpxTrackerNoteNewBody(cpxTracked *shape);

/// cpxTrackerRemove for an object that the game has freed. A body's shapes and joints leave the
/// space, and are still their owner's to free or reuse.
void cpxTrackerRemoveFreed(cpxTracked *tracked);
bool cpxIsOnFreedBody(const cpxTracked *tracked);

/// Why the frames that had an object can no longer be restored.
typedef enum cpxLoss {
    CPX_LOSS_UNHEARD,
    CPX_LOSS_USER_DATA,
    CPX_LOSS_DESTROYED,
    CPX_LOSS_REUSED,
    CPX_LOSS_MOVED,
    CPX_LOSS_STATIC_EDIT
} cpxLoss;

/// Whether a kept frame or a snapshot has it.
bool cpxIsInFrames(const cpxTracked *tracked);

/// Has the next catch-up end the history and the snapshots, if they have the object.
void cpxEndFramesWith(const cpxTracked *tracked, cpxLoss reason);

/// The same, and the object is the game's again with no record and no RELEASED.
void cpxTrackerCutOff(cpxTracked *tracked, cpxLoss reason);

/// The cause of the last loss, with its remedy.
const char *cpxTrackerWhyLost(const cpxTracker *tracker);

/// True, once, if a call that was heard has caused a loss.
bool cpxTrackerTakeHeardLoss(cpxTracker *tracker);

#endif
