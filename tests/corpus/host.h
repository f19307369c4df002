// What Chipmunk's demo application gives its scenes, with no window.
#ifndef TESTS_CORPUS_HOST_H
#define TESTS_CORPUS_HOST_H

#include <chipmunk/chipmunk.h>
#include <stdbool.h>

enum { SCENE_COUNT = 40 };

typedef struct Scene {
    const char *name;
    double dt;
    cpSpace *(*init)(void);
    void (*update)(cpSpace *space, double dt);
    void (*destroy)(cpSpace *space);
    bool actsAfterStep;   ///< Its update changes something after it has stepped the space.
    bool destroysObjects; ///< With the right input, it does so during play.
    int openingFrames;    ///< Before the script begins, the mouse rests this long at `opening`.
    cpVect opening;
} Scene;

typedef struct Controls {
    cpVect mouse, arrowKeys;
    bool rightHeld, rightPressed;
} Controls;

Scene hostScene(int index);
void hostSetControls(Controls controls);

/// Passes the shapes that the mouse may pick.
cpShapeFilter hostMouseFilter(void);

#endif
