// What a host and its guests do for the game: joins, leaves, refusals, repairs, pacing and ping.
#include "../../chipmunk_ext/src/session/session.h"
#include "../support/allocator.h"
#include "../support/arcade.h"
#include "party_rig.h"

#include <stdio.h>

/// A host who plays 0, and a guest who has just been given 1 of 3.
static Party *pairNew(Saving saving, double latency) {
    Party *party = partyNew(3, 1);
    party->saving = saving;
    party->latency = latency;
    partyAdd(party, 0, 0);
    partyAwait(party, partyAdd(party, 1, 1), CPX_PEER_JOINED, 1);
    partyRun(party, 40);
    ck_assert(cpxWorldIsPlayerPresent(party->members[0]->rig.world, 1));
    return party;
}

LOOP_TEST(aLateGuestHoldsThenCatchesUpAndIsSeatedAtOneFrameForAll, 3) {
    Party *party = partyNew(3, 1);
    party->saving = (Saving)run;
    party->latency = 0.05;
    party->scenery = 30;
    party->delay = 5;
    const Member *host = partyAdd(party, 0, 0);
    partyRun(party, 300);
    ck_assert_int_eq(memberFrame(host), 300);
    const Member *guest = partyAdd(party, 5, 2), *spectator = partyAdd(party, 63, WATCHES);
    partyRun(party, 6);
    ck_assert_int_eq(memberFrame(guest), 0);
    ck_assert_int_eq(cpxSessionGetPlayerPeer(host->session, 2), -1);
    ck_assert_int_lt(partyAwait(party, guest, CPX_PEER_JOINED, 1), 60);
    partyRun(party, 60);
    EXPECT(memberFrame(host) == lround(party->now / DT), "the join held the host");
    EXPECT_TOLD(guest, CPX_PEER_JOINED, "peer 5 has joined, and plays from frame 3");
    EXPECT_TOLD(spectator, CPX_PEER_JOINED, "to watch");
    ck_assert_int_eq(host->events[CPX_PEER_JOINED], 2);
    ck_assert(guest->frames[guest->checked].present == 5);
    EXPECT((guest->frames[100].mark != 0) == (run != SAVES), "it came in the other way");
    for (cpxFrame frame = 1; frame <= 300; frame++) ck_assert_int_eq(guest->frames[frame].heard, 0);
    for (int player = 0; player < 3; player++)
        ck_assert_int_eq(cpxSessionGetPlayerPeer(spectator->session, player),
                         ((int[]){0, -1, 5})[player]);
    partyFree(party);
}

LOOP_TEST(aGuestThatLeavesIsAbsentAndItsSeatIsFree, 3) {
    Party *party = pairNew(SAVES, 0.05);
    Member *host = party->members[0], *guest = party->members[1];
    if (run == 0) partyRemove(party, 1);
    if (run == 1) guest->isCutOff = true;
    if (run == 2) EXPECT_OK(cpxSessionDropPeer(host->session, 1));
    const int ticks = partyAwait(party, host, CPX_PEER_LEFT, 1);
    EXPECT(run == 1 ? ticks > 300 && ticks < 310 : ticks < 5, "it took %d ticks", ticks);
    EXPECT_TOLD(host, CPX_PEER_LEFT, ((const char *[]){"has left", "silent", "put it out"})[run]);
    ck_assert(cpxSessionGetPlayerPeer(host->session, 1) == -1 &&
              cpxSessionGetPing(host->session, 1) == -1);
    partyRun(party, 20);
    ck_assert(!cpxWorldIsPlayerPresent(host->rig.world, 1));
    if (run > 0) {
        ck_assert_int_eq(guest->events[CPX_PEER_LEFT], 1);
        const cpxFrame alone = memberFrame(guest);
        partyRun(party, 20);
        ck_assert_int_eq(cpxSessionGetConfirmedFrame(guest->session), alone + 20);
        ck_assert(guest->frames[alone + 20].present == 2);
    }
    partyAwait(party, partyAdd(party, 2, 1), CPX_PEER_JOINED, 1);
    partyRun(party, 40);
    ck_assert(cpxWorldIsPlayerPresent(host->rig.world, 1));
    partyFree(party);
}

/// With 30% of packets lost, fewer than one goodbye in 10,000 then is.
TEST(aGuestsGoodbyeOutlastsSevenLosses) {
    Party *party = pairNew(SAVES, 0.05);
    party->parcelCount = 0;
    partyRemove(party, 1);
    ck_assert_uint_gt(party->parcelCount, 7);
    party->parcels[0] = party->parcels[7];
    party->parcelCount = 1;
    ck_assert_int_lt(partyAwait(party, party->members[0], CPX_PEER_LEFT, 1), 5);
    partyFree(party);
}

