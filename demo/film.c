// Writes the frames of the README's animation to a directory: a parcel goes to the wrong bin, and
// the player rewinds and steers it right.
#include "play/player.h"
#include "view/draw.h"

#include <stdio.h>

enum { WIDTH = 704, HEIGHT = 396, STEPS_PER_PICTURE = 3, LAST_GOOD_FRAME = 2300 };

typedef struct Film {
    const char *directory;
    Session *session;
    Canvas canvas;
    int steps;
} Film;

static void require(bool holds, const char *complaint) {
    if (holds) return;
    (void)fprintf(stderr, "cpx-film: %s\n", complaint);
    exit(EXIT_FAILURE);
}

static void roll(Film *film) {
    require(sessionUpdate(film->session, 1.0 / STEPS_PER_SECOND) == CPX_OK, cpxGetError());
    if (film->steps++ % STEPS_PER_PICTURE != 0) return;
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%04d.bmp", film->directory, film->steps);
    require(drawPicture(&film->canvas, WIDTH, HEIGHT, film->session), "out of memory");
    require(savePicture(&film->canvas, path), "cannot write to that directory");
}

static bool hasMissed(const Session *session) {
    static Display display;
    sessionShow(session, &display);
    return display.badge[0] && display.badgeColor == COLOR_RED;
}

// Plays well into the busiest wave, then idles until a parcel goes astray. Returns that frame.
static cpxFrame rehearse(Session *session) {
    const cpxWorld *world = session->stage.world;
    while (!hasMissed(session)) {
        if (cpxWorldGetFrame(world) < LAST_GOOD_FRAME) sortParcels(session);
        require(sessionStep(session) == CPX_OK, cpxGetError());
    }
    return cpxWorldGetFrame(world);
}

static void act(Film *film) {
    Session *session = film->session;
    const cpxWorld *world = session->stage.world;
    const cpxFrame mistake = rehearse(session), opening = mistake - 185, ending = mistake + 35;
    sessionSeek(session, opening);
    while (cpxWorldGetFrame(world) < ending) roll(film);
    require(hasMissed(session), "no parcel went astray; change LAST_GOOD_FRAME");

    sessionPress(session, KEY_REWIND);
    while (cpxWorldGetFrame(world) > opening) roll(film);
    sessionRelease(session, KEY_REWIND);
    while (cpxWorldGetFrame(world) < ending) {
        sortParcels(session);
        roll(film);
    }
    require(!hasMissed(session), "the mistake was not mended; change LAST_GOOD_FRAME");
}

int main(int count, char **arguments) {
    require(count == 2, "name the directory to write to");
    Film film = {arguments[1], sessionNew(&factoryScene), .steps = 0};
    require(film.session, cpxGetError());
    textOpen();
    act(&film);
    textClose();
    canvasFree(&film.canvas);
    sessionFree(film.session);
    return EXIT_SUCCESS;
}
