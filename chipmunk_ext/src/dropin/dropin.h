// The drop-in layer's insides, which are global: a process has one game.
//
// One timeline runs through the whole game. The root world, whose space is empty, lasts as long as
// the process: it rewinds the heap, the marked variables, the generators and the clock. Each of the
// game's spaces that rewinds has a world of its own, a level. Whichever of these worlds is stepped
// or sent back in time is the driver, and the others follow it, frame for frame (follow.c).
#ifndef CPX_DROPIN_H
#define CPX_DROPIN_H

#include "../base/error.h"
#include "../base/map.h"
#include "../world/world.h"

#define CPX_DROPIN_NO_REDIRECT
#include <chipmunk_ext/dropin.h>
#include <chipmunk_ext/dropin_calls.h>

typedef struct cpxVariable {
    void *bytes;
    size_t size;
} cpxVariable;

/// A space with its world. Its entry is in play in the root's ledger from cpSpaceNew to
/// cpSpaceFree, so a restore brings it back, and it is really freed only once no frame has it.
typedef struct cpxLevel {
    cpxEntry entry;
    uint64_t isMain, image; ///< It is the one that cpxDropinGetWorld gives. This rewinds.
    cpxWorld *world;
    cpxFrame offset;     ///< The root's frame less its own.
    cpxFrame born, died; ///< The root's first frames with it, and without it again.
    bool isUndone;       ///< It was made in a tick that will never stand.
    bool isForgotten;    ///< The ledger has let go of it.
    bool mustEndHistory; ///< Rewinding it is no longer safe.
} cpxLevel;

typedef struct cpxRelease cpxRelease;

typedef struct cpxReleases {
    cpxRelease *first, *last;
} cpxReleases;

/// The players' inputs, for cpxDropinStartSession.
typedef struct cpxSeats {
    uint8_t *inputs; ///< NULL unless the root's session was started with them.
    size_t size;
    int count, me;
    bool hasStarted;      ///< A tick has been asked for.
    cpxGenerators seeded; ///< What the game's own seeds would have made of them.
} cpxSeats;

typedef struct cpxTickFile cpxTickFile;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is only one
typedef struct cpxDropinState {
    cpxHeap *heap; ///< NULL until cpxDropinStart.
    double dt;
    size_t maxBytes;
    cpxVariable marked;
    cpxGenerators play;
    /// For calls between ticks. Drawing makes them, and a replay, which does not draw, must not
    /// miss that.
    cpxGenerators side;
    cpxFrame ticks;
    bool rewindsAcrossLevels, tickDraws;
    bool isAllMarked; ///< By cpx-mark.

    cpxGroup group;
    cpxWorld *root;
    CPX_ARRAY(cpxLevel *) levels; ///< In order of making, with those that only past frames have.
    cpxWorld *world;              ///< The main level's, or NULL.
    bool hasEndedMainLevel;       ///< Since the last tidying.

    // What was made in this tick, or in this time between two.
    CPX_ARRAY(cpSpace *) newSpaces; ///< Those that have no world yet.
    CPX_ARRAY(void *) newObjects;
    cpxMap isNewObject;
    bool isSettingUp; ///< Since the last tick, the game has started a level.

    // The tick that is running.
    void (*tick)(void);
    cpxWorld *driver;
    bool isTicking; ///< In cpxDropinTick, and so not in a replay by Verify.
    bool hasRetiredLevel;
    bool isFollowing; ///< What the worlds report is the layer's own doing.
    cpxStatus followerStatus;
    cpxMessage followerMessage;

    cpxVariable inputs[CPX_MOST_PLAYERS];
    int inputCount;
    cpxSeats seats;
    uint64_t dropCount; ///< How often the private changes have been dropped.
    cpxBytes liveInput; ///< The variables' own values, while they hold a file's or a session's.
    cpxTickFile *file;

    cpxReleases waiting; ///< In the order of their ticks, which may yet be undone.
    cpxReleases settled; ///< Dealt with, but still in the ledger.
    cpxReleases due;     ///< Out of the ledger, and to be called.
    bool isReleasing;

    cpxWarner warner; ///< Until there is a root to hold it.
    bool hasHadLevel, hasBeenSeeded;
    bool hasWarnedOfNoLevel, hasWarnedOfUnsharedInput;
} cpxDropinState;