LOOP_TEST(aGuestThatPlayedOnAloneCanComeBack, 2) {
    Party *party = pairNew((Saving)run, 0.02);
    Member *guest = party->members[1];
    EXPECT_OK(cpxSessionDropPeer(party->members[0]->session, 1));
    partyRun(party, 60);
    memset(guest->frames, 0, sizeof guest->frames);
    cpxWarner *warner = &guest->rig.world->warner;
    *warner = (cpxWarner){0}; // The default, which prints.
    EXPECT_OK(cpxSessionJoin(guest->session, memberSend, guest));
    partyAwait(party, guest, CPX_PEER_JOINED, 2);
    ck_assert_uint_eq(warner->printedCount, 0);
    partyRun(party, 40);
    ck_assert(guest->frames[guest->checked].present == 3);
    partyFree(party);
}

/// The second host has another start, so the guest is back at its own when it is refused.
TEST(aGuestThatIsRefusedAsItComesBackCanStillPlayAlone) {
    Party *party = pairNew(CANNOT_SAVE, 0.02);
    Member *guest = party->members[1];
    partyRun(party, CPX_OLDEST_INPUT + 20);
    partyRemove(party, 0);
    partyAwait(party, guest, CPX_PEER_LEFT, 1);
    party->scenery = 1;
    partyAdd(party, 0, 0)->isIn = false; // Its frames are of another match.
    party->scenery = 0;
    EXPECT_OK(cpxSessionJoin(guest->session, memberSend, guest));
    partyAwait(party, guest, CPX_PEER_REFUSED, 1);
    partyRun(party, 10);
    ck_assert_int_eq(memberFrame(guest), 0);

    partyRemove(party, 0);
    EXPECT_OK(cpxSessionSetTimeout(guest->session, 0.2));
    EXPECT_OK(cpxSessionJoin(guest->session, memberSend, guest));
    partyAwait(party, guest, CPX_PEER_LEFT, 2);
    partyRun(party, 20);
    ck_assert_int_eq(memberFrame(guest), 21);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(guest->session), 21);
    partyFree(party);
}

TEST(aGuestThatIsLeftAloneAsItCatchesUpHearsItsEvents) {
    Party *party = partyNew(3, 1);
    party->saving = CANNOT_SAVE;
    partyAdd(party, 0, 0);
    partyRun(party, 400);
    const Member *guest = partyAdd(party, 1, 1);
    for (int tick = 0; tick < 20 && !memberFrame(guest); tick++) partyRun(party, 1);
    partyRemove(party, 0);
    partyAwait(party, guest, CPX_PEER_LEFT, 1);
    const cpxFrame left = memberFrame(guest);
    ck_assert(left > 0 && left < 200);
    partyRun(party, 100);
    int sounds = 0;
    for (cpxFrame frame = left + 1; frame <= left + 100; frame++) {
        sounds += guest->frames[frame].sounds;
        ck_assert_int_eq(guest->frames[frame].heard, guest->frames[frame].sounds);
    }
    ck_assert_int_gt(sounds, 0);
    partyFree(party);
}

/// Freeing the session confirms the input that has just come, so the guests must have it too. In
/// the second run, the goodbye overtakes it.
LOOP_TEST(aHostThatLeavesPassesOnAllThatItConfirmed, 2) {
    Party *party = partyNew(2, 1);
    party->latency = 0.08;
    Member *host = partyAdd(party, 0, WATCHES), *watcher = partyAdd(party, 2, WATCHES);
    partyAwait(party, partyAdd(party, 1, 1), CPX_PEER_JOINED, 1);
    partyRun(party, 60);
    const cpxFrame passedOn = cpxSessionGetInputFrame(host->session, 1);
    for (size_t i = 0; i < party->parcelCount; i++) {
        const Parcel *parcel = &party->parcels[i];
        if (parcel->to == 0)
            EXPECT_OK(cpxSessionReceive(host->session, parcel->from, parcel->bytes, parcel->size));
    }
    const cpxFrame last = cpxSessionGetInputFrame(host->session, 1);
    ck_assert_int_gt(last, passedOn);
    party->parcelCount = 0;
    partyRemove(party, 0);
    for (size_t i = 0, j = party->parcelCount - 1; run && i < j; i++, j--) {
        const Parcel first = party->parcels[i];
        party->parcels[i] = party->parcels[j];
        party->parcels[j] = first;
    }
    partyAwait(party, watcher, CPX_PEER_LEFT, 1);
    partyRun(party, 20);
    ck_assert(watcher->frames[last].present == 2 && watcher->frames[last + 1].present == 0);
    partyFree(party);
}

