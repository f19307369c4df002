// Two games whose every frame must be the same on every platform. Between them they use each kind
// of shape, joint, belt and timer, and all that rewinds.
#ifndef TESTS_PLATFORMS_GAME_H
#define TESTS_PLATFORMS_GAME_H

#include <chipmunk_ext/chipmunk_ext.h>
#include <stdbool.h>

typedef enum Level {
    WORKS, ///< Belts, machines and cargo that comes and goes.
    PILE,  ///< Enough contacts to fill the widest solver, in substeps, and then asleep.
    LEVELS
} Level;

enum { CARGO = 40, TALLIES = 16 };

typedef struct Game {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    cpxHeap *heap;
    int64_t *tallies; ///< In the heap: how often each piece of cargo has touched something.
    struct {
        uint64_t cargo[CARGO], lift, swing, track; ///< Objects' ids.
        int64_t spawns;
        double seen; ///< A sum of what queries and handlers have reported.
    } state;
} Game;

/// The rules alone, with nothing in the world.
void gameInit(Game *game, Level level);
void gameBuild(Game *game, Level level);
void gameFree(Game *game);

/// Sets the input that the player gives at this frame, or else a wrong guess at it.
void gameSteer(Game *game, int player, bool isGuess);

/// Steps with the first player at the controls.
void gameStep(Game *game, bool isGuess);

/// As a peer would, runs ahead on a wrong guess and rolls back. Returns the hash that it got to.
uint64_t gameStray(Game *game);

/// Of the world and the game's own state.
uint64_t gameHash(Game *game);

uint64_t mixWord(uint64_t hash, uint64_t word);
uint64_t mixNumber(uint64_t hash, double number);

/// Ends the program with the library's message unless the condition holds.
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
#define OK(call) REQUIRE((call) == CPX_OK)
void require(bool holds, const char *text, const char *file, int line);

// levels.c

enum { CARGO_TYPE = 1, GATE_TYPE };

/// A ball, box, capsule or rounded polygon, by `kind`, with its centre of gravity off its origin.
cpBody *addThing(cpxWorld *world, int kind, cpVect position);
void buildWorks(Game *game);
void buildPile(Game *game);

/// The velocity function of cargo on the floors.
void weighNothing(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt);

// match.c

/// Plays the works between two peers and a spectator, in sessions. Returns a hash of their
/// confirmed frames, and gives one of all the events that they heard.
uint64_t playMatch(uint64_t *heard);

// files.c: each returns the hash at which the save and the replay that are named by `stem` end.

uint64_t writeFiles(const char *stem);
uint64_t playFiles(const char *stem);

#endif
