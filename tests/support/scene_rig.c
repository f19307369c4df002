#include "scene_rig.h"

Session *openScene(const Scene *scene) {
    Session *session = sessionNew(scene);
    EXPECT(session, "%s", cpxGetError());
    return session;
}

void playSteps(Session *session, int count) {
    for (int i = 0; i < count; i++) EXPECT_OK(sessionStep(session));
}

void playRewind(Session *session, int count) {
    for (int i = 0; i < count; i++) EXPECT_OK(sessionStepRewind(session));
}

void tapKey(Session *session, Key key) {
    sessionPress(session, key);
    sessionRelease(session, key);
}

cpxFrame frameOf(const Session *session) {
    return cpxWorldGetFrame(session->stage.world);
}

uint64_t hashOf(const Session *session) {
    return cpxWorldGetHash(session->stage.world);
}

Rig rigOf(const Session *session) {
    return (Rig){session->stage.space, session->stage.world, session->stage.history};
}

const Display *shown(const Session *session) {
    static Display display;
    sessionShow(session, &display);
    return &display;
}

cpVect placeOf(const cpShape *shape) {
    return cpBodyGetPosition(cpShapeGetBody(shape));
}

static Seen seen;

static void keepCargo(cpShape *shape, void *data) {
    const cpBB *area = data;
    if (cpBodyGetType(cpShapeGetBody(shape)) != CP_BODY_TYPE_DYNAMIC) return;
    EXPECT(seen.count < MAX_SEEN, "too many bodies");
    if (cpBBContainsVect(*area, placeOf(shape))) seen.shapes[seen.count++] = shape;
}

const Seen *cargoIn(const Session *session, cpBB area) {
    seen.count = 0;
    cpSpaceEachShape(session->stage.space, keepCargo, &area);
    return &seen;
}

const Seen *allCargo(const Session *session) {
    return cargoIn(session, cpBBNew(-INFINITY, -INFINITY, INFINITY, INFINITY));
}

typedef struct BeltSearch {
    int toSkip;
    cpxConveyor *found;
} BeltSearch;

static void countDown(cpxConveyor *belt, void *data) {
    BeltSearch *search = data;
    if (search->toSkip-- == 0) search->found = belt;
}

cpxConveyor *beltAt(const Session *session, int index) {
    BeltSearch search = {index, NULL};
    EXPECT_OK(cpxWorldEachConveyor(session->stage.world, countDown, &search));
    EXPECT(search.found, "there is no belt %d", index);
    return search.found;
}

bool parcelJustCame(const Session *session) {
    return cargoIn(session, cpBBNew(70, 299.9, 90, 310))->count > 0;
}