/// Only the goodbye's last packet gets through; or it takes several, which come one at a time.
LOOP_TEST(aHostsGoodbyeBringsItsLastInput, 2) {
    Party *party = partyNew(2, 1);
    if (run) party->inputSize = 256;
    Member *host = partyAdd(party, 0, 0), *watcher = partyAdd(party, 1, WATCHES);
    partyAwait(party, watcher, CPX_PEER_JOINED, 1);
    watcher->isCutOff = true;
    partyRun(party, 20);
    watcher->isCutOff = false;
    const cpxFrame last = cpxSessionGetInputFrame(host->session, 0);
    party->parcelCount = 0;
    partyRemove(party, 0);
    for (size_t i = 0; i < party->parcelCount; i++) party->parcels[i].due += DT * (double)i;
    if (!run) {
        party->parcels[0] = party->parcels[party->parcelCount - 1];
        party->parcelCount = 1;
    }
    ck_assert_int_lt(partyAwait(party, watcher, CPX_PEER_LEFT, 1), 12);
    partyRun(party, 40);
    ck_assert(watcher->frames[last].present == 1 && watcher->frames[last + 1].present == 0);
    partyFree(party);
}

TEST(aGuestWaitsOnlyBrieflyForTheRestOfAGoodbye) {
    Party *party = partyNew(2, 1);
    party->inputSize = 256;
    partyAdd(party, 0, 0);
    Member *watcher = partyAdd(party, 1, WATCHES);
    partyAwait(party, watcher, CPX_PEER_JOINED, 1);
    watcher->isCutOff = true;
    partyRun(party, 20);
    watcher->isCutOff = false;
    party->parcelCount = 0;
    partyRemove(party, 0);
    party->parcelCount = 1;
    const int ticks = partyAwait(party, watcher, CPX_PEER_LEFT, 1);
    EXPECT(ticks >= 30 && ticks < 35, "it took %d ticks", ticks);
    EXPECT_TOLD(watcher, CPX_PEER_LEFT, "the host has left");
    partyFree(party);
}

/// The host is silent, or is paused and still answers.
LOOP_TEST(aGuestWithEverySeatHoldsForItsHost, 2) {
    Party *party = partyNew(1, 1);
    party->latency = 0.1;
    Member *host = partyAdd(party, 0, WATCHES), *guest = partyAdd(party, 1, 0);
    EXPECT_OK(cpxSessionSetTimeout(guest->session, 0));
    partyRun(party, 100);
    const cpxFrame stopped = memberFrame(host);
    host->speed = run ? 1e-6 : 0;
    partyRun(party, 400);
    ck_assert_int_le(memberFrame(guest), stopped + party->maxRollback + 121);
    host->speed = 1;
    partyRun(party, 300);
    ck_assert(guest->checked > stopped + 250 && host->events[CPX_PEER_LEFT] == 0);
    partyFree(party);
}

LOOP_TEST(aSlowGuestIsPutOutAndNobodyElseIs, 2) {
    Party *party = pairNew(SAVES, 0.02);
    Member *host = party->members[0];
    partyAwait(party, partyAdd(party, 2, 2), CPX_PEER_JOINED, 1);
    EXPECT_OK(cpxSessionSetTimeout(host->session, 2));
    party->members[1]->speed = run ? 0.12 : 0.04; // It makes up to five frames for each one due.
    partyAwait(party, host, CPX_PEER_LEFT, 1);
    EXPECT_TOLD(host, CPX_PEER_LEFT, "peer 1 has left: the match waited too long");
    const cpxFrame held = memberFrame(host);
    partyRun(party, 60);
    ck_assert(memberFrame(host) >= held + 55 && host->events[CPX_PEER_LEFT] == 1);
    partyFree(party);
}

TEST(aMatchThatItsLineSlowsPutsNobodyOut) {
    Party *party = partyNew(3, 1);
    party->latency = 0.1;
    party->jitter = 0.03;
    party->loss = 0.1;
    party->maxRollback = 0;
    for (int peer = 0; peer < 3; peer++) partyAdd(party, peer, peer);
    const Member *host = party->members[0];
    EXPECT_OK(cpxSessionSetTimeout(host->session, 1));
    partyRun(party, 1200);
    ck_assert_int_lt(memberFrame(host), 600);
    ck_assert(host->events[CPX_PEER_JOINED] == 2 && host->events[CPX_PEER_LEFT] == 0);
    partyFree(party);
}

