#include "session.h"

#include "../scenes/props.h"
#include "hand.h"

#include <time.h>

static void preStep(cpxWorld *world, void *data) {
    (void)world;
    Session *session = data;
    const Input input = latchTake(&session->latch);
    if (!session->scene->takesMouse) handStep(session->hand, &session->stage, &input);
    if (session->scene->step) session->scene->step(session->state, &input);
    session->timedSteps++;
}

// Thick, so that nothing can be thrown through. There is room for a throw above the picture.
static void addBounds(const Stage *stage) {
    const cpFloat radius = 100, right = STAGE_WIDTH + radius, top = 2 * STAGE_HEIGHT;
    const cpVect corners[] = {{-radius, -radius}, {right, -radius}, {right, top}, {-radius, top}};
    for (int i = 0; i < 4; i++) {
        cpShape *wall = propWall(stage, corners[i], corners[(i + 1) % 4], radius, COLOR_NONE);
        if (i > 0) cpShapeSetFriction(wall, 0);
    }
}

static bool startScene(Session *session) {
    Stage *stage = &session->stage;
    stage->space = cpSpaceNew();
    cpSpaceSetGravity(stage->space, cpv(0, -900));
    stage->world = cpxWorldNew(stage->space, 1.0 / STEPS_PER_SECOND);
    if (stage->world) stage->history = cpxHistoryNew(stage->world, session->scene->historyBytes);
    if (!stage->history) return false;

    // A machine too slow for a scene should show it slowly, and still answer the keys.
    cpxWorldSetMaxSteps(stage->world, 6);
    cpxWorldSetPreStepFunc(stage->world, preStep, session);
    addBounds(stage);
    session->hand = handNew(stage);
    session->scene->start(session->state, stage);
    session->beginning = cpxSnapshotNew(stage->world);
    return session->beginning && cpxHistoryRecord(stage->history) == CPX_OK;
}

Session *sessionNew(const Scene *scene) {
    Session *session = calloc(1, sizeof *session);
    if (!session) return NULL;
    *session = (Session){scene, calloc(1, scene->stateSize), .clicked = KEY_NONE, .rewindSpeed = 2};
    if (session->state && startScene(session)) return session;
    sessionFree(session);
    return NULL;
}

void sessionFree(Session *session) {
    if (!session) return;
    cpxWorldFree(session->stage.world);
    cpSpaceFree(session->stage.space);
    free(session->state);
    free(session);
}

// After a jump in time the hand may hold something else, or nothing.
static void dropGrip(Session *session) {
    session->latch.down[KEY_GRAB] = false;
    session->latch.presses[KEY_GRAB] = session->latch.presses[KEY_REMOVE] = 0;
    session->latch.isLetGo = false;
}

void sessionSeek(Session *session, cpxFrame frame) {
    cpxHistory *history = session->stage.history;
    const cpxFrame first = cpxHistoryGetFirstFrame(history), last = cpxHistoryGetLastFrame(history);
    dropGrip(session);
    cpxHistorySeek(history, frame < first ? first : frame > last ? last : frame);
}

// Goes through the recorded future while there is one, unless the player has a move to make.
static void stepForward(Session *session) {
    const cpxWorld *world = session->stage.world;
    const cpxFrame now = cpxWorldGetFrame(world);
    const cpxFrame last = cpxHistoryGetLastFrame(session->stage.history);
    if (now >= last || latchHasPress(&session->latch)) sessionStep(session);
    // A seek into a gap lands before it, that is, here.
    for (cpxFrame frame = now + 1; frame <= last && cpxWorldGetFrame(world) == now; frame++)
        sessionSeek(session, frame);
}

static void restart(Session *session) {
    dropGrip(session);
    for (int key = 0; key < GAME_KEY_COUNT; key++) session->latch.presses[key] = 0;
    cpxSnapshotRestore(session->beginning);
    cpxHistoryRecord(session->stage.history);
}

void sessionPress(Session *session, Key key) {
    switch (key) {
    case KEY_LEFT:
    case KEY_RIGHT:
    case KEY_UP:
    case KEY_DOWN:
    case KEY_REMOVE:
    case KEY_GRAB:
        latchPress(&session->latch, key);
        break;
    case KEY_UNREGISTER_HERO:
    case KEY_UNREGISTER_BODY:
    case KEY_RECORD_MOVES:
        if (session->scene->toggle)
            session->scene->toggle(session->state, key, session->latch.pointer);
        break;
    case KEY_REWIND:
        session->rewindHeld = session->rewindTapped = true;
        break;
    case KEY_REWIND_SPEED:
        session->rewindSpeed = session->rewindSpeed < 8 ? session->rewindSpeed * 2 : 0.5;
        break;
    case KEY_PAUSE:
        session->paused = !session->paused;
        break;
    case KEY_STEP_BACK:
        session->paused = true;
        sessionSeek(session, cpxWorldGetFrame(session->stage.world) - 1);
        break;
    case KEY_STEP_FORWARD:
        session->paused = true;
        stepForward(session);
        break;
    case KEY_SLOW_MOTION:
        session->slow = !session->slow;
        cpxWorldSetTimeScale(session->stage.world, session->slow ? 0.2 : 1);
        break;
    case KEY_RESTART:
        restart(session);
        break;
    case KEY_MECHANISM:
        session->mechanism = !session->mechanism;
        break;
    case KEY_HELP:
        session->help = !session->help;
        break;
    case KEY_NONE:
        break;
    }
}

void sessionRelease(Session *session, Key key) {
    if (key <= KEY_GRAB) latchRelease(&session->latch, key);
    if (key == KEY_REWIND) session->rewindHeld = false;
}

static double wallTime(void) {
    struct timespec now = {0, 0};
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Averaged over a few steps, so that the figure can be read.
static void countTime(Session *session, double since) {
    session->timedSeconds += wallTime() - since;
    if (session->timedSteps < 20) return;
    session->stage.stepSeconds = session->timedSeconds / session->timedSteps;
    session->timedSeconds = session->timedSteps = 0;
}

static void setRewinding(Session *session, bool rewinding, double speed) {
    session->rewinding = rewinding;
    if (rewinding) {
        dropGrip(session);
        cpxHistoryStartRewind(session->stage.history, speed);
    } else {
        cpxHistoryStopRewind(session->stage.history);
    }
}

cpxStatus sessionUpdate(Session *session, double seconds) {
    const bool wanted = session->rewindHeld || session->rewindTapped;
    session->rewindTapped = false;
    setRewinding(session, wanted && !session->scrubbing, session->rewindSpeed);
    if (session->rewinding) return cpxWorldAdvance(session->stage.world, seconds);
    if (session->paused || session->scrubbing || session->help) return CPX_OK;

    const double began = wallTime();
    const cpxStatus status = cpxWorldAdvance(session->stage.world, seconds);
    countTime(session, began);
    return status;
}

cpxStatus sessionStep(Session *session) {
    setRewinding(session, false, 0);
    const double began = wallTime();
    const cpxStatus status = cpxWorldStep(session->stage.world);
    countTime(session, began);
    return status;
}

cpxStatus sessionStepRewind(Session *session) {
    session->rewindSpeed = 1;
    setRewinding(session, true, session->rewindSpeed);
    return cpxWorldStep(session->stage.world);
}

void sessionShow(const Session *session, Display *display) {
    displayClear(display);
    session->scene->show(session->state, display);
}
