// Which frames are kept, in which form, within the budget.
#include "history.h"

void cpxStoreInit(cpxHistory *history) {
    // Small enough that the tapes' part-filled pages waste little of the budget.
    cpxPages *pages = &history->pages;
    for (pages->shift = 7; pages->shift < 16 && history->maxBytes >> pages->shift > 256;)
        pages->shift++;
    history->exactData.pages = history->exactIndex.pages = history->journal.tape.pages = pages;
    history->compact.data.pages = history->compact.index.pages = pages;
    history->compact.blockBytes = history->maxBytes / 32;
    history->compact.readerAt.frame = history->poses.frame = -1;
    history->poses.nextBase = 1;
    cpxLedger *ledger = history->journal.ledger = &history->world->ledger;
    // An earlier history of this world may have left its marks.
    for (size_t i = 0; i < ledger->entries.count; i++) {
        cpxEntry *entry = ledger->entries.items[i];
        if (entry) entry->lastChange = entry->poseMark = 0;
    }
}

static size_t exactCount(const cpxHistory *history) {
    return (size_t)((history->exactIndex.end - history->exactIndex.begin) / sizeof(cpxExact));
}

static inline cpxExact exactAt(const cpxHistory *history, size_t index) {
    CPX_ASSERT(index < exactCount(history));
    cpxExact exact;
    cpxTapeRead(&history->exactIndex, history->exactIndex.begin + index * sizeof exact, &exact,
                sizeof exact);
    return exact;
}

static size_t exactThrough(const cpxHistory *history, cpxFrame frame) {
    const size_t count = exactCount(history);
    if (!count) return 0;
    // With no gap between, the frame's distance from the newest is its index from the end.
    const cpxFrame last = exactAt(history, count - 1).frame;
    if (frame >= last) return count;
    if (frame >= 0 && (uint64_t)(last - frame) < count &&
        exactAt(history, count - 1 - (size_t)(last - frame)).frame == frame)
        return count - (size_t)(last - frame);
    return cpxTapeSearch(&history->exactIndex, sizeof(cpxExact), frame);
}

cpxFrame cpxStoreFirstExact(const cpxHistory *history) {
    return exactCount(history) ? exactAt(history, 0).frame : -1;
}

cpxFrame cpxStoreFirst(const cpxHistory *history) {
    const cpxFrame first = cpxCompactFirst(&history->compact);
    return first >= 0 ? first : cpxStoreFirstExact(history);
}

cpxFrame cpxStoreLast(const cpxHistory *history) {
    const size_t count = exactCount(history);
    return count ? exactAt(history, count - 1).frame
                 : cpxCompactFloor(&history->compact, INT64_MAX);
}

cpxFrame cpxStoreFloor(const cpxHistory *history, cpxFrame frame) {
    const size_t count = exactThrough(history, frame);
    return count ? exactAt(history, count - 1).frame : cpxCompactFloor(&history->compact, frame);
}

/// Buffers whose size follows the world's, not the history's length.
static size_t workingBytes(const cpxHistory *history) {
    return sizeof *history + CPX_ALLOCATION_OVERHEAD + history->pages.tableBytes +
           cpxCompactBytes(&history->compact) + CPX_ARRAY_BYTES(history->frame) +
           CPX_ARRAY_BYTES(history->outline) + CPX_ARRAY_BYTES(history->carried) +
           CPX_ARRAY_BYTES(history->compactFrame.movers) +
           CPX_ARRAY_BYTES(history->compactFrame.pairings) +
           CPX_ARRAY_BYTES(history->journal.pending) + CPX_ARRAY_BYTES(history->journal.image);
}

size_t cpxStoreBytes(const cpxHistory *history) {
    return workingBytes(history) + history->keptAllowance +
           history->pages.count * cpxPageCost(&history->pages);
}

/// Spare pages do not count, since they can be used or freed.
static bool fits(const cpxHistory *history, size_t morePages) {
    const size_t cost = cpxPageCost(&history->pages);
    return cpxStoreBytes(history) - history->pages.spareCount * cost + morePages * cost <=
           history->maxBytes;
}

