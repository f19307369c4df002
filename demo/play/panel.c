#include "panel.h"

const Button buttons[BUTTON_COUNT] = {
    {KEY_RESTART, {16, -58, 56, -18}},        {KEY_REWIND, {62, -58, 132, -18}},
    {KEY_REWIND_SPEED, {138, -58, 188, -18}}, {KEY_STEP_BACK, {204, -58, 244, -18}},
    {KEY_PAUSE, {250, -58, 290, -18}},        {KEY_STEP_FORWARD, {296, -58, 336, -18}},
    {KEY_SLOW_MOTION, {342, -58, 402, -18}},  {KEY_MECHANISM, {1178, -58, 1218, -18}},
    {KEY_HELP, {1224, -58, 1264, -18}},
};

const cpBB pictureArea = {0, -BOTTOM_BAR, STAGE_WIDTH, STAGE_HEIGHT + TOP_BAR};
const cpBB timelineArea = {428, -44, 1152, -12};

cpBB tabArea(int scene) {
    const cpFloat left = 16 + 101 * scene;
    return cpBBNew(left, STAGE_HEIGHT + 8, left + 99, STAGE_HEIGHT + TOP_BAR - 8);
}

const Scene *tabAt(cpVect point) {
    for (int i = 0; i < TAB_COUNT; i++)
        if (cpBBContainsVect(tabArea(i), point)) return tabs[i];
    return NULL;
}

// The first seconds fill the timeline; after that it shrinks to hold all that is kept. A replay
// always fills it.
static cpFloat framesPerUnit(const Session *session) {
    const cpxFrame kept = sessionLastFrame(session) - sessionFirstFrame(session);
    const cpFloat least = session->playback ? 1 : 20 * STEPS_PER_SECOND;
    return cpfmax((cpFloat)kept, least) / (timelineArea.r - timelineArea.l);
}

cpFloat timelineX(const Session *session, cpxFrame frame) {
    const cpxFrame offset = frame - sessionFirstFrame(session);
    const cpFloat x = timelineArea.l + (cpFloat)offset / framesPerUnit(session);
    return cpfclamp(x, timelineArea.l, timelineArea.r);
}

void pointerMove(Session *session, cpVect point) {
    session->latch.pointer = point;
    if (!session->scrubbing) return;
    const cpxFrame offset = llround((point.x - timelineArea.l) * framesPerUnit(session));
    sessionSeek(session, sessionFirstFrame(session) + offset);
}

static Key keyAt(const Session *session, cpVect point) {
    for (int i = 0; i < BUTTON_COUNT; i++)
        if (cpBBContainsVect(buttons[i].area, point)) return buttons[i].key;
    if (point.y < 0 || point.y > STAGE_HEIGHT) return KEY_NONE;
    return session->help ? KEY_HELP : KEY_GRAB;
}

void pointerDown(Session *session, cpVect point) {
    const cpFloat knob = 10;
    cpBB reach = timelineArea;
    reach.l -= knob;
    reach.r += knob;
    session->scrubbing = cpBBContainsVect(reach, point);
    pointerMove(session, point);
    session->clicked = keyAt(session, point);
    sessionPress(session, session->clicked);
}

void pointerRemove(Session *session, cpVect point) {
    session->latch.pointer = point;
    if (!session->scene->takesMouse || keyAt(session, point) != KEY_GRAB) return;
    sessionPress(session, KEY_REMOVE);
    sessionRelease(session, KEY_REMOVE);
}

void pointerUp(Session *session) {
    session->scrubbing = false;
    sessionRelease(session, session->clicked);
    session->clicked = KEY_NONE;
}
