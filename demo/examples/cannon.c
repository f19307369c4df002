// Cannon: knock every crate off the ledge. Up and Down aim, Space fires, P pauses, Escape quits.
//
// A plain Chipmunk and SDL game that knows nothing of chipmunk_ext. cannon.patch gives it rewind.
#include <SDL.h>
#include <chipmunk/chipmunk.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 800, HEIGHT = 450, SUBSTEPS = 3, RELOAD_MS = 400, BALL = 1, CRATE = 2 };

typedef struct Thing {
    struct Thing *next;
    cpBody *body;
    cpShape *shape;
} Thing;

typedef struct Spark {
    cpVect position, velocity;
    double life;
} Spark;

static const cpVect muzzle = {70, 110}, ledgeLeft = {540, 120}, ledgeRight = {700, 120};

static struct { Uint8 up, down, fire, pause, quit; } keys;

static cpSpace *space;
static cpShape *ledge;
static Thing *things;
static Spark *sparks;
static int sparkCount, sparkRoom;
static int level = 1, cratesLeft, score;
static double aim = 0.5;
static Uint32 lastShot;
static SDL_bool paused;

static void *orDie(void *result) {
    if (result) return result;
    SDL_Log("out of memory, or %s", SDL_GetError());
    exit(EXIT_FAILURE);
}

static double between(double low, double high) {
    return low + (high - low) * rand() / RAND_MAX;
}

static cpBody *addThing(cpCollisionType type, cpVect position) {
    Thing *thing = orDie(malloc(sizeof *thing));
    thing->body = cpSpaceAddBody(space, cpBodyNew(0, 0));
    cpBodySetPosition(thing->body, position);
    thing->shape = cpSpaceAddShape(space, type == BALL ? cpCircleShapeNew(thing->body, 10, cpvzero)
                                                       : cpBoxShapeNew(thing->body, 30, 30, 0));
    cpShapeSetMass(thing->shape, type == BALL ? 4 : 1);
    cpShapeSetFriction(thing->shape, 0.4);
    cpShapeSetCollisionType(thing->shape, type);
    thing->next = things;
    things = thing;
    return thing->body;
}

static void removeThing(Thing **link) {
    Thing *thing = *link;
    *link = thing->next;
    cpSpaceRemoveShape(space, thing->shape);
    cpSpaceRemoveBody(space, thing->body);
    cpShapeFree(thing->shape);
    cpBodyFree(thing->body);
    free(thing);
}

static cpBool hit(cpArbiter *arbiter, cpSpace *where, void *data) {
    (void)where, (void)data;
    score++;
    for (int i = 0; i < 12; i++) {
        if (sparkCount == sparkRoom) {
            sparkRoom = 2 * sparkRoom + 4;
            sparks = orDie(realloc(sparks, (size_t)sparkRoom * sizeof *sparks));
        }
        const cpVect heading = cpvforangle(between(0, 2 * CP_PI));
        const cpVect velocity = cpvmult(heading, between(1, 4));
        sparks[sparkCount++] = (Spark){cpArbiterGetPointA(arbiter, 0), velocity, between(15, 40)};
    }
    return cpTrue;
}

static void startLevel(void) {
    space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -500));
    cpSpaceSetSleepTimeThreshold(space, 0.5);
    cpSpaceAddCollisionHandler(space, BALL, CRATE)->beginFunc = hit;
    ledge = cpSegmentShapeNew(cpSpaceGetStaticBody(space), ledgeLeft, ledgeRight, 0);
    cpShapeSetFriction(cpSpaceAddShape(space, ledge), 0.8);
    for (int tower = 0; tower < 3; tower++) {
        const int height = 1 + rand() % (level < 6 ? level + 1 : 7);
        for (int i = 0; i < height; i++, cratesLeft++)
            addThing(CRATE, cpvadd(ledgeLeft, cpv(30 + 50 * tower, 15 + 30 * i)));
    }
}

static void endLevel(void) {
    while (things) removeThing(&things);
    cpSpaceRemoveShape(space, ledge);
    cpShapeFree(ledge);
    cpSpaceFree(space);
}

