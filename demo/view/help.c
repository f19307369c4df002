// Draws the help overlay.
#include "draw.h"

static const Hint everywhere[] = {
    {"R", "hold to rewind"},
    {"F", "change the rewind speed"},
    {"P", "pause"},
    {"Comma", "one frame back"},
    {"Period", "one frame forward"},
    {"S", "slow motion"},
    {"Backspace", "start again"},
    {"F5  F9", "save, and load that save"},
    {"X", "look inside the belts"},
    {"1 – 7", "choose a scene"},
    {"Esc", "close this, or quit"},
};

// Returns where the next line goes.
static cpVect drawHints(Canvas *canvas, cpVect at, const Hint *hints, size_t count) {
    for (size_t i = 0; i < count && hints[i].keys; i++, at.y -= 33) {
        drawKeyCap(canvas, at, hints[i].keys);
        paintText(canvas, cpv(at.x + 68, at.y), ALIGN_LEFT, 17, inks[COLOR_TEXT], hints[i].action);
    }
    return at;
}

void drawHelp(Canvas *canvas, const Scene *scene) {
    const cpFloat middle = STAGE_WIDTH / 2.0;
    paintArea(canvas, cpBBNew(0, 0, STAGE_WIDTH, STAGE_HEIGHT), 0, inkFade(INK_BAR, 0.6));
    paintArea(canvas, cpBBNew(160, 50, 1120, 550), 18, INK_CARD);
    paintText(canvas, cpv(middle, 508), ALIGN_CENTRE, 28, inks[COLOR_TEXT], scene->name);
    paintText(canvas, cpv(middle, 468), ALIGN_CENTRE, 18, inks[COLOR_DIM], scene->summary);
    const Hint mouse = {"Drag",
                        scene->takesMouse ? "along the timeline" : "a body, or along the timeline"};
    drawHints(canvas, drawHints(canvas, cpv(240, 416), scene->hints, MAX_HINTS), &mouse, 1);
    drawHints(canvas, cpv(740, 416), everywhere, sizeof everywhere / sizeof *everywhere);
}
