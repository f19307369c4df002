// The history's insides.
//
// A kept frame is the journal up to that frame, and either an exact frame or a compact one. Exact
// frames are the newest; as each ages out, it joins the compact ones.
#ifndef CPX_HISTORY_H
#define CPX_HISTORY_H

#include "../base/error.h"
#include "../world/clock.h"
#include "../world/feature.h"
#include "compact.h"
#include "journal.h"

#include <chipmunk_ext/history.h>

/// Where an exact frame is.
typedef struct cpxExact {
    cpxFrame frame;
    uint64_t offset, size;
    double slop; ///< The collision slop then, which sets the default tolerance.
} cpxExact;

/// Why the history last lost all its frames, until the game has been told.
typedef enum cpxRestart {
    CPX_RESTART_NONE,
    CPX_RESTART_REMOVAL,
    CPX_RESTART_SNAPSHOT,
    CPX_RESTART_MEMORY
} cpxRestart;

/// Warnings wait for the end of the call that caused them, where the game's code can safely run.
typedef struct cpxNews {
    cpxRestart restart;
    cpxFrame restartFrame;
    bool wasCut;       ///< The budget has dropped frames since the last look.
    bool isKnownShort; ///< The game has heard that the budget holds under a second.
} cpxNews;

struct cpxHistory {
    cpxFeature feature;
    cpxWorld *world;
    size_t maxBytes;
    cpxFrame exactLimit;
    cpxTolerance tolerance; ///< A negative distance stands for the default.
    bool isRecording, isVerifying;

    cpxPages pages;
    cpxTape exactData, exactIndex;
    cpxCompact compact;
    cpxJournal journal;
    size_t keptAllowance; ///< The part of the budget set aside for the journal's kept bytes.
    cpxFrame shown;       ///< The kept frame that the ledger's images show.
    cpxFrame lostUntil;   ///< Frames before this one were lost to a cpSpaceRemove*.

    cpxNews news;

    bool autoRegisters, hasUnregistered, hasRecorded;
    CPX_ARRAY(cpxCarried) carried;

    // Scratch.
    cpxBytes frame, outline;
    cpxCompactFrame compactFrame;
};

// news.c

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

/// Drops old frames and scratch memory until the budget holds.
void cpxStoreFitBudget(cpxHistory *history);

/// Compacts and drops frames to suit the settings and the budget, as far as it safely can now.
void cpxStoreTidy(cpxHistory *history);

/// Reads a kept frame into the scratch. False if memory ran out.
bool cpxStoreLoad(cpxHistory *history, cpxFrame frame, cpxMoment *moment);

/// CPX_ERROR_RANGE if the body was not moving in that kept frame. It sets no message.
cpxStatus cpxStoreFindPose(cpxHistory *history, cpxFrame frame, uint32_t id, cpxPose *pose);

// seek.c

/// Goes to a kept frame, after cpxWorldCatchUpQuietly.
cpxStatus cpxHistoryGoTo(cpxHistory *history, cpxFrame frame, const char *caller);

/// Goes back `count` kept frames, and stops rewinding if that reaches the oldest.
cpxStatus cpxHistoryPlayBack(cpxFeature *feature, int64_t count, const char *caller);

// registration.c
void cpxRegistrationInit(cpxHistory *history);
void cpxRegistrationSettle(cpxHistory *history);

/// Bracket a seek: note the unregistered bodies (false if memory ran out), and put them back.
bool cpxRegistrationCarry(cpxHistory *history);
void cpxRegistrationPutBack(cpxHistory *history);

#endif
