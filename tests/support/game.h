// A seeded game that does at random whatever a game may do, from wherever it may do it. Every
// callback stirs the random state, so one that comes out of order changes all later play.
#ifndef TESTS_GAME_H
#define TESTS_GAME_H

#include "reading.h"
#include "rig.h"

enum {
    GROUND,      ///< The actor that is the space's static body.
    HAND,        ///< The actor that joints use but that is never added, like a mouse body.
    SCENERY,     ///< A static body that has shapes but is never added.
    FIRST_ACTOR, ///< The rest come and go.
    ACTORS = 26,
    PARTS = 3,
    LINKS = 12,
    CLOCKS = 6,
    BELTS = 2,
    NOTES = 12,
    DEBRIS = 8,
    STRAYS = 256,
    TOUCHES = 512,
    COLLISION_TYPES = 4,
    MAX_ACTIONS = 64
};

typedef enum Outline { CIRCLE, SEGMENT, POLYGON, OUTLINE_COUNT } Outline;

typedef struct Part {
    cpShape *shape;
    Outline outline;
    bool pooled;
} Part;

/// A body's first part, if it has one, stays with it, so that a mass taken from its shapes is never
/// 0.
typedef struct Actor {
    cpBody *body;
    Part parts[PARTS];
    bool pooled;
} Actor;

typedef struct Link {
    cpConstraint *joint;
    int a, b; ///< Actors.
    bool pooled;
} Link;

/// A block in the game's heap, or NULL.
typedef struct Note {
    uint8_t *bytes;
    size_t size;
} Note;

/// A body, its shape and perhaps a joint, in that order. Their user data rewinds.
typedef struct Debris {
    cpBody *body;
    cpShape *shape;
    cpConstraint *joint;
    Label labels[3];
    bool isIn[3];
} Debris;

/// The memory that rewinds.
typedef struct GameState {
    uint64_t random;
    uint32_t serial;
    int stepCount;
    bool editedSinceStep; ///< The edits that come before the next step have been made.
    bool mayHaveQueued;   ///< An add or a removal may be waiting in the world's queue.
    bool hasTally;
    Actor actors[ACTORS];
    Link links[LINKS];
    cpxTimer clocks[CLOCKS];
    cpxConveyor *belts[BELTS];
    Note notes[NOTES];
    Debris debris[DEBRIS];
    uint64_t touches[TOUCHES]; ///< Pairs between begin and separate; 0 for a free place.
} GameState;

/// An object's user data, which lives from its creation until it is released.
typedef struct Entry {
    Label labels[2]; ///< The user data points to either.
    cpxObject object;
    bool plain; ///< It was added with cpSpaceAdd*.
    bool handedOver;
    bool hasSibling; ///< A load gave its object another, so either may be released on a stand-in.
    struct Entry *next;
} Entry;

typedef struct Game {
    Rig rig;
    uint64_t seed;
    GameState state;
    cpxHeap *heap;
    uint64_t tally;       ///< A second block of state, added in the middle of play.
    Label marks[TOUCHES]; ///< An arbiter's user data is the mark of its place in `touches`.

    /// It adds nothing that comes and goes with cpSpaceAdd*, so any frame can be saved as it is.
    bool handsAllOver;

    /// It plays as if compiled with redirect.h, and so keeps none of the rules that others must.
    bool isHeard;

    // The rest does not rewind, and does not affect play.
    Entry *entries;
    cpxObject strays[STRAYS]; ///< Debris that was RELEASED while it was pooled.
    int strayCount;
    bool forgets;       ///< It sometimes frees a joint behind the world's back.
    int forgottenCount; ///< Each one restarts the history.
    uint64_t sounds;    ///< The sum of the events that it has emitted.
    bool seeking, closing;
    int depth;  ///< Of actions within actions.
    int midway; ///< While above 0, callbacks take no action.
    int actionCounts[MAX_ACTIONS];
    cpBody *ownHand, *ownScenery; ///< The first ones. A load may give it copies.
} Game;

/// The game has no history until the caller gives `rig` one.
Game *gameNew(uint64_t seed, bool forgets);

/// One with `handsAllOver`, which never forgets.
Game *gameNewHandingOver(uint64_t seed);

/// Fails unless every begin call had its separate and every object is released exactly once.
void gameFree(Game *game);

/// Makes the edits that come before the next step, unless they have been made.
void gameEdit(Game *game);

/// Those edits, then the step.
void gameStep(Game *game);

/// Stands for input: play goes another way from here on.
void gameStir(Game *game, uint64_t word);

Reading gameRead(Game *game);

/// The name of an entry in `actionCounts`, or NULL past the last.
const char *gameActionName(int index);

enum { SEED_BATCHES = 10 };

typedef struct Seeds {
    uint64_t first, end;
} Seeds;

/// One batch of the RANDOM_GAME_COUNT seeds (10, or 40 in a soak) from RANDOM_GAME_FIRST (default
/// 0).
Seeds gameSeeds(int batch);

/// A failure message that names the seed and the frame.
#define GAME_EXPECT(game, condition, format, ...)                      \
    EXPECT(condition, "seed %d, frame %d: " format, (int)(game)->seed, \
           (int)cpxWorldGetFrame((game)->rig.world), __VA_ARGS__)

#define GAME_OK(game, call) GAME_EXPECT(game, (call) == CPX_OK, "%s: %s", #call, cpxGetError())

#endif
