// Puts the picture together, back to front.
#include "../play/guest.h"
#include "draw.h"

#include <stdio.h>

const Ink inks[COLOR_COUNT] = {
    [COLOR_RED] = 0xFFF2665E,   [COLOR_AMBER] = 0xFFF6BD4F,  [COLOR_TEAL] = 0xFF3FCFB4,
    [COLOR_BLUE] = 0xFF5AA9F7,  [COLOR_VIOLET] = 0xFFA98BFA, [COLOR_GREEN] = 0xFF8EE06B,
    [COLOR_WOOD] = 0xFFD39A62,  [COLOR_ICE] = 0xFFBFE8FF,    [COLOR_HERO] = 0xFFFFF3DC,
    [COLOR_STEEL] = 0xFF5B6985, [COLOR_TEXT] = 0xFFE9EDF5,   [COLOR_DIM] = 0xFF98A4BC,
};

static const cpBB stageArea = {0, 0, STAGE_WIDTH, STAGE_HEIGHT};

static void drawBackdrop(Canvas *canvas) {
    // The bars reach to the window's edges, whatever its shape.
    const cpBB bars[] = {{-INFINITY, STAGE_HEIGHT, INFINITY, INFINITY},
                         {-INFINITY, -INFINITY, INFINITY, 0},
                         {-INFINITY, 0, 0, STAGE_HEIGHT},
                         {STAGE_WIDTH, 0, INFINITY, STAGE_HEIGHT}};
    for (int i = 0; i < 4; i++) {
        canvasClip(canvas, bars[i]);
        paintAll(canvas, INK_BAR);
    }
    canvasClip(canvas, stageArea);
    paintAll(canvas, INK_WALL);
    for (int x = 40; x < STAGE_WIDTH; x += 40)
        for (int y = 40; y < STAGE_HEIGHT; y += 40)
            paintDisc(canvas, cpv(x, y), 1.2, inkFade(inks[COLOR_STEEL], 0.3));
}

static void drawRewindEffect(Canvas *canvas, const Session *session) {
    paintVideoTape(canvas, inkFade(0xFF6B46E5, 0.26));
    const cpVect at = cpv(STAGE_WIDTH - 132, STAGE_HEIGHT - 38);
    paintBox(canvas, cpv(at.x + 44, at.y), cpv(152, 48), 0, 24, inkFade(INK_BAR, 0.8));
    paintTriangle(canvas, at, cpv(-14, 0), inks[COLOR_TEXT]);
    paintTriangle(canvas, cpv(at.x + 21, at.y), cpv(-14, 0), inks[COLOR_TEXT]);
    char speed[16];
    (void)snprintf(speed, sizeof speed, "%g×", session->rewindSpeed);
    paintText(canvas, cpv(at.x + 72, at.y), ALIGN_CENTRE, 24, inks[COLOR_TEXT], speed);
}

static void drawBadge(Canvas *canvas, const Display *display) {
    const cpVect centre = cpv(STAGE_WIDTH / 2.0, STAGE_HEIGHT - 34);
    const cpFloat width = textWidth(canvas, 18, display->badge) + 64;
    const Ink ink = inks[display->badgeColor];
    paintBox(canvas, centre, cpv(width + 4, 42), 0, 21, ink);
    paintBox(canvas, centre, cpv(width, 38), 0, 19, INK_BAR);
    paintDisc(canvas, cpv(centre.x - width / 2 + 22, centre.y), 6, ink);
    paintText(canvas, cpv(centre.x + 10, centre.y), ALIGN_CENTRE, 18, inks[COLOR_TEXT],
              display->badge);
}

bool drawPicture(Canvas *canvas, int width, int height, const Session *session) {
    static Display display; // Too large for some stacks.
    if (!canvasResize(canvas, width, height, pictureArea)) return false;
    sessionShow(session, &display);

    drawBackdrop(canvas);
    drawMarksBehind(canvas, &display);
    const bool isGuest = session->scene == &guestScene;
    if (isGuest) {
        drawGuest(canvas, session);
    } else {
        drawBelts(canvas, &session->stage, session->mechanism);
        drawShapes(canvas, &session->stage);
        drawGrip(canvas, session);
    }
    drawMarksInFront(canvas, &display);
    if (session->mechanism && !isGuest) drawMechanism(canvas, session);
    if (session->rewinding) drawRewindEffect(canvas, session);
    drawTimelessMarks(canvas, &display);
    if (display.badge[0]) drawBadge(canvas, &display);
    if (session->help) drawHelp(canvas, session->scene);
    canvasUnclip(canvas);
    drawBars(canvas, session, &display);
    return true;
}
