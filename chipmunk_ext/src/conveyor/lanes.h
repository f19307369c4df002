// A floor's geometry: what is over it, and where its surface takes a point.
//
// At a corner the whole surface turns about the corner's inner point, so cargo keeps its lane and
// its place on the tread. Two floors of one width that share an end make a corner in the same way.
#ifndef CPX_CONVEYOR_LANES_H
#define CPX_CONVEYOR_LANES_H

#include "belt.h"

/// A floor's run, in the world, taken in one direction or the other.
typedef struct cpxLeg {
    const cpxConveyor *belt;
    const cpxPath *path;
    int run, way; ///< `way` is 1 from the path's first point towards its last, or else -1.
    cpVect start, direction;
    cpFloat length;
    const struct cpxLeg *outlet; ///< What follows if nothing shares its end, or NULL.
} cpxLeg;

/// The run in the direction that it is going, or forwards if it has stopped.
cpxLeg cpxLegOf(const cpxConveyor *belt, const cpxPath *path, const cpxPathRun *run);

static inline cpxLeg cpxLegOfSegment(const cpxPart *segment) {
    return cpxLegOf(segment->belt, segment->set->path, segment->run);
}

/// Whether the leg is its floor's last, and `point` is near enough to its end for a corner there.
bool cpxLegIsEnding(const cpxLeg *leg, cpVect point);

/// If the leg ends in the middle of `other`, gives the rest of that as an outlet and returns true.
bool cpxLegFindOutlet(const cpxLeg *leg, const cpxLeg *other, cpxLeg *outlet);

/// Where running floors overlap at a junction, the one with the higher precedence carries.
typedef enum cpxPrecedence {
    CPX_PRECEDENCE_SIDE,    ///< It merges into another floor, or branches off one.
    CPX_PRECEDENCE_FEEDER,  ///< It leads into another round a corner.
    CPX_PRECEDENCE_THROUGH, ///< It goes on, or merely crosses the other.
} cpxPrecedence;

/// The leg's precedence for cargo at `point`, where `other` covers that too.
cpxPrecedence cpxLegPrecedence(const cpxLeg *leg, const cpxLeg *other, cpVect point,
                               cpShapeFilter filter);

/// In half widths, how far from a junction cargo starts to take turns.
enum { CPX_JUNCTION_REACH = 5 };

/// Whether `point` is near the leg's end, and that is no straight joint with another floor.
bool cpxLegNearsJunction(const cpxLeg *leg, cpVect point, cpShapeFilter filter);

/// How far along the leg `point` is, or infinity if another leg comes before it.
cpFloat cpxLegRoomBehind(const cpxLeg *leg, cpVect point, cpShapeFilter filter);

typedef enum cpxCover {
    CPX_COVER_NONE,
    CPX_COVER_FRINGE, ///< On the very end, or in the gap at a shared one: any other floor comes
                      ///< first.
    CPX_COVER_FULL
} cpxCover;

/// Here and below, only those floors are neighbours that meet shapes with `filter`.
cpxCover cpxLegCovers(const cpxLeg *leg, cpVect point, cpShapeFilter filter);

typedef struct cpxRide {
    cpVect point;
    cpFloat turn;
    cpVect flow;  ///< The surface's velocity there, for a speed of 1.
    cpFloat lane; ///< How far it is to the left of the centre line.
} cpxRide;

/// Where `point` is once the tread has gone `distance` along the leg and whatever follows it. On
/// the way its distance from the centre line shrinks by the share `pull`.
cpxRide cpxLegCarry(const cpxLeg *first, cpVect point, cpFloat distance, cpFloat pull,
                    cpShapeFilter filter);

#endif
