// Trails: queues of poses that belong to bodies. A body leaves one behind it, and a ghost follows
// one that was laid ahead of it.
//
// The poses are kept in linked pages, each a ledger entry of its own, so that a frame records only
// the page that it added to, however long the trail is.
#ifndef CPX_WORLD_TRAILS_H
#define CPX_WORLD_TRAILS_H

#include "../base/map.h"
#include "../base/sort.h"
#include "../physics/bodies.h"
#include "world.h"

enum { CPX_LONGEST_TRAIL = 1000000, CPX_PAGE_POSES = 64 };

typedef enum cpxTrailKind { CPX_TRAIL_BEHIND, CPX_TRAIL_OF_GHOST } cpxTrailKind;

typedef struct cpxTrailPage cpxTrailPage;

typedef struct cpxPageState {
    _Alignas(8) cpxTrailPage *older, *newer;
    cpxPose poses[CPX_PAGE_POSES];
} cpxPageState;

struct cpxTrailPage {
    cpxEntry entry;
    cpxPageState state, image;
};

typedef struct cpxRecall {
    double speed, maxForce; ///< The body is being recalled while `maxForce` is above 0.
    double ago;             ///< The place on the trail that it should be at.
    /// The last step's pull, along x and y and turning, from which the solver starts the next.
    double impulse[3];
    uint64_t hasBegun;
} cpxRecall;

typedef struct cpxTrailState {
    _Alignas(8) uint64_t body; ///< Its id, which no later body shares.
    cpxRecall recall;
    uint32_t kind, limit, count;
    uint32_t start; ///< The oldest pose's index in its page.
    cpxTrailPage *oldest, *newest;
    cpxTrailPage *spare; ///< One that has emptied, so that a full trail allocates nothing.
    uintptr_t unused;    ///< In place of padding where pointers have 32 bits.
} cpxTrailState;

typedef struct cpxTrail {
    cpxEntry entry;
    cpxTrails *trails;
    uint32_t slot; ///< Among those in play.
    cpxTrailState state, image;
} cpxTrail;

struct cpxTrails {
    cpxWorld *world;
    size_t count;                 ///< With those that only a rewind can bring back.
    CPX_ARRAY(cpxTrail *) inPlay; ///< In no order.
    cpxMap byKey;                 ///< The same, by body and kind.
    cpxKeyedArray sorted;         ///< The same in order of key, if `isSorted`.
    bool isSorted;
    bool isOutOfMemory;             ///< The last frame lacks a pose or a move.
    cpxPulls pulls;                 ///< For the step of physics that is running.
    CPX_ARRAY(cpxTrail *) arriving; ///< Those of a load that may still fail.
};

// trails.c

/// Sets the world's `trails`. False if memory ran out.
bool cpxAddTrails(cpxWorld *world);

/// Comes after the ledger is freed. NULL is ignored.
void cpxTrailsFree(cpxTrails *trails);

/// Adds each body's pose to its trail.
void cpxTrailsEndFrame(cpxTrails *trails);

void cpxTrailsDigest(cpxTrails *trails, cpxDigest *digest);

/// Those in play, in an order that every run shares. Ending one leaves the list as it is.
const cpxKeyedArray *cpxTrailsInOrder(cpxTrails *trails);

/// NULL if there is none.
cpxTrail *cpxFindTrail(const cpxTrails *trails, uint64_t body, cpxTrailKind kind);
cpxTrail *cpxTrailOfBody(const cpxWorld *world, const cpBody *body);

/// An empty trail that is not in play, or NULL if memory ran out. Unless it is entered, the next
/// step's end frees it.
cpxTrail *cpxTrailNew(cpxTrails *trails, uint64_t body, cpxTrailKind kind, uint32_t limit);

/// Puts it in play, in place of any that its body had of that kind.
void cpxTrailEnter(cpxTrail *trail);
void cpxTrailEnd(cpxTrail *trail);

/// NULL if it has left the space.
cpBody *cpxTrailBody(const cpxTrail *trail);

/// Whether it takes part in the running step. In one of winding, only an immune body's does.
bool cpxTrailIsRunning(const cpxTrail *trail);

/// Adds a newest pose, and drops the oldest if it is full. False if memory ran out.
bool cpxTrailPush(cpxTrail *trail, cpxPose pose);
void cpxTrailDropOldest(cpxTrail *trail);
void cpxTrailDropNewest(cpxTrail *trail);

/// The pose that far from the newest, or the oldest if there are fewer. It has at least one.
cpxPose cpxTrailPoseAt(const cpxTrail *trail, double ago);

/// Visits the poses from the oldest on.
typedef void (*cpxPoseFunc)(cpxPose pose, void *context);
void cpxTrailEachPose(const cpxTrail *trail, cpxPoseFunc func, void *context);

/// Fails unless `body` is the game's, and in the world's space. Otherwise sets `*id`.
cpxStatus cpxCheckTrailBody(cpxWorld *world, cpBody *body, uint64_t *id, const char *caller);

// recall.c

/// Asks for each ghost's next move.
void cpxGhostsBeginFrame(cpxTrails *trails);

/// Lists the recalled bodies and wakes them, so that local time then gives each its scale.
void cpxRecallsWake(cpxTrails *trails);

/// Bracket each step of the physics: tell it how to pull the recalled bodies, and let go of those
/// that have arrived.
void cpxRecallsPull(cpxTrails *trails, double seconds);
void cpxRecallsFinish(cpxTrails *trails);

#endif
