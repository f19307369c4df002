// Part of the game, but kept out of the rewind. It uses the same templates as game.cpp.
#include "parts.h"

const std::vector<std::string> &loadAsset(const char *name) {
    static std::vector<std::string> cache;
    cache.push_back(std::string(name) + std::string(size_t(20 + sharedCount()), '.'));
    return cache;
}
