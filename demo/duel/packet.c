#include "packet.h"

enum { MAGIC = 0x6C657564, LEAD_ZERO = 128 }; // "duel", as all numbers go low byte first.

size_t pieceSize(size_t saveSize, int piece) {
    const size_t start = (size_t)piece * PIECE_BYTES;
    if (start >= saveSize) return 0;
    return saveSize - start < PIECE_BYTES ? saveSize - start : PIECE_BYTES;
}

static void put(Packet *packet, uint64_t value, int size) {
    for (int i = 0; i < size; i++) packet->bytes[packet->size++] = (uint8_t)(value >> 8 * i);
}

static void putExcerpt(Packet *packet, const Excerpt *excerpt) {
    put(packet, (uint64_t)excerpt->frame, 4);
    if (!excerpt->frame) return;
    put(packet, excerpt->received, 8);
    put(packet, excerpt->saveSize, 4);
    put(packet, (uint64_t)excerpt->piece, 1);
    for (size_t i = 0; i < pieceSize(excerpt->saveSize, excerpt->piece); i++)
        put(packet, excerpt->bytes[i], 1);
}

Packet packetWrite(const Report *report) {
    Packet packet = {.size = 0};
    put(&packet, MAGIC, 4);
    put(&packet, report->build.library, 4);
    put(&packet, report->build.rules, 4);
    put(&packet, report->build.fingerprint, 8);
    put(&packet, (uint64_t)report->acknowledged, 4);
    put(&packet, (uint64_t)cpfclamp(LEAD_ZERO + report->lead, 0, UINT8_MAX), 1);
    put(&packet, (uint64_t)report->checksum.frame, 4);
    put(&packet, report->checksum.hash, 8);
    put(&packet, (uint64_t)report->first, 4);
    put(&packet, (uint64_t)report->count, 1);
    for (int i = 0; i < report->count; i++) put(&packet, report->inputs[i], 1);
    putExcerpt(&packet, &report->excerpt);
    return packet;
}

/// Past the end it reads zeros, and `at` shows that it went there.
typedef struct Reader {
    const Packet *packet;
    size_t at;
} Reader;

static uint64_t get(Reader *reader, int size) {
    const Packet *packet = reader->packet;
    uint64_t value = 0;
    for (int i = 0; i < size; i++, reader->at++)
        if (reader->at < packet->size) value |= (uint64_t)packet->bytes[reader->at] << 8 * i;
    return value;
}

static bool getBuild(Reader *reader, Build *build) {
    const uint64_t magic = get(reader, 4);
    build->library = (uint32_t)get(reader, 4);
    build->rules = (uint32_t)get(reader, 4);
    build->fingerprint = get(reader, 8);
    return magic == MAGIC && reader->at <= reader->packet->size;
}

static bool getExcerpt(Reader *reader, Excerpt *excerpt) {
    excerpt->frame = (cpxFrame)get(reader, 4);
    if (!excerpt->frame) return true;
    excerpt->received = get(reader, 8);
    excerpt->saveSize = (size_t)get(reader, 4);
    excerpt->piece = (int)get(reader, 1);
    const size_t size = pieceSize(excerpt->saveSize, excerpt->piece);
    for (size_t i = 0; i < size; i++) excerpt->bytes[i] = (uint8_t)get(reader, 1);
    return excerpt->saveSize <= MAX_SAVE_BYTES && (size > 0 || excerpt->piece == NO_PIECE);
}

bool packetReadBuild(const Packet *packet, Build *build) {
    return getBuild(&(Reader){packet, 0}, build);
}

bool packetRead(const Packet *packet, Report *report) {
    Reader reader = {packet, 0};
    if (!getBuild(&reader, &report->build)) return false;
    report->acknowledged = (cpxFrame)get(&reader, 4);
    report->lead = (int)get(&reader, 1) - LEAD_ZERO;
    report->checksum.frame = (cpxFrame)get(&reader, 4);
    report->checksum.hash = get(&reader, 8);
    report->first = (cpxFrame)get(&reader, 4);
    report->count = (int)get(&reader, 1);
    if (report->count > MAX_INPUTS) return false;
    for (int i = 0; i < report->count; i++) {
        report->inputs[i] = (Buttons)get(&reader, 1);
        if (report->inputs[i] > ALL_BUTTONS) return false;
    }
    return getExcerpt(&reader, &report->excerpt) && reader.at == packet->size;
}
