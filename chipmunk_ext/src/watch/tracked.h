// What the watch knows of each body, shape and constraint.
#ifndef CPX_TRACKED_H
#define CPX_TRACKED_H

#include "watch.h"

typedef struct cpxJointLayout cpxJointLayout;

typedef enum cpxRegistration { CPX_UNDECIDED, CPX_REGISTERED, CPX_UNREGISTERED } cpxRegistration;

/// The ledger entry of a Chipmunk object. In play means in the space. Aside means removed or, for a
/// rogue, used by a joint or shape without ever having been added.
typedef struct cpxTracked {
    cpxEntry entry;
    cpxWatch *watch;
    uint32_t epoch;     ///< The last census that saw it.
    uint32_t asideSlot; ///< Its index in the engine's `aside`.
    union {
        struct {
            uint32_t shapeCount; ///< Of its shapes in the broadphase.
            uint32_t jointCount; ///< When it fell asleep.
            uint32_t stride;     ///< Its index in the engine's strides.
        } body;
        struct {
            uint32_t proxy, id;
            bool isFiled;
            size_t file; ///< Its offset in the engine's `statics`.
        } shape;
        struct {
            const cpxJointLayout *layout; ///< NULL for a custom class.
            const cpBody *a, *b;
            uint32_t listedEpoch; ///< The last census that saw it among the awake constraints.
        } joint;
    } as;
    uint32_t queued; ///< How many queued calls name it; `intent` is its place after the last.
    uint8_t kind, intent, registration;
    bool isOwned : 1, isPart : 1, isDestroyed : 1, isCustom : 1;
    bool wasAdded : 1; ///< It has been in the space, so the game hears when it is released.
    bool isRogue : 1;
    bool isPinned : 1;   ///< Frames or removed objects need this body even out of the space.
    bool isExpected : 1; ///< Each census must see it. Sleepers and shapes are exempt.
    bool isMissing : 1;  ///< It left the space behind the world's back, and may have been freed.
    bool isIndexed : 1, isResting : 1; ///< For a shape.
    bool isStirred : 1;                ///< For a body: in the engine's `stirred`.
    bool hasMoved : 1;                 ///< For a body: the last restore changed its pose or type.
} cpxTracked;

/// `entry` as a record, or NULL if it is NULL, another kind of entry or has lost its object.
cpxTracked *cpxAsTracked(cpxEntry *entry);

/// Cuts a record off from its object, which left the space behind the world's back.
void cpxLose(cpxTracked *tracked);

/// The record for an address, which is not read. It may be that of a freed predecessor.
cpxTracked *cpxWatchFind(const cpxWatch *watch, const void *object);

/// The record for an object that is known to be alive, or NULL.
cpxTracked *cpxWatchIdentify(cpxWatch *watch, cpxObjectKind kind, void *object);

/// The same, made if there is none, and in play if the object is in the space. NULL if memory ran
/// out.
cpxTracked *cpxWatchTrack(cpxWatch *watch, cpxObjectKind kind, void *object);

/// The same for the body of a shape, which is a rogue if it is not in the space.
cpxTracked *cpxTrackRogue(cpxWatch *watch, cpBody *body);

cpSpace *cpxObjectSpace(cpxObjectKind kind, const void *object);
bool cpxWatchIsCustom(const cpxWatch *watch, cpxObjectKind kind, const void *object);

/// Whether some world is keeping an object that is in no space.
bool cpxObjectIsKept(cpxObjectKind kind, const void *object);

/// Marks an object that is in no space as kept by this world.
void cpxWatchKeep(cpxTracked *tracked);

/// Adds an object to the space, or takes it out if it is in and puts it in `place`. Removing a
/// shape runs separate callbacks. A body's attachments must be out first.
void cpxWatchAdd(cpxTracked *tracked);
void cpxWatchRemove(cpxTracked *tracked, cpxPlace place);

/// The same for an object that may have no record. Returns the record, or NULL if there was no
/// memory for one; the object is out either way.
cpxTracked *cpxWatchTakeOut(cpxWatch *watch, cpxObjectKind kind, void *object, cpxPlace place);

typedef void (*cpxAttachmentFunc)(void *context, cpxObjectKind kind, void *object);

/// Visits the constraints and then the shapes that `body` has in the space.
void cpxBodyEachAttachment(cpBody *body, cpxAttachmentFunc func, void *context);

/// Visits those that were removed and belong to the world.
void cpxWatchEachAside(cpxWatch *watch, const cpBody *body, cpxAttachmentFunc func, void *context);

/// The registration that bodies get from now on.
void cpxWatchSetRegistration(cpxWatch *watch, cpxRegistration registration);

#endif