extern cpxDropinState cpxDropin;

// dropin.c

/// Makes the last error a warning too, since a ported game looks at no result. Returns `status`.
cpxStatus cpxDropinReport(cpxStatus status);

/// Fails unless the layer has been started, and no tick or callback is running.
cpxStatus cpxDropinCheckBetweenTicks(const char *caller);

/// Whether this thread is running a tick, or a replay of one. False inside a release function.
bool cpxDropinIsInTick(void);

/// The generators to draw from now: play's in a tick and while the game is set up, else the side's.
cpxGenerators *cpxDropinGetGenerators(void);

/// Each seed that the game gives passes through here, and the result is the one to use.
uint64_t cpxDropinChooseSeed(uint64_t seed);

/// Makes the numbers between ticks follow from the present frame, so that they too rewind.
void cpxDropinSeedSide(void);

// follow.c

/// The update function of every world here, and the group's functions.
void cpxDropinUpdate(cpxWorld *world, void *data);
cpxStatus cpxDropinObserve(cpxWorld *world, cpxWorldChange change);
bool cpxDropinPrepareSeek(cpxWorld *world, cpxFrame frame);

/// The world that has a session, or NULL.
cpxWorld *cpxDropinFindSession(void);

/// Whether frames from before a level's start or end are needed.
bool cpxDropinCrossesLevels(void);

/// Whether every level in play has a history.
bool cpxDropinCanRewind(void);

/// Ends the history and the snapshots.
void cpxDropinForgetPast(void);

// input.c

/// The size of all the input variables together.
size_t cpxDropinInputSize(void);

/// Copy all the variables to and from that many bytes. NULL writes zeros to them.
void cpxDropinReadInput(uint8_t *bytes);
void cpxDropinWriteInput(const uint8_t *bytes);

/// Gives the variables to the world, for its next step.
cpxStatus cpxDropinSetInput(cpxWorld *world);

/// Calls the game's tick, with the driver's input for this frame in the variables.
void cpxDropinCallTick(void);

// netplay.c

/// Whether the root has the session that cpxDropinStartSession made.
bool cpxDropinIsInNetplay(void);
uint64_t cpxDropinChooseNetplaySeed(uint64_t seed);
cpxStatus cpxDropinStepNetplay(void);
void cpxDropinCallNetplayTick(void);

/// Whether the game is drawing, say, in a match that has started.
bool cpxDropinIsBetweenTicksOfMatch(void);

/// Puts the player's input and private changes aside while the session is at work, and then back.
void cpxDropinHideOwnState(void);
cpxStatus cpxDropinShowOwnState(void);

// private.c

/// Whether no tick will see what the game changes now.
bool cpxDropinKeepsChangesPrivate(void);

/// Between a match's ticks the heap must not change, but drawing still needs memory. It is libc's.
void *cpxDropinAllocatePrivate(size_t size);

/// Whether it is such a block, which no frame can have. The second is for one that is being freed.
bool cpxDropinIsPrivateBlock(const void *block);
bool cpxDropinForgetPrivateBlock(const void *block);

void cpxDropinHideChanges(void);

/// Fails, and drops them all, if a tick has changed any of the same bytes.
cpxStatus cpxDropinShowChanges(void);

/// A block of the heap is about to be freed.
void cpxDropinDropChangesIn(void *block);

// threads.c

/// Another thread frees a block of the heap.
void cpxDropinReturnBlock(void *block);

/// Just before the game's tick.
void cpxDropinFreeReturnedBlocks(void);

// input_file.c. With no file, each does nothing.

uint64_t cpxTickFileSeed(uint64_t seed);

