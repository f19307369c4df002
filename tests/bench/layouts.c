// Layouts that trap some broadphases, stepped and queried without recording.
#include "bench.h"

typedef enum Layout { LAYOUT_PILE, LAYOUT_COLUMN, LAYOUT_GIANT, LAYOUT_WIDE, LAYOUT_COUNT } Layout;

enum { THINGS = 1000 };

static cpSpace *newLayout(Layout layout) {
    if (layout == LAYOUT_PILE) return newPile(THINGS);
    cpSpace *space = newSpace(0);
    uint64_t seed = 1;
    if (layout == LAYOUT_GIANT) addThing(space, cpvzero, 2000, true);
    for (int i = 0; i < THINGS; i++) {
        const cpVect around = cpvforangle(randomBetween(&seed, 0, 2 * CP_PI));
        const cpVect positions[] = {cpvzero,
                                    {0, 21 * i},
                                    cpvmult(around, randomBetween(&seed, 1010, 1400)),
                                    cpvmult(around, randomBetween(&seed, 0, 5e5))};
        cpBody *body = addThing(space, positions[layout], layout == LAYOUT_GIANT ? 2 : 20, true);
        cpBodySetVelocity(body, layout == LAYOUT_COLUMN ? cpv(0, 30 * around.y)
                                                        : cpvmult(cpvperp(around), 30));
    }
    return space;
}

typedef struct Places {
    cpVect points[THINGS + 1];
    int count;
} Places;

static void notePlace(cpBody *body, void *data) {
    Places *places = data;
    places->points[places->count++] = cpBodyGetPosition(body);
}

static void countShape(cpShape *shape, void *count) {
    (void)shape;
    ++*(long *)count;
}

static void countHit(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *count) {
    (void)point, (void)normal, (void)alpha;
    countShape(shape, count);
}

typedef enum Query { QUERY_POINT, QUERY_BOX, QUERY_FIRST_HIT, QUERY_ALL_HITS, QUERY_COUNT } Query;

/// Each query starts near a body, as a game's do.
static double timeQueries(cpSpace *space, Query query, uint64_t seed) {
    static Places places;
    places.count = 0;
    cpSpaceEachBody(space, notePlace, &places);
    long hits = 0;
    const double start = now();
    for (int i = 0; i < 5000; i++) {
        const cpVect near = places.points[(int)randomBetween(&seed, 0, places.count)];
        const cpVect from = {near.x + randomBetween(&seed, -30, 30), near.y + 15},
                     to = {from.x + randomBetween(&seed, -300, 300), from.y - 200};
        if (query == QUERY_POINT)
            cpSpacePointQueryNearest(space, from, 5, CP_SHAPE_FILTER_ALL, NULL);
        if (query == QUERY_BOX)
            cpSpaceBBQuery(space, cpBBNewForCircle(from, 40), CP_SHAPE_FILTER_ALL, countShape,
                           &hits);
        if (query == QUERY_FIRST_HIT)
            cpSpaceSegmentQueryFirst(space, from, to, 0, CP_SHAPE_FILTER_ALL, NULL);
        if (query == QUERY_ALL_HITS)
            cpSpaceSegmentQuery(space, from, to, 0, CP_SHAPE_FILTER_ALL, countHit, &hits);
    }
    return now() - start;
}

void benchLayouts(void) {
    static const char *const layouts[] = {"a pile", "a column", "one giant among specks",
                                          "a million units wide"};
    static const char *const queries[] = {"nearest point", "box", "first hit", "all hits"};
    char name[64];
    for (Layout layout = LAYOUT_PILE; layout < LAYOUT_COUNT; layout++) {
        const Subject subject = extended(newLayout(layout), 0), baseline = stock(newLayout(layout));
        step(subject, 200);
        step(baseline, 200);
        for (Query query = QUERY_POINT; query < QUERY_COUNT; query++) {
            double ours = 0, theirs = 0;
            for (uint64_t turn = 0; turn < 10; turn++) {
                ours += timeQueries(subject.space, query, turn);
                theirs += timeQueries(baseline.space, query, turn);
            }
            (void)snprintf(name, sizeof name, "%s: %s", layouts[layout], queries[query]);
            report(name, ours / theirs, 1, "");
        }
        (void)snprintf(name, sizeof name, "%s: step", layouts[layout]);
        reportSteps(name, 1, subject, baseline, 500);
    }
}
