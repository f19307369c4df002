// What the programmer must hear of a history although no call fails.
#include "../world/world.h"
#include "history.h"

void cpxHistoryRestart(cpxHistory *history, cpxRestart reason) {
    // A budget that is overrun in every frame is news only once, and a load is none.
    const bool isKnown =
        reason == CPX_RESTART_LOAD || (reason == CPX_RESTART_BUDGET && history->news.isKnownShort);
    history->news.isKnownShort |= reason == CPX_RESTART_BUDGET;
    if (history->shown >= 0 && !isKnown) {
        history->news.restart = reason;
        history->news.restartFrame = cpxWorldGetFrame(history->world);
        if (reason == CPX_RESTART_REMOVAL) history->lostUntil = cpxStoreLast(history) + 1;
    }
    if (reason == CPX_RESTART_SNAPSHOT || reason == CPX_RESTART_LOAD) history->lostUntil = 0;
    history->news.wasCut = false;
    cpxStoreClear(history);
}

static void warnOfRestart(cpxHistory *history) {
    static const char *const reasons[] = {
        [CPX_RESTART_REMOVAL] = "an object left by cpSpaceRemove* alone; use cpxWorldDestroy* or "
                                "cpxWorldRemove* instead",
        [CPX_RESTART_SNAPSHOT] = "a snapshot was restored; to go back and keep the past, use "
                                 "cpxHistorySeek",
        [CPX_RESTART_MEMORY] = "memory ran out; give it a smaller budget",
        [CPX_RESTART_BUDGET] = "one frame changed more game memory or objects than the whole "
                               "budget holds; give cpxHistoryNew a larger one"};
    const cpxRestart reason = history->news.restart;
    history->news.restart = CPX_RESTART_NONE;
    cpxWorldWarn(history->world, "the history restarted at frame %.0f, because %s",
                 (double)history->news.restartFrame, reasons[reason]);
}

static const char *largestUse(const cpxHistory *history) {
    static const char *const names[] = {"exact frames", "compact frames",
                                        "changes to game memory and properties",
                                        "destroyed objects", "buffers to hold one frame"};
    cpxHistoryUse largest = CPX_USE_EXACT;
    for (cpxHistoryUse use = CPX_USE_COMPACT; use <= CPX_USE_WORKING; use++) {
        if (cpxHistoryGetBytesFor(history, use) > cpxHistoryGetBytesFor(history, largest))
            largest = use;
    }
    return names[largest];
}

/// Once, and again only after it has held twice as much.
static void warnOfBudget(cpxHistory *history) {
    cpxNews *news = &history->news;
    const double frames = (double)(cpxStoreLast(history) - cpxStoreFirst(history) + 1);
    const double seconds = frames * cpxWorldGetTimeStep(history->world);
    const bool isNews = news->wasCut && seconds < 1 && !news->isKnownShort;
    news->wasCut = false;
    if (seconds >= 2) news->isKnownShort = false;
    if (!isNews) return;
    news->isKnownShort = true;
    cpxWorldWarn(history->world,
                 "the history's budget of %.0f bytes holds under a second (frames kept: %.0f), and "
                 "the largest part goes to %s; give cpxHistoryNew a larger one",
                 (double)history->maxBytes, frames, largestUse(history));
}

/// Once in a session. It stands for the warning of a short budget too.
static void warnOfOverrun(cpxHistory *history) {
    history->session.hasWarned = history->news.isKnownShort = true;
    cpxWorldWarn(history->world,
                 "the history has gone over its budget of %.0f bytes, to keep the frames that the "
                 "session may roll back to; give cpxHistoryNew a larger one, or the session a "
                 "smaller maxRollback",
                 (double)history->maxBytes);
}

void cpxHistoryWarn(cpxHistory *history) {
    if (!history) return;
    if (history->news.restart != CPX_RESTART_NONE) warnOfRestart(history);
    if (history->session.isOverBudget && !history->session.hasWarned) warnOfOverrun(history);
    if (history->news.wasCut || history->news.isKnownShort) warnOfBudget(history);
}
