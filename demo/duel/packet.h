// The duel's one kind of packet. Each has all the input that the other peer has not acknowledged,
// so none needs to arrive, or to arrive in order.
#ifndef DEMO_DUEL_PACKET_H
#define DEMO_DUEL_PACKET_H

#include "game.h"

enum { MAX_INPUTS = 128, MAX_PACKET_BYTES = 256 };

typedef struct Packet {
    size_t size;
    uint8_t bytes[MAX_PACKET_BYTES];
} Packet;

/// What two peers must have in common. Every packet starts with it, laid out alike in all versions.
typedef struct Build {
    uint32_t library; ///< As cpxGetVersion gives it.
    uint32_t rules;
    uint64_t fingerprint;
} Build;

typedef struct Checksum {
    cpxFrame frame;
    uint64_t hash; ///< 0 for none.
} Checksum;

typedef struct Report {
    Build build;
    cpxFrame acknowledged; ///< The sender has the receiver's input up to here,
    int lead;              ///< and is this many frames past it.
    Checksum checksum;     ///< The sender's newest.
    cpxFrame first;        ///< The frame of the first input.
    int count;
    Buttons inputs[MAX_INPUTS];
} Report;

Packet packetWrite(const Report *report);

/// Both are false if the bytes are not what packetWrite makes. The first reads only the start.
bool packetReadBuild(const Packet *packet, Build *build);
bool packetRead(const Packet *packet, Report *report);

#endif
