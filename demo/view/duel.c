// Draws the duel: each peer's screen, how its guessing goes, and the controls.
#include "draw.h"

#include <stdio.h>
#include <string.h>

/// A screen has the score above its arena and the tally below.
enum { HEADER = 52, FOOTER = STAGE_HEIGHT - HEADER - ARENA_HEIGHT };

static const char *const playerNames[PLAYER_COUNT] = {"Red", "Teal"};

static Ink inkOf(int player) {
    return inks[player == RED ? COLOR_RED : COLOR_TEAL];
}

static void drawHero(Canvas *canvas, const Peer *peer, int player) {
    const cpBody *body = peer->game.heroes[player];
    const cpVect at = cpxWorldGetDrawPose(peer->stage.world, body).position;
    const cpVect velocity = cpBodyGetVelocity(body);
    const cpFloat stretch = cpfmin(cpfabs(velocity.y) / 160, 4);
    const cpVect size = cpv(HERO_WIDTH + 2 - stretch, HERO_HEIGHT + stretch);
    paintBox(canvas, at, size, 0, 10, inkMix(inkOf(player), INK_BAR, 0.35));
    paintBox(canvas, at, cpvsub(size, cpv(4, 4)), 0, 8, inkOf(player));
    const cpVect gaze = cpvclamp(cpvmult(velocity, 0.01), 2.5);
    for (int side = -1; side <= 1; side += 2) {
        const cpVect eye = cpvadd(at, cpv(6 * side + gaze.x, 6));
        paintDisc(canvas, eye, 5.5, inks[COLOR_HERO]);
        paintDisc(canvas, cpvadd(eye, gaze), 2.6, INK_BAR);
    }
    if (player == peer->player)
        paintTriangle(canvas, cpv(at.x, at.y + 32), cpv(0, -7), inks[COLOR_TEXT]);
}

static void drawGlow(Canvas *canvas, int belt, cpFloat radius, Ink ink) {
    const Span *span = &beltSpans[belt];
    paintLine(canvas, cpv(span->left, span->y), cpv(span->right, span->y), radius, ink);
}

/// From 0 to 1 while it shows, and otherwise 1.
static double ageOf(const Peer *peer, const Flash *flash) {
    const double frames = cpxWorldGetDrawFrame(peer->stage.world) - (double)flash->frame;
    return flash->frame == 0 ? 1 : cpfclamp01(frames / FLASH_FRAMES);
}

static void drawOwners(Canvas *canvas, const Peer *peer) {
    for (const Flash *flash = peer->flashes; flash < peer->flashes + MAX_FLASHES; flash++) {
        const double age = 2 * ageOf(peer, flash);
        if (age < 1 && flash->feat.belt != NO_BELT)
            drawGlow(canvas, flash->feat.belt, 14 + 16 * age,
                     inkFade(inkOf(flash->feat.player), 0.6 * (1 - age)));
    }
    for (int belt = 0; belt < BELT_COUNT; belt++)
        if (peer->game.owners[belt] != NOBODY)
            drawGlow(canvas, belt, 13.5, inkOf(peer->game.owners[belt]));
}

static void drawPoints(Canvas *canvas, const Peer *peer) {
    for (const Flash *flash = peer->flashes; flash < peer->flashes + MAX_FLASHES; flash++) {
        const double age = ageOf(peer, flash);
        if (age >= 1 || flash->feat.belt != NO_BELT) continue;
        char text[16];
        (void)snprintf(text, sizeof text, "+%d", (int)flash->feat.points);
        const cpFloat x = BIN_WIDTH / 2.0 + flash->feat.player * (ARENA_WIDTH - BIN_WIDTH);
        const Ink ink = inks[flash->feat.points > 1 ? COLOR_AMBER : COLOR_TEXT];
        paintText(canvas, cpv(x, 90 + 50 * age), ALIGN_CENTRE, 26, inkFade(ink, 2 - 2 * age), text);
    }
}

/// While there is play to see, a banner keeps to the space under the lowest belt.
enum { BANNER_HIGH = 400, BANNER_LOW = 43 };

