// Writing packets, and reading them. They come from anyone, so nothing in one is believed
// unchecked.
#include "packet.h"

#include "../base/assert.h"
#include "../base/text.h"
#include "../format/container.h"

static uint8_t *putFrame(uint8_t *out, cpxFrame frame) {
    CPX_ASSERT(frame >= 0);
    return cpxPutVarint(out, (uint64_t)frame);
}

static uint8_t *putHello(uint8_t *out, const cpxHello *hello) {
    out = cpxPutDouble(cpxPutU64(cpxPutVarint(out, hello->version), hello->fingerprint), hello->dt);
    out = cpxPutVarint(cpxPutVarint(out, hello->players), hello->inputSize);
    out = cpxPutU64(cpxPutU64(out, hello->seats), hello->startHash);
    return cpxPutVarint(out, hello->refusesSave);
}

static uint8_t *putEnd(uint8_t *out, const cpxPacket *packet, int players) {
    *out++ = (uint8_t)packet->notice.event;
    out = cpxPutSlice(out, cpxSliceOfText(packet->notice.text));
    for (int player = 0; player < players && packet->hasLastFrames; player++)
        out = putFrame(out, packet->lastFrames[player]);
    return out;
}

static uint8_t *putTiming(uint8_t *out, const cpxTiming *timing) {
    out = cpxPutVarint(cpxPutVarint(out, timing->sequence), timing->stamp);
    return cpxPutVarint(cpxPutVarint(out, timing->echo), timing->echoAge);
}

static uint8_t *putHostStatus(uint8_t *out, const cpxHostStatus *status, int players) {
    out = putFrame(putFrame(out, status->frame), status->confirmed);
    out = cpxPutU64(putFrame(out, status->check.frame), status->check.hash);
    *out++ = (uint8_t)status->peer;
    out = putFrame(putFrame(out, status->firstFrame), status->acknowledged);
    out = cpxPutVarint(out, status->reported);
    for (int player = 0; player < players; player++)
        *out++ = (uint8_t)(status->holders[player] + 1);
    return out;
}

static uint8_t *putGuestStatus(uint8_t *out, const cpxPacket *packet, int players) {
    const cpxGuestStatus *status = &packet->guest;
    *out++ = (uint8_t)status->progress;
    out = putFrame(cpxPutVarint(out, packet->request), status->wanted);
    out = cpxPutVarint(out, status->chunks.count);
    out = cpxPutU64(cpxPutU64(out, status->chunks.later[0]), status->chunks.later[1]);
    cpxFrame least = CPX_NEVER;
    for (int player = 0; player < players; player++)
        least = cpxEarlier(least, status->acknowledged[player]);
    out = putFrame(out, least);
    for (int player = 0; player < players; player++)
        out = putFrame(out, status->acknowledged[player] - least);
    return out;
}

uint8_t *cpxPutPacket(uint8_t *out, const cpxPacket *packet, int players) {
    *out++ = (uint8_t)packet->kind;
    out = cpxPutU64(out, packet->token);
    switch (packet->kind) {
    case CPX_PACKET_HELLO:
        return putHello(out, &packet->hello);
    case CPX_PACKET_END:
        return putEnd(out, packet, players);
    case CPX_PACKET_REPORT:
        return cpxPutSlice(cpxPutVarint(out, packet->request), cpxSliceOfText(packet->notice.text));
    case CPX_PACKET_CHUNK:
        out = cpxPutVarint(cpxPutVarint(out, packet->request), packet->chunk.total);
        return cpxPutSlice(cpxPutVarint(out, packet->chunk.index), packet->chunk.bytes);
    case CPX_PACKET_HOST_STATUS:
        return putHostStatus(putTiming(out, &packet->timing), &packet->host, players);
    case CPX_PACKET_GUEST_STATUS:
        return putGuestStatus(putTiming(out, &packet->timing), packet, players);
    }
    return out;
}

