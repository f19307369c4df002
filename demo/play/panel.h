// The tabs, buttons and timeline round the stage: where they are, and what the mouse does to them.
// They share the stage's coordinates, so the lower bar has a negative y.
#ifndef DEMO_PANEL_H
#define DEMO_PANEL_H

#include "catalog.h"
#include "session.h"

enum { TOP_BAR = 48, BOTTOM_BAR = 72, BUTTON_COUNT = 9 };
enum { PICTURE_WIDTH = STAGE_WIDTH, PICTURE_HEIGHT = TOP_BAR + STAGE_HEIGHT + BOTTOM_BAR };

typedef struct Button {
    Key key;
    cpBB area;
} Button;

extern const Button buttons[BUTTON_COUNT];
extern const cpBB pictureArea, timelineArea;

cpBB tabArea(int scene);

/// The scene whose tab is at `point`, or NULL.
const Scene *tabAt(cpVect point);

/// Where `frame` is on the timeline.
cpFloat timelineX(const Session *session, cpxFrame frame);

void pointerMove(Session *session, cpVect point);
void pointerDown(Session *session, cpVect point);
void pointerUp(Session *session);

/// A click of the right button.
void pointerRemove(Session *session, cpVect point);

#endif