/// Writes the input and the speed, or replaces them with the file's. cpxTickFileEndTick must
/// follow, whatever happens.
cpxStatus cpxTickFileBeginTick(double *rewindSpeed, const char *caller);
cpxStatus cpxTickFileEndTick(const char *caller);

// releases.c

/// Calls the release functions that no frame or snapshot is holding back.
void cpxDropinRunDueReleases(void);

/// Calls all that wait, as before their library closes. If any did, the history starts afresh.
void cpxDropinRunAllReleases(void);

/// As a tick begins, since between ticks a session would take it for an edit.
void cpxDropinDropSettledReleases(void);

/// As a tick ends: what it loaded and put in memory that rewinds is to go if it is undone.
void cpxDropinSettleLoads(void);

// edits.c

/// Whether a marked variable, the heap or an object's user data holds `address`, or did in the last
/// frame. Each reads them all.
bool cpxDropinIsPointedTo(const void *address);
bool cpxDropinWasPointedTo(const void *address);

/// Goes through the bytes of marked variables and lasting blocks that differ from the last frame.
void cpxDropinEachChangedByte(void (*func)(uint8_t *byte, uint8_t recorded));

/// As a tick begins: notes the bytes that have changed since the last, for Verify to pass over.
void cpxDropinNoteDrawing(void);

// libc.c

/// The one heap, which is made at the first call. NULL if memory ran out.
cpxHeap *cpxDropinOpenHeap(void);

/// As a tick begins: makes this thread the one whose memory and generators rewind.
void cpxDropinClaimThread(void);

/// Whether another thread is at work beside the ticks. Its spaces and objects stay plain.
bool cpxDropinIsWorker(void);

// objects.c

/// Gives a new level the objects that were made while there was none.
void cpxDropinHandOverLooseObjects(cpxWorld *world);

/// Makes what was made in this tick, or between the last two, the property of the worlds that now
/// have it; and then forgets that it is new.
void cpxDropinSettleNewObjects(void);

/// Whether the world has an object in its space that is not new.
bool cpxDropinHasOldObjects(const cpxWorld *world);

// spaces.c

/// A world of the group, with a history. NULL, with the message set, if that fails.
cpxWorld *cpxDropinNewWorld(cpSpace *space);

static inline bool cpxIsLevelInPlay(const cpxLevel *level) {
    return level->entry.place == CPX_PLACE_IN_PLAY;
}

/// NULL for the root, or for a world that is not the layer's.
cpxLevel *cpxDropinFindLevel(const cpxWorld *world);

/// The root's frame that what happens now belongs to.
cpxFrame cpxDropinComingFrame(void);

/// The world of a space that is in play, which a new one gets now; or NULL.
cpxWorld *cpxDropinWorldFor(const cpSpace *space);

/// Makes the group and the main world true to the levels' entries.
void cpxDropinListLevels(void);

/// As a tick, or the time between two, ends: gives worlds to the new spaces that need one.
void cpxDropinSettleNewSpaces(void);

/// Outside all steps: frees the levels that no frame can bring back.
void cpxDropinFreeOldLevels(void);

/// The level's world is closing, or has an object that cannot rewind.
void cpxDropinLoseLevel(cpxLevel *level);
void cpxDropinRefuseEmbedded(cpxLevel *level);

// transfers.c

bool cpxDropinTransfer(cpxTracked *tracked, const cpSpace *space);

/// As a level's last tick ends: what the game has kept out of its space goes on rewinding.
void cpxDropinTransferLeftovers(cpxWorld *world);

/// Before a seek to the root's `frame`. False if memory ran out.
bool cpxDropinPrepareTransfers(cpxFrame frame);

/// Forgets those that are undone, or no later than `first`. The rest are part of `present`, at the
/// latest.
void cpxDropinDropTransfers(cpxFrame first, cpxFrame present);
bool cpxDropinHasTransfers(const cpxWorld *world);

#endif
