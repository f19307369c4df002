// A baseline: a plain copy of every body, shape and joint, taken when a step ends. Comparing with
// it before the next step shows what the game did in between, even by calls that nobody heard.
//
// Only the ledger's watched entries are copied and compared. An object whose next change is sure to
// be announced, as a sleeper's is, leaves that list and keeps its copy, and so costs a step
// nothing.
#ifndef CPX_TRACK_BASELINE_H
#define CPX_TRACK_BASELINE_H

#include "../base/map.h"
#include "../format/wire.h"
#include "tracker.h"

/// How a world differs from its baseline, from least to most.
typedef enum cpxEditKind {
    CPX_EDIT_NONE,
    CPX_EDIT_NUMBERS, ///< Only in numbers that games set all the time, as a velocity or a force.
    CPX_EDIT_OTHER,   ///< In any other way.
    CPX_EDIT_UNKNOWN  ///< The baseline is of no use: memory ran out, or the physics has run since.
} cpxEditKind;

/// All zeros is one of no use.
typedef struct cpxBaseline {
    CPX_ARRAY(struct cpxObjectCopy *) objects; ///< By the ledger's id, or NULL.
    cpxBytes space;
    cpxBytes lists[4]; ///< The space's arrays of bodies, joints and sleeping groups.
    CPX_ARRAY(struct cpxContactData) contacts;
    uint64_t motionHash; ///< Of the awake bodies. It is much cheaper than the world's hash.
    bool isWhole;
    bool trustsSetters; ///< As the tracker did when it was taken.
} cpxBaseline;

/// Comes after a scan or a restore, as do all the calls below. A scan announces what has changed
/// since the last one, so after a restore alone all that is watched stays so.
void cpxBaselineTake(cpxBaseline *baseline, cpxTracker *tracker, bool isScanned);
void cpxBaselineFree(cpxBaseline *baseline);

/// For CPX_EDIT_NUMBERS, it replaces `out`, unless that is NULL, with their new values as
/// docs/format.md gives them.
cpxEditKind cpxBaselineCompare(const cpxBaseline *baseline, cpxTracker *tracker, cpxBytes *out);

/// Undoes edits that were found to be CPX_EDIT_NUMBERS.
void cpxBaselineRevert(const cpxBaseline *baseline, cpxTracker *tracker);

/// Sets numbers that may come from anyone. One that is out of range, or whose object is missing or
/// cannot take it, is passed over.
void cpxApplyNumbers(cpxTracker *tracker, cpxSlice edits);

/// What has happened to an object's motion, or for a shape to its contacts. The values are the
/// file's.
typedef enum cpxDisturbance {
    CPX_UNDISTURBED,
    CPX_IDLE_TIME_RESET, ///< A body that was woken, or kept awake, and no more.
    CPX_DISTURBED
} cpxDisturbance;

/// Objects in the space that are not CPX_UNDISTURBED. All zeros is none.
typedef struct cpxDisturbed {
    CPX_ARRAY(uint64_t) ids;
    cpxMap byId; ///< The cpxDisturbance of each.
} cpxDisturbed;

/// The first call for an id stands. False if memory ran out.
bool cpxDisturbedAdd(cpxDisturbed *disturbed, uint64_t id, cpxDisturbance disturbance);
void cpxDisturbedFree(cpxDisturbed *disturbed);

/// Adds those that are new or edited. False if memory ran out.
bool cpxBaselineFindDisturbed(const cpxBaseline *baseline, cpxTracker *tracker,
                              cpxDisturbed *disturbed);

#endif
