// What a host makes of a guest that breaks the rules, and a guest of such a host.
#include "../../chipmunk_ext/src/format/container.h"
#include "../../chipmunk_ext/src/session/packet.h"
#include "party_rig.h"

enum { PLAYERS = 3, STRANGER = 2 };

static cpxStatus forge(const Member *to, int from, const cpxPacket *packet, cpxSlice streams) {
    uint8_t bytes[PARTY_PACKET], *end = cpxPutPacket(bytes, packet, PLAYERS);
    if (streams.size) end = (uint8_t *)memcpy(end, streams.bytes, streams.size) + streams.size;
    end = cpxPutU64(end, cpxChecksum((cpxSlice){bytes, (size_t)(end - bytes)}));
    return cpxSessionReceive(to->session, from, bytes, (size_t)(end - bytes));
}

/// The newest packet of that kind on its way between the host and `peer`.
static cpxPacket overhear(const Party *party, int peer, cpxPacketKind kind) {
    for (size_t i = party->parcelCount; i-- > 0;) {
        const Parcel *parcel = &party->parcels[i];
        cpxPacket packet;
        if (parcel->from + parcel->to != peer || parcel->bytes[0] != kind) continue;
        ck_assert(cpxReadPacket((cpxSlice){parcel->bytes, parcel->size},
                                &party->members[0]->session->ring, &packet));
        return packet;
    }
    ck_abort_msg("no such packet is on its way");
}

static Party *trioNew(void) {
    Party *party = partyNew(PLAYERS, 1);
    for (int peer = 0; peer < PLAYERS; peer++) partyAdd(party, peer, peer);
    partyRun(party, 60);
    ck_assert(party->truth[50].present == 7);
    return party;
}

LOOP_TEST(anotherBuildIsRefused, 3) {
    static const char *const words[] = {"version 7 of chipmunk_ext", "computes differently",
                                        "time step of 0.5"};
    Party *party = partyNew(PLAYERS, 1);
    const Member *host = partyAdd(party, 0, 0), *guest = partyAdd(party, 1, 1);
    partyRun(party, 1);
    cpxPacket hello = overhear(party, 1, CPX_PACKET_HELLO);
    party->parcelCount = 0;
    if (run == 0) hello.hello.version = 7;
    if (run == 1) hello.hello.fingerprint++;
    if (run == 2) hello.hello.dt = 0.5;
    EXPECT_OK(forge(host, 1, &hello, (cpxSlice){0}));
    partyAwait(party, guest, CPX_PEER_REFUSED, 1);
    EXPECT_TOLD(guest, CPX_PEER_REFUSED, words[run]);
    EXPECT_TOLD(host, CPX_PEER_REFUSED, "another build");
    partyFree(party);
}

TEST(aGuestGivesInputOnlyForItsOwnSeatsAndOnlyOnce) {
    Party *party = trioNew();
    const Member *host = party->members[0];
    const cpxPacket status = overhear(party, STRANGER, CPX_PACKET_GUEST_STATUS);
    const uint8_t next = (uint8_t)(cpxSessionGetInputFrame(host->session, STRANGER) + 1);
    const struct {
        uint8_t bytes[12];
        size_t size;
        const char *words;
    } lies[] = {
        {{0, next, 3, 9, 1, 0}, 6, "does not hold"},
        {{1, next, 3, 9, 1, 0}, 6, "does not hold"},
        {{STRANGER, next, 3, 9, 1, 0, 1, next, 3, 9, 1, 0}, 12, "does not hold"},
        {{STRANGER, next, 2, 0}, 4, "does not hold"},
        {{STRANGER, 1, 3, 9, 1, 0}, 6, "does not hold"},
        {{STRANGER, (uint8_t)(next - 9), 41, 127, 1, 0}, 6, "contradicts"},
        {{PLAYERS, next, 3, 9, 1, 0}, 6, "damaged"},
        {{STRANGER, next, 0xFF, 0x7F, 9, 1, 0}, 7, "damaged"},
        {{STRANGER, next, 3, 9}, 4, "damaged"},
    };
    for (size_t i = 0; i < sizeof lies / sizeof *lies; i++) {
        EXPECT_REFUSAL(forge(host, STRANGER, &status, (cpxSlice){lies[i].bytes, lies[i].size}),
                       CPX_ERROR_FORMAT, lies[i].words);
        ck_assert_int_eq(cpxSessionGetInputFrame(host->session, STRANGER), next - 1);
    }
    const cpxPacket echo = overhear(party, STRANGER, CPX_PACKET_HOST_STATUS);
    EXPECT_REFUSAL(forge(host, STRANGER, &echo, (cpxSlice){0}), CPX_ERROR_FORMAT, "only a host");

    // Another peer's token gets it nothing.
    cpxPacket end = {CPX_PACKET_END, status.token, .notice = {CPX_PEER_LEFT, ""}};
    EXPECT_OK(forge(host, 1, &end, (cpxSlice){0}));
    partyRun(party, 30);
    ck_assert(party->truth[85].present == 7);
    partyFree(party);
}

