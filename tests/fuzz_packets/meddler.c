// Sits on the line between a host and a guest, both in this process, and rewrites their packets as
// the fuzzer's bytes say, with right checksums. No step may fail, and no refusal change a session.
#include "../../chipmunk_ext/src/format/container.h"
#include "../../chipmunk_ext/src/session/packet.h"
#include "../support/arcade.h"

#include <stdio.h>

enum { HOST, GUEST, KINDS = CPX_PACKET_GUEST_STATUS + 1, MOST_TICKS = 120, HEAD_BYTES = 9 };

typedef struct Bytes {
    size_t size; ///< Without the checksum.
    uint8_t bytes[CPX_PACKET_BYTES];
} Bytes;

typedef struct End {
    Arcade *arcade;
    cpxSession *session;
    bool isCutOff;
    Bytes last[KINDS]; ///< The newest packet of each kind that it has sent.
} End;

static End ends[2];

static void insist(bool holds) {
    if (holds) return;
    (void)fprintf(stderr, "the last error was: %s\n", cpxGetError());
    abort();
}

static uint8_t takeByte(cpxCursor *in) {
    const cpxSlice taken = cpxTakeBytes(in, 1);
    return taken.size ? *taken.bytes : 0;
}

static uint64_t digestOf(const cpxSession *session) {
    const cpxInputRing *ring = &session->ring;
    const size_t players = (size_t)ring->players;
    return cpxChecksum((cpxSlice){(const uint8_t *)session,
                                  sizeof *session + players * sizeof *session->seats}) ^
           cpxChecksum((cpxSlice){ring->rows, ring->capacity * players * cpxRingCellSize(ring)});
}

/// The copy is just the packet's size, so that a read past its end is caught.
static void deliver(const End *to, int peer, const Bytes *packet) {
    if (!to->session) return;
    uint8_t *copy = malloc(packet->size + sizeof(uint64_t));
    insist(copy != NULL);
    memcpy(copy, packet->bytes, packet->size);
    cpxPutU64(copy + packet->size, cpxChecksum((cpxSlice){copy, packet->size}));
    const uint64_t before = digestOf(to->session);
    const cpxStatus status =
        cpxSessionReceive(to->session, peer, copy, packet->size + sizeof(uint64_t));
    insist(status == CPX_OK || (status == CPX_ERROR_FORMAT && digestOf(to->session) == before));
    free(copy);
}

static void pass(int peer, const void *packet, size_t size, void *data) {
    End *from = data;
    insist(size > HEAD_BYTES && size <= CPX_PACKET_BYTES && *(const uint8_t *)packet < KINDS);
    Bytes *last = &from->last[*(const uint8_t *)packet];
    last->size = size - sizeof(uint64_t);
    memcpy(last->bytes, packet, last->size);
    if (!from->isCutOff && peer <= 1) deliver(&ends[peer], 1 - peer, last);
}

static void start(int side, uint8_t plan) {
    End *end = &ends[side];
    end->arcade = arcadeNew((size_t)1 << 20, true);
    // With no archive function it cannot be saved, and is joined by input.
    if (plan & 1) insist(cpxWorldSetArchiveFunc(end->arcade->world, NULL, NULL) == CPX_OK);
    end->session = cpxSessionNew(end->arcade->world, 3, 2, plan >> (1 + 2 * side) & 3);
    insist(end->session && cpxSessionSetTimeout(end->session, plan >> 6) == CPX_OK);
    insist(cpxSessionAddLocalPlayer(end->session, side, 1, NULL, NULL) == CPX_OK);
    insist((side == HOST ? cpxSessionHost : cpxSessionJoin)(end->session, pass, end) == CPX_OK);
}

static void tick(uint8_t keys, double seconds) {
    for (int side = HOST; side <= GUEST; side++) {
        cpxWorld *world = ends[side].arcade->world;
        insist(cpxWorldSetInput(world, side, &keys, 1) == CPX_OK);
        insist(cpxWorldAdvance(world, seconds) == CPX_OK);
    }
}

/// Starts from a real packet, or at least the real token, so that most get past the first checks.
static void forge(cpxCursor *in, int side) {
    const uint8_t how = takeByte(in);
    const int kind = 1 + how % (KINDS - 1);
    Bytes packet = ends[side].last[kind];
    if (!packet.size) {
        packet = ends[GUEST].last[CPX_PACKET_HELLO];
        packet.bytes[0] = (uint8_t)kind;
        packet.size = HEAD_BYTES;
    }
    // A status is ignored unless its sequence is a new one.
    if (kind >= CPX_PACKET_HOST_STATUS && packet.bytes[HEAD_BYTES] < 120)
        packet.bytes[HEAD_BYTES] += 2;
    for (int edits = takeByte(in) % 4; edits > 0; edits--) {
        const uint8_t where = takeByte(in);
        const size_t at = where / 4 % (packet.size + 1);
        const cpxSlice bytes = cpxTakeBytes(in, where % 2 ? 1 : takeByte(in) % 24);
        if (packet.size + bytes.size > CPX_PACKET_BYTES - sizeof(uint64_t)) break;
        if (where % 4 == 0)
            memmove(packet.bytes + at + bytes.size, packet.bytes + at, packet.size - at);
        if (bytes.size) memcpy(packet.bytes + at, bytes.bytes, bytes.size);
        if (where % 4 == 0) packet.size += bytes.size;
        if (where % 4 == 2) packet.size = at + bytes.size;
    }
    deliver(&ends[1 - side], side == HOST ? 0 : 1 + how / 128, &packet);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    cpxCursor in = {{bytes, size}, false};
    const uint8_t plan = takeByte(&in);
    memset(ends, 0, sizeof ends);
    start(HOST, plan);
    start(GUEST, plan);
    for (int ticks = 0; in.rest.size && ticks < MOST_TICKS;) {
        const uint8_t action = takeByte(&in);
        if (action % 8 < 2) {
            for (int i = 0; i <= action / 32; i++, ticks++)
                tick(action, action % 8 ? 0.1 : 1.0 / 60);
        } else if (action == 2) {
            insist(cpxSessionJoin(ends[GUEST].session, pass, &ends[GUEST]) == CPX_OK);
        } else if (action % 32 == 3) {
            ends[action / 32 % 2].isCutOff = action / 64 % 2;
        } else if (action % 32 == 4) {
            ends[GUEST].arcade->wind = action >> 5; // A desync.
        } else {
            forge(&in, action % 2);
        }
    }
    tick(0, 1.0 / 60);
    for (int side = HOST; side <= GUEST; side++) {
        ends[side].session = NULL;
        arcadeFree(ends[side].arcade);
    }
    return 0;
}
