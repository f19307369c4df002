// A replay file as it is read: its saves, and its steps in blocks. docs/format.md specifies the
// bytes.
//
// The file only ever grows. A section that starts at an earlier frame overrules all that the
// sections before it say of later ones, so what stands is known only once all have been
// read.
#ifndef CPX_REPLAY_READER_H
#define CPX_REPLAY_READER_H

#include "../format/container.h"
#include "../world/world.h"

#include <chipmunk_ext/types.h>

// The sections' tags.
#define CPX_TAG_HEAD "HEAD"  ///< The build that recorded it.
#define CPX_TAG_START "STRT" ///< A save that play goes on from.
#define CPX_TAG_PLAY "PLAY"  ///< A block of steps, and the last one's hash.
#define CPX_TAG_STEPS "STEP" ///< The same in format 1, whose steps have only input.
#define CPX_TAG_SAVE "SAVE"  ///< A save of a frame that the steps reach, to seek by.
#define CPX_TAG_STOP "STOP"  ///< The recording was closed.

/// What the game did to the world just before a step. The values are the file's.
typedef enum cpxStepEdit {
    CPX_STEP_UNEDITED,
    CPX_STEP_NUMBERS,    ///< As cpxApplyNumbers takes them.
    CPX_STEP_PATCH,      ///< See patch.h.
    CPX_STEP_EDITS_LOST, ///< The file does not say, so playback leaves the game's own alone.
} cpxStepEdit;

/// A step of a block, but for its input.
typedef struct cpxRecordedStep {
    cpxStepEdit edit;
    cpxSlice editBytes;
    bool wasConfirmed; ///< By a session.
    uint32_t check;    ///< cpxReplay's, after the step; or 0 for none.
} cpxRecordedStep;

/// Here and below, frames are the replay's.
typedef struct cpxRecordingSave {
    cpxFrame frame;
    cpxSlice bytes;
    bool isStart;
    bool followsChangedFuncs; ///< cpxPlayHasChangedFuncs was true, so no seek may begin here.
} cpxRecordingSave;

/// The steps that lead from frame `from` to frame `to`.
typedef struct cpxStepBlock {
    cpxFrame from, to;
    uint64_t hash; ///< Of `to`, or 0 if there is none.
    cpxSlice steps;
    bool hasOnlyInput; ///< It is a CPX_TAG_STEPS.
    /// The low halves of the `world` and `layout` of cpxHashes, which files of 1.1.0 lack.
    bool hasParts;
    uint32_t worldHash, layoutHash;
} cpxStepBlock;

/// It comes before the step that follows `frame`.
typedef struct cpxRecordingPatch {
    cpxFrame frame;
    cpxSlice bytes;
} cpxRecordingPatch;

/// It points into the file's bytes. The arrays are in order of frame, and the first save is a
/// start. A block begins where the one before it ends, or else at a start.
typedef struct cpxRecording {
    uint32_t format;
    uint64_t libraryVersion;
    uint64_t fingerprint;
    double dt;
    cpxFrame first, last;
    bool isClosed;
    CPX_ARRAY(cpxRecordingSave) saves;
    CPX_ARRAY(cpxStepBlock) blocks;
    CPX_ARRAY(cpxRecordingPatch) patches;
} cpxRecording;

/// Checks all but the insides of the saves. After a failure there is nothing to free.
cpxStatus cpxRecordingRead(cpxRecording *recording, cpxSlice file, const char *caller);
void cpxRecordingFree(cpxRecording *recording);

/// The newest save that is no later than `frame`, which is the first frame or later.
const cpxRecordingSave *cpxRecordingSaveBefore(const cpxRecording *recording, cpxFrame frame);

/// The block that holds the next step after `frame`, or NULL at the end.
const cpxStepBlock *cpxRecordingBlockAfter(const cpxRecording *recording, cpxFrame frame);

/// Appends a step to a CPX_TAG_PLAY, with its input as the differences from the step's before.
/// False if memory ran out.
bool cpxWriteStep(cpxBytes *out, const cpxRecordedStep *step, const cpxInputs *before,
                  const cpxInputs *inputs);

/// Takes the block's next step from `in`, and applies its changes to `inputs` unless that is NULL.
/// CPX_ERROR_FORMAT or CPX_ERROR_MEMORY sets no message.
cpxStatus cpxReadStep(const cpxStepBlock *block, cpxCursor *in, cpxRecordedStep *step,
                      cpxInputs *inputs);

#endif
