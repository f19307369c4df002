// The parts of the picture, and the palette that they share.
#ifndef DEMO_DRAW_H
#define DEMO_DRAW_H

#include "../duel/duel.h"
#include "../play/panel.h"
#include "text.h"

#define INK_BAR 0xFF10141DU
#define INK_WALL 0xFF20283BU
#define INK_BUTTON 0xFF262F45U
#define INK_CARD 0xFF2B354DU
#define INK_RAISED 0xFF39455FU
#define INK_RUBBER 0xFF7888ADU
#define INK_TREAD 0xFF46526FU

extern const Ink inks[COLOR_COUNT];

/// Each paints a whole picture on a canvas of `width` by `height` pixels. False if memory ran out.
bool drawPicture(Canvas *canvas, int width, int height, const Session *session);
bool drawDuel(Canvas *canvas, int width, int height, const Duel *duel);

/// As a BMP file. False on failure; SDL_GetError says why.
bool savePicture(const Canvas *canvas, const char *path);

/// Saves the canvas if it `isDrawn`, says how that went, and frees it.
bool saveScreenshot(Canvas *canvas, bool isDrawn, const char *path);

/// Bare belts have no tread, so that their mechanism can be drawn over them.
void drawBelts(Canvas *canvas, const Stage *stage, bool isBare);
void drawMechanism(Canvas *canvas, const Session *session);
void drawShapes(Canvas *canvas, const Stage *stage);
void drawGrip(Canvas *canvas, const Session *session);
void drawGuest(Canvas *canvas, const Session *session);
void drawMarksBehind(Canvas *canvas, const Display *display);
void drawMarksInFront(Canvas *canvas, const Display *display);
void drawPuzzleMarkBehind(Canvas *canvas, const Mark *mark);
void drawPuzzleMarkInFront(Canvas *canvas, const Mark *mark);

/// Those that a rewind's tint leaves as they are.
void drawTimelessMarks(Canvas *canvas, const Display *display);
void drawBars(Canvas *canvas, const Session *session, const Display *display);
void drawTabs(Canvas *canvas, const Scene *scene, cpVect pointer);
void drawHelp(Canvas *canvas, const Scene *scene);

void drawKeyCap(Canvas *canvas, cpVect centre, const char *key);

/// What a callback needs in order to paint.
typedef struct Painter {
    Canvas *canvas;
    const Stage *stage;
    bool isBare;
} Painter;

void drawSegment(const Painter *painter, const cpShape *shape, Ink ink);

#endif
