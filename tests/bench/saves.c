// Saving and loading the pile, against a stock step of it.
#include "bench.h"

typedef struct Costs {
    double save, load, step; ///< In seconds.
    double bytes;
} Costs;

static void freeIfOwn(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)data;
    if (event != CPX_OBJECT_RELEASED || !object.isGameOwned) return;
    cpShapeFree(object.shape);
    cpBodyFree(object.body);
}

static Costs measure(int count, int rounds) {
    const Subject baseline = stock(newPile(count)), subject = extended(newPile(count), 0);
    require(cpxWorldSetObjectFunc(subject.world, freeIfOwn, NULL) == CPX_OK);
    step(baseline, 300);
    step(subject, 300);
    Timing saves = {0}, loads = {0}, steps = {0};
    double bytes = 0;
    for (int i = 0; i < rounds; i++) {
        double start = now();
        step(baseline, 5);
        addTime(&steps, start);
        cpxBuffer save;
        start = now();
        require(cpxWorldSave(subject.world, &save) == CPX_OK);
        addTime(&saves, start);
        start = now();
        require(cpxWorldLoad(subject.world, save.data, save.size) == CPX_OK);
        addTime(&loads, start);
        bytes = (double)save.size;
        cpxBufferFree(&save);
        step(subject, 5);
    }
    freeSubject(baseline);
    freeSubject(subject);
    return (Costs){meanOf(saves), meanOf(loads), meanOf(steps) / 5, bytes};
}

void benchSaves(void) {
    const Costs usual = measure(1000, 40), large = measure(10000, 8);
    char note[64];
    (void)snprintf(note, sizeof note, "of %.1f us", usual.step * 1e6);
    report("save of the pile, in stock steps", usual.save / usual.step, 2, note);
    report("load", usual.load / usual.step, 10, "");
    report("bytes a body", usual.bytes / 1000, 700, "");
    (void)snprintf(note, sizeof note, "of %.1f us", large.step * 1e6);
    report("save of ten times the pile, in its stock steps", large.save / large.step, 2, note);
    report("load", large.load / large.step, 10, "");
    report("bytes a body", large.bytes / 10000, 700, "");
    report("time a byte of that save, over the usual one's",
           large.save / large.bytes / (usual.save / usual.bytes), 0, "");
    report("and of that load", large.load / large.bytes / (usual.load / usual.bytes), 0, "");
}
