// What a tick loads through SDL's redirected calls, and what becomes of it when that is undone.
#include "dropin_rig.h"

typedef enum State { STATE_UNUSED, STATE_LOADED, STATE_DESTROYED } State;

static State textures[100];
static int loadCount, liveCount;
CPX_STATE static State *banner;
static State *cached;

static void destroy(void *texture) {
    State *state = texture;
    EXPECT(*state == STATE_LOADED, "texture %d was destroyed twice", (int)(state - textures));
    *state = STATE_DESTROYED;
    liveCount--;
}

static State *load(void) {
    textures[loadCount] = STATE_LOADED;
    liveCount++;
    return cpxDropinNoteLoad(destroy, &textures[loadCount++]);
}

static void loadBanner(void) {
    cpxDropinReleaseIfHeld(destroy, load()); // As a surface, on the way to a texture.
    banner = load();
}

static void destroyBanner(void) {
    cpxDropinReleaseIfHeld(destroy, banner);
    banner = NULL;
}

static void loadAndDestroy(void) {
    loadBanner();
    destroyBanner();
}

static void loadWithOnUndo(void) {
    loadBanner();
    cpxDropinOnUndo(destroy, banner);
}

static void loadIntoACache(void) {
    cached = load();
}

/// Runs them in two ticks, and undoes both for good.
static void undo(void (*first)(void), void (*second)(void)) {
    runTicks(stepSpace, 2, 0);
    runTicks(first, 1, 0);
    runTicks(second, 1, 0);
    ck_assert_int_gt(liveCount, 0);
    runTicks(stepSpace, 2, 1);
    runTicks(stepSpace, 2, 0);
}

LOOP_TEST(whatUndoneTicksLoadedAndDestroyedIsDestroyedOnce, 2) {
    if (run) cpxDropinNoteAllMarked();
    startQuietGame();
    undo(loadBanner, destroyBanner);
    undo(loadAndDestroy, stepSpace);
    undo(loadWithOnUndo, destroyBanner);
    ck_assert_int_eq(liveCount, 0);
}

/// With marks by hand, an unmarked cache may have it too.
LOOP_TEST(whatAnUndoneTickLoadedIsDestroyedIfAllIsMarked, 2) {
    if (run) cpxDropinNoteAllMarked();
    startQuietGame();
    undo(loadBanner, loadIntoACache);
    ck_assert(!banner && *cached == STATE_LOADED && liveCount == (run ? 1 : 2));
}

static void dropReference(void *texture) {
    (void)texture;
}

static void giveBackToTheCache(void) {
    cpxDropinRelease(dropReference, banner);
    banner = NULL;
}

TEST(aReleaseOfTheGamesOwnIsNotTakenForADestroy) {
    startQuietGame();
    undo(loadBanner, giveBackToTheCache);
    ck_assert_int_eq(liveCount, 1);
}

TEST(whatStandsIsKeptUntilTheGameDestroysIt) {
    cpxDropinNoteAllMarked();
    startQuietGame();
    runTicks(loadBanner, 1, 0);
    undo(destroyBanner, stepSpace);
    cpxDropinReleaseAll();
    ck_assert(*banner == STATE_LOADED);
    runTicks(destroyBanner, 1, 0);
    cpxDropinReleaseAll();
    ck_assert_int_eq(liveCount, 0);
}
