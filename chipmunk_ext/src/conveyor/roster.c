#include "changes.h"

static bool belongs(const cpxConveyor *belt, cpxBeltList list) {
    if (!cpxBeltIsInPlay(belt)) return false;
    if (list == CPX_BELTS_CHANGED) return cpxBeltHasNews(&belt->state);
    return list == CPX_BELTS_IN_PLAY || belt->state.applied.speed != 0;
}

bool cpxRostersReserve(cpxBelts *belts, size_t count) {
    // Twice over, for the sort.
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) {
        if (!CPX_RESERVE(belts->rosters[list], 2 * count)) return false;
    }
    return true;
}

void cpxRosterForce(cpxConveyor *belt, cpxBeltList list) {
    if (belt->slots[list]) return;
    cpxKeyedArray *roster = &belt->belts->rosters[list];
    CPX_ASSERT(2 * (roster->count + 1) <= roster->capacity);
    CPX_APPEND(*roster, (cpxKeyed){belt->serial, {belt}});
    belt->slots[list] = roster->count;
}

void cpxRostersJoin(cpxConveyor *belt) {
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) {
        if (!belt->slots[list] && belongs(belt, list)) cpxRosterForce(belt, list);
    }
}

void cpxRostersLeave(cpxConveyor *belt) {
    CPX_ASSERT(belt->belts->visits == 0);
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) {
        const size_t slot = belt->slots[list];
        if (!slot) continue;
        cpxKeyedArray *roster = &belt->belts->rosters[list];
        roster->items[slot - 1] = roster->items[--roster->count];
        cpxRosterAt(belt->belts, list, slot - 1)->slots[list] = slot;
    }
}

size_t cpxRosterRead(cpxBelts *belts, cpxBeltList list) {
    cpxKeyedArray *roster = &belts->rosters[list];
    size_t kept = 0;
    for (size_t i = 0; i < roster->count; i++) {
        cpxConveyor *belt = cpxRosterAt(belts, list, i);
        belt->slots[list] = 0;
        if (belongs(belt, list)) roster->items[kept++] = roster->items[i];
    }
    roster->count = kept;
    if (kept > 1) cpxSort(roster->items, kept);
    for (size_t i = 0; i < kept; i++) cpxRosterAt(belts, list, i)->slots[list] = i + 1;
    return kept;
}

cpxConveyor *cpxRosterAt(const cpxBelts *belts, cpxBeltList list, size_t index) {
    return belts->rosters[list].items[index].as.item;
}
