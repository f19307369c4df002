#include "session.h"

#include "../scenes/props.h"
#include "files.h"
#include "guest.h"
#include "hand.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static void preStep(cpxWorld *world, void *data) {
    Session *session = data;
    if (session->fault) return;
    const Input input = feedTake(world, &session->latch, session->log);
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

/// The player who restarts means to lose the history, so the warning of that is no news.
static void printWarning(cpxWorld *world, const char *message, void *data) {
    (void)world;
    const Session *session = data;
    if (!session->restarting) (void)fprintf(stderr, "chipmunk_ext: %s\n", message);
}

static bool startScene(Session *session) {
    Stage *stage = &session->stage;
    stage->history = cpxHistoryNew(stage->world, session->scene->historyBytes);
    if (!stage->history) return false;

    // A machine too slow for a scene should show it slowly, and still answer the keys.
    cpxWorldSetMaxSteps(stage->world, 6);
    cpxWorldSetPreStepFunc(stage->world, preStep, session);
    cpxWorldSetWarningFunc(stage->world, printWarning, session);
    if (session->scene == &guestScene) {
        session->scene->start(session->state, stage);
    } else {
        addBounds(stage);
        session->hand = handNew(stage);
        filesPrepare(session);
        session->scene->start(session->state, stage);
        if (session->scene->archive && cpxWorldSave(stage->world, &session->firstSave) != CPX_OK)
            return false;
    }
    session->beginning = cpxSnapshotNew(stage->world);
    return session->beginning && cpxHistoryRecord(stage->history) == CPX_OK;
}

static Session *sessionIn(const Scene *scene, cpSpace *space, cpxWorld *world) {
    Session *session = world ? calloc(1, sizeof *session) : NULL;
    if (!session) {
        cpxWorldFree(world);
        cpSpaceFree(space);
        return NULL;
    }
    *session = (Session){scene,
                         calloc(1, scene->stateSize),
                         {space, world, .history = NULL},
                         .wantedFrame = -1,
                         .clicked = KEY_NONE,
                         .rewindSpeed = 2};
    if (scene->repeatsInput) session->log = calloc(1, sizeof *session->log);
    if (session->state && (session->log || !scene->repeatsInput) && startScene(session))
        return session;
    sessionFree(session);
    return NULL;
}

Session *sessionNew(const Scene *scene) {
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -900));
    return sessionIn(scene, space, cpxWorldNew(space, 1.0 / STEPS_PER_SECOND));
}

Session *sessionNewGuest(cpxWorld *world) {
    return sessionIn(&guestScene, cpxWorldGetSpace(world), world);
}

void sessionFree(Session *session) {
    if (!session) return;
    cpxWorldFree(session->stage.world);
    cpSpaceFree(session->stage.space);
    cpxBufferFree(&session->firstSave);
    free(session->log);
    free(session->state);
    free(session);
}

// After a jump in time the hand may hold something else, or nothing.
static void dropGrip(Session *session) {
    session->latch.down[KEY_GRAB] = false;
    session->latch.presses[KEY_GRAB] = session->latch.presses[KEY_REMOVE] = 0;
    session->latch.isLetGo = false;
}

void sessionTell(Session *session, Color color, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(session->notice, sizeof session->notice, format, values);
    va_end(values);
    session->noticeColor = color;
    session->noticeSeconds = 4;
}

bool sessionsAreQuiet;

// A badge has room for the fault, but not for the function's name or the remedy.
void sessionTellFault(Session *session, const char *message) {
    const char *colon = strstr(message, ": "), *fault = colon ? colon + 2 : message;
    char before[sizeof session->notice] = "";
    if (session->noticeSeconds > 0) memcpy(before, session->notice, sizeof before);
    sessionTell(session, COLOR_RED, "%.*s", (int)strcspn(fault, ";"), fault);
    // A replay that cannot go on fails in every update.
    if (!sessionsAreQuiet && strcmp(before, session->notice) != 0)
        (void)fprintf(stderr, "cpx-demo: %s\n", message);
}

void sessionTellError(Session *session) {
    sessionTellFault(session, cpxGetError());
}

cpxFrame sessionFirstFrame(const Session *session) {
    return session->playback ? session->firstOfPlayback
                             : cpxHistoryGetFirstFrame(session->stage.history);
}

cpxFrame sessionLastFrame(const Session *session) {
    return session->playback ? cpxReplayGetLastFrame(session->playback)
                             : cpxHistoryGetLastFrame(session->stage.history);
}

cpxFrame sessionFrame(const Session *session) {
    return session->playback ? cpxReplayGetFrame(session->playback)
                             : cpxWorldGetFrame(session->stage.world);
}

void sessionSeek(Session *session, cpxFrame frame) {
    // A drag sends many seeks to a picture, and a replay's are slow: only the last one counts.
    if (session->playback && session->scrubbing) session->wantedFrame = frame < 0 ? 0 : frame;
    if (session->playback && !session->scrubbing) seekReplay(session, frame);
    if (session->playback) return;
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
    if (session->playback || now >= last || latchHasPress(&session->latch)) sessionStep(session);
    // A seek into a gap lands before it, that is, here.
    for (cpxFrame frame = now + 1; frame <= last && cpxWorldGetFrame(world) == now; frame++)
        sessionSeek(session, frame);
}

void sessionStartAfresh(Session *session) {
    dropGrip(session);
    for (int key = 0; key < GAME_KEY_COUNT; key++) session->latch.presses[key] = 0;
    feedForget(session->log);
    cpxHistoryRecord(session->stage.history);
}

