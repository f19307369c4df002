#include "window.h"

#include "play/files.h"
#include "view/draw.h"

#include <stdio.h>

static const struct {
    SDL_Keycode code;
    SDL_Scancode place;
    Key key;
} bindings[] = {
    {SDLK_LEFT, SDL_SCANCODE_LEFT, KEY_LEFT},
    {SDLK_RIGHT, SDL_SCANCODE_RIGHT, KEY_RIGHT},
    {SDLK_UP, SDL_SCANCODE_UP, KEY_UP},
    {SDLK_SPACE, SDL_SCANCODE_SPACE, KEY_UP},
    {SDLK_DOWN, SDL_SCANCODE_DOWN, KEY_DOWN},
    {SDLK_c, SDL_SCANCODE_C, KEY_UNREGISTER_HERO},
    {SDLK_u, SDL_SCANCODE_U, KEY_UNREGISTER_BODY},
    {SDLK_m, SDL_SCANCODE_M, KEY_RECORD_MOVES},
    {SDLK_d, SDL_SCANCODE_D, KEY_DELAY},
    {SDLK_l, SDL_SCANCODE_L, KEY_LOSS},
    {SDLK_r, SDL_SCANCODE_R, KEY_REWIND},
    {SDLK_f, SDL_SCANCODE_F, KEY_REWIND_SPEED},
    {SDLK_p, SDL_SCANCODE_P, KEY_PAUSE},
    {SDLK_COMMA, SDL_SCANCODE_COMMA, KEY_STEP_BACK},
    {SDLK_PERIOD, SDL_SCANCODE_PERIOD, KEY_STEP_FORWARD},
    {SDLK_s, SDL_SCANCODE_S, KEY_SLOW_MOTION},
    {SDLK_BACKSPACE, SDL_SCANCODE_BACKSPACE, KEY_RESTART},
    {SDLK_F5, SDL_SCANCODE_F5, KEY_SAVE},
    {SDLK_F9, SDL_SCANCODE_F9, KEY_LOAD},
    {SDLK_x, SDL_SCANCODE_X, KEY_MECHANISM},
    {SDLK_h, SDL_SCANCODE_H, KEY_HELP},
    {SDLK_F1, SDL_SCANCODE_F1, KEY_HELP},
    {SDLK_SLASH, SDL_SCANCODE_SLASH, KEY_HELP},
};

// With no display SDL falls back on a driver whose windows nobody can see.
static bool findDisplay(void) {
    if (SDL_InitSubSystem(SDL_INIT_VIDEO) != 0) return false;
    const char *driver = SDL_GetCurrentVideoDriver();
    if (SDL_strcmp(driver, "offscreen") != 0 && SDL_strcmp(driver, "dummy") != 0) return true;
    SDL_SetError("SDL has only its %s driver", driver);
    return false;
}

bool windowOpen(Window *window) {
    *window = (Window){.handle = NULL};
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (!findDisplay()) return false;
    SDL_Rect room = {0, 0, PICTURE_WIDTH, PICTURE_HEIGHT};
    SDL_GetDisplayUsableBounds(0, &room);
    window->handle =
        SDL_CreateWindow("chipmunk_ext", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         SDL_min(room.w, PICTURE_WIDTH), SDL_min(room.h, PICTURE_HEIGHT),
                         SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window->handle) return false;
    SDL_SetWindowMinimumSize(window->handle, PICTURE_WIDTH / 2, PICTURE_HEIGHT / 2);
    window->renderer = SDL_CreateRenderer(window->handle, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!window->renderer) window->renderer = SDL_CreateRenderer(window->handle, -1, 0);
    SDL_StopTextInput();
    return window->renderer != NULL;
}

void windowClose(Window *window) {
    if (window->renderer) SDL_DestroyRenderer(window->renderer);
    if (window->handle) SDL_DestroyWindow(window->handle);
    SDL_free(window->dropped);
    canvasFree(&window->canvas);
    *window = (Window){.handle = NULL};
    SDL_Quit();
}

/// If `next` is NULL, the present session goes on and shows why.
static void changeSession(Session **session, Session *next) {
    if (!next) {
        sessionTellError(*session);
        return;
    }
    next->latch.pointer = (*session)->latch.pointer;
    next->rewindSpeed = (*session)->rewindSpeed;
    sessionFree(*session);
    *session = next;
}

// A key is the letter on it, wherever the layout has put that. In a layout with no Latin letters,
// such as Russian, it is the letter that a US keyboard has in its place.
Key keyFor(SDL_Keysym symbol) {
    const bool isLatin = symbol.sym > 0 && symbol.sym < 0x80;
    for (size_t i = 0; i < SDL_arraysize(bindings); i++) {
        if (bindings[i].code == symbol.sym || (!isLatin && bindings[i].place == symbol.scancode))
            return bindings[i].key;
    }
    return KEY_NONE;
}

// By position, since some layouts have the digits only with Shift.
const Scene *sceneFor(SDL_Keysym symbol) {
    const int digit = (int)symbol.scancode - SDL_SCANCODE_1;
    return digit >= 0 && digit < TAB_COUNT ? tabs[digit] : NULL;
}

