#include "solver.h"

#include "panel.h"

typedef enum Action {
    STAND,        ///< For good; it ends a script.
    WAIT,         ///< For `x` updates.
    WALK,         ///< Until the hero is at `x`.
    JUMP,         ///< And walk on to `x`.
    SLOW_GATE,    ///< Click where the gate is when it is raised.
    AWAIT_PALLET, ///< Until it has come left to `x`.
    RECALL,       ///< Until the hero has been carried right to `x`.
    REWIND        ///< Until the hero is back at `x`.
} Action;

typedef struct Move {
    Action action;
    cpFloat x;
} Move;

enum { MAX_MOVES = 14 };

static const Move scripts[ROOM_COUNT][MAX_MOVES] = {
    {{WALK, 200}, {WAIT, 30}, {SLOW_GATE, 0}, {WAIT, 15}, {WALK, 1180}},
    {{WALK, 250}, {AWAIT_PALLET, 345}, {WALK, 330}, {WAIT, 15}, {RECALL, 880}, {WALK, 1180}},
    {{WAIT, 10}, {WALK, 280}, {JUMP, 110}, {WAIT, 30}, {REWIND, 520}, {WALK, 1180}},
    {{WALK, 620}, {WAIT, 50}, {REWIND, 400}, {WALK, 540}, {JUMP, 1180}},
    {{WALK, 330},
     {WAIT, 50},
     {REWIND, 90},
     {WAIT, 50},
     {WALK, 265},
     {JUMP, 590},
     {AWAIT_PALLET, 665},
     {WALK, 650},
     {WAIT, 15},
     {RECALL, 1000},
     {WALK, 1210}},
};

static void hold(Session *session, Key key, bool isDown) {
    const bool wasDown = key == KEY_REWIND ? session->rewindHeld : session->latch.down[key];
    if (isDown && !wasDown) sessionPress(session, key);
    if (!isDown && wasDown) sessionRelease(session, key);
}

static bool isDone(const Solver *solver, const Puzzle *puzzle, Move move) {
    const cpFloat x = cpBodyGetPosition(cpShapeGetBody(puzzle->hero)).x;
    switch (move.action) {
    case STAND:
        return false;
    case WAIT:
    case SLOW_GATE:
        return solver->updates > move.x;
    case AWAIT_PALLET:
        return cpBodyGetPosition(puzzle->pallet).x < move.x;
    case RECALL:
        return x > move.x || solver->updates > 5 * STEPS_PER_SECOND;
    case WALK:
    case JUMP:
    case REWIND:
        break;
    }
    return cpfabs(x - move.x) < 8;
}

void solvePuzzle(Solver *solver, Session *session) {
    const Puzzle *puzzle = session->state;
    if (puzzle->room != solver->room) *solver = (Solver){solver->unused, puzzle->room, 0, 0};
    while (isDone(solver, puzzle, scripts[solver->room][solver->move])) {
        solver->move++;
        solver->updates = 0;
    }
    const Move move = scripts[solver->room][solver->move];
    const bool walks = move.action == WALK || move.action == JUMP;
    const bool isShort = cpBodyGetPosition(cpShapeGetBody(puzzle->hero)).x < move.x;
    hold(session, KEY_RIGHT, walks && isShort);
    hold(session, KEY_LEFT, walks && !isShort);
    hold(session, KEY_UP, move.action == JUMP);
    hold(session, KEY_DOWN, move.action == RECALL && !(solver->unused & MECHANIC_RECALL));
    hold(session, KEY_REWIND, move.action == REWIND);
    if (move.action == SLOW_GATE && !(solver->unused & MECHANIC_ZONE)) {
        pointerDown(session, cpvadd(rooms[solver->room].gate, cpv(0, 215)));
        pointerUp(session);
    }
    solver->updates++;
}