/// Its start differs, or the host is past the 1,016 frames of input that it keeps.
LOOP_TEST(aGuestWithNoArchiveFunctionKeepsItsObjectsOrIsRefused, 2) {
    Party *party = partyNew(run ? PARTY_PEERS : 2, 1);
    party->saving = HAS_NO_ARCHIVE;
    party->inputSize = 256;
    const Member *host = partyAdd(party, 0, WATCHES);
    partyRun(party, run ? 1020 : 20);
    const Member *guest = partyAdd(party, 1, WATCHES);
    if (!run) addCrate(guest->rig, cpv(900, 15));
    const uint64_t hash = cpxWorldGetHash(guest->rig.world);
    partyAwait(party, guest, CPX_PEER_REFUSED, 1);
    partyRun(party, 5);
    EXPECT_TOLD(guest, CPX_PEER_REFUSED, run ? "past the 1016 frames" : "another start");
    EXPECT_TOLD(host, CPX_PEER_REFUSED, "the guest has no archive function");
    ck_assert(cpxWorldGetHash(guest->rig.world) == hash && memberFrame(guest) == 0);
    partyFree(party);
}

LOOP_TEST(aGuestCanCorrectItsStartAndJoinAgain, 2) {
    Party *party = partyNew(2, 1);
    party->saving = run ? HAS_NO_ARCHIVE : CANNOT_SAVE;
    partyAdd(party, 0, 0);
    Member *guest = partyAdd(party, 1, 1);
    const cpVect gravity = cpSpaceGetGravity(guest->rig.space);
    cpSpaceSetGravity(guest->rig.space, cpv(1, 2));
    partyAwait(party, guest, CPX_PEER_REFUSED, 1);
    cpSpaceSetGravity(guest->rig.space, gravity);
    EXPECT_OK(cpxSessionJoin(guest->session, memberSend, guest));
    partyAwait(party, guest, CPX_PEER_JOINED, 1);
    partyRun(party, 40);
    ck_assert(guest->frames[guest->checked].present == 3);
    partyFree(party);
}

TEST(anOutageShorterThanTheTimeoutIsSatOut) {
    Party *party = pairNew(SAVES, 0.05);
    Member *host = party->members[0], *guest = party->members[1];
    EXPECT_OK(cpxSessionSetTimeout(host->session, 0));
    EXPECT_OK(cpxSessionSetTimeout(guest->session, 20));
    guest->isCutOff = true;
    partyRun(party, 1000);
    const cpxFrame held = memberFrame(host);
    guest->isCutOff = false;
    partyRun(party, 60);
    ck_assert(host->events[CPX_PEER_LEFT] == 0 && guest->checked > held + 30);
    partyRemove(party, 0);
    ck_assert_int_lt(partyAwait(party, guest, CPX_PEER_LEFT, 1), 5);
    EXPECT_TOLD(guest, CPX_PEER_LEFT, "the host has left");
    partyFree(party);
}

LOOP_TEST(aGuestIsRefusedInPlainWordsAtBothEnds, 5) {
    static const char *const words[] = {"player 1 is taken", "player 0 is taken", "4 players",
                                        "3 bytes of input", "another start"};
    Party *party = pairNew(run == 4 ? CANNOT_SAVE : SAVES, 0.05);
    Member *host = party->members[0];
    party->loss = 0.3;
    party->players += run == 2;
    party->inputSize += run == 3;
    party->scenery = run == 4;
    Member *guest = partyAdd(party, 2, run < 2 ? 1 - run : WATCHES);
    party->players = 3;
    party->inputSize = sizeof(Keys);
    party->scenery = 0;
    partyAwait(party, guest, CPX_PEER_REFUSED, 1);
    partyRun(party, 40);
    EXPECT_TOLD(guest, CPX_PEER_REFUSED, words[run]);
    ck_assert_str_eq(host->messages[CPX_PEER_REFUSED], guest->messages[CPX_PEER_REFUSED]);
    ck_assert(host->events[CPX_PEER_REFUSED] == 1 && guest->events[CPX_PEER_REFUSED] == 1);
    ck_assert(memberFrame(guest) == 0 && host->events[CPX_PEER_LEFT] == 0);
    partyFree(party);
}

