// The fuzzer's entry point, the game's callbacks, and the checks made on every call.
#include "../support/allocator.h"
#include "fuzz.h"

#include <stdio.h>
#include <string.h>

enum { MOST_DEPTH = 3, EXTRA_CHOICES = 1000 };

Game game;
static long famineStart, famineLength;
static uint64_t hashBefore;
static long reactionsBefore[MOST_DEPTH + 1];

int choose(int limit) {
    game.choicesLeft--;
    if (game.input < game.inputEnd) {
        game.random = game.random * 31 + *game.input;
        return *game.input++ % limit;
    }
    game.random = game.random * 6364136223846793005U + 1;
    return game.choicesLeft > 0 ? (int)(game.random >> 56) % limit : 0;
}

double chooseAmount(double most) {
    static const double bad[] = {NAN, INFINITY, -INFINITY, -1, 1e300, -1e300};
    const int choice = choose(256);
    return choice < 250 ? most * choice / 249 : bad[choice - 250];
}

cpVect choosePoint(void) {
    const int x = choose(16);
    return cpv(x * 12, choose(16) * 6);
}

cpxObject *chooseSlot(cpxObjectKind kind) {
    return &game.pools[kind][choose(POOL_SIZE)];
}

void require(bool holds, const char *what) {
    if (holds) return;
    (void)fprintf(stderr, "not so: %s (last error: %s)\n", what, cpxGetError());
    abort();
}

void planFamine(long after, long count) {
    famineStart = allocationCount() + after;
    famineLength = count;
    failAllocations(after, count);
}

uint64_t peekHash(void) {
    const long after = famineStart - allocationCount();
    failAllocations(0, 0);
    const uint64_t hash = cpxWorldGetHash(game.world);
    planFamine(after, famineLength);
    return hash;
}

void beginCall(void) {
    if (game.depth == 0) hashBefore = peekHash();
    reactionsBefore[game.depth] = game.reactions;
    cpxWorldGetSpace(NULL);
}

bool endCall(bool succeeded, const char *call) {
    // The moves of a callback may have changed both the message and the world.
    if (succeeded || game.reactions != reactionsBefore[game.depth]) return succeeded;
    const char *message = cpxGetError();
    require(!strstr(message, "cpxWorldGetSpace"), "a refusal sets the message");
    // A step that went short, or outgrew the history, has happened. A seek or a check first catches
    // up with the space, and may be refused because of what it then finds.
    const bool mayChange = strstr(message, "out of memory") || strstr(message, "cpSpaceRemove") ||
                           strstr(message, "is empty") || strstr(message, "has started again") ||
                           strstr(call, "Verify");
    if (game.depth == 0 && !mayChange) require(peekHash() == hashBefore, call);
    return false;
}

static void move(void) {
    static void (*const moves[])(void) = {moveTime,    moveTime,  moveObjects, moveObjects,
                                          moveObjects, moveBelts, moveTimers,  moveSettings};
    moves[choose(sizeof moves / sizeof *moves)]();
}

void react(Hook hook) {
    if (!(game.liveHooks >> hook & 1) || game.depth == MOST_DEPTH || choose(4) != 1) return;
    game.wasDisturbed |= hook == HOOK_OBJECT;
    game.reactions++;
    game.depth++;
    move();
    game.depth--;
}

static void onStep(cpxWorld *world, void *data) {
    (void)data;
    game.stepsLeft--;
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (!game.isVerifying && frame <= MOST_FRAMES) game.frameHashes[frame] = 0;
    game.memory[frame % (cpxFrame)sizeof game.memory]++;
    react(HOOK_STEP);
}

static void onContact(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    react(HOOK_CONTACT);
}

static cpBool onTouch(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    onContact(arbiter, space, data);
    return cpTrue;
}

static bool isSame(cpxObject a, cpxObject b) {
    return a.body == b.body && a.shape == b.shape && a.constraint == b.constraint &&
           a.conveyor == b.conveyor && a.timer.id == b.timer.id;
}

static void onObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)data;
    // Timers' handles stay, as expired ones.
    for (int i = 0; event == CPX_OBJECT_RELEASED && !object.timer.id && i < POOL_SIZE; i++) {
        if (isSame(game.pools[object.kind][i], object)) game.pools[object.kind][i] = (cpxObject){0};
    }
    if (event == CPX_OBJECT_RELEASED && object.shape && object.shape == game.ownShape) {
        cpShapeFree(game.ownShape);
        game.ownShape = NULL;
    }
    if (event == CPX_OBJECT_RELEASED && object.body && object.body == game.ownBody) {
        cpBodyFree(game.ownBody);
        game.ownBody = NULL;
    }
    react(HOOK_OBJECT);
}

static void begin(void) {
    cpSpace *space = game.space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -900));
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(space);
    handler->beginFunc = handler->preSolveFunc = onTouch;
    handler->postSolveFunc = handler->separateFunc = onContact;
    cpxWorld *world = game.world = cpxWorldNew(space, 1.0 / 60);
    cpBody *ground = cpSpaceGetStaticBody(space);
    cpxWorldAddShape(world, cpSegmentShapeNew(ground, cpv(-999, -20), cpv(999, -20), 20));
    cpxWorldSetPreStepFunc(world, onStep, NULL);
    cpxWorldSetPostStepFunc(world, onStep, NULL);
    cpxWorldSetObjectFunc(world, onObject, NULL);
    game.history = cpxHistoryNew(world, (size_t)1 << 18);
    game.liveHooks = (unsigned)choose(1 << HOOKS);
}

static void end(void) {
    game.isClosing = true;
    game.history = NULL;
    memset(game.snapshots, 0, sizeof game.snapshots);
    cpxWorldFree(game.world);
    planFamine(0, 0);
    game.liveHooks = 0;
    cpSpaceStep(game.space, 1.0 / 60);
    cpSpaceFree(game.space);
    cpShapeFree(game.ownShape);
    cpBodyFree(game.ownBody);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    game = (Game){.input = data, .inputEnd = data + size, .stepsLeft = 2 * MOST_FRAMES};
    game.choicesLeft = (long)size + EXTRA_CHOICES;
    begin();
    while (game.choicesLeft > 0 && game.stepsLeft > 0) move();
    end();
    return 0;
}
