#include "display.h"

#include <stdarg.h>
#include <stdio.h>

void displayClear(Display *display) {
    display->status[0] = display->badge[0] = '\0';
    display->markCount = 0;
}

void showMark(Display *display, Mark mark) {
    if (display->markCount < MAX_MARKS) display->marks[display->markCount++] = mark;
}

static void showCaption(Display *display, cpVect at, const char *text) {
    if (text) showMark(display, (Mark){MARK_LABEL, COLOR_DIM, cpv(at.x + 24, at.y), .text = text});
}

void showPost(Display *display, cpVect at, cpFloat y, cpFloat radius) {
    showMark(display, (Mark){MARK_POST, .a = at, .b = cpv(at.x, y), .amount = radius});
}

void showKey(Display *display, cpVect at, const char *key, const char *caption) {
    showMark(display, (Mark){MARK_KEY, COLOR_TEXT, at, .text = key});
    showCaption(display, at, caption);
}

void showTimer(Display *display, cpVect at, const cpxWorld *world, cpxTimer timer,
               const char *caption) {
    const double progress = cpxTimerIsRunning(world, timer) ? cpxTimerGetProgress(world, timer) : 0;
    showMark(display, (Mark){MARK_RING, COLOR_BLUE, at, .amount = progress});
    showCaption(display, at, caption);
}

void showChute(Display *display, cpVect at, const cpxWorld *world, cpxTimer timer) {
    showMark(display, (Mark){MARK_CHUTE, COLOR_STEEL, .a = at});
    showTimer(display, cpvadd(at, cpv(0, 4)), world, timer, NULL);
}

void showStatus(Display *display, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(display->status, sizeof display->status, format, values);
    va_end(values);
}

void showBadge(Display *display, Color color, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(display->badge, sizeof display->badge, format, values);
    va_end(values);
    display->badgeColor = color;
}

// An address for each look, so that no shape has memory of its own to free.
static char looks[FORM_COUNT * COLOR_COUNT];

void setLook(cpShape *shape, Form form, Color color) {
    cpShapeSetUserData(shape, &looks[form * COLOR_COUNT + color]);
}

void archiveLooks(cpxArchive *archive) {
    cpxArchiveAddress(archive, "looks", looks, sizeof looks);
}

// A file may hold any user data, and a belt hands its own to its parts.
bool hasLook(const cpShape *shape) {
    return (uintptr_t)cpShapeGetUserData(shape) - (uintptr_t)looks < sizeof looks &&
           !cpxShapeGetConveyor(shape);
}

static ptrdiff_t lookOf(const cpShape *shape) {
    return hasLook(shape) ? (const char *)cpShapeGetUserData(shape) - looks : 0;
}

Form formOf(const cpShape *shape) {
    return (Form)(lookOf(shape) / COLOR_COUNT);
}

Color colorOf(const cpShape *shape) {
    return (Color)(lookOf(shape) % COLOR_COUNT);
}
