// The physics' part of the world's hash.
#ifndef CPX_TRACK_HASH_H
#define CPX_TRACK_HASH_H

#include "../base/digest.h"
#include "../physics/physics.h"

/// A hash has no address in it. Bodies, and labels that may be addresses, go by the order in which
/// it first meets them; this is the room to note that.
typedef struct cpxNames {
    cpxMap bodies, labels;
} cpxNames;

/// Comes after cpxPairsCatchUp. False if memory ran out.
bool cpxDigestPhysics(cpxPhysics *physics, cpxNames *names, cpxDigest *digest);

cpxObject cpxDescribeObject(cpxObjectKind kind, void *object);

/// False for a custom class, whose geometry is unknown.
bool cpxIsStockShape(const cpxChipmunk *chipmunk, const cpShape *shape);

#endif
