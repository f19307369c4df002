// The journal: its format, moving the ledger's images along it, and writing it.
//
// A record is short enough to read onto the stack, so a frame with many changes takes several:
//
//   record:  size (2 bytes), frame (varint), changes, size again
//   change:  entry id (varint), old place | new place << 2 | flags, [link], [old ^ new size],
//            [weight], words, 0
//   link:    bytes and frames back to the entry's change before (varints)
//   word:    1 + words skipped (varint), a mask of the bytes that differ, those bytes
#include "journal.h"

#include "../base/bytes.h"
#include "../track/tracked.h"

enum { RECORD_BYTES = 4096 };
enum { CHANGE_RESIZED = 16, CHANGE_LINKED = 32 };

typedef uint16_t RecordSize;

/// What comes before a change's words.
typedef struct Change {
    cpxEntry *entry;
    cpxPlace before, after; ///< Equal if it stayed where it was.
    uint32_t resize;
    size_t weight;      ///< If it was destroyed: the heap that keeping it takes.
    uint64_t bytesBack; ///< 0 if there is no link.
    cpxFrame framesBack;
} Change;

/// A place on the chain of one entry's changes. The chain ends where the offset leaves the tape.
typedef struct Link {
    uint64_t offset;
    cpxFrame frame;
} Link;

/// A body's changes are chained, so that its past can be read without passing everyone else's.
static inline bool isChained(const cpxEntry *entry) {
    return entry->klass->rank == CPX_RANK_BODY;
}

static inline Link linkBefore(Link link, const Change *change) {
    return (Link){change->bytesBack ? link.offset - change->bytesBack : 0,
                  link.frame - change->framesBack};
}

static inline bool isDeath(const Change *change) {
    return change->before != CPX_PLACE_NONE && change->after == CPX_PLACE_NONE;
}

static inline uint8_t *putChange(uint8_t *out, const Change *change) {
    const unsigned flags =
        (change->resize ? CHANGE_RESIZED : 0U) | (change->bytesBack ? CHANGE_LINKED : 0U);
    out = cpxPutVarint(out, change->entry->id);
    *out++ = (uint8_t)(change->before | change->after << 2 | flags);
    if (change->bytesBack)
        out = cpxPutVarint(cpxPutVarint(out, change->bytesBack), (uint64_t)change->framesBack);
    if (change->resize) out = cpxPutVarint(out, change->resize);
    return isDeath(change) ? cpxPutVarint(out, change->weight) : out;
}

static inline Change getChange(const cpxLedger *ledger, const uint8_t **in) {
    cpxEntry *entry = ledger->entries.items[cpxGetVarint(in)];
    CPX_ASSERT(entry);
    const unsigned flags = *(*in)++;
    Change change = {entry, .before = (cpxPlace)(flags & 3), .after = (cpxPlace)(flags >> 2 & 3)};
    if (flags & CHANGE_LINKED) {
        change.bytesBack = cpxGetVarint(in);
        change.framesBack = (cpxFrame)cpxGetVarint(in);
    }
    if (flags & CHANGE_RESIZED) change.resize = (uint32_t)cpxGetVarint(in);
    if (isDeath(&change)) change.weight = (size_t)cpxGetVarint(in);
    return change;
}

static inline uint8_t *putWord(uint8_t *out, size_t step, uint64_t difference) {
    uint8_t bytes[8];
    memcpy(bytes, &difference, sizeof bytes);
    out = cpxPutVarint(out, step);
    uint8_t *maskAt = out++;
    unsigned mask = 0;
    CPX_UNROLLED
    for (unsigned i = 0; i < sizeof bytes; i++) {
        *out = bytes[i];
        mask |= (unsigned)(bytes[i] != 0) << i;
        out += bytes[i] != 0;
    }
    *maskAt = (uint8_t)mask;
    return out;
}

/// Applies a change's words to the first `size` bytes of an image, and returns where they end.
static inline const uint8_t *applyWords(const uint8_t *in, uint8_t *image, size_t size) {
    size_t word = 0;
    for (uint64_t step = 0; (step = cpxGetVarint(&in)) != 0;) {
        word += (size_t)step;
        size_t at = (word - 1) * 8;
        for (unsigned mask = *in++; mask; mask >>= 1, at++) {
            if (!(mask & 1)) continue;
            if (at < size) image[at] ^= *in;
            in++;
        }
    }
    return in;
}

// Keeping the journal's records, and moving the ledger's images along them.

typedef struct Record {
    cpxFrame frame;
    uint64_t offset;
    const uint8_t *start, *next, *end;
    RecordSize size;
} Record;

