// The heap's calls from inside callbacks.
#include "../support/rig.h"

typedef struct Visit {
    cpxHeap *heap;
    int *block;
    int calls;
} Visit;

static cpBool onBegin(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter;
    Visit *visit = data;
    visit->heap = cpxHeapNew();
    EXPECT_OK(cpxWorldAddHeap(cpxSpaceGetWorld(space), visit->heap));
    cpxHeapDealloc(visit->heap, cpxHeapAlloc(visit->heap, 4));
    visit->block = cpxHeapRealloc(visit->heap, cpxHeapAlloc(visit->heap, 4), 400);
    *visit->block = 1;
    cpxHistory *history = cpxWorldGetHistory(cpxSpaceGetWorld(space));
    EXPECT_REFUSAL(cpxHistoryVerifyMemory(history, 1, NULL), CPX_ERROR_STATE, "callback");
    return cpTrue;
}

static void onObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)event, (void)object;
    Visit *visit = data;
    cpxHeap *other = cpxHeapNew();
    ck_assert(cpxHeapAlloc(other, 4) && cpxWorldAddHeap(world, other) == CPX_ERROR_STATE);
    cpxHeapFree(other);
    EXPECT_REFUSAL(cpxHeapAlloc(visit->heap, 4), NULL, "object function");
    EXPECT_REFUSAL(cpxHeapRealloc(visit->heap, visit->block, 4), NULL, "object function");
    cpxHeapDealloc(visit->heap, visit->block);
    ck_assert(strstr(cpxGetError(), "cpxHeapDealloc: not legal in the object function"));
    visit->calls++;
}

TEST(theHeapWorksInEveryCallbackButTheObjectFunction) {
    const Rig rig = rigNew(MEBIBYTE);
    Visit visit = {0};
    addFloor(rig);
    addBall(rig, cpv(0, 4), 5);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = onBegin;
    handler->userData = &visit;
    runSteps(rig, 1);
    ck_assert(visit.block);
    *visit.block = 2;
    addBall(rig, cpv(0, 400), 5);
    runSteps(rig, 1);
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, onObject, &visit));
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert(visit.calls == 2 && *visit.block == 1);
    rigFree(rig);
    ck_assert(visit.calls == 7 && cpxHeapRealloc(visit.heap, visit.block, 4));
    cpxHeapFree(visit.heap);
}
