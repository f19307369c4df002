#include "player.h"

/// A belt that the player can reverse.
static const struct {
    Key key;
    cpVect belt;       ///< A point on it.
    cpBB approach;     ///< Where its parcels are.
    Color left, right; ///< The colours that must go each way.
} machines[] = {
    {KEY_UP, {870, 345}, {740, 325, 1000, 500}, COLOR_RED, COLOR_TEAL},
    {KEY_LEFT, {722, 215}, {620, 225, 850, 295}, COLOR_RED, COLOR_AMBER},
    {KEY_RIGHT, {1018, 215}, {890, 225, 1120, 295}, COLOR_AMBER, COLOR_TEAL},
};

// How far down the line a parcel is: lower first, then further right.
static cpFloat progress(const cpShape *parcel) {
    const cpVect at = cpBodyGetPosition(cpShapeGetBody(parcel));
    return at.x / 10 - at.y;
}

static void keepLeader(cpShape *shape, void *data) {
    const cpShape **leader = data;
    if (cpBodyGetType(cpShapeGetBody(shape)) != CP_BODY_TYPE_DYNAMIC) return;
    if (!*leader || progress(shape) > progress(*leader)) *leader = shape;
}

void sortParcels(Session *session) {
    cpSpace *space = session->stage.space;
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        const cpShape *leader = NULL;
        cpSpaceBBQuery(space, machines[i].approach, CP_SHAPE_FILTER_ALL, keepLeader, &leader);
        const cpxConveyor *belt = cpxShapeGetConveyor(
            cpSpacePointQueryNearest(space, machines[i].belt, 0, CP_SHAPE_FILTER_ALL, NULL));
        const Color wrong = cpxConveyorGetSpeed(belt) < 0 ? machines[i].right : machines[i].left;
        if (!leader || colorOf(leader) != wrong) continue;
        sessionPress(session, machines[i].key);
        sessionRelease(session, machines[i].key);
    }
}
