// What a game mostly sets up once: its collision handlers, its step functions and the time scale.
//
// A value that is set between steps is set-up, and holds in every frame. One that is set inside a
// step is a change that play has made, and rewinds. Neither is hashed or saved.
#ifndef CPX_TRACK_SETUP_H
#define CPX_TRACK_SETUP_H

#include "tracker.h"

typedef struct cpxSetup cpxSetup;

typedef enum cpxOptionKind { CPX_OPTION_FUNC, CPX_OPTION_NUMBER } cpxOptionKind;

/// Sets `*setup`, which the caller frees even after a failure. False if memory ran out.
bool cpxSetupNew(cpxTracker *tracker, cpxSetup **setup);

/// Comes after the ledger is freed. NULL is ignored.
void cpxSetupFree(cpxSetup *setup);

/// Adds one of the world's own options, of at most 16 bytes. False if memory ran out.
bool cpxSetupAdd(cpxSetup *setup, void *value, size_t size, cpxOptionKind kind);

/// Says that such an option has just been set.
void cpxSetupNote(cpxSetup *setup, const void *value, bool isInStep);

/// Finds what was done to the collision handlers since the last scan. Nothing announces that, so a
/// scan comes before and after each step. False if memory ran out.
bool cpxSetupScan(cpxSetup *setup, bool isAfterStep);

/// Whether a handler or a step function differs from the set-up in the present frame.
bool cpxSetupHasChangedFuncs(const cpxSetup *setup);

/// Undoes all that play has changed, as an edit to the present frame. False if memory ran out.
bool cpxSetupReset(cpxSetup *setup);

#endif
