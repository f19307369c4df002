// Usage: cpx-cost DEFAULT_MODULE PORTABLE_MODULE
#include "cost.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TURNS = 100, STEPS_A_TURN = 10 };

static const Scenes *load(const char *path) {
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const Scenes *scenes = module ? dlsym(module, "scenes") : NULL;
    if (scenes) return scenes;
    printf("%s\n", dlerror());
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    if (argc != 3) return EXIT_FAILURE;
    const Scenes *const builds[] = {load(argv[1]), load(argv[2])};
    double logSum = 0;
    printf("The portable build's time over the default one's\n");
    for (int scene = 0; scene < SCENES; scene++) {
        builds[0]->start(scene);
        const char *name = builds[1]->start(scene);
        double seconds[2] = {0, 0};
        for (int turn = 0; turn < 2 * TURNS; turn++)
            seconds[turn % 2] += builds[turn % 2]->time(STEPS_A_TURN);
        printf("  %-32s %6.3f\n", name, seconds[1] / seconds[0]);
        logSum += log(seconds[1] / seconds[0]);
        if (scene == EXAMPLES - 1)
            printf("  %-32s %6.3f (target 1.05)\n", "geometric mean", exp(logSum / EXAMPLES));
    }
    return EXIT_SUCCESS;
}
