// Makes a belt's segments feel like one running surface.
#ifndef CPX_CONTACTS_H
#define CPX_CONTACTS_H

#include "../physics/hooks.h"

/// Stands in for Chipmunk's narrow phase on a pair with a belt's part in it.
cpCollisionID cpxCollideWithBelt(const cpxPairCall *call);

#endif
