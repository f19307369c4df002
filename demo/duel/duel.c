#include "duel.h"

#include <string.h>

const Weather usualWeather = {80, 5};
const cpBB sliderAreas[SLIDER_COUNT] = {{790, -66, 990, -38}, {1054, -66, 1254, -38}};

const Scene duelScene = {
    .name = "duel",
    .summary = "Two players fight over the belts, through a connection as bad as you like",
};

static void post(int peer, const void *bytes, size_t size, void *data) {
    Seat *seat = data;
    Packet packet = {peer, size, {0}};
    memcpy(packet.bytes, bytes, size);
    linePut(&seat->line, seat->duel->weather, seat->duel->now, &packet);
}

Duel *duelNew(Role role, Weather weather) {
    static const int viewers[] = {
        [ROLE_BOTH] = RED, [ROLE_HOST] = RED, [ROLE_JOIN] = TEAL, [ROLE_WATCH] = NOBODY};
    Duel *duel = calloc(1, sizeof *duel);
    if (!duel) return NULL;
    duel->role = role;
    duel->weather = weather;
    duel->dragged = NO_SLIDER;
    for (int i = 0; i < (role == ROLE_BOTH ? PLAYER_COUNT : 1); i++) {
        Seat *seat = &duel->seats[duel->seatCount++];
        const int player = i ? TEAL : viewers[role];
        seat->duel = duel;
        seat->line.random = (uint32_t)player;
        if (peerStart(&seat->peer, player, post, seat)) continue;
        duelFree(duel);
        return NULL;
    }
    return duel;
}

void duelFree(Duel *duel) {
    for (int i = 0; duel && i < duel->seatCount; i++) peerEnd(&duel->seats[i].peer);
    free(duel);
}

static cpxStatus updateSeat(Duel *duel, Seat *seat, double seconds) {
    Peer *peer = &seat->peer;
    if (peer->player == NOBODY) return peerUpdate(peer, 0, 0, seconds);
    if (seat != duel->seats || duel->isScripted)
        return peerUpdate(peer, botPlay(&seat->bot, &peer->game, peer->player), 0, seconds);
    const Buttons tapped = duel->tapped;
    duel->tapped = 0;
    return peerUpdate(peer, duel->held, tapped, seconds);
}

cpxStatus duelUpdate(Duel *duel, double seconds) {
    if (duel->paused) return CPX_OK;
    duel->now += seconds;
    for (int i = 0; i < duel->seatCount; i++) {
        Line *incoming = &duel->seats[PLAYER_COUNT - 1 - i].line;
        for (Packet packet; duel->role == ROLE_BOTH && lineTake(incoming, duel->now, &packet);) {
            packet.peer = 1 - i;
            peerReceive(&duel->seats[i].peer, &packet);
        }
        const cpxStatus status = updateSeat(duel, &duel->seats[i], seconds);
        if (status != CPX_OK) return status;
    }
    return CPX_OK;
}

/// The next multiple of `stride`, or 0 after the last.
static int cycle(int value, int stride, int most) {
    return value >= most ? 0 : (value / stride + 1) * stride;
}

void duelPress(Duel *duel, Key key) {
    if (key <= KEY_DOWN) {
        duel->held |= BUTTON(key);
        duel->tapped |= BUTTON(key);
    }
    if (key == KEY_DELAY) duel->weather.delay = cycle(duel->weather.delay, 50, MAX_DELAY);
    if (key == KEY_LOSS) duel->weather.loss = cycle(duel->weather.loss, 10, MAX_LOSS);
    if (key == KEY_PAUSE && duel->role == ROLE_BOTH) duel->paused = !duel->paused;
}

void duelRelease(Duel *duel, Key key) {
    if (key <= KEY_DOWN) duel->held &= (Buttons)~BUTTON(key);
}

void duelPointerMove(Duel *duel, cpVect point) {
    duel->pointer = point;
    if (duel->dragged == NO_SLIDER) return;
    const cpBB area = sliderAreas[duel->dragged];
    const double part = cpfclamp01((point.x - area.l) / (area.r - area.l));
    if (duel->dragged == SLIDER_DELAY)
        duel->weather.delay = 10 * (int)lround(part * MAX_DELAY / 10);
    if (duel->dragged == SLIDER_LOSS) duel->weather.loss = (int)lround(part * MAX_LOSS);
}

void duelPointerDown(Duel *duel, cpVect point) {
    const cpBB knob = cpBBNewForExtents(point, 10, 0);
    for (Slider slider = 0; slider < SLIDER_COUNT; slider++)
        if (cpBBIntersects(sliderAreas[slider], knob)) duel->dragged = slider;
    duelPointerMove(duel, point);
}

void duelPointerUp(Duel *duel) {
    duel->dragged = NO_SLIDER;
}
