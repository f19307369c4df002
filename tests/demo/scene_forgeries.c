// Saves of each scene with right checksums and false contents, through F9, --open and --play. Each
// must be refused with a message, or else play and draw. SCENE_FUZZ_RUNS asks for more of those
// made at random, and SCENE_FUZZ_FIRST chooses their seeds.
#ifndef _WIN32
#include "../../demo/play/files.h"
#include "../../demo/play/guest.h"
#include "../../demo/view/draw.h"
#include "../support/folder.h"
#include "../support/forge.h"
#include "../support/scene_rig.h"
#include "../support/workshop.h"

#include <stdio.h>

// The suite draws without SDL, and so without a font.
cpFloat textWidth(const Canvas *canvas, cpFloat size, const char *text) {
    (void)canvas;
    return size / 2 * (cpFloat)strlen(text);
}

void paintText(Canvas *canvas, cpVect at, Align align, cpFloat size, Ink ink, const char *text) {
    (void)align;
    paintBox(canvas, at, cpv(textWidth(canvas, size, text), size), 0, 0, ink);
}

static void draw(Session *session) {
    Canvas canvas = {.pixels = NULL};
    session->mechanism = !session->mechanism;
    EXPECT(drawPicture(&canvas, 64, 36, session), "out of memory");
    canvasFree(&canvas);
}

/// Drags something, or lays a floor, and is still at it afterwards.
static void drag(Session *session) {
    const Seen *cargo = allCargo(session);
    const cpVect from = cargo->count ? placeOf(cargo->shapes[0]) : cpvzero;
    const bool isOnStage = cpBBContainsVect(cpBBNew(0, 0, STAGE_WIDTH, STAGE_HEIGHT), from);
    pointerDown(session, isOnStage ? from : cpv(100, 100));
    sessionUpdate(session, DT);
    pointerMove(session, cpv(250, 170));
    sessionUpdate(session, DT);
}

/// From a moment at which every timer's function is in use.
static cpxBuffer saveOfScene(const Scene *scene) {
    Session *session = openScene(scene);
    playSteps(session, scene == &factoryScene ? 720 : scene == &stressScene ? 0 : 140);
    if (scene == &stressScene) {
        // A tenth of the bodies are as telling, and far quicker.
        const Seen *cargo = allCargo(session);
        for (int i = 200; i < cargo->count; i++)
            EXPECT_OK(cpxWorldDestroyBody(session->stage.world, cpShapeGetBody(cargo->shapes[i])));
    }
    drag(session);
    const cpxBuffer save = saveOf(session->stage.world);
    sessionFree(session);
    return save;
}

static void writeFile(const char *path, cpxBuffer contents) {
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(contents.data, contents.size, 1, file) && fclose(file) == 0,
           "cannot write %s", path);
}

/// A replay that starts with `first`, and comes to `second` at its next step.
static void writeReplay(const char *path, cpxBuffer first, cpxBuffer second) {
    cpxBuffer replay = forgeReplay((cpxBuffer[]){first, second}, 2, 30);
    writeFile(path, replay);
    cpxBufferFree(&replay);
}

static cpxBuffer firstSaveOf(const Scene *scene) {
    Session *session = openScene(scene);
    const cpxBuffer save = saveOf(session->stage.world);
    sessionFree(session);
    return save;
}

static void exercise(Session *session, int steps) {
    draw(session);
    for (int i = 0; i < steps; i++) {
        if (i % 8 == 1) tapKey(session, (Key)(i / 8 % 4));
        if (i == 2) pointerUp(session);
        if (i == 4) drag(session);
        sessionUpdate(session, DT);
    }
    draw(session);
    pointerUp(session);
    tapKey(session, KEY_UNREGISTER_HERO);
    for (int i = 0; i < 3; i++) sessionStepRewind(session);
    sessionStep(session);
    draw(session);
}

typedef struct SceneLie {
    const Scene *scene;
    Lie lie; ///< With no words, the scene plays it.
} SceneLie;

/// A scene's values follow the looks, the hand and its own memory.
enum { HAND_ROW = 1, OWN = 3, HAND_ID = 11, GROUND_ID = 12 };

