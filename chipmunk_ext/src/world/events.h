// Events, as a step and a session call them.
#ifndef CPX_WORLD_EVENTS_H
#define CPX_WORLD_EVENTS_H

#include "world.h"

/// Tells the game which of the step's events are new, and which of an earlier run it cancelled.
/// `oldest` is the history's first frame, or -1: events up to it can be forgotten.
void cpxEventsEndFrame(cpxEvents *events, cpxFrame oldest);

/// The same for a step of winding, which is never played again.
void cpxEventsReportOnce(cpxEvents *events);

/// The frames after `before`, up to `frame`, will not be played again.
void cpxEventsConfirm(cpxEvents *events, cpxFrame before, cpxFrame frame);

/// NULL is ignored.
void cpxEventsFree(cpxEvents *events);

#endif
