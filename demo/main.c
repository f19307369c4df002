// cpx-demo: plays a scene in a window, or a set number of frames with or without one.
#include "duel_loop.h"
#include "play/files.h"
#include "play/options.h"
#include "view/draw.h"
#include "window.h"

#include <inttypes.h>
#include <limits.h>

static bool fail(const char *what, const char *why) {
    (void)fprintf(stderr, "cpx-demo: %s: %s\n", what, why);
    return false;
}

static bool show(Window *window, const Session *session) {
    return windowShow(window, session) || fail("cannot draw", SDL_GetError());
}

static bool playFreely(Window *window, Session **session) {
    uint64_t then = SDL_GetPerformanceCounter();
    while (show(window, *session)) {
        if (!windowPoll(window, session)) return true;
        const uint64_t now = SDL_GetPerformanceCounter();
        const double seconds = (double)(now - then) / (double)SDL_GetPerformanceFrequency();
        then = now;
        if (sessionUpdate(*session, seconds) != CPX_OK) return fail("cannot step", cpxGetError());
    }
    return false;
}

// One step for each picture and no input, so that the result is the same in a window and without.
static bool playFrames(Window *window, Session *session, long count, cpxStatus (*step)(Session *)) {
    for (long i = 0; i < count && !(window && windowIsDismissed(window)); i++) {
        if (step == sessionStep && session->playback &&
            sessionFrame(session) == sessionLastFrame(session))
            break;
        const bool wasPlaying = session->playback != NULL;
        if (step(session) != CPX_OK)
            return fail("cannot step",
                        wasPlaying && !session->playback ? "the replay is bad" : cpxGetError());
        if (window && !show(window, session)) return false;
    }
    return true;
}

static bool playScript(Window *window, Session *session, const Options *options) {
    const long usual = session->playback ? LONG_MAX : DEFAULT_FRAMES;
    const long frames = options->frames == UNSET ? usual : options->frames;
    const long rewind = SDL_min(options->rewind, frames);
    if (!playFrames(window, session, frames, sessionStep)) return false;
    if (!playFrames(window, session, rewind, sessionStepRewind)) return false;
    cpxWorld *world = session->stage.world;
    printf("%s: frame %" PRId64 ", hash %016" PRIx64 "\n", session->scene->name,
           cpxWorldGetFrame(world), cpxWorldGetHash(world));
    return true;
}

static bool takeScreenshot(const Window *window, const Session *session, const char *path) {
    const bool shown = window && window->canvas.pixels;
    Canvas canvas = {.pixels = NULL};
    const bool drawn = drawPicture(&canvas, shown ? window->canvas.width : PICTURE_WIDTH,
                                   shown ? window->canvas.height : PICTURE_HEIGHT, session);
    return saveScreenshot(&canvas, drawn, path);
}

static Session *begin(const Options *options) {
    const char *path = options->play ? options->play : options->open;
    Session *session = path ? openFile(path) : sessionNew(options->scene);
    if (!session) {
        fail("cannot start", cpxGetError());
    } else if (options->play && !session->playback) {
        fail(path, "this is not a replay of one of the demo's scenes; try --open");
    } else if (options->record && !startRecording(session, options->record)) {
        fail("cannot record", cpxGetError());
    } else {
        return session;
    }
    sessionFree(session);
    return NULL;
}

static bool play(Window *window, const Options *options) {
    Session *session = begin(options);
    if (!session) return false;
    const bool scripted = !window || options->frames != UNSET || options->rewind != UNSET;
    bool fine = scripted ? playScript(window, session, options) : playFreely(window, &session);
    if (fine && options->screenshot && !(window && window->next))
        fine = takeScreenshot(window, session, options->screenshot);
    if (session->recording && cpxReplayClose(session->recording) != CPX_OK)
        fine = fail("cannot record", cpxGetError());
    sessionFree(session);
    return fine;
}

// The duel has a loop of its own, so going to or from it ends one loop and starts the other.
static bool playAll(Window *window, Options options) {
    while (options.scene == &duelScene ? playDuel(window, &options) : play(window, &options)) {
        if (!window || !window->next) return true;
        options.scene = window->next;
        options.record = options.play = options.open = NULL;
        window->next = NULL;
    }
    return false;
}

int main(int count, char **arguments) {
    Options options;
    if (!parseOptions(&options, count - 1, (const char *const *)arguments + 1, stderr)) return 2;
    if (options.help) printUsage(stdout);
    if (options.list) printScenes(stdout);
    if (options.help || options.list) return EXIT_SUCCESS;

    Window window = {.handle = NULL};
    if (!options.headless && !windowOpen(&window)) {
        (void)fprintf(stderr, "cpx-demo: no display (%s), so running headless.\n", SDL_GetError());
        windowClose(&window); // SDL would otherwise keep Ctrl-C to itself.
        options.headless = true;
        if (!options.screenshot) options.screenshot = "cpx-demo.bmp";
    }
    textOpen();
    const bool fine = playAll(options.headless ? NULL : &window, options);
    textClose();
    windowClose(&window);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