static const SceneLie lies[] = {
    {&factoryScene, {"value", "integer", HAND_ROW, 0, 0, "hand"}},
    {&factoryScene, {"value", "integer", HAND_ROW, 0, GROUND_ID, "hand"}},
    {&factoryScene, {"value", "integer", HAND_ROW, 0, 21, "hand"}},
    {&factoryScene, {"value", "name", HAND_ROW, COUNT, 3, "hand"}},
    {&factoryScene, {"value", "integer", OWN, 0, 0, "leftBelt"}},
    {&factoryScene, {"value", "name", OWN + 2, COUNT, 3, "diverter"}},
    {&factoryScene, {"value", "integer", OWN + 3, 0, 999, "nextParcel"}},
    {&factoryScene, {"value", "integer", OWN + 6, 0, 3, "wave"}},
    {&factoryScene, {"value", "integer", OWN + 6, 0, -1, NULL}},
    {&factoryScene, {"value", "integer", OWN + 8, 0, 4e9, "sorted"}},
    {&factoryScene, {"timer", "seconds", EVERY, 0, 1e-4, "nextParcel"}},
    {&factoryScene, {"timer", "data", EVERY, 0, CPX_REFERENCE_WORLD, NULL}},
    {&factoryScene, {"shape", "userData", 0, 0, CPX_REFERENCE_SPACE, "look"}},
    {&factoryScene, {"shape", "userData", 0, 2, COLOR_RED, "look"}},
    {&factoryScene, {"conveyor", "points", 0, 0, -1e7, "belt"}},
    {&factoryScene, {"space", "collisionPersistence", 0, 0, 0, "persistence"}},
    {&factoryScene, {"space", "userData", 0, 0, CPX_REFERENCE_NUMBER, NULL}},
    {&beltsScene, {"value", "integer", OWN + 12, 0, 0, "gate"}},
    {&beltsScene, {"value", "integer", OWN + 15, 0, 1e6, "speed"}},
    {&beltsScene, {"timer", "data", EVERY, 0, CPX_REFERENCE_WILDCARD, NULL}},
    {&rewindScene, {"value", "integer", OWN, 0, 0, "hero"}},
    {&rewindScene, {"value", "integer", OWN, 0, 14, "hero"}},
    {&rewindScene, {"value", "integer", OWN + 2, 0, HAND_ID, NULL}},
    {&rewindScene, {"constraint", "type", EVERY, 0, 1, "grip"}},
    {&rewindScene, {"body", "moment", 2, 0, 1, "body"}},
    {&rewindScene, {"space", "damping", 0, 0, 1e30, NULL}},
    {&stressScene, {"value", "name", OWN + 1, COUNT, 3, "belt"}},
    {&depotScene, {"value", "integer", OWN + 2, 0, 97, "length"}},
    {&depotScene, {"value", "integer", OWN + 2, 0, 0, "dragged"}},
    {&depotScene, {"value", "integer", OWN + 3, 0, -1, "column"}},
    {&depotScene, {"shape", "collisionType", EVERY, 1, 2, NULL}},
    {&depotScene, {"timer", "data", EVERY, 0, CPX_REFERENCE_SPACE, NULL}},
};

static void expectVerdict(const Session *session, const Lie *lie) {
    const bool isRefused = session->noticeSeconds > 0 && strstr(session->notice, "impossible");
    EXPECT(lie->words ? isRefused && strstr(shown(session)->badge, lie->words) : !isRefused,
           "a false %s of a %s gave \"%s\"", lie->column, lie->table, session->notice);
}

