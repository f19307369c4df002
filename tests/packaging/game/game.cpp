// A timer drops a crate on a belt, and the run is then rewound and replayed.
#include <chipmunk_ext/chipmunk_ext.h>

#include <cstdio>
#include <cstdlib>

namespace {

void require(bool holds, const char *what) {
    if (holds) return;
    std::printf("not so: %s (%s)\n", what, cpxGetError());
    std::exit(EXIT_FAILURE);
}

void dropCrate(cpxWorld *world, cpxTimer, void *data) {
    cpBody *crate = cpxWorldAddBody(world, cpBodyNew(1, cpMomentForBox(1, 30, 30)));
    cpBodySetPosition(crate, cpv(50, 30));
    cpShapeSetFriction(cpxWorldAddShape(world, cpBoxShapeNew(crate, 30, 30, 0)), 1);
    *static_cast<cpBody **>(data) = crate;
}

void playUntil(cpxWorld *world, cpxFrame frame) {
    while (cpxWorldGetFrame(world) < frame) require(cpxWorldStep(world) == CPX_OK, "it steps");
}

} // namespace

int main() {
    require(cpxGetVersion() == CPX_VERSION, "the library matches its headers");
#ifdef CPX_PORTABLE
    require(cpxIsPortable() && cpfsin == cpxSin, "the library and the game are portable");
    std::printf("This game is portable.\n");
#endif
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -900));
    cpxWorld *world = cpxWorldNew(space, 1.0 / 60);
    require(world != nullptr, "there is a world");
    cpxHistory *history = cpxHistoryNew(world, 1 << 20);
    cpxConveyorSetSpeed(cpxConveyorNew(world, cpv(0, 0), cpv(500, 0), 10), 100);
    cpBody *crate = nullptr;
    cpxTimerAfter(world, 0.5, dropCrate, &crate);

    playUntil(world, 120);
    require(crate && cpfabs(cpBodyGetVelocity(crate).x - 100) < 0.01, "the belt carries the crate");
    const uint64_t hash = cpxWorldGetHash(world);
    require(cpxHistorySeek(history, 10) == CPX_OK, "it seeks");
    require(!cpBodyGetSpace(crate), "the crate has left");
    playUntil(world, 120);
    require(cpxWorldGetHash(world) == hash, "the replay is exact");

    // The flags that came with the library let it hear Chipmunk's own calls.
    cpSpaceRemoveBody(space, crate);
    cpBodyFree(crate);
    playUntil(world, 130);
    require(cpxHistorySeek(history, 120) == CPX_OK && cpxWorldGetHash(world) == hash,
            "a free is undone");

    cpSpaceFree(space);
    cpxWorldFree(world);
}
