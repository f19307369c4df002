// A shared library that knows nothing of the drop-in. It uses the same templates as game.cpp.
#include "parts.h"

#include <cstdlib>

const std::vector<std::string> &logInLibrary(const char *line) {
    static std::vector<std::string> log;
    log.push_back(std::string(line) + std::string(20, '.'));
    return log;
}

void extendInLibrary(std::string &text) {
    text.append(100, '+');
}

void *growInLibrary(void *block) {
    return std::realloc(block, 1000);
}

void freeInLibrary(void *block) {
    std::free(block);
}

SDL_Texture *SDL_CreateTextureFromSurface(SDL_Renderer *, SDL_Surface *) {
    static SDL_Texture textures[9], *next = textures;
    return next++;
}

#ifndef CPX_DROPIN_REDIRECTS // Only the linter gives this file dropin.h, which defines it.
SDL_Texture *IMG_LoadTexture(SDL_Renderer *renderer, const char *) {
    return SDL_CreateTextureFromSurface(renderer, nullptr);
}
#endif

void SDL_DestroyTexture(SDL_Texture *texture) {
    texture->destructions++;
}

void SDL_Quit() {}