/// The allowance falls only in large steps, or pages would be freed and allocated again as
/// destroyed things come and go.
static void updateAllowance(cpxHistory *history) {
    const size_t kept = history->journal.keptBytes;
    if (kept > history->keptAllowance || kept <= history->keptAllowance / 2)
        history->keptAllowance = kept;
}

static void freeBytes(cpxBytes *bytes) {
    cpxFree(bytes->items);
    *bytes = (cpxBytes){0};
}

static void freeScratch(cpxHistory *history) {
    cpxCompactTrim(&history->compact);
    freeBytes(&history->outline);
    cpxFree(history->compactFrame.movers.items);
    cpxFree(history->compactFrame.pairings.items);
    history->compactFrame = (cpxCompactFrame){0};
    freeBytes(&history->frame);
    freeBytes(&history->journal.pending);
    freeBytes(&history->journal.image);
    if (history->isCarrying) return;
    cpxFree(history->carried.items);
    memset(&history->carried, 0, sizeof history->carried);
}

static void dropOldestExact(cpxHistory *history) {
    const cpxExact oldest = exactAt(history, 0);
    if (history->poses.frame == oldest.frame) history->poses.frame = -1;
    cpxTapeDropBefore(&history->exactData, oldest.offset + oldest.size);
    cpxTapeDropBefore(&history->exactIndex, history->exactIndex.begin + sizeof oldest);
}

/// Nothing can seek to before the first frame, so the changes that led to it are not needed.
static void dropOldChanges(cpxHistory *history) {
    const cpxFrame first = cpxStoreFirst(history);
    cpxJournalDropThrough(&history->journal, first >= 0 ? first : INT64_MAX);
}

bool cpxStoreFindExact(const cpxHistory *history, cpxFrame frame, cpxExact *exact) {
    const size_t count = exactThrough(history, frame);
    if (count) *exact = exactAt(history, count - 1);
    return count && exact->frame == frame;
}

cpxOutlineHead cpxStoreOutlineOf(const cpxHistory *history, cpxExact exact, uint64_t *start) {
    const uint64_t end = exact.offset + exact.size;
    uint8_t footer[CPX_FOOTER_BYTES];
    cpxTapeRead(&history->exactData, end - sizeof footer, footer, sizeof footer);
    const cpxOutlineHead outline =
        cpxFrameOutline(&(cpxBytes){footer, sizeof footer, sizeof footer});
    *start = end - outline.size;
    return outline;
}

static bool readBytes(const cpxHistory *history, uint64_t offset, size_t size, cpxBytes *bytes) {
    if (!CPX_RESERVE(*bytes, size)) return false;
    cpxTapeRead(&history->exactData, offset, bytes->items, size);
    bytes->count = size;
    return true;
}

/// The oldest frame that a session may go back to; with no session, one later than any.
static cpxFrame firstNeeded(const cpxHistory *history) {
    return cpxHistoryHasSession(history) ? history->session.first : INT64_MAX;
}

/// The most frames that a session needs at once: its longest rollback, and the frame being made.
static size_t mostNeeded(const cpxHistory *history) {
    return (size_t)history->session.frames + 1;
}

/// Compacting takes working memory of several frames' size, which a tight budget is better without.
/// It also leaves exact frames only half of the budget, which must hold a session's.
static bool keepsCompact(const cpxHistory *history) {
    enum { FRAMES_OF_ROOM = 16 };
    const size_t forSession = 2 * mostNeeded(history);
    const size_t frames = forSession > FRAMES_OF_ROOM ? forSession : FRAMES_OF_ROOM;
    const bool isWanted = !history->hasTolerance ||
                          (history->tolerance.distance != 0 && history->tolerance.angle != 0);
    const size_t count = exactCount(history);
    return isWanted && (!count || cpxTapeSize(&history->compact.index) ||
                        history->maxBytes / frames >= exactAt(history, count - 1).size);
}

