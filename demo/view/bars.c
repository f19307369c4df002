// Draws the tabs and status above the stage, and the time controls below it.
#include "draw.h"

#include <stdio.h>

void drawTabs(Canvas *canvas, const Scene *scene, cpVect pointer) {
    for (int i = 0; i < TAB_COUNT; i++) {
        const bool current = tabs[i] == scene;
        const cpBB area = tabArea(i);
        char label[32];
        (void)snprintf(label, sizeof label, "%d  %s", i + 1, tabs[i]->name);
        if (current || cpBBContainsVect(area, pointer))
            paintArea(canvas, area, 8, current ? INK_RAISED : INK_BUTTON);
        paintText(canvas, cpBBCenter(area), ALIGN_CENTRE, 17,
                  inks[current ? COLOR_TEXT : COLOR_DIM], label);
    }
}

static bool isLit(const Session *session, Key key) {
    return (key == KEY_REWIND && session->rewinding) || (key == KEY_PAUSE && session->paused) ||
           (key == KEY_SLOW_MOTION && session->slow) ||
           (key == KEY_MECHANISM && session->mechanism) || (key == KEY_HELP && session->help);
}

static void drawStroke(Canvas *canvas, cpVect at, cpFloat across, Ink ink) {
    paintBox(canvas, cpv(at.x + across, at.y), cpv(3.5, 14), 0, 1, ink);
}

static void drawIcon(Canvas *canvas, const Session *session, Key key, cpVect at, Ink ink) {
    const cpVect left = cpv(-8, 0), right = cpv(8, 0);
    char speed[16];
    (void)snprintf(speed, sizeof speed, "%g×", session->rewindSpeed);
    switch (key) {
    case KEY_RESTART:
        paintRing(canvas, at, 8, 2.5, 0.8, ink);
        paintTriangle(canvas, cpv(at.x, at.y + 8), cpv(-6, 0), ink);
        break;
    case KEY_REWIND:
        paintTriangle(canvas, cpv(at.x - 16, at.y), left, ink);
        paintTriangle(canvas, cpv(at.x - 4, at.y), left, ink);
        paintText(canvas, cpv(at.x + 17, at.y), ALIGN_CENTRE, 17, ink, "R");
        break;
    case KEY_STEP_BACK:
        paintTriangle(canvas, cpv(at.x - 2, at.y), left, ink);
        drawStroke(canvas, at, 6.5, ink);
        break;
    case KEY_STEP_FORWARD:
        paintTriangle(canvas, cpv(at.x + 2, at.y), right, ink);
        drawStroke(canvas, at, -6.5, ink);
        break;
    case KEY_PAUSE:
        drawStroke(canvas, at, -4, ink);
        drawStroke(canvas, at, 4, ink);
        break;
    default: {
        const char *const words[KEY_NONE] = {[KEY_REWIND_SPEED] = speed,
                                             [KEY_SLOW_MOTION] = "slow",
                                             [KEY_MECHANISM] = "X",
                                             [KEY_HELP] = "?"};
        paintText(canvas, at, ALIGN_CENTRE, 17, ink, words[key]);
    }
    }
}

static void drawButton(Canvas *canvas, const Session *session, const Button *button) {
    const bool lit = isLit(session, button->key);
    const bool hovered = cpBBContainsVect(button->area, session->latch.pointer);
    const Ink plain = hovered ? INK_RAISED : INK_BUTTON;
    paintArea(canvas, button->area, 8, lit ? inks[COLOR_VIOLET] : plain);
    drawIcon(canvas, session, button->key, cpBBCenter(button->area),
             lit ? INK_BAR : inks[COLOR_TEXT]);
}

static double secondsOf(const Session *session, cpxFrame frames) {
    return (double)frames * cpxWorldGetTimeStep(session->stage.world);
}

// Returns where the next entry starts.
static cpFloat drawLegend(Canvas *canvas, cpFloat x, Color color, const char *name,
                          double seconds) {
    char text[48];
    (void)snprintf(text, sizeof text, "%s %.1f s", name, seconds);
    paintDisc(canvas, cpv(x + 4, timelineArea.b - 8), 4.5, inks[color]);
    paintText(canvas, cpv(x + 15, timelineArea.b - 8), ALIGN_LEFT, 15, inks[COLOR_DIM], text);
    return x + 170;
}

static void drawHistoryLegend(Canvas *canvas, const Session *session, cpxFrame compact,
                              cpxFrame exact) {
    cpFloat x = timelineArea.l;
    x = drawLegend(canvas, x, COLOR_VIOLET, "older", secondsOf(session, compact));
    x = drawLegend(canvas, x, COLOR_TEAL, "recent", secondsOf(session, exact));
    char text[48];
    (void)snprintf(text, sizeof text, "%.1f MiB",
                   (double)cpxHistoryGetBytes(session->stage.history) / MIB);
    paintText(canvas, cpv(x - 10, timelineArea.b - 8), ALIGN_LEFT, 15, inks[COLOR_DIM], text);
    if (session->recording)
        paintText(canvas, cpv(x + 100, timelineArea.b - 8), ALIGN_LEFT, 15, inks[COLOR_RED],
                  "recording");
}

static void drawTimeline(Canvas *canvas, const Session *session) {
    const cpxFrame first = sessionFirstFrame(session), last = sessionLastFrame(session);
    const cpxFrame firstExact =
        session->playback ? first : cpxHistoryGetFirstExactFrame(session->stage.history);
    const cpxFrame exact = firstExact < 0 ? last : firstExact;
    const cpxFrame now = sessionFrame(session);
    const cpFloat y = cpBBCenter(timelineArea).y;
    const cpVect start = cpv(timelineArea.l, y), end = cpv(timelineX(session, last), y);
    const cpVect seam = cpv(timelineX(session, exact), y), knob = cpv(timelineX(session, now), y);

    paintLine(canvas, start, cpv(timelineArea.r, y), 5, INK_BUTTON);
    if (exact > first) paintLine(canvas, start, seam, 5, inks[COLOR_VIOLET]);
    paintLine(canvas, seam, end, 5, inks[COLOR_TEAL]);
    if (now < last) paintLine(canvas, knob, end, 5.5, inkFade(INK_BAR, 0.55));
    paintDisc(canvas, knob, 11, INK_BAR);
    paintDisc(canvas, knob, session->scrubbing ? 10 : 8.5, inks[COLOR_TEXT]);

    if (session->playback) {
        drawLegend(canvas, timelineArea.l, COLOR_TEAL, "replay", secondsOf(session, last - first));
    } else {
        drawHistoryLegend(canvas, session, exact - first, last - exact);
    }
    char text[48];
    (void)snprintf(text, sizeof text, "frame %lld", (long long)now);
    paintText(canvas, cpv(timelineArea.r, timelineArea.b - 8), ALIGN_RIGHT, 15, inks[COLOR_DIM],
              text);
}

void drawBars(Canvas *canvas, const Session *session, const Display *display) {
    drawTabs(canvas, session->scene, session->latch.pointer);
    paintText(canvas, cpv(STAGE_WIDTH - 20, STAGE_HEIGHT + TOP_BAR / 2.0), ALIGN_RIGHT, 18,
              inks[COLOR_TEXT], display->status);
    for (int i = 0; i < BUTTON_COUNT; i++) drawButton(canvas, session, &buttons[i]);
    drawTimeline(canvas, session);
}
