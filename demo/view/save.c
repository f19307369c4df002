// Writes a canvas to a file.
#include "draw.h"

#include <SDL.h>

bool savePicture(const Canvas *canvas, const char *path) {
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormatFrom(canvas->pixels, canvas->width, canvas->height, 32,
                                           canvas->width * 4, SDL_PIXELFORMAT_RGB888);
    const bool saved = surface && SDL_SaveBMP(surface, path) == 0;
    SDL_FreeSurface(surface);
    return saved;
}
