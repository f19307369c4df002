#include "text.h"

#include <string.h>

static bool isControl(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

cpxCharacter cpxFirstCharacter(const uint8_t *text, size_t size) {
    static const uint32_t leastOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) return (cpxCharacter){*text, 1, !isControl(*text)};
    const cpxCharacter stray = {*text, 1, false};
    const size_t needed = *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : 2;
    if (*text < 0xC0 || *text >= 0xF8 || needed > size) return stray;
    uint32_t code = *text & (0x7FU >> needed);
    for (size_t i = 1; i < needed; i++) {
        if (text[i] >> 6 != 2) return stray;
        code = code << 6 | (text[i] & 0x3FU);
    }
    if (code < leastOfSize[needed] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return stray;
    return (cpxCharacter){code, needed, !isControl(code)};
}

void cpxMakePrintable(char *text) {
    char *out = text;
    for (size_t left = strlen(text); left;) {
        const cpxCharacter character = cpxFirstCharacter((const uint8_t *)text, left);
        const size_t kept = character.isPrintable ? character.size : 1;
        memmove(out, character.isPrintable ? text : "?", kept);
        out += kept;
        text += character.size;
        left -= character.size;
    }
    *out = '\0';
}
