// Writes the frames of the manual's pictures to a directory. In the README's animation a script
// solves the puzzle's last room.
#include "play/solver.h"
#include "scenes/builder.h"
#include "view/draw.h"

#include <stdio.h>

enum { WIDTH = 704, HEIGHT = 396, STEPS_PER_PICTURE = 3 };

typedef struct Film {
    const char *directory, *name;
    Session *session;
    Canvas canvas;
    int steps;
} Film;

static void require(bool holds, const char *complaint) {
    if (holds) return;
    (void)fprintf(stderr, "cpx-film: %s\n", complaint);
    exit(EXIT_FAILURE);
}

static void keep(const Film *film, bool isDrawn) {
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%s-%04d.bmp", film->directory, film->name, film->steps);
    require(isDrawn, "out of memory");
    require(savePicture(&film->canvas, path), "cannot write to that directory");
}

static void roll(Film *film) {
    require(sessionUpdate(film->session, 1.0 / STEPS_PER_SECOND) == CPX_OK, cpxGetError());
    if (film->steps++ % STEPS_PER_PICTURE == 0)
        keep(film, drawPicture(&film->canvas, WIDTH, HEIGHT, film->session));
}

static Session *begin(Film *film, const char *name, const Scene *scene) {
    sessionFree(film->session);
    *film = (Film){film->directory, name, scene ? sessionNew(scene) : NULL, film->canvas, 0};
    require(film->session || !scene, cpxGetError());
    return film->session;
}

static void filmPuzzle(Film *film) {
    Session *session = begin(film, "demo", &puzzleScene);
    const Puzzle *puzzle = session->state;
    Solver solver = {0};
    for (int i = 0, solved = 0; solved < STEPS_PER_SECOND; i++) {
        require(i < 60 * STEPS_PER_SECOND, "the script does not solve the puzzle");
        solvePuzzle(&solver, session);
        if (puzzle->room < ROOM_COUNT - 1) {
            require(sessionUpdate(session, 1.0 / STEPS_PER_SECOND) == CPX_OK, cpxGetError());
        } else {
            roll(film);
            solved += puzzle->framesAtDoor > 0;
        }
    }
}

static void filmDuel(Film *film) {
    enum { OPENING = ROUND_FRAMES + RUSH_FRAME + 100, ENDING = OPENING + 7 * STEPS_PER_SECOND };
    begin(film, "duel", NULL);
    Duel *duel = duelNew(ROLE_BOTH, (Weather){150, 10});
    require(duel, cpxGetError());
    duel->isScripted = true;
    for (int i = 0; i < ENDING; i++) {
        require(duelUpdate(duel, 1.0 / STEPS_PER_SECOND) == CPX_OK, cpxGetError());
        if (i >= OPENING && film->steps++ % STEPS_PER_PICTURE == 0)
            keep(film, drawDuel(&film->canvas, WIDTH, HEIGHT, duel));
    }
    duelFree(duel);
}

static void playOn(Session *session, int steps) {
    for (int i = 0; i < steps; i++) require(sessionStep(session) == CPX_OK, cpxGetError());
}

static void dragThrough(Session *session, int count, const Cell *cells) {
    pointerDown(session, cellCentre(cells[0]));
    for (int i = 0; i < count; i++) {
        pointerMove(session, cellCentre(cells[i]));
        playOn(session, 3);
    }
    pointerUp(session);
    pointerMove(session, cpv(5, 595));
    playOn(session, 2);
}

static void photographDepot(Film *film) {
    Session *session = begin(film, "depot", &depotScene);
    dragThrough(session, 6, (Cell[]){{5, 6}, {5, 9}, {11, 9}, {11, 5}, {16, 5}, {16, 9}});
    dragThrough(session, 4, (Cell[]){{16, 9}, {26, 9}, {26, 7}, {29, 7}});
    dragThrough(session, 6, (Cell[]){{5, 2}, {12, 2}, {12, 3}, {16, 3}, {16, 2}, {29, 2}});
    playOn(session, 20 * STEPS_PER_SECOND);
    keep(film, drawPicture(&film->canvas, PICTURE_WIDTH, PICTURE_HEIGHT, session));
}

int main(int count, char **arguments) {
    require(count == 2, "name the directory to write to");
    Film film = {arguments[1], .steps = 0};
    textOpen();
    filmPuzzle(&film);
    filmDuel(&film);
    photographDepot(&film);
    textClose();
    canvasFree(&film.canvas);
    sessionFree(film.session);
    return EXIT_SUCCESS;
}
