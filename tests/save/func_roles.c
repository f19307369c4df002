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

static Rig newNamed(bool isDeclared) {
    const Rig rig = rigNew(0);
    for (cpxFuncRole role = 0; (int)role < ROLES; role++) {
        EXPECT_OK(cpxWorldNameFunc(rig.world, funcs[role].name, funcs[role].func));
        EXPECT_OK(isDeclared
                      ? cpxWorldNameFuncAs(rig.world, funcs[role].alias, funcs[role].func, role)
                      : cpxWorldNameFunc(rig.world, funcs[role].alias, funcs[role].func));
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
    const Rig rig = newNamed(false);
    useAll(rig);
    const cpxBuffer save = saveOf(rig.world);
    rigFree(rig);
    return save;
}

typedef struct Swap {
    const char *column;
    size_t func;
    bool isOnlyUse; ///< What rightly had the function no longer does.
} Swap;

static bool swapFunc(Forged *cell, void *context) {
    const Swap *swap = context;
    const bool isTarget = cell->count && strcmp(cell->column, swap->column) == 0;
    const bool isFormer = swap->isOnlyUse && strcmp(cell->text, funcs[swap->func].name) == 0;
    if (!isTarget && !isFormer) return false;
    // A timer must have some function.
    const char *name = isTarget                       ? funcs[swap->func].alias
                       : swap->func == CPX_ROLE_TIMER ? "spare"
                                                      : "";
    cell->count = strlen(name);
    memcpy(cell->text, name, cell->count);
    return true;
}

typedef enum Source { THE_FILE, A_DECLARATION, THE_PRESENT_WORLD, AN_EARLIER_SAVE, SOURCES } Source;

static Rig newKnowingFrom(Source source) {
    const Rig rig = newNamed(source == A_DECLARATION);
    EXPECT_OK(cpxWorldNameFunc(rig.world, "spare", (cpxAnyFunc)runSteps));
    cpBody *ball = source >= THE_PRESENT_WORLD ? useAll(rig) : NULL;
    if (source == AN_EARLIER_SAVE) {
        cpxBuffer save = saveOf(rig.world);
        cpxBufferFree(&save);
        EXPECT_OK(cpxWorldDestroyBody(rig.world, ball));
        EXPECT_OK(cpxTimerCancel(rig.world, (cpxTimer){1}));
    }
    return rig;
}

LOOP_TEST(everyFunctionInEveryWrongPlaceIsRefused, SOURCES) {
    cpxBuffer save = honestSave();
    for (size_t place = 0; place < sizeof places / sizeof *places; place++) {
        for (size_t func = 0; func < ROLES; func++) {
            const bool isRight = func == places[place].role;
            Swap swap = {places[place].column, func, run != THE_FILE && !isRight};
            cpxBuffer forged = forge(save, (Forgery){.edit = swapFunc, .context = &swap});
            const Rig rig = newKnowingFrom((Source)run);
            const uint64_t before = cpxWorldGetHash(rig.world);
            if (isRight) {
                EXPECT_OK(cpxWorldLoad(rig.world, forged.data, forged.size));
            } else {
                EXPECT_REFUSAL(cpxWorldLoad(rig.world, forged.data, forged.size), CPX_ERROR_STATE,
                               funcs[func].words);
                ck_assert(strstr(cpxGetError(), funcs[places[place].role].words));
                ck_assert(cpxWorldGetHash(rig.world) == before);
            }
            // A refused file has taught it nothing.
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
    const Rig rig = newNamed(false);
    cpBodySetPositionUpdateFunc(useAll(rig), (cpBodyPositionFunc)funcs[CPX_ROLE_SOLVE].func);
    cpxBuffer save = {NULL, 0};
    EXPECT_REFUSAL(cpxWorldSave(rig.world, &save), CPX_ERROR_STATE,
                   "constraint 13: it has \"solve\" as a constraint's callback, but that is a "
                   "position function");
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "solve", (cpxAnyFunc)solve, CPX_ROLE_SOLVE));
    EXPECT_REFUSAL(cpxWorldSave(rig.world, &save), CPX_ERROR_STATE, "body 11");
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "solve", (cpxAnyFunc)solve, CPX_ROLE_POSITION));
    save = saveOf(rig.world);
    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    cpxBufferFree(&save);
    rigFree(rig);
}
