// Recordings and network games of a drop-in game. Each run of the game needs a process of its own.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for fork
#include "dropin_levels.h"

#ifndef _WIN32
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 300, CRASH_STATUS = 3 };

static char path[64];
static int line[2];
static uint64_t seen[2 * TURNS];

static void sendBytes(int end, const void *bytes, size_t size) {
    EXPECT(write(line[end], bytes, size) == (ssize_t)size, "the other process has gone");
}

static void receiveBytes(int end, void *bytes, size_t size) {
    EXPECT(recv(line[end], bytes, size, MSG_WAITALL) == (ssize_t)size,
           "the other process has gone");
}

/// True in the new process. Each keeps its own end of the line.
static bool forkGame(void) {
    (void)snprintf(path, sizeof path, "dropin-%d.replay", (int)getpid());
    ck_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, line) == 0);
    const pid_t child = fork();
    ck_assert(child >= 0 && close(line[child != 0]) == 0);
    startDropin();
    EXPECT_OK(cpxDropinAddInput(pads, sizeof pads));
    return child == 0;
}

static void expectExit(int expected) {
    int status = 0;
    ck_assert(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == expected);
}

// Recordings.

static int turn, crashTurn = -1;

static void tickUntilCrash(void) {
    if (turn == crashTurn && pads[0] == 77) _exit(CRASH_STATUS);
    if (turn % 50 == 7) srand((unsigned)getpid());
    tickLevels();
}

/// The other process records, with rewinds and with numbers drawn between ticks, until it crashes.
static void recordElsewhere(cpBool across) {
    const bool records = forkGame();
    EXPECT_OK(cpxDropinSetRewindAcrossLevels(across));
    if (!records) {
        receiveBytes(0, seen, sizeof seen);
        expectExit(CRASH_STATUS);
        return;
    }
    EXPECT_OK(cpxDropinRecord(path));
    srand((unsigned)getpid());
    level = makeLevel();
    for (turn = 0; turn < TURNS; turn++) {
        for (int i = 0; i < 2; i++) pads[i] = padAt(i, turn, 1);
        runTicks(tickUntilCrash, 1, turn % 40 > 35 ? 1.5 : 0);
        seen[turn] = readGame() + (uint64_t)(rand() < 0);
    }
    sendBytes(1, seen, sizeof seen);
    crashTurn = turn;
    pads[0] = 77;
    runTicks(tickUntilCrash, 1, 0);
    _exit(0);
}

static void beginPlaying(void) {
    EXPECT_OK(cpxDropinPlay(path));
    srand(1);
    level = makeLevel();
}

static void expectTheCrashingInput(void) {
    ck_assert(pads[0] == 77 && cpxDropinIsPlaying());
}

static void expectThePlayersInput(void) {
    ck_assert(pads[0] == 5 && !cpxDropinIsPlaying());
}

LOOP_TEST(aRecordingPlaysThroughLevelsAndRewindsToTheCrash, 2) {
    recordElsewhere((cpBool)run);
    beginPlaying();
    ck_assert(remove(path) == 0);
    pads[0] = 5;
    for (turn = 0; turn < TURNS; turn++) {
        runTicks(tickUntilCrash, 1, 0);
        EXPECT(readGame() == seen[turn] && pads[0] == 5, "turn %d differs", turn);
    }
    ck_assert_int_gt(levelCount, EXIT_COUNT);
    runTicks(expectTheCrashingInput, 1, 0);
    ck_assert(!cpxDropinIsPlaying());
    runTicks(expectThePlayersInput, 2, 0);
}

static void tickAnotherWay(void) {
    tickUntilCrash();
    if (turn == 9) cpBodySetAngle(level->balls[0], 1);
}

TEST(aGameThatPlaysAnotherWayIsToldOnce) {
    recordElsewhere(cpFalse);
    beginPlaying();
    ck_assert(remove(path) == 0);
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), NULL, NULL));
    for (turn = 0; turn < 9; turn++) runTicks(tickAnotherWay, 1, 0);
    EXPECT_REFUSAL(cpxDropinTick(tickAnotherWay, 0), CPX_ERROR_STATE, "at tick 10");
    runTicks(tickAnotherWay, 5, 0);
}

