// The history: the frames that a world can go back to.
//
// A kept frame is the journal up to that frame, and either an exact frame or a compact one. Exact
// frames are the newest. Once the budget is full, the oldest of them join the compact ones.
#ifndef CPX_HISTORY_H
#define CPX_HISTORY_H

#include "../world/local_time.h"
#include "codec.h"
#include "journal.h"
#include "restore.h"

#include <chipmunk_ext/history.h>

// compact.c: the compact frames, in blocks that each decode without the ones before.

typedef struct cpxBlock {
    cpxFrame first, last;
    uint64_t offset;
    cpxTolerance tolerance;
} cpxBlock;

/// A place in a block: the frame just passed and where the next one starts.
typedef struct cpxBookmark {
    cpxFrame frame;
    uint64_t offset;
} cpxBookmark;

typedef struct cpxCompact {
    cpxTape data, index;
    size_t blockBytes; ///< A block closes at this size, so that dropping one loses little.
    int openFrames;    ///< In the last block, or 0 if the writer must begin a new one.
    cpxCodec writer, reader;
    cpxBookmark readerAt; ///< Its frame is -1 if the reader holds none.
    cpxBytes bytes;       ///< Scratch.
} cpxCompact;

/// Each is -1 if there is none. Floor is the newest kept frame that is no later than `frame`.
cpxFrame cpxCompactFirst(const cpxCompact *compact);
cpxFrame cpxCompactFloor(const cpxCompact *compact, cpxFrame frame);

/// False if memory ran out; what was kept is then as it was.
bool cpxCompactAppend(cpxCompact *compact, cpxFrame frame, const cpxCompactFrame *compactFrame,
                      cpxTolerance tolerance);

/// Brings `reader` to a kept frame. False if memory ran out.
bool cpxCompactRead(cpxCompact *compact, cpxFrame frame);

void cpxCompactDropAfter(cpxCompact *compact, cpxFrame frame);

/// The last frame of the oldest block, or -1.
cpxFrame cpxCompactOldestEnd(const cpxCompact *compact);

/// Drops the oldest block. False if there was none.
bool cpxCompactDropOldest(cpxCompact *compact);

/// The heap of its working memory, which cpxCompactTrim frees.
size_t cpxCompactBytes(const cpxCompact *compact);
void cpxCompactTrim(cpxCompact *compact);

/// Where an exact frame is.
typedef struct cpxExact {
    cpxFrame frame;
    uint64_t offset;
    uint32_t size;
    float angle; ///< With `distance`, the default tolerance for what was moving then.
    double distance;
} cpxExact;

/// The default tolerance, with what it was last worked out from.
typedef struct cpxFit {
    cpxTolerance tolerance;
    cpFloat slop;
} cpxFit;

/// The frame that poses were last read from.
typedef struct cpxPoseIndex {
    cpxFrame frame; ///< -1 for none.
    bool isExact;
    uint64_t start; ///< Of an exact frame's bodies, on their tape.
    /// A body's `poseMark` is `base` plus its offset from there. Marks of other frames are lower.
    uint64_t base, nextBase;
} cpxPoseIndex;

/// Why the history last lost all its frames, until the game has been told.
typedef enum cpxRestart {
    CPX_RESTART_NONE,
    CPX_RESTART_REMOVAL,
    CPX_RESTART_SNAPSHOT,
    CPX_RESTART_LOAD,
    CPX_RESTART_MEMORY,
    CPX_RESTART_BUDGET
} cpxRestart;

/// Warnings wait for the end of the call that caused them, where the game's code can safely run.
typedef struct cpxHistoryWarnings {
    cpxRestart restart;
    cpxFrame restartFrame;
    bool wasCut;       ///< The budget has dropped frames since the last look.
    bool hasLostAll;   ///< The frame being recorded has left room for no earlier one.
    bool isKnownShort; ///< The game has heard that the budget holds under a second.
} cpxHistoryWarnings;

