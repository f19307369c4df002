// The compact codec and the containers under it, on random input.
#include "../../chipmunk_ext/src/history/codec.h"
#include "../../chipmunk_ext/src/base/map.h"
#include "../support/rig.h"

enum { IDS = 40, FRAMES = 120 };

static double randomValue(uint64_t *seed, double last) {
    static const double odd[] = {0, -0.0, NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, DBL_MIN};
    const int choice = randomBelow(seed, 40);
    if (choice == 0) return odd[randomBelow(seed, 8)];
    if (choice < 3) return randomBetween(seed, -1, 1) * pow(10, randomBetween(seed, -5, 20));
    return choice < 10 && isfinite(last)
               ? last
               : (fabs(last) < 1e30 ? last : 0) + randomBetween(seed, -3, 3);
}

static cpxPose randomPose(uint64_t *seed, cpxPose last) {
    const double x = randomValue(seed, last.position.x), y = randomValue(seed, last.position.y);
    return (cpxPose){{x, y}, randomValue(seed, last.angle)};
}

static void randomFrame(uint64_t *seed, cpxMover all[IDS], cpxCompactFrame *compactFrame) {
    compactFrame->movers.count = compactFrame->pairings.count = 0;
    const int presence = randomBelow(seed, 10) ? 20 : 1 + randomBelow(seed, 2);
    for (int i = 0; i < IDS; i++) {
        cpxMover *mover = &all[i * 7 % IDS];
        mover->pose = randomBelow(seed, 4) ? mover->next : randomPose(seed, mover->next);
        mover->next = randomPose(seed, mover->pose);
        if (randomBelow(seed, presence)) ck_assert(CPX_PUSH(compactFrame->movers, *mover));
        const uint64_t low = (uint64_t)i * i * i * 60000;
        const cpxPairing pairing = {low << 32 | (low + 1 + (uint64_t)i * 9),
                                    randomBelow(seed, 30) ? NULL : mover,
                                    (cpxPairingKind)(randomBelow(seed, 30) ? i % 3 : 0)};
        if (randomBelow(seed, presence)) ck_assert(CPX_PUSH(compactFrame->pairings, pairing));
    }
}

static bool isWithin(double kept, double real, double tolerance) {
    return kept == real || (isnan(kept) && isnan(real)) || fabs(kept - real) <= tolerance;
}

static bool isPoseWithin(cpxPose kept, cpxPose real, cpxTolerance tolerance) {
    const double side = tolerance.distance / sqrt(2);
    return isWithin(kept.position.x, real.position.x, side) &&
           isWithin(kept.position.y, real.position.y, side) &&
           isWithin(kept.angle, real.angle, tolerance.angle);
}

static void expectMatch(const cpxCompactFrame *kept, const cpxCompactFrame *real,
                        const cpxMover all[IDS], cpxTolerance tolerance) {
    EXPECT(kept->movers.count == real->movers.count && kept->pairings.count == real->pairings.count,
           "the counts differ");
    for (size_t i = 0; i < kept->movers.count; i++) {
        const cpxMover *mover = &kept->movers.items[i], *truth = &all[mover->id / 1000];
        EXPECT(mover->id == truth->id && isPoseWithin(mover->pose, truth->pose, tolerance) &&
                   isPoseWithin(mover->next, truth->next, tolerance),
               "body %u", mover->id);
    }
    for (size_t i = 0; i < kept->pairings.count; i++) {
        const cpxPairing *a = &kept->pairings.items[i], *b = &real->pairings.items[i];
        EXPECT(a->key == b->key && a->data == b->data && a->kind == b->kind, "pairing %zu", i);
    }
}

LOOP_TEST(anyFrameSurvivesTheCodec, 30) {
    uint64_t seed = (uint64_t)run;
    const cpxTolerance tolerance = {pow(10, run % 12 - 9), pow(10, run % 5 - 4)};
    cpxCodec writer = {0}, reader = {0};
    cpxCompactFrame real = {0}, kept = {0};
    cpxBytes bytes = {0};
    cpxMover all[IDS] = {0};
    for (uint32_t i = 0; i < IDS; i++) all[i].id = 1000 * i;
    cpxCodecReset(&writer, tolerance);
    cpxCodecReset(&reader, tolerance);
    for (int frame = 0; frame < FRAMES; frame++) {
        randomFrame(&seed, all, &real);
        ck_assert(cpxCodecWrite(&writer, &real, &bytes) && cpxCodecRead(&reader, bytes.items) &&
                  cpxCodecGetFrame(&reader, &kept));
        expectMatch(&kept, &real, all, tolerance);
    }
    cpxCodecFree(&writer);
    cpxCodecFree(&reader);
    void *const arrays[] = {real.movers.items, real.pairings.items, kept.movers.items,
                            kept.pairings.items, bytes.items};
    for (int i = 0; i < 5; i++) free(arrays[i]);
}

TEST(sortingIsStableAtEveryLength) {
    enum { LONGEST = 400 };
    uint64_t seed = 1;
    cpxKeyed items[2 * LONGEST];
    for (uint32_t count = 0; count <= LONGEST; count++) {
        uint64_t sum = 0;
        for (uint32_t i = 0; i < count; i++) {
            items[i] = (cpxKeyed){count % 2 && randomBelow(&seed, 9) ? i : nextRandom(&seed) % 99,
                                  {.index = {i}}};
            sum += (items[i].key + 1) * (i + 1);
        }
        cpxSort(items, count);
        for (uint32_t i = 0; i < count; i++) {
            sum -= (items[i].key + 1) * (items[i].as.index[0] + 1);
            EXPECT(!i || items[i - 1].key * LONGEST + items[i - 1].as.index[0] <
                             items[i].key * LONGEST + items[i].as.index[0],
                   "%u of %u", i, count);
        }
        EXPECT(sum == 0, "items were lost from %u", count);
    }
}

TEST(theMapMatchesAnArray) {
    enum { KEYS = 64 };
    uint64_t seed = 2, keys[KEYS] = {0};
    bool has[KEYS] = {false};
    cpxMap map = {0};
    for (int i = 1; i < KEYS; i++) keys[i] = nextRandom(&seed);
    for (int round = 0; round < 5000; round++) {
        const int at = randomBelow(&seed, KEYS);
        EXPECT(cpxMapReserve(&map, map.count + 1), "no memory");
        if (has[at]) cpxMapRemove(&map, keys[at]);
        if (!has[at]) cpxMapPut(&map, keys[at], &keys[at]);
        has[at] = !has[at];
        for (int i = 0; i < KEYS; i++)
            EXPECT(cpxMapGet(&map, keys[i]) == (has[i] ? &keys[i] : NULL), "key %d in round %d", i,
                   round);
    }
    cpxMapFree(&map);
}
