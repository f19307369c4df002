// A world. It owns one of each thing below, and loop/step.c says in which order they act.
#ifndef CPX_WORLD_WORLD_H
#define CPX_WORLD_WORLD_H

#include "../base/error.h"
#include "../track/frame.h"
#include "../track/setup.h"
#include "../track/tracked.h"
#include "clock.h"
#include "input.h"

#include <chipmunk_ext/chipmunk_ext.h>

typedef struct cpxBelts cpxBelts;
typedef struct cpxEvents cpxEvents;
typedef struct cpxKnownSaves cpxKnownSaves;
typedef struct cpxLocalTime cpxLocalTime;
typedef struct cpxImmunity cpxImmunity;
typedef struct cpxMoves cpxMoves;
typedef struct cpxStateBlock cpxStateBlock;
typedef struct cpxTimeline cpxTimeline;
typedef struct cpxTimers cpxTimers;
typedef struct cpxTrails cpxTrails;
typedef CPX_ARRAY(struct cpxNamedFunc) cpxNamedFuncs;

typedef enum cpxCallKind {
    CPX_CALL_WORLD, ///< One of the world's own, by which a body takes its shapes and joints along.
    CPX_CALL_ALONE, ///< cpSpaceAdd* or cpSpaceRemove*.
    CPX_CALL_FREED  ///< cp*Free.
} cpxCallKind;

/// The series of ids after the tracker's. Objects that are in no space have no id, so a save
/// numbers them in series of its own.
enum { CPX_SERIES_CONVEYOR = 5, CPX_SERIES_TIMER, CPX_SERIES_LOOSE_BODY };

/// A queued add, removal or destroy: `place` is where it takes the object.
typedef struct cpxCall {
    cpxTracked *tracked;
    cpxPlace place;
    cpxCallKind kind;
} cpxCall;

/// One of the game's step functions.
typedef struct cpxStepHook {
    cpxStepFunc func;
    void *data;
} cpxStepHook;

enum { CPX_REMEMBERED_WARNINGS = 128 };

/// Hashes of a warning that was printed: of all of it, and of its words without its numbers.
typedef struct cpxPrinted {
    uint32_t text, words;
} cpxPrinted;

/// All zeros is the default, which prints.
typedef struct cpxWarner {
    cpxWarningFunc func;
    void *data;
    bool isSet, isRunning;
    size_t printedCount;
    cpxPrinted printed[CPX_REMEMBERED_WARNINGS]; ///< A ring.
} cpxWarner;

/// A number that rewinds.
typedef struct cpxRewoundNumber {
    cpxEntry entry;
    uint64_t state, image;
} cpxRewoundNumber;

/// What the drop-in, which stands above the loop, hears of the worlds that it made.
typedef enum cpxWorldChange {
    CPX_WORLD_STEPPING,  ///< A step is about to begin. An error refuses it.
    CPX_WORLD_VERIFYING, ///< The same, for one that will be undone.
    CPX_WORLD_STEPPED,
    CPX_WORLD_RECORDED,   ///< Between steps.
    CPX_WORLD_GOING_BACK, ///< It has caught up, and is about to choose a frame.
    CPX_WORLD_SOUGHT,     ///< It is at a kept frame, but the game has not yet heard.
    CPX_WORLD_SOUGHT_SILENTLY,
    CPX_WORLD_JUMPED,   ///< By a load or a snapshot.
    CPX_WORLD_VISITING, ///< Its session is about to hash or save a past frame.
    CPX_WORLD_VISITED,
    CPX_WORLD_GOT_EMBEDDED, ///< An object in memory that rewinds is being added.
    CPX_WORLD_CLOSING
} cpxWorldChange;

/// The state of the drop-in's rand and random, and that of its drand48.
typedef struct cpxGenerators {
    uint64_t random, random48;
} cpxGenerators;

