// Players' input. A frame's is packed in order of player: each a Header, then its bytes, padded
// with zeros to a multiple of 8.
#include "../base/assert.h"
#include "../base/bytes.h"
#include "../base/error.h"
#include "world.h"

#include <chipmunk_ext/tick.h>

typedef struct Header {
    uint32_t player, size;
} Header;

static size_t packedSize(size_t size) {
    return size ? sizeof(Header) + cpxPadded(size) : 0;
}

/// The offset at which the player's input is, or would go.
static size_t locate(const cpxInputs *inputs, int player, size_t *size) {
    size_t at = 0;
    *size = 0;
    while (at < inputs->bytes.count) {
        Header header;
        memcpy(&header, inputs->bytes.items + at, sizeof header);
        if (header.player == (uint32_t)player) *size = header.size;
        if (header.player >= (uint32_t)player) break;
        at += packedSize(header.size);
    }
    return at;
}

const uint8_t *cpxInputsGet(const cpxInputs *inputs, int player, size_t *size) {
    const size_t at = locate(inputs, player, size);
    return *size ? inputs->bytes.items + at + sizeof(Header) : NULL;
}

bool cpxInputsSet(cpxInputs *inputs, int player, const void *input, size_t size) {
    CPX_ASSERT(player >= 0 && player < CPX_MOST_PLAYERS && size <= CPX_MOST_INPUT_BYTES);
    cpxBytes *bytes = &inputs->bytes;
    size_t oldSize = 0;
    const size_t at = locate(inputs, player, &oldSize);
    if (!size && !oldSize) return true;
    const size_t oldEnd = at + packedSize(oldSize), newEnd = at + packedSize(size);
    const size_t rest = bytes->count - oldEnd;
    if (!CPX_RESERVE(*bytes, newEnd + rest)) return false;
    memmove(bytes->items + newEnd, bytes->items + oldEnd, rest);
    bytes->count = newEnd + rest;
    if (!size) return true;
    const Header header = {(uint32_t)player, (uint32_t)size};
    memset(bytes->items + at, 0, newEnd - at);
    memcpy(bytes->items + at, &header, sizeof header);
    memcpy(bytes->items + at + sizeof header, input, size);
    return true;
}

bool cpxInputsCopy(cpxInputs *to, const cpxInputs *from) {
    if (!CPX_RESERVE(to->bytes, from->bytes.count)) return false;
    to->bytes.count = from->bytes.count;
    if (from->bytes.count) memcpy(to->bytes.items, from->bytes.items, from->bytes.count);
    return true;
}

static bool matches(const cpxInputs *inputs, const void *bytes, size_t size) {
    return inputs->bytes.count == size && (!size || memcmp(inputs->bytes.items, bytes, size) == 0);
}

/// Those from here on have no input.
static int playerLimit(const cpxInputs *inputs) {
    Header header = {0, 0};
    for (size_t at = 0; at < inputs->bytes.count; at += packedSize(header.size))
        memcpy(&header, inputs->bytes.items + at, sizeof header);
    return header.size ? (int)header.player + 1 : 0;
}

int cpxInputsNextChange(const cpxInputs *a, const cpxInputs *b, int player) {
    if (matches(a, b->bytes.items, b->bytes.count)) return CPX_MOST_PLAYERS;
    for (const int aLimit = playerLimit(a), bLimit = playerLimit(b);
         player < aLimit || player < bLimit; player++) {
        size_t aSize = 0, bSize = 0;
        const uint8_t *left = cpxInputsGet(a, player, &aSize),
                      *right = cpxInputsGet(b, player, &bSize);
        if (aSize != bSize || (aSize && memcmp(left, right, aSize) != 0)) return player;
    }
    return CPX_MOST_PLAYERS;
}

static cpxComparison compareInput(const cpxEntry *entry) {
    return matches(entry->object, entry->image, entry->size) ? CPX_SAME_UNTIL_MARKED : CPX_CHANGED;
}

static bool captureInput(const cpxEntry *entry, cpxBytes *images) {
    const cpxBytes *bytes = &((const cpxInputs *)entry->object)->bytes;
    return !bytes->count || cpxBytesAppendPadded(images, bytes->items, bytes->count);
}

/// Every image was latched once, so there is room for it.
static void applyInput(const cpxTarget *target) {
    cpxBytes *bytes = &((cpxInputs *)target->entry->object)->bytes;
    CPX_ASSERT(target->place == CPX_PLACE_IN_PLAY && target->size <= bytes->capacity);
    bytes->count = target->size;
    if (target->size) memcpy(bytes->items, target->image, target->size);
}

static const cpxEntryClass inputEntry = {CPX_RANK_LAST, compareInput, captureInput,
                                         .apply = applyInput};

bool cpxInputInit(cpxWorld *world) {
    return cpxLedgerAddPermanent(&world->ledger, &world->input.entry, &inputEntry,
                                 &world->input.latched);
}

/// ORs the player's bytes into `sum`, and returns their count or `least`, whichever is greater.
static size_t addTo(uint8_t *sum, size_t least, const cpxInputs *inputs, int player) {
    size_t size = 0;
    const uint8_t *bytes = cpxInputsGet(inputs, player, &size);
    for (size_t i = 0; i < size; i++) sum[i] |= bytes[i];
    return size > least ? size : least;
}

