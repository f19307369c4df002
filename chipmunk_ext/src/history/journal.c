// Keeping the journal's records, and moving the ledger's images along them.
#include "change.h"

typedef struct Record {
    cpxFrame frame;
    uint64_t offset;
    const uint8_t *start, *next, *end;
    cpxRecordSize size;
} Record;

static Record openRecord(const uint8_t *bytes, uint64_t offset) {
    Record record = {.offset = offset, .start = bytes, .next = bytes};
    CPX_GET(record.next, record.size);
    record.end = bytes + record.size - sizeof record.size;
    record.frame = (cpxFrame)cpxGetVarint(&record.next);
    return record;
}

/// Where the record's next change is.
static cpxLink linkTo(const Record *record) {
    return (cpxLink){record->offset + (size_t)(record->next - record->start), record->frame};
}

static void setLastChange(cpxEntry *entry, cpxLink link) {
    entry->lastChange = link.offset;
    entry->changed = link.frame;
}

static void apply(Record *record, const cpxChange *change) {
    cpxEntry *entry = change->entry;
    entry->imagePlace ^= (uint8_t)(change->before ^ change->after);
    entry->size ^= change->resize;
    record->next = cpxApplyWords(record->next, entry->image, entry->capacity);
}

/// A change of place needs its entry for as long as a seek can cross it.
static void account(cpxJournal *journal, const cpxChange *change, bool holding) {
    if (change->before == change->after) return;
    const cpxPlace highest = change->before > change->after ? change->before : change->after;
    if (holding) {
        cpxLedgerHold(change->entry, highest);
        journal->keptBytes += change->weight;
    } else {
        cpxLedgerDrop(journal->ledger, change->entry, highest);
        journal->keptBytes -= change->weight;
    }
}

void cpxJournalCommit(cpxJournal *journal) {
    const cpxBytes *pending = &journal->pending;
    CPX_ASSERT(journal->cursor == journal->tape.end);
    cpxTapeAppend(&journal->tape, pending->items, pending->count);
    for (size_t offset = 0; offset < pending->count;) {
        Record record = openRecord(pending->items + offset, journal->cursor + offset);
        offset += record.size;
        while (record.next < record.end) {
            const cpxLink link = linkTo(&record);
            const cpxChange change = cpxGetChange(journal->ledger, &record.next);
            cpxEntry *entry = change.entry;
            account(journal, &change, true);
            apply(&record, &change);
            if (cpxIsChained(entry)) setLastChange(entry, link);
            if (entry->klass->rawSize && change.before == CPX_PLACE_NONE &&
                change.after != CPX_PLACE_NONE)
                memcpy(entry->image, entry->object, entry->klass->rawSize(entry));
        }
    }
    journal->cursor = journal->tape.end;
}

/// Steps `cursor` over one record that lies between it and `frame`. False if there is none.
static bool stepTowards(const cpxTape *tape, uint64_t *cursor, cpxFrame frame, bool backwards,
                        uint8_t buffer[CPX_RECORD_BYTES], Record *record) {
    if (*cursor == (backwards ? tape->begin : tape->end)) return false;
    cpxRecordSize size = 0;
    cpxTapeRead(tape, backwards ? *cursor - sizeof size : *cursor, &size, sizeof size);
    const uint64_t offset = backwards ? *cursor - size : *cursor;
    *record = openRecord(cpxTapeView(tape, offset, buffer, size), offset);
    if ((record->frame > frame) != backwards) return false;
    *cursor = backwards ? offset : offset + size;
    return true;
}

void cpxJournalMoveTo(cpxJournal *journal, cpxFrame frame, bool aim) {
    uint8_t buffer[CPX_RECORD_BYTES];
    Record record;
    for (int backwards = 0; backwards < 2; backwards++) {
        while (stepTowards(&journal->tape, &journal->cursor, frame, backwards, buffer, &record)) {
            while (record.next < record.end) {
                const cpxChange change = cpxGetChange(journal->ledger, &record.next);
                apply(&record, &change);
                if (aim) cpxLedgerAddTarget(journal->ledger, change.entry, NULL, 0, CPX_PLACE_NONE);
            }
        }
    }
}

/// Lets go of the records from `offset` up to those of `frame`, and returns where they end.
static uint64_t letGo(cpxJournal *journal, uint64_t offset, cpxFrame frame) {
    uint8_t buffer[CPX_RECORD_BYTES];
    Record record;
    while (stepTowards(&journal->tape, &offset, frame, false, buffer, &record)) {
        while (record.next < record.end) {
            const cpxLink link = linkTo(&record);
            const cpxChange change = cpxGetChange(journal->ledger, &record.next);
            account(journal, &change, false);
            record.next = cpxApplyWords(record.next, NULL, 0);
            // A body's first change in the future leads back to its last in the past.
            if (link.offset >= journal->cursor && change.entry->lastChange >= link.offset)
                setLastChange(change.entry, cpxLinkBefore(link, &change));
        }
    }
    return offset;
}

void cpxJournalDropFuture(cpxJournal *journal) {
    if (journal->cursor == journal->tape.end) return;
    letGo(journal, journal->cursor, INT64_MAX);
    cpxTapeDropFrom(&journal->tape, journal->cursor);
}

void cpxJournalDropThrough(cpxJournal *journal, cpxFrame frame) {
    cpxTapeDropBefore(&journal->tape, letGo(journal, journal->tape.begin, frame));
}

static cpxLink newestLink(const cpxEntry *entry) {
    return (cpxLink){entry->lastChange, entry->changed};
}

cpxLink cpxJournalLinkOf(const cpxJournal *journal, const cpxEntry *entry) {
    uint8_t buffer[CPX_RECORD_BYTES];
    cpxLink link = newestLink(entry);
    while (link.offset > journal->cursor) {
        const uint8_t *in = cpxTapeView(&journal->tape, link.offset, buffer, sizeof buffer);
        const cpxChange change = cpxGetChange(journal->ledger, &in);
        link = cpxLinkBefore(link, &change);
    }
    return link.offset > journal->tape.begin ? link : (cpxLink){0, 0};
}

cpxPlace cpxJournalPeek(const cpxJournal *journal, const cpxEntry *entry, cpxFrame frame,
                        uint64_t *image, size_t size) {
    CPX_ASSERT(cpxIsChained(entry));
    memset(image, 0, size);
    if (entry->size) memcpy(image, entry->image, entry->size < size ? entry->size : size);
    unsigned place = entry->imagePlace;
    uint8_t buffer[CPX_RECORD_BYTES];
    for (cpxLink link = newestLink(entry); link.offset > journal->tape.begin;) {
        const bool isApplied = link.offset < journal->cursor, isWanted = link.frame <= frame;
        if (isApplied && isWanted) break;
        const uint8_t *in = cpxTapeView(&journal->tape, link.offset, buffer, sizeof buffer);
        const cpxChange change = cpxGetChange(journal->ledger, &in);
        CPX_ASSERT(change.entry == entry);
        if (isApplied != isWanted) {
            place ^= change.before ^ change.after;
            cpxApplyWords(in, (uint8_t *)image, size);
        }
        link = cpxLinkBefore(link, &change);
    }
    return (cpxPlace)place;
}
