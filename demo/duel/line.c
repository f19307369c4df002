#include "line.h"

static double chance(Line *line) {
    line->random = line->random * 1664525 + 1013904223;
    return (double)(line->random >> 8) / (1 << 24);
}

void linePut(Line *line, Weather weather, double now, const Packet *packet) {
    if (100 * chance(line) < weather.loss || line->count == LINE_CAPACITY) return;
    line->underWay[line->count].due = now + weather.delay * (0.9 + 0.2 * chance(line)) / 1000;
    line->underWay[line->count++].packet = *packet;
}

bool lineTake(Line *line, double now, Packet *packet) {
    for (int i = 0; i < line->count; i++) {
        if (line->underWay[i].due > now) continue;
        *packet = line->underWay[i].packet;
        line->underWay[i] = line->underWay[--line->count];
        return true;
    }
    return false;
}
