// Compact frames, stored in blocks so that reading one decodes at most a block.
//
// Each frame in a block is: frames since the last one (varint), size (varint), the codec's bytes.
#include "history.h"

enum { BLOCK_FRAMES = 60, HEAD_BYTES = 2 * CPX_VARINT_BYTES };

static size_t blockCount(const cpxCompact *compact) {
    return (size_t)((compact->index.end - compact->index.begin) / sizeof(cpxBlock));
}

static inline cpxBlock blockAt(const cpxCompact *compact, size_t index) {
    cpxBlock block;
    cpxTapeRead(&compact->index, compact->index.begin + index * sizeof block, &block, sizeof block);
    return block;
}

static void rewriteLastBlock(cpxCompact *compact, cpxBlock block) {
    cpxTapeWrite(&compact->index, compact->index.end - sizeof block, &block, sizeof block);
}

/// Moves `mark` over its next frame, whose size is returned, unless that is later than `limit`.
static size_t pass(const cpxCompact *compact, const cpxBlock *block, cpxBookmark *mark,
                   cpxFrame limit) {
    if (mark->frame == block->last) return 0;
    uint8_t head[HEAD_BYTES] = {0};
    const uint64_t left = compact->data.end - mark->offset;
    cpxTapeRead(&compact->data, mark->offset, head,
                left < sizeof head ? (size_t)left : sizeof head);
    const uint8_t *in = head;
    const cpxFrame frame = mark->frame + (cpxFrame)cpxGetVarint(&in);
    const size_t size = (size_t)cpxGetVarint(&in);
    if (frame > limit) return 0;
    *mark = (cpxBookmark){frame, mark->offset + (size_t)(in - head) + size};
    return size;
}

static cpxBookmark startOf(const cpxBlock *block) {
    return (cpxBookmark){block->first - 1, block->offset};
}

static cpxBookmark floorIn(const cpxCompact *compact, const cpxBlock *block, cpxFrame frame) {
    cpxBookmark mark = startOf(block);
    while (pass(compact, block, &mark, frame)) continue;
    return mark;
}

cpxFrame cpxCompactFirst(const cpxCompact *compact) {
    return blockCount(compact) ? blockAt(compact, 0).first : -1;
}

cpxFrame cpxCompactOldestEnd(const cpxCompact *compact) {
    return blockCount(compact) ? blockAt(compact, 0).last : -1;
}

cpxFrame cpxCompactFloor(const cpxCompact *compact, cpxFrame frame) {
    const size_t count = cpxTapeSearch(&compact->index, sizeof(cpxBlock), frame);
    if (!count) return -1;
    const cpxBlock block = blockAt(compact, count - 1);
    return frame >= block.last ? block.last : floorIn(compact, &block, frame).frame;
}

bool cpxCompactAppend(cpxCompact *compact, cpxFrame frame, const cpxCompactFrame *compactFrame,
                      cpxTolerance tolerance) {
    cpxBlock block =
        compact->openFrames ? blockAt(compact, blockCount(compact) - 1) : (cpxBlock){0};
    const bool continues = compact->openFrames && compact->openFrames < BLOCK_FRAMES &&
                           block.tolerance.distance <= tolerance.distance &&
                           block.tolerance.angle <= tolerance.angle &&
                           compact->data.end - block.offset < compact->blockBytes;
    CPX_ASSERT(!compact->openFrames || frame > block.last);
    const int frames = continues ? compact->openFrames + 1 : 1;
    if (!continues) {
        block = (cpxBlock){frame, frame - 1, compact->data.end, tolerance};
        cpxCodecReset(&compact->writer, tolerance);
    }
    compact->openFrames = 0;
    cpxBytes *bytes = &compact->bytes;
    if (!cpxCodecWrite(&compact->writer, compactFrame, bytes) ||
        !cpxTapeReserve(&compact->data, HEAD_BYTES + bytes->count) ||
        !cpxTapeReserve(&compact->index, sizeof block) ||
        !cpxCodecReserveFor(&compact->reader, compactFrame)) {
        return false;
    }
    uint8_t head[HEAD_BYTES];
    const uint8_t *headEnd =
        cpxPutVarint(cpxPutVarint(head, (uint64_t)(frame - block.last)), bytes->count);
    cpxTapeAppend(&compact->data, head, (size_t)(headEnd - head));
    cpxTapeAppend(&compact->data, bytes->items, bytes->count);
    block.last = frame;
    if (!continues) cpxTapeAppend(&compact->index, &block, sizeof block);
    rewriteLastBlock(compact, block);
    compact->openFrames = frames;
    return true;
}

bool cpxCompactRead(cpxCompact *compact, cpxFrame frame) {
    if (compact->readerAt.frame == frame) return true;
    CPX_ASSERT(frame >= cpxCompactFirst(compact));
    const cpxBlock block =
        blockAt(compact, cpxTapeSearch(&compact->index, sizeof block, frame) - 1);
    cpxBookmark mark = compact->readerAt;
    if (mark.frame < block.first || mark.frame > frame) {
        mark = startOf(&block);
        cpxCodecReset(&compact->reader, block.tolerance);
    }
    compact->readerAt.frame = -1;
    for (size_t size = 0; (size = pass(compact, &block, &mark, frame)) != 0;) {
        if (!CPX_RESERVE(compact->bytes, size + CPX_BITS_SLACK)) return false;
        cpxTapeRead(&compact->data, mark.offset - size, compact->bytes.items, size);
        memset(compact->bytes.items + size, 0, CPX_BITS_SLACK);
        if (!cpxCodecRead(&compact->reader, compact->bytes.items)) return false;
    }
    CPX_ASSERT(mark.frame == frame);
    compact->readerAt = mark;
    return true;
}

void cpxCompactDropAfter(cpxCompact *compact, cpxFrame frame) {
    if (!blockCount(compact) || blockAt(compact, blockCount(compact) - 1).last <= frame) return;
    const size_t count = cpxTapeSearch(&compact->index, sizeof(cpxBlock), frame);
    cpxTapeDropFrom(&compact->index, compact->index.begin + count * sizeof(cpxBlock));
    cpxBookmark end = {-1, compact->data.begin};
    if (count) {
        cpxBlock block = blockAt(compact, count - 1);
        end = floorIn(compact, &block, frame);
        block.last = end.frame;
        rewriteLastBlock(compact, block);
    }
    cpxTapeDropFrom(&compact->data, end.offset);
    compact->openFrames = 0;
    compact->readerAt.frame = -1;
}

bool cpxCompactDropOldest(cpxCompact *compact) {
    if (!blockCount(compact)) return false;
    cpxTapeDropBefore(&compact->index, compact->index.begin + sizeof(cpxBlock));
    cpxTapeDropBefore(&compact->data,
                      blockCount(compact) ? blockAt(compact, 0).offset : compact->data.end);
    if (!blockCount(compact)) {
        compact->openFrames = 0;
        compact->readerAt.frame = -1;
    }
    return true;
}

size_t cpxCompactBytes(const cpxCompact *compact) {
    return cpxCodecBytes(&compact->writer) + cpxCodecBytes(&compact->reader) +
           CPX_ARRAY_BYTES(compact->bytes);
}

void cpxCompactTrim(cpxCompact *compact) {
    cpxCodecFree(&compact->writer);
    cpxCodecFree(&compact->reader);
    cpxFree(compact->bytes.items);
    compact->bytes = (cpxBytes){0};
    compact->openFrames = 0;
    compact->readerAt.frame = -1;
}
