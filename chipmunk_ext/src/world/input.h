// Players' input. Each step latches one frame's worth, and that is a ledger entry: so a history
// logs its changes, and after a seek the world shows the input that led to the frame.
#ifndef CPX_INPUT_H
#define CPX_INPUT_H

#include "../track/ledger.h"

enum { CPX_MOST_PLAYERS = 64, CPX_MOST_INPUT_BYTES = 256 };

/// Every player's input for one frame. All zeros is none, and cpxFree frees the items. Equal inputs
/// have equal bytes, but in the machine's own order.
typedef struct cpxInputs {
    cpxBytes bytes;
} cpxInputs;

/// `player` and `size` are within the limits. False if memory ran out, and nothing has changed.
bool cpxInputsSet(cpxInputs *inputs, int player, const void *input, size_t size);
bool cpxInputsCopy(cpxInputs *to, const cpxInputs *from);

/// The player's bytes, which last until `inputs` changes. NULL, and a size of 0, if there are none.
const uint8_t *cpxInputsGet(const cpxInputs *inputs, int player, size_t *size);

/// The first player, from `player` on, whose input differs. CPX_MOST_PLAYERS if there is none.
int cpxInputsNextChange(const cpxInputs *a, const cpxInputs *b, int player);

typedef struct cpxInputLog {
    cpxEntry entry;
    cpxInputs pending; ///< What the game has set.
    cpxInputs taps;    ///< What it has tapped since the last step.
    cpxInputs merged;  ///< Scratch: the two together.
    cpxInputs latched; ///< What made the present frame.
} cpxInputLog;

/// False if memory ran out.
bool cpxInputInit(cpxWorld *world);

/// Copies the input of the frame that is about to be made: `inputs`, or for NULL what the game has
/// set and tapped. False if memory ran out.
bool cpxInputLatch(cpxWorld *world, const cpxInputs *inputs);

/// Writes what the game has set for the player, with their taps and then zeros. Returns its size.
size_t cpxInputPeek(const cpxWorld *world, int player, uint8_t input[CPX_MOST_INPUT_BYTES]);

/// For a session, which has taken the player's input itself or has no use for it.
void cpxInputEndTaps(cpxWorld *world, int player);

/// For a step that no tap can reach, because it rewinds or plays a file.
static inline void cpxInputDropTaps(cpxInputLog *log) {
    log->taps.bytes.count = 0;
}

void cpxInputFree(cpxWorld *world);

#endif
