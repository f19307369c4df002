// Plays the ported two-player game. The linker puts these functions in place of SDL's, so the game
// is the one that a player runs. Alone it rewinds and verifies; over a network it holds one seat.
#define CPX_DROPIN_NO_REDIRECT
#include <chipmunk_ext/dropin.h>

#include <SDL.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TURNS = 700, ROUND = 70, REWIND_TURNS = 8, SHARED_FRAME = 600, WIDTH = 800, HEIGHT = 450 };

const Uint8 *getKeys(int *count) __asm__("__wrap_SDL_GetKeyboardState");
void present(SDL_Renderer *renderer) __asm__("__wrap_SDL_RenderPresent");
void delay(Uint32 milliseconds) __asm__("__wrap_SDL_Delay");
cpxSession *startSession(int, int, void *, size_t) __asm__("__wrap_cpxDropinStartSession");
cpxSession *realStartSession(int, int, void *, size_t) __asm__("__real_cpxDropinStartSession");
void realDelay(Uint32 milliseconds) __asm__("__real_SDL_Delay");

static Uint8 held[SDL_NUM_SCANCODES];
static SDL_Window *window;
static cpxSession *session;
static int turn, rewoundChanges, verifiedFrames;
static uint64_t pictures[TURNS + 2], lastPicture, film; ///< By the tick.

static void require(int holds, const char *problem) {
    if (holds) return;
    printf("sumo: at turn %d, %s\n", turn, problem);
    exit(EXIT_FAILURE);
}

const Uint8 *getKeys(int *count) {
    if (count) *count = SDL_NUM_SCANCODES;
    return held;
}

cpxSession *startSession(int players, int me, void *inputs, size_t size) {
    session = realStartSession(players, me, inputs, size);
    // Its seconds are counted in ticks, which a robot hurries through.
    require(cpxSessionSetTimeout(session, 0) == CPX_OK, cpxGetError());
    return session;
}

/// The keys change often, so that a peer's guesses are often wrong. They differ when a file plays.
static void chooseKeys(void) {
    const int age = ++turn + 13 * cpxDropinIsPlaying();
    held[SDL_SCANCODE_D] = age % 7 < 5;
    held[SDL_SCANCODE_W] = age % 90 == 0;
    held[SDL_SCANCODE_RIGHT] = age % 5 < 2;
    held[SDL_SCANCODE_UP] = age % 50 == 0;
}

static uint64_t digestPicture(SDL_Renderer *renderer, const char *title) {
    static uint64_t pixels[WIDTH * HEIGHT / 2];
    require(SDL_RenderReadPixels(renderer, NULL, 0, pixels, 4 * WIDTH) == 0, SDL_GetError());
    uint64_t digest = 0;
    for (size_t i = 0; i < SDL_arraysize(pixels); i++) digest = (digest + pixels[i]) * 1000003;
    for (; *title; title++) digest = (digest + (uint8_t)*title) * 1000003;
    return digest;
}

static void verify(void) {
    cpxHistory *history = cpxWorldGetHistory(cpxDropinGetWorld());
    const cpxFrame first = cpxHistoryGetFirstExactFrame(history);
    const cpxFrame count = SDL_min(cpxWorldGetFrame(cpxDropinGetWorld()) - first, ROUND);
    if (first < 0 || count < 1) return;
    require(cpxHistoryVerifyMemory(history, count, NULL) == CPX_OK, cpxGetError());
    verifiedFrames += (int)count;
}

static void playAlone(SDL_Renderer *renderer, const char *title) {
    const uint64_t picture = digestPicture(renderer, title);
    const int tick = (int)(cpxDropinGetTime() * 60 + 0.5);
    if (held[SDL_SCANCODE_R]) {
        require(picture == pictures[tick], "a rewound frame draws another picture");
        rewoundChanges += picture != lastPicture;
    }
    pictures[tick] = lastPicture = picture;
    film = (film + picture) * 1000003;
    chooseKeys();
    held[SDL_SCANCODE_R] = turn % ROUND >= ROUND - REWIND_TURNS;
    if (turn < TURNS) return;
    require(rewoundChanges > 20 && verifiedFrames > 100, "too little has happened");
    printf("sumo: %s | pictures %" PRIx64 "\n", title, film);
    held[SDL_SCANCODE_ESCAPE] = 1;
}

/// It plays on for a little, for the other peer to get as far.
static void playTogether(void) {
    static int lastTurn;
    chooseKeys();
    if (!lastTurn && cpxSessionGetConfirmedFrame(session) >= SHARED_FRAME) {
        const uint64_t hash = cpxSessionGetHash(session, SHARED_FRAME);
        require(hash != 0, cpxGetError());
        require(cpxSessionGetPlayerPeer(session, 1) == 1, "the second seat is empty");
        printf("sumo: %s\nsumo: hash %" PRIx64 "\n", SDL_GetWindowTitle(window), hash);
        lastTurn = turn + 100;
    }
    held[SDL_SCANCODE_ESCAPE] = turn == lastTurn;
}

/// Verify and a hash go back in time, so they wait until the drawing has freed its strings.
void delay(Uint32 milliseconds) {
    if (session) {
        playTogether();
        realDelay(milliseconds / 8);
    } else if (turn % ROUND == ROUND - REWIND_TURNS - 1) {
        verify();
    }
}

void present(SDL_Renderer *renderer) {
    window = SDL_RenderGetWindow(renderer);
    if (!session) playAlone(renderer, SDL_GetWindowTitle(window));
}