static void dropCompact(cpxHistory *history) {
    if (!history->poses.isExact) history->poses.frame = -1;
    cpxCompactDropAfter(&history->compact, -1);
    cpxCompactTrim(&history->compact);
    dropOldChanges(history);
}

/// Puts an exact frame's outline in `compactFrame`. False if memory ran out.
static bool readOutline(cpxHistory *history, cpxExact exact) {
    uint64_t start = 0;
    const size_t size = cpxStoreOutlineOf(history, exact, &start).size;
    return readBytes(history, start, size, &history->outline) &&
           cpxFrameCompact(&history->outline, (cpFloat)history->world->dt, &history->compactFrame);
}

static bool retireOldestExact(cpxHistory *history) {
    const cpxExact oldest = exactAt(history, 0);
    if (keepsCompact(history)) {
        const cpxTolerance tolerance = history->hasTolerance
                                           ? history->tolerance
                                           : (cpxTolerance){oldest.distance, oldest.angle};
        if (!readOutline(history, oldest) ||
            !cpxCompactAppend(&history->compact, oldest.frame, &history->compactFrame, tolerance)) {
            return false;
        }
        dropOldestExact(history);
    } else {
        dropOldestExact(history);
        dropCompact(history);
    }
    return true;
}

/// Retires exact frames until there is room for `more` under the game's limit. False if memory ran
/// out.
static bool limitExactFrames(cpxHistory *history, size_t more) {
    while ((uint64_t)exactCount(history) + more > (uint64_t)history->exactLimit &&
           exactAt(history, 0).frame < firstNeeded(history)) {
        if (!retireOldestExact(history)) return false;
    }
    return true;
}

/// Whether a full budget should compact its oldest exact frame, rather than drop its oldest frame.
/// `extra` is the size of a frame that is about to be added, or 0.
static bool hasSpareExactFrames(const cpxHistory *history, size_t extra) {
    const uint64_t count = exactCount(history) + (extra > 0);
    if (count < 2 || !keepsCompact(history)) return false;
    const size_t working = workingBytes(history);
    const size_t share = working < history->maxBytes ? (history->maxBytes - working) / 2 : 0;
    return count > (uint64_t)history->exactFloor ||
           cpxTapeSize(&history->exactData) + extra + count * sizeof(cpxExact) > share;
}

/// Drops the oldest block or exact frame, unless that would take `kept` with it.
static bool dropOldest(cpxHistory *history, cpxFrame kept) {
    const cpxFrame compactEnd = cpxCompactOldestEnd(&history->compact);
    if (compactEnd >= kept ||
        (compactEnd < 0 && (!exactCount(history) || exactAt(history, 0).frame >= kept)))
        return false;
    if (!cpxCompactDropOldest(&history->compact)) dropOldestExact(history);
    history->poses.frame = -1;
    history->warnings.wasCut = history->pages.isFull = true;
    dropOldChanges(history);
    return true;
}

static size_t pagesWanted(const cpxHistory *history) {
    return cpxTapeShortfall(&history->exactData, history->frame.count) +
           cpxTapeShortfall(&history->exactIndex, sizeof(cpxExact)) +
           cpxTapeShortfall(&history->journal.tape, history->journal.pending.count);
}

/// Compacts, and then drops, frames before `kept` until the budget holds. False if memory ran out
/// for compacting on behalf of a new frame: that is then refused, and no old one is lost for it.
static bool makeRoom(cpxHistory *history, cpxFrame kept, bool forNewFrame) {
    // The next step compacts a frame before it drops any, and must find a page for each of its
    // tapes.
    const size_t pages = (forNewFrame ? pagesWanted(history) : 0) + 2;
    const size_t extra = forNewFrame ? history->frame.count : 0;
    if (kept > firstNeeded(history)) kept = firstNeeded(history);
    while (!fits(history, pages)) {
        if (hasSpareExactFrames(history, extra) && exactAt(history, 0).frame < kept) {
            if (retireOldestExact(history)) continue;
            if (forNewFrame) return false;
        }
        if (!dropOldest(history, kept)) break;
        // Where destroyed things are most of the budget, it is they that dropping frames frees.
        const size_t most = history->journal.keptBytes + history->maxBytes / 16;
        if (history->keptAllowance > most) history->keptAllowance = most;
    }
    return true;
}