LOOP_TEST(aDesyncIsNamedAtBothEndsAndRepairedWithNoHold, 2) {
    Party *party = pairNew(SAVES, 0.05);
    Member *host = party->members[0], *guest = party->members[1];
    guest->cheatsAt = run ? -96 : 96;
    partyAwait(party, host, CPX_PEER_DESYNCED, 1);
    EXPECT_TOLD(guest, CPX_PEER_DESYNCED, "by frame 96: ");
    EXPECT_TOLD(guest, CPX_PEER_DESYNCED, run ? "moment is 77 in the first" : "score");
    ck_assert_str_eq(host->messages[CPX_PEER_DESYNCED], guest->messages[CPX_PEER_DESYNCED]);
    const long comparisons = party->comparisons;
    partyRun(party, 100);
    ck_assert_int_ge(party->comparisons - comparisons, 190);
    ck_assert(guest->events[CPX_PEER_DESYNCED] == 1 && host->events[CPX_PEER_DESYNCED] == 1);
    ck_assert_int_eq(memberFrame(host), lround(party->now / DT));
    partyFree(party);
}

static void drift(cpxWorld *world, void *data) {
    ((Member *)data)->isWrong = true;
    cpxWorldRandom(world);
}

LOOP_TEST(aGuestThatCannotBePutRightLeaves, 3) {
    static const char *const words[] = {"did not last", "no save can", "archive function"};
    Party *party = pairNew((Saving)run, 0.02);
    Member *host = party->members[0], *guest = party->members[1];
    EXPECT_OK(cpxWorldSetPostStepFunc(guest->rig.world, drift, guest));
    partyAwait(party, host, CPX_PEER_LEFT, 1);
    EXPECT_TOLD(host, CPX_PEER_DESYNCED, words[run]);
    ck_assert_int_eq(guest->events[CPX_PEER_DESYNCED], run == SAVES ? 4 : 1);
    ck_assert(host->events[CPX_PEER_LEFT] == 1 && guest->events[CPX_PEER_LEFT] == 1);
    partyFree(party);
}

static cpBool passThrough(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpFalse;
}

static void dropTheFloor(cpxWorld *world, void *data) {
    (void)data;
    cpSpace *space = cpxWorldGetSpace(world);
    if (cpxWorldGetFrame(world) == 20)
        cpSpaceAddCollisionHandler(space, 0, 0)->preSolveFunc = passThrough;
    cpxSpaceStep(space, (cpFloat)DT);
}

TEST(pastAFunctionThatPlayChangedAGuestJoinsByInput) {
    Party *party = partyNew(2, 1);
    const Member *host = partyAdd(party, 0, 0);
    EXPECT_OK(cpxWorldSetUpdateFunc(host->rig.world, dropTheFloor, NULL));
    partyRun(party, 40);
    const Member *guest = partyAdd(party, 1, 1);
    EXPECT_OK(cpxWorldSetUpdateFunc(guest->rig.world, dropTheFloor, NULL));
    partyRun(party, 80);
    ck_assert(guest->checked > 100 && guest->frames[10].mark == host->frames[10].mark);
    memset(party->truth, 0, sizeof party->truth); // The twin keeps its floor.
    partyFree(party);
}

static void refuseToLoad(cpxArchive *archive, void *data) {
    (void)data;
    if (cpxArchiveIsLoading(archive)) cpxArchiveFail(archive, "another version");
}

LOOP_TEST(onlyALoadThatSucceedsUndoesAFunctionThatPlayChanged, 2) {
    Party *party = partyNew(2, 1);
    Member *guest = partyAdd(party, 1, 1);
    EXPECT_OK(cpxWorldSetUpdateFunc(guest->rig.world, dropTheFloor, NULL));
    if (run) EXPECT_OK(cpxWorldSetArchiveFunc(guest->rig.world, refuseToLoad, NULL));
    EXPECT_OK(cpxSessionSetTimeout(guest->session, 0.2));
    partyRun(party, 60); // With no host, it soon plays alone.
    ck_assert(cpxPlayHasChangedFuncs(guest->rig.world));
    partyAdd(party, 0, 0);
    partyRun(party, 30);
    memset(guest->frames, 0, sizeof guest->frames);
    EXPECT_OK(cpxSessionJoin(guest->session, memberSend, guest));
    partyAwait(party, guest, run ? CPX_PEER_REFUSED : CPX_PEER_JOINED, 1);
    const cpCollisionHandler *handler = cpSpaceAddCollisionHandler(guest->rig.space, 0, 0);
    ck_assert_int_eq(handler->preSolveFunc == passThrough, run);
    partyFree(party);
}

static void takeSeed(cpxSession *session, cpxSlice data) {
    EXPECT_OK(cpxWorldSetSeed(session->world, cpxU64At(data.bytes)));
}

