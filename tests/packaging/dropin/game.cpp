// A C++ game with no marks. All that it has must rewind, and nothing that other code has.
#include "parts.h"

#include <fstream>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <sstream>
#include <thread>
#include <unordered_map>

#define REQUIRE(holds) ((holds) ? (void)0 : fail(__LINE__))

static void fail(int line) {
    std::cerr << "game.cpp:" << line << " does not hold. " << cpxGetError() << std::endl;
    std::_Exit(EXIT_FAILURE);
}

struct alignas(128) Wide {
    int value, rest[31];
};

template <class T> struct Tally { static inline T count; };

// These allocate before main.
static std::vector<int> rolls = {1, 2, 3};
static std::map<std::string, std::list<long>> lists = {{"a key too long to lie in the string", {}}};

static std::unordered_map<int, std::shared_ptr<double>> shares;
static std::string story, streamed, line, word, extended(20, '-');
static std::vector<Wide> wides;
static std::unique_ptr<char[]> letters;
static const auto sprite = std::make_unique<std::vector<int>>(1);
static char *block;
static SDL_Texture *texture, *banner, *backdrop;
static cpSpace *space;
static int age;
int pictures, echo;

// What a test must remember is on main's stack.
struct Notes {
    std::vector<std::string> const *log, *cache;
    int constructions, unmarked;
};
static Notes *notes;

struct Lazy {
    Lazy() {
        notes->constructions++;
    }
    ~Lazy() {
        std::cout << "destroyed " << text.size() << std::endl;
    }
    std::string text = std::string(50, 'x');
};

static void readStreams() {
    std::ostringstream out;
    out << "a line that is too long to lie in the string\nand-a-word-that-is-as-long-" << age;
    streamed = out.str();
    std::istringstream in(streamed);
    REQUIRE(std::getline(in, line) && in >> word && !(in >> word) && !std::getline(in, line));
}

static void crossTheLine() {
#ifndef SANITIZED // A sanitizer keeps free and realloc to itself.
    if (age == 12) extendInLibrary(extended);
    if (age == 13) block = (char *)growInLibrary(block);
    if (age == 14) freeInLibrary(block), block = nullptr;
#endif
    if (age == 15) std::string().swap(extended);
    if (age == 16) SDL_DestroyTexture(texture), texture = nullptr;
    if (age == 17) banner = SDL_CreateTextureFromSurface(nullptr, nullptr);
    if (age == 18) backdrop = IMG_LoadTexture(nullptr, "sky.png");
    notes->log = &logInLibrary("tick");
    notes->cache = &loadAsset("crate");
}

static void tick() {
    static long sum;
    rolls[0] = std::rand(), rolls.push_back(int(sum += random() % 9));
    lists.begin()->second.push_front(lrand48());
    shares[age++ % 5] = std::make_shared<double>(drand48());
    story += std::to_string(age) + " and then ";
    if (age % 20 == 1) readStreams();
    streamed[0]++, line[0]++, word[0]++;
    wides.push_back({Tally<int>::count++, {}});
    letters.reset(new char[9]{char('a' + sharedCount()++)});
    if (age >= 20) {
        static Lazy lazy;
    }
    echo = notes->unmarked;
    crossTheLine();
    cpSpaceStep(space, 1.0 / 60);
}

static size_t digest() {
    std::string all = story + streamed + line + word + extended + letters.get();
    for (int roll : rolls) all += std::to_string(roll);
    for (long item : lists.begin()->second) all += std::to_string(item);
    for (const auto &share : shares) all += std::to_string(*share.second);
    for (const Wide &wide : wides) all += std::to_string(wide.value + uintptr_t(&wide) % 128);
    return std::hash<std::string>()(all + (block ? block : "") + (texture ? "T" : ""));
}

static void run(int count, double rewindSpeed, size_t *past) {
    while (count--) {
        REQUIRE(cpxDropinTick(tick, rewindSpeed) == CPX_OK);
        REQUIRE(!past[age] || past[age] == digest());
        past[age] = digest();
        pictures++, sprite->at(0)++;
    }
}

int main() {
    REQUIRE(cpxDropinStart(1.0 / 60, 16 << 20) == CPX_OK);
    Notes mine = {};
    SDL_Texture crate = {};
    size_t past[41] = {};
    notes = &mine, texture = &crate, block = strdup("block"), space = cpSpaceNew();
    std::thread([] { REQUIRE(!cpxDropinIsInHeap(std::string(99, 'x').data())); }).join();

    run(30, 0, past);
    REQUIRE(past[5] != past[30] && !texture && crate.destructions == 0);
    const SDL_Texture *const undone[] = {banner, backdrop};
    run(25, 1, past);
    REQUIRE(age == 5 && texture && sharedCount() == 5);
    run(35, 0, past);
    REQUIRE(mine.constructions == 2);
    REQUIRE(undone[0]->destructions == 1 && undone[1]->destructions == 1);
    for (const auto *kept : {mine.log, mine.cache}) {
        REQUIRE(kept->size() == 65 && !cpxDropinIsInHeap(kept->data()));
        REQUIRE(!cpxDropinIsInHeap(kept->back().data()));
    }

    // Only drawing changes `pictures` and `sprite`. Play copies to `echo` what does not rewind.
    cpxHistory *history = cpxWorldGetHistory(cpxDropinGetWorld());
    REQUIRE(cpxHistoryVerifyMemory(history, 15, nullptr) == CPX_OK);
    mine.unmarked = 1;
    REQUIRE(cpxHistoryVerifyMemory(history, 15, nullptr) == CPX_ERROR_STATE);
    REQUIRE(strstr(cpxGetError(), "in the variable echo:"));

    SDL_Quit();
    REQUIRE(crate.destructions == 1 && !banner->destructions && !backdrop->destructions);
}
