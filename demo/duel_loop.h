// The duel's game loop: in a window or without, alone or over the network.
#ifndef DEMO_DUEL_LOOP_H
#define DEMO_DUEL_LOOP_H

#include "play/options.h"
#include "window.h"

/// Plays until the player quits or picks a scene, which is then the window's `next`, or until the
/// options' last frame. `window` may be NULL. False on failure, having said why on stderr.
bool playDuel(Window *window, const Options *options);

#endif
