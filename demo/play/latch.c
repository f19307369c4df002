#include "latch.h"

void latchPress(Latch *latch, Key key) {
    latch->down[key] = true;
    latch->presses[key]++;
    if (key == KEY_GRAB) latch->grabbedAt = latch->pointer;
}

void latchRelease(Latch *latch, Key key) {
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
    input.pointer = input.pressed[KEY_GRAB] ? latch->grabbedAt : latch->pointer;
    return input;
}
