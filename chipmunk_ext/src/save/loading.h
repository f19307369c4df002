// A save as it is loaded. First everything is read, checked and made, apart from the world, and any
// of that may fail. Then it takes the place of what the world has, which cannot. save.c has the
// order.
#ifndef CPX_SAVE_LOADING_H
#define CPX_SAVE_LOADING_H

#include "save.h"
#include "saving.h"

/// An object of the save's.
typedef struct cpxLoadedObject {
    uint64_t id;
    void *object;    ///< NULL for a part that is dropped.
    cpxEntry *entry; ///< Its own once it has one, or its original's.
    cpxObjectKind kind;
    bool isLoose, isPart;
    bool isKept; ///< Its original is alive, and takes its state.
    bool isImmune;
    bool hasRow, isHashedWhenOut;
    bool isSealed, wasSealed;                 ///< Of a body: in the save, and before the load.
    uint8_t registration, formerRegistration; ///< The same for its cpxRegistration.
    bool isUsed;                   ///< A body that something in the space is attached to.
    uint8_t listings;              ///< Of a joint: a bit for each of its bodies that lists it.
    size_t firstJoint, jointCount; ///< Of a body: its list, among the loading's `jointIds`.
} cpxLoadedObject;

/// A pointer that is to be set once what it refers to has an address.
typedef struct cpxFixup {
    cpxReference reference;
    void *slot;
    size_t next; ///< 1 + the index of the next into the same memory, or 0.
} cpxFixup;

/// One for each of the game's values.
typedef struct cpxMemoryName {
    bool isMemory;
    bool isNamed; ///< Again, by the archive function of the load.
    const uint8_t *start;
    size_t size;
    size_t firstFixup;
} cpxMemoryName;

typedef struct cpxStagedSpace cpxStagedSpace;

typedef struct cpxKeptObject cpxKeptObject;

typedef struct cpxLoading {
    cpxReader reader;
    cpxWorld *world;
    cpxTracker *tracker;
    cpxNamedFuncs *funcs;
    bool isLenient;
    cpxFrame frame;
    double dt; ///< The save's.
    CPX_ARRAY(cpxLoadedObject) arrivals;
    cpxMap byId; ///< 1 + the index of each.
    CPX_ARRAY(cpxFixup) fixups;
    CPX_ARRAY(cpxMemoryName) memory;
    CPX_ARRAY(uint64_t) jointIds;
    cpxStagedSpace *staged;
    cpxMap originals; ///< The ledger's entries that the save was made from, by id.
    CPX_ARRAY(cpxKeptObject) kept;
    cpxKeyedArray copies; ///< Their indexes, by the addresses of their copies.
    cpxMap orphans;       ///< User data that no object has any more.
} cpxLoading;

/// Adds an object, unless its id is taken or is not of its kind. `row` is for the message. The
/// result, or NULL after a failure, lasts until the next call.
cpxLoadedObject *cpxAddLoadedObject(cpxLoading *loading, const void *row, uint64_t id,
                                    cpxObjectKind kind, void *object);

/// NULL if the save has no such object. CPX_OBJECT_NONE stands for any kind.
cpxLoadedObject *cpxFindLoadedObject(const cpxLoading *loading, uint64_t id, cpxObjectKind kind);

/// Says that the rows with those ids are of a belt's part, which the belt has made and owns until
/// the load is certain. With no `shape` the rows are dropped; with ids of 0, it enters the space as
/// a new object. `original` is NULL, or a live part that is to take its state.
bool cpxAddPart(cpxLoading *loading, const void *row, uint64_t shapeId, uint64_t bodyId,
                cpShape *shape, cpShape *original);

/// The function with that name, or `otherwise` for an empty name, a lenient load or a failure.
cpxAnyFunc cpxFuncOfName(cpxLoading *loading, const void *row, cpxSlice name, cpxFuncRole role,
                         cpxAnyFunc otherwise);

/// `slot` is a pointer, a group or a collision type that is now 0, at its final address.
void cpxFixLater(cpxLoading *loading, cpxReference reference, void *slot);

/// The same for the user data, collision type and group of a part that has no row.
void cpxFixNewPartLater(cpxLoading *loading, cpShape *part, cpxReference userData,
                        cpxReference collisionType, cpxReference group);

/// Once every object has arrived. Fails if it refers to nothing.
bool cpxCheckReference(cpxLoading *loading, cpxReference reference);

