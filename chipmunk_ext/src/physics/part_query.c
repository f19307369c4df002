#include "part_query.h"

#include <chipmunk/chipmunk_structs.h>

typedef struct Spy {
    cpSpatialIndex base;
    cpSpatialIndexQueryFunc func;
} Spy;

static void noteFunc(cpSpatialIndex *index, void *subject, cpBB bounds,
                     cpSpatialIndexQueryFunc func, void *data) {
    (void)subject, (void)bounds, (void)data;
    ((Spy *)index)->func = func;
}

// A space that stays locked, and a shape with no body, leave the query nothing else to look at.
cpSpatialIndexQueryFunc cpxFindShapeQueryFunc(void) {
    cpSpatialIndexClass klass = {.query = noteFunc};
    Spy spy = {.base.klass = &klass};
    cpSpace space = {.staticShapes = &spy.base, .dynamicShapes = &spy.base, .locked = 1};
    cpShape probe = {.body = NULL};
    cpSpaceShapeQuery(&space, &probe, NULL, NULL);
    return spy.func;
}

cpCollisionID cpxVisitInShapeQuery(void *probe, void *shape, cpCollisionID id, void *query) {
    const cpxShapeQuery *asked = query;
    cpShape *found = shape;
    if (found->klass->type != CP_SEGMENT_SHAPE || shape == probe)
        return asked->owner->shapeQueryFunc(probe, shape, id, asked->data);
    const cpSegmentShape *segment = shape;
    const cpVect a = segment->ta, b = segment->tb;
    if (asked->owner->isFound(found, probe))
        id = asked->owner->shapeQueryFunc(probe, shape, id, asked->data);
    cpxPartStretch(found, a, b);
    return id;
}

void cpxPartStretch(cpShape *part, cpVect a, cpVect b) {
    ((cpSegmentShape *)part)->ta = a;
    ((cpSegmentShape *)part)->tb = b;
}
