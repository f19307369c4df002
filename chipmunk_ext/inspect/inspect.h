// cpx-inspect reads files by the library's own readers, with no world and no game.
#ifndef CPX_INSPECT_H
#define CPX_INSPECT_H

#include "../src/replay/reader.h"
#include "../src/save/save.h"

#include <inttypes.h>
#include <stdio.h>

/// What stands for a public function's name in the library's messages.
#define TOOL "cpx-inspect"

/// A file that has been checked all through, so that nothing is printed of one that is malformed.
typedef struct Document {
    cpxBytes contents;
    cpxSlice bytes;
    bool isReplay;
    cpxRecording recording; ///< If it is a replay.
} Document;

/// Both print to standard output. They fail, with the message set, only if memory runs out.
cpxStatus printSummary(const Document *document);
cpxStatus printJson(const Document *document);

#endif
