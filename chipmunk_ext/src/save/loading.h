// A save as it is loaded. First everything is read, checked and made, apart from the world, and any
// of that may fail. Then the new objects take the place of the old, which cannot.
#ifndef CPX_SAVE_LOADING_H
#define CPX_SAVE_LOADING_H

#include "save.h"
#include "saving.h"

/// An object of the save's.
typedef struct cpxLoadedObject {
    uint64_t id;
    void *object;        ///< NULL for a part that is dropped.
    cpxTracked *tracked; ///< Once all is checked.
    cpxObjectKind kind;
    bool isLoose, isPart;
    bool hasRow;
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
    bool isMissed; ///< Some reference into it could not be followed.
    const uint8_t *start;
    size_t size;
    size_t firstFixup;
} cpxMemoryName;

typedef struct cpxStagedSpace cpxStagedSpace;

typedef struct cpxLoading {
    cpxReader reader;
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
} cpxLoading;

/// Adds an object, unless its id is taken or is not of its kind. `row` is for the message. The
/// result, or NULL after a failure, lasts until the next call.
cpxLoadedObject *cpxAddLoadedObject(cpxLoading *loading, const void *row, uint64_t id,
                                    cpxObjectKind kind, void *object);

/// NULL if the save has no such object. CPX_OBJECT_NONE stands for any kind.
cpxLoadedObject *cpxFindLoadedObject(const cpxLoading *loading, uint64_t id, cpxObjectKind kind);

/// Says that the rows with those ids are of a belt's part, which the belt has made and owns until
/// the load is certain. With no `shape` the rows are dropped; with ids of 0, it enters the space as
/// a new object.
bool cpxAddPart(cpxLoading *loading, const void *row, uint64_t shapeId, uint64_t bodyId,
                cpShape *shape);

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

// The stages, in order.

/// Each reads its tables, and makes what they describe without putting it in play.
void cpxPrepareTimers(cpxTimers *timers, cpxLoading *loading);
void cpxPrepareBelts(cpxBelts *belts, cpxLoading *loading);
void cpxPrepareMoves(cpxMoves *moves, cpxLoading *loading);

/// Reads and checks the space and Chipmunk's objects, and makes all the room that they need. The
/// world has caught up.
bool cpxPrepareSpace(cpxLoading *loading);

/// After any failure, in this order, since the belts free their parts.
void cpxAbandonSpace(cpxLoading *loading);
void cpxAbandonTimers(cpxTimers *timers);
void cpxAbandonBelts(cpxBelts *belts);

/// Destroys all that the tracker knows but the static body, with no callback. No frame may be kept.
void cpxClearSpace(cpxLoading *loading);

/// The space is empty, and the frame number is the save's. They call no callback.
void cpxLoadTimers(cpxTimers *timers);
void cpxLoadBelts(cpxBelts *belts);

/// Parts have been put in their places by now.
void cpxFillSpace(cpxLoading *loading);

/// After the archive function, which may have named what contacts refer to.
void cpxFinishSpace(cpxLoading *loading);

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

/// Runs the archive function on a world that has been loaded, and warns of what it left.
void cpxLoadValues(cpxWorld *world, cpxValues *values, cpxLoading *loading, const char *caller);

/// Mixes what the archive function describes into `hashes`.
void cpxHashValues(cpxWorld *world, cpxHashes *hashes);

void cpxValuesFree(cpxValues *values);

#endif
