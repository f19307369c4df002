#include "bench.h"

#include <string.h>

static const struct {
    const char *name;
    void (*run)(void);
} benchmarks[] = {{"examples", benchExamples},
                  {"games", benchGames},
                  {"pile", benchPile},
                  {"drum", benchDrumHour},
                  {"crowd", benchCrowd},
                  {"sleepers", benchSleepers},
                  {"timers", benchTimers},
                  {"tiles", benchTiles},
                  {"floors", benchFloors},
                  {"heap", benchHeap},
                  {"growth", benchGrowth},
                  {"belts", benchBelts},
                  {"layouts", benchLayouts},
                  {"saves", benchSaves},
                  {"replays", benchReplays},
                  {"session", benchSession},
                  {"worst-cases", benchWorstCases},
                  {"local-time", benchLocalTime},
                  {"pile-hour", benchPileHour}};

enum { COUNT = sizeof benchmarks / sizeof *benchmarks };

int main(int argc, char **argv) {
    cpSpaceFree(cpSpaceNew());
    bool ran = false;
    for (int i = 0; i < COUNT; i++) {
        if (argc > 1 && strcmp(argv[1], benchmarks[i].name) != 0) continue;
        printf("\n%-52s %9s %8s\n", benchmarks[i].name, "measured", "target");
        benchmarks[i].run();
        ran = true;
    }
    if (ran) return EXIT_SUCCESS;
    printf("There is no benchmark \"%s\". Choose from:", argv[1]);
    for (int i = 0; i < COUNT; i++) printf(" %s", benchmarks[i].name);
    printf("\n");
    return EXIT_FAILURE;
}
