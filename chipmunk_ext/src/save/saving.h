// A save as it is written: the writer, and what turns pointers and functions into references.
#ifndef CPX_SAVE_SAVING_H
#define CPX_SAVE_SAVING_H

#include "../base/map.h"
#include "../base/sort.h"
#include "../format/rows.h"
#include "save.h"

#include <chipmunk_ext/save.h>

/// A bit for each cpxFuncRole. C cannot tell a function's type from its address, so its roles say
/// where a file may put it.
typedef unsigned cpxRoles;

/// A function with several names has its roles under the first.
typedef struct cpxNamedFunc {
    char *name;
    cpxAnyFunc func;
    cpxRoles roles;
} cpxNamedFunc;

/// The function's first name, or NULL.
cpxNamedFunc *cpxFindFunc(const cpxNamedFuncs *funcs, cpxAnyFunc func);

/// Fails unless the game named the function in that role. `row` is for the message.
bool cpxCheckRole(cpxRows *rows, const void *row, const cpxNamedFunc *named, cpxFuncRole role);

static inline uint64_t cpxLooseSeries(cpxObjectKind kind) {
    return CPX_SERIES_LOOSE_BODY + (uint64_t)kind - CPX_OBJECT_BODY;
}

/// An object that the tracker has no id for: a loose one, or a belt.
typedef struct cpxMention {
    void *object;
    uint64_t id;
    cpxObjectKind kind;
} cpxMention;

typedef struct cpxNamedMemory {
    uintptr_t start, last;
    size_t row; ///< Among the game's values.
} cpxNamedMemory;

/// User data below this is a number, and not a pointer.
enum { CPX_LEAST_ADDRESS = 0x10000 };

typedef struct cpxSaving {
    cpxWriter writer;
    cpxWorld *world;
    cpxTracker *tracker;
    cpxNamedFuncs *funcs;
    CPX_ARRAY(cpxMention) mentions;
    cpxMap mentioned; ///< By address: 1 + the index of each.
    uint64_t looseCounts[CPX_OBJECT_CONSTRAINT + 1];
    CPX_ARRAY(cpxNamedMemory) memory;
    cpxKeyedArray reaches; ///< By start: of the memory up to there, that which reaches farthest.

    // Scratch.
    cpxKeyedArray sorted;
    CPX_ARRAY(cpFloat) floats;
    CPX_ARRAY(uint64_t) numbers;
} cpxSaving;

/// Makes a belt known by its address.
void cpxRegisterForSave(cpxSaving *saving, cpxObjectKind kind, void *object, uint64_t id);

/// The id of an object that was introduced, or of a live body, shape or joint. One that is in no
/// space is numbered now, and will be saved. 0 for NULL, or one that is destroyed or not the
/// world's.
uint64_t cpxMentionObject(cpxSaving *saving, cpxObjectKind kind, void *object);

/// All memory is named, and then sorted, before the first reference is made.
void cpxNameMemory(cpxSaving *saving, const void *memory, size_t size, size_t row);
void cpxSortMemory(cpxSaving *saving);

/// Each gives what makes the writer fail, if there is no reference or name.
cpxReference cpxReferToData(cpxSaving *saving, void *data);
cpxReference cpxReferToLabel(cpxSaving *saving, uintptr_t label);
cpxSlice cpxNameOfFunc(cpxSaving *saving, const void *row, cpxAnyFunc func, cpxFuncRole role);

/// Belts are registered before the archive function runs, since it may refer to them.
void cpxRegisterBelts(cpxBelts *belts, cpxSaving *saving);

void cpxSaveTimers(cpxTimers *timers, cpxSaving *saving);
void cpxSaveBelts(cpxBelts *belts, cpxSaving *saving);
void cpxSaveMoves(cpxMoves *moves, cpxSaving *saving);
void cpxSaveTrails(cpxTrails *trails, cpxSaving *saving);
void cpxSaveLocalTime(cpxLocalTime *local, cpxSaving *saving);

/// Writes the space and all that is in it, after a scan, and then the loose objects. So it comes
/// after all else that may mention those.
void cpxSaveSpace(cpxSaving *saving);

/// Has the world remember which objects are in the save that was just written. False if memory ran
/// out.
bool cpxNoteSave(const cpxSaving *saving, uint64_t checksum);

void cpxSavingFree(cpxSaving *saving);

// known.c

/// Begins the notes of a save, and makes room for them all. False if memory ran out.
bool cpxBeginNotingSave(cpxWorld *world, uint64_t checksum);
void cpxNoteSavedEntry(cpxWorld *world, cpxEntry *entry, uint64_t id);

/// Fills an empty map with those of a save's objects that the ledger still has, by their ids in it.
/// A checksum can be forged, so check each against its row. False if memory ran out.
bool cpxFindSavedEntries(const cpxWorld *world, uint64_t checksum, cpxMap *byId);

#endif