/// The drop-in's worlds, which move through time together. They share the root's memory and its
/// warning function, and a snapshot of one has them all.
typedef struct cpxGroup {
    cpxWorld *root;
    CPX_ARRAY(cpxWorld *) worlds; ///< The root, and then those whose spaces the game has now.
    cpxGenerators *generators;    ///< These and the clock are in each world's hash and saves.
    cpxFrame *ticks;
    cpxStatus (*observer)(cpxWorld *world, cpxWorldChange change);
    /// Comes just before a kept frame is restored. False if memory ran out.
    bool (*prepareSeek)(cpxWorld *world, cpxFrame frame);
    /// Hands an object to that space's world, with no loss of frames. False if it has not.
    bool (*transfer)(cpxTracked *tracked, const cpSpace *space);
    cpxMap drawn; ///< The set of bytes that the game has changed between ticks, as drawing does.
    /// Rises, and rewinds, with each tick before which the game left blocks made or freed.
    uint32_t heapShifts;
} cpxGroup;

/// What the game has freed at a moment when that was not safe.
typedef enum cpxWaitingFree {
    CPX_FREE_SNAPSHOTS = 1, ///< Each is marked.
    CPX_FREE_REPLAY = 2,
    CPX_FREE_SESSION = 4,
    CPX_FREE_HISTORY = 8,
    CPX_FREE_WORLD = 16
} cpxWaitingFree;

struct cpxWorld {
    cpSpace *space;
    double dt;
    cpxFrame frame;
    cpxClock clock;
    cpxSubsteps substeps;

    // All that rewinds has entries in the ledger. The tracker makes those of Chipmunk's objects.
    // A feature is made in loop/life.c, stepped in loop/step.c and loop/winding.c, and listed in
    // save/save.c and save/hash.c; moves.c is a short one to follow.
    cpxLedger ledger;
    cpxTracker *tracker;
    cpxSetup *setup; ///< What play has done to the handlers, step functions and time scale.
    cpxPace pace;
    cpxInputLog input;
    cpxRewoundNumber generator;
    /// Rises when a seek has carried what is immune into a frame. No step leads to the result.
    cpxRewoundNumber carries;
    cpxRewoundNumber discrete; ///< 1 if continuous collision is off.
    cpxTimers *timers;
    cpxBelts *belts;
    cpxMoves *moves;
    cpxTrails *trails;
    cpxLocalTime *localTime;
    CPX_ARRAY(cpxStateBlock *) blocks; ///< Of game memory, in order of address.
    cpxHeap *heaps;                    ///< The first of a list.

    // Each of these is there only once the game has asked for it.
    cpxHistory *history;
    CPX_ARRAY(cpxSnapshot *) snapshots;
    cpxKnownSaves *knownSaves;
    cpxEvents *events;
    cpxImmunity *immunity;
    cpxReplay *replay;
    cpxTimeline *timeline; ///< The replay's, unless that is a file of format 1.
    cpxSession *session;
    cpxGroup *group;

    // The game's functions.
    cpxStepHook preStep, update, postStep, immuneFunc;
    cpxObjectFunc objectFunc;
    cpxReporter reporter; ///< Passes the ledger's events on to `objectFunc`.
    cpxWarner warner;
    cpxArchiveFunc archiveFunc;
    void *archiveData;
    cpxNamedFuncs funcs;

    // The step that is running, or else the last one.
    bool isStepping;
    cpxStepKind stepKind;
    cpxStepHook runningUpdate; ///< As `update` was when the step began.
    CPX_ARRAY(void *) made;    ///< The objects that the game has made in it.
    cpxMap isMade;             ///< The same, by address.
    bool notesPoses;           ///< The picture will be drawn between this frame and the last.

    /// A replay that release 1.1 wrote is playing, so steps and hashes must be as they were there:
    /// with the system's maths, no continuous collision, and Chipmunk's calls left as they are.
    bool playsRelease1;

    /// Counts, by which a replay file notices that the world has jumped. A break is a jump to a
    /// state that steps did not lead to: a load, a snapshot, or a seek that is not exact.
    uint64_t restoreCount, breakCount;
    /// Calls of the game's event and object functions, after which a session looks for edits.
    uint64_t toldCount;