/// It goes on talking, and gives a frame of input each second, or none.
LOOP_TEST(aGuestThatHoldsTheMatchIsPutOutAndNobodyElseIs, 2) {
    Party *party = trioNew();
    Member *host = party->members[0], *stranger = party->members[STRANGER];
    cpxPacket status = overhear(party, STRANGER, CPX_PACKET_GUEST_STATUS);
    partyRun(party, 1);
    stranger->speed = 0;
    partyRun(party, 1);
    for (int tick = 0; !host->events[CPX_PEER_LEFT]; tick++) {
        ck_assert_int_lt(tick, 600);
        const cpxFrame next = cpxSessionGetInputFrame(host->session, STRANGER) + 1;
        const uint8_t drip[] = {STRANGER, (uint8_t)next, 3, 0, 0, 0};
        status.timing.sequence += 9;
        EXPECT_OK(forge(host, STRANGER, &status,
                        (cpxSlice){drip, run && tick % 60 == 0 ? sizeof drip : 0}));
        partyRun(party, 1);
    }
    EXPECT_TOLD(host, CPX_PEER_LEFT, "peer 2 has left: the match waited too long");
    const cpxFrame held = memberFrame(host);
    partyRun(party, 60);
    ck_assert(party->truth[held + 50].present == 3 && host->events[CPX_PEER_LEFT] == 1);
    partyFree(party);
}

TEST(aGuestThatNeverComesInCannotKeepASeat) {
    Party *party = partyNew(PLAYERS, 1);
    const Member *host = partyAdd(party, 0, 0);
    Member *stranger = partyAdd(party, STRANGER, 1);
    partyRun(party, 1);
    const cpxPacket hello = overhear(party, STRANGER, CPX_PACKET_HELLO);
    stranger->speed = 0;
    for (int tick = 0; tick < 400; tick++) {
        EXPECT_OK(forge(host, STRANGER, &hello, (cpxSlice){0}));
        if (tick == 10 || tick == 320) partyAdd(party, tick / 10 + 2, 1);
        partyRun(party, 1);
    }
    ck_assert_int_eq(host->events[CPX_PEER_REFUSED], 1);
    ck_assert_int_eq(cpxSessionGetPlayerPeer(host->session, 1), 34);
    partyFree(party);
}

/// The newcomer is another build, or also wants the host's seat.
LOOP_TEST(aSlowGuestDoesNotGiveWayToOneThatIsRefused, 2) {
    Party *party = partyNew(PLAYERS, 1);
    const Member *host = partyAdd(party, 0, 0);
    Member *slow = partyAdd(party, 1, 1);
    EXPECT_OK(cpxSessionSetTimeout(host->session, 0.2));
    partyRun(party, 1);
    const cpxPacket hello = overhear(party, 1, CPX_PACKET_HELLO);
    slow->speed = 0;
    cpxPacket other = hello;
    if (run == 0) other.hello.fingerprint++;
    if (run == 1) other.hello.seats |= 1;
    for (int tick = 0; tick < 30; tick++) {
        EXPECT_OK(forge(host, 1, &hello, (cpxSlice){0}));
        if (tick == 25) EXPECT_OK(forge(host, STRANGER, &other, (cpxSlice){0}));
        partyRun(party, 1);
    }
    ck_assert_int_eq(host->events[CPX_PEER_REFUSED], 1);
    slow->speed = 1;
    partyAwait(party, slow, CPX_PEER_JOINED, 1);
    partyFree(party);
}