static void drawBanner(Canvas *canvas, cpFloat y, Ink ink, const char *headline,
                       const char *detail) {
    const cpVect at = cpv(ARENA_WIDTH / 2.0, y);
    const cpFloat width = cpfmax(textWidth(canvas, 20, headline), textWidth(canvas, 15, detail));
    paintBox(canvas, at, cpv(width + 48, 72), 0, 16, ink);
    paintBox(canvas, at, cpv(width + 44, 68), 0, 14, INK_BAR);
    paintText(canvas, cpv(at.x, at.y + 13), ALIGN_CENTRE, 20, inks[COLOR_TEXT], headline);
    paintText(canvas, cpv(at.x, at.y - 14), ALIGN_CENTRE, 15, inks[COLOR_DIM], detail);
}

/// Copies as many of the text's words as fit in `width`, and returns the rest.
static const char *takeLine(const Canvas *canvas, cpFloat size, cpFloat width, const char *text,
                            char line[MAX_LINE]) {
    (void)snprintf(line, MAX_LINE, "%.*s", MAX_LINE - 1, text);
    for (char *gap = NULL; (text[strlen(line)] > ' ' || textWidth(canvas, size, line) > width) &&
                           (gap = strrchr(line + 1, ' ')) != NULL;)
        *gap = 0;
    text += strlen(line);
    return text + (*text == ' ');
}

static void drawFinding(Canvas *canvas, const char *finding) {
    enum { MOST_LINES = 5, SIZE = 15, LEADING = 21, LEFT = 44, TOP = ARENA_HEIGHT - 16 };
    char lines[MOST_LINES][MAX_LINE];
    int count = 0;
    for (const char *rest = finding; *rest && count < MOST_LINES; count++)
        rest = takeLine(canvas, SIZE, ARENA_WIDTH - 2 * LEFT, rest, lines[count]);
    const cpBB card = cpBBNew(LEFT - 20, TOP - 50 - count * LEADING, ARENA_WIDTH - LEFT + 20, TOP);
    paintArea(canvas, card, 14, inkFade(INK_BAR, 0.9));
    paintText(canvas, cpv(LEFT, TOP - 23), ALIGN_LEFT, 17, inks[COLOR_AMBER], "The session says");
    for (int i = 0; i < count; i++)
        paintText(canvas, cpv(LEFT, TOP - 49 - i * LEADING), ALIGN_LEFT, SIZE, inks[COLOR_TEXT],
                  lines[i]);
}

static void drawNews(Canvas *canvas, const Duel *duel, const Peer *peer) {
    const int *scores = peer->game.scores, leader = scores[TEAL] > scores[RED] ? TEAL : RED;
    char result[32];
    (void)snprintf(result, sizeof result, "%s wins", playerNames[leader]);
    if (peer->trouble.what[0]) {
        drawBanner(canvas, BANNER_LOW, inks[COLOR_AMBER], peer->trouble.what, peer->trouble.remedy);
    } else if (peer->state == PEER_WAITING && duel->role != ROLE_BOTH) {
        drawBanner(canvas, BANNER_HIGH, inks[COLOR_BLUE], "Waiting for the other player",
                   duel->waiting);
    } else if (duel->paused) {
        drawBanner(canvas, BANNER_HIGH, inks[COLOR_VIOLET], "Paused", "P plays on");
    } else if (gameRoundFrame(&peer->game) >= PLAY_FRAMES) {
        const bool isDraw = scores[RED] == scores[TEAL];
        drawBanner(canvas, BANNER_HIGH, isDraw ? inks[COLOR_DIM] : inkOf(leader),
                   isDraw ? "A draw" : result, "Get ready for the next round");
    } else if (peer->newest < 10 * STEPS_PER_SECOND && peer == &duel->seats[0].peer &&
               peer->player != NOBODY) {
        drawBanner(canvas, BANNER_LOW, inkOf(peer->player), "Land on a belt to turn it your way",
                   "Send the parcels to your bin. Gold counts 3");
    }
}

