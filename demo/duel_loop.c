#include "duel_loop.h"

#include "duel/duel.h"
#include "net/net.h"
#include "view/draw.h"

#include <inttypes.h>

typedef struct Loop {
    Window *window; ///< NULL if headless.
    Net *net;       ///< NULL if both peers are here.
    Duel *duel;
    cpxFrame lastFrame; ///< UNSET to play until the player quits.
    double unanswered;  ///< Seconds spent waiting for a first packet that is due.
    double lingered;    ///< Seconds since the game was found to be lost.
    Trouble told;
    bool hasToldFinding;
} Loop;

static bool fail(const char *what, const char *why) {
    (void)fprintf(stderr, "cpx-demo: %s: %s\n", what, why);
    return false;
}

// At once, since a script may be waiting to read it.
static void say(const char *news, const char *detail) {
    printf("%s%s\n", news, detail);
    (void)fflush(stdout);
}

static Peer *viewerOf(const Loop *loop) {
    return &loop->duel->seats[0].peer;
}

// Each trouble once, however many bad packets come between good ones.
static void tellTrouble(Loop *loop) {
    const Trouble *trouble = &viewerOf(loop)->trouble;
    if (!trouble->what[0] || SDL_strcmp(trouble->what, loop->told.what) == 0) return;
    loop->told = *trouble;
    (void)fprintf(stderr, "cpx-demo: %s. %s.\n", trouble->what, trouble->remedy);
}

static void tellFinding(Loop *loop) {
    const Desync *desync = &viewerOf(loop)->desync;
    if (desync->finding[0] && !loop->hasToldFinding)
        (void)fprintf(stderr,
                      "cpx-demo: What differs at frame %" PRId64 ", with Red's save first: %s.\n",
                      desync->frame, desync->finding);
    loop->hasToldFinding = desync->finding[0];
}

static void receive(Loop *loop, double seconds) {
    enum { MOST_AT_ONCE = 256 }; // So that a flood cannot stop the game.
    Peer *peer = viewerOf(loop);
    Packet packet;
    for (int i = 0; i < MOST_AT_ONCE; i++) {
        const NetNews news = netReceive(loop->net, &packet);
        if (news == NET_NOTHING) break;
        if (news == NET_PACKET) {
            const bool wasWaiting = peer->state == PEER_WAITING;
            peerReceive(peer, &packet);
            if (wasWaiting && peer->state == PEER_PLAYING) say("The game is on.", "");
            tellTrouble(loop);
        } else {
            peerGiveUp(peer, "The other player has left", "Host and join again to play on");
        }
    }
    if (peer->state != PEER_WAITING) return;
    const bool isJoining = loop->duel->role == ROLE_JOIN;
    if (isJoining || netHasMet(loop->net)) loop->unanswered += fmin(seconds, 0.25);
    if (loop->unanswered <= PATIENCE_SECONDS) return;
    if (isJoining) {
        peerGiveUp(peer, "The host does not answer",
                   "Check the address, and that it is waiting for a player");
    } else {
        peerGiveUp(peer, "Someone called, but did not play", "Host again");
    }
}

// A peer that has given up falls silent, so that the other gives up too.
static bool update(Loop *loop, double seconds) {
    Duel *duel = loop->duel;
    if (loop->net) receive(loop, seconds);
    if (duelUpdate(duel, seconds) != CPX_OK) return fail("cannot step", cpxGetError());
    for (Packet packet; loop->net && lineTake(&duel->seats[0].line, duel->now, &packet);)
        if (viewerOf(loop)->state != PEER_ALONE && loop->unanswered <= PATIENCE_SECONDS)
            netSend(loop->net, &packet);
    return true;
}

static void restart(Loop *loop) {
    Duel *fresh = duelNew(ROLE_BOTH, loop->duel->weather);
    if (!fresh) return;
    fresh->held = loop->duel->held;
    fresh->pointer = loop->duel->pointer;
    duelFree(loop->duel);
    loop->duel = fresh;
}

/// False once the player has asked to leave. A scripted run heeds nothing else.
static bool handle(Loop *loop, const SDL_Event *event) {
    Window *window = loop->window;
    const bool isPress = event->type == SDL_KEYDOWN && !event->key.repeat;
    if (event->type == SDL_QUIT || (isPress && event->key.keysym.sym == SDLK_ESCAPE)) return false;
    if (loop->duel->isScripted) return true;

    const Scene *picked = isPress ? sceneFor(event->key.keysym) : NULL;
    if (isPress) duelPress(loop->duel, keyFor(event->key.keysym));
    if (event->type == SDL_KEYUP) duelRelease(loop->duel, keyFor(event->key.keysym));
    if (event->type == SDL_MOUSEMOTION)
        duelPointerMove(loop->duel, stagePoint(window, event->motion.x, event->motion.y));
    if (event->type == SDL_MOUSEBUTTONUP) duelPointerUp(loop->duel);
    if (event->type == SDL_MOUSEBUTTONDOWN && event->button.button == SDL_BUTTON_LEFT) {
        duelPointerDown(loop->duel, stagePoint(window, event->button.x, event->button.y));
        picked = tabAt(loop->duel->pointer);
    }
    if (loop->net) return true; // A stray key must not end the other player's game.
    if (isPress && keyFor(event->key.keysym) == KEY_RESTART) restart(loop);
    window->next = picked;
    return !picked;
}

