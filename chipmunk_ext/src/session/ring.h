// Every player's input from the confirmed frame on: what has arrived, and what was guessed.
#ifndef CPX_RING_H
#define CPX_RING_H

#include "../world/world.h"

/// A player's input for one frame.
typedef struct cpxPlayerInput {
    bool isReal; ///< Otherwise it is the guess that the frame was last played with.
    uint8_t bytes[];
} cpxPlayerInput;

/// A ring with a row of cells, one to a player, for each frame from `first` on.
typedef struct cpxInputRing {
    uint8_t *rows;
    size_t capacity; ///< In rows.
    size_t inputSize;
    int players;
    cpxFrame first;
} cpxInputRing;

/// Makes room for the frames up to `frame`, which may move every cell. New cells are zeros. False
/// if memory ran out.
bool cpxRingReach(cpxInputRing *ring, cpxFrame frame);

/// Whether there is room for `frame`, which is not before `first`.
bool cpxRingHas(const cpxInputRing *ring, cpxFrame frame);

cpxPlayerInput *cpxRingAt(const cpxInputRing *ring, int player, cpxFrame frame);
void cpxRingDropBefore(cpxInputRing *ring, cpxFrame frame);

#endif
