#include "canvas.h"

#include <stddef.h>

bool canvasResize(Canvas *canvas, int width, int height, cpBB view) {
    if (width != canvas->width || height != canvas->height) {
        uint32_t *pixels = calloc((size_t)width * (size_t)height, sizeof *pixels);
        if (!pixels) return false;
        free(canvas->pixels);
        *canvas = (Canvas){pixels, width, height, .scale = 0};
    }
    canvas->scale = cpfmin(width / (view.r - view.l), height / (view.t - view.b));
    const cpVect middle = cpvmult(cpBBCenter(view), canvas->scale);
    canvas->origin = cpv(round(width / 2.0 - middle.x), round(height / 2.0 + middle.y));
    canvasUnclip(canvas);
    return true;
}

void canvasFree(Canvas *canvas) {
    free(canvas->pixels);
    *canvas = (Canvas){.pixels = NULL};
}

cpVect canvasToPixel(const Canvas *canvas, cpVect point) {
    return cpvadd(canvas->origin, cpvmult(cpv(point.x, -point.y), canvas->scale));
}

cpVect canvasFromPixel(const Canvas *canvas, cpVect pixel) {
    return cpvmult(cpv(pixel.x - canvas->origin.x, canvas->origin.y - pixel.y), 1 / canvas->scale);
}

// The nearest pixel edge from `low` to `high`. NaN gives `low`.
static int edge(cpFloat value, int low, int high) {
    return value > high ? high : value > low ? (int)lrint(value) : low;
}

static PixelBox clipped(const Canvas *canvas, cpVect topLeft, cpVect bottomRight) {
    const PixelBox clip = canvas->clip;
    return (PixelBox){
        edge(topLeft.x, clip.left, clip.right), edge(topLeft.y, clip.top, clip.bottom),
        edge(bottomRight.x, clip.left, clip.right), edge(bottomRight.y, clip.top, clip.bottom)};
}

static PixelBox around(const Canvas *canvas, cpVect pixel, cpVect reach) {
    const cpVect padded = cpvadd(reach, cpv(1, 1));
    return clipped(canvas, cpvsub(pixel, padded), cpvadd(pixel, padded));
}

void canvasUnclip(Canvas *canvas) {
    canvas->clip = (PixelBox){0, 0, canvas->width, canvas->height};
}

void canvasClip(Canvas *canvas, cpBB area) {
    canvasUnclip(canvas);
    canvas->clip = clipped(canvas, canvasToPixel(canvas, cpv(area.l, area.t)),
                           canvasToPixel(canvas, cpv(area.r, area.b)));
}

static uint32_t *rowAt(const Canvas *canvas, int y) {
    return canvas->pixels + (ptrdiff_t)y * canvas->width;
}

// `weight` is out of 256. Red and blue share one multiplication.
static uint32_t blend(uint32_t under, uint32_t over, uint32_t weight) {
    const uint32_t redBlue = (under & 0xFF00FF) * (256 - weight) + (over & 0xFF00FF) * weight;
    const uint32_t green = (under & 0xFF00) * (256 - weight) + (over & 0xFF00) * weight;
    return 0xFF000000 | (redBlue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00);
}

static uint32_t weightOf(Ink ink) {
    return (ink >> 24) + (ink >> 31);
}

Ink inkFade(Ink ink, double opacity) {
    return (ink & 0xFFFFFF) | (uint32_t)((ink >> 24) * cpfclamp01(opacity)) << 24;
}

Ink inkMix(Ink from, Ink to, double amount) {
    return blend(from, to, (uint32_t)(256 * cpfclamp01(amount)));
}

// A pixel is half covered when the edge, `distance` away, runs through its centre.
static void cover(uint32_t *pixel, Ink ink, cpFloat distance) {
    if (distance < 0.5)
        *pixel = blend(*pixel, ink, (uint32_t)(cpfmin(0.5 - distance, 1) * weightOf(ink)));
}

static void fillSpan(uint32_t *row, int from, int to, Ink ink) {
    const uint32_t weight = weightOf(ink);
    if (weight == 256) {
        for (int x = from; x < to; x++) row[x] = ink;
    } else {
        for (int x = from; x < to; x++) row[x] = blend(row[x], ink, weight);
    }
}

void paintAll(Canvas *canvas, Ink ink) {
    const PixelBox box = canvas->clip;
    for (int y = box.top; y < box.bottom; y++) fillSpan(rowAt(canvas, y), box.left, box.right, ink);
}

void paintVideoTape(Canvas *canvas, Ink tint) {
    const PixelBox box = canvas->clip;
    const int line = (int)cpfmax(1, round(2 * canvas->scale));
    for (int y = box.top; y < box.bottom; y++) {
        uint32_t *row = rowAt(canvas, y);
        // Blue lags behind the other colours, as on a worn tape.
        for (int x = box.left; x < box.right - line; x++)
            row[x] = (row[x] & 0xFFFFFF00) | (row[x + line] & 0xFF);
        fillSpan(row, box.left, box.right, inkFade(tint, y / line % 2 ? 1 : 0.75));
    }
}

typedef struct Span {
    cpFloat from, to;
} Span;

// Narrows `span` to where offset + slope * x is within `half` of zero.
static inline Span narrow(Span span, cpFloat offset, cpFloat slope, cpFloat half) {
    if (half < 0) return (Span){0, 0};
    if (cpfabs(slope) < 1e-9) return cpfabs(offset) <= half ? span : (Span){0, 0};
    const cpFloat middle = -offset / slope, reach = half / cpfabs(slope);
    return (Span){cpfmax(span.from, middle - reach), cpfmin(span.to, middle + reach)};
}

