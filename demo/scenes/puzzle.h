// The puzzle scene's rooms and state, which its rules, its picture and the scripted solver share.
#ifndef DEMO_PUZZLE_H
#define DEMO_PUZZLE_H

#include "scene.h"

typedef enum Mechanic {
    MECHANIC_ZONE = 1,
    MECHANIC_RECALL = 2,
    MECHANIC_GHOST = 4,
    MECHANIC_IMMUNE = 8
} Mechanic;

enum { ROOM_COUNT = 5, MAX_BLOCKS = 6, MAX_BELTS = 3 };
enum { WALKER_WIDTH = 36, WALKER_HEIGHT = 48, PALLET_WIDTH = 84, PALLET_HEIGHT = 30 };
enum { GATE_HEIGHT = 130, GATE_TRAVEL = 110, SWITCH_WIDTH = 100, ZONE_RADIUS = 130 };
enum { PARCEL_BELT_Y = 450, TRAIL_FRAMES = 30 * STEPS_PER_SECOND };

/// Solid from the bottom of the stage up to `top`.
typedef struct Block {
    cpFloat left, right, top;
} Block;

typedef struct LevelBelt {
    cpFloat left, right, top, speed;
} LevelBelt;

/// Each place is where the thing's foot is. One that is all zero is not in the room.
typedef struct Room {
    const char *title, *hint;
    Color color;
    unsigned mechanics;
    Block blocks[MAX_BLOCKS];
    LevelBelt belts[MAX_BELTS];
    cpVect hero, door, floorSwitch, gate, pallet, key;
    cpVect zone; ///< Its centre.
} Room;

extern const Room rooms[ROOM_COUNT];

/// The bodies last through all rooms, and wait above the picture while a room has no use for them.
typedef struct Puzzle {
    const Stage *stage;
    cpShape *hero, *key;
    cpBody *ghost, *gate, *pallet, *zone;
    cpxTimer nextParcel;
    int room;
    int framesInRoom;
    int framesAtDoor; ///< Above 0 once the room is solved.
} Puzzle;

bool isOnStage(const cpBody *body);
bool isSwitchPressed(const Puzzle *puzzle);
bool isKeyCarried(const Puzzle *puzzle);

void showPuzzle(const void *state, Display *display);

#endif
