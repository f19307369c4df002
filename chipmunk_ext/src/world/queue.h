// The queue that every add, removal and destroy goes through, whether or not it has to wait.
#ifndef CPX_QUEUE_H
#define CPX_QUEUE_H

#include "world.h"

/// Where an object will be once the queue has run.
static inline cpxPlace cpxFuturePlace(const cpxTracked *tracked) {
    return (cpxPlace)(tracked->queued ? tracked->intent : tracked->entry.place);
}

/// Appends to a queue that has room.
void cpxQueueCall(cpxWorld *world, cpxTracked *tracked, cpxPlace place);

/// Queues a removal or a destroy, a body's attachments first. False if memory ran out, and nothing
/// has then been queued.
bool cpxQueueLeave(cpxWorld *world, cpxTracked *tracked, cpxPlace place);

#endif
