// A record is short enough to read onto the stack, so a frame with many changes takes several:
//
//   record:  size (2 bytes), frame (varint), changes, size again
//   change:  entry id (varint), places (old | new << 2 | RESIZED), [old ^ new size], [weight],
//            words, 0
//   word:    1 + words skipped (varint), a mask of the bytes that differ, those bytes
#include "journal.h"

#include "../base/bytes.h"

enum { RECORD_BYTES = 4096, RECORD_FULL = RECORD_BYTES - 64, RESIZED = 16 };

typedef uint16_t Size;

typedef struct Record {
    cpxFrame frame;
    const uint8_t *next, *end;
    Size size;
} Record;

typedef struct Change {
    cpxEntry *entry;
    cpxPlace before, after; ///< Equal if it stayed where it was.
    uint32_t resize;
    size_t weight; ///< If it was destroyed: the heap that keeping it takes.
} Change;

static Record openRecord(const uint8_t *bytes) {
    Record record = {0, bytes, NULL, 0};
    CPX_GET(record.next, record.size);
    record.end = bytes + record.size - sizeof record.size;
    record.frame = (cpxFrame)cpxGetVarint(&record.next);
    return record;
}

/// The record that starts at `offset`, or ends there.
static Record readRecord(const cpxTape *tape, uint64_t offset, bool backwards, uint8_t *buffer) {
    Size size = 0;
    cpxTapeRead(tape, backwards ? offset - sizeof size : offset, &size, sizeof size);
    cpxTapeRead(tape, backwards ? offset - size : offset, buffer, size);
    return openRecord(buffer);
}

static bool isDeath(Change change) {
    return change.before != CPX_PLACE_NONE && change.after == CPX_PLACE_NONE;
}

static Change takeChange(const cpxLedger *ledger, Record *record) {
    cpxEntry *entry = ledger->entries.items[cpxGetVarint(&record->next)];
    const unsigned places = *record->next++;
    Change change = {entry, (cpxPlace)(places & 3), (cpxPlace)(places >> 2 & 3), 0, 0};
    if (places & RESIZED) change.resize = (uint32_t)cpxGetVarint(&record->next);
    if (isDeath(change)) change.weight = (size_t)cpxGetVarint(&record->next);
    return change;
}

/// Applies a change's words to the first `size` bytes of an image.
static void takeWords(Record *record, void *image, size_t size) {
    size_t word = 0;
    for (uint64_t step = 0; (step = cpxGetVarint(&record->next)) != 0;) {
        word += (size_t)step;
        size_t at = (word - 1) * 8;
        for (unsigned mask = *record->next++; mask; mask >>= 1, at++) {
            if (!(mask & 1)) continue;
            if (at < size) ((uint8_t *)image)[at] ^= *record->next;
            record->next++;
        }
    }
}

static cpxEntry *apply(Record *record, Change change) {
    cpxEntry *entry = change.entry;
    entry->imagePlace ^= (uint8_t)(change.before ^ change.after);
    entry->size ^= change.resize;
    takeWords(record, entry->image, entry->capacity);
    return entry;
}

/// A change of place needs its entry for as long as a seek can cross it.
static void account(cpxJournal *journal, Change change, bool holding) {
    if (change.before == change.after) return;
    const cpxPlace highest = change.before > change.after ? change.before : change.after;
    if (holding) {
        cpxLedgerHold(change.entry, highest);
        journal->keptBytes += change.weight;
    } else {
        cpxLedgerDrop(journal->ledger, change.entry, highest);
        journal->keptBytes -= change.weight;
    }
}

typedef struct Writer {
    cpxBytes *out;
    cpxFrame frame;
    size_t start; ///< Of the open record.
    bool isOpen;
} Writer;

static void closeRecord(Writer *writer) {
    if (!writer->isOpen) return;
    cpxBytes *out = writer->out;
    const Size size = (Size)(out->count + sizeof size - writer->start);
    memcpy(out->items + writer->start, &size, sizeof size);
    memcpy(out->items + out->count, &size, sizeof size);
    out->count += sizeof size;
    writer->isOpen = false;
}