void cpxStoreShed(cpxHistory *history) {
    // A session that overruns the budget would only allocate it all again in its next step.
    if (cpxStoreBytes(history) <= history->maxBytes || history->session.isOverBudget) return;
    if (!fits(history, 0)) freeScratch(history);
    if (!fits(history, 0)) history->keptAllowance = history->journal.keptBytes;
    while (cpxStoreBytes(history) > history->maxBytes && cpxPagesShrink(&history->pages)) continue;
}

/// Whether the budget holds as many frames as a session can need, or as may be exact.
static bool holdsWholeRollback(const cpxHistory *history) {
    const cpxFrame frames = cpxStoreLast(history) - cpxStoreFirst(history) + 1;
    return fits(history, 0) &&
           (frames >= (cpxFrame)mostNeeded(history) || frames >= history->exactLimit);
}

void cpxStoreFitBudget(cpxHistory *history) {
    if (history->isVerifying) return;
    // One great frame, such as a level's loading, must not cost its buffers for ever.
    cpxBytes *pending = &history->journal.pending;
    if (pending->capacity > history->maxBytes / 16 && pending->capacity > 16384) freeBytes(pending);
    const size_t size = history->frame.capacity;
    if (size > history->maxBytes / 16 && size / 8 > history->frame.count + 4096)
        freeScratch(history);
    updateAllowance(history);
    makeRoom(history, history->shown, false);
    cpxSessionNeeds *session = &history->session;
    if (session->isOverBudget && holdsWholeRollback(history)) session->isOverBudget = false;
    cpxStoreShed(history);
    session->isOverBudget |=
        cpxHistoryHasSession(history) && cpxStoreBytes(history) > history->maxBytes;
}

void cpxStoreTidy(cpxHistory *history) {
    if (history->isVerifying) return;
    if (history->shown == cpxStoreLast(history) && exactCount(history)) {
        if (!keepsCompact(history)) dropCompact(history);
        limitExactFrames(history, 0);
    }
    cpxStoreFitBudget(history);
}

static void dropAfter(cpxHistory *history, cpxFrame frame) {
    if (cpxStoreLast(history) <= frame) return;
    history->poses.frame = -1;
    const size_t count = exactThrough(history, frame);
    if (count < exactCount(history))
        cpxTapeDropFrom(&history->exactData, exactAt(history, count).offset);
    cpxTapeDropFrom(&history->exactIndex, history->exactIndex.begin + count * sizeof(cpxExact));
    cpxCompactDropAfter(&history->compact, frame);
}

void cpxStoreDropFuture(cpxHistory *history) {
    dropAfter(history, history->shown);
    cpxJournalDropFuture(&history->journal);
}

void cpxStoreClear(cpxHistory *history) {
    dropAfter(history, -1);
    cpxJournalDropFuture(&history->journal);
    dropOldChanges(history);
    cpxLedgerSetAnchored(&history->world->ledger, false);
    history->shown = -1;
}

// The default tolerance, which follows the size of what moves so that any unit of length will do.

#define WIDEST_ANGLE 0.005
#define LEAST_SLOP 2e-6

/// A compact frame's velocities may be off by twice the distance in a step: at 60 Hz, by under half
/// the thinnest shape's thickness in a second.
#define SHARE_OF_THICKNESS (1.0 / 256)

/// Only halves, so that sizes which vary a little do not each begin a block of compact frames.
static double halveTo(double tolerance, double most) {
    enum { MOST_HALVINGS = 40 };
    for (int i = 0; i < MOST_HALVINGS && tolerance > most; i++) tolerance /= 2;
    return tolerance;
}