size_t cpxInputPeek(const cpxWorld *world, int player, uint8_t input[CPX_MOST_INPUT_BYTES]) {
    memset(input, 0, CPX_MOST_INPUT_BYTES);
    return addTo(input, addTo(input, 0, &world->input.pending, player), &world->input.taps, player);
}

void cpxInputEndTaps(cpxWorld *world, int player) {
    cpxInputsSet(&world->input.taps, player, NULL, 0);
}

/// What the game has set and tapped, or NULL if memory ran out.
static const cpxInputs *liveInputs(cpxWorld *world) {
    cpxInputLog *log = &world->input;
    if (!log->taps.bytes.count) return &log->pending;
    if (!cpxInputsCopy(&log->merged, &log->pending)) return NULL;
    for (int player = playerLimit(&log->taps); player-- > 0;) {
        uint8_t input[CPX_MOST_INPUT_BYTES];
        const size_t size = cpxInputPeek(world, player, input);
        if (!cpxInputsSet(&log->merged, player, input, size)) return NULL;
    }
    return &log->merged;
}

static bool latch(cpxWorld *world, const cpxInputs *next) {
    cpxInputLog *log = &world->input;
    if (matches(&log->latched, next->bytes.items, next->bytes.count)) return true;
    cpxLedgerMarkDirty(&world->ledger, &log->entry);
    return cpxInputsCopy(&log->latched, next);
}

bool cpxInputLatch(cpxWorld *world, const cpxInputs *inputs) {
    const cpxInputs *next = inputs ? inputs : liveInputs(world);
    if (!next || !latch(world, next)) return false;
    if (!inputs) cpxInputDropTaps(&world->input);
    return true;
}

void cpxInputFree(cpxWorld *world) {
    cpxFree(world->input.taps.bytes.items);
    cpxFree(world->input.merged.bytes.items);
    cpxFree(world->input.pending.bytes.items);
    cpxFree(world->input.latched.bytes.items);
}

static cpxStatus checkInput(const cpxWorld *world, int player, const void *input, size_t size,
                            const char *caller) {
    if (cpxRefuseNull(world, "world", caller) || (size && cpxRefuseNull(input, "input", caller)))
        return CPX_ERROR_ARGUMENT;
    if (player >= 0 && player < CPX_MOST_PLAYERS) return CPX_OK;
    return cpxFail(player < 0 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, caller,
                   "player is %d; pass one from 0 to %d", player, CPX_MOST_PLAYERS - 1);
}

static cpxStatus checkGiven(const cpxWorld *world, int player, const void *input, size_t size,
                            const char *caller) {
    const cpxStatus status = checkInput(world, player, input, size, caller);
    if (status != CPX_OK || size <= CPX_MOST_INPUT_BYTES) return status;
    return cpxFail(CPX_ERROR_RANGE, caller,
                   "size is %zu; pass at most %d bytes, or spread the input over two players", size,
                   CPX_MOST_INPUT_BYTES);
}

cpxStatus cpxWorldSetInput(cpxWorld *world, int player, const void *input, size_t size) {
    const cpxStatus status = checkGiven(world, player, input, size, __func__);
    if (status != CPX_OK) return status;
    return cpxInputsSet(&world->input.pending, player, input, size) ? CPX_OK
                                                                    : cpxFailMemory(__func__);
}

/// Whether the running step's frame has been played before, and the next one's input is known.
static bool isRepeatingWithKnownInput(const cpxWorld *world) {
    return cpxWorldIsReplaying(world) &&
           (world->stepKind == CPX_STEP_VERIFYING || cpxIsInSession(world));
}

cpxStatus cpxWorldTapInput(cpxWorld *world, int player, const void *bits, size_t size) {
    if (size && CPX_REFUSE_NULL(bits)) return CPX_ERROR_ARGUMENT;
    const cpxStatus status = checkGiven(world, player, bits, size, __func__);
    if (status != CPX_OK || !size || isRepeatingWithKnownInput(world)) return status;
    uint8_t sum[CPX_MOST_INPUT_BYTES] = {0};
    memcpy(sum, bits, size);
    const size_t length = addTo(sum, size, &world->input.taps, player);
    return cpxInputsSet(&world->input.taps, player, sum, length) ? CPX_OK : cpxFailMemory(__func__);
}

cpBool cpxWorldIsPlayerPresent(const cpxWorld *world, int player) {
    size_t size = 0;
    return checkInput(world, player, NULL, 0, __func__) == CPX_OK &&
           cpxInputsGet(&world->input.latched, player, &size) != NULL;
}

cpxStatus cpxWorldGetInput(const cpxWorld *world, int player, void *input, size_t size) {
    const cpxStatus status = checkInput(world, player, input, size, __func__);
    if (status != CPX_OK) return status;
    size_t length = 0;
    const uint8_t *bytes = cpxInputsGet(
        world->isStepping ? &world->input.latched : &world->input.pending, player, &length);
    if (length > size)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "size is %zu, but player %d's input has %zu bytes; pass room for them all",
                       size, player, length);
    if (size) memset(input, 0, size);
    if (length) memcpy(input, bytes, length);
    return CPX_OK;
}
