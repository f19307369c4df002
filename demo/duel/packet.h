// The duel's one kind of packet. Each has all the input that the other peer has not acknowledged,
// so none needs to arrive, or to arrive in order.
#ifndef DEMO_DUEL_PACKET_H
#define DEMO_DUEL_PACKET_H

#include "game.h"

/// The largest packet still fits one datagram.
enum { MAX_INPUTS = 128, PIECE_BYTES = 1000, MAX_PACKET_BYTES = 1200 };
enum { MAX_PIECES = 64, NO_PIECE = MAX_PIECES, MAX_SAVE_BYTES = MAX_PIECES * PIECE_BYTES };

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

/// A bit for each piece of a save.
typedef uint64_t PieceSet;

/// A piece of the sender's save of a frame whose hashes differ.
typedef struct Excerpt {
    cpxFrame frame;    ///< 0 while they agree, and the rest is then not sent.
    PieceSet received; ///< What the sender has of the receiver's save.
    size_t saveSize;
    int piece; ///< Or NO_PIECE.
    uint8_t bytes[PIECE_BYTES];
} Excerpt;

/// In bytes: 0 for a piece past the save's end.
size_t pieceSize(size_t saveSize, int piece);

typedef struct Report {
    Build build;
    cpxFrame acknowledged; ///< The sender has the receiver's input up to here,
    int lead;              ///< and is this many frames past it.
    Checksum checksum;     ///< The sender's newest.
    cpxFrame first;        ///< The frame of the first input.
    int count;
    Buttons inputs[MAX_INPUTS];
    Excerpt excerpt;
} Report;

Packet packetWrite(const Report *report);

/// Both are false if the bytes are not what packetWrite makes. The first reads only the start.
bool packetReadBuild(const Packet *packet, Build *build);
bool packetRead(const Packet *packet, Report *report);

#endif
