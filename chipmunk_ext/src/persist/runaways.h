// No check of a save can tell that its numbers will blow up, as those of a spring that is too stiff
// do. A Chipmunk with assertions would then abort in the game's next setter, so a body is stopped
// while its numbers are still far from overflowing.
#ifndef CPX_RUNAWAYS_H
#define CPX_RUNAWAYS_H

#include <chipmunk_ext/types.h>

/// In units or radians a second. A float holds its square.
#define CPX_MOST_SPEED 1e15

/// After a step of the physics, brings to rest each body whose speed is past that or NaN, and
/// clears the impulses that would start it again. Returns one such body, or NULL.
cpBody *cpxStopRunaways(const cpSpace *space);

#endif
