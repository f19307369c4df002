// What game.cpp uses of a shared library (other.cpp), and of a file that does not rewind
// (assets.cpp).
#include <string>
#include <vector>

/// A static that both of the game's files define.
inline int &sharedCount() {
    static int count;
    return count;
}

const std::vector<std::string> &loadAsset(const char *name);

const std::vector<std::string> &logInLibrary(const char *line);
void extendInLibrary(std::string &text);
void *growInLibrary(void *block);
void freeInLibrary(void *block);

// Stand-ins for SDL's, which count the textures that are destroyed.
struct SDL_Texture {
    int destructions;
};
extern "C" SDL_Texture *SDL_CreateTextureFromSurface(struct SDL_Renderer *, struct SDL_Surface *);
extern "C" SDL_Texture *IMG_LoadTexture(struct SDL_Renderer *, const char *);
extern "C" void SDL_DestroyTexture(SDL_Texture *texture);
extern "C" void SDL_Quit();