uint8_t *cpxPutStream(uint8_t *out, const uint8_t *end, const cpxInputRing *ring, int player,
                      cpxFrame *next, cpxFrame last) {
    enum { HEAD_BYTES = 1 + CPX_VARINT_BYTES, COUNT_BYTES = 2, END_BYTES = 1 };
    CPX_ASSERT(*next <= last && last - *next < CPX_LONGEST_STREAM);
    const size_t runBytes = COUNT_BYTES + ring->inputSize + END_BYTES;
    if ((size_t)(end - out) < HEAD_BYTES + runBytes) return out;
    *out++ = (uint8_t)player;
    out = putFrame(out, *next);
    while (*next <= last && (size_t)(end - out) >= runBytes) {
        const cpxPlayerInput *cell = cpxRingAt(ring, player, *next);
        const uint8_t *input = cell->isPresent ? cell->bytes : NULL;
        CPX_ASSERT(cell->isReal);
        uint64_t count = 1;
        for (++*next; *next <= last && cpxRingHolds(ring, player, *next, input); ++*next) count++;
        out = cpxPutVarint(out, 2 * count + cell->isPresent);
        if (input) out = (uint8_t *)memcpy(out, input, ring->inputSize) + ring->inputSize;
    }
    *out++ = 0;
    return out;
}

static uint64_t takeUpTo(cpxCursor *in, uint64_t most) {
    const uint64_t value = cpxTakeVarint(in);
    if (value <= most) return value;
    in->hasFailed = true;
    return 0;
}

static cpxFrame takeFrame(cpxCursor *in) {
    return (cpxFrame)takeUpTo(in, CPX_LAST_FRAME);
}

static void takeHello(cpxCursor *in, cpxHello *hello) {
    hello->version = cpxTakeVarint(in);
    if (hello->version != CPX_VERSION) {
        cpxTakeBytes(in, in->rest.size);
        return;
    }
    hello->fingerprint = cpxTakeU64(in);
    const uint64_t dt = cpxTakeU64(in);
    memcpy(&hello->dt, &dt, sizeof dt);
    hello->players = takeUpTo(in, CPX_MOST_PLAYERS);
    hello->inputSize = takeUpTo(in, CPX_MOST_INPUT_BYTES);
    hello->seats = cpxTakeU64(in);
    hello->startHash = cpxTakeU64(in);
    hello->refusesSave = takeUpTo(in, 1) != 0;
    if (hello->players < CPX_MOST_PLAYERS && hello->seats >> hello->players) in->hasFailed = true;
}

static void takeText(cpxCursor *in, cpxNotice *notice) {
    const cpxSlice text = cpxTakeBytes(in, takeUpTo(in, CPX_TEXT_BYTES - 1));
    if (text.size) memcpy(notice->text, text.bytes, text.size);
    notice->text[text.size] = '\0';
    cpxMakePrintable(notice->text);
}

static void takeChunk(cpxCursor *in, cpxChunk *chunk) {
    chunk->total = (size_t)takeUpTo(in, CPX_LARGEST_WORLD);
    chunk->index = (size_t)takeUpTo(in, CPX_LARGEST_WORLD / CPX_CHUNK_BYTES);
    chunk->bytes = cpxTakeSlice(in);
    const size_t start = chunk->index * CPX_CHUNK_BYTES;
    const size_t rest = start < chunk->total ? chunk->total - start : 0;
    if (!rest || chunk->bytes.size != (rest < CPX_CHUNK_BYTES ? rest : CPX_CHUNK_BYTES))
        in->hasFailed = true;
}

static void takeTiming(cpxCursor *in, cpxTiming *timing) {
    timing->sequence = cpxTakeVarint(in);
    timing->stamp = cpxTakeVarint(in);
    timing->echo = cpxTakeVarint(in);
    timing->echoAge = cpxTakeVarint(in);
}

static void takeHostStatus(cpxCursor *in, cpxHostStatus *status, int players) {
    status->frame = takeFrame(in);
    status->confirmed = takeFrame(in);
    status->check.frame = takeFrame(in);
    status->check.hash = cpxTakeU64(in);
    status->peer = (int)takeUpTo(in, CPX_MOST_PEERS - 1);
    status->firstFrame = takeFrame(in);
    status->acknowledged = takeFrame(in);
    status->reported = cpxTakeVarint(in);
    for (int player = 0; player < players; player++)
        status->holders[player] = (int)takeUpTo(in, CPX_MOST_PEERS) - 1;
}