static Record openRecord(const uint8_t *bytes, uint64_t offset) {
    Record record = {.offset = offset, .start = bytes, .next = bytes};
    CPX_GET(record.next, record.size);
    record.end = bytes + record.size - sizeof record.size;
    record.frame = (cpxFrame)cpxGetVarint(&record.next);
    return record;
}

/// Where the record's next change is.
static Link linkTo(const Record *record) {
    return (Link){record->offset + (size_t)(record->next - record->start), record->frame};
}

static void setLastChange(cpxEntry *entry, Link link) {
    entry->lastChange = link.offset;
    entry->changed = link.frame;
}

static void apply(Record *record, const Change *change) {
    cpxEntry *entry = change->entry;
    entry->imagePlace ^= (uint8_t)(change->before ^ change->after);
    entry->size ^= change->resize;
    record->next = applyWords(record->next, entry->image, entry->capacity);
}

/// A change of place needs its entry for as long as a seek can cross it.
static void account(cpxJournal *journal, const Change *change, bool holding) {
    if (change->before == change->after) return;
    const cpxPlace highest = change->before > change->after ? change->before : change->after;
    if (holding) {
        cpxLedgerHold(change->entry, highest);
        journal->keptBytes += change->weight;
    } else {
        cpxLedgerDrop(journal->ledger, change->entry, highest);
        CPX_ASSERT(journal->keptBytes >= change->weight);
        journal->keptBytes -= change->weight;
    }
}

bool cpxJournalHasEdits(const cpxJournal *journal) {
    const cpxBytes *pending = &journal->pending;
    for (size_t offset = 0; offset < pending->count;) {
        Record record = openRecord(pending->items + offset, journal->cursor + offset);
        offset += record.size;
        while (record.next < record.end) {
            if (!cpxHasEndedOutOfPlay(getChange(journal->ledger, &record.next).entry)) return true;
            record.next = applyWords(record.next, NULL, 0);
        }
    }
    return false;
}

void cpxJournalCommit(cpxJournal *journal) {
    const cpxBytes *pending = &journal->pending;
    CPX_ASSERT(journal->cursor == journal->tape.end);
    cpxTapeAppend(&journal->tape, pending->items, pending->count);
    for (size_t offset = 0; offset < pending->count;) {
        Record record = openRecord(pending->items + offset, journal->cursor + offset);
        offset += record.size;
        while (record.next < record.end) {
            const Link link = linkTo(&record);
            const Change change = getChange(journal->ledger, &record.next);
            cpxEntry *entry = change.entry;
            account(journal, &change, true);
            apply(&record, &change);
            if (isChained(entry)) setLastChange(entry, link);
            if (entry->klass->rawSize && change.before == CPX_PLACE_NONE &&
                change.after != CPX_PLACE_NONE)
                memcpy(entry->image, entry->object, entry->klass->rawSize(entry));
        }
    }
    journal->cursor = journal->tape.end;
}

/// Steps `cursor` over one record that lies between it and `frame`. False if there is none.
static bool stepTowards(const cpxTape *tape, uint64_t *cursor, cpxFrame frame, bool backwards,
                        uint8_t buffer[RECORD_BYTES], Record *record) {
    if (*cursor == (backwards ? tape->begin : tape->end)) return false;
    RecordSize size = 0;
    cpxTapeRead(tape, backwards ? *cursor - sizeof size : *cursor, &size, sizeof size);
    const uint64_t offset = backwards ? *cursor - size : *cursor;
    *record = openRecord(cpxTapeView(tape, offset, buffer, size), offset);
    if ((record->frame > frame) != backwards) return false;
    *cursor = backwards ? offset : offset + size;
    return true;
}

void cpxJournalMoveTo(cpxJournal *journal, cpxFrame frame, bool addsTargets) {
    uint8_t buffer[RECORD_BYTES];
    Record record;
    for (int backwards = 0; backwards < 2; backwards++) {
        while (stepTowards(&journal->tape, &journal->cursor, frame, backwards, buffer, &record)) {
            while (record.next < record.end) {
                const Change change = getChange(journal->ledger, &record.next);
                apply(&record, &change);
                if (addsTargets)
                    cpxLedgerAddTarget(journal->ledger, change.entry, NULL, 0, CPX_PLACE_NONE);
            }
        }
    }
}

/// Lets go of the records from `offset` up to those of `frame`, and returns where they end.
static uint64_t releaseRecords(cpxJournal *journal, uint64_t offset, cpxFrame frame) {
    uint8_t buffer[RECORD_BYTES];
    Record record;
    while (stepTowards(&journal->tape, &offset, frame, false, buffer, &record)) {
        while (record.next < record.end) {
            const Link link = linkTo(&record);
            const Change change = getChange(journal->ledger, &record.next);
            account(journal, &change, false);
            record.next = applyWords(record.next, NULL, 0);
            // A body's first change in the future leads back to its last in the past.
            if (link.offset >= journal->cursor && change.entry->lastChange >= link.offset)
                setLastChange(change.entry, linkBefore(link, &change));
        }
    }
    return offset;
}

