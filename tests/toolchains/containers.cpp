// The standard containers in a heap. It exits with 0 if they rewind.
#include <chipmunk_ext/chipmunk_ext.h>

#include <cstdio>
#include <list>
#include <map>
#include <string>
#include <vector>

using String = std::basic_string<char, std::char_traits<char>, cpxAllocator<char>>;

struct Game {
    std::vector<int, cpxAllocator<int>> frames;
    std::list<double, cpxAllocator<double>> recent;
    std::map<int, String, std::less<int>, cpxAllocator<std::pair<const int, String>>> names;
};

static void play(cpxWorld *world, void *data) {
    Game &game = *static_cast<Game *>(data);
    const int frame = static_cast<int>(cpxWorldGetFrame(world));
    game.frames.push_back(frame);
    game.recent.push_back(frame);
    if (game.recent.size() > 5) game.recent.pop_front();
    game.names.emplace(frame, String(static_cast<size_t>(frame), 'x', game.frames.get_allocator()));
    game.names.erase(frame - 10);
}

static bool throwsWhenFull(cpxHeap *heap) {
    try {
        cpxAllocator<double>(heap).allocate(SIZE_MAX / 8 + 2);
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

int main() {
    cpSpace *space = cpSpaceNew();
    cpxWorld *world = cpxWorldNew(space, 0.01);
    cpxHistory *history = cpxHistoryNew(world, 1 << 22);
    cpxHeap *heap = cpxHeapNew();
    if (!history || cpxWorldAddHeap(world, heap) != CPX_OK) return EXIT_FAILURE;
    Game *game = new (cpxAllocator<Game>(heap).allocate(1)) Game{
        decltype(game->frames)(heap), decltype(game->recent)(heap), decltype(game->names)(heap)};
    cpxWorldSetPreStepFunc(world, play, game);
    for (int i = 0; i < 300; i++) cpxWorldStep(world);
    const bool passed = cpxHistorySeek(history, 40) == CPX_OK && game->frames.size() == 40 &&
                        game->recent.front() == 36 && game->names.begin()->second.size() == 31 &&
                        cpxWorldStep(world) == CPX_OK && game->frames.back() == 41 &&
                        throwsWhenFull(heap);
    if (!passed) std::printf("the containers did not rewind: %s\n", cpxGetError());
    game->~Game();
    cpxWorldFree(world);
    cpxHeapFree(heap);
    cpSpaceFree(space);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
