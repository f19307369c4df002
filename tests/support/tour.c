#include "tour.h"

#include "allocator.h"
#include "tour_game.h"

enum { LAST_FRAME = 52, EXACT_FRAMES = 20, HUNGRY_STEPS = 3 };

/// What a refused call must leave alone.
typedef struct Sight {
    uint64_t hash;
    cpxFrame frame, first, last;
} Sight;

typedef struct Tour {
    TourGame game;
    cpxWorld *world;
    cpxHistory *history;
    Famine famine;
    long start; ///< The allocation count at which the famine's own count is 0.
    uint64_t hashes[LAST_FRAME + 1];
    Sight before;
    bool wasRefused;
} Tour;

#define REQUIRE(tour, condition, what)                                                     \
    EXPECT(condition, "with %ld allocations failing from number %ld: %s (last error: %s)", \
           (tour)->famine.count, (tour)->famine.first, what, cpxGetError())

static void armFamine(const Tour *tour) {
    failAllocations(tour->start + tour->famine.first - allocationCount(),
                    tour->wasRefused ? 0 : tour->famine.count);
}

/// Looking takes memory too, which is neither refused nor counted.
static Sight look(Tour *tour) {
    if (!tour->world) return (Sight){0};
    const long before = allocationCount();
    failAllocations(0, 0);
    const Sight sight = {cpxWorldGetHash(tour->world), cpxWorldGetFrame(tour->world),
                         tour->history ? cpxHistoryGetFirstFrame(tour->history) : -1,
                         tour->history ? cpxHistoryGetLastFrame(tour->history) : -1};
    tour->start += allocationCount() - before;
    armFamine(tour);
    return sight;
}

static void endFamine(Tour *tour) {
    REQUIRE(tour, !tour->wasRefused && tour->famine.count, "a call failed with memory to spare");
    REQUIRE(tour, strstr(cpxGetError(), "out of memory"), "the message gives another cause");
    tour->wasRefused = true;
    armFamine(tour);
}

static bool needsRetry(Tour *tour, bool succeeded, const char *call) {
    if (succeeded) return false;
    endFamine(tour);
    const Sight after = look(tour);
    REQUIRE(tour, memcmp(&after, &tour->before, sizeof after) == 0, call);
    return true;
}

