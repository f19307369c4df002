// What the puzzle shows. Each mechanic has a colour: the zone blue, the trail amber, the ghost
// violet and what is immune green.
#include "puzzle.h"

static cpVect drawnAt(const Puzzle *puzzle, const cpBody *body) {
    return cpxWorldGetDrawPose(puzzle->stage->world, body).position;
}

static void showSupports(const Room *room, Display *display) {
    for (const LevelBelt *belt = room->belts; belt < room->belts + MAX_BELTS; belt++) {
        if (belt->top == 0) continue;
        showPost(display, cpv(belt->left + 40, belt->top - 10), 0, 5);
        showPost(display, cpv(belt->right - 40, belt->top - 10), 0, 5);
    }
}

// A wire runs from the switch to the gate, and is lit while the switch is down.
static void showSwitch(const Puzzle *puzzle, const Room *room, Display *display) {
    const bool isPressed = isSwitchPressed(puzzle);
    const cpVect foot = room->floorSwitch;
    const cpFloat top = room->gate.y + GATE_HEIGHT + GATE_TRAVEL - 20;
    const cpVect corner = cpv(foot.x, top), end = cpv(room->gate.x, top);
    const double light = isPressed ? 1 : 0.45;
    showMark(display, (Mark){MARK_TRAIL, COLOR_RED, foot, corner, .amount = light});
    showMark(display, (Mark){MARK_TRAIL, COLOR_RED, corner, end, .amount = light});
    showPost(display, cpv(room->gate.x, room->gate.y + 17), PARCEL_BELT_Y - 17, 17);
    showMark(display, (Mark){MARK_SWITCH, COLOR_RED, foot, cpv(SWITCH_WIDTH, isPressed ? 5 : 12),
                             .amount = 0});
}

// From the old end, so that the dots stay where they are while the pallet moves.
static void showTrail(const Puzzle *puzzle, Display *display) {
    enum { GAP = 14, DOTS_PER_ECHO = 8 };
    const cpxWorld *world = puzzle->stage->world;
    const double light = cpxWorldIsBodyRecalled(world, puzzle->pallet) ? 1 : 0.6;
    cpxPose pose;
    int length = 0, dots = 0;
    while (cpxWorldGetTrailPose(world, puzzle->pallet, length, &pose) == CPX_OK) length++;
    cpVect last = cpvzero;
    while (length-- > 0 && cpxWorldGetTrailPose(world, puzzle->pallet, length, &pose) == CPX_OK) {
        if (cpvnear(pose.position, last, GAP)) continue;
        last = pose.position;
        showMark(display, (Mark){MARK_DOT, COLOR_AMBER, last, .amount = light});
        if (dots++ % DOTS_PER_ECHO == 0)
            showMark(display, (Mark){MARK_ECHO, COLOR_AMBER, last, cpv(PALLET_WIDTH, PALLET_HEIGHT),
                                     .amount = light});
    }
}

static const char *hintFor(const Puzzle *puzzle) {
    if (puzzle->framesAtDoor == 0) return rooms[puzzle->room].hint;
    return puzzle->room < ROOM_COUNT - 1 ? "Solved!" : "Solved, and that was the last room!";
}

void showPuzzle(const void *state, Display *display) {
    const Puzzle *puzzle = state;
    const Room *room = &rooms[puzzle->room];
    const cpxWorld *world = puzzle->stage->world;
    const cpBody *key = cpShapeGetBody(puzzle->key);
    showSupports(room, display);
    if (isOnStage(puzzle->gate)) showSwitch(puzzle, room, display);
    showMark(display,
             (Mark){MARK_DOOR, room->mechanics & MECHANIC_IMMUNE ? COLOR_GREEN : COLOR_NONE,
                    room->door, .amount = puzzle->framesAtDoor > 0});
    if (isOnStage(puzzle->pallet)) showTrail(puzzle, display);
    if (isOnStage(puzzle->zone))
        showMark(display, (Mark){MARK_ZONE, COLOR_BLUE, drawnAt(puzzle, puzzle->zone),
                                 cpv(ZONE_RADIUS, 0), cpxWorldGetDrawFrame(world), "slow"});
    if (isOnStage(puzzle->ghost))
        showMark(display, (Mark){MARK_GHOST, COLOR_VIOLET, drawnAt(puzzle, puzzle->ghost),
                                 cpv(WALKER_WIDTH, WALKER_HEIGHT), .text = "ghost"});
    if (isOnStage(key))
        showMark(display,
                 (Mark){MARK_DOOR_KEY, COLOR_GREEN, drawnAt(puzzle, key), .text = "immune"});

    showChute(display, cpv(44, PARCEL_BELT_Y + 36), world, puzzle->nextParcel);
    showMark(display, (Mark){MARK_CHUTE, COLOR_STEEL, .a = {STAGE_WIDTH - 36, PARCEL_BELT_Y + 34}});
    showMark(display, (Mark){MARK_HEADING, room->color, cpv(STAGE_WIDTH / 2.0, 572), .amount = 28,
                             .text = room->title});
    showMark(display, (Mark){MARK_HEADING, COLOR_TEXT, cpv(STAGE_WIDTH / 2.0, 530), .amount = 24,
                             .text = hintFor(puzzle)});
    showStatus(display, "Room %d of %d     Walk  ← →     Jump  ↑", puzzle->room + 1, ROOM_COUNT);
}
