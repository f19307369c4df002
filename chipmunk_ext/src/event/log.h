// The log of events that the game has heard: a batch for each frame that had any, in order.
//
//   forgotten | past | gap | future
//
// The gap is at the frame being played, so a replay replaces each batch without moving the rest.
#ifndef CPX_LOG_H
#define CPX_LOG_H

#include "batch.h"

/// All zeros is an empty one.
typedef struct cpxEventLog {
    cpxEventWords words; ///< Its count is the end of the past.
    size_t first;        ///< The start of the past.
    size_t futureLength; ///< The future ends where the capacity does.
} cpxEventLog;

/// Makes room to add a batch of `length` words. False if memory ran out.
bool cpxEventLogReserve(cpxEventLog *log, size_t length);

/// Moves the gap to `frame`, and takes out that frame's batch, which may be empty. A batch that is
/// taken out can be read until the log next changes.
cpxBatch cpxEventLogTake(cpxEventLog *log, cpxFrame frame);

/// Takes out the oldest batch. False if there is none as old as `frame`.
bool cpxEventLogTakeOldest(cpxEventLog *log, cpxFrame frame, cpxBatch *batch);

/// Copies in the batch of the frame that the gap is at. Needs the room reserved.
void cpxEventLogAdd(cpxEventLog *log, cpxBatch batch);

void cpxEventLogDropFuture(cpxEventLog *log);

/// What the past and the future take.
size_t cpxEventLogBytes(const cpxEventLog *log);

#endif
