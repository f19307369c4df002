// Text from files and from the game, made safe to print.
#ifndef CPX_TEXT_H
#define CPX_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cpxCharacter {
    uint32_t code; ///< For a byte that is not UTF-8, the byte.
    size_t size;   ///< In bytes: 1 to 4.
    /// False for such a byte, a control character, a line break or a change of writing direction.
    bool isPrintable;
} cpxCharacter;

/// The character that `text` starts with. `size` is 1 or more.
cpxCharacter cpxFirstCharacter(const uint8_t *text, size_t size);

/// Replaces each character that is not printable with "?", which leaves valid UTF-8.
void cpxMakePrintable(char *text);

#endif
