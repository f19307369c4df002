// The command line.
#ifndef DEMO_OPTIONS_H
#define DEMO_OPTIONS_H

#include "address.h"
#include "catalog.h"

#include <stdio.h>

enum { UNSET = -1, DEFAULT_FRAMES = 600 };

typedef struct Options {
    const Scene *scene;
    long frames, rewind;              ///< UNSET if not given.
    const char *screenshot;           ///< NULL if not given.
    const char *record, *play, *open; ///< So are these.
    bool headless, list, help;

    // The duel's.
    bool host, join, watch;
    Address local, remote;
    long delay, loss; ///< UNSET if not given.
} Options;

/// False if an argument is wrong, having told `errors` what is and listed the right ones.
bool parseOptions(Options *options, int count, const char *const *arguments, FILE *errors);

void printUsage(FILE *out);
void printScenes(FILE *out);

#endif