void cpxJournalDropFuture(cpxJournal *journal) {
    if (journal->cursor == journal->tape.end) return;
    releaseRecords(journal, journal->cursor, INT64_MAX);
    cpxTapeDropFrom(&journal->tape, journal->cursor);
}

void cpxJournalDropThrough(cpxJournal *journal, cpxFrame frame) {
    cpxTapeDropBefore(&journal->tape, releaseRecords(journal, journal->tape.begin, frame));
}

static Link newestLink(const cpxEntry *entry) {
    return (Link){entry->lastChange, entry->changed};
}

/// The entry's newest change before the cursor: the one that a new change will follow.
static Link lastLinkBeforeCursor(const cpxJournal *journal, const cpxEntry *entry) {
    uint8_t buffer[RECORD_BYTES];
    Link link = newestLink(entry);
    while (link.offset > journal->cursor) {
        const uint8_t *in = cpxTapeView(&journal->tape, link.offset, buffer, sizeof buffer);
        const Change change = getChange(journal->ledger, &in);
        link = linkBefore(link, &change);
    }
    return link.offset > journal->tape.begin ? link : (Link){0, 0};
}

cpxPlace cpxJournalPeek(const cpxJournal *journal, const cpxEntry *entry, cpxFrame frame,
                        uint64_t *image, size_t size) {
    CPX_ASSERT(isChained(entry));
    memset(image, 0, size);
    if (entry->size) memcpy(image, entry->image, entry->size < size ? entry->size : size);
    unsigned place = entry->imagePlace;
    uint8_t buffer[RECORD_BYTES];
    for (Link link = newestLink(entry); link.offset > journal->tape.begin;) {
        const bool isApplied = link.offset < journal->cursor, isWanted = link.frame <= frame;
        if (isApplied && isWanted) break;
        const uint8_t *in = cpxTapeView(&journal->tape, link.offset, buffer, sizeof buffer);
        const Change change = getChange(journal->ledger, &in);
        CPX_ASSERT(change.entry == entry);
        if (isApplied != isWanted) {
            place ^= change.before ^ change.after;
            applyWords(in, (uint8_t *)image, size);
        }
        link = linkBefore(link, &change);
    }
    return (cpxPlace)place;
}

// Finding what the present has changed, and writing it as the journal's pending records.

/// Room is left for a change's head and a word, or for a word and the record's end.
enum { RECORD_FULL = RECORD_BYTES - 96 };

typedef struct Writer {
    cpxJournal *journal;
    cpxBytes *out;
    cpxFrame frame;
    size_t limit;
    size_t start; ///< Of the open record.
    bool isOpen;
    Link link; ///< Of the entry being written: its last change, or one with the offset 0.
} Writer;

/// An image, whose last word may be short.
typedef struct Image {
    const uint8_t *bytes;
    size_t size;
} Image;

static void closeRecord(Writer *writer) {
    if (!writer->isOpen) return;
    cpxBytes *out = writer->out;
    const RecordSize size = (RecordSize)(out->count + sizeof size - writer->start);
    CPX_ASSERT(size <= RECORD_BYTES);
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
    if (out->count > writer->limit || !CPX_RESERVE(*out, writer->start + RECORD_BYTES)) return NULL;
    uint8_t *at = out->items + out->count;
    if (!writer->isOpen) at = cpxPutVarint(at + sizeof(RecordSize), (uint64_t)writer->frame);
    writer->isOpen = true;
    writer->journal->changedObjects |= change.entry->klass->rank == CPX_RANK_ATTACHMENT;
    if (isChained(change.entry)) {
        const Link link = {writer->journal->cursor + (size_t)(at - out->items), writer->frame};
        if (!writer->link.offset)
            writer->link = lastLinkBeforeCursor(writer->journal, change.entry);
        change.bytesBack = writer->link.offset ? link.offset - writer->link.offset : 0;
        change.framesBack = link.frame - writer->link.frame;
        writer->link = link;
        writer->journal->changedObjects = true;
    }
    return putChange(at, &change);
}

static void endChange(Writer *writer, uint8_t *at) {
    *at = 0;
    cpxBytesKeep(writer->out, at + 1);
}

