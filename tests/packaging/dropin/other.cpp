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

void SDL_DestroyTexture(SDL_Texture *texture) {
    texture->destructions++;
}

void SDL_Quit() {}
