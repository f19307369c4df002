// A scripted player of the factory scene, for the tests and the animation.
#ifndef DEMO_PLAYER_H
#define DEMO_PLAYER_H

#include "session.h"

/// Presses the keys that the parcels need now, going only by what is on the screen.
void sortParcels(Session *session);

#endif