static void pickScene(Window *window, Session **session, const Scene *scene) {
    if (scene == &duelScene) {
        window->next = scene;
    } else if (scene) {
        changeSession(session, sessionNew(scene));
    }
}

static bool keyDown(Window *window, Session **session, const SDL_KeyboardEvent *event) {
    const Key key = keyFor(event->keysym);
    if (event->repeat && key != KEY_STEP_BACK && key != KEY_STEP_FORWARD) return true;
    if (event->keysym.sym == SDLK_ESCAPE) {
        if (!(*session)->help) return false;
        sessionPress(*session, KEY_HELP);
    }
    pickScene(window, session, sceneFor(event->keysym));
    sessionPress(*session, key);
    return true;
}

// Events come in the window's points, which on a dense display are several pixels each.
cpVect stagePoint(const Window *window, int x, int y) {
    int width = 1;
    SDL_GetWindowSize(window->handle, &width, NULL);
    const cpFloat density = (cpFloat)window->canvas.width / width;
    return canvasFromPixel(&window->canvas, cpvmult(cpv(x, y), density));
}

static void mouseButton(Window *window, Session **session, const SDL_MouseButtonEvent *event) {
    const cpVect point = stagePoint(window, event->x, event->y);
    if (event->button == SDL_BUTTON_RIGHT && event->state == SDL_PRESSED)
        pointerRemove(*session, point);
    if (event->button != SDL_BUTTON_LEFT) return;
    if (event->state == SDL_RELEASED) {
        pointerUp(*session);
    } else if (tabAt(point)) {
        pickScene(window, session, tabAt(point));
    } else {
        pointerDown(*session, point);
    }
}

static void discardTexture(Window *window) {
    if (window->texture) SDL_DestroyTexture(window->texture);
    window->texture = NULL;
}

// SDL_RENDER_TARGETS_RESET needs nothing: the texture is no target, and is filled for each picture.
bool windowNextEvent(Window *window, SDL_Event *event) {
    SDL_free(window->dropped);
    window->dropped = NULL;
    if (!SDL_PollEvent(event)) return false;
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT)
        window->dropped = event->drop.file;
    if (event->type == SDL_RENDER_DEVICE_RESET) discardTexture(window);
    return true;
}

bool windowIsDismissed(Window *window) {
    for (SDL_Event event; windowNextEvent(window, &event);)
        window->isDismissed |= event.type == SDL_QUIT ||
                               (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE);
    return window->isDismissed;
}

bool windowPoll(Window *window, Session **session) {
    SDL_Event event;
    while (windowNextEvent(window, &event)) {
        if (event.type == SDL_QUIT) return false;
        if (event.type == SDL_KEYDOWN && !keyDown(window, session, &event.key)) return false;
        if (event.type == SDL_KEYUP) sessionRelease(*session, keyFor(event.key.keysym));
        if (event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP)
            mouseButton(window, session, &event.button);
        if (event.type == SDL_DROPFILE) changeSession(session, openFile(event.drop.file));
        if (event.type == SDL_MOUSEMOTION)
            pointerMove(*session, stagePoint(window, event.motion.x, event.motion.y));
        if (window->next) return false;
    }
    return true;
}

// Where vsync does not hold the loop back, as in a hidden window, this keeps it from spinning.
static void pace(Window *window) {
    const uint64_t shortestFrame = 4, spent = SDL_GetTicks64() - window->shownAt;
    if (spent < shortestFrame) SDL_Delay((uint32_t)(shortestFrame - spent));
    window->shownAt = SDL_GetTicks64();
}

bool windowMeasure(Window *window, int *width, int *height) {
    if (SDL_GetRendererOutputSize(window->renderer, width, height) != 0) return false;
    *width = SDL_max(*width, 1);
    *height = SDL_max(*height, 1);
    if (*width != window->canvas.width || *height != window->canvas.height) discardTexture(window);
    if (!window->texture) {
        window->texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB888,
                                            SDL_TEXTUREACCESS_STREAMING, *width, *height);
    }
    return window->texture != NULL;
}

void windowPresent(Window *window, const char *name, const char *state) {
    SDL_UpdateTexture(window->texture, NULL, window->canvas.pixels, window->canvas.width * 4);
    SDL_RenderCopy(window->renderer, window->texture, NULL, NULL);
    SDL_RenderPresent(window->renderer);
    char title[128];
    (void)snprintf(title, sizeof title, "chipmunk_ext: %s, %s", name, state);
    if (SDL_strcmp(title, SDL_GetWindowTitle(window->handle)) != 0)
        SDL_SetWindowTitle(window->handle, title);
    pace(window);
}

bool windowShow(Window *window, const Session *session) {
    int width = 0, height = 0;
    if (!windowMeasure(window, &width, &height)) return false;
    if (!drawPicture(&window->canvas, width, height, session)) return SDL_OutOfMemory() == 0;

    // The frame is named only while it stands still: a title that changes every frame is costly.
    char paused[48];
    const long long frame = cpxWorldGetFrame(session->stage.world);
    (void)snprintf(paused, sizeof paused, "paused at frame %lld", frame);
    windowPresent(window, session->scene->name,
                  session->rewinding ? "rewinding"
                  : session->help    ? "help"
                  : session->paused  ? paused
                                     : "playing");
    return true;
}
