// The ledger: everything that rewinds and changes only now and then, as a set of entries.
//
// An entry stands for one thing (a body, a timer, a block of game memory) and keeps an image of it
// as last recorded. The history stores the differences between images and a snapshot stores whole
// ones; neither needs to know what an entry stands for, and no entry knows of them. The ledger also
// counts the frames that need each entry, and so knows when it may be released.
#ifndef CPX_TRACK_LEDGER_H
#define CPX_TRACK_LEDGER_H

#include "../base/bytes.h"

#include <chipmunk_ext/objects.h>

typedef enum cpxPlace {
    CPX_PLACE_NONE,    ///< Not made yet, or destroyed.
    CPX_PLACE_REMOVED, ///< Alive, but not in play.
    CPX_PLACE_IN_PLAY  ///< In the space, or the like for things that are not Chipmunk's.
} cpxPlace;

typedef struct cpxEntry cpxEntry;

/// What an entry is to become in a restore.
typedef struct cpxTarget {
    cpxEntry *entry;
    const void *image; ///< Meaningless if `place` is CPX_PLACE_NONE.
    size_t size;
    cpxPlace place;
    cpxPlace formerPlace;
} cpxTarget;

typedef enum cpxComparison {
    CPX_CHANGED,          ///< It may differ from its image.
    CPX_SAME_FOR_NOW,     ///< It does not, but may change unannounced: look again next frame.
    CPX_SAME_UNTIL_MARKED ///< It does not, and whatever changes it will call cpxLedgerMarkDirty.
} cpxComparison;

/// Entries are released in rising order, so that each may still refer to the later kinds.
typedef enum cpxRank {
    CPX_RANK_FIRST,
    CPX_RANK_ATTACHMENT,
    CPX_RANK_BODY,
    CPX_RANK_LAST,
    CPX_RANK_COUNT
} cpxRank;

/// Any function may be NULL. With no `capture`, the entry is plain: `object` points to
/// `size` bytes that the ledger itself compares, captures and copies back.
typedef struct cpxEntryClass {
    cpxRank rank;
    cpxComparison (*compare)(const cpxEntry *entry);
    /// Appends an image, a multiple of 8 bytes long. False if memory ran out. It must change
    /// nothing: a snapshot captures entries that are not dirty, and no seek would undo the change.
    bool (*capture)(const cpxEntry *entry, cpxBytes *images);
    /// A restore runs in three passes over its targets. Only the first may fail, and it changes
    /// nothing. `withdraw` sees the old place and state, `apply` the new place (and a plain entry's
    /// new state). A plain entry that leaves keeps its last state.
    bool (*prepare)(const cpxTarget *target);
    void (*withdraw)(const cpxTarget *target);
    void (*apply)(const cpxTarget *target);
    /// Names it for the game's events. If NULL or of no kind, there are none.
    cpxObject (*describe)(const cpxEntry *entry);
    /// True if it is to be given up as soon as it is removed and no frame has it in play.
    bool (*isBorrowed)(const cpxEntry *entry);
    /// Runs just before the game hears RELEASED.
    void (*giveUp)(cpxEntry *entry);
    /// Nothing needs it, the game has been told and the ledger has forgotten it: free it.
    void (*release)(cpxEntry *entry);
    /// For an entry that may be huge: its image is just this many bytes of `object`, padded, so the
    /// history compares them in place. Its size never changes, and once destroyed it stays so.
    size_t (*rawSize)(const cpxEntry *entry);
} cpxEntryClass;

/// Embed it first in its owner. The owner may set `object` to NULL once it has placed the entry in
/// CPX_PLACE_NONE for good; restores then pass it by. The last three members are the history's to
/// write, and all else is the ledger's.
struct cpxEntry {
    const cpxEntryClass *klass;
    void *object;
    void *image;
    uint32_t size, capacity;   ///< Of the image. Bytes past `size` are zero.
    uint8_t place, imagePlace; ///< Each a cpxPlace: now, and as last recorded.
    bool isTarget;
    bool ownsImage : 1;
    bool isSilent : 1; ///< The game never knew it, and is not told of its release.
    uint32_t id;
    uint32_t dirtySlot; ///< 1 + its index in `dirty`, or 0.
    uint32_t holds;     ///< Recorded changes of place, snapshots and queued calls that refer to it.
    uint32_t playHolds; ///< Those of them that can bring it into play.
    uint32_t weight;    ///< Its heap, less an image that has outgrown its first home.
    uint32_t candidateSlot; ///< 1 + its index in `candidates`, or 0.
    uint32_t noteSlot;      ///< For saves: 1 + the index of its newest note in save/known.c, or 0.
    uint32_t immuneSlot;    ///< 1 + its index in `immune`, or 0.
    uint64_t lastChange;    ///< For a body, where its newest change is in the journal, or 0.
    cpxFrame changed;       ///< The frame of that change.
    uint64_t poseMark;      ///< For a body, where it is in the frame last indexed for poses.
};

typedef CPX_ARRAY(cpxEntry *) cpxEntries;

typedef struct cpxLedger {
    cpxEntries entries; ///< By id, with holes.
    CPX_ARRAY(uint32_t) freeIds;
    cpxEntries dirty;      ///< Those that may differ from their images.
    cpxEntries candidates; ///< Those that may be ready for release.
    cpxEntries sweeping;   ///< Those that the running sweep found to be.
    cpxEntries immune;     ///< Those that a seek is to spare. The mark lasts until their release.
    /// The ids of those that may differ from a replay's baseline, which keeps its own time, and by
    /// id whether each is among them. An id stays when its entry is forgotten.
    CPX_ARRAY(uint32_t) watched;
    CPX_ARRAY(bool) isWatched;
    CPX_ARRAY(cpxTarget) targets;
    bool anchored; ///< The images are those of a kept frame, which needs what they show.
} cpxLedger;