/// The default for the present frame, once the journal has its changes.
static cpxTolerance defaultTolerance(cpxHistory *history) {
    cpxFit *fit = &history->fit;
    const cpFloat slop = cpSpaceGetCollisionSlop(cpxWorldGetSpace(history->world));
    if (history->hasTolerance) return history->tolerance;
    if (!history->journal.changedObjects && slop == fit->slop) return fit->tolerance;
    history->journal.changedObjects = false;
    const cpxScale scale = cpxMeasureMovers(history->world->tracker);
    const double distance =
        halveTo(fmin(fmax(slop, LEAST_SLOP), 1e6) / 2, scale.thickness * SHARE_OF_THICKNESS);
    // Rounding a body's angle swings its centre of gravity about its origin.
    const double angle = scale.offset > 0 ? distance / scale.offset : WIDEST_ANGLE;
    *fit = (cpxFit){{distance, halveTo(WIDEST_ANGLE, angle)}, slop};
    return fit->tolerance;
}

static bool reserve(cpxHistory *history) {
    return cpxTapeReserve(&history->exactData, history->frame.count) &&
           cpxTapeReserve(&history->exactIndex, sizeof(cpxExact)) &&
           cpxTapeReserve(&history->journal.tape, history->journal.pending.count);
}

bool cpxStoreAppend(cpxHistory *history) {
    const cpxFrame frame = cpxWorldGetFrame(history->world);
    // Recording over kept frames asks for its memory first, so that a failure leaves them be.
    const bool overwrites = cpxStoreLast(history) >= frame;
    if (overwrites && fits(history, pagesWanted(history)) && !reserve(history)) return false;
    cpxStoreDropFuture(history);
    dropAfter(history, frame - 1);
    const bool mayLoseAll =
        history->frame.count + history->journal.pending.count > history->maxBytes / 2 &&
        cpxStoreFirst(history) < cpxStoreLast(history) && history->exactLimit > 1 &&
        !history->warnings.isKnownShort;
    const bool hasRoom =
        limitExactFrames(history, 1) && makeRoom(history, frame, true) && reserve(history);
    if (hasRoom) {
        CPX_ASSERT(cpxStoreLast(history) < frame);
        const cpxTolerance tolerance = defaultTolerance(history);
        const cpxExact exact = {frame, history->exactData.end, (uint32_t)history->frame.count,
                                (float)tolerance.angle, tolerance.distance};
        cpxTapeAppend(&history->exactData, history->frame.items, history->frame.count);
        cpxTapeAppend(&history->exactIndex, &exact, sizeof exact);
        cpxJournalCommit(&history->journal);
        cpxLedgerSetAnchored(&history->world->ledger, true);
        history->shown = frame;
        if (cpxStoreFirst(history) == frame) dropOldChanges(history);
    } else if (cpxStoreLast(history) < 0) {
        cpxHistoryRestart(history, CPX_RESTART_MEMORY);
    }
    cpxStoreFitBudget(history);
    history->warnings.hasLostAll |= mayLoseAll && cpxStoreFirst(history) == frame;
    return hasRoom;
}

bool cpxStoreLoad(cpxHistory *history, cpxFrame frame, cpxFrameData *moment) {
    cpxExact exact;
    if (cpxStoreFindExact(history, frame, &exact)) {
        *moment = (cpxFrameData){&history->frame, NULL};
        return readBytes(history, exact.offset, exact.size, &history->frame);
    }
    *moment = (cpxFrameData){NULL, &history->compactFrame};
    return cpxCompactRead(&history->compact, frame) &&
           cpxCodecGetFrame(&history->compact.reader, &history->compactFrame);
}

bool cpxStoreLoadMovers(cpxHistory *history, cpxFrame frame) {
    cpxExact exact;
    cpxFrameData data;
    return cpxStoreFindExact(history, frame, &exact) ? readOutline(history, exact)
                                                     : cpxStoreLoad(history, frame, &data);
}

void cpxStoreFree(cpxHistory *history) {
    cpxStoreClear(history);
    freeScratch(history);
    cpxTapeFree(&history->exactData);
    cpxTapeFree(&history->exactIndex);
    cpxTapeFree(&history->compact.data);
    cpxTapeFree(&history->compact.index);
    cpxTapeFree(&history->journal.tape);
    while (cpxPagesShrink(&history->pages)) continue;
}
