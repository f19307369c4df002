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
    char *dropped; ///< The file's name or the text in the last event.
    bool isDismissed;
    const Scene *next; ///< Picked by the player, if the present game loop cannot play it.
} Window;

/// False if there is no display or no window can be had; SDL_GetError says which.
bool windowOpen(Window *window);
void windowClose(Window *window);

/// Hands waiting events to the session, and replaces it if the player picks a scene. False once the
/// player has asked to quit, or picked the duel.
bool windowPoll(Window *window, Session **session);

/// Draws the session and waits for the display. False on failure; SDL_GetError says why.
bool windowShow(Window *window, const Session *session);

/// For a run that takes no input: whether the player has asked to quit, now or before.
bool windowIsDismissed(Window *window);

// The rest is for a game loop that has no Session.

/// SDL_PollEvent, with what every game loop owes the window done. The event lasts until the next
/// call.
bool windowNextEvent(Window *window, SDL_Event *event);

Key keyFor(SDL_Keysym symbol);

/// The scene that a digit picks, or NULL.
const Scene *sceneFor(SDL_Keysym symbol);

/// Where an event's position is on the stage.
cpVect stagePoint(const Window *window, int x, int y);

/// The size to draw the canvas at. False on failure; SDL_GetError says why.
bool windowMeasure(Window *window, int *width, int *height);

/// Shows the canvas, under a title of those two words, and waits for the display.
void windowPresent(Window *window, const char *name, const char *state);

#endif
