// Draws the marks that only the puzzle has.
#include "draw.h"

static void drawName(Canvas *canvas, const Mark *mark, cpFloat above) {
    paintText(canvas, cpv(mark->a.x, mark->a.y + above), ALIGN_CENTRE, 22, inks[mark->color],
              mark->text);
}

// A clock's face, with a hand that creeps round.
static void drawZone(Canvas *canvas, const Mark *zone) {
    const Ink ink = inks[zone->color];
    const cpFloat radius = zone->b.x;
    paintDisc(canvas, zone->a, radius, inkFade(ink, 0.2));
    paintRing(canvas, zone->a, radius, 3, 1, ink);
    for (int hour = 0; hour < 12; hour++) {
        const cpVect out = cpvforangle(hour * CP_PI / 6);
        paintLine(canvas, cpvadd(zone->a, cpvmult(out, radius - 16)),
                  cpvadd(zone->a, cpvmult(out, radius - 7)), 1.5, ink);
    }
    const cpVect hand = cpvmult(cpvforangle((cpFloat)(1 - zone->amount / 240)), radius - 28);
    paintLine(canvas, zone->a, cpvadd(zone->a, hand), 2, inkFade(ink, 0.6));
    paintDisc(canvas, zone->a, 5, ink);
    paintText(canvas, cpvadd(zone->a, cpv(-62, -40)), ALIGN_CENTRE, 22, ink, zone->text);
}

static void drawEcho(Canvas *canvas, const Mark *echo) {
    paintBox(canvas, echo->a, echo->b, 0, 5, inkFade(inks[echo->color], 0.25 * echo->amount));
}

static void drawDoor(Canvas *canvas, const Mark *door) {
    const cpVect at = cpv(door->a.x, door->a.y + 36);
    const bool isOpen = door->amount > 0, isLocked = door->color != COLOR_NONE && !isOpen;
    paintBox(canvas, at, cpv(64, 88), 0, 10, inks[isLocked ? door->color : COLOR_TEAL]);
    paintBox(canvas, at, cpv(54, 78), 0, 6,
             isOpen ? inkMix(INK_BAR, inks[COLOR_TEAL], 0.6) : INK_BAR);
    if (isLocked) {
        paintDisc(canvas, cpv(at.x, at.y + 8), 9, inks[door->color]);
        paintTriangle(canvas, cpv(at.x, at.y - 6), cpv(0, 12), inks[door->color]);
    } else if (!isOpen) {
        paintText(canvas, cpv(at.x, at.y + 4), ALIGN_CENTRE, 17, inks[COLOR_TEAL], "EXIT");
    }
}

static void drawGhost(Canvas *canvas, const Mark *ghost) {
    const Ink ink = inks[ghost->color];
    paintBox(canvas, ghost->a, cpvadd(ghost->b, cpv(12, 12)), 0, 14, inkFade(ink, 0.25));
    paintBox(canvas, ghost->a, ghost->b, 0, 8, inkFade(ink, 0.65));
    for (int side = -1; side <= 1; side += 2)
        paintBox(canvas, cpvadd(ghost->a, cpv(7 * side, 8)), cpv(5, 10), 0, 2.5, inks[COLOR_TEXT]);
    drawName(canvas, ghost, 46);
}

static void drawDoorKey(Canvas *canvas, const Mark *key) {
    const Ink ink = inks[key->color];
    const cpFloat x = key->a.x, y = key->a.y;
    for (int glow = 0; glow < 3; glow++)
        paintBox(canvas, key->a, cpv(50 + 8 * glow, 28 + 8 * glow), 0, 14 + 4 * glow,
                 inkFade(ink, 0.16));
    paintRing(canvas, cpv(x - 11, y), 7, 4.5, 1, ink);
    paintLine(canvas, cpv(x - 3, y), cpv(x + 18, y), 2.5, ink);
    for (int tooth = 10; tooth <= 18; tooth += 8)
        paintLine(canvas, cpv(x + tooth, y), cpv(x + tooth, y - 7), 2.2, ink);
    drawName(canvas, key, 36);
}

void drawPuzzleMarkBehind(Canvas *canvas, const Mark *mark) {
    const Ink ink = inks[mark->color];
    if (mark->kind == MARK_ZONE) drawZone(canvas, mark);
    if (mark->kind == MARK_DOOR) drawDoor(canvas, mark);
    if (mark->kind == MARK_ECHO) drawEcho(canvas, mark);
    if (mark->kind == MARK_DOT) paintDisc(canvas, mark->a, 3, inkFade(ink, mark->amount));
    if (mark->kind == MARK_SWITCH)
        paintBox(canvas, mark->a, cpv(mark->b.x, 2 * mark->b.y), 0, 4, ink);
}

void drawPuzzleMarkInFront(Canvas *canvas, const Mark *mark) {
    if (mark->kind == MARK_GHOST) drawGhost(canvas, mark);
}

void drawTimelessMarks(Canvas *canvas, const Display *display) {
    for (const Mark *mark = display->marks; mark < display->marks + display->markCount; mark++) {
        if (mark->kind == MARK_DOOR_KEY) drawDoorKey(canvas, mark);
        if (mark->kind == MARK_HEADING)
            paintText(canvas, mark->a, ALIGN_CENTRE, (cpFloat)mark->amount, inks[mark->color],
                      mark->text);
    }
}
