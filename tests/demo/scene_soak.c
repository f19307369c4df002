// The factory, played for a long time with random rewinds, keeps its memory flat.
// CPX_SOAK_MINUTES sets how many minutes of the game's time it plays.
#include "../support/scene_rig.h"

#include <stdio.h>

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define SANITIZED_HEAP
#endif
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(SANITIZED_HEAP)
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(bugprone-reserved-identifier)
static size_t heapInUse(void) {
    return __sanitizer_get_current_allocated_bytes();
}
#else
#include <malloc.h>

// glibc counts the freed blocks in its thread cache as in use. A full cache always counts the same.
static void fillThreadCache(void) {
    enum { BLOCKS_OF_A_SIZE = 7, SMALLEST = 24, LARGEST = 1032, SIZE_STEP = 16 };
    for (size_t size = SMALLEST; size <= LARGEST; size += SIZE_STEP) {
        void *volatile blocks[BLOCKS_OF_A_SIZE];
        for (int i = 0; i < BLOCKS_OF_A_SIZE; i++) blocks[i] = malloc(size);
        for (int i = 0; i < BLOCKS_OF_A_SIZE; i++) free(blocks[i]);
    }
}

static size_t heapInUse(void) {
    fillThreadCache();
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#endif

enum { MINUTE = 60 * STEPS_PER_SECOND, QUICK_MINUTES = 12, QUARTERS = 4 };

// Mostly short rewinds with the key, and now and then a jump far back among the compact frames.
static void maybeRewind(Session *session, uint64_t *random) {
    if (randomBelow(random, 900) == 0) playRewind(session, randomBelow(random, 300));
    if (randomBelow(random, 6000) == 0)
        sessionSeek(session, frameOf(session) - randomBelow(random, 2000));
}

// Plays until the frame number has risen by a minute. Returns the most memory in use.
static size_t playMinute(Session *session, uint64_t *random) {
    const cpxFrame end = (frameOf(session) / MINUTE + 1) * MINUTE;
    size_t peak = 0;
    int spawned = 0;
    for (cpxFrame newest = frameOf(session); newest < end;) {
        maybeRewind(session, random);
        sortParcels(session);
        if (randomBelow(random, 600) == 0) tapKey(session, KEY_UP);
        playSteps(session, 1);
        if (frameOf(session) % 16 == 0 && heapInUse() > peak) peak = heapInUse();
        if (frameOf(session) <= newest) continue;
        newest = frameOf(session);
        spawned += parcelJustCame(session);
    }
    EXPECT(spawned >= 14, "only %d parcels came in the minute to frame %ld", spawned, (long)end);
    return peak;
}

TEST(memoryStaysFlat) {
    const char *setting = getenv("CPX_SOAK_MINUTES");
    const long minutes = setting ? strtol(setting, NULL, 10) : QUICK_MINUTES;
    EXPECT(minutes >= QUICK_MINUTES, "set CPX_SOAK_MINUTES to %d or more", QUICK_MINUTES);
    // The first quarter of the run must fill the history, so a short run gets a small one.
    Scene scene = factoryScene;
    if (minutes < 600) scene.historyBytes = MIB / 8;

    const size_t before = heapInUse();
    Session *session = openScene(&scene);
    uint64_t random = 1;
    size_t peaks[QUARTERS] = {0};
    for (long minute = 0; minute < minutes; minute++) {
        const size_t peak = playMinute(session, &random) - before;
        size_t *quarter = &peaks[minute * QUARTERS / minutes];
        if (peak > *quarter) *quarter = peak;
        if (minute == minutes / QUARTERS)
            EXPECT(cpxHistoryGetFirstFrame(session->stage.history) > 0, "the history is not full");
    }
    if (setting)
        printf("Peak heap in each quarter of %ld minutes: %zu, %zu, %zu and %zu bytes\n", minutes,
               peaks[0], peaks[1], peaks[2], peaks[3]);
    EXPECT(peaks[1] > scene.historyBytes / 2, "this allocator does not report its heap");
    // A quarter's peak wavers with what happens in it, so the first one's may be the higher.
    const size_t early = peaks[0] > peaks[1] ? peaks[0] : peaks[1];
    EXPECT(peaks[3] <= early + early / 100, "the heap grew from %zu to %zu bytes", early, peaks[3]);
    sessionFree(session);
}
