// All of a world's belts and floors, as the rest of the library calls them.
#ifndef CPX_CONVEYOR_BELTS_H
#define CPX_CONVEYOR_BELTS_H

#include "../world/world.h"

/// Sets the world's `belts`. False if memory ran out.
bool cpxAddBelts(cpxWorld *world);

/// Comes after the ledger is freed. NULL is ignored.
void cpxBeltsFree(cpxBelts *belts);

/// The frame number is about to rise.
void cpxBeltsBeginFrame(cpxBelts *belts);

/// Before each step of the physics: applies the settings that the game has changed.
void cpxBeltsApplyChanges(cpxBelts *belts);

/// In its place while time is wound: puts each belt `steps` of physics from where it is, at `rate`
/// times its speed. A restore must follow the step.
void cpxBeltsWind(cpxBelts *belts, double steps, double rate);

/// After it: makes the teleports that were asked for while the space was locked.
void cpxBeltsFinishTeleports(cpxBelts *belts);

/// Whether a floor had to leave cargo out of this frame.
bool cpxBeltsRanOutOfMemory(const cpxBelts *belts);

/// In a restore: moves the parts to where the belts' state puts them, and wakes nothing.
void cpxBeltsPlaceRestored(cpxBelts *belts);

void cpxBeltsDigest(cpxBelts *belts, cpxDigest *digest);

/// Belts count from 1. One that is not in play has the number 0, and is found as CPX_OBJECT_NONE.
uint64_t cpxBeltsSerialOf(const cpxBelts *belts, const cpxConveyor *belt);
cpxObject cpxBeltsFind(const cpxBelts *belts, uint64_t serial);

#endif
