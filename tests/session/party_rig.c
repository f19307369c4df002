#include "party_rig.h"

#include "../support/reading.h"

#include <stdio.h>

cpxFrame memberFrame(const Member *member) {
    return cpxWorldGetFrame(member->rig.world);
}

static MemberFrame *frameOf(Member *member, cpxFrame frame) {
    EXPECT(frame < PARTY_FRAMES, "the match is too long for its log");
    return &member->frames[frame];
}

static void playOne(Member *member, int player, MemberFrame *log) {
    cpxWorld *world = member->rig.world;
    MemberState *state = &member->state;
    uint8_t input[256];
    Keys keys;
    EXPECT_OK(cpxWorldGetInput(world, player, input, sizeof input));
    memcpy(&keys, input, sizeof keys);
    const bool isPresent = cpxWorldIsPlayerPresent(world, player);
    foldWord(&state->score, (uint64_t)((uint8_t)keys.push << 2 | keys.drops << 1 | isPresent));
    log->present |= (uint64_t)isPresent << player;
    cpBody **ball = &state->balls[player];
    if (isPresent && !*ball) *ball = addBall(member->rig, cpv(40 * player - 150, 25), 15);
    if (!isPresent && *ball) EXPECT_OK(cpxWorldDestroyBody(world, *ball));
    if (!isPresent) *ball = NULL;
    if (*ball) cpBodySetForce(*ball, cpv(3 * keys.push, 0));
    if (!keys.drops || memberFrame(member) % 8 != player % 8) return;
    if (state->crate) EXPECT_OK(cpxWorldDestroyBody(world, state->crate));
    state->crate = addCrate(member->rig, cpv((int)(cpxWorldRandom(world) % 300) - 150, 70));
    EXPECT_OK(cpxWorldEmitEvent(world, &player, sizeof player));
    log->sounds++;
}

static void preStep(cpxWorld *world, void *data) {
    Member *member = data;
    MemberFrame *log = frameOf(member, memberFrame(member));
    log->present = 0;
    log->sounds = 0;
    member->replayed += cpxWorldIsReplaying(world);
    for (int player = 0; player < member->party->players; player++) playOne(member, player, log);
    if (memberFrame(member) == member->cheatsAt) member->state.score++;
    if (memberFrame(member) == -member->cheatsAt) cpBodySetMoment(member->state.balls[0], 77);
}

static void postStep(cpxWorld *world, void *data) {
    Member *member = data;
    frameOf(member, memberFrame(member))->mark = cpxWorldGetHash(world) ^ member->state.score;
}

static void hear(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                 size_t size, void *data) {
    (void)world, (void)event, (void)size;
    MemberFrame *log = frameOf(data, frame);
    log->heard += (phase == CPX_EVENT_NEW) - (phase == CPX_EVENT_CANCELLED);
    log->confirmed += phase == CPX_EVENT_CONFIRMED;
}

static void describe(cpxArchive *archive, void *data) {
    Member *member = data;
    MemberState *state = &member->state;
    state->score = (uint64_t)cpxArchiveInt(archive, "score", (int64_t)state->score);
    state->crate = cpxArchiveBody(archive, "crate", state->crate);
    for (int i = 0; i < member->party->players; i++)
        state->balls[i] = cpxArchiveBody(archive, "ball", state->balls[i]);
}

static void hasNoName(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void refuseWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    ck_abort_msg("%s", message);
}

static Member *memberNew(Party *party) {
    Member *member = calloc(1, sizeof *member);
    EXPECT(member, "out of memory");
    member->party = party;
    member->speed = 1;
    member->rig = rigNew(4 * MEBIBYTE);
    cpxWorld *world = member->rig.world;
    EXPECT_OK(cpxHistorySetExactFrames(member->rig.history, 120));
    EXPECT_OK(cpxHistorySetTolerance(member->rig.history, 0, 0));
    EXPECT_OK(cpxWorldSetWarningFunc(world, refuseWarning, NULL));
    addFloor(member->rig);
    cpSpaceSetDamping(member->rig.space, 0.3F);
    for (int i = 0; i < party->scenery; i++) addCrate(member->rig, cpv(5000 + 40 * i, 15));
    if (party->saving != HAS_NO_ARCHIVE)
        EXPECT_OK(cpxWorldAddState(world, &member->state, sizeof member->state));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, preStep, member));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, postStep, member));
    EXPECT_OK(cpxWorldSetEventFunc(world, hear, member));
    if (party->saving != HAS_NO_ARCHIVE) EXPECT_OK(cpxWorldSetArchiveFunc(world, describe, member));
    if (party->saving == CANNOT_SAVE) cpxTimerEvery(world, 1, hasNoName, NULL);
    return member;
}