static uint64_t wordOf(Image image, size_t offset) {
    uint64_t word = 0;
    if (offset + sizeof word <= image.size) {
        memcpy(&word, image.bytes + offset, sizeof word);
    } else if (offset < image.size) {
        memcpy(&word, image.bytes + offset, image.size - offset);
    }
    return word;
}

enum { SHORT_STRETCH = 128, LONG_STRETCH = 32 * SHORT_STRETCH };

/// Passes the equal stretches at `offset`, which is the start of a short one.
static size_t skipEqual(Image a, Image b, size_t offset) {
    const size_t common = a.size < b.size ? a.size : b.size;
    while (offset + SHORT_STRETCH <= common) {
        if (offset % LONG_STRETCH == 0 && offset + LONG_STRETCH <= common &&
            memcmp(a.bytes + offset, b.bytes + offset, LONG_STRETCH) == 0) {
            offset += LONG_STRETCH;
        } else if (!cpxDiffer(a.bytes + offset, b.bytes + offset, SHORT_STRETCH)) {
            offset += SHORT_STRETCH;
        } else {
            break;
        }
    }
    return offset;
}

static bool writeChange(Writer *writer, cpxEntry *entry, Image now, Image old) {
    const Change head = {entry, (cpxPlace)entry->imagePlace, (cpxPlace)entry->place,
                         (uint32_t)(old.size ^ cpxPadded(now.size)),
                         .weight = cpxLedgerWeight(entry)};
    const size_t size = now.size > old.size ? now.size : old.size;
    uint8_t *at = NULL;
    writer->link.offset = 0;
    if ((head.before != head.after || head.resize) && (at = beginChange(writer, head)) == NULL)
        return false;
    size_t written = 0;
    for (size_t offset = 0; offset < size; offset += 8) {
        if (offset % SHORT_STRETCH == 0) offset = skipEqual(now, old, offset);
        const uint64_t difference = wordOf(now, offset) ^ wordOf(old, offset);
        if (!difference) continue;
        if (!at || isFull(writer, at)) {
            if (at) endChange(writer, at);
            if ((at = beginChange(writer, (Change){.entry = entry})) == NULL) return false;
            written = 0;
        }
        at = putWord(at, offset / 8 + 1 - written, difference);
        written = offset / 8 + 1;
    }
    if (at) endChange(writer, at);
    return true;
}

/// The entry's present image, in place if it can be. False if memory ran out.
static bool viewImage(cpxJournal *journal, cpxEntry *entry, Image *image) {
    const cpxEntryClass *klass = entry->klass;
    if (klass->rawSize || !klass->capture) {
        *image = (Image){entry->object, klass->rawSize ? klass->rawSize(entry) : entry->size};
        return true;
    }
    journal->image.count = 0;
    if (!klass->capture(entry, &journal->image)) return false;
    *image = (Image){journal->image.items, journal->image.count};
    return cpxLedgerReserveImage(entry, image->size);
}

bool cpxJournalBaseline(cpxJournal *journal) {
    size_t cursor = journal->pending.count = 0;
    journal->changedObjects = true;
    for (cpxEntry *entry = NULL;
         (entry = cpxLedgerNextChanged(journal->ledger, &cursor)) != NULL;) {
        if (entry->place != CPX_PLACE_NONE) {
            Image image;
            if (!viewImage(journal, entry, &image)) return false;
            if (image.size) memcpy(entry->image, image.bytes, image.size);
            if (entry->size > image.size)
                memset((uint8_t *)entry->image + image.size, 0, entry->size - image.size);
            entry->size = (uint32_t)cpxPadded(image.size);
        }
        entry->imagePlace = entry->place;
    }
    return true;
}

cpxStatus cpxJournalDiff(cpxJournal *journal, cpxFrame frame, size_t limit) {
    Writer writer = {journal, &journal->pending, frame, .limit = limit};
    size_t cursor = journal->pending.count = 0;
    for (cpxEntry *entry = NULL;
         (entry = cpxLedgerNextChanged(journal->ledger, &cursor)) != NULL;) {
        // A destroyed thing's image is left as it was, and a raw one's first is copied by the
        // commit, since no earlier frame has it. Neither costs a word.
        const bool hasWords = entry->place != CPX_PLACE_NONE &&
                              !(entry->klass->rawSize && entry->imagePlace == CPX_PLACE_NONE);
        Image now = {NULL, 0}, old = {NULL, 0};
        if (hasWords) {
            if (!viewImage(journal, entry, &now)) return CPX_ERROR_MEMORY;
            old = (Image){entry->image, entry->size};
        }
        if (!writeChange(&writer, entry, now, old))
            return journal->pending.count > limit ? CPX_ERROR_RANGE : CPX_ERROR_MEMORY;
    }
    closeRecord(&writer);
    return CPX_OK;
}
