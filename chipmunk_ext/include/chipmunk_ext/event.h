// Events: sounds and effects that are heard once, however often their frame is played.
#ifndef CHIPMUNK_EXT_EVENT_H
#define CHIPMUNK_EXT_EVENT_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cpxEventPhase {
    CPX_EVENT_NEW,       ///< A step emitted it: start the sound.
    CPX_EVENT_CANCELLED, ///< Its frame was played again without it: stop the sound.
    CPX_EVENT_CONFIRMED  ///< A session confirmed its frame, so it will never be cancelled.
} cpxEventPhase;

/// Hears of an event of `frame`, after the step is over. It is a callback like any other, and must
/// not edit the world, since peers hear at different times. `event` is aligned to 8 bytes and lasts
/// for the call.
typedef void (*cpxEventFunc)(cpxWorld *world, cpxEventPhase phase, cpxFrame frame,
                             const void *event, size_t size, void *data);

/// There is none by default, and NULL removes it. Events emitted without one are dropped. Legal in
/// any callback.
CPX_EXPORT cpxStatus cpxWorldSetEventFunc(cpxWorld *world, cpxEventFunc func, void *data);

/// Copies `size` bytes, at most 65,536, as an event of the frame being made. Legal only in a step,
/// in any of its callbacks, and with or without a session.
///
/// It is NEW when the step ends, unless a replay is repeating the same bytes in the same frame.
/// Equal events are matched by count, so use ids, not addresses, and zero the padding. A rewind,
/// restore or load forgets events without cancelling them; cpxHistoryVerify and cpxReplaySeek
/// report none.
CPX_EXPORT cpxStatus cpxWorldEmitEvent(cpxWorld *world, const void *event, size_t size);

#ifdef __cplusplus
}
#endif

#endif
