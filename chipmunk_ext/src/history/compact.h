// The compact frames, in blocks that each decode without the ones before.
#ifndef CPX_COMPACT_H
#define CPX_COMPACT_H

#include "codec.h"
#include "tape.h"

typedef struct cpxBlock {
    cpxFrame first, last;
    uint64_t offset;
    cpxTolerance tolerance;
} cpxBlock;

/// A place in a block: the frame just passed and where the next one starts.
typedef struct cpxBookmark {
    cpxFrame frame;
    uint64_t offset;
} cpxBookmark;

typedef struct cpxCompact {
    cpxTape data, index;
    size_t blockBytes; ///< A block closes at this size, so that dropping one loses little.
    int openFrames;    ///< In the last block, or 0 if the writer must begin a new one.
    cpxCodec writer, reader;
    cpxBookmark readerAt; ///< Its frame is -1 if the reader holds none.
    cpxBytes bytes;       ///< Scratch.
} cpxCompact;

/// Each is -1 if there is none. Floor is the newest kept frame that is no later than `frame`.
cpxFrame cpxCompactFirst(const cpxCompact *compact);
cpxFrame cpxCompactFloor(const cpxCompact *compact, cpxFrame frame);

/// False if memory ran out; what was kept is then as it was.
bool cpxCompactAppend(cpxCompact *compact, cpxFrame frame, const cpxCompactFrame *compactFrame,
                      cpxTolerance tolerance);

/// Brings `reader` to a kept frame. False if memory ran out.
bool cpxCompactRead(cpxCompact *compact, cpxFrame frame);

void cpxCompactDropAfter(cpxCompact *compact, cpxFrame frame);

/// The last frame of the oldest block, or -1.
cpxFrame cpxCompactOldestEnd(const cpxCompact *compact);

/// Drops the oldest block. False if there was none.
bool cpxCompactDropOldest(cpxCompact *compact);

/// The heap of its working memory, which cpxCompactTrim frees.
size_t cpxCompactBytes(const cpxCompact *compact);
void cpxCompactTrim(cpxCompact *compact);

#endif