    /// The drop-in made it, so all of the game's memory rewinds, and its objects stay the game's.
    bool isDropin;
    bool isRetired; ///< The game has freed its space, which the drop-in keeps for past frames.
    bool isSilent;  ///< What becomes of it is no longer news, so it gives no warnings.
    bool keepsAllObjects; ///< As it closes, none that it owns goes back to the game.
    /// cpSpaceFree or cpSpaceDestroy, if the game has called it and it is waiting for the world.
    void (*endSpace)(cpSpace *space);
    /// cpxWorldFree, if that is waiting too. It is the loop's, so ending the space cannot name it.
    void (*endWorld)(cpxWorld *world);

    CPX_ARRAY(cpxCall) queue;
    unsigned waitingFrees; ///< A set of cpxWaitingFree.
    int callbackDepth;
    bool isFlushing, isClosing;
    bool isInMatch;     ///< It has a session, and the game's set-up is over.
    bool isReporting;   ///< The game's object function is running.
    bool hasJustLoaded; ///< No frame has been made since.
    bool hasWarnedOfRunaway, hasWarnedOfStrays;
};

static inline cpxStatus cpxTellGroup(cpxWorld *world, cpxWorldChange change) {
    return world->group ? world->group->observer(world, change) : CPX_OK;
}

/// Releases what nothing needs any longer, and tells the game.
void cpxWorldSweep(cpxWorld *world);

/// The root of its group, unless it has none or is the root.
static inline cpxWorld *cpxRootAbove(const cpxWorld *world) {
    return world->group && world->group->root != world ? world->group->root : NULL;
}

/// Whether a session takes its steps, as its own or as its root's.
static inline bool cpxIsInSession(const cpxWorld *world) {
    return world->session || (world->group && world->group->root->session);
}

// world.c. Each cpxRefuse function returns true, with the message set, if the call cannot go on.

bool cpxRefuseBadTimeStep(double dt, const char *caller);

/// `world` is NULL or being freed, so nothing may be created in it.
bool cpxRefuseClosedWorld(const cpxWorld *world, const char *caller);

bool cpxIsInCallback(const cpxWorld *world);
bool cpxRefuseInCallback(const cpxWorld *world, const char *caller);

/// In a callback, notes that `what` is to be freed when the running step is over, and returns true.
bool cpxPutOffFree(cpxWorld *world, cpxWaitingFree what);

/// While a session has the world, nothing else may change its frame.
bool cpxRefuseInSession(const cpxWorld *world, const char *caller);

/// No rollback could undo a change to which memory rewinds.
bool cpxRefuseMemoryInMatch(const cpxWorld *world, const char *caller);

/// Whether play has changed a collision handler or a step function, as of the present frame. No
/// save holds that, so such a frame can be reached only by playing the input that led to it. To
/// play from an earlier save again, load it and call cpxSetupReset.
static inline bool cpxPlayHasChangedFuncs(const cpxWorld *world) {
    return cpxSetupHasChangedFuncs(world->setup);
}

/// Bracket a call into the game. In between, whatever is not legal in a callback (steps, seeks,
/// freeing the world) is refused, and so nothing is released.
void cpxWorldEnterCallback(cpxWorld *world);
void cpxWorldLeaveCallback(cpxWorld *world);

/// Prints, or calls the function unless it is NULL or running: were it told of its own failed
/// calls, it would make them again without end. The error message stays as it was. `world` may be
/// NULL.
void cpxWarnerCall(cpxWarner *warner, cpxWorld *world, const char *text);

/// Prints a warning, or calls the game's warning function as a callback. It may edit the space, so
/// call this only where the game's code can run.
void cpxWorldWarn(cpxWorld *world, const char *format, ...) CPX_PRINTF(2);

/// The upper half of SplitMix64's next word. Any state is a good one, and its period is 2^64.
/// Games' replays depend on the sequence, so it can never change.
static inline uint32_t cpxNextRandom(uint64_t *state) {
    uint64_t word = *state += 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
    return (uint32_t)((word ^ (word >> 31)) >> 32);
}

// objects.c: every add, removal and destroy goes through the queue, whether or not it has to wait.