static bool isFull(const Writer *writer, const uint8_t *at) {
    return (size_t)(at - writer->out->items) - writer->start > RECORD_FULL;
}

/// Returns where its words go, with room for a record's worth, or NULL.
static uint8_t *beginChange(Writer *writer, Change change) {
    cpxBytes *out = writer->out;
    if (writer->isOpen && isFull(writer, out->items + out->count)) closeRecord(writer);
    if (!writer->isOpen) writer->start = out->count;
    if (!CPX_RESERVE(*out, writer->start + RECORD_BYTES)) return NULL;
    uint8_t *at = out->items + out->count;
    if (!writer->isOpen) at = cpxPutVarint(at + sizeof(Size), (uint64_t)writer->frame);
    writer->isOpen = true;
    at = cpxPutVarint(at, change.entry->id);
    *at++ = (uint8_t)(change.before | change.after << 2 | (change.resize ? RESIZED : 0U));
    if (change.resize) at = cpxPutVarint(at, change.resize);
    return isDeath(change) ? cpxPutVarint(at, change.weight) : at;
}

static void endChange(Writer *writer, uint8_t *at) {
    *at = 0;
    cpxBytesKeep(writer->out, at + 1);
}

static uint8_t *putWord(uint8_t *at, size_t step, uint64_t difference) {
    uint8_t bytes[8];
    memcpy(bytes, &difference, sizeof bytes);
    at = cpxPutVarint(at, step);
    uint8_t *mask = at++;
    *mask = 0;
    for (unsigned i = 0; i < sizeof bytes; i++) {
        *at = bytes[i];
        *mask |= (uint8_t)((bytes[i] != 0) << i);
        at += bytes[i] != 0;
    }
    return at;
}

static uint64_t wordOf(const void *image, size_t size, size_t offset) {
    uint64_t word = 0;
    if (offset < size) memcpy(&word, (const uint8_t *)image + offset, sizeof word);
    return word;
}

/// A destroyed thing's image is left as it was, which costs nothing.
static bool putChange(Writer *writer, cpxEntry *entry, const void *image, size_t size) {
    const Change head = {entry, (cpxPlace)entry->imagePlace, (cpxPlace)entry->place,
                         entry->size ^ (uint32_t)size, cpxLedgerWeight(entry)};
    const Change rest = {entry, CPX_PLACE_NONE, CPX_PLACE_NONE, 0, 0};
    uint8_t *at = NULL;
    if ((head.before != head.after || head.resize) && (at = beginChange(writer, head)) == NULL)
        return false;
    size_t written = 0;
    for (size_t offset = 0; offset < size || offset < entry->size; offset += 8) {
        const uint64_t difference =
            wordOf(image, size, offset) ^ wordOf(entry->image, entry->size, offset);
        if (!difference) continue;
        if (!at || isFull(writer, at)) {
            if (at) endChange(writer, at);
            if ((at = beginChange(writer, rest)) == NULL) return false;
            written = 0;
        }
        at = putWord(at, offset / 8 + 1 - written, difference);
        written = offset / 8 + 1;
    }
    if (at) endChange(writer, at);
    return true;
}

static bool saveImage(cpxJournal *journal, cpxEntry *entry) {
    journal->image.count = 0;
    return cpxLedgerSave(entry, &journal->image) &&
           cpxLedgerReserveImage(entry, journal->image.count);
}

bool cpxJournalBaseline(cpxJournal *journal) {
    size_t cursor = journal->pending.count = 0;
    for (cpxEntry *entry = NULL;
         (entry = cpxLedgerNextChanged(journal->ledger, &cursor)) != NULL;) {
        if (entry->place != CPX_PLACE_NONE) {
            if (!saveImage(journal, entry)) return false;
            if (entry->size) memset(entry->image, 0, entry->size);
            entry->size = (uint32_t)journal->image.count;
            if (entry->size) memcpy(entry->image, journal->image.items, entry->size);
        }
        entry->imagePlace = entry->place;
    }
    return true;
}

