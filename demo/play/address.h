// A network address, as it is written on the command line.
#ifndef DEMO_ADDRESS_H
#define DEMO_ADDRESS_H

#include <stdbool.h>

enum { DUEL_PORT = 27460 };

typedef struct Address {
    char name[256]; ///< Empty for all of this machine's.
    int port;       ///< 0 for any that is free.
} Address;

/// Reads NAME, NAME:PORT or :PORT, looking nothing up. False if `text` is none of those.
bool parseAddress(Address *address, const char *text, int usualPort);

#endif
