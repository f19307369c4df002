// The window: turns SDL's events into the session's keys, and shows the canvas.
#ifndef DEMO_WINDOW_H
#define DEMO_WINDOW_H

#include "play/session.h"
#include "view/canvas.h"

#include <SDL.h>

typedef struct Window {
    SDL_Window *handle;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    Canvas canvas; ///< The last picture shown.
    uint64_t shownAt;
} Window;

/// False if there is no display or no window can be had; SDL_GetError says which.
bool windowOpen(Window *window);
void windowClose(Window *window);

/// Hands waiting events to the session, and replaces it if the player picks a scene. False once the
/// player has asked to quit.
bool windowPoll(Window *window, Session **session);

/// Draws the session and waits for the display. False on failure; SDL_GetError says why.
bool windowShow(Window *window, const Session *session);

#endif