TEST(theHostsStartDataIsAppliedBeforeTheStartsAreCompared) {
    Party *party = partyNew(2, 1);
    party->saving = CANNOT_SAVE;
    const Member *host = partyAdd(party, 0, 0), *guest = partyAdd(party, 1, 1);
    EXPECT_OK(cpxWorldSetSeed(host->rig.world, 1234));
    cpxPutU64(host->session->startData.items, 1234);
    host->session->startData.count = sizeof(uint64_t);
    guest->session->applyStartData = takeSeed;
    partyRun(party, 100);
    ck_assert_int_gt(guest->checked, 90);
    memset(party->truth, 0, sizeof party->truth); // The twin has another seed.
    partyFree(party);
}

LOOP_TEST(aGuestKeepsLevelWithTheHostWhateverItsClock, 3) {
    Party *party = pairNew(SAVES, 0.05);
    Member *host = party->members[0], *guest = party->members[1];
    guest->speed = run == 0 ? 1.04 : run == 1 ? 0.96 : 1;
    party->usesStep = run == 2;
    if (run == 2) runSteps(guest->rig, 4);
    partyRun(party, 100);
    for (int tick = 0; tick < 200; tick++) {
        partyRun(party, 1);
        ck_assert_int_le(llabs(memberFrame(guest) - memberFrame(host)), run == 2 ? 1 : 2);
    }
    ck_assert_int_eq(memberFrame(host), lround(party->now / DT));
    ck_assert_double_eq_tol(cpxSessionGetPing(host->session, 1), 0.1, 0.003);
    ck_assert_double_eq_tol(cpxSessionGetPing(guest->session, 0), 0.1, 0.006);
    partyFree(party);
}

TEST(enoughDelayEndsTheRollbacksAndLockstepRunsAtFullSpeed) {
    Party *party = pairNew(SAVES, 0.05);
    Member *host = party->members[0], *guest = party->members[1];
    EXPECT_OK(cpxSessionSetDelay(guest->session, 1, 0));
    partyRun(party, 60);
    ck_assert_int_gt(host->replayed, 10);
    EXPECT_OK(cpxSessionSetDelay(guest->session, 1, 6));
    partyRun(party, 10);
    host->replayed = 0;
    partyRun(party, 60);
    ck_assert_int_eq(host->replayed, 0);
    partyFree(party);

    party = partyNew(2, 1);
    party->latency = 0.05;
    party->maxRollback = 0;
    party->delay = 4;
    host = partyAdd(party, 0, 0);
    partyAdd(party, 1, 1);
    partyRun(party, 120);
    const cpxFrame settled = memberFrame(host);
    partyRun(party, 200);
    ck_assert(memberFrame(host) == settled + 200 && host->frames[settled].present == 3);
    partyFree(party);
}

TEST(aFastLoopSendsOnePacketAFrameAndASteadyMatchAllocatesNothing) {
    Party *party = pairNew(SAVES, 0);
    Member *host = party->members[0];
    host->packetsSent = 0;
    for (int i = 0; i < 100; i++) EXPECT_OK(cpxWorldAdvance(host->rig.world, DT / 20));
    ck_assert(host->packetsSent >= 5 && host->packetsSent <= 6);
    // With no crates or balls coming and going, only the session could want memory.
    for (int peer = 0; peer < 2; peer++) {
        EXPECT_OK(cpxWorldSetPreStepFunc(party->members[peer]->rig.world, NULL, NULL));
        party->members[peer]->isIn = false;
    }
    partyRun(party, 1200);
    const long before = allocationCount();
    partyRun(party, 300);
    ck_assert_int_le(allocationCount() - before, 4);
    ck_assert_int_eq(host->events[CPX_PEER_LEFT], 0);
    memset(party->truth, 0, sizeof party->truth);
    partyFree(party);
}

TEST(presenceIsKeptInAReplay) {
    const char *path = "presence.cpxreplay";
    Party *party = partyNew(2, 1);
    Member *host = partyAdd(party, 0, 0);
    cpxReplay *replay = cpxReplayRecord(host->rig.world, path);
    partyAdd(party, 1, 1);
    partyRun(party, 60);
    partyRemove(party, 1);
    partyRun(party, 30);
    EXPECT_OK(cpxReplayClose(replay));
    cpxSessionFree(host->session);
    ck_assert(party->truth[5].present == 1 && party->truth[50].present == 3 &&
              party->truth[85].present == 1);
    ck_assert_ptr_nonnull(cpxReplayPlay(host->rig.world, path));
    memset(host->frames, 0, sizeof host->frames);
    runSteps(host->rig, 85);
    for (int frame = 1; frame <= 85; frame++)
        ck_assert(host->frames[frame].present == party->truth[frame].present);
    partyFree(party);
    ck_assert_int_eq(remove(path), 0);
}

