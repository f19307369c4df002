// A picture in memory, painted with smooth edges. SDL's software renderer snaps vertices to whole
// pixels; working out each pixel's coverage here gives the same picture on every renderer.
#ifndef DEMO_CANVAS_H
#define DEMO_CANVAS_H

#include <chipmunk/chipmunk.h>
#include <stdbool.h>

/// 0xAARRGGBB.
typedef uint32_t Ink;

typedef struct PixelBox {
    int left, top, right, bottom; ///< The right and bottom edges are outside.
} PixelBox;

/// Drawing is in the stage's units, y up. All zero is an empty canvas.
typedef struct Canvas {
    uint32_t *pixels; ///< 0xXXRRGGBB, top row first.
    int width, height;
    cpFloat scale; ///< Pixels to a unit.
    cpVect origin; ///< In pixels.
    PixelBox clip;
} Canvas;

/// Makes it `width` by `height` pixels, with `view` as large as fits in the middle.
bool canvasResize(Canvas *canvas, int width, int height, cpBB view);
void canvasFree(Canvas *canvas);

cpVect canvasToPixel(const Canvas *canvas, cpVect point);
cpVect canvasFromPixel(const Canvas *canvas, cpVect pixel);

/// Confines painting to `area`, or with canvasUnclip to the canvas.
void canvasClip(Canvas *canvas, cpBB area);
void canvasUnclip(Canvas *canvas);

Ink inkFade(Ink ink, double opacity);
Ink inkMix(Ink from, Ink to, double amount);

/// These two cover everything inside the clip.
void paintAll(Canvas *canvas, Ink ink);
void paintVideoTape(Canvas *canvas, Ink tint);

/// A box with round corners, turned by `angle` about its centre.
void paintBox(Canvas *canvas, cpVect centre, cpVect size, cpFloat angle, cpFloat corner, Ink ink);
void paintArea(Canvas *canvas, cpBB area, cpFloat corner, Ink ink);
void paintDisc(Canvas *canvas, cpVect centre, cpFloat radius, Ink ink);
void paintLine(Canvas *canvas, cpVect a, cpVect b, cpFloat radius, Ink ink);

/// An equilateral triangle with one corner at `centre` plus `tip`.
void paintTriangle(Canvas *canvas, cpVect centre, cpVect tip, Ink ink);

/// The first `part`, from 0 to 1, of a ring, clockwise from the top.
void paintRing(Canvas *canvas, cpVect centre, cpFloat radius, cpFloat width, double part, Ink ink);

/// Paints `ink` through the alpha of ARGB pixels that lie at `box`, `pitch` of them to a row.
void paintMask(Canvas *canvas, PixelBox box, const uint32_t *mask, int pitch, Ink ink);

#endif