static void drawArena(Canvas *canvas, const Peer *peer) {
    static Display display; // Too large for some stacks.
    displayClear(&display);
    for (int belt = 0; belt < BELT_COUNT; belt++) {
        const Span *span = &beltSpans[belt];
        const cpFloat end = belt == LOW_BELT ? 0 : ARENA_HEIGHT, radius = belt == LOW_BELT ? 5 : 2;
        showPost(&display, cpv(span->left + 22, span->y), end, radius);
        showPost(&display, cpv(span->right - 22, span->y), end, radius);
    }
    showChute(&display, duelChute, peer->stage.world, peer->game.nextParcel);

    canvasClip(canvas, cpBBNew(0, 0, ARENA_WIDTH, ARENA_HEIGHT));
    paintAll(canvas, INK_WALL);
    drawMarksBehind(canvas, &display);
    drawOwners(canvas, peer);
    drawBelts(canvas, &peer->stage, false);
    drawShapes(canvas, &peer->stage);
    drawMarksInFront(canvas, &display);
    for (int player = 0; player < PLAYER_COUNT; player++) drawHero(canvas, peer, player);
    drawPoints(canvas, peer);
    canvasUnclip(canvas);
}

static void drawScore(Canvas *canvas, const Peer *peer, const char *title) {
    const cpFloat middle = ARENA_WIDTH / 2.0, y = ARENA_HEIGHT + HEADER / 2.0;
    paintText(canvas, cpv(16, y), ALIGN_LEFT, 17, inkOf(peer->player), title);
    char text[32];
    for (int player = 0; player < PLAYER_COUNT; player++) {
        const cpVect at = cpv(middle + (player == RED ? -66 : 66), y);
        (void)snprintf(text, sizeof text, "%d", peer->game.scores[player]);
        paintBox(canvas, at, cpv(58, 36), 0, 9, inkOf(player));
        paintText(canvas, at, ALIGN_CENTRE, 26, INK_BAR, text);
    }
    const double left = (double)(PLAY_FRAMES - gameRoundFrame(&peer->game)) / STEPS_PER_SECOND;
    const bool isRush = gameRoundFrame(&peer->game) >= RUSH_FRAME;
    if (isRush && left > 0)
        paintText(canvas, cpv(ARENA_WIDTH - 16, y), ALIGN_RIGHT, 17, inks[COLOR_AMBER],
                  "Gold rush!");
    const int seconds = (int)ceil(fmax(left, 0));
    (void)snprintf(text, sizeof text, "%d:%02d", seconds / 60, seconds % 60);
    paintText(canvas, cpv(middle, y), ALIGN_CENTRE, 20, inks[isRush ? COLOR_AMBER : COLOR_TEXT],
              text);
}

static void drawTally(Canvas *canvas, const Peer *peer) {
    const Tally *tally = &peer->tally;
    char text[MAX_LINE];
    (void)snprintf(text, sizeof text, "Wrong guesses rolled back: %d", tally->rollbacks);
    paintText(canvas, cpv(16, -18), ALIGN_LEFT, 16, inks[COLOR_TEXT], text);
    const int length = snprintf(text, sizeof text, "The longest was %d frames", tally->deepest);
    if (tally->badPackets > 0)
        (void)snprintf(text + length, sizeof text - (size_t)length, "  ·  Bad packets: %d",
                       tally->badPackets);
    paintText(canvas, cpv(16, -40), ALIGN_LEFT, 14, inks[COLOR_DIM], text);

    // A bar for each recent rollback, the taller the longer.
    const cpBB chart = cpBBNew(ARENA_WIDTH - 16 - 2 * KEPT_DEPTHS, -48, ARENA_WIDTH - 16, -10);
    paintArea(canvas, cpBBNew(chart.l - 4, chart.b - 2, chart.r + 4, chart.t + 2), 5, INK_BAR);
    for (int age = 0; age < KEPT_DEPTHS && age < peer->newest; age++) {
        const int depth = tally->depths[(peer->newest - age) % KEPT_DEPTHS];
        const cpFloat x = chart.r - 2 * age,
                      top = cpflerp(chart.b, chart.t, sqrt((double)depth / MAX_ROLLBACK));
        if (depth > 0) paintArea(canvas, cpBBNew(x - 3, chart.b, x, top), 0, inks[COLOR_VIOLET]);
    }
}

static void drawScreen(Canvas *canvas, const Duel *duel, int seat) {
    const Peer *peer = &duel->seats[seat].peer;
    const cpFloat gap =
        (cpFloat)(STAGE_WIDTH - duel->seatCount * ARENA_WIDTH) / (duel->seatCount + 1);
    const cpVect origin = canvas->origin;
    canvas->origin = canvasToPixel(canvas, cpv(round(gap + seat * (gap + ARENA_WIDTH)), FOOTER));
    paintArea(canvas, cpBBNew(0, -FOOTER, ARENA_WIDTH, ARENA_HEIGHT + HEADER), 12, INK_CARD);
    drawArena(canvas, peer);
    drawScore(canvas, peer,
              seat                     ? "The bot's screen"
              : peer->player == NOBODY ? "Watching"
                                       : "Your screen");
    drawTally(canvas, peer);
    drawNews(canvas, duel, peer);
    if (peer->finding[0] && (peer->findingAge < 10 || peer->state == PEER_REFUSED))
        drawFinding(canvas, peer->finding);
    canvas->origin = origin;
}

