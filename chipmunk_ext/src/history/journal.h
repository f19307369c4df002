// The journal: every change to the ledger's images, exact for as long as its frame is kept.
//
// A change is stored as the exclusive or of the image before and after, so one record serves both
// directions, and a frame in which nothing changed costs nothing.
#ifndef CPX_JOURNAL_H
#define CPX_JOURNAL_H

#include "../track/ledger.h"
#include "tape.h"

typedef struct cpxJournal {
    cpxLedger *ledger;
    cpxTape tape;
    uint64_t cursor;     ///< The images show the records before this offset, and none after.
    size_t keptBytes;    ///< The weight of the destroyed things that its records keep alive.
    cpxBytes pending;    ///< Records made but not yet committed.
    bool changedObjects; ///< Set by any change to a body, shape or constraint, for others to clear.
    cpxBytes image;      ///< Scratch.
} cpxJournal;

/// Makes the images those of the present, with no record. For the first frame, when none is needed.
bool cpxJournalBaseline(cpxJournal *journal);

/// Puts the present's differences from the images in `pending`. CPX_ERROR_RANGE if they take
/// more than `limit` bytes. It sets no message.
cpxStatus cpxJournalDiff(cpxJournal *journal, cpxFrame frame, size_t limit);

/// Whether `pending` has a change that could alter play.
bool cpxJournalHasEdits(const cpxJournal *journal);

/// Appends `pending`, for which the tape must have room, and applies it.
void cpxJournalCommit(cpxJournal *journal);

/// Makes the images those of `frame`. With `addsTargets`, each entry that changes is added to the
/// restore that has begun.
void cpxJournalMoveTo(cpxJournal *journal, cpxFrame frame, bool addsTargets);

/// Drops the records after the cursor.
void cpxJournalDropFuture(cpxJournal *journal);

/// Drops the records that lead up to `frame`, which the cursor must have passed.
void cpxJournalDropThrough(cpxJournal *journal, cpxFrame frame);

/// Reads the first `size` bytes of the image that a body had at `frame`, and returns its place
/// then.
cpxPlace cpxJournalPeek(const cpxJournal *journal, const cpxEntry *entry, cpxFrame frame,
                        uint64_t *image, size_t size);

#endif
