// Carries keys from drawn frames to fixed steps. A frame may hold no step or several, so each press
// waits here until exactly one step has taken it.
#ifndef DEMO_LATCH_H
#define DEMO_LATCH_H

#include "../scenes/scene.h"

typedef struct Latch {
    bool down[GAME_KEY_COUNT];
    int presses[GAME_KEY_COUNT]; ///< Not yet taken.
    cpVect pointer;
    cpVect grabbedAt; ///< Where the pointer was at the last press of KEY_GRAB.
    bool isLetGo;
    cpVect letGoAt;
} Latch;

void latchPress(Latch *latch, Key key);
void latchRelease(Latch *latch, Key key);
bool latchHasPress(const Latch *latch);

/// The next step's input. A key that was tapped between two steps is held for one.
Input latchTake(Latch *latch);

#endif
