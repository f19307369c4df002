// Adding and destroying a belt's parts.
//
// A part is a body with one shape. The world owns both and records them like any other object,
// except for the body's pose and velocity and the shape's geometry and filter, which the belt
// derives. The game cannot remove a part and hears no events about it. In the end the world calls
// cpShapeFree and cpBodyFree on them.
#ifndef CPX_PARTS_H
#define CPX_PARTS_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

/// Replaces the parts `old` with the parts `fresh`, each given by its shape; either list may be
/// empty. Like the public calls it works at once or queues, and it may run separate callbacks, so
/// call it last. All or nothing: if memory runs out it returns false and the caller keeps `fresh`.
bool cpxWorldSwapParts(cpxWorld *world, cpShape *const *old, size_t oldCount, cpShape *const *fresh,
                       size_t freshCount);

/// Says that a restore has put a part back in its place, so that queries find it there.
void cpxWorldPartRestored(const cpxWorld *world, const cpShape *part);

#endif
