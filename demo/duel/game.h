// The duel's rules. A belt runs towards the bin of whoever last landed on it, and the player whose
// bin takes more in a minute wins. Nothing here knows of the network.
#ifndef DEMO_DUEL_GAME_H
#define DEMO_DUEL_GAME_H

#include "../scenes/scene.h"

/// Raise it with any change to the rules, so that other builds are turned away.
enum { RULES_VERSION = 3 };

enum { ARENA_WIDTH = 620, ARENA_HEIGHT = 490, HERO_WIDTH = 30, HERO_HEIGHT = 36, BIN_WIDTH = 86 };
enum { RED, TEAL, PLAYER_COUNT, NOBODY = -1 };
enum { TOP_BELT, LEFT_BELT, RIGHT_BELT, LOW_BELT, BELT_COUNT, NO_BELT = -1 };

/// A round is a minute of play, and then a rest in which the result stands.
enum { PLAY_FRAMES = 60 * STEPS_PER_SECOND, ROUND_FRAMES = PLAY_FRAMES + 5 * STEPS_PER_SECOND };

/// From here on every parcel is gold, so that a round is never quite lost.
enum { RUSH_FRAME = PLAY_FRAMES - 15 * STEPS_PER_SECOND };

/// A player's whole input for a frame: a bit for each of KEY_LEFT to KEY_DOWN that is held.
typedef uint8_t Buttons;
#define BUTTON(key) ((Buttons)(1 << (key)))
enum { ALL_BUTTONS = (BUTTON(KEY_DOWN) << 1) - 1 };

typedef struct Span {
    cpFloat left, right, y;
} Span;

extern const Span beltSpans[BELT_COUNT];
extern const cpVect duelChute;

/// All of this rewinds.
typedef struct Game {
    const Stage *stage;
    cpBody *heroes[PLAYER_COUNT];
    cpxConveyor *belts[BELT_COUNT];
    cpxTimer nextParcel;
    int owners[BELT_COUNT];     ///< A player, or NOBODY.
    int footings[PLAYER_COUNT]; ///< The belt that each hero stands on, or NO_BELT.
    int scores[PLAYER_COUNT];
} Game;

/// The game's event: a player took a belt, or scored. It has no padding, and nothing that a
/// slightly different guess would change, so a rollback does not report it again.
typedef struct Feat {
    int32_t player;
    int32_t belt; ///< NO_BELT for a score.
    int32_t points;
} Feat;

/// `game` and `stage` must stay where they are. False if the library refused.
bool gameStart(Game *game, const Stage *stage);

/// Before each step's physics. It reads both players' input from the world.
void gameApplyRules(Game *game);

cpxFrame gameRoundFrame(const Game *game);

/// What a body scores, or 0 if it is no parcel.
int parcelPoints(cpBody *body);

#endif