/// Enters `entry`, as yet in CPX_PLACE_NONE: unless it is placed or held, the step's end releases
/// it. `image` is `size` zeroed, 8-aligned bytes that live as long as the entry, and `size` is a
/// multiple of 8. A plain entry's `object` must be that long too, with no undefined padding.
/// `weight` is the heap that the entry's owner takes. False if memory ran out.
bool cpxLedgerAdd(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass, void *object,
                  void *image, size_t size, size_t weight);

/// Enters one with no image of its own, and puts it in play for the life of the world.
bool cpxLedgerAddPermanent(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass,
                           void *object);

/// The same for `size` plain bytes, such as a counter.
bool cpxLedgerAddPlain(cpxLedger *ledger, cpxEntry *entry, void *state, void *image, size_t size);

/// Undoes cpxLedgerAdd for an entry that was never placed, without releasing it.
void cpxLedgerForget(cpxLedger *ledger, cpxEntry *entry);

/// Cuts an entry off from its object and its image for good, so that its owner may free both.
void cpxLedgerAbandon(cpxLedger *ledger, cpxEntry *entry);

/// For a loop over all the targets, which in a snapshot's restore are the whole world. It starts
/// fetching those to come.
CPX_INLINE const cpxTarget *cpxVisitTarget(const cpxLedger *ledger, size_t index) {
    enum { RECORD_BYTES = 128, OBJECT_BYTES = 272 };
    const cpxTarget *target = &ledger->targets.items[index];
    if (index + 16 >= ledger->targets.count) return target;
    cpxPrefetchBytes(target[16].entry, RECORD_BYTES);
    if (target[8].entry->object) cpxPrefetchBytes(target[8].entry->object, OBJECT_BYTES);
    return target;
}

static inline void cpxLedgerWatch(cpxLedger *ledger, uint32_t id) {
    if (ledger->isWatched.items[id]) return;
    ledger->isWatched.items[id] = true;
    CPX_APPEND(ledger->watched, id);
}

/// Says that the entry's state has changed, or is about to, in this frame. Cannot fail.
static inline void cpxLedgerMarkDirty(cpxLedger *ledger, cpxEntry *entry) {
    if (!entry->dirtySlot) CPX_ENLIST(ledger->dirty, entry, dirtySlot);
    cpxLedgerWatch(ledger, entry->id);
}

/// Creates, removes or destroys. Cannot fail.
void cpxLedgerPlace(cpxLedger *ledger, cpxEntry *entry, cpxPlace place);

/// Keeps an entry from release for something that can bring it back to `place`.
void cpxLedgerHold(cpxEntry *entry, cpxPlace place);
void cpxLedgerDrop(cpxLedger *ledger, cpxEntry *entry, cpxPlace place);

/// False if memory ran out.
bool cpxLedgerSetImmune(cpxLedger *ledger, cpxEntry *entry, bool isImmune);

/// Whether a kept frame or a snapshot has the entry.
bool cpxLedgerNeeds(const cpxLedger *ledger, const cpxEntry *entry);

void cpxLedgerSetAnchored(cpxLedger *ledger, bool anchored);

/// The next dirty entry that may differ from its image, or NULL. `cursor` starts at 0. Entries
/// that will announce their next change are no longer dirty.
cpxEntry *cpxLedgerNextChanged(cpxLedger *ledger, size_t *cursor);

/// Appends the entry's present image.
bool cpxLedgerCapture(const cpxEntry *entry, cpxBytes *images);

/// The heap that it takes to keep a destroyed entry.
static inline size_t cpxLedgerWeight(const cpxEntry *entry) {
    return entry->weight +
           (entry->ownsImage ? (size_t)entry->capacity + CPX_ALLOCATION_OVERHEAD : 0);
}

/// Makes room for an image of `size` bytes.
bool cpxLedgerReserveImage(cpxEntry *entry, size_t size);

/// Starts a restore with no targets. False if memory ran out. Then come AddTarget, Prepare,
/// Restore unless Prepare failed, and EndRestore.
bool cpxLedgerBeginRestore(cpxLedger *ledger);

/// Adds a target, unless the entry has one.
void cpxLedgerAddTarget(cpxLedger *ledger, cpxEntry *entry, const void *image, size_t size,
                        cpxPlace place);

/// Makes each target what its entry's own image shows.
void cpxLedgerTargetImages(cpxLedger *ledger);

bool cpxLedgerPrepare(cpxLedger *ledger);
void cpxLedgerRestore(cpxLedger *ledger);

typedef struct cpxReporter {
    cpxObjectFunc func;
    cpxWorld *world;
    void *data;
} cpxReporter;

/// Ends a restore. `reporter` hears what left and what returned; NULL if it did not take place.
void cpxLedgerEndRestore(cpxLedger *ledger, const cpxReporter *reporter);

/// Releases whatever nothing needs any longer.
void cpxLedgerSweep(cpxLedger *ledger, const cpxReporter *reporter);

/// Releases every entry. No history or snapshot may be left.
void cpxLedgerFree(cpxLedger *ledger, const cpxReporter *reporter);

#endif
