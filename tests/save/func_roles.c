// Saves that put a named function where one of another type is called.
#include "../support/forge.h"
#include "../support/workshop.h"

static void tick(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer, (void)data;
    cpxWorldRandom(world);
}

static void accelerate(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, gravity, damping, dt);
}

static void move(cpBody *body, cpFloat dt) {
    cpBodyUpdatePosition(body, dt);
}

static void solve(cpConstraint *joint, cpSpace *space) {
    ck_assert(cpConstraintGetSpace(joint) == space);
}

static cpFloat pull(cpConstraint *spring, cpFloat amount) {
    return cpConstraintGetMaxForce(spring) > 0 ? -amount : 0;
}

enum { ROLES = CPX_ROLE_SPRING + 1 };

/// By role.
static const struct {
    const char *name, *alias, *words;
    cpxAnyFunc func;
} funcs[ROLES] = {{"tick", "oldTick", "a timer's function", (cpxAnyFunc)tick},
                  {"accelerate", "oldAccelerate", "a velocity function", (cpxAnyFunc)accelerate},
                  {"move", "oldMove", "a position function", (cpxAnyFunc)move},
                  {"solve", "oldSolve", "a constraint's callback", (cpxAnyFunc)solve},
                  {"pull", "oldPull", "a spring's function", (cpxAnyFunc)pull}};

static const struct {
    const char *column;
    cpxFuncRole role;
} places[] = {{"function", CPX_ROLE_TIMER},        {"velocityFunc", CPX_ROLE_VELOCITY},
              {"positionFunc", CPX_ROLE_POSITION}, {"preSolveFunc", CPX_ROLE_SOLVE},
              {"postSolveFunc", CPX_ROLE_SOLVE},   {"springFunc", CPX_ROLE_SPRING}};

static Rig newNamed(void) {
    const Rig rig = rigNew(0);
    for (cpxFuncRole role = 0; (int)role < ROLES; role++) {
        EXPECT_OK(cpxWorldNameFuncAs(rig.world, funcs[role].name, funcs[role].func, role));
        EXPECT_OK(cpxWorldNameFuncAs(rig.world, funcs[role].alias, funcs[role].func, role));
    }
    return rig;
}

/// Returns the body that has functions.
static cpBody *useAll(Rig rig) {
    cpBody *ball = addBall(rig, cpv(0, 50), 5), *ground = cpSpaceGetStaticBody(rig.space);
    cpBodySetVelocityUpdateFunc(ball, accelerate);
    cpBodySetPositionUpdateFunc(ball, move);
    cpConstraint *spring = cpDampedSpringNew(ground, ball, cpvzero, cpvzero, 9, 1, 1);
    cpDampedSpringSetSpringForceFunc(cpxWorldAddConstraint(rig.world, spring), pull);
    cpConstraintSetPreSolveFunc(spring, solve);
    cpConstraintSetPostSolveFunc(spring, solve);
    cpxTimerEvery(rig.world, DT, tick, NULL);
    return ball;
}

static cpxBuffer honestSave(void) {
    const Rig rig = newNamed();
    useAll(rig);
    const cpxBuffer save = saveOf(rig.world);
    rigFree(rig);
    return save;
}

typedef struct Swap {
    const char *column;
    size_t func;
} Swap;

static bool swapFunc(Forged *cell, void *context) {
    const Swap *swap = context;
    if (!cell->count || strcmp(cell->column, swap->column) != 0) return false;
    const char *name = funcs[swap->func].alias;
    cell->count = strlen(name);
    memcpy(cell->text, name, cell->count);
    return true;
}

TEST(everyFunctionInEveryWrongPlaceIsRefused) {
    cpxBuffer save = honestSave();
    for (size_t place = 0; place < sizeof places / sizeof *places; place++) {
        for (size_t func = 0; func < ROLES; func++) {
            const bool isRight = func == places[place].role;
            Swap swap = {places[place].column, func};
            cpxBuffer forged = forge(save, (Forgery){.edit = swapFunc, .context = &swap});
            const Rig rig = newNamed();
            const uint64_t before = cpxWorldGetHash(rig.world);
            if (isRight) {
                EXPECT_OK(cpxWorldLoad(rig.world, forged.data, forged.size));
            } else {
                EXPECT_REFUSAL(cpxWorldLoad(rig.world, forged.data, forged.size), CPX_ERROR_STATE,
                               funcs[func].words);
                ck_assert(strstr(cpxGetError(), funcs[places[place].role].words));
                ck_assert(cpxWorldGetHash(rig.world) == before);
            }
            EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
            runSteps(rig, 2);
            rigFree(rig);
            cpxBufferFree(&forged);
        }
    }
    cpxBufferFree(&save);
}

/// As when a linker folds two empty functions into one.
TEST(aFunctionWithTwoRolesSavesOnceBothAreDeclared) {
    const Rig rig = newNamed();
    cpBodySetPositionUpdateFunc(useAll(rig), (cpBodyPositionFunc)funcs[CPX_ROLE_SOLVE].func);
    cpxBuffer save = {NULL, 0};
    EXPECT_REFUSAL(cpxWorldSave(rig.world, &save), CPX_ERROR_STATE,
                   "body 11: it has \"solve\" as a position function, but that is a constraint's "
                   "callback");
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "solve", (cpxAnyFunc)solve, CPX_ROLE_POSITION));
    save = saveOf(rig.world);
    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    cpxBufferFree(&save);
    rigFree(rig);
}