static void takeGuestStatus(cpxCursor *in, cpxPacket *packet, int players) {
    cpxGuestStatus *status = &packet->guest;
    status->progress = (cpxProgress)takeUpTo(in, CPX_PROGRESS_READY);
    packet->request = cpxTakeVarint(in);
    status->wanted = takeFrame(in);
    status->chunks.count = (size_t)takeUpTo(in, CPX_LARGEST_WORLD / CPX_CHUNK_BYTES);
    status->chunks.later[0] = cpxTakeU64(in);
    status->chunks.later[1] = cpxTakeU64(in);
    const cpxFrame least = takeFrame(in);
    for (int player = 0; player < players; player++)
        status->acknowledged[player] = least + takeFrame(in);
}

bool cpxNextRun(cpxRunReader *reader, const cpxInputRing *ring) {
    cpxCursor *in = &reader->in;
    cpxInputRun *run = &reader->run;
    while (!in->hasFailed && (reader->longest || in->rest.size)) {
        if (!reader->longest) {
            run->player = (int)takeUpTo(in, (uint64_t)ring->players - 1);
            run->last = takeFrame(in) - 1;
            reader->longest = run->last + CPX_LONGEST_STREAM;
            if (reader->seen & cpxSeatBit(run->player)) in->hasFailed = true;
            reader->seen |= cpxSeatBit(run->player);
        }
        const uint64_t code = takeUpTo(in, 2 * (uint64_t)(reader->longest - run->last) + 1);
        if (code >= 2) {
            run->first = run->last + 1;
            run->last += (cpxFrame)(code / 2);
            run->input = code % 2 ? cpxTakeBytes(in, ring->inputSize).bytes : NULL;
            return !in->hasFailed;
        }
        if (code) in->hasFailed = true;
        reader->longest = 0;
    }
    return false;
}

static void takeStreams(cpxCursor *in, const cpxInputRing *ring, cpxPacket *packet) {
    packet->streams = in->rest;
    cpxRunReader reader = {.in = *in};
    while (cpxNextRun(&reader, ring)) continue;
    *in = reader.in;
}

static void takeEnd(cpxCursor *in, const cpxInputRing *ring, cpxPacket *packet) {
    packet->notice.event = (cpxPeerEvent)takeUpTo(in, CPX_PEER_DESYNCED);
    if (packet->notice.event == CPX_PEER_JOINED) in->hasFailed = true;
    takeText(in, &packet->notice);
    packet->hasLastFrames = in->rest.size > 0;
    if (!packet->hasLastFrames) return;
    for (int player = 0; player < ring->players; player++)
        packet->lastFrames[player] = takeFrame(in);
    takeStreams(in, ring, packet);
}

bool cpxReadPacket(cpxSlice bytes, const cpxInputRing *ring, cpxPacket *packet) {
    if (bytes.size <= sizeof(uint64_t) || bytes.size > CPX_PACKET_BYTES) return false;
    bytes.size -= sizeof(uint64_t);
    if (cpxChecksum(bytes) != cpxU64At(bytes.bytes + bytes.size)) return false;
    cpxCursor in = {bytes, false};
    memset(packet, 0, sizeof *packet);
    packet->kind = (cpxPacketKind)takeUpTo(&in, CPX_PACKET_GUEST_STATUS);
    packet->token = cpxTakeU64(&in);
    switch (packet->kind) {
    case CPX_PACKET_HELLO:
        takeHello(&in, &packet->hello);
        break;
    case CPX_PACKET_END:
        takeEnd(&in, ring, packet);
        break;
    case CPX_PACKET_REPORT:
        packet->request = cpxTakeVarint(&in);
        packet->notice.event = CPX_PEER_DESYNCED;
        takeText(&in, &packet->notice);
        break;
    case CPX_PACKET_CHUNK:
        packet->request = cpxTakeVarint(&in);
        takeChunk(&in, &packet->chunk);
        break;
    case CPX_PACKET_HOST_STATUS:
        takeTiming(&in, &packet->timing);
        takeHostStatus(&in, &packet->host, ring->players);
        takeStreams(&in, ring, packet);
        break;
    case CPX_PACKET_GUEST_STATUS:
        takeTiming(&in, &packet->timing);
        takeGuestStatus(&in, packet, ring->players);
        takeStreams(&in, ring, packet);
        break;
    default:
        return false;
    }
    return !in.hasFailed && !in.rest.size && packet->token != 0;
}