/// For one that was checked. Memory that has not been named yet gives 0.
uintptr_t cpxFollowReference(cpxLoading *loading, cpxReference reference);

/// The game has named the memory of that row again.
void cpxPointIntoMemory(cpxLoading *loading, size_t row, const void *memory, size_t size);

/// Whether some pointer into the memory of that row is still NULL.
bool cpxHasNullInto(const cpxLoading *loading, size_t row);

// kept.c

/// Says that the `size` bytes of `copy`, which the load has made, are to end up in `original`,
/// which is of the same class and has `entry`.
void cpxKeepObject(cpxLoading *loading, cpxLoadedObject *loaded, cpxEntry *entry, void *copy,
                   void *original, size_t size);

/// Once the space is cleared: points everything at the originals, and moves Chipmunk's objects into
/// theirs. Timers and belts move their own.
void cpxMoveCopies(cpxLoading *loading);

/// After that, where an address inside a copy has gone. Any other stays as it is.
void *cpxFinalAddress(const cpxLoading *loading, void *address);

/// After a load that stands: the user data that it replaced will be RELEASED.
void cpxReleaseReplacedData(cpxLoading *loading);

/// Bracket the undoing of one that does not. The game hears only of the user data that its archive
/// function gave out, and not of objects that it may never have seen.
void cpxTakeBackData(cpxLoading *loading);
void cpxReleaseLoadedData(cpxLoading *loading);

void cpxDropUnusedStandIns(cpxLoading *loading);

// The stages, in order.

/// Each reads its tables, and makes what they describe without putting it in play.
void cpxPrepareTimers(cpxTimers *timers, cpxLoading *loading);
void cpxPrepareBelts(cpxBelts *belts, cpxLoading *loading);
void cpxPrepareMoves(cpxMoves *moves, cpxLoading *loading);
void cpxPrepareTrails(cpxTrails *trails, cpxLoading *loading);
void cpxPrepareLocalTime(cpxLocalTime *local, cpxLoading *loading);

/// Reads and checks the space and Chipmunk's objects, and makes all the room that they need. The
/// world has caught up.
bool cpxPrepareSpace(cpxLoading *loading);

/// After any failure, in this order, since the belts free their parts.
void cpxAbandonSpace(cpxLoading *loading);
void cpxAbandonTimers(cpxTimers *timers);
void cpxAbandonBelts(cpxBelts *belts);

/// Destroys all that the tracker knows but the static body, with no callback.
void cpxClearSpace(cpxLoading *loading);

/// The space is empty, and the frame number is the save's. They call no callback.
void cpxLoadTimers(cpxTimers *timers, const cpxLoading *loading);
void cpxLoadBelts(cpxBelts *belts, const cpxLoading *loading);
void cpxLoadTrails(cpxTrails *trails);

/// Parts have been put in their places by now.
void cpxFillSpace(cpxLoading *loading);

/// After the archive function, which may have named what contacts refer to.
void cpxFinishSpace(cpxLoading *loading);

/// For a load that is undone: gives bodies back their seals and registrations, which do not rewind.
void cpxUndoMarks(const cpxLoading *loading);

/// For one that stands. The game hears of no body that was never added, so it may free one at once.
void cpxForgetUnusedBodies(cpxTracker *tracker);

void cpxLoadingFree(cpxLoading *loading);

// archive.c: the game's part in a save: the values that its archive function describes.

typedef struct cpxValue cpxValue;

/// A save's values, as they wait for the archive function.
typedef struct cpxValues {
    CPX_ARRAY(cpxValue) all;
    /// The first of each name counts, in `index[1]`, how many were asked for.
    cpxKeyedArray byName;
} cpxValues;

/// Runs the archive function, if there is one, and writes what it describes.
void cpxSaveValues(cpxWorld *world, cpxSaving *saving);

/// Before the space is prepared, and after.
void cpxReadValues(cpxValues *values, cpxLoading *loading);
void cpxCheckValues(const cpxValues *values, cpxLoading *loading);

/// Runs the archive function on a world that has been loaded, which may fail the load.
void cpxLoadValues(cpxWorld *world, cpxValues *values, cpxLoading *loading);

/// Whether the save has any that are more than the names of memory.
bool cpxHasGameData(const cpxValues *values);

/// Mixes what the archive function describes into `hashes`.
void cpxHashValues(cpxWorld *world, cpxHashes *hashes);

void cpxValuesFree(cpxValues *values);

#endif
