// Makes a belt's segments feel like one running surface.
#ifndef CPX_CONTACTS_H
#define CPX_CONTACTS_H

#include "../physics/part_contact.h"

/// Stands in for the narrow phase on a pair with a belt's part in it.
void cpxCollideWithBelt(cpxPartOwner *owner, cpxTouch *touch);

#endif