/// Even runs cut the file short, and odd ones change a byte of it.
static void playDamaged(uint8_t *bytes, size_t size, int run) {
    const size_t at = (size_t)((mixIn(mixIn(1, run), 0) >> 20) % (run % 4 < 2 ? 100 : size - 40));
    bytes[at] ^= 0x40;
    FILE *file = fopen(path, "wb");
    ck_assert(fwrite(bytes, 1, run % 2 ? size : at, file) == (run % 2 ? size : at));
    ck_assert(fclose(file) == 0 && freopen("/dev/null", "w", stderr));
    const cpxStatus opened = cpxDropinPlay(path);
    ck_assert(remove(path) == 0 && (opened == CPX_OK || opened == CPX_ERROR_FORMAT));
    srand(1);
    level = makeLevel();
    for (turn = 0; cpxDropinIsPlaying() && turn < TURNS; turn++) {
        if (cpxDropinTick(tickUntilCrash, 0) != CPX_OK) break;
        // A changed input may change nothing in the world, and a cut tick may have lost its seed.
        EXPECT(run % 2 || !cpxDropinIsPlaying() || readGame() == seen[turn], "turn %d differs",
               turn);
    }
    ck_assert(turn < TURNS || run % 2);
}

LOOP_TEST(aDamagedRecordingIsRefusedOrEndsEarly, OR_SOAK(1, 8)) {
    recordElsewhere(cpFalse);
    static uint8_t bytes[1 << 14];
    FILE *file = fopen(path, "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    ck_assert(fclose(file) == 0);
    const int damages = OR_SOAK(12, 50);
    for (int i = 0; i < damages; i++) {
        if (fork() == 0) {
            playDamaged(bytes, size, run * damages + i);
            exit(0);
        }
        expectExit(0);
    }
}

TEST(aRecordingMustStartWithTheGameAndMatchItsInput) {
    static int more;
    recordElsewhere(cpFalse);
    ck_assert(freopen("/dev/null", "w", stderr));
    EXPECT_REFUSAL(cpxDropinPlay(NULL), CPX_ERROR_ARGUMENT, "path is NULL");
    EXPECT_REFUSAL(cpxDropinRecord("no/such/folder"), CPX_ERROR_IO, "no/such/folder");
    EXPECT_OK(cpxDropinAddInput(&more, sizeof more));
    EXPECT_REFUSAL(cpxDropinPlay(path), CPX_ERROR_STATE, "2 bytes of input");
    srand(1);
    EXPECT_REFUSAL(cpxDropinRecord(path), CPX_ERROR_STATE, "before the first srand");
    ck_assert(remove(path) == 0);
}

// Network games. Each process reads the other's packets some turns after they were sent, and no
// sooner: on a busy machine every wait for the other costs a time slice.

enum { LAG = 4, MOST_PACKETS = 16, PACKET_BYTES = 1200 };

static int ownEnd, packetsInTurn, undoneLevels;

static void post(int peer, const void *packet, size_t size, void *data) {
    (void)peer, (void)data;
    EXPECT(packetsInTurn++ < MOST_PACKETS && size <= PACKET_BYTES, "it sends too much");
    sendBytes(ownEnd, &size, sizeof size);
    sendBytes(ownEnd, packet, size);
}

static void expectOnlyJoins(cpxSession *session, cpxPeerEvent event, int peer, const char *message,
                            void *data) {
    (void)session, (void)peer, (void)data;
    EXPECT(event == CPX_PEER_JOINED, "%s", message);
}

/// One turn's packets, up to a size of 0. With no session they are dropped.
static void readMail(cpxSession *session) {
    for (;;) {
        uint8_t packet[PACKET_BYTES];
        size_t size = 0;
        receiveBytes(ownEnd, &size, sizeof size);
        if (!size) return;
        receiveBytes(ownEnd, packet, size);
        if (session) EXPECT_OK(cpxSessionReceive(session, !ownEnd, packet, size));
    }
}

static void swapMail(cpxSession *session) {
    if (turn >= LAG) readMail(session);
    const size_t none = 0;
    sendBytes(ownEnd, &none, sizeof none);
    packetsInTurn = 0;
}

static void tickAndNote(void) {
    static int lastCount;
    undoneLevels += levelCount < lastCount;
    if (gameTicks() == 100) srand((unsigned)getpid());
    tickLevels();
    lastCount = levelCount;
    seen[gameTicks()] = readGame();
    if (cpxDropinGetWorld() && level)
        EXPECT_OK(cpxWorldEmitEvent(cpxDropinGetWorld(), &story, sizeof story));
}

static int eventCounts[CPX_EVENT_CONFIRMED + 1];

static void countEvent(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                       size_t size, void *data) {
    (void)world, (void)frame, (void)event, (void)size, (void)data;
    eventCounts[phase]++;
}

/// The guest comes in late in every other run.
LOOP_TEST(twoPeersAgreeThroughLevelsThatWrongGuessesEnd, OR_SOAK(4, 100)) {
    const int me = ownEnd = forkGame();
    cpxSession *session = cpxDropinStartSession(2, me, pads, sizeof *pads);
    ck_assert(session);
    EXPECT_OK(cpxSessionSetPeerFunc(session, expectOnlyJoins, NULL));
    EXPECT_OK(me ? cpxSessionJoin(session, post, NULL) : cpxSessionHost(session, post, NULL));
    srand((unsigned)(run + 1000 * me));
    if (run % 4 > 1) makeHero();
    level = makeLevel();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), failOnWarning, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(cpxDropinGetWorld(), countEvent, NULL));
    for (turn = 0; turn < 3 * TURNS / 2; turn++) {
        pads[me] = padAt(me, turn, run);
        if (!me || turn >= run % 2 * 60) runTicks(tickAndNote, 1, turn % 9);
        EXPECT(pads[me] == padAt(me, turn, run), "turn %d lost the player's input", turn);
        // It goes back to that frame, and then forwards again.
        if (turn > 99)
            EXPECT(cpxSessionGetHash(session, cpxSessionGetConfirmedFrame(session)), "%s",
                   cpxGetError());
        swapMail(session);
    }
    for (int i = 0; i < LAG; i++) readMail(NULL);
    ck_assert_int_gt(cpxSessionGetConfirmedFrame(session), TURNS);
    const int unsettled = eventCounts[CPX_EVENT_NEW] - eventCounts[CPX_EVENT_CANCELLED] -
                          eventCounts[CPX_EVENT_CONFIRMED];
    ck_assert(eventCounts[CPX_EVENT_CONFIRMED] > TURNS / 2 && unsettled >= 0 && unsettled <= 12);
    if (me) {
        sendBytes(me, seen, sizeof seen);
        sendBytes(me, &undoneLevels, sizeof undoneLevels);
        _exit(0);
    }
    static uint64_t guests[2 * TURNS];
    int guestsUndone = 0;
    receiveBytes(me, guests, sizeof guests);
    receiveBytes(me, &guestsUndone, sizeof guestsUndone);
    expectExit(0);
    for (int tick = 1; tick <= TURNS; tick++)
        EXPECT(seen[tick] && seen[tick] == guests[tick], "the peers differ at tick %d", tick);
    ck_assert(levelCount > EXIT_COUNT && undoneLevels + guestsUndone > 0);
}

