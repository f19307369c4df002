// A replay file as it is read: its saves, and its steps in blocks. docs/format.md specifies the
// bytes.
//
// The file only ever grows. A section that starts at an earlier frame overrules all that the
// sections before it say of later ones, so what stands is known only once all have been
// read.
#ifndef CPX_REPLAY_RECORDING_H
#define CPX_REPLAY_RECORDING_H

#include "../format/container.h"
#include "../world/world.h"

#include <chipmunk_ext/types.h>

// The sections' tags.
#define CPX_TAG_HEAD "HEAD"  ///< The build that recorded it.
#define CPX_TAG_START "STRT" ///< A save that play goes on from.
#define CPX_TAG_STEPS "STEP" ///< Some frames' input, and the last one's hash.
#define CPX_TAG_SAVE "SAVE"  ///< A save of a frame that the steps reach, to seek by.
#define CPX_TAG_STOP "STOP"  ///< The recording was closed.

typedef struct cpxRecordingSave {
    cpxFrame frame;
    cpxSlice bytes;
    bool isStart;
} cpxRecordingSave;

/// The steps that lead from frame `from` to frame `to`.
typedef struct cpxStepBlock {
    cpxFrame from, to;
    uint64_t hash; ///< Of `to`, or 0 if there is none.
    cpxSlice inputs;
    /// The low halves of the `world` and `layout` of cpxHashes, which files of 1.1.0 lack.
    bool hasParts;
    uint32_t worldHash, layoutHash;
} cpxStepBlock;

/// It points into the file's bytes. Both arrays are in order of frame, and the first save is a
/// start. A block begins where the one before it ends, or else at a start.
typedef struct cpxRecording {
    uint64_t libraryVersion;
    uint64_t fingerprint;
    double dt;
    cpxFrame first, last;
    bool isClosed;
    CPX_ARRAY(cpxRecordingSave) saves;
    CPX_ARRAY(cpxStepBlock) blocks;
} cpxRecording;

/// Checks all but the insides of the saves. After a failure there is nothing to free.
cpxStatus cpxRecordingRead(cpxRecording *recording, cpxSlice file, const char *caller);
void cpxRecordingFree(cpxRecording *recording);

/// The newest save that is no later than `frame`, which is the first frame or later.
const cpxRecordingSave *cpxRecordingSaveBefore(const cpxRecording *recording, cpxFrame frame);

/// The block that holds the next step after `frame`, or NULL at the end.
const cpxStepBlock *cpxRecordingBlockAfter(const cpxRecording *recording, cpxFrame frame);

// One frame's input, as its differences from the frame's before.

/// False if memory ran out.
bool cpxWriteInputChanges(cpxBytes *out, const cpxInputs *before, const cpxInputs *after);

/// Applies them to `inputs`, or with NULL only checks them. CPX_ERROR_FORMAT or CPX_ERROR_MEMORY
/// sets no message.
cpxStatus cpxReadInputChanges(cpxCursor *in, cpxInputs *inputs);

#endif
