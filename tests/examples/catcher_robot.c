// Plays the catcher example on a clock of its own; the linker puts these functions in place of the
// real ones. It drops a crate, rewinds, catches that one and the next, and verifies the memory.
#include <SDL.h>
#include <chipmunk_ext/chipmunk_ext.h>
#include <stdio.h>

enum { MILLISECONDS_A_TURN = 20, MOST_TURNS = 1500, QUOTA = 3 };

const Uint8 *getKeys(int *count) __asm__("__wrap_SDL_GetKeyboardState");
Uint64 getTicks(void) __asm__("__wrap_SDL_GetTicks64");
void present(SDL_Renderer *renderer) __asm__("__wrap_SDL_RenderPresent");
cpxWorld *noteWorld(cpSpace *space, double dt) __asm__("__wrap_cpxWorldNewRedirected");
cpxWorld *newWorld(cpSpace *space, double dt) __asm__("__real_cpxWorldNewRedirected");

static enum { BLUNDERING, REWINDING, CATCHING } phase;
static Uint8 held[SDL_NUM_SCANCODES];
static cpxWorld *world;
static int turn;

static void require(int holds, const char *problem) {
    if (holds) return;
    printf("catcher: at turn %d, %s\n", turn, problem);
    exit(EXIT_FAILURE);
}

const Uint8 *getKeys(int *count) {
    if (count) *count = SDL_NUM_SCANCODES;
    return held;
}

Uint64 getTicks(void) {
    return (Uint64)turn * MILLISECONDS_A_TURN;
}

cpxWorld *noteWorld(cpSpace *space, double dt) {
    return world = newWorld(space, dt);
}

typedef struct Sight {
    const cpBody *cart, *crate;
} Sight;

static void look(cpShape *shape, void *data) {
    Sight *sight = data;
    cpBody *body = cpShapeGetBody(shape);
    if (cpxShapeGetConveyor(shape)) return;
    if (cpBodyGetType(body) == CP_BODY_TYPE_KINEMATIC) {
        sight->cart = body;
    } else if (!sight->crate || cpBodyGetPosition(body).x > cpBodyGetPosition(sight->crate).x) {
        sight->crate = body;
    }
}

// Goes to where the leading crate will land, once it is falling, and otherwise to the middle.
static void steer(void) {
    Sight sight = {NULL, NULL};
    cpSpaceEachShape(cpxWorldGetSpace(world), look, &sight);
    require(sight.cart != NULL, "there is no cart");
    cpFloat goal = 550;
    if (sight.crate && cpBodyGetPosition(sight.crate).x > 340) {
        const cpVect at = cpBodyGetPosition(sight.crate), v = cpBodyGetVelocity(sight.crate);
        goal = at.x + v.x * (v.y + sqrt(v.y * v.y + 1800 * fmax(at.y - 55, 0))) / 900;
    }
    const cpFloat gap = goal - cpBodyGetPosition(sight.cart).x;
    held[SDL_SCANCODE_LEFT] = gap < -8;
    held[SDL_SCANCODE_RIGHT] = gap > 8;
}

void present(SDL_Renderer *renderer) {
    const char *title = SDL_GetWindowTitle(SDL_RenderGetWindow(renderer));
    const long caught = strtol(title + strlen("Caught"), NULL, 10);
    const SDL_bool isSpotless = strstr(title, "dropped 0") != NULL;
    require(++turn < MOST_TURNS, "the game is still not won");
    if (phase == BLUNDERING && !isSpotless) phase = REWINDING;
    if (phase == REWINDING && cpxWorldGetFrame(world) < 60) phase = CATCHING;
    held[SDL_SCANCODE_LEFT] = phase == BLUNDERING;
    held[SDL_SCANCODE_R] = phase == REWINDING;
    if (phase != CATCHING) return;

    require(isSpotless, "a dropped crate still counts");
    steer();
    if (caught < QUOTA) return;
    require(cpxGetError()[0] == '\0', cpxGetError());
    require(cpxHistoryVerifyMemory(cpxWorldGetHistory(world), 300, NULL) == CPX_OK, cpxGetError());
    printf("catcher: dropped a crate, rewound, and caught %ld\n", caught);
    held[SDL_SCANCODE_ESCAPE] = 1;
}
