// Catcher: a whole game in one file, to copy and make your own. Left and Right steer a cart under
// the crates that a belt throws off, holding R rewinds, and Escape quits. Build it with:
//
//     cc catcher.c $(pkg-config --cflags --libs chipmunk_ext sdl2)
#include <SDL.h>
#include <chipmunk_ext/chipmunk_ext.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 800, HEIGHT = 450, CRATE = 1, CART };

// Everything of the game's own that play changes. It rewinds with the world.
typedef struct Game {
    cpBody *cart;
    cpxConveyor *belt;
    int caught, dropped;
} Game;

static void require(int holds, const char *why) {
    if (holds) return;
    (void)fprintf(stderr, "catcher: %s\n", why);
    exit(EXIT_FAILURE);
}

// The world owns what is added through it, so a rewind can take it out and bring it back.
static cpBody *addBox(cpxWorld *world, cpBody *body, cpVect at, cpVect size, cpCollisionType type) {
    cpBodySetPosition(body, at);
    require(cpxWorldAddBody(world, body) != NULL, cpxGetError());
    cpShape *shape = cpBoxShapeNew(body, size.x, size.y, 0);
    cpShapeSetFriction(shape, 0.8);
    cpShapeSetCollisionType(shape, type);
    require(cpxWorldAddShape(world, shape) != NULL, cpxGetError());
    return body;
}

// A timer's function. The world's random numbers rewind too, which rand's would not.
static void sendCrate(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    const Game *game = data;
    addBox(world, cpBodyNew(1, cpMomentForBox(1, 30, 30)), cpv(50, 420), cpv(30, 30), CRATE);
    cpxConveyorSetSpeed(game->belt, 150 + cpxWorldRandom(world) % 300);
}

// An ordinary collision handler. The crate goes once the space is unlocked.
static cpBool catchCrate(cpArbiter *arbiter, cpSpace *space, void *data) {
    Game *game = data;
    CP_ARBITER_GET_BODIES(arbiter, crate, cart);
    game->caught++;
    cpxWorldDestroyBody(cpxSpaceGetWorld(space), crate);
    return cpFalse;
}

static void sweepUp(cpBody *body, void *data) {
    Game *game = data;
    if (cpBodyGetPosition(body).y > -50) return;
    game->dropped++;
    cpxWorldDestroyBody(cpxSpaceGetWorld(cpBodyGetSpace(body)), body);
}

// The rules, before each step's physics. They read the world's input and never the keyboard, so
// the same code serves for replays and rollback.
static void play(cpxWorld *world, void *data) {
    Game *game = data;
    int8_t heading = 0;
    cpxWorldGetInput(world, 0, &heading, sizeof heading);
    const cpFloat x = cpfclamp(cpBodyGetPosition(game->cart).x + 6 * heading, 50, WIDTH - 50);
    cpxWorldMoveBody(world, game->cart, (cpxPose){{x, 30}, 0});
    cpSpaceEachBody(cpxWorldGetSpace(world), sweepUp, game);
}

static void build(cpxWorld *world, Game *game) {
    game->cart = addBox(world, cpBodyNewKinematic(), cpv(400, 30), cpv(100, 20), CART);
    game->belt = cpxConveyorNew(world, cpv(30, 360), cpv(330, 360), 10);
    require(game->belt != NULL, cpxGetError());
    require(cpxTimerEvery(world, 1.5, sendCrate, game).id != 0, cpxGetError());
    require(cpxWorldAddState(world, game, sizeof *game) == CPX_OK, cpxGetError());
    cpxWorldSetPreStepFunc(world, play, game);
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(cpxWorldGetSpace(world), CRATE, CART);
    handler->beginFunc = catchCrate;
    handler->userData = game;
}

static void drawLine(SDL_Renderer *renderer, cpVect a, cpVect b) {
    SDL_RenderDrawLine(renderer, (int)a.x, HEIGHT - (int)a.y, (int)b.x, HEIGHT - (int)b.y);
}

// A draw pose lies between two steps, so motion is smooth on any display, forwards or backwards.
static void drawBox(cpShape *shape, void *renderer) {
    if (cpxShapeGetConveyor(shape)) return;
    const cpxWorld *world = cpxSpaceGetWorld(cpShapeGetSpace(shape));
    const cpxPose pose = cpxWorldGetDrawPose(world, cpShapeGetBody(shape));
    const cpTransform place = cpTransformRigid(pose.position, pose.angle);
    for (int i = 0; i < 4; i++) {
        drawLine(renderer, cpTransformPoint(place, cpPolyShapeGetVert(shape, i)),
                 cpTransformPoint(place, cpPolyShapeGetVert(shape, (i + 1) % 4)));
    }
}

static void draw(SDL_Renderer *renderer, cpSpace *space, const Game *game) {
    SDL_SetRenderDrawColor(renderer, 20, 24, 32, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 230, 180, 100, 255);
    cpSpaceEachShape(space, drawBox, renderer);
    SDL_SetRenderDrawColor(renderer, 140, 180, 255, 255);
    const double dash = cpxConveyorGetOutlineLength(game->belt) / 40;
    for (int i = 0; i < 40; i++) {
        const double along = cpxConveyorGetDrawTravel(game->belt) + i * dash;
        drawLine(renderer, cpxConveyorGetOutlinePose(game->belt, along).position,
                 cpxConveyorGetOutlinePose(game->belt, along + 0.7 * dash).position);
    }
    char title[80];
    (void)snprintf(title, sizeof title, "Caught %d, dropped %d. Hold R to rewind", game->caught,
                   game->dropped);
    SDL_SetWindowTitle(SDL_RenderGetWindow(renderer), title);
    SDL_RenderPresent(renderer);
}

int main(int argc, char **argv) {
    (void)argc, (void)argv;
    SDL_Window *window = NULL;
    SDL_Renderer *renderer = NULL;
    require(SDL_Init(SDL_INIT_VIDEO) == 0, SDL_GetError());
    SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
    require(SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer) == 0, SDL_GetError());

    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -900));
    cpxWorld *world = cpxWorldNew(space, 1.0 / 60);
    cpxHistory *history = world ? cpxHistoryNew(world, 16 << 20) : NULL;
    require(history != NULL, cpxGetError());
    Game game = {.caught = 0};
    build(world, &game);

    // The game loop: read the keys, let the time pass, draw.
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    Uint64 then = SDL_GetTicks64();
    for (int quit = 0; !quit && !keys[SDL_SCANCODE_ESCAPE];) {
        for (SDL_Event event; SDL_PollEvent(&event);) quit |= event.type == SDL_QUIT;
        const int8_t heading = (int8_t)(keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]);
        cpxWorldSetInput(world, 0, &heading, sizeof heading);
        if (keys[SDL_SCANCODE_R]) {
            cpxHistoryStartRewind(history, 2);
        } else {
            cpxHistoryStopRewind(history);
        }
        const Uint64 now = SDL_GetTicks64();
        require(cpxWorldAdvance(world, (double)(now - then) / 1000) == CPX_OK, cpxGetError());
        then = now;
        draw(renderer, space, &game);
        SDL_Delay(1); // Rests the processor where there is no vsync.
    }

    cpxWorldFree(world); // Before the space. It frees the history, belt, timer and bodies too.
    cpSpaceFree(space);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return EXIT_SUCCESS;
}
