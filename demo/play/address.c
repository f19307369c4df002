#include "address.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool parseAddress(Address *address, const char *text, int usualPort) {
    const size_t length = strcspn(text, ":");
    if (text[0] == '\0' || text[0] == '-' || length >= sizeof address->name) return false;
    *address = (Address){.port = usualPort};
    memcpy(address->name, text, length);
    if (text[length] == '\0') return true;

    const char *digits = text + length + 1;
    const size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 5 || digits[count] != '\0') return false;
    address->port = (int)strtol(digits, NULL, 10);
    return address->port <= UINT16_MAX;
}
