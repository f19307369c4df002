// A session on the root world, which lasts through levels and menus.
//
// Compiled alone: it chooses what the system's headers declare.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for nanosleep

#include "../history/history.h"
#include "../session/network.h"
#include "dropin.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <time.h>
#endif

enum { MOST_ROLLBACK = 12, SEED_BYTES = 16 };

/// Set-up draws from these on every peer, since a guest has not yet heard the host's seeds.
static const cpxGenerators setUpGenerators = {1, 1};

static uint8_t ownInput[CPX_MOST_INPUT_BYTES];

static uint8_t *inputOf(int player) {
    return cpxDropin.seats.inputs + (size_t)player * cpxDropin.seats.size;
}

static void takeHostsSeeds(cpxSession *session, cpxSlice data) {
    (void)session;
    if (data.size == SEED_BYTES)
        cpxDropin.play = (cpxGenerators){cpxU64At(data.bytes), cpxU64At(data.bytes + 8)};
}

bool cpxDropinIsInNetplay(void) {
    const cpxSession *session = cpxDropin.root ? cpxDropin.root->session : NULL;
    return session && session->applyStartData == takeHostsSeeds;
}

bool cpxDropinIsBetweenTicksOfMatch(void) {
    return cpxDropinIsInNetplay() && cpxDropin.seats.hasStarted && !cpxDropinIsInTick();
}

static cpxStatus checkSessionStart(int players, int me, const void *inputs, const char *caller) {
    if (cpxRefuseNull(inputs, "inputs", caller)) return CPX_ERROR_ARGUMENT;
    if (me < 0 || me >= players)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "me is %d; pass from 0 to players - 1", me);
    const cpxStatus status = cpxDropinCheckBetweenTicks(caller);
    if (status != CPX_OK) return status;
    if (cpxDropinFindSession())
        return cpxFail(CPX_ERROR_STATE, caller, "there is a session already; free that first");
    if (!cpxDropin.file) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "a file is being recorded or played; leave that call out for a network game");
}

cpxSession *cpxDropinStartSession(int players, int me, void *inputs, size_t size) {
    if (cpxDropinReport(checkSessionStart(players, me, inputs, __func__)) != CPX_OK) return NULL;
    cpxHistory *history = cpxDropin.root->history;
    history->isRecording = true;
    cpxHistoryStopRewind(history);
    cpxSession *session = cpxSessionNew(cpxDropin.root, players, size, MOST_ROLLBACK);
    if (!session || cpxSessionAddLocalPlayer(session, me, 0, NULL, NULL) != CPX_OK) {
        cpxDropinReport(CPX_ERROR_STATE);
        cpxSessionFree(session);
        return NULL;
    }
    session->applyStartData = takeHostsSeeds;
    cpxDropin.seats = (cpxSeats){inputs, size, players, me, .seeded = cpxDropin.play};
    cpxDropin.play = setUpGenerators;
    return session;
}

/// A seed is often the time, which no two peers agree on. So only the host's count, from the first
/// tick on, and one that a tick gives is replaced by a number that follows from play.
uint64_t cpxDropinChooseNetplaySeed(uint64_t seed) {
    cpxGenerators *seeded = &cpxDropin.seats.seeded;
    if (cpxDropin.seats.hasStarted)
        return cpxMix(cpxMix(cpxDropin.play.random, cpxDropin.play.random48),
                      (uint64_t)cpxDropin.ticks);
    *seeded = (cpxGenerators){cpxMix(seeded->random, seed), cpxMix(seeded->random48, seed)};
    return setUpGenerators.random;
}

/// With a protocol of the game's own nothing carries the seeds, so all peers go on from set-up's.
static void shareSeeds(cpxSession *session) {
    cpxDropin.seats.hasStarted = true;
    cpxDropin.isSettingUp = false;
    if (!session->network || !session->network->host) return;
    cpxDropin.play = cpxDropin.seats.seeded;
    cpxPutU64(cpxPutU64(session->startData.items, cpxDropin.play.random), cpxDropin.play.random48);
    session->startData.count = SEED_BYTES;
}

/// The variables may be marked, so each frame is recorded with zeros in them. The session would
/// otherwise take the game's filling them for an edit.
static void clearInputs(void) {
    cpxDropinWriteInput(NULL);
    memset(inputOf(0), 0, cpxDropin.seats.size * (size_t)cpxDropin.seats.count);
}

void cpxDropinHideOwnState(void) {
    memcpy(ownInput, inputOf(cpxDropin.seats.me), cpxDropin.seats.size);
    cpxDropinReadInput(cpxDropin.liveInput.items);
    clearInputs();
    cpxDropinHideChanges();
}

cpxStatus cpxDropinShowOwnState(void) {
    const cpxStatus status = cpxDropinShowChanges();
    cpxDropinWriteInput(cpxDropin.liveInput.items);
    memcpy(inputOf(cpxDropin.seats.me), ownInput, cpxDropin.seats.size);
    return status;
}

cpBool cpxDropinIsShown(void) {
    return !cpxDropinIsInTick() || !cpxDropinIsInNetplay() || !cpxWorldIsReplaying(cpxDropin.root);
}

/// Each call is a step of the session's time. A game that waits for its screen in the tick would
/// spin while it is held, and use up the timeout at once.
static void waitAsATickWould(void) {
    const double seconds = fmin(cpxDropin.dt, 0.5);
#ifdef _WIN32
    Sleep((DWORD)(seconds * 1e3));
#else
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
#endif
}

cpxStatus cpxDropinStepNetplay(void) {
    const cpxSeats *seats = &cpxDropin.seats;
    cpxWorld *root = cpxDropin.root;
    if (!seats->hasStarted) shareSeeds(root->session);
    cpxStatus status = cpxDropinSetInput(root);
    if (status == CPX_OK)
        status = cpxWorldSetInput(root, seats->me, inputOf(seats->me), seats->size);
    if (status != CPX_OK) return cpxDropinReport(status);
    const cpxFrame before = cpxDropin.ticks;
    cpxDropinHideOwnState();
    status = cpxWorldStep(root);
    if (cpxDropin.tickDraws && cpxDropin.ticks == before) waitAsATickWould();
    const cpxStatus shown = cpxDropinShowOwnState();
    return cpxDropinReport(shown != CPX_OK ? shown : status);
}

void cpxDropinCallNetplayTick(void) {
    const cpxSeats *seats = &cpxDropin.seats;
    const cpxWorld *driver = cpxDropin.driver;
    for (int player = 0; player < seats->count; player++)
        cpxWorldGetInput(driver, player, inputOf(player), seats->size);
    const bool isLive =
        !cpxWorldIsReplaying(driver) && memcmp(inputOf(seats->me), ownInput, seats->size) == 0;
    cpxDropin.tick();
    // A tick may clear a press once it has acted on it.
    if (isLive) memcpy(ownInput, inputOf(seats->me), seats->size);
    clearInputs();
}
