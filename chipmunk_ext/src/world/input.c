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

static cpxComparison compare(const cpxEntry *entry) {
    return matches(entry->object, entry->image, entry->size) ? CPX_SAME_UNTIL_MARKED : CPX_CHANGED;
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    const cpxBytes *bytes = &((const cpxInputs *)entry->object)->bytes;
    return !bytes->count || cpxBytesAppendPadded(images, bytes->items, bytes->count);
}

/// Every image was latched once, so there is room for it.
static void load(const cpxTarget *target) {
    cpxBytes *bytes = &((cpxInputs *)target->entry->object)->bytes;
    CPX_ASSERT(target->place == CPX_PLACE_IN_PLAY && target->size <= bytes->capacity);
    bytes->count = target->size;
    if (target->size) memcpy(bytes->items, target->image, target->size);
}

static const cpxEntryClass inputEntry = {CPX_RANK_LAST, compare, save, .load = load};

bool cpxInputInit(cpxWorld *world) {
    return cpxLedgerAddPermanent(&world->ledger, &world->input.entry, &inputEntry,
                                 &world->input.latched);
}

bool cpxInputLatch(cpxWorld *world, const cpxInputs *inputs) {
    cpxInputLog *log = &world->input;
    const cpxInputs *next = inputs ? inputs : &log->pending;
    if (matches(&log->latched, next->bytes.items, next->bytes.count)) return true;
    cpxLedgerMarkDirty(&world->ledger, &log->entry);
    return cpxInputsCopy(&log->latched, next);
}

void cpxInputFree(cpxWorld *world) {
    cpxFree(world->input.pending.bytes.items);
    cpxFree(world->input.latched.bytes.items);
}

static cpxStatus check(const cpxWorld *world, int player, const void *input, size_t size,
                       const char *caller) {
    if (cpxRefuseNull(world, "world", caller) || (size && cpxRefuseNull(input, "input", caller)))
        return CPX_ERROR_ARGUMENT;
    if (player >= 0 && player < CPX_MOST_PLAYERS) return CPX_OK;
    return cpxFail(player < 0 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, caller,
                   "player is %d; pass one from 0 to %d", player, CPX_MOST_PLAYERS - 1);
}

cpxStatus cpxWorldSetInput(cpxWorld *world, int player, const void *input, size_t size) {
    const cpxStatus status = check(world, player, input, size, __func__);
    if (status != CPX_OK) return status;
    if (size > CPX_MOST_INPUT_BYTES)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "size is %zu; pass at most %d bytes, or spread the input over two players",
                       size, CPX_MOST_INPUT_BYTES);
    return cpxInputsSet(&world->input.pending, player, input, size) ? CPX_OK
                                                                    : cpxFailMemory(__func__);
}

cpxStatus cpxWorldGetInput(const cpxWorld *world, int player, void *input, size_t size) {
    const cpxStatus status = check(world, player, input, size, __func__);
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