/// What a session needs kept. All zeros while there is none.
typedef struct cpxSessionNeeds {
    cpxFrame frames; ///< One more than its longest rollback.
    cpxFrame confirmed;
    /// Frames from this one on stay exact, whatever the budget and the settings. It is what was
    /// confirmed as the last step began, so the frames which that step confirmed can be hashed.
    cpxFrame first;
    bool isOverBudget; ///< They have overrun it, and it has not held a whole rollback since.
    bool hasWarned;
} cpxSessionNeeds;

/// An unregistered body, as it was before a seek.
typedef struct cpxCarriedBody {
    cpxCarried motion;
    cpxLocalState time;
} cpxCarriedBody;

struct cpxHistory {
    cpxWorld *world;
    size_t maxBytes;
    cpxFrame exactLimit;    ///< The most frames that stay exact.
    cpxFrame exactFloor;    ///< How many stay so once the budget is full, if half of it holds them.
    cpxTolerance tolerance; ///< The game's, if `hasTolerance`.
    cpxFit fit;
    bool hasTolerance, isRecording, isVerifying;

    cpxPages pages;
    cpxTape exactData, exactIndex;
    cpxCompact compact;
    cpxJournal journal;
    size_t keptAllowance; ///< The part of the budget set aside for the journal's kept bytes.
    cpxFrame shown;       ///< The kept frame that the ledger's images show.
    cpxFrame lostUntil;   ///< Frames before this one were lost to a cpSpaceRemove*.

    // In a group of worlds.
    cpxFrame earliest; ///< Some other world has lost the frames before this one.
    bool sharesBudget; ///< The drop-in made it, and sets `maxBytes`.

    cpxSessionNeeds session;
    cpxHistoryWarnings warnings;

    cpxPoseIndex poses;

    bool autoRegisters, hasUnregistered, hasRecorded;
    bool isCarrying; ///< Verify has noted the unregistered bodies, and puts them back at its end.
    CPX_ARRAY(cpxCarriedBody) carried;

    // Scratch.
    cpxBytes frame, outline;
    cpxCompactFrame compactFrame;
};

static inline bool cpxHistoryHasSession(const cpxHistory *history) {
    return history->session.frames != 0;
}

// history.c

/// The oldest frame that it can go back to, or -1.
cpxFrame cpxHistoryFirst(const cpxHistory *history);

/// A step is about to make a new frame, in place of any that are kept after the present one.
void cpxHistoryBeginFrame(cpxHistory *history);

/// Keeps the present frame. cpxHistoryWarn must follow.
cpxStatus cpxRecordFrame(cpxHistory *history, const char *caller);

/// Finds whether any bit of the world differs from the record of its present frame. With no such
/// record it does not. cpxHistoryWarn must follow.
cpxStatus cpxHistoryFindEdits(cpxHistory *history, bool *isEdited, const char *caller);

/// Fails unless it is set to keep the newest `frames` frames whole and exact, as a session needs.
cpxStatus cpxHistoryCheckExact(const cpxHistory *history, cpxFrame frames, const char *caller);

/// Forgets every frame, and notes why for cpxHistoryWarn.
void cpxHistoryRestart(cpxHistory *history, cpxRestart reason);

/// Gives the game the warnings that are waiting. NULL is ignored.
void cpxHistoryWarn(cpxHistory *history);

// store.c
void cpxStoreInit(cpxHistory *history);
void cpxStoreFree(cpxHistory *history);
size_t cpxStoreBytes(const cpxHistory *history);

/// Each is -1 if there is none. Floor is the newest kept frame that is no later than `frame`.
cpxFrame cpxStoreFirst(const cpxHistory *history);
cpxFrame cpxStoreFirstExact(const cpxHistory *history);
cpxFrame cpxStoreLast(const cpxHistory *history);
cpxFrame cpxStoreFloor(const cpxHistory *history, cpxFrame frame);

/// Keeps the present frame, which `frame` and the journal's pending records hold.
bool cpxStoreAppend(cpxHistory *history);
void cpxStoreDropFuture(cpxHistory *history);
void cpxStoreClear(cpxHistory *history);

