// chipmunk_ext: rewind, saves, replays, rollback, time mechanics, conveyors and timers for
// Chipmunk2D. This header declares all of it but the calls of dropin.h and portable.h.
#ifndef CHIPMUNK_EXT_H
#define CHIPMUNK_EXT_H

#include "allocator.h"
#include "conveyor.h"
#include "event.h"
#include "fingerprint.h"
#include "heap.h"
#include "history.h"
#include "local_time.h"
#include "objects.h"
#include "replay.h"
#include "save.h"
#include "session.h"
#include "snapshot.h"
#include "tick.h"
#include "time_control.h"
#include "timer.h"
#include "trail.h"
#include "types.h"
#include "world.h"

#endif