static void sendNowhere(int peer, const void *packet, size_t size, void *data) {
    (void)peer, (void)packet, (void)size, (void)data;
}

static double readClock(void) {
    struct timespec now;
    ck_assert(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/// Such a game's loop waits nowhere else, and would use up the timeout in a moment.
TEST(aTickThatDrawsTakesItsTimeEvenIfItIsHeld) {
    startDropin();
    EXPECT_OK(cpxDropinSetTickDraws(cpTrue));
    EXPECT_OK(cpxSessionJoin(cpxDropinStartSession(2, 1, pads, 1), sendNowhere, NULL));
    const double start = readClock();
    runTicks(tickLevels, 3, 0);
    ck_assert(gameTicks() == 0 && readClock() - start > 2 * DT);
}
#endif

TEST(aSessionChecksItsArguments) {
    startQuietGame();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), NULL, NULL));
    EXPECT_REFUSAL(cpxDropinStartSession(2, 0, NULL, 1), NULL, "inputs is NULL");
    EXPECT_REFUSAL(cpxDropinStartSession(2, 2, pads, 1), NULL, "me is 2");
    EXPECT_REFUSAL(cpxDropinStartSession(2, 0, pads, 0), NULL, "inputSize");
    cpxSession *session = cpxDropinStartSession(2, 0, pads, 1);
    EXPECT_REFUSAL(cpxDropinStartSession(2, 0, pads, 1), NULL, "already");
    runTicks(stepSpace, 3, 0);
    EXPECT_REFUSAL(cpxHistorySeek(dropinHistory(), 1), CPX_ERROR_STATE, "cpxSessionFree");
    cpxSessionFree(session);
    runTicks(stepSpace, 1, 1);
    ck_assert_int_eq(gameTicks(), 2);
}