static void memberFree(Member *member) {
    rigFree(member->rig);
    free(member);
}

static void notePeer(cpxSession *session, cpxPeerEvent event, int peer, const char *message,
                     void *data) {
    Member *member = data;
    EXPECT((peer == 0) == (member->peer != 0), "peer %d heard of peer %d", member->peer, peer);
    member->events[event]++;
    (void)snprintf(member->messages[event], sizeof member->messages[event], "%s", message);
    if (member->peer == 0) return;
    if (event == CPX_PEER_JOINED) {
        member->isIn = true;
        member->checked = cpxSessionGetConfirmedFrame(session);
        member->joinedAt = memberFrame(member);
    }
    if (event == CPX_PEER_LEFT) member->isIn = false;
    if (event == CPX_PEER_DESYNCED) {
        member->isWrong = false;
        member->cheatsAt = 0;
        member->checked = cpxSessionGetConfirmedFrame(session);
    }
}

static void noteSent(int player, cpxFrame frame, const void *input, size_t size, void *data) {
    (void)size;
    const Member *member = data;
    if (member->isIn && frame < PARTY_FRAMES)
        memcpy(&member->party->sent[player][frame], input, sizeof(Keys));
}

static bool happens(Party *party, double chance) {
    return randomBetween(&party->random, 0, 1) < chance;
}

void memberSend(int peer, const void *packet, size_t size, void *data) {
    Member *member = data;
    Party *party = member->party;
    EXPECT(size <= PARTY_PACKET, "a packet has %d bytes", (int)size);
    member->bytesSent += size;
    member->packetsSent++;
    for (int copies = 1 + happens(party, party->repeats); copies > 0; copies--) {
        if (member->isCutOff || happens(party, party->loss)) continue;
        if (party->parcelCount == party->parcelRoom) {
            party->parcelRoom = 2 * party->parcelRoom + 16;
            Parcel *grown = realloc(party->parcels, party->parcelRoom * sizeof *grown);
            EXPECT(grown, "out of memory");
            party->parcels = grown;
        }
        Parcel *parcel = &party->parcels[party->parcelCount++];
        parcel->due = party->now + party->latency - randomBetween(&party->random, 0, party->jitter);
        parcel->from = member->peer;
        parcel->to = peer;
        parcel->size = size;
        memcpy(parcel->bytes, packet, size);
        parcel->isDamaged = happens(party, party->damage);
        if (parcel->isDamaged)
            parcel->bytes[randomBelow(&party->random, (int)size)] ^=
                (uint8_t)(1 + randomBelow(&party->random, 255));
    }
}

Party *partyNew(int players, uint64_t seed) {
    Party *party = calloc(1, sizeof *party);
    EXPECT(party, "out of memory");
    party->players = players;
    party->maxRollback = 8;
    party->delay = 2;
    party->inputSize = sizeof(Keys);
    party->random = seed;
    party->sent = calloc((size_t)players, sizeof *party->sent);
    EXPECT(party->sent, "out of memory");
    return party;
}

Member *partyAdd(Party *party, int peer, int player) {
    Member *member = party->members[peer] = memberNew(party);
    member->peer = peer;
    member->player = player;
    member->isIn = peer == 0;
    cpxSession *session = member->session =
        cpxSessionNew(member->rig.world, party->players, party->inputSize,
                      party->saving == HAS_NO_ARCHIVE ? 0 : party->maxRollback);
    EXPECT(session, "%s", cpxGetError());
    if (player != WATCHES)
        EXPECT_OK(cpxSessionAddLocalPlayer(session, player, party->delay, noteSent, member));
    EXPECT_OK(cpxSessionSetPeerFunc(session, notePeer, member));
    EXPECT_OK((peer ? cpxSessionJoin : cpxSessionHost)(session, memberSend, member));
    return member;
}

void partyRemove(Party *party, int peer) {
    if (party->members[peer]) memberFree(party->members[peer]);
    party->members[peer] = NULL;
}

