// Pinch points. Friction grows with pressure and a belt never gives way, so it would wedge cargo
// ever deeper into a gap that narrows, and at last through it. It lets such cargo slip instead.
#ifndef CPX_PINCH_H
#define CPX_PINCH_H

#include "belt.h"

/// Whether cargo is deep enough in a running belt to lose grip, should it prove to be pinched.
bool cpxMayBePinched(const cpxTouch *touch, const cpxPart *part);

/// For such cargo, once the step has found all of its contacts.
void cpxEasePinch(const cpxTouch *touch, const cpxPart *segment);

#endif