static bool poll(Loop *loop) {
    for (SDL_Event event; loop->window && windowNextEvent(loop->window, &event);)
        if (!handle(loop, &event)) return false;
    return true;
}

static bool show(const Loop *loop) {
    static const char *const states[] = {[PEER_WAITING] = "waiting",
                                         [PEER_PLAYING] = "playing",
                                         [PEER_REFUSED] = "no game",
                                         [PEER_ALONE] = "alone"};
    Window *window = loop->window;
    int width = 0, height = 0;
    if (!windowMeasure(window, &width, &height)) return fail("cannot draw", SDL_GetError());
    if (!drawDuel(&window->canvas, width, height, loop->duel))
        return fail("cannot draw", "out of memory");
    windowPresent(window, duelScene.name,
                  loop->duel->paused ? "paused" : states[viewerOf(loop)->state]);
    return true;
}

// A lost game goes on sending for a moment, so that the other peer finds the same fault, and
// for longer while their saves are on the way.
static bool isLost(Loop *loop, double seconds) {
    const Peer *peer = viewerOf(loop);
    if (peer->state == PEER_ALONE && peer->received < loop->lastFrame) return true;
    if (peer->state == PEER_REFUSED || peer->desync.frame) loop->lingered += seconds;
    return loop->lingered > (desyncIsUnderWay(&peer->desync) ? PATIENCE_SECONDS : 1);
}

static bool printResult(const Loop *loop) {
    const Peer *peer = viewerOf(loop);
    const uint64_t hash = cpxSessionGetHash(peer->session, loop->lastFrame);
    if (!hash) return fail("cannot finish", cpxGetError());
    printf("duel: frame %" PRId64 ", hash %016" PRIx64 "\n", loop->lastFrame, hash);
    printf("duel: %d rollbacks, the longest of %d frames; in sync to frame %" PRId64 "\n",
           peer->tally.rollbacks, peer->tally.deepest, peer->agreed);
    return true;
}

// With both peers here a scripted run needs no clock, and so always ends alike.
static bool run(Loop *loop) {
    const bool isScripted = loop->duel->isScripted;
    uint64_t then = SDL_GetPerformanceCounter();
    while (!loop->window || show(loop)) {
        if (!loop->window && loop->net) SDL_Delay(2);
        if (!poll(loop)) return true;
        const uint64_t now = SDL_GetPerformanceCounter();
        const double passed = (double)(now - then) / (double)SDL_GetPerformanceFrequency();
        const double seconds = isScripted && !loop->net ? 1.0 / STEPS_PER_SECOND : passed;
        then = now;
        if (!update(loop, seconds)) return false;
        const Peer *peer = viewerOf(loop);
        const bool isFinishing =
            isScripted && peer->received >= loop->lastFrame && !peer->desync.frame;
        if (isFinishing && peerHasFinished(peer, loop->lastFrame)) return printResult(loop);
        if (!isFinishing) tellTrouble(loop);
        tellFinding(loop);
        if (isScripted && isLost(loop, seconds)) return false;
    }
    return false;
}

static bool openNet(Loop *loop, const Options *options) {
    char *waiting = loop->duel->waiting;
    const Address *remote = options->join ? &options->remote : NULL;
    loop->net = netOpen(&options->local, remote);
    if (!loop->net) return false;
    if (remote) {
        (void)snprintf(waiting, MAX_LINE, "Calling %.64s, port %d", remote->name, remote->port);
    } else {
        (void)snprintf(waiting, MAX_LINE, "They join with: cpx-demo --join %.48s:%d",
                       options->local.name[0] ? options->local.name : "YOUR-ADDRESS",
                       netPort(loop->net));
    }
    say("Waiting for the other player. ", waiting);
    return true;
}

static bool takeScreenshot(const Loop *loop, const char *path) {
    const Canvas *shown = loop->window ? &loop->window->canvas : NULL;
    Canvas canvas = {.pixels = NULL};
    const bool drawn = drawDuel(&canvas, shown ? shown->width : PICTURE_WIDTH,
                                shown ? shown->height : PICTURE_HEIGHT, loop->duel);
    return saveScreenshot(&canvas, drawn, path);
}

bool playDuel(Window *window, const Options *options) {
    const Role role = options->host ? ROLE_HOST : options->join ? ROLE_JOIN : ROLE_BOTH;
    Weather weather = role == ROLE_BOTH ? usualWeather : (Weather){0, 0};
    if (options->delay != UNSET) weather.delay = (int)options->delay;
    if (options->loss != UNSET) weather.loss = (int)options->loss;
    Loop loop = {window, .duel = duelNew(role, weather), .lastFrame = options->frames};
    if (!loop.duel) return fail("cannot start", cpxGetError());
    if (!window && loop.lastFrame == UNSET) loop.lastFrame = DEFAULT_FRAMES;
    loop.duel->isScripted = loop.lastFrame != UNSET;

    bool fine = (role == ROLE_BOTH || openNet(&loop, options)) && run(&loop);
    netClose(loop.net);
    if (fine && options->screenshot && !(window && window->next))
        fine = takeScreenshot(&loop, options->screenshot);
    duelFree(loop.duel);
    return fine;
}