static void tick(void) {
    if (keys.pause) paused = !paused;
    if (paused) return;
    aim = cpfclamp(aim + 0.01 * (keys.up - keys.down), 0.1, 1.3);
    if (keys.fire && SDL_GetTicks() - lastShot >= RELOAD_MS) {
        lastShot = SDL_GetTicks();
        cpBodySetVelocity(addThing(BALL, muzzle), cpvmult(cpvforangle(aim), between(640, 700)));
    }

    for (int i = 0; i < SUBSTEPS; i++) cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);

    for (Thing **link = &things; *link;) {
        if (cpBodyGetPosition((*link)->body).y > -30) {
            link = &(*link)->next;
            continue;
        }
        if (cpShapeGetCollisionType((*link)->shape) == CRATE) score += 10, cratesLeft--;
        removeThing(link);
    }
    for (int i = sparkCount - 1; i >= 0; i--) {
        sparks[i].position = cpvadd(sparks[i].position, sparks[i].velocity);
        if (--sparks[i].life < 0) sparks[i] = sparks[--sparkCount];
    }
    if (cratesLeft > 0) return;
    endLevel();
    level++;
    startLevel();
}

static void readKeys(void) {
    keys.pause = 0;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        const SDL_bool isPress = event.type == SDL_KEYDOWN && !event.key.repeat;
        keys.pause |= isPress && event.key.keysym.scancode == SDL_SCANCODE_P;
        keys.quit |= event.type == SDL_QUIT;
    }
    const Uint8 *held = SDL_GetKeyboardState(NULL);
    keys.up = held[SDL_SCANCODE_UP];
    keys.down = held[SDL_SCANCODE_DOWN];
    keys.fire = held[SDL_SCANCODE_SPACE];
    keys.quit |= held[SDL_SCANCODE_ESCAPE];
}

static void drawLine(SDL_Renderer *renderer, cpVect a, cpVect b) {
    SDL_RenderDrawLine(renderer, (int)a.x, HEIGHT - (int)a.y, (int)b.x, HEIGHT - (int)b.y);
}

static void drawThing(SDL_Renderer *renderer, const Thing *thing) {
    const SDL_bool isBall = cpShapeGetCollisionType(thing->shape) == BALL;
    const int sides = isBall ? 16 : 4;
    const cpVect turn = cpvforangle(2 * CP_PI / sides);
    SDL_SetRenderDrawColor(renderer, isBall ? 140 : 230, 180, isBall ? 255 : 100, 255);
    cpVect corner = isBall ? cpv(10, 0) : cpv(15, 15);
    for (int i = 0; i < sides; i++, corner = cpvrotate(corner, turn)) {
        drawLine(renderer, cpBodyLocalToWorld(thing->body, corner),
                 cpBodyLocalToWorld(thing->body, cpvrotate(corner, turn)));
    }
}

static void draw(SDL_Window *window, SDL_Renderer *renderer) {
    SDL_SetRenderDrawColor(renderer, 20, 24, 32, 255);
    SDL_RenderClear(renderer);
    for (const Thing *thing = things; thing; thing = thing->next) drawThing(renderer, thing);
    SDL_SetRenderDrawColor(renderer, 240, 240, 240, 255);
    drawLine(renderer, ledgeLeft, ledgeRight);
    drawLine(renderer, cpvsub(muzzle, cpvmult(cpvforangle(aim), 45)), muzzle);
    for (int i = 0; i < sparkCount; i++)
        drawLine(renderer, sparks[i].position, cpvadd(sparks[i].position, sparks[i].velocity));
    char title[80];
    (void)snprintf(title, sizeof title, "Cannon: level %d, score %d%s", level, score,
                   paused ? " (paused)" : "");
    SDL_SetWindowTitle(window, title);
    SDL_RenderPresent(renderer);
}

int main(int argc, char **argv) {
    srand((unsigned)(argc > 1 ? strtol(argv[1], NULL, 10) : time(NULL)));
    if (SDL_Init(SDL_INIT_VIDEO) != 0) orDie(NULL);
    SDL_Window *window = orDie(SDL_CreateWindow("Cannon", SDL_WINDOWPOS_CENTERED,
                                                SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, 0));
    SDL_Renderer *renderer = orDie(SDL_CreateRenderer(window, -1, 0));
    startLevel();
    for (double due = SDL_GetTicks(); !keys.quit;) {
        readKeys();
        tick();
        draw(window, renderer);
        const double now = SDL_GetTicks();
        due = cpfmax(due + 1000.0 / 60, now);
        SDL_Delay((Uint32)(due - now));
    }
    endLevel();
    free(sparks);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return EXIT_SUCCESS;
}
