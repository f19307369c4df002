// A player of the duel that goes only by what its own screen shows, guesses and all.
#ifndef DEMO_DUEL_BOT_H
#define DEMO_DUEL_BOT_H

#include "game.h"

/// All zero at first. Like a person, it is outside the world and does not rewind.
typedef struct Bot {
    uint32_t random;
    cpxFrame nextThought;
    int goal; ///< The belt that it is making for.
} Bot;

Buttons botPlay(Bot *bot, const Game *game, int player);

#endif
