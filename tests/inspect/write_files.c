// Writes the files that inspect.sh looks at, in the working directory.
#include "../support/arcade.h"

#include <stdio.h>

static void insist(bool succeeded) {
    if (succeeded) return;
    puts(cpxGetError());
    exit(EXIT_FAILURE);
}

static void describeOddly(cpxArchive *archive, void *data) {
    (void)data;
    cpxArchiveInt(archive, "\"caf\303\251\"\\\n\377", INT64_MIN);
    // NOLINTNEXTLINE(misc-misleading-bidirectional): that is what is tested.
    cpxArchiveInt(archive, "a\033b\302\233c\342\200\256d", 1);
    cpxArchiveFloat(archive, "tenth", 0.1);
    cpxArchiveBytes(archive, "pair", (uint8_t[]){0, 0xAB}, 2);
}

int main(void) {
    Arcade *arcade = arcadeNew(0, true);
    cpxWorld *world = arcade->world;
    insist(cpxWorldSaveFile(world, "first.save") == CPX_OK);
    cpBodySetMass(arcade->state.balls[1], 2.5);
    arcade->state.score = 77;
    insist(cpxWorldSaveFile(world, "second.save") == CPX_OK);

    insist(cpxReplayRecord(world, "game.replay") != NULL);
    for (int frame = 1; frame <= 920; frame++) {
        if (frame == 20) insist(cpxWorldSetInput(world, 3, "hi", 2) == CPX_OK);
        insist(cpxWorldStep(world) == CPX_OK);
    }
    arcadeFree(arcade);

    arcade = arcadeNew(0, false);
    cpxWorldSetArchiveFunc(arcade->world, describeOddly, NULL);
    insist(cpxWorldSaveFile(arcade->world, "odd.save") == CPX_OK);
    arcadeFree(arcade);
    return EXIT_SUCCESS;
}
