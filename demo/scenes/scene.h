// What a scene is: a small game that is handed a world and input, and says what to show.
#ifndef DEMO_SCENE_H
#define DEMO_SCENE_H

#include "display.h"

#include <stdbool.h>

/// The stage has its origin at the bottom left and y up, with a floor and walls round it.
enum { STAGE_WIDTH = 1280, STAGE_HEIGHT = 600, STEPS_PER_SECOND = 60, MIB = 1 << 20 };

typedef struct Stage {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    double stepSeconds; ///< What a step has lately cost in wall time, recording included.
} Stage;

typedef enum Key {
    // These play the game, so a scene gets them inside a step.
    KEY_LEFT,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_REMOVE, ///< The right mouse button.
    KEY_GRAB,   ///< The left one.
    // These are a scene's settings, which stand outside time.
    KEY_UNREGISTER_HERO,
    KEY_UNREGISTER_BODY,
    KEY_RECORD_MOVES,
    // These worsen the duel's connection.
    KEY_DELAY,
    KEY_LOSS,
    // These are the same in every scene.
    KEY_REWIND,
    KEY_REWIND_SPEED,
    KEY_PAUSE,
    KEY_STEP_BACK,
    KEY_STEP_FORWARD,
    KEY_SLOW_MOTION,
    KEY_RESTART,
    KEY_SAVE,
    KEY_LOAD,
    KEY_MECHANISM,
    KEY_HELP,
    KEY_NONE
} Key;

enum { GAME_KEY_COUNT = KEY_GRAB + 1 };

/// One step's input.
typedef struct Input {
    bool held[GAME_KEY_COUNT];
    bool pressed[GAME_KEY_COUNT]; ///< True in exactly one step for each press.
    cpVect pointer;
    bool isLetGo;   ///< True in the first step after the grab has been released,
    cpVect letGoAt; ///< and this is where.
} Input;

/// A line of the help overlay.
typedef struct Hint {
    const char *keys, *action;
} Hint;

enum { MAX_HINTS = 6 };

typedef struct Audit Audit;

typedef struct Scene {
    const char *name, *summary;
    Hint hints[MAX_HINTS];
    size_t historyBytes;
    size_t stateSize;  ///< The functions' `state` is this many bytes, zero at first.
    bool takesMouse;   ///< It has its own use for the mouse, which then drags no bodies.
    bool hasImmune;    ///< A seek in the history leaves some of it as it is.
    bool repeatsInput; ///< After a rewind it has the same input again, until a key is pressed.
    void (*start)(void *state, const Stage *stage);
    void (*step)(void *state, const Input *input);        ///< Before each step's physics. Optional.
    void (*toggle)(void *state, Key key, cpVect pointer); ///< A setting's key. Optional.
    /// Between steps, when play is about to go on from an earlier frame. Optional.
    void (*resume)(void *state);
    /// Where the present level began. The player cannot go back past it. Optional.
    cpxFrame (*firstFrame)(const void *state);
    void (*show)(const void *state, Display *display);
    void (*archive)(void *state, Audit *audit); ///< What play changes, for saves.
} Scene;

extern const Scene factoryScene, beltsScene, rewindScene, stressScene, depotScene, puzzleScene;

/// Only a name and a summary: with two worlds and no rewind, the duel has a game loop of its own.
extern const Scene duelScene;

#endif
