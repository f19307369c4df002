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

bool saveScreenshot(Canvas *canvas, bool isDrawn, const char *path) {
    const bool saved = isDrawn && savePicture(canvas, path);
    canvasFree(canvas);
    if (saved) {
        printf("Saved %s\n", path);
    } else {
        (void)fprintf(stderr, "cpx-demo: cannot save the picture: %s\n",
                      isDrawn ? SDL_GetError() : "out of memory");
    }
    return saved;
}