TEST(aGuestsReplayRunsThroughItsJoinAndARepair) {
    const char *path = "guest.cpxreplay";
    Party *party = partyNew(2, 1);
    party->latency = 0.05;
    partyAdd(party, 0, 0);
    partyRun(party, 30);
    Member *guest = partyAdd(party, 1, 1);
    cpxReplay *replay = cpxReplayRecord(guest->rig.world, path);
    guest->cheatsAt = 112;
    partyAwait(party, guest, CPX_PEER_DESYNCED, 1);
    partyRun(party, 60);
    const cpxFrame confirmed = cpxSessionGetConfirmedFrame(guest->session);
    EXPECT_OK(cpxReplayClose(replay));
    cpxSessionFree(guest->session);
    guest->cheatsAt = 112;
    replay = cpxReplayPlay(guest->rig.world, path);
    EXPECT(replay, "%s", cpxGetError());
    memset(guest->frames, 0, sizeof guest->frames);
    while (cpxReplayGetFrame(replay) < cpxReplayGetLastFrame(replay)) runSteps(guest->rig, 1);
    ck_assert_int_eq(memberFrame(guest), confirmed);
    ck_assert(guest->frames[confirmed].mark == party->truth[confirmed].mark);
    partyFree(party);
    ck_assert_int_eq(remove(path), 0);
}

TEST(misuseIsRefusedWithTheRemedy) {
    Party *party = pairNew(SAVES, 0);
    cpxSession *host = party->members[0]->session, *guest = party->members[1]->session;
    EXPECT_REFUSAL(cpxSessionHost(NULL, memberSend, NULL), CPX_ERROR_ARGUMENT, "session is NULL");
    EXPECT_REFUSAL(cpxSessionJoin(guest, NULL, NULL), CPX_ERROR_ARGUMENT, "send is NULL");
    EXPECT_REFUSAL(cpxSessionHost(guest, memberSend, NULL), CPX_ERROR_STATE, "a guest already");
    EXPECT_REFUSAL(cpxSessionJoin(host, memberSend, NULL), CPX_ERROR_STATE, "a host already");
    EXPECT_REFUSAL(cpxSessionReceive(host, 0, "", 1), CPX_ERROR_ARGUMENT, "from 1 to 63");
    EXPECT_REFUSAL(cpxSessionReceive(host, 64, "", 1), CPX_ERROR_RANGE, "from 1 to 63");
    EXPECT_REFUSAL(cpxSessionReceive(guest, 1, "", 1), CPX_ERROR_ARGUMENT, "pass 0");
    EXPECT_REFUSAL(cpxSessionReceive(guest, 0, NULL, 1), CPX_ERROR_ARGUMENT, "packet is NULL");
    EXPECT_REFUSAL(cpxSessionReceive(guest, 0, NULL, 0), CPX_ERROR_FORMAT, "damaged");
    EXPECT_REFUSAL(cpxSessionDropPeer(guest, 0), CPX_ERROR_STATE, "only the host");
    EXPECT_REFUSAL(cpxSessionAddInput(host, 1, 99, "ab"), CPX_ERROR_STATE, "cpxSessionReceive");
    EXPECT_REFUSAL(cpxSessionRemovePlayer(host, 1, 99), CPX_ERROR_STATE, "cpxSessionDropPeer");
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(host, 1, 0, NULL, NULL), CPX_ERROR_STATE, "a guest's");
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(guest, 2, 0, NULL, NULL), CPX_ERROR_STATE,
                   "as it joins");
    EXPECT_REFUSAL(cpxSessionSetDelay(host, 1, 3), CPX_ERROR_ARGUMENT, "not local");
    EXPECT_REFUSAL(cpxSessionSetDelay(host, 0, 1001), CPX_ERROR_RANGE, "from 0 to 1000");
    EXPECT_REFUSAL(cpxSessionSetTimeout(host, NAN), CPX_ERROR_ARGUMENT, "seconds");
    EXPECT_REFUSAL(cpxSessionGetPlayerPeer(host, 3), -1, "from 0 to 2");
    EXPECT_REFUSAL(cpxWorldIsPlayerPresent(NULL, 0), cpFalse, "world is NULL");
    EXPECT_REFUSAL(cpxWorldSetSmoothing(party->members[0]->rig.world, -1), CPX_ERROR_ARGUMENT,
                   "seconds");
    partyFree(party);

    const Rig rig = rigNew(MEBIBYTE);
    cpxSession *plain = cpxSessionNew(rig.world, 1, 1, 8);
    EXPECT_REFUSAL(cpxSessionReceive(plain, 0, "", 1), CPX_ERROR_STATE, "cpxSessionHost");
    runSteps(rig, 1);
    EXPECT_REFUSAL(cpxSessionHost(plain, memberSend, NULL), CPX_ERROR_STATE, "has been stepped");
    rigFree(rig);
}