static void restart(Session *session) {
    if (session->playback) {
        seekReplay(session, session->firstOfPlayback);
        return;
    }
    session->restarting = true;
    const cpxStatus status = cpxSnapshotRestore(session->beginning);
    session->restarting = false;
    if (status != CPX_OK)
        cpxWorldLoad(session->stage.world, session->firstSave.data, session->firstSave.size);
    sessionStartAfresh(session);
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
        sessionSeek(session, sessionFrame(session) - 1);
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
    case KEY_SAVE:
        quickSave(session);
        break;
    case KEY_LOAD:
        quickLoad(session);
        break;
    case KEY_MECHANISM:
        session->mechanism = !session->mechanism;
        break;
    case KEY_HELP:
        session->help = !session->help;
        break;
    case KEY_DELAY:
    case KEY_LOSS:
    case KEY_NONE:
        break;
    }
}

void sessionRelease(Session *session, Key key) {
    if (key <= KEY_GRAB) latchRelease(&session->latch, key);
    if (key == KEY_REWIND) session->rewindHeld = false;
}

static double wallTime(void) {
#ifndef TIME_UTC
    // mingw's older runtime has no timespec_get, but on Windows clock gives wall time.
    return (double)clock() / CLOCKS_PER_SEC;
#else
    struct timespec now = {0, 0};
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
#endif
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

// The history reaches back only to the save that the replay last loaded. A seek past that one
// plays up from the save before, and so fills the history again.
static void refillHistory(Session *session) {
    const cpxFrame now = cpxWorldGetFrame(session->stage.world);
    const cpxFrame kept = cpxHistoryGetFirstFrame(session->stage.history);
    if (sessionFrame(session) > session->firstOfPlayback && (kept < 0 || now <= kept))
        seekReplay(session, sessionFrame(session) - 1);
}

// Neither the end of a replay nor a recording that has failed ends the game.
static cpxStatus excuse(Session *session, cpxStatus status) {
    if (status == CPX_OK || !(session->playback || session->recording)) return status;
    if (session->playback && status == CPX_ERROR_RANGE) {
        sessionTell(session, COLOR_BLUE, "The end of the replay. Hold R, or drag the timeline");
        session->noticeSeconds = 0.5; // Each refused step renews it.
    } else {
        sessionTellError(session);
    }
    return CPX_OK;
}

// A replay has its own record of what the scene did on resuming.
static void beforeSteps(Session *session) {
    const Stage *stage = &session->stage;
    if (session->scene->resume && !session->playback &&
        cpxWorldGetFrame(stage->world) < cpxHistoryGetLastFrame(stage->history))
        session->scene->resume(session->state);
    feedOffer(stage->world, &session->latch, session->log);
}

// Each level has a history of its own, so that holding R too long does not undo the last one.
static cpxStatus forgetEarlierLevels(Session *session) {
    Stage *stage = &session->stage;
    if (!session->scene->firstFrame || session->playback || session->fault ||
        session->scene->firstFrame(session->state) <= cpxHistoryGetFirstFrame(stage->history))
        return CPX_OK;
    cpxHistoryFree(stage->history);
    stage->history = cpxHistoryNew(stage->world, session->scene->historyBytes);
    return stage->history ? cpxHistoryRecord(stage->history) : CPX_ERROR_MEMORY;
}

cpxStatus sessionUpdate(Session *session, double seconds) {
    session->noticeSeconds -= seconds;
    if (session->playback && session->wantedFrame >= 0) seekReplay(session, session->wantedFrame);
    session->wantedFrame = -1;
    const bool wanted = session->rewindHeld || session->rewindTapped;
    session->rewindTapped = false;
    if (wanted && session->playback) refillHistory(session);
    setRewinding(session, wanted && !session->scrubbing, session->rewindSpeed);
    if (session->rewinding) return cpxWorldAdvance(session->stage.world, seconds);
    if (session->paused || session->scrubbing || session->help) return CPX_OK;

    beforeSteps(session);
    const double began = wallTime();
    cpxStatus status = cpxWorldAdvance(session->stage.world, seconds);
    countTime(session, began);
    if (status == CPX_OK) status = forgetEarlierLevels(session);
    return dropUnfitWorld(session) ? CPX_OK : excuse(session, status);
}

cpxStatus sessionStep(Session *session) {
    setRewinding(session, false, 0);
    beforeSteps(session);
    const double began = wallTime();
    cpxStatus status = cpxWorldStep(session->stage.world);
    countTime(session, began);
    if (status == CPX_OK) status = forgetEarlierLevels(session);
    return dropUnfitWorld(session) ? CPX_ERROR_FORMAT : status;
}

cpxStatus sessionStepRewind(Session *session) {
    session->rewindSpeed = 1;
    setRewinding(session, true, session->rewindSpeed);
    return cpxWorldStep(session->stage.world);
}

void sessionShow(const Session *session, Display *display) {
    displayClear(display);
    session->scene->show(session->state, display);
    if (session->noticeSeconds > 0) showBadge(display, session->noticeColor, "%s", session->notice);
    if (!session->playback && feedIsRepeating(session->stage.world, &session->latch, session->log))
        showMark(display, (Mark){MARK_LABEL, COLOR_TEXT, cpv(470, 526),
                                 .text = "Repeating your moves: press a key to take over"});
}