bool cpxJournalDiff(cpxJournal *journal, cpxFrame frame) {
    Writer writer = {&journal->pending, frame, 0, false};
    size_t cursor = journal->pending.count = 0;
    for (cpxEntry *entry = NULL;
         (entry = cpxLedgerNextChanged(journal->ledger, &cursor)) != NULL;) {
        const bool succeeded =
            entry->place == CPX_PLACE_NONE
                ? putChange(&writer, entry, entry->image, entry->size)
                : saveImage(journal, entry) &&
                      putChange(&writer, entry, journal->image.items, journal->image.count);
        if (!succeeded) return false;
    }
    closeRecord(&writer);
    return true;
}

void cpxJournalCommit(cpxJournal *journal) {
    const cpxBytes *pending = &journal->pending;
    cpxTapeAppend(&journal->tape, pending->items, pending->count);
    journal->cursor = journal->tape.end;
    for (size_t offset = 0; offset < pending->count;) {
        Record record = openRecord(pending->items + offset);
        offset += record.size;
        while (record.next < record.end) {
            const Change change = takeChange(journal->ledger, &record);
            account(journal, change, true);
            cpxEntry *entry = apply(&record, change);
            if (entry->changed < record.frame) entry->changed = record.frame;
        }
    }
}

/// Steps `cursor` over one record that lies between it and `frame`. False if there is none.
static bool stepTowards(const cpxTape *tape, uint64_t *cursor, cpxFrame frame, bool backwards,
                        uint8_t *buffer, Record *record) {
    if (*cursor == (backwards ? tape->begin : tape->end)) return false;
    *record = readRecord(tape, *cursor, backwards, buffer);
    if ((record->frame > frame) != backwards) return false;
    *cursor = backwards ? *cursor - record->size : *cursor + record->size;
    return true;
}

void cpxJournalMoveTo(cpxJournal *journal, cpxFrame frame, bool aim) {
    uint8_t buffer[RECORD_BYTES];
    Record record;
    for (int backwards = 0; backwards < 2; backwards++) {
        while (stepTowards(&journal->tape, &journal->cursor, frame, backwards, buffer, &record)) {
            while (record.next < record.end) {
                cpxEntry *entry = apply(&record, takeChange(journal->ledger, &record));
                if (aim) cpxLedgerAim(journal->ledger, entry, NULL, 0, CPX_PLACE_NONE);
            }
        }
    }
}

/// Lets go of the records from `offset` up to those of `frame`, and returns where they end.
static uint64_t letGo(cpxJournal *journal, uint64_t offset, cpxFrame frame) {
    uint8_t buffer[RECORD_BYTES];
    Record record;
    while (stepTowards(&journal->tape, &offset, frame, false, buffer, &record)) {
        while (record.next < record.end) {
            account(journal, takeChange(journal->ledger, &record), false);
            takeWords(&record, NULL, 0);
        }
    }
    return offset;
}

void cpxJournalDropFuture(cpxJournal *journal) {
    letGo(journal, journal->cursor, INT64_MAX);
    cpxTapeDropFrom(&journal->tape, journal->cursor);
}

void cpxJournalDropThrough(cpxJournal *journal, cpxFrame frame) {
    cpxTapeDropBefore(&journal->tape, letGo(journal, journal->tape.begin, frame));
}

cpxPlace cpxJournalPeek(const cpxJournal *journal, const cpxEntry *entry, cpxFrame frame,
                        uint64_t *image, size_t size) {
    memset(image, 0, size);
    memcpy(image, entry->image, entry->size < size ? entry->size : size);
    unsigned place = entry->imagePlace;
    uint8_t buffer[RECORD_BYTES];
    Record record;
    uint64_t cursor = journal->cursor;
    for (int backwards = 0; backwards < 2; backwards++) {
        // No record after the entry's last change can name it.
        if (backwards && frame >= entry->changed) break;
        while (stepTowards(&journal->tape, &cursor, frame < entry->changed ? frame : entry->changed,
                           backwards, buffer, &record)) {
            while (record.next < record.end) {
                const Change change = takeChange(journal->ledger, &record);
                if (change.entry == entry) place ^= change.before ^ change.after;
                takeWords(&record, image, change.entry == entry ? size : 0);
            }
        }
    }
    return (cpxPlace)place;
}
