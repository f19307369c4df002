// What the files of the random game share.
#ifndef TESTS_GAME_ACTIONS_H
#define TESTS_GAME_ACTIONS_H

#include "game.h"
#include "game_joints.h"

/// Where the game's code is running, from the freest place to the most restricted.
typedef enum Place {
    IN_THE_OPEN,  ///< Between steps, in a step function or in a timer.
    IN_POST_STEP, ///< In a Chipmunk post-step callback, perhaps in the middle of a removal.
    IN_LOCK,      ///< In a query, an iterator or a collision callback.
    IN_BODY_WALK  ///< In cpSpaceEachBody, which loses its way if a sleeping group wakes.
} Place;

/// Does something at random, `percent` times in a hundred.
void maybeAct(Game *game, Place place, int percent);

int roll(Game *game, int limit);
cpFloat rollBetween(Game *game, double low, double high);
cpVect rollVect(Game *game, double reach);
cpVect rollPlace(Game *game);

/// An action returns whether it found something to act on.
typedef bool Action(Game *game, Place place);

// game_objects.c
Action spawnActor, destroyActor, poolActor, unpoolActor, addPart, dropPart, unpoolPart, movePart,
    addLink, dropLink, unpoolLink, removeThenDestroy, forgetLink;
void addWalls(Game *game);
void clearActor(Game *game, int index);
void clearPart(Game *game, Part *part);

// game_edits.c
Action pushBody, placeBody, editMass, editBodyFuncs, changeType, sleepBody, editMaterial,
    editOutline, editLink, editSpace, relabel, useSpatialHash, editTrail;
cpShape *rollShape(Game *game, cpBody *body, Outline outline);
void rollMaterial(Game *game, cpShape *shape);

// game_callbacks.c
Action runQuery, runIteration;
void addHandlers(Game *game);
Game *gameOf(cpSpace *space);
void limitedVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt);
void wrappedPosition(cpBody *body, cpFloat dt);
void jointSolved(cpConstraint *joint, cpSpace *space);

// game_machines.c
Action startClock, editClock, addTally, buildBelt, editBelt, destroyBelt, editLocalTime, emitSound;
void ringClock(cpxWorld *world, cpxTimer timer, void *data);
void readMachines(const Game *game, uint64_t *digest);

// game_notes.c
Action resizeNote, editNote, dropNote;
void addNotes(Game *game);
void readNotes(const Game *game, uint64_t *digest);
void describeNotes(cpxArchive *archive, Game *game);

// game_debris.c
Action spawnDebris, toggleDebris, freeDebris;
void freeAllDebris(Game *game);
void describeDebris(cpxArchive *archive, Game *game);

/// False if the object is not debris.
bool onDebrisEvent(Game *game, cpxObjectEvent event, cpxObject object);

// game_entries.c
Entry *entryNew(Game *game, cpxObject object);

/// For an object of a load, which has the owner that it had if the load kept it.
Entry *entryNewLoaded(Game *game, cpxObject object);
void entryHandOver(Game *game, Entry *entry);
Entry *entryOf(cpDataPointer userData);
void onObjectEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data);
void entryFreeWithObject(Game *game, Entry *entry);

/// After cpxWorldFree, frees what is still the game's.
void freeRemainingEntries(Game *game);

#endif