static void checkConfirmed(Member *member) {
    Party *party = member->party;
    const cpxFrame confirmed = cpxSessionGetConfirmedFrame(member->session);
    if (member->cheatsAt && confirmed >= llabs(member->cheatsAt)) member->isWrong = true;
    for (; member->isIn && !member->isWrong && member->checked < confirmed; party->comparisons++) {
        const cpxFrame frame = ++member->checked;
        const MemberFrame *own = frameOf(member, frame);
        MemberFrame *truth = &party->truth[frame];
        if (!truth->mark) *truth = *own;
        EXPECT(own->mark == truth->mark, "peer %d differs in frame %d", member->peer, (int)frame);
        EXPECT(frame <= member->joinedAt ||
                   (own->heard == own->sounds && own->confirmed == own->sounds),
               "peer %d heard %d and confirmed %d of frame %d's %d sounds", member->peer,
               own->heard, own->confirmed, (int)frame, own->sounds);
    }
    const int depth = (int)(memberFrame(member) - confirmed);
    if (member->isIn && depth > member->deepest) member->deepest = depth;
}

static void setInput(const Member *member) {
    const uint64_t tick = (uint64_t)(member->party->now / DT);
    uint64_t state = (uint64_t)member->peer << 32 ^ tick / (uint64_t)(5 + member->player % 7);
    const uint64_t bits = nextRandom(&state);
    uint8_t input[256];
    memset(input, (uint8_t)tick, sizeof input);
    memcpy(input, &(Keys){(int8_t)((int)(bits % 201) - 100), bits >> 16 & 1}, sizeof(Keys));
    EXPECT_OK(cpxWorldSetInput(member->rig.world, member->player, input, member->party->inputSize));
}

static void deliver(Party *party) {
    size_t kept = 0;
    for (size_t i = 0; i < party->parcelCount; i++) {
        const Parcel *parcel = &party->parcels[i];
        const Member *member = party->members[parcel->to];
        if (parcel->due > party->now + 1e-9) {
            if (kept++ != i) party->parcels[kept - 1] = *parcel;
        } else if (member && !member->isCutOff) {
            const cpxStatus status =
                cpxSessionReceive(member->session, parcel->from, parcel->bytes, parcel->size);
            EXPECT(status == (parcel->isDamaged ? CPX_ERROR_FORMAT : CPX_OK), "status %d: %s",
                   (int)status, cpxGetError());
        }
    }
    party->parcelCount = kept;
}

void partyRun(Party *party, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        party->now += DT;
        deliver(party);
        for (int peer = 0; peer < PARTY_PEERS; peer++) {
            Member *member = party->members[peer];
            if (!member || member->speed == 0) continue;
            if (member->player != WATCHES) setInput(member);
            EXPECT_OK(party->usesStep ? cpxWorldStep(member->rig.world)
                                      : cpxWorldAdvance(member->rig.world, DT * member->speed));
            checkConfirmed(member);
        }
    }
}

int partyAwait(Party *party, const Member *member, cpxPeerEvent event, int count) {
    int ticks = 0;
    for (; member->events[event] < count; ticks++) {
        EXPECT(ticks < 700,
               "peer %d never heard event %d; it left with \"%s\", or was refused with \"%s\"",
               member->peer, (int)event, member->messages[CPX_PEER_LEFT],
               member->messages[CPX_PEER_REFUSED]);
        partyRun(party, 1);
    }
    return ticks;
}

void partyFree(Party *party) {
    for (int peer = 0; peer < PARTY_PEERS; peer++) partyRemove(party, peer);
    Member *twin = memberNew(party);
    for (cpxFrame frame = 1; frame < PARTY_FRAMES && party->truth[frame].mark; frame++) {
        for (int player = 0; player < party->players; player++)
            EXPECT_OK(
                cpxWorldSetInput(twin->rig.world, player, &party->sent[player][frame],
                                 party->truth[frame].present >> player & 1 ? sizeof(Keys) : 0));
        runSteps(twin->rig, 1);
        EXPECT(twin->frames[frame].mark == party->truth[frame].mark, "the twin differs in frame %d",
               (int)frame);
    }
    memberFree(twin);
    free(party->parcels);
    free(party->sent);
    free(party);
}
