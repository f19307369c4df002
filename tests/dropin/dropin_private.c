// A game whose variables are all marked, and which changes some between the ticks of a match.
#include "dropin_rig.h"

typedef struct Thing {
    int age, picture;
} Thing;

CPX_STATE static uint8_t pads[2];
CPX_STATE static int score, pictures, seenByTicks;
CPX_STATE static char *caption, *cursor, *texture;
CPX_STATE static Thing *thing;

static cpxSession *session;
static int turn, rollbacks, shown, releases;

static void tick(void) {
    rollbacks += cpxWorldIsReplaying(cpxDropinGetWorld());
    score += 1 + pads[1];
    thing->age++;
    seenByTicks |= pictures | thing->picture | (strcmp(caption, "set-up") != 0);
    stepSpace();
}

/// The other player's input comes three ticks late, and is never as it was guessed.
static cpxStatus playTurn(void (*func)(void)) {
    const uint8_t input = (uint8_t)(++turn % 2);
    if (turn > 3) EXPECT_OK(cpxSessionAddInput(session, 1, turn - 3, &input));
    return cpxDropinTick(func, 0);
}

static void startMatch(void) {
    startDropin();
    session = cpxDropinStartSession(2, 0, pads, 1);
    makeSpace();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), NULL, NULL));
    thing = calloc(1, sizeof *thing);
    caption = memcpy(malloc(7), "set-up", 7);
    EXPECT_OK(playTurn(tick));
}

TEST(drawingKeepsItsChangesThroughRollbacksAndNoTickSeesThem) {
    cpxDropinNoteAllMarked();
    startMatch();
    for (int i = 1; i <= 20; i++) {
        thing->picture = ++pictures;
        caption = memset(realloc(caption, (size_t)i + 1), 'x', (size_t)i);
        caption[i] = '\0';
        ck_assert(cpxSessionGetHash(session, cpxSessionGetConfirmedFrame(session)));
        EXPECT_OK(playTurn(tick));
        ck_assert(pictures == i && thing->picture == i && strlen(caption) == (size_t)i);
    }
    ck_assert(rollbacks > 20 && !seenByTicks && thing->age == turn);
    free(caption);
}

static void present(void) {
    const cpBool isShown = cpxDropinIsShown();
    shown += isShown;
    rollbacks += !isShown;
}

TEST(aTickThatIsPlayedAgainShowsNoPicture) {
    startMatch();
    ck_assert(cpxDropinIsShown());
    for (int i = 0; i < 9; i++) EXPECT_OK(playTurn(present));
    ck_assert(shown == 9 && rollbacks > 9);
}

static void moveCursor(void) {
    cursor += 256;
}

static void makeCursor(void) {
    cursor = malloc(4096);
}

/// In run 2 the two changes are to different bytes of one pointer.
LOOP_TEST(aChangeToWhatTicksChangeIsUndoneWithAnError, 3) {
    if (run) cpxDropinNoteAllMarked();
    startMatch();
    EXPECT_OK(playTurn(makeCursor));
    char *const start = cursor;
    pictures = 5;
    if (run == 1) score = 50;
    if (run == 2) cursor++;
    EXPECT_REFUSAL(playTurn(run == 2 ? moveCursor : tick), CPX_ERROR_STATE, "undone");
    ck_assert(pictures == 0 && (run == 2 ? cursor == start + 256 : score == 2));
}

static void renewThing(void) {
    free(thing);
    thing = calloc(1, sizeof *thing);
}

TEST(changesToABlockEndWithIt) {
    cpxDropinNoteAllMarked();
    startMatch();
    const Thing *old = thing;
    thing->picture = pictures = 7;
    EXPECT_OK(playTurn(renewThing));
    ck_assert(thing == old && thing->picture == 0 && pictures == 7);
}

static void countRelease(void *resource) {
    ++*(char *)resource;
    releases++;
}

TEST(drawingsOwnTexturesGoAtOnceAndTheOneThatTicksHaveStays) {
    static char destructions[9];
    cpxDropinNoteAllMarked();
    texture = destructions;
    startMatch();
    for (int i = 1; i < 9; i++) {
        cpxDropinReleaseIfHeld(countRelease, texture);
        texture = &destructions[i];
        EXPECT_OK(playTurn(tick));
        ck_assert_int_eq(releases, i - 1);
    }
    ck_assert(!destructions[0] && !destructions[8]);
}

#ifdef __GLIBC__
void runDestructors(void *module) __asm__("__cxa_finalize");

/// As C++ does for a static of a function that draws.
TEST(aStaticThatDrawingConstructsIsDestroyedUnlessThatWasUndone) {
    static char undone, kept, module;
    cpxDropinNoteAllMarked();
    startMatch();
    ck_assert_int_eq(cpxDropinAtExit(countRelease, &undone, &module), 0);
    score = 50;
    EXPECT_REFUSAL(playTurn(tick), CPX_ERROR_STATE, "undone");
    ck_assert_int_eq(cpxDropinAtExit(countRelease, &kept, &module), 0);
    EXPECT_OK(playTurn(tick));
    runDestructors(&module);
    ck_assert(!undone && kept);
}
#endif
