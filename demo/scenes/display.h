// What a scene shows beside its bodies and belts, as plain data for a front end or a test.
#ifndef DEMO_DISPLAY_H
#define DEMO_DISPLAY_H

#include <chipmunk_ext/chipmunk_ext.h>
#include <stdbool.h>

typedef enum Color {
    COLOR_NONE, ///< Not drawn.
    COLOR_RED,
    COLOR_AMBER,
    COLOR_TEAL,
    COLOR_BLUE,
    COLOR_VIOLET,
    COLOR_GREEN,
    COLOR_WOOD,
    COLOR_ICE,
    COLOR_HERO,
    COLOR_STEEL,
    COLOR_TEXT,
    COLOR_DIM,
    COLOR_COUNT
} Color;

typedef enum MarkKind {
    MARK_CARD,  ///< A backdrop from `a` to `b`, with a foot that hides what falls behind it.
    MARK_POST,  ///< A support from `a` to `b`; `amount` is its radius.
    MARK_TRAIL, ///< A line from `a` to `b`; `amount` is its opacity.
    MARK_CHUTE, ///< A machine that hides what is made at `a`.
    MARK_RING,  ///< `amount` is a timer's progress.
    MARK_KEY,   ///< A key cap.
    MARK_LABEL, ///< Text that starts at `a`.
    // The puzzle's, each at `a`. Where there is a size, it is `b`.
    MARK_HEADING, ///< Centred text; `amount` is its size.
    MARK_ZONE,    ///< Its radius is `b.x`, and `amount` is the frame.
    MARK_DOT,     ///< A point of a trail; `amount` is its opacity.
    MARK_ECHO,    ///< The same for a box that was there.
    MARK_GHOST,
    MARK_SWITCH,
    MARK_DOOR, ///< Locked if it has a colour, and open if `amount` is 1.
    MARK_DOOR_KEY
} MarkKind;

enum { MAX_MARKS = 2048, MAX_LINE = 96, CARD_FOOT = 44 };

typedef struct Mark {
    MarkKind kind;
    Color color;
    cpVect a, b;
    double amount;
    const char *text; ///< NULL, or a string that outlives the display.
} Mark;

typedef struct Display {
    char status[MAX_LINE];
    char badge[MAX_LINE]; ///< Empty for none.
    Color badgeColor;
    int markCount;
    Mark marks[MAX_MARKS];
} Display;

void displayClear(Display *display);

/// Marks past MAX_MARKS are dropped. Below, a caption may be NULL.
void showMark(Display *display, Mark mark);

/// A support behind everything, from `at` straight up or down to the height `y`.
void showPost(Display *display, cpVect at, cpFloat y, cpFloat radius);
void showKey(Display *display, cpVect at, const char *key, const char *caption);

/// A progress ring, empty unless the timer is running.
void showTimer(Display *display, cpVect at, const cpxWorld *world, cpxTimer timer,
               const char *caption);

/// A chute with the ring of the timer that feeds it.
void showChute(Display *display, cpVect at, const cpxWorld *world, cpxTimer timer);

/// Both format as printf does.
void showStatus(Display *display, const char *format, ...);
void showBadge(Display *display, Color color, const char *format, ...);

typedef enum Form { FORM_BOX, FORM_BALL, FORM_BAR, FORM_COUNT } Form;

/// A shape's look is kept in its user data. Chipmunk has no public way to ask for its class.
void setLook(cpShape *shape, Form form, Color color);
bool hasLook(const cpShape *shape);

/// A shape with no look is a box of COLOR_NONE.
Form formOf(const cpShape *shape);
Color colorOf(const cpShape *shape);

/// Lets a save keep the looks.
void archiveLooks(cpxArchive *archive);

#endif
