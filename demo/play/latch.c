#include "latch.h"

void latchPress(Latch *latch, Key key) {
    latch->down[key] = true;
    latch->presses[key]++;
    if (key == KEY_GRAB || key == KEY_REMOVE) latch->grabbedAt = latch->pointer;
}

void latchRelease(Latch *latch, Key key) {
    if (key == KEY_GRAB && latch->down[key]) {
        latch->isLetGo = true;
        latch->letGoAt = latch->pointer;
    }
    latch->down[key] = false;
}

bool latchHasPress(const Latch *latch) {
    for (int key = 0; key < GAME_KEY_COUNT; key++)
        if (latch->presses[key] > 0) return true;
    return false;
}

Input latchTake(Latch *latch) {
    Input input;
    for (int key = 0; key < GAME_KEY_COUNT; key++) {
        input.pressed[key] = latch->presses[key] > 0;
        input.held[key] = latch->down[key] || input.pressed[key];
        latch->presses[key] -= input.pressed[key];
    }
    const bool isClick = input.pressed[KEY_GRAB] || input.pressed[KEY_REMOVE];
    input.pointer = isClick ? latch->grabbedAt : latch->pointer;
    // A click too quick to span a step is pressed in one step and let go in the next.
    input.isLetGo = latch->isLetGo && !input.held[KEY_GRAB];
    input.letGoAt = latch->letGoAt;
    if (input.isLetGo || latch->down[KEY_GRAB]) latch->isLetGo = false;
    return input;
}
