// Sumo, for two at one keyboard: push the other wrestler off the platform. A and D roll one and W
// jumps; the arrows do so for the other. It is plain C++, Chipmunk and SDL.
#include <SDL.h>
#include <chipmunk/chipmunk.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

const int WIDTH = 800, HEIGHT = 450;
const double RADIUS = 22, CRATE_SIDE = 26;

struct Pad {
    bool left, right, jump;
};

static double between(double low, double high) {
    return low + (high - low) * std::rand() / RAND_MAX;
}

static SDL_Point onScreen(cpVect point) {
    return {int(WIDTH / 2.0 + point.x), int(HEIGHT - 120 - point.y)};
}

class Thing {
  public:
    Thing(cpSpace *space, cpShape *outline, cpVect position) : shape(outline) {
        cpBodySetPosition(cpSpaceAddBody(space, body()), position);
        cpShapeSetFriction(cpSpaceAddShape(space, shape), 0.7);
        cpShapeSetElasticity(shape, 0.8);
    }
    Thing(const Thing &) = delete;
    virtual ~Thing() {
        cpBody *mine = body();
        cpSpaceRemoveShape(cpShapeGetSpace(shape), shape);
        cpSpaceRemoveBody(cpBodyGetSpace(mine), mine);
        cpShapeFree(shape);
        cpBodyFree(mine);
    }

    cpBody *body() const {
        return cpShapeGetBody(shape);
    }
    bool hasFallen() const {
        return cpBodyGetPosition(body()).y < -120;
    }
    virtual void draw(SDL_Renderer *renderer) const = 0;

  protected:
    void drawPolygon(SDL_Renderer *renderer, int corners, double radius) const {
        std::vector<SDL_Point> points;
        for (int i = 0; i <= corners; i++) {
            const cpVect corner = cpvforangle(CP_PI * (2 * i + 1) / corners) * radius;
            points.push_back(onScreen(cpBodyLocalToWorld(body(), corner)));
        }
        SDL_RenderDrawLines(renderer, points.data(), int(points.size()));
    }

  private:
    cpShape *shape;
};

class Crate : public Thing {
  public:
    Crate(cpSpace *space, cpVect position)
        : Thing(space, cpBoxShapeNew(cpBodyNew(0.3, 40), CRATE_SIDE, CRATE_SIDE, 0), position) {}

    void draw(SDL_Renderer *renderer) const override {
        SDL_SetRenderDrawColor(renderer, 200, 170, 110, 255);
        drawPolygon(renderer, 4, CRATE_SIDE * 0.707);
    }
};

class Wrestler : public Thing {
  public:
    Wrestler(cpSpace *space, int side)
        : Thing(space, cpCircleShapeNew(cpBodyNew(1, 240), RADIUS, cpvzero),
                cpv(side ? 90 : -90, 40)),
          name(side ? "Teal" : "Coral"), red(side ? 60 : 255) {}

    void obey(Pad pad) {
        cpBodySetForce(body(), cpv(900 * (pad.right - pad.left), 0));
        if (--breath > 0 || !pad.jump) return;
        cpBodySetVelocity(body(), cpv(cpBodyGetVelocity(body()).x, 380));
        breath = 60;
    }

    void draw(SDL_Renderer *renderer) const override {
        SDL_SetRenderDrawColor(renderer, red, 170, 160, 255);
        drawPolygon(renderer, 12, RADIUS);
    }

    const std::string name;

  private:
    Uint8 red;
    int breath = 0;
};

// A level: each has a space of its own, and a platform of another width.
struct Bout {
    Bout() {
        cpSpaceSetGravity(space.get(), cpv(0, -900));
        cpShapeSetFriction(cpSpaceAddShape(space.get(), platform), 1);
        for (int side : {0, 1}) wrestlers.push_back(std::make_unique<Wrestler>(space.get(), side));
    }
    ~Bout() {
        cpSpaceRemoveShape(space.get(), platform);
        cpShapeFree(platform);
    }

    std::unique_ptr<cpSpace, void (*)(cpSpace *)> space{cpSpaceNew(), cpSpaceFree};
    const double reach = between(140, 240);
    cpShape *platform =
        cpSegmentShapeNew(cpSpaceGetStaticBody(space.get()), cpv(-reach, -4), cpv(reach, -4), 4);
    std::vector<std::unique_ptr<Wrestler>> wrestlers;
    std::vector<std::unique_ptr<Thing>> crates;
};

static Pad pads[2];
static std::unique_ptr<Bout> bout;
static std::map<std::string, int> wins = {{"Coral", 0}, {"Teal", 0}};
static std::string news = "Push the other wrestler off";

static void tick() {
    static int age;
    for (int side : {0, 1}) bout->wrestlers[side]->obey(pads[side]);
    auto &crates = bout->crates;
    if (++age % 40 == 0)
        crates.push_back(std::make_unique<Crate>(bout->space.get(), cpv(between(-200, 200), 330)));
    cpSpaceStep(bout->space.get(), 1.0 / 60);
    const auto hasFallen = [](const auto &thing) { return thing->hasFallen(); };
    crates.erase(std::remove_if(crates.begin(), crates.end(), hasFallen), crates.end());

    for (int side : {0, 1}) {
        if (!bout->wrestlers[1 - side]->hasFallen()) continue;
        const std::string &winner = bout->wrestlers[side]->name;
        wins[winner]++;
        std::ostringstream text;
        text << winner << " takes bout " << wins["Coral"] + wins["Teal"];
        news = text.str();
        bout = std::make_unique<Bout>();
    }
}

static void draw(SDL_Window *window, SDL_Renderer *renderer) {
    SDL_SetRenderDrawColor(renderer, 24, 26, 34, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 220, 220, 220, 255);
    const SDL_Point ends[] = {onScreen(cpv(-bout->reach, 0)), onScreen(cpv(bout->reach, 0))};
    SDL_RenderDrawLines(renderer, ends, 2);
    for (const auto &crate : bout->crates) crate->draw(renderer);
    for (const auto &wrestler : bout->wrestlers) wrestler->draw(renderer);
    std::string title = news;
    for (const auto &count : wins)
        title += " | " + count.first + " " + std::to_string(count.second);
    SDL_SetWindowTitle(window, title.c_str());
    SDL_RenderPresent(renderer);
}

int main(int, char **) {
    std::srand(unsigned(std::time(nullptr)));
    SDL_Window *window = nullptr;
    SDL_Renderer *renderer = nullptr;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer) != 0) {
        SDL_Log("%s", SDL_GetError());
        return EXIT_FAILURE;
    }
    bout = std::make_unique<Bout>();
    const Uint8 *key = SDL_GetKeyboardState(nullptr);
    while (!SDL_QuitRequested() && !key[SDL_SCANCODE_ESCAPE]) {
        SDL_FlushEvents(SDL_QUIT + 1, SDL_LASTEVENT);
        pads[0] = {!!key[SDL_SCANCODE_A], !!key[SDL_SCANCODE_D], !!key[SDL_SCANCODE_W]};
        pads[1] = {!!key[SDL_SCANCODE_LEFT], !!key[SDL_SCANCODE_RIGHT], !!key[SDL_SCANCODE_UP]};
        tick();
        draw(window, renderer);
        SDL_Delay(16);
    }
    SDL_Quit();
    return EXIT_SUCCESS;
}
