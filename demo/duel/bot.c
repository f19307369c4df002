#include "bot.h"

static int roll(Bot *bot, int player, int sides) {
    bot->random = bot->random * 1664525 + 1013904223 + 2 * (uint32_t)player;
    return (int)((bot->random >> 16) % (uint32_t)sides);
}

// Credits a parcel to the belt that is next under it.
static void weigh(cpBody *body, void *data) {
    int *loads = data;
    const cpVect at = cpBodyGetPosition(body);
    for (int belt = 0; belt < BELT_COUNT; belt++) {
        const Span *span = &beltSpans[belt];
        if (at.y < span->y || at.x < span->left - 15 || at.x > span->right + 15) continue;
        loads[belt] += parcelPoints(body);
        return;
    }
}

// It thinks about as often as a person, and not always well, so that it can be beaten.
static void think(Bot *bot, const Game *game, int player) {
    int loads[BELT_COUNT] = {0}, best = -1;
    cpSpaceEachBody(game->stage->space, weigh, loads);
    for (int belt = 0; belt < BELT_COUNT; belt++) {
        const int whim = roll(bot, player, 4);
        const int appeal = whim + (game->owners[belt] == player ? 0 : 3 + loads[belt]);
        if (appeal > best) bot->goal = belt;
        if (appeal > best) best = appeal;
    }
    bot->nextThought = cpxWorldGetFrame(game->stage->world) + 50 + roll(bot, player, 50);
}

Buttons botPlay(Bot *bot, const Game *game, int player) {
    if (cpxWorldGetFrame(game->stage->world) >= bot->nextThought) think(bot, game, player);
    const cpVect at = cpBodyGetPosition(game->heroes[player]);
    const cpFloat feet = at.y - HERO_HEIGHT / 2.0;

    // The top is two jumps from the bottom.
    int belt = bot->goal;
    if (belt == TOP_BELT && feet < beltSpans[LEFT_BELT].y + 5)
        belt = at.x < ARENA_WIDTH / 2.0 ? LEFT_BELT : RIGHT_BELT;
    const Span *span = &beltSpans[belt];
    const cpFloat gap = cpfclamp(at.x, span->left + 35, span->right - 35) - at.x;
    const bool isOnIt = game->footings[player] == belt;
    const bool isStuck = gap != 0 && cpfabs(cpBodyGetVelocity(game->heroes[player]).x) < 5;

    Buttons buttons = gap < -10 ? BUTTON(KEY_LEFT) : gap > 10 ? BUTTON(KEY_RIGHT) : 0;
    if (isOnIt ? game->owners[belt] != player : feet < span->y + 40 && cpfabs(gap) < 110)
        buttons |= BUTTON(KEY_UP);
    if (isStuck && cpfabs(gap) > 40) buttons |= BUTTON(KEY_UP);
    if (feet > span->y + 80) buttons |= BUTTON(KEY_DOWN);
    return buttons;
}
