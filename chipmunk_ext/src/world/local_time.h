// The state of local time: bodies' scales, zones, and the timers that run on a body's time. What it
// does to a step is in physics/slowed.c.
#ifndef CPX_WORLD_LOCAL_TIME_H
#define CPX_WORLD_LOCAL_TIME_H

#include "../base/sort.h"
#include "world.h"

typedef enum cpxLocalKind {
    CPX_LOCAL_BODY,
    CPX_LOCAL_ZONE,
    CPX_LOCAL_CLOCK,
    CPX_LOCAL_KINDS
} cpxLocalKind;

/// Objects are named by their ids, so a record cannot dangle. One whose object has gone is dropped
/// by the next step. Members that its kind does not use are zeros.
typedef struct cpxLocalState {
    uint64_t id;       ///< Of the body, the sensor or the timer.
    uint64_t kind;     ///< A cpxLocalKind.
    uint64_t clock;    ///< The id of a timer's body.
    double scale;      ///< As the game set it, for a body or a zone.
    double edge;       ///< A zone's.
    double applied;    ///< The scale that a body's velocity is at.
    double x, y, spin; ///< A frozen or kinematic body's velocity, in its own time.
} cpxLocalState;

/// Each is an entry in the ledger, so a frame costs only the bodies whose scales changed in it.
typedef struct cpxLocalRecord {
    cpxEntry entry;
    cpxLocalTime *owner;
    uint32_t liveSlot;
    cpxLocalState state, image;
} cpxLocalRecord;

typedef CPX_ARRAY(cpxLocalRecord *) cpxLocalRecords;

struct cpxLocalTime {
    cpxWorld *world;
    cpxSlow *slow; ///< The physics' own.
    cpxMap byId;
    cpxLocalRecords live[CPX_LOCAL_KINDS]; ///< In no order.
    cpxLocalRecords spares;   ///< Released, and kept so that crossing a zone allocates nothing.
    cpxLocalRecords arriving; ///< Those of a load that may still fail.
    size_t recordCount;       ///< Every array here has room for this many.
    cpxKeyedArray sorted;     ///< Scratch.
};

/// In units or radians a second. A float holds its square.
#define CPX_MOST_HELD_VELOCITY 1e15

static inline bool cpxIsTimeScale(double scale) {
    return scale == 0 || (scale >= CPX_LEAST_SCALE && scale <= 1);
}

/// Sets the world's `localTime`. False if memory ran out.
bool cpxAddLocalTime(cpxWorld *world);

/// Comes after the ledger is freed. NULL is ignored.
void cpxLocalTimeFree(cpxLocalTime *local);

/// The frame number has risen: holds back each timer by the time that its body will not have.
void cpxLocalTimeDelayTimers(cpxLocalTime *local);

/// Bracket each step of the physics: hand it the zones and the slowed bodies, and take back the
/// scales that it leaves them at.
void cpxLocalTimeBeginStep(cpxLocalTime *local, double seconds);
void cpxLocalTimeEndStep(cpxLocalTime *local);

/// In a step of the physics, the scale that the body's velocity is at.
static inline cpFloat cpxScaleOfCargo(const cpxWorld *world, const cpBody *body) {
    return cpxScaleInStep(world->localTime->slow, body);
}

/// The records of one kind by id, until the next call.
const cpxKeyedArray *cpxSortLocalRecords(cpxLocalTime *local, cpxLocalKind kind);

void cpxLocalTimeDigest(cpxLocalTime *local, cpxDigest *digest);

/// For a body in the space that keeps its velocity through a seek: the scale that the velocity is
/// at must stay with it, or the next step would scale it a second time.
cpxLocalState cpxLocalTimeCarry(cpxLocalTime *local, cpBody *body);
void cpxLocalTimePutBack(cpxLocalTime *local, cpBody *body, cpxLocalState carried);

typedef enum cpxStopped { CPX_STOPPED_MOVING, CPX_STOPPED_TURNING } cpxStopped;

/// A frozen body shows no velocity to set to zero, so this clears the one that it would leave with.
void cpxLocalTimeStop(cpxLocalTime *local, const cpBody *body, uint64_t id, cpxStopped stopped);

/// The body that had this id has been removed, and takes with it the velocity of its own time.
void cpxLocalTimeLeave(cpxLocalTime *local, cpBody *body, uint64_t id);

/// Follows the restore of a compact frame, whose zeros have lost their signs.
void cpxLocalTimeSignFrozen(cpxLocalTime *local);

/// Makes, changes or drops the record with that id. False if memory ran out.
bool cpxLocalTimeStore(cpxLocalTime *local, const cpxLocalState *state);

/// Keeps a record for a load. False if memory ran out.
bool cpxLocalTimeAddArriving(cpxLocalTime *local, cpxLocalState state);

/// Replaces all records with those of the load, or discards those.
void cpxLocalTimeTakeArriving(cpxLocalTime *local);
void cpxLocalTimeDropArriving(cpxLocalTime *local);

#endif
