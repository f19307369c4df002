#include "peer_rig.h"

#include "../support/reading.h"

typedef struct Sound {
    uint64_t a, b;
} Sound;

FrameLog *peerLog(Peer *peer, cpxFrame frame) {
    return &peer->log[frame % PEER_FRAMES];
}

cpxFrame peerFrame(const Peer *peer) {
    return cpxWorldGetFrame(peer->rig.world);
}

static uint64_t digestOf(const Sound *sound) {
    uint64_t digest = 1;
    foldWord(&digest, sound->a);
    foldWord(&digest, sound->b);
    return digest;
}

static void emit(Peer *peer, Sound sound) {
    peerLog(peer, peerFrame(peer))->emitted += digestOf(&sound);
    EXPECT_OK(cpxWorldEmitEvent(peer->rig.world, &sound, sizeof sound));
}

static uint64_t idOf(const Peer *peer, cpShape *shape) {
    return cpxWorldGetObjectId(peer->rig.world,
                               (cpxObject){.kind = CPX_OBJECT_BODY, .body = cpShapeGetBody(shape)});
}

static cpBool bump(cpArbiter *arbiter, cpSpace *space, cpDataPointer peer) {
    (void)space;
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    emit(peer, (Sound){idOf(peer, a), idOf(peer, b)});
    return cpTrue;
}

static cpBody *solid(cpBody *body) {
    cpShapeSetCollisionType(shapeOf(body), 1);
    return body;
}

static void dropCrate(Peer *peer) {
    cpBody **crate = &peer->state.crates[peer->state.dropped++ % PEER_CRATES];
    if (*crate) EXPECT_OK(cpxWorldDestroyBody(peer->rig.world, *crate));
    *crate =
        solid(addCrate(peer->rig, cpv((int)(cpxWorldRandom(peer->rig.world) % 300) - 150, 70)));
    emit(peer, (Sound){0, 0});
}

static void turnBelt(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    const Peer *peer = data;
    EXPECT_OK(cpxConveyorSetSpeed(peer->state.belt, (int)(cpxWorldRandom(world) % 200) - 100));
}

static void preStep(cpxWorld *world, void *data) {
    Peer *peer = data;
    FrameLog *log = peerLog(peer, peerFrame(peer));
    log->emitted = 0;
    peer->replayedSteps += cpxWorldIsReplaying(world);
    for (int player = 0; player < peer->players; player++) {
        Pad *pad = &log->pads[player];
        EXPECT_OK(cpxWorldGetInput(world, player, pad, sizeof *pad));
        foldWord(&peer->state.score, (uint8_t)pad->push | pad->drops << 8 | pad->spare << 16);
        cpBodySetForce(peer->state.balls[player], cpv(6 * pad->push, 0));
        if (pad->drops && peerFrame(peer) % 4 == 0) dropCrate(peer);
    }
    if (peerFrame(peer) == peer->cheatsAt) peer->state.score++;
    if (peerFrame(peer) == -peer->cheatsAt) cpBodySetAngularVelocity(peer->state.balls[1], 3);
}

static void postStep(cpxWorld *world, void *data) {
    Peer *peer = data;
    peerLog(peer, peerFrame(peer))->mark = cpxWorldGetHash(world) ^ peer->state.score;
}

static void hear(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                 size_t size, void *data) {
    (void)world;
    Peer *peer = data;
    FrameLog *log = peerLog(peer, frame);
    EXPECT(size == sizeof(Sound), "an event has %d bytes", (int)size);
    peer->phases[phase]++;
    if (phase == CPX_EVENT_NEW) log->heard += digestOf(event);
    if (phase == CPX_EVENT_CANCELLED) log->heard -= digestOf(event);
    if (phase == CPX_EVENT_CONFIRMED) log->confirmed += digestOf(event);
    if (peer->session)
        EXPECT((phase == CPX_EVENT_CONFIRMED) ==
                   (frame <= cpxSessionGetConfirmedFrame(peer->session)),
               "phase %d came for frame %d", (int)phase, (int)frame);
}

static void noteObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)event, (void)object;
    ((Peer *)data)->objectEvents++;
}

static void describe(cpxArchive *archive, void *data) {
    PeerState *state = &((Peer *)data)->state;
    cpxArchiveAddress(archive, "peer", data, sizeof(Peer));
    state->score = (uint64_t)cpxArchiveInt(archive, "score", (int64_t)state->score);
    state->dropped = cpxArchiveInt(archive, "dropped", state->dropped);
    state->belt = cpxArchiveConveyor(archive, "belt", state->belt);
    for (int i = 0; i < PEER_PLAYERS; i++)
        state->balls[i] = cpxArchiveBody(archive, "ball", state->balls[i]);
    for (int i = 0; i < PEER_CRATES; i++)
        state->crates[i] = cpxArchiveBody(archive, "crate", state->crates[i]);
}

static void build(Peer *peer) {
    const Rig rig = peer->rig;
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    addFloor(rig);
    for (int side = -1; side <= 1; side += 2) {
        cpxWorldAddShape(rig.world,
                         cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space), cpv(250 * side, 0),
                                           cpv(250 * side, 900), 30));
    }
    peer->state.belt = cpxConveyorNew(rig.world, cpv(-80, 0), cpv(80, 0), 6);
    for (int i = 0; i < peer->players; i++)
        peer->state.balls[i] = solid(addBall(rig, cpv(45 * i - 160, 25), 15));
    cpxTimerEvery(rig.world, 0.4, turnBelt, peer);
}

Peer *peerNew(int players, size_t budget, bool isBuilt) {
    Peer *peer = calloc(1, sizeof *peer);
    EXPECT(peer, "out of memory");
    peer->rig = rigNew(budget);
    peer->players = players;
    cpxWorld *world = peer->rig.world;
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(peer->rig.space, 1, 1);
    handler->beginFunc = bump;
    handler->userData = peer;
    EXPECT_OK(cpxWorldAddState(world, &peer->state, sizeof peer->state));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, preStep, peer));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, postStep, peer));
    EXPECT_OK(cpxWorldSetEventFunc(world, hear, peer));
    EXPECT_OK(cpxWorldSetObjectFunc(world, noteObject, peer));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describe, peer));
    EXPECT_OK(cpxWorldNameFuncAs(world, "turnBelt", (cpxAnyFunc)turnBelt, CPX_ROLE_TIMER));
    if (isBuilt) build(peer);
    return peer;
}

void peerJoin(Peer *peer, int maxRollback) {
    peer->session = cpxSessionNew(peer->rig.world, peer->players, sizeof(Pad), maxRollback);
    EXPECT(peer->session, "%s", cpxGetError());
}

Peer *spectatorNew(int maxRollback) {
    Peer *peer = peerNew(2, 8 * MEBIBYTE, true);
    peerJoin(peer, maxRollback);
    return peer;
}

void peerFree(Peer *peer) {
    rigFree(peer->rig);
    free(peer);
}

Pad padFor(uint64_t seed, int player, cpxFrame frame) {
    uint64_t state = seed << 40 ^ (uint64_t)player << 32 ^ (uint64_t)(frame / (5 + 2 * player));
    const uint64_t bits = nextRandom(&state);
    return (Pad){(int8_t)((int)(bits % 201) - 100), (bits >> 16) % 3 == 0,
                 (uint8_t)(bits >> 32 | 1)};
}

void peerFeed(const Peer *peer, int player, cpxFrame first, cpxFrame last) {
    for (cpxFrame frame = first; frame <= last; frame++) {
        const Pad pad = padFor(1, player, frame);
        EXPECT_OK(cpxSessionAddInput(peer->session, player, frame, &pad));
    }
}
