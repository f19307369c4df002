// Plays the ported example game. The linker puts these functions in place of SDL's, so the game is
// the one that a player runs. It fires and aims, pauses, rewinds and verifies, through several
// levels, and checks that each rewound frame draws the picture that it first drew. While
// a recording plays it holds no key, and ends with a digest of every picture to compare.
#define CPX_DROPIN_NO_REDIRECT
#include <chipmunk_ext/dropin.h>

#include <SDL.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TURNS = 3000, ROUND = 150, REWIND_TURNS = 20, WIDTH = 800, HEIGHT = 450 };

int pollEvent(SDL_Event *event) __asm__("__wrap_SDL_PollEvent");
const Uint8 *getKeys(int *count) __asm__("__wrap_SDL_GetKeyboardState");
void present(SDL_Renderer *renderer) __asm__("__wrap_SDL_RenderPresent");
void delay(Uint32 milliseconds) __asm__("__wrap_SDL_Delay");

static Uint8 held[SDL_NUM_SCANCODES];
static SDL_bool pressesPause;
static int turn, levels, rewoundChanges, pausedTurns, verifiedFrames;
static uint64_t pictures[TURNS + 1]; ///< By the frame of this level.
static uint64_t lastPicture, film;

static void require(int holds, const char *problem) {
    if (holds) return;
    printf("cannon: at turn %d, %s\n", turn, problem);
    exit(EXIT_FAILURE);
}

int pollEvent(SDL_Event *event) {
    if (!pressesPause) return 0;
    pressesPause = SDL_FALSE;
    *event = (SDL_Event){.key = {.type = SDL_KEYDOWN, .keysym = {.scancode = SDL_SCANCODE_P}}};
    return 1;
}

const Uint8 *getKeys(int *count) {
    if (count) *count = SDL_NUM_SCANCODES;
    return held;
}

void delay(Uint32 milliseconds) {
    (void)milliseconds;
}

/// The title has the level and the score.
static uint64_t digestPicture(SDL_Renderer *renderer, const char *title) {
    static uint64_t pixels[WIDTH * HEIGHT / 2];
    require(SDL_RenderReadPixels(renderer, NULL, 0, pixels, 4 * WIDTH) == 0, SDL_GetError());
    uint64_t digest = 0;
    for (size_t i = 0; i < SDL_arraysize(pixels); i++) digest = (digest + pixels[i]) * 1000003;
    for (; *title; title++) digest = (digest + (uint8_t)*title) * 1000003;
    return digest;
}

static void verify(cpxWorld *world) {
    cpxHistory *history = cpxWorldGetHistory(world);
    const cpxFrame first = cpxHistoryGetFirstExactFrame(history);
    const cpxFrame count = SDL_min(cpxWorldGetFrame(world) - first, ROUND);
    if (first < 0 || count < 1) return;
    require(cpxHistoryVerifyMemory(history, count, NULL) == CPX_OK, cpxGetError());
    verifiedFrames += (int)count;
}

static void chooseKeys(void) {
    const int age = ++turn % ROUND;
    held[SDL_SCANCODE_SPACE] = age % 50 < 40;
    held[SDL_SCANCODE_DOWN] = turn / 31 % 3 == 0;
    held[SDL_SCANCODE_UP] = turn / 31 % 3 == 1 && turn % 31 < 20;
    held[SDL_SCANCODE_R] = age >= ROUND - REWIND_TURNS;
    held[SDL_SCANCODE_ESCAPE] = turn == TURNS - 1;
    pressesPause = age == 60 || age == 70;
    if (turn < TURNS) return;
    printf("cannon: %d levels won, %d rewound pictures matched, %d frames verified\n", levels,
           rewoundChanges, verifiedFrames);
    require(levels >= 2 && rewoundChanges > 200 && pausedTurns > 100 && verifiedFrames > 1000,
            "too little has happened to prove anything");
}

static void failOnWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    require(0, message);
}

void present(SDL_Renderer *renderer) {
    cpxWorld *world = cpxDropinGetWorld();
    require(cpxWorldSetWarningFunc(world, failOnWarning, NULL) == CPX_OK, cpxGetError());
    const char *title = SDL_GetWindowTitle(SDL_RenderGetWindow(renderer));
    const uint64_t picture = digestPicture(renderer, title);
    const cpxFrame frame = cpxWorldGetFrame(world);
    film = (film + picture) * 1000003;
    if (turn == TURNS - 1) printf("cannon: the film is %016" PRIx64 "\n", film);
    static cpBool isWatching;
    if ((isWatching |= cpxDropinIsPlaying())) {
        require(++turn <= TURNS + 1, "the player has not taken over");
        held[SDL_SCANCODE_ESCAPE] = !cpxDropinIsPlaying();
        return;
    }
    if (held[SDL_SCANCODE_R]) {
        require(picture == pictures[frame], "a rewound frame draws another picture");
        rewoundChanges += picture != lastPicture;
    } else {
        levels += frame == 0;
        pausedTurns += strstr(title, "paused") != NULL;
    }
    pictures[frame] = lastPicture = picture;
    if (turn % ROUND == ROUND - REWIND_TURNS - 1) verify(world);
    chooseKeys();
}
