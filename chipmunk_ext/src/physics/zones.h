// Time zones: which of them a body is in, and what they do to its scale.
#ifndef CPX_PHYSICS_ZONES_H
#define CPX_PHYSICS_ZONES_H

#include "tree.h"

/// The least scale above 0. The solver meets a ratio of masses that is its square.
#define CPX_LEAST_SCALE (1.0 / 64)

typedef struct cpxZone {
    const cpShape *shape;
    double scale, edge;
    cpBB bounds; ///< No point outside it is in the zone.
    cpBB core;   ///< Every point inside it is past the edge. It may be empty.
} cpxZone;

/// In order of id, since a product depends on its order.
typedef CPX_ARRAY(cpxZone) cpxZones;

/// Finds a body's zones among many. It lasts from step to step only to save building it.
typedef struct cpxZoneIndex {
    cpxTree tree;           ///< A zone's leaf is its place in the list.
    CPX_ARRAY(cpBB) leaves; ///< The boxes that the tree has.
    CPX_ARRAY(uint32_t) found;
    bool isUsed; ///< If not, there are few zones or memory ran out, and each is tried.
} cpxZoneIndex;

/// `scale` times the zone's effect on the body. It needs neither of the zone's boxes.
double cpxApplyZone(const cpxZone *zone, const cpBody *body, double scale);

/// Works out the zones' boxes from where their bodies are now, and indexes them.
void cpxPlaceZones(cpxZones *zones, cpxZoneIndex *index);

/// `scale` times the effect of all the zones, which have been placed.
double cpxApplyZones(const cpxZones *zones, cpxZoneIndex *index, const cpBody *body, double scale);

void cpxZoneIndexFree(cpxZoneIndex *index);

#endif
