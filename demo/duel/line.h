// One direction of a pretended bad connection, which delays, reorders and loses packets.
#ifndef DEMO_DUEL_LINE_H
#define DEMO_DUEL_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_DELAY = 300, MAX_LOSS = 50, LINE_CAPACITY = 256, MAX_PACKET_BYTES = 1200 };

typedef struct Packet {
    int peer; ///< Whom it is for, or once it has arrived, whom it is from. The host is 0.
    size_t size;
    uint8_t bytes[MAX_PACKET_BYTES];
} Packet;

typedef struct Weather {
    int delay; ///< In milliseconds, one way. Each packet's is within a tenth of it.
    int loss;  ///< In percent.
} Weather;

/// All zero is an empty line.
typedef struct Line {
    uint32_t random;
    int count;
    struct {
        double due;
        Packet packet;
    } underWay[LINE_CAPACITY];
} Line;

/// Times are in seconds. A full line loses the packet.
void linePut(Line *line, Weather weather, double now, const Packet *packet);

/// False if no packet is due.
bool lineTake(Line *line, double now, Packet *packet);

#endif
