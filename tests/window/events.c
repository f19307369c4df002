// Sends each of the demo's game loops the events that no tool can send from outside.
#include "../../demo/duel_loop.h"
#include "../../demo/view/text.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names.
SDL_Texture *__real_SDL_CreateTexture(SDL_Renderer *, Uint32, int, int, int);
void __real_SDL_free(void *block);

static int texturesMade;
static char *drops[2]; ///< Each is NULL once it has been freed.

SDL_Texture *__wrap_SDL_CreateTexture(SDL_Renderer *renderer, Uint32 format, int access, int width,
                                      int height) {
    texturesMade++;
    return __real_SDL_CreateTexture(renderer, format, access, width, height);
}

void __wrap_SDL_free(void *block) {
    for (size_t i = 0; i < SDL_arraysize(drops); i++)
        if (drops[i] == block) drops[i] = NULL;
    __real_SDL_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

static void require(bool isTrue, const char *loop, const char *fault) {
    if (isTrue) return;
    (void)fprintf(stderr, "window-test failed: %s %s. %s\n", loop, fault, SDL_GetError());
    exit(EXIT_FAILURE);
}

static void sendEvents(void) {
    // A loop that has quit leaves the mark at which SDL ends a round of polling.
    for (SDL_Event event; SDL_PollEvent(&event);) continue;
    for (size_t i = 0; i < SDL_arraysize(drops); i++) drops[i] = SDL_calloc(1, 1);
    SDL_PushEvent(&(SDL_Event){.drop = {SDL_DROPFILE, .file = drops[0]}});
    SDL_PushEvent(&(SDL_Event){.drop = {SDL_DROPTEXT, .file = drops[1]}});
    SDL_PushEvent(&(SDL_Event){SDL_RENDER_DEVICE_RESET});
    SDL_PushEvent(&(SDL_Event){SDL_QUIT});
    texturesMade = 0;
}

static void expectHandled(Window *window, const Session *session, const char *loop) {
    require(!drops[0] && !drops[1], loop, "leaks what is dropped on it");
    require(windowShow(window, session) && texturesMade == 1, loop, "keeps a lost texture");
}

int main(void) {
    Window window;
    Options options;
    Session *session = sessionNew(&factoryScene);
    sessionsAreQuiet = true;
    textOpen();
    require(session && parseOptions(&options, 0, NULL, stderr) && windowOpen(&window) &&
                windowShow(&window, session),
            "the demo", "does not start");

    sendEvents();
    require(!windowPoll(&window, &session), "a scene", "does not quit");
    expectHandled(&window, session, "a scene");
    sendEvents();
    require(playDuel(&window, &options), "the duel", "fails");
    expectHandled(&window, session, "the duel");
    sendEvents();
    require(windowIsDismissed(&window), "a scripted run", "does not quit");
    expectHandled(&window, session, "a scripted run");

    sessionFree(session);
    textClose();
    windowClose(&window);
    return EXIT_SUCCESS;
}
