// What the portable build costs. The same scenes are built into two modules, each with a library
// and a Chipmunk of its own, so that one process can time them turn about.
#ifndef TESTS_PLATFORMS_COST_H
#define TESTS_PLATFORMS_COST_H

enum { EXAMPLES = 17, SCENES = EXAMPLES + 1 };

typedef struct Scenes {
    /// Ends the last scene, starts this one and returns its name.
    const char *(*start)(int scene);
    /// Steps and records. Returns the seconds of processor time that it took.
    double (*time)(int steps);
} Scenes;

#endif
