// Makes a belt's segments feel like one running surface.
#ifndef CPX_CONTACTS_H
#define CPX_CONTACTS_H

#include "belt.h"

/// Stands in for the narrow phase on a segment or a cleat of a belt seen from the side.
void cpxCollideWithBelt(cpxTouch *touch, const cpxPart *part);

/// Shows a shape query the surface that collisions find: one slat as its whole run, and no covered
/// end.
bool cpxIsFoundByQuery(cpShape *shape, const cpShape *probe);

#endif