LOOP_TEST(eachLieIsNamedOrHarmless, sizeof lies / sizeof *lies) {
    const Scene *scene = lies[run].scene;
    Lie lie = lies[run].lie;
    const Folder folder = enterFolder();
    sessionsAreQuiet = true;
    const QuickPath path = quickPath(scene);
    cpxBuffer first = firstSaveOf(scene), save = saveOfScene(scene);
    cpxBuffer forged = forge(save, (Forgery){.edit = tellLie, .context = &lie});
    writeFile(path.text, forged);

    Session *session = openScene(scene);
    playSteps(session, 3);
    const uint64_t before = hashOf(session);
    tapKey(session, KEY_LOAD);
    expectVerdict(session, &lie);
    ck_assert((hashOf(session) == before) == (lie.words != NULL));
    exercise(session, lie.words ? 5 : 300);
    sessionFree(session);

    session = openFile(path.text);
    EXPECT(session && session->scene == (lie.words ? &guestScene : scene), "%s", cpxGetError());
    expectVerdict(session, &lie);
    exercise(session, 5);
    sessionFree(session);

    writeReplay(path.text, first, forged);
    for (int bySeek = 0; bySeek < 2; bySeek++) {
        session = openFile(path.text);
        EXPECT(session && session->playback, "%s", cpxGetError());
        if (bySeek) sessionSeek(session, sessionLastFrame(session));
        if (!bySeek) EXPECT_OK(sessionUpdate(session, 3 * DT));
        expectVerdict(session, &lie);
        ck_assert(lie.words ? !session->playback && frameOf(session) == 0 : frameOf(session) > 2);
        exercise(session, 5);
        sessionFree(session);
    }
    cpxBufferFree(&first);
    cpxBufferFree(&save);
    cpxBufferFree(&forged);
    leaveFolder(&folder, path.text);
}

typedef struct SceneMutator {
    Mutator cells;
    int odds;         ///< For the physics' cells, which are most. The game's change more often.
    bool isRepeating; ///< The timer in hand.
} SceneMutator;

static bool mutateForScene(Forged *cell, void *context) {
    SceneMutator *mutator = context;
    // Only the game knows who frees its objects, so a lie in this column is a leak at its end.
    if (!strcmp(cell->column, "gameOwned")) return false;
    const bool isTimer = !strcmp(cell->table, "timer");
    if (isTimer && !strcmp(cell->column, "type")) mutator->isRepeating = cell->items[0] == 1;
    // So that it fires soon. A load would refuse a repeat that is overdue.
    if (isTimer && !strcmp(cell->column, "origin") && !mutator->isRepeating) {
        cell->items[0] -= 1e6 * randomBelow(&mutator->cells.random, 500);
        return true;
    }
    mutator->cells.odds = isTimer && cell->type >= CPX_CELL_REFERENCE ? 8
                          : !strcmp(cell->table, "value")             ? 80
                          : cell->type == CPX_CELL_REFERENCE          ? mutator->odds / 4
                                                                      : mutator->odds;
    return mutateCell(cell, &mutator->cells);
}

LOOP_TEST(whateverASceneLoadsCanBePlayedAndDrawn, SCENE_COUNT) {
    const Scene *scene = scenes[run];
    const Folder folder = enterFolder();
    sessionsAreQuiet = true;
    cpxBuffer start = firstSaveOf(scene), save = saveOfScene(scene);
    const uint64_t first = fuzzSetting("SCENE_FUZZ_FIRST", 0);
    const uint64_t runs =
        fuzzSetting("SCENE_FUZZ_RUNS", scene == &stressScene ? OR_SOAK(6, 30) : OR_SOAK(50, 120));
    uint64_t played = 0, refused = 0;
    for (uint64_t seed = first; seed < first + runs; seed++) {
        // So that the runner says which seed it was, if this one aborts.
        _mark_point("seed", (int)seed);
        SceneMutator mutator = {{.random = seed}, (int)save.size / (2 << seed % 3), false};
        cpxBuffer forged = forge(save, (Forgery){.edit = mutateForScene, .context = &mutator});
        if (seed % 4) writeFile("forged", forged);
        if (seed % 4 == 0) writeReplay("forged", start, forged);
        cpxBufferFree(&forged);
        Session *session = openFile("forged");
        if (!session) continue;
        sessionUpdate(session, DT);
        refused += strstr(session->notice, "impossible") != NULL;
        played += session->scene == scene && frameOf(session) > 2;
        exercise(session, 30);
        sessionFree(session);
    }
    EXPECT(runs < 30 || (played > runs / 10 && refused > 0), "%d played and %d were refused",
           (int)played, (int)refused);
    cpxBufferFree(&start);
    cpxBufferFree(&save);
    leaveFolder(&folder, "forged");
}
#endif
