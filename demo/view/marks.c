// Draws what a scene shows beside its bodies.
#include "draw.h"

void drawKeyCap(Canvas *canvas, cpVect centre, const char *key) {
    const cpVect size = cpv(cpfmax(28, textWidth(canvas, 17, key) + 16), 26);
    paintBox(canvas, cpv(centre.x, centre.y - 3), size, 0, 6, inks[COLOR_STEEL]);
    paintBox(canvas, centre, size, 0, 6, inks[COLOR_TEXT]);
    paintText(canvas, centre, ALIGN_CENTRE, 17, INK_BAR, key);
}

static void drawCardFoot(Canvas *canvas, const Mark *card) {
    const cpBB foot = cpBBNew(card->a.x, card->a.y, card->b.x, card->a.y + CARD_FOOT);
    paintArea(canvas, foot, 10, INK_RAISED);
    paintArea(canvas, cpBBNew(foot.l, foot.b + 12, foot.r, foot.t), 0, INK_RAISED);
    paintText(canvas, cpBBCenter(foot), ALIGN_CENTRE, 17, inks[COLOR_TEXT], card->text);
}

static void drawChute(Canvas *canvas, cpVect at) {
    paintBox(canvas, cpv(at.x, at.y + 4), cpv(50, 48), 0, 10, inks[COLOR_STEEL]);
    paintBox(canvas, cpv(at.x, at.y - 19), cpv(56, 8), 0, 3, inks[COLOR_DIM]);
}

static void drawRing(Canvas *canvas, const Mark *ring) {
    paintDisc(canvas, ring->a, 16, INK_BAR);
    paintRing(canvas, ring->a, 10.5, 4, 1, INK_RAISED);
    paintRing(canvas, ring->a, 10.5, 4, ring->amount, inks[ring->color]);
}

void drawMarksBehind(Canvas *canvas, const Display *display) {
    for (const Mark *mark = display->marks; mark < display->marks + display->markCount; mark++) {
        const cpVect a = mark->a, b = mark->b;
        if (mark->kind == MARK_CARD) paintArea(canvas, cpBBNew(a.x, a.y, b.x, b.y), 10, INK_CARD);
        if (mark->kind == MARK_POST) paintLine(canvas, a, b, mark->amount, INK_CARD);
        if (mark->kind == MARK_TRAIL)
            paintLine(canvas, a, b, 0.5 + 1.5 * mark->amount,
                      inkMix(INK_WALL, inks[mark->color], 0.7 * mark->amount));
        drawPuzzleMarkBehind(canvas, mark);
    }
}

void drawMarksInFront(Canvas *canvas, const Display *display) {
    for (const Mark *mark = display->marks; mark < display->marks + display->markCount; mark++) {
        if (mark->kind == MARK_CARD) drawCardFoot(canvas, mark);
        if (mark->kind == MARK_CHUTE) drawChute(canvas, mark->a);
        if (mark->kind == MARK_RING) drawRing(canvas, mark);
        if (mark->kind == MARK_KEY) drawKeyCap(canvas, mark->a, mark->text);
        if (mark->kind == MARK_LABEL)
            paintText(canvas, mark->a, ALIGN_LEFT, 16, inks[COLOR_DIM], mark->text);
        drawPuzzleMarkInFront(canvas, mark);
    }
}
