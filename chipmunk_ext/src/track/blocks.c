// Memory for a restore to hand to Chipmunk, allocated while the restore may still fail.
#include "internal.h"

bool cpxPrepareBlock(cpxBlocks *blocks, void *block) {
    if (block && CPX_PUSH(blocks->all, block)) return true;
    cpxChipmunkFree(block);
    return false;
}

void *cpxTakeBlock(cpxBlocks *blocks) {
    CPX_ASSERT(blocks->taken < blocks->all.count);
    return blocks->all.items[blocks->taken++];
}

void cpxClearBlocks(cpxBlocks *blocks) {
    while (blocks->taken < blocks->all.count) cpxChipmunkFree(cpxTakeBlock(blocks));
    blocks->taken = blocks->all.count = 0;
}