static void ignore(int peer, const void *packet, size_t size, void *data) {
    (void)peer, (void)packet, (void)size, (void)data;
}

TEST(withNoPeerFunctionTheMessageIsAWarning) {
    Arcade *arcade = arcadeNew(MEBIBYTE, true);
    cpxSession *session = cpxSessionNew(arcade->world, 2, 1, 8);
    EXPECT_OK(cpxSessionJoin(session, ignore, NULL));
    for (int second = 0; second < 7; second++) EXPECT_OK(cpxWorldAdvance(arcade->world, 1));
    ck_assert_int_eq(arcade->warnings, 1);
    ck_assert_str_eq(arcade->warning, "the host was silent for too long");
    arcadeFree(arcade);
}

static Arcade *pair[2];
static cpxSession *pairSessions[2];

static void handOver(int peer, const void *packet, size_t size, void *data) {
    (void)data;
    if (!pairSessions[peer]) return;
    const cpxStatus status = cpxSessionReceive(pairSessions[peer], 1 - peer, packet, size);
    EXPECT(status == CPX_OK || status == CPX_ERROR_MEMORY, "%s", cpxGetError());
}

TEST(aGuestWithNoArchiveFunctionAndAnEmptyWorldTakesASave) {
    const Rig rigs[] = {rigNew(MEBIBYTE), rigNew(MEBIBYTE)};
    addCrate(rigs[0], cpvzero);
    for (int side = 0; side < 2; side++) {
        EXPECT_OK(cpxWorldSetWarningFunc(rigs[side].world, NULL, NULL));
        pairSessions[side] = cpxSessionNew(rigs[side].world, 2, 1, 4);
        EXPECT_OK((side ? cpxSessionJoin : cpxSessionHost)(pairSessions[side], handOver, NULL));
    }
    for (int tick = 0; tick < 60; tick++) runSteps(rigs[tick % 2], 1);
    const uint64_t hash = cpxSessionGetHash(pairSessions[0], 25);
    ck_assert(hash && hash == cpxSessionGetHash(pairSessions[1], 25));
    for (int side = 0; side < 2; side++) {
        pairSessions[side] = NULL;
        rigFree(rigs[side]);
    }
}

/// A join and a repair, in which one allocation fails. False if there were not that many.
static bool playWithFailure(long failure) {
    for (int side = 0; side < 2; side++) {
        pair[side] = arcadeNew(MEBIBYTE, true);
        pairSessions[side] = cpxSessionNew(pair[side]->world, 2, 1, 4);
        EXPECT_OK(cpxSessionAddLocalPlayer(pairSessions[side], side, 1, NULL, NULL));
        EXPECT_OK((side ? cpxSessionJoin : cpxSessionHost)(pairSessions[side], handOver, NULL));
    }
    const long before = allocationCount();
    failAllocations(failure, 1);
    for (int tick = 0; tick < 200; tick++) {
        cpxWorld *world = pair[tick % 2]->world;
        pair[1]->wind = tick > 30 && tick < 40;
        const cpxStatus status = cpxWorldStep(world);
        EXPECT(status == CPX_OK || status == CPX_ERROR_MEMORY, "%ld: %s", failure, cpxGetError());
    }
    failAllocations(0, 0);
    const bool hasFailed = allocationCount() - before > failure;
    const uint64_t hash = cpxSessionGetHash(pairSessions[0], 85);
    EXPECT(hash && hash == cpxSessionGetHash(pairSessions[1], 85) &&
               cpxWorldIsPlayerPresent(pair[0]->world, 1),
           "failure %ld parted them: %s", failure, pair[1]->warning);
    for (int side = 0; side < 2; side++) {
        pairSessions[side] = NULL;
        arcadeFree(pair[side]);
    }
    return hasFailed;
}

TEST(noOneFailedAllocationEndsAJoinOrARepair) {
    long failure = 0;
    while (playWithFailure(failure)) failure += OR_SOAK(37, 1);
    ck_assert_int_gt(failure, 200);
}
