#include "duel.h"

const Weather usualWeather = {80, 5};
const cpBB sliderAreas[SLIDER_COUNT] = {{790, -66, 990, -38}, {1054, -66, 1254, -38}};

const Scene duelScene = {
    .name = "duel",
    .summary = "Two players fight over the belts, through a connection as bad as you like",
};

Duel *duelNew(Role role, Weather weather) {
    Duel *duel = calloc(1, sizeof *duel);
    if (!duel) return NULL;
    duel->role = role;
    duel->weather = weather;
    duel->dragged = NO_SLIDER;
    for (int player = 0; player < PLAYER_COUNT; player++) {
        if (role == (player == RED ? ROLE_JOIN : ROLE_HOST)) continue;
        Seat *seat = &duel->seats[duel->seatCount++];
        seat->line.random = (uint32_t)player;
        if (peerStart(&seat->peer, player)) continue;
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
    const bool isViewer = seat == duel->seats && !duel->isScripted;
    const Buttons buttons =
        isViewer ? duel->held | duel->tapped : botPlay(&seat->bot, &peer->game, peer->player);
    const cpxFrame sent = peer->sent;
    const cpxStatus status = peerUpdate(peer, buttons, seconds);
    if (isViewer && peer->sent != sent) duel->tapped = 0;

    // New input goes at once. Without any, a packet still goes now and then to replace lost ones.
    if (peer->sent != sent || duel->now - seat->sentAt > 1.5 / STEPS_PER_SECOND) {
        const Packet packet = peerPacket(peer);
        linePut(&seat->line, duel->weather, duel->now, &packet);
        seat->sentAt = duel->now;
    }
    return status;
}

cpxStatus duelUpdate(Duel *duel, double seconds) {
    if (duel->paused) return CPX_OK;
    duel->now += seconds;
    for (int i = 0; i < duel->seatCount; i++) {
        Line *incoming = &duel->seats[PLAYER_COUNT - 1 - i].line;
        for (Packet packet; duel->role == ROLE_BOTH && lineTake(incoming, duel->now, &packet);)
            peerReceive(&duel->seats[i].peer, &packet);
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
