// Text in a system font, rendered at the canvas's own pixel size so that it is crisp at any scale.
#ifndef DEMO_TEXT_H
#define DEMO_TEXT_H

#include "canvas.h"

typedef enum Align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

/// Opens the font that CPX_DEMO_FONT names, or else a system one. If there is none it says so on
/// stderr, and text is left out.
void textOpen(void);
void textClose(void);

/// `size` is the font's, in units, and `at` is halfway up the line.
void paintText(Canvas *canvas, cpVect at, Align align, cpFloat size, Ink ink, const char *text);
cpFloat textWidth(const Canvas *canvas, cpFloat size, const char *text);

#endif