TEST(aGuestThatAsksForSavesWithoutEndGetsOneASecond) {
    Party *party = trioNew();
    const Member *host = party->members[0];
    uint64_t served = 0;
    int saves = 0;
    for (uint64_t tick = 0; tick < 180; tick++) {
        cpxPacket status = overhear(party, STRANGER, CPX_PACKET_GUEST_STATUS);
        status.request = 2 + tick;
        status.guest.chunks = (cpxChunksHad){0};
        EXPECT_OK(forge(host, STRANGER, &status, (cpxSlice){0}));
        partyRun(party, 1);
        for (size_t i = 0; i < party->parcelCount; i++) {
            if (party->parcels[i].bytes[0] != CPX_PACKET_CHUNK) continue;
            const uint64_t request = overhear(party, STRANGER, CPX_PACKET_CHUNK).request;
            saves += request != served;
            served = request;
        }
    }
    ck_assert_int_eq(saves, 3);
    partyFree(party);
}

TEST(aGuestsWordsAreMadeSafeToPrint) {
    Party *party = trioNew();
    const Member *host = party->members[0];
    const cpxPacket end = {CPX_PACKET_END, overhear(party, 1, CPX_PACKET_GUEST_STATUS).token,
                           .notice = {CPX_PEER_DESYNCED, "\033[2J%s\n"}};
    EXPECT_OK(forge(host, 1, &end, (cpxSlice){0}));
    partyRun(party, 1);
    ck_assert_str_eq(host->messages[CPX_PEER_DESYNCED], "?[2J%s?");
    ck_assert_int_eq(host->events[CPX_PEER_LEFT], 1);
    partyFree(party);
}

LOOP_TEST(aGuestChecksTheHostsWorldAsItWouldAFile, 2) {
    Party *party = partyNew(PLAYERS, 1);
    partyAdd(party, 0, 0);
    const Member *guest = partyAdd(party, 1, 1);
    const uint64_t hash = cpxWorldGetHash(guest->rig.world);
    partyRun(party, 4);
    cpxPacket chunk = overhear(party, 1, CPX_PACKET_CHUNK);
    uint8_t bytes[CPX_CHUNK_BYTES];
    memcpy(bytes, chunk.chunk.bytes.bytes, chunk.chunk.bytes.size);
    bytes[chunk.chunk.bytes.size - (run ? 1 : 2)]++;
    chunk.chunk.bytes.bytes = bytes;
    EXPECT_OK(forge(guest, 0, &chunk, (cpxSlice){0}));
    partyAwait(party, party->members[0], CPX_PEER_REFUSED, 1);
    EXPECT_TOLD(guest, CPX_PEER_REFUSED, run ? "malformed" : "cannot load the host's world");
    ck_assert(cpxWorldGetHash(guest->rig.world) == hash);
    partyFree(party);
}

// The host keeps 16 MiB of input, which here is 1,016 frames.
TEST(inputIsKeptUpToItsLimitAndNoFurther) {
    Party *party = partyNew(PARTY_PEERS, 1);
    party->inputSize = 256;
    party->saving = CANNOT_SAVE;
    Member *host = partyAdd(party, 0, WATCHES);
    Member *laggard = partyAdd(party, 1, WATCHES);
    EXPECT_OK(cpxSessionSetTimeout(host->session, 0));
    partyAwait(party, laggard, CPX_PEER_JOINED, 1);
    laggard->speed = 0;
    laggard->isCutOff = true;
    partyRun(party, 1020);
    partyAwait(party, partyAdd(party, 2, WATCHES), CPX_PEER_REFUSED, 1);
    EXPECT_TOLD(host, CPX_PEER_REFUSED, "past the 1016 frames that can be joined by input");
    partyRun(party, 1030);
    EXPECT_TOLD(host, CPX_PEER_LEFT, "too far behind");
    ck_assert_int_ge(host->session->ring.first, memberFrame(host) - CPX_OLDEST_INPUT);
    partyFree(party);
}
