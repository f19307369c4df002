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
    uint64_t hash;      ///< Of that frame, once it is confirmed.
    double lingered;    ///< Seconds since then.
    PeerState state;    ///< These three are what the player was last told.
    Trouble told;
    char finding[MAX_FINDING];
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

static void tellNews(Loop *loop) {
    const Peer *peer = viewerOf(loop);
    if (loop->net && peer->state == PEER_PLAYING && loop->state != PEER_PLAYING)
        say("The game is on.", "");
    loop->state = peer->state;
    if (SDL_strcmp(peer->finding, loop->finding) != 0)
        (void)fprintf(stderr, "cpx-demo: %s.\n", peer->finding);
    SDL_strlcpy(loop->finding, peer->finding, sizeof loop->finding);
    // In a scripted run, a player who leaves after the last frame has just finished.
    const bool hasFinished =
        loop->duel->isScripted && peer->state == PEER_ALONE && peer->sharedUntil >= loop->lastFrame;
    if (peer->trouble.what[0] && !hasFinished &&
        SDL_strcmp(peer->trouble.what, loop->told.what) != 0)
        (void)fprintf(stderr, "cpx-demo: %s. %s.\n", peer->trouble.what, peer->trouble.remedy);
    loop->told = peer->trouble;
}

static void sendDue(const Loop *loop, double now) {
    for (Packet packet; loop->net && lineTake(&loop->duel->seats[0].line, now, &packet);)
        netSend(loop->net, &packet);
}

static bool update(Loop *loop, double seconds) {
    enum { MOST_AT_ONCE = 256 }; // So that a flood cannot stop the game.
    Packet packet;
    for (int i = 0; loop->net && i < MOST_AT_ONCE; i++) {
        const NetNews news = netReceive(loop->net, &packet);
        if (news == NET_NOTHING) break;
        if (news == NET_PACKET) peerReceive(viewerOf(loop), &packet);
        if (news == NET_CLOSED) peerLose(viewerOf(loop), packet.peer);
    }
    if (duelUpdate(loop->duel, seconds) != CPX_OK) return fail("cannot step", cpxGetError());
    sendDue(loop, loop->duel->now);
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

static bool isLost(const Loop *loop) {
    const Peer *peer = viewerOf(loop);
    return peer->state == PEER_REFUSED ||
           (peer->state == PEER_ALONE && (peer->sharedUntil < loop->lastFrame || !peer->session) &&
            !loop->hash);
}

// A host plays on for a moment, until its guests too have confirmed the last frame.
static bool hasFinished(Loop *loop, double seconds) {
    const Peer *peer = viewerOf(loop);
    const bool isConfirmed =
        peer->session && cpxSessionGetConfirmedFrame(peer->session) >= loop->lastFrame;
    if (isConfirmed && !loop->hash) loop->hash = cpxSessionGetHash(peer->session, loop->lastFrame);
    if (isConfirmed) loop->lingered += seconds;
    return loop->lingered > 0 && (!loop->net || !peer->guests || loop->lingered > 3);
}

static bool printResult(const Loop *loop) {
    const Peer *peer = viewerOf(loop);
    if (!loop->hash) return fail("cannot finish", cpxGetError());
    printf("duel: frame %" PRId64 ", hash %016" PRIx64 "\n", loop->lastFrame, loop->hash);
    printf("duel: %d rollbacks, the longest of %d frames; %d desyncs, %d bad packets\n",
           peer->tally.rollbacks, peer->tally.deepest, peer->tally.desyncs, peer->tally.badPackets);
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
        tellNews(loop);
        if (isScripted && isLost(loop)) return false;
        if (isScripted && hasFinished(loop, seconds)) return printResult(loop);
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
    const Role role = options->host    ? ROLE_HOST
                      : options->watch ? ROLE_WATCH
                      : options->join  ? ROLE_JOIN
                                       : ROLE_BOTH;
    Weather weather = role == ROLE_BOTH ? usualWeather : (Weather){0, 0};
    if (options->delay != UNSET) weather.delay = (int)options->delay;
    if (options->loss != UNSET) weather.loss = (int)options->loss;
    Loop loop = {window, .duel = duelNew(role, weather), .lastFrame = options->frames};
    if (!loop.duel) return fail("cannot start", cpxGetError());
    if (!window && loop.lastFrame == UNSET) loop.lastFrame = DEFAULT_FRAMES;
    loop.duel->isScripted = loop.lastFrame != UNSET;

    bool fine = (role == ROLE_BOTH || openNet(&loop, options)) && run(&loop);
    peerLeave(viewerOf(&loop));
    sendDue(&loop, INFINITY);
    netClose(loop.net);
    if (fine && options->screenshot && !(window && window->next))
        fine = takeScreenshot(&loop, options->screenshot);
    duelFree(loop.duel);
    return fine;
}
