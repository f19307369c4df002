// The lists that a world keeps of its belts, so that no call has to look at them all.
//
// Joining one cannot fail. A belt stays on it until the list is next read, and then goes if it no
// longer belongs there.
#ifndef CPX_ROSTER_H
#define CPX_ROSTER_H

#include "../base/sort.h"
#include "belts.h"

typedef enum cpxBeltList {
    CPX_BELTS_IN_PLAY,
    CPX_BELTS_CHANGED, ///< The next step has something to apply.
    CPX_BELTS_RUNNING, ///< Where their parts are depends on the time.
    CPX_BELT_LISTS
} cpxBeltList;

/// Makes room on every list for `count` belts in all. False if memory ran out.
bool cpxRostersReserve(cpxBelts *belts, size_t count);

/// Puts the belt on each list where it now belongs.
void cpxRostersJoin(cpxConveyor *belt);

/// Puts it on one where it may come to belong before that is next read.
void cpxRosterForce(cpxConveyor *belt, cpxBeltList list);

/// Takes a belt that is about to be freed off them all.
void cpxRostersLeave(cpxConveyor *belt);

/// Leaves just the belts that belong on the list, oldest first, and returns how many they are.
size_t cpxRosterRead(cpxBelts *belts, cpxBeltList list);

cpxConveyor *cpxRosterAt(const cpxBelts *belts, cpxBeltList list, size_t index);

#endif