/// Where an object will be once the queue has run.
static inline cpxPlace cpxFuturePlace(const cpxTracked *tracked) {
    return (cpxPlace)(tracked->queued ? tracked->intent : tracked->entry.place);
}

/// Appends to a queue that has room.
void cpxQueueCall(cpxWorld *world, cpxCall call);

/// Once the queue has run: whether it will have been destroyed or freed, and whether in the space.
bool cpxIsDestroyed(const cpxTracked *tracked);
bool cpxWillBeInSpace(const cpxWorld *world, cpxObjectKind kind, const void *object);

/// "body", "shape" or "constraint".
const char *cpxNounOf(cpxObjectKind kind);

/// The record of an object that is to be added, with room in the queue. NULL if memory ran out.
cpxTracked *cpxPrepareAdd(cpxWorld *world, cpxObjectKind kind, void *object);

/// Queues a removal or a destroy, a body's attachments first. False if memory ran out, and nothing
/// has then been queued.
bool cpxQueueLeave(cpxWorld *world, cpxTracked *tracked, cpxPlace place);

/// Carries out the queued calls, unless the space is locked.
void cpxWorldFlush(cpxWorld *world);

/// Runs what the game's code has left waiting: Chipmunk's post-step callbacks, and then the queue.
void cpxWorldRunPending(cpxWorld *world);

/// Replaces a belt's parts `old` with the parts `fresh`, each given by its shape; either list may
/// be empty. Like the public calls it works at once or queues, and it may run separate callbacks,
/// so call it last. If memory runs out it returns false, and the caller keeps `fresh`.
///
/// A part is a body with one shape. The world owns both and records them like any other object,
/// except for the body's pose and velocity and the shape's geometry and filter, which the belt
/// derives. The game cannot remove a part and hears no events about it.
bool cpxWorldSwapParts(cpxWorld *world, cpShape *const *old, size_t oldCount, cpShape *const *fresh,
                       size_t freshCount);

// redirect.c

/// Before an object is added to `space`: any other world that was keeping it lets it go.
void cpxTakeFromOtherWorlds(const cpSpace *space, cpxObjectKind kind, const void *object);

/// Whether its user data points to memory that does not rewind, and that the game may free.
bool cpxHasLooseUserData(const cpxTracked *tracked);

// ownership.c

/// Round a step, to mark what it makes as `isSpawn`. One world's step may run inside another's, so
/// the first returns what the second is to be given.
cpxWorld *cpxBeginSpawns(cpxWorld *world);
void cpxEndSpawns(cpxWorld *world, cpxWorld *outer);

/// Tells the step that is running, if any, of a new object. Returns the object.
void *cpxNoteMade(void *object);

/// Whether the step that is running has made it.
bool cpxWasJustMade(const cpxWorld *world, const void *object);

/// Warns once if an object has been left to a game that has no object function to hear of it.
void cpxWarnOfStrays(cpxWorld *world);

/// What the game has not given up in this frame's past is the game's to free, whatever follows.
void cpxLeaveObjectsToGame(cpxWorld *world);

// game_memory.c

/// cpxWorldAddState, for an open world. It gives the block's entry.
cpxStatus cpxAddStateBlock(cpxWorld *world, void *memory, size_t size, cpxEntry **entry,
                           const char *caller);

/// Whether `address` is in a block given to cpxWorldAddState.
bool cpxIsInStateBlock(const cpxWorld *world, const void *address);

/// The entry of the block that has the address, or NULL.
const cpxEntry *cpxFindStateEntry(const cpxWorld *world, const void *address);

/// The same, or in one of the world's heaps.
bool cpxWorldRewindsAddress(const cpxWorld *world, const void *address);

/// A load may go back to before a block or a heap was added, so adding one again is no error.
void cpxWorldAllowAddingAgain(cpxWorld *world);

typedef void (*cpxBlockFunc)(void *context, const uint8_t *start, size_t size);

/// Visits the blocks of game memory and then those of each heap, in order of address. `func` must
/// not add or remove any.
void cpxWorldEachRewoundBlock(const cpxWorld *world, cpxBlockFunc func, void *context);

#endif
