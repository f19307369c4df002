// Saving and loading the random game.
#ifndef TESTS_GAME_SAVES_H
#define TESTS_GAME_SAVES_H

#include "game.h"

/// A game that can be saved and loaded. Free it with gameFreeSaved.
Game *gameNewSaved(uint64_t seed);
void gameFreeSaved(Game *game);

/// Makes a new game that never forgets into such a one, and returns it.
Game *gameAllowSaves(Game *game);

cpxBuffer gameSave(Game *game);
void gameLoad(Game *game, cpxBuffer save);

/// Loads it all, and then fails the load from the archive function.
void gameRefuseLoad(Game *game, cpxBuffer save);

#endif
