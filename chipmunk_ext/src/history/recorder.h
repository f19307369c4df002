// The history and snapshots, as the step loop sees them.
#ifndef CPX_RECORDER_H
#define CPX_RECORDER_H

#include <chipmunk_ext/types.h>

/// Cuts off the future.
void cpxHistoryBeginStep(cpxHistory *history);
cpxStatus cpxHistoryEndStep(cpxHistory *history, const char *caller);

/// Frames for each step's time, or 0 if it is not rewinding.
double cpxHistoryRewindSpeed(const cpxHistory *history);

/// Goes back `count` kept frames, and stops rewinding if that reaches the oldest.
cpxStatus cpxHistoryPlayBack(cpxHistory *history, int64_t count, const char *caller);

/// An object that their frames had may have been freed.
void cpxHistoryLoseFrames(cpxHistory *history);
void cpxSnapshotLapse(cpxSnapshot *snapshot);

#endif