// Where the row `y` from its centre crosses a box that is turned by `turn`.
static inline Span cross(cpFloat y, cpVect turn, cpVect half, cpFloat margin) {
    const Span along = narrow((Span){-INFINITY, INFINITY}, y * turn.y, turn.x, half.x + margin);
    return narrow(along, y * turn.x, -turn.y, half.y + margin);
}

static cpFloat boxDistance(cpVect point, cpVect half, cpFloat corner) {
    const cpFloat x = cpfabs(point.x) - half.x + corner, y = cpfabs(point.y) - half.y + corner;
    return (x > 0 && y > 0 ? cpfsqrt(x * x + y * y) : cpfmax(x, y)) - corner;
}

void paintBox(Canvas *canvas, cpVect centre, cpVect size, cpFloat angle, cpFloat corner, Ink ink) {
    const cpVect at = canvasToPixel(canvas, centre), half = cpvmult(size, canvas->scale / 2);
    const cpVect turn = cpvforangle(-angle);
    const cpFloat radius = corner * canvas->scale;
    const cpVect lean = cpv(cpfabs(turn.x), cpfabs(turn.y));
    const cpVect reach = cpv(cpvdot(half, lean), half.x * lean.y + half.y * lean.x);
    const PixelBox box = around(canvas, at, reach);
    for (int y = box.top; y < box.bottom; y++) {
        // Only the pixels between a slightly larger and a slightly smaller box need a distance.
        const cpFloat down = y + 0.5 - at.y;
        const Span outer = cross(down, turn, half, 0.5);
        const Span inner = cross(down, turn, half, -0.5 - 0.3 * radius);
        const int from = edge(at.x + outer.from, box.left, box.right);
        const int to = edge(at.x + outer.to, from, box.right);
        const int solidFrom = edge(at.x + inner.from, from, to);
        const int solidTo = edge(at.x + inner.to, solidFrom, to);
        uint32_t *row = rowAt(canvas, y);
        fillSpan(row, solidFrom, solidTo, ink);
        for (int x = from; x < to; x++) {
            if (x == solidFrom) x = solidTo;
            const cpVect local = cpvunrotate(cpv(x + 0.5 - at.x, down), turn);
            if (x < to) cover(&row[x], ink, boxDistance(local, half, radius));
        }
    }
}

void paintArea(Canvas *canvas, cpBB area, cpFloat corner, Ink ink) {
    paintBox(canvas, cpBBCenter(area), cpv(area.r - area.l, area.t - area.b), 0, corner, ink);
}

void paintDisc(Canvas *canvas, cpVect centre, cpFloat radius, Ink ink) {
    paintBox(canvas, centre, cpv(2 * radius, 2 * radius), 0, radius, ink);
}

void paintLine(Canvas *canvas, cpVect a, cpVect b, cpFloat radius, Ink ink) {
    const cpVect size = cpv(cpvdist(a, b) + 2 * radius, 2 * radius);
    paintBox(canvas, cpvlerp(a, b, 0.5), size, cpvtoangle(cpvsub(b, a)), radius, ink);
}

void paintTriangle(Canvas *canvas, cpVect centre, cpVect tip, Ink ink) {
    const cpVect at = canvasToPixel(canvas, centre), turn = cpvforangle(-cpvtoangle(tip));
    const cpFloat radius = cpvlength(tip) * canvas->scale;
    const PixelBox box = around(canvas, at, cpv(radius, radius));
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++) {
            const cpVect local = cpvunrotate(cpvsub(cpv(x + 0.5, y + 0.5), at), turn);
            const cpFloat slope = 0.5 * local.x + 0.866 * cpfabs(local.y);
            cover(rowAt(canvas, y) + x, ink, cpfmax(-local.x, slope) - radius / 2);
        }
}

void paintRing(Canvas *canvas, cpVect centre, cpFloat radius, cpFloat width, double part, Ink ink) {
    if (part <= 0) return;
    const cpVect at = canvasToPixel(canvas, centre);
    const cpFloat middle = radius * canvas->scale, half = width / 2 * canvas->scale;
    const cpFloat sweep = 2 * CP_PI * part;
    const cpVect start = cpv(0, -middle), end = cpvrotate(start, cpvforangle(sweep));
    const PixelBox box = around(canvas, at, cpv(middle + half, middle + half));
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++) {
            const cpVect point = cpvsub(cpv(x + 0.5, y + 0.5), at);
            cpFloat distance = cpfabs(cpvlength(point) - middle);
            if (distance < half + 1 && CP_PI + cpfatan2(-point.x, point.y) > sweep)
                distance = cpfmin(cpvdist(point, start), cpvdist(point, end));
            cover(rowAt(canvas, y) + x, ink, distance - half);
        }
}

void paintMask(Canvas *canvas, PixelBox box, const uint32_t *mask, int pitch, Ink ink) {
    const PixelBox seen = clipped(canvas, cpv(box.left, box.top), cpv(box.right, box.bottom));
    for (int y = seen.top; y < seen.bottom; y++)
        for (int x = seen.left; x < seen.right; x++) {
            const uint32_t coverage = weightOf(mask[(y - box.top) * pitch + x - box.left]);
            uint32_t *pixel = rowAt(canvas, y) + x;
            *pixel = blend(*pixel, ink, coverage * weightOf(ink) >> 8);
        }
}
