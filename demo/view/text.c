#include "text.h"

#include <SDL_ttf.h>

enum { CACHE_SIZE = 96, MAX_TEXT = 128 };

static const char *const systemFonts[] = {
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
    "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
    "/usr/share/fonts/dejavu/DejaVuSans.ttf",
    "/usr/share/fonts/TTF/DejaVuSans.ttf",
    "/usr/local/share/fonts/dejavu/DejaVuSans.ttf",
    "/usr/share/fonts/truetype/liberation/LiberationSans-Regular.ttf",
    "/System/Library/Fonts/Supplemental/Arial.ttf",
    "C:/Windows/Fonts/segoeui.ttf",
};

typedef struct Rendered {
    char text[MAX_TEXT];
    int pixelSize;
    uint64_t lastUse;
    SDL_Surface *surface;
} Rendered;

static TTF_Font *font;
static Rendered cache[CACHE_SIZE];
static uint64_t uses;

void textOpen(void) {
    if (TTF_Init() != 0) {
        (void)fprintf(stderr, "cpx-demo: there will be no text: %s\n", TTF_GetError());
        return;
    }
    const char *chosen = SDL_getenv("CPX_DEMO_FONT");
    if (chosen) font = TTF_OpenFont(chosen, 16);
    for (size_t i = 0; !chosen && !font && i < SDL_arraysize(systemFonts); i++)
        font = TTF_OpenFont(systemFonts[i], 16);
    if (font) {
        TTF_SetFontHinting(font, TTF_HINTING_LIGHT_SUBPIXEL);
        return;
    }
    (void)fprintf(stderr,
                  "cpx-demo: found no font at %s, so there will be no text. Install DejaVu Sans "
                  "(fonts-dejavu-core on Debian), or set CPX_DEMO_FONT to a .ttf file.\n",
                  chosen ? chosen : "the usual places");
}

void textClose(void) {
    for (int i = 0; i < CACHE_SIZE; i++) SDL_FreeSurface(cache[i].surface);
    SDL_zeroa(cache);
    if (font) TTF_CloseFont(font);
    font = NULL;
    TTF_Quit();
}

static const SDL_Surface *render(const Canvas *canvas, cpFloat size, const char *text) {
    if (!font) return NULL;
    const int pixelSize = (int)cpfmax(1, round(size * canvas->scale));
    Rendered *oldest = cache;
    for (Rendered *entry = cache; entry < cache + CACHE_SIZE; entry++) {
        if (entry->pixelSize == pixelSize && SDL_strcmp(entry->text, text) == 0) {
            entry->lastUse = ++uses;
            return entry->surface;
        }
        if (entry->lastUse < oldest->lastUse) oldest = entry;
    }
    SDL_FreeSurface(oldest->surface);
    TTF_SetFontSize(font, pixelSize);
    const SDL_Color white = {255, 255, 255, 255};
    *oldest = (Rendered){"", pixelSize, ++uses, TTF_RenderUTF8_Blended(font, text, white)};
    SDL_strlcpy(oldest->text, text, sizeof oldest->text);
    return oldest->surface;
}

void paintText(Canvas *canvas, cpVect at, Align align, cpFloat size, Ink ink, const char *text) {
    const SDL_Surface *line = render(canvas, size, text);
    if (!line) return;
    const cpVect pixel = canvasToPixel(canvas, at);
    const int left = (int)lround(pixel.x - line->w * (int)align / 2.0);
    const int top = (int)lround(pixel.y - line->h / 2.0);
    paintMask(canvas, (PixelBox){left, top, left + line->w, top + line->h}, line->pixels,
              line->pitch / 4, ink);
}

cpFloat textWidth(const Canvas *canvas, cpFloat size, const char *text) {
    const SDL_Surface *line = render(canvas, size, text);
    return line ? line->w / canvas->scale : 0;
}
