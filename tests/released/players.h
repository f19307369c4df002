// The demo's scenes and its duel behind one face, with the input that the kept files were made by.
#ifndef TESTS_RELEASED_PLAYERS_H
#define TESTS_RELEASED_PLAYERS_H

#include "../../demo/duel/game.h"
#include "../../demo/play/session.h"

/// A replay runs from frame 0 to `last`, and the save is of the same run.
typedef struct Script {
    const char *name;
    const Scene *scene; ///< NULL for the duel.
    cpxFrame saved, last;
} Script;

enum { SCRIPT_COUNT = 6 };
extern const Script scripts[SCRIPT_COUNT];

typedef struct Player {
    cpxWorld *world;
    Session *session; ///< NULL for the duel, which has the two below.
    Stage arena;
    Game duel;
} Player;

/// `player` must stay where it is. Call playerEnd whatever this returns.
bool playerStart(Player *player, const Script *script);
void playerEnd(Player *player);

/// Steps once, with input that depends on the frame alone.
cpxStatus playerStep(Player *player);

/// Of every bit of the dynamic bodies' motion. It owes nothing to the library's own hash.
uint64_t digestOf(cpSpace *space);

/// Of results from the system's maths and its Chipmunk, with no call to the library.
uint64_t probeSystem(void);

#endif