/// Makes a call between steps. If it is refused, checks that nothing changed and makes it again.
#define INSIST(tour, succeeded)      \
    do {                             \
        (tour)->before = look(tour); \
    } while (needsRetry(tour, succeeded, "something changed in " #succeeded))

static void expectRecordedState(Tour *tour) {
    const Sight sight = look(tour);
    REQUIRE(tour, sight.hash == tour->hashes[sight.frame], "a kept frame has changed");
}

static void seek(Tour *tour, cpxFrame frame) {
    INSIST(tour, cpxHistorySeek(tour->history, frame) == CPX_OK);
    REQUIRE(tour, cpxWorldGetFrame(tour->world) == frame, "a kept frame has gone");
}

/// After a step that went short, plays on a little and then returns to the last good frame.
static void recover(Tour *tour, cpxFrame good) {
    tour->game.wentShort = true;
    for (int i = 0; i < HUNGRY_STEPS; i++) {
        const cpxStatus status = cpxWorldStep(tour->world);
        REQUIRE(tour, status == CPX_OK || status == CPX_ERROR_MEMORY, "a step was refused");
    }
    endFamine(tour);
    seek(tour, good);
    expectRecordedState(tour);
    tour->game.wentShort = false;
}

static void playUntil(Tour *tour, cpxFrame last) {
    for (cpxFrame frame = 0; (frame = cpxWorldGetFrame(tour->world)) < last;) {
        if (cpxWorldAdvance(tour->world, DT) == CPX_OK && !tour->game.wentShort) {
            tour->hashes[frame + 1] = look(tour).hash;
        } else {
            recover(tour, frame);
        }
    }
}

static void begin(Tour *tour) {
    TourGame *game = &tour->game;
    INSIST(tour, (tour->world = cpxWorldNew(game->space, DT)) != NULL);
    tourGameAttach(game, tour->world);
    while (!cpxWorldGetHash(tour->world)) endFamine(tour);
    INSIST(tour, cpxWorldAddState(tour->world, &game->state, sizeof game->state) == CPX_OK);
    INSIST(tour, (tour->history = cpxHistoryNew(tour->world, MEBIBYTE)) != NULL);
    INSIST(tour, cpxHistorySetExactFrames(tour->history, EXACT_FRAMES) == CPX_OK);
    INSIST(tour, cpxHistoryRecord(tour->history) == CPX_OK);
    tour->hashes[0] = look(tour).hash;
}

/// Coming back takes memory too, so a starved check may end on another kept frame.
static void verify(Tour *tour, cpxFrame count) {
    const cpxFrame frame = cpxWorldGetFrame(tour->world);
    while (cpxHistoryVerify(tour->history, count, NULL) != CPX_OK || tour->game.wentShort) {
        // A replay in which the game was refused something differs, and the message says that.
        if (tour->game.wentShort) tour->wasRefused = true;
        if (!tour->game.wentShort) endFamine(tour);
        tour->game.wentShort = false;
        seek(tour, frame);
    }
    expectRecordedState(tour);
}

static void rewindTo(Tour *tour, cpxFrame frame) {
    EXPECT_OK(cpxHistoryStartRewind(tour->history, 2));
    while (cpxWorldGetFrame(tour->world) > frame) {
        INSIST(tour, cpxWorldStep(tour->world) == CPX_OK);
        expectRecordedState(tour);
    }
    EXPECT_OK(cpxHistoryStopRewind(tour->history));
}

static void travelExactly(Tour *tour) {
    TourGame *game = &tour->game;
    cpxSnapshot *snapshot = NULL;
    playUntil(tour, 14);
    seek(tour, 1);
    expectRecordedState(tour);
    playUntil(tour, 20);
    INSIST(tour, (snapshot = cpxSnapshotNew(tour->world)) != NULL);
    INSIST(tour, cpxWorldAddState(tour->world, game->lateState, sizeof game->lateState) == CPX_OK);
    playUntil(tour, 36);
    rewindTo(tour, 26);
    INSIST(tour, cpxSnapshotRestore(snapshot) == CPX_OK);
    expectRecordedState(tour);
    INSIST(tour, cpxHistoryRecord(tour->history) == CPX_OK);
    playUntil(tour, 32);
    verify(tour, 10);
    EXPECT_OK(cpxWorldRemoveState(tour->world, game->lateState));
    playUntil(tour, LAST_FRAME);
}

static void travelLoosely(Tour *tour) {
    cpBody *kept = tour->game.state.pooled;
    cpxPose pose;
    REQUIRE(tour, cpxHistoryGetFirstExactFrame(tour->history) > 30, "no frame was compacted");
    INSIST(tour, cpxHistoryGetPose(tour->history, kept, 25, &pose) == CPX_OK);
    INSIST(tour, cpxHistoryGetPose(tour->history, kept, LAST_FRAME - 1, &pose) == CPX_OK);
    INSIST(tour, cpxHistorySetAutoRegister(tour->history, cpTrue) == CPX_OK);
    INSIST(tour, cpxHistoryUnregisterBody(tour->history, kept) == CPX_OK);
    const cpVect position = cpBodyGetPosition(kept);
    seek(tour, 27);
    REQUIRE(tour, cpveql(cpBodyGetPosition(kept), position), "an unregistered body was moved");
    INSIST(tour, cpxHistoryRegisterBody(tour->history, kept) == CPX_OK);
    INSIST(tour, cpxHistoryRecord(tour->history) == CPX_OK);
    tour->hashes[27] = look(tour).hash;
    playUntil(tour, 36);
}

TourResult takeTour(cpFloat speed, Famine famine) {
    Tour tour = {.famine = famine, .start = allocationCount()};
    tourGameInit(&tour.game, speed);
    armFamine(&tour);
    begin(&tour);
    travelExactly(&tour);
    const uint64_t hash = tour.hashes[LAST_FRAME];
    travelLoosely(&tour);
    cpxWorldFree(tour.world);
    failAllocations(0, 0);
    REQUIRE(&tour, tour.game.unreleased == 0, "an object was not released exactly once");
    tourGameFree(&tour.game);
    return (TourResult){hash, allocationCount() - tour.start, tour.wasRefused};
}