/// Drops old frames and scratch memory until the budget holds, or only needed frames are left.
void cpxStoreFitBudget(cpxHistory *history);

/// Compacts and drops frames to suit the settings and the budget, as far as it safely can now.
void cpxStoreTidy(cpxHistory *history);

/// Reads a kept frame into the scratch. False if memory ran out.
bool cpxStoreLoad(cpxHistory *history, cpxFrame frame, cpxFrameData *moment);

/// Reads just its moving bodies, into `compactFrame`. False if memory ran out.
bool cpxStoreLoadMovers(cpxHistory *history, cpxFrame frame);

/// Frees spare and scratch memory, but no frame, until the budget holds.
void cpxStoreShed(cpxHistory *history);

/// False if that frame is not an exact one.
bool cpxStoreFindExact(const cpxHistory *history, cpxFrame frame, cpxExact *exact);

/// Where the frame's outline starts on `exactData`, and what it holds.
cpxOutlineHead cpxStoreOutlineOf(const cpxHistory *history, cpxExact exact, uint64_t *start);

// seek.c

typedef enum cpxSeekFlag {
    CPX_SEEK_EXACT = 1,  ///< Fail, rather than land on a compact frame or on the one before a gap.
    CPX_SEEK_SILENT = 2, ///< The game's object function hears nothing.
    CPX_SEEK_KEEP_IMMUNE = 4, ///< What is immune stays as it is.
    CPX_SEEK_WINDING = 8,     ///< With that: only rigid joints take immune bodies along.
    CPX_SEEK_COPIED = 16 ///< What is immune has been copied already, and is put back from that.
} cpxSeekFlag;

/// cpxHistorySeek, with any of those flags, and even in a session.
cpxStatus cpxSeek(cpxHistory *history, cpxFrame frame, unsigned flags, const char *caller);

/// Its middle: goes to a kept frame, after cpxCatchUpSilently.
cpxStatus cpxHistoryGoTo(cpxHistory *history, cpxFrame frame, unsigned flags, const char *caller);

/// Catches up, and goes to the present frame again, which discards edits.
cpxStatus cpxSeekAgain(cpxHistory *history, unsigned flags, const char *caller);

/// The kept frame that stands for `frame`; or -1, with the message set.
cpxFrame cpxHistoryResolve(const cpxHistory *history, cpxFrame frame, const char *caller);

/// Bracket Verify's seeks and steps, which record nothing and leave the picture, the unregistered
/// bodies and the end of a replay as they were. `hasReturned` is false if the last seek failed.
void cpxHistoryBeginVerify(cpxHistory *history);
void cpxHistoryEndVerify(cpxHistory *history, bool hasReturned);

// past_pose.c

/// cpxHistoryGetPose, always from the history.
cpxStatus cpxReadPastPose(cpxHistory *history, const cpBody *body, cpxFrame frame, cpxPose *pose,
                          const char *caller);

// playhead.c

/// Winds for the time of `steps` steps. Unless `kind` is plain, the bodies then have their strides
/// through the present frame. cpxEndWind must follow, unless it fails.
cpxStatus cpxWind(cpxHistory *history, double steps, cpxStepKind kind, const char *caller);

/// Stops a rewind that has reached the oldest frame.
void cpxEndWind(cpxHistory *history);

// registration.c
void cpxRegistrationInit(cpxHistory *history);
void cpxRegistrationEnd(const cpxHistory *history);
void cpxRegistrationDecide(cpxHistory *history);

bool cpxHistoryRewindsBody(const cpxHistory *history, const cpxTracked *body);

/// Whether every body rewinds, and every new one will.
bool cpxRegistrationIsWhole(const cpxHistory *history);

/// Bracket a restore whose targets are chosen: note the unregistered bodies that it may move (false
/// if memory ran out), and put them back.
bool cpxRegistrationCarry(cpxHistory *history);
void cpxRegistrationPutBack(cpxHistory *history);

#endif
