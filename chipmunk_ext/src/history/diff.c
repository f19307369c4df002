// Finding what the present has changed, and writing it as the journal's pending records.
#include "change.h"

/// Room is left for a change's head and a word, or for a word and the record's end.
enum { RECORD_FULL = CPX_RECORD_BYTES - 96 };

typedef struct Writer {
    cpxJournal *journal;
    cpxBytes *out;
    cpxFrame frame;
    size_t limit;
    size_t start; ///< Of the open record.
    bool isOpen;
    cpxLink link; ///< Of the entry being written: its last change, or one with the offset 0.
} Writer;

/// An image, whose last word may be short.
typedef struct Image {
    const uint8_t *bytes;
    size_t size;
} Image;

static void closeRecord(Writer *writer) {
    if (!writer->isOpen) return;
    cpxBytes *out = writer->out;
    const cpxRecordSize size = (cpxRecordSize)(out->count + sizeof size - writer->start);
    memcpy(out->items + writer->start, &size, sizeof size);
    memcpy(out->items + out->count, &size, sizeof size);
    out->count += sizeof size;
    writer->isOpen = false;
}

static bool isFull(const Writer *writer, const uint8_t *at) {
    return (size_t)(at - writer->out->items) - writer->start > RECORD_FULL;
}

/// Returns where its words go, with room for a record's worth, or NULL.
static uint8_t *beginChange(Writer *writer, cpxChange change) {
    cpxBytes *out = writer->out;
    if (writer->isOpen && isFull(writer, out->items + out->count)) closeRecord(writer);
    if (!writer->isOpen) writer->start = out->count;
    if (out->count > writer->limit || !CPX_RESERVE(*out, writer->start + CPX_RECORD_BYTES))
        return NULL;
    uint8_t *at = out->items + out->count;
    if (!writer->isOpen) at = cpxPutVarint(at + sizeof(cpxRecordSize), (uint64_t)writer->frame);
    writer->isOpen = true;
    writer->journal->changedObjects |= change.entry->klass->rank == CPX_RANK_ATTACHMENT;
    if (cpxIsChained(change.entry)) {
        const cpxLink link = {writer->journal->cursor + (size_t)(at - out->items), writer->frame};
        if (!writer->link.offset) writer->link = cpxJournalLinkOf(writer->journal, change.entry);
        change.bytesBack = writer->link.offset ? link.offset - writer->link.offset : 0;
        change.framesBack = link.frame - writer->link.frame;
        writer->link = link;
        writer->journal->changedObjects = true;
    }
    return cpxPutChange(at, &change);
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

static bool putChange(Writer *writer, cpxEntry *entry, Image now, Image old) {
    const cpxChange head = {entry, (cpxPlace)entry->imagePlace, (cpxPlace)entry->place,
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
            if ((at = beginChange(writer, (cpxChange){.entry = entry})) == NULL) return false;
            written = 0;
        }
        at = cpxPutWord(at, offset / 8 + 1 - written, difference);
        written = offset / 8 + 1;
    }
    if (at) endChange(writer, at);
    return true;
}

/// The entry's present image, in place if it can be. False if memory ran out.
static bool viewImage(cpxJournal *journal, cpxEntry *entry, Image *image) {
    const cpxEntryClass *klass = entry->klass;
    if (klass->rawSize || !klass->save) {
        *image = (Image){entry->object, klass->rawSize ? klass->rawSize(entry) : entry->size};
        return true;
    }
    journal->image.count = 0;
    if (!klass->save(entry, &journal->image)) return false;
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
        if (!putChange(&writer, entry, now, old))
            return journal->pending.count > limit ? CPX_ERROR_RANGE : CPX_ERROR_MEMORY;
    }
    closeRecord(&writer);
    return CPX_OK;
}