static void drawSync(Canvas *canvas, const Peer *peer) {
    char text[MAX_LINE] = "Not connected";
    Color color = COLOR_DIM;
    if (peer->state == PEER_PLAYING && peer->tally.desyncs && peer->findingAge < 10) {
        color = COLOR_RED;
        (void)snprintf(text, sizeof text, "A desync was repaired");
    } else if (peer->state == PEER_PLAYING && peer->heldFor > 0.5) {
        color = COLOR_AMBER;
        (void)snprintf(text, sizeof text, "Waiting for the other player");
    } else if (peer->state == PEER_PLAYING) {
        color = COLOR_GREEN;
        (void)snprintf(text, sizeof text, "In sync, ping %.0f ms", 1000 * fmax(peer->ping, 0));
    }
    const cpFloat y = STAGE_HEIGHT + TOP_BAR / 2.0;
    paintDisc(canvas, cpv(920, y), 6, inks[color]);
    paintText(canvas, cpv(936, y), ALIGN_LEFT, 18, inks[color], text);
}

static void drawSlider(Canvas *canvas, Slider slider, const char *key, const char *label,
                       double part) {
    const cpBB area = sliderAreas[slider];
    const cpVect start = cpv(area.l, cpBBCenter(area).y), end = cpv(area.r, start.y);
    const cpVect knob = cpvlerp(start, end, part);
    drawKeyCap(canvas, cpv(area.l + 9, -22), key);
    paintText(canvas, cpv(area.l + 33, -22), ALIGN_LEFT, 16, inks[COLOR_TEXT], label);
    paintLine(canvas, start, end, 4, INK_BUTTON);
    paintLine(canvas, start, knob, 4, inks[COLOR_VIOLET]);
    paintDisc(canvas, knob, 8, inks[COLOR_TEXT]);
}

static void drawControls(Canvas *canvas, const Duel *duel) {
    static const Hint hints[] = {
        {"← →", "run"}, {"↑", "jump"}, {"↓", "drop"}, {"P", "pause"}, {"Backspace", "start again"}};
    cpFloat x = 16;
    for (int i = 0; i < (duel->role == ROLE_BOTH ? 5 : duel->role == ROLE_WATCH ? 0 : 3); i++) {
        const cpFloat width = cpfmax(28, textWidth(canvas, 17, hints[i].keys) + 16);
        drawKeyCap(canvas, cpv(x + width / 2, -36), hints[i].keys);
        paintText(canvas, cpv(x + width + 9, -36), ALIGN_LEFT, 16, inks[COLOR_DIM],
                  hints[i].action);
        x += width + textWidth(canvas, 16, hints[i].action) + 34;
    }
    const bool isReal = duel->role != ROLE_BOTH;
    const Weather weather = duel->weather;
    char label[48];
    (void)snprintf(label, sizeof label, "%s %d ms", isReal ? "Extra delay" : "Delay",
                   weather.delay);
    drawSlider(canvas, SLIDER_DELAY, "D", label, (double)weather.delay / MAX_DELAY);
    (void)snprintf(label, sizeof label, "%s %d%%", isReal ? "Extra loss" : "Packet loss",
                   weather.loss);
    drawSlider(canvas, SLIDER_LOSS, "L", label, (double)weather.loss / MAX_LOSS);
}

bool drawDuel(Canvas *canvas, int width, int height, const Duel *duel) {
    if (!canvasResize(canvas, width, height, pictureArea)) return false;
    paintAll(canvas, INK_BAR);
    for (int seat = 0; seat < duel->seatCount; seat++) drawScreen(canvas, duel, seat);
    if (duel->role == ROLE_BOTH) drawTabs(canvas, &duelScene, duel->pointer);
    drawSync(canvas, &duel->seats[0].peer);
    drawControls(canvas, duel);
    return true;
}
