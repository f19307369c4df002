// The moves that cpxWorldMoveBody has asked for.
#ifndef CPX_WORLD_MOVES_H
#define CPX_WORLD_MOVES_H

#include "../base/map.h"
#include "world.h"

typedef struct cpxMove {
    uint64_t body; ///< Its id, which no later body shares.
    double x, y, angle;
    double elapsed;    ///< Seconds of physics since it began.
    uint32_t isDriven; ///< It has set the body's velocity for the step that is running.
    uint32_t hasArrived;
} cpxMove;

/// One ledger entry, whose image is the duration and then the moves, or else empty. A move that is
/// asked for and made in one frame so leaves nothing to record.
struct cpxMoves {
    cpxEntry entry;
    cpxWorld *world;
    /// An update function does not say how much physics it will run, so a move expects as much as
    /// the last ones got. 0 stands for the world's time step.
    double duration;
    CPX_ARRAY(cpxMove) all;
    cpxMap byBody;
    /// The bodies that moves took somewhere in the present frame. They are at rest again, so
    /// winding would take that for a teleport. It is a second entry, and is neither hashed nor
    /// saved.
    CPX_ARRAY(uint64_t) made;
    cpxEntry madeEntry;
    CPX_ARRAY(cpxMove) arriving; ///< Those of a load that may still fail.
    double arrivingDuration;
};

/// Sets the world's `moves`. False if memory ran out.
bool cpxAddMoves(cpxWorld *world);

/// NULL is ignored.
void cpxMovesFree(cpxMoves *moves);

/// Bracket each step of the physics: give the bodies their velocities, and take them away.
void cpxMovesDrive(cpxMoves *moves);
void cpxMovesStop(cpxMoves *moves);

/// The frame's physics is over, after any number of steps or none.
void cpxMovesEndFrame(cpxMoves *moves);

/// Gives the body with that id a move in place of any that it had. False if memory ran out.
bool cpxMovesAdd(cpxMoves *moves, uint64_t body, cpxPose pose);
void cpxMovesCancel(cpxMoves *moves, uint64_t body);

void cpxMovesDigest(const cpxMoves *moves, cpxDigest *digest);

/// Makes room for `count` moves in all. False if memory ran out.
bool cpxMovesReserve(cpxMoves *moves, size_t count);

/// Replaces the moves with those of a load, for which there is room.
void cpxMovesTakeArriving(cpxMoves *moves);

#endif
