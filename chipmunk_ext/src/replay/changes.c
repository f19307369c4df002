// A count of players, then for each: its number, its input's size, a bit for each byte that has
// changed, and those bytes.
#include "run.h"

enum { PLAYER_HEAD_BYTES = 3 }; ///< At most: its number and its size.

static size_t maskBytes(size_t size) {
    return (size + 7) / 8;
}

static uint8_t *putPlayer(uint8_t *out, int player, const uint8_t *old, size_t oldSize,
                          const uint8_t *input, size_t size) {
    *out++ = (uint8_t)player;
    uint8_t *mask = cpxPutVarint(out, size);
    out = (uint8_t *)memset(mask, 0, maskBytes(size)) + maskBytes(size);
    for (size_t i = 0; i < size; i++) {
        if (input[i] == (i < oldSize ? old[i] : 0)) continue;
        mask[i / 8] |= (uint8_t)(1U << i % 8);
        *out++ = input[i];
    }
    return out;
}

bool cpxWriteInputChanges(cpxBytes *out, const cpxInputs *before, const cpxInputs *after) {
    const size_t countAt = out->count;
    if (!CPX_PUSH(*out, 0)) return false;
    for (int player = cpxInputsNextChange(before, after, 0); player < CPX_MOST_PLAYERS;
         player = cpxInputsNextChange(before, after, player + 1)) {
        size_t oldSize = 0, size = 0;
        const uint8_t *old = cpxInputsGet(before, player, &oldSize);
        const uint8_t *input = cpxInputsGet(after, player, &size);
        uint8_t *room = cpxBytesRoom(out, PLAYER_HEAD_BYTES + maskBytes(size) + size);
        if (!room) return false;
        cpxBytesKeep(out, putPlayer(room, player, old, oldSize, input, size));
        out->items[countAt]++;
    }
    return true;
}

static uint8_t takeByte(cpxCursor *in) {
    const cpxSlice taken = cpxTakeBytes(in, 1);
    return taken.size ? *taken.bytes : 0;
}

static cpxStatus readPlayer(cpxCursor *in, int player, cpxInputs *inputs) {
    const uint64_t size = cpxTakeVarint(in);
    if (size > CPX_MOST_INPUT_BYTES) return CPX_ERROR_FORMAT;
    const uint8_t *mask = cpxTakeBytes(in, maskBytes((size_t)size)).bytes;
    size_t oldSize = 0;
    const uint8_t *old = inputs ? cpxInputsGet(inputs, player, &oldSize) : NULL;
    uint8_t input[CPX_MOST_INPUT_BYTES];
    for (size_t i = 0; i < size && !in->hasFailed; i++)
        input[i] = mask[i / 8] >> i % 8 & 1 ? takeByte(in) : i < oldSize ? old[i] : 0;
    if (in->hasFailed) return CPX_ERROR_FORMAT;
    return !inputs || cpxInputsSet(inputs, player, input, (size_t)size) ? CPX_OK : CPX_ERROR_MEMORY;
}

cpxStatus cpxReadInputChanges(cpxCursor *in, cpxInputs *inputs) {
    int previous = -1;
    for (int count = takeByte(in); count > 0; count--) {
        const int player = takeByte(in);
        if (player <= previous || player >= CPX_MOST_PLAYERS) return CPX_ERROR_FORMAT;
        const cpxStatus status = readPlayer(in, player, inputs);
        if (status != CPX_OK) return status;
        previous = player;
    }
    return in->hasFailed ? CPX_ERROR_FORMAT : CPX_OK;
}
