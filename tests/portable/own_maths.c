// Each of Chipmunk's calls that works out a body's transform does it by our maths, and not by the
// system's, whether or not a world knows the body.
#include <chipmunk_ext/redirect.h>

#include "../support/rig.h"

#include <chipmunk/chipmunk_unsafe.h>
#include <chipmunk_ext/portable.h>

enum { CALLS = 14 };

static void call(int which, cpSpace *space, cpBody *body, cpShape *const shapes[3]) {
    cpVect corners[] = {{0, 0}, {4, 0}, {0, 3}};
    if (which == 1) cpBodySetPosition(body, cpv(3, 4));
    if (which == 2) cpBodyUpdatePosition(body, 1);
    if (which == 3) cpShapeSetMass(shapes[0], 2);
    if (which == 4) cpShapeSetDensity(shapes[0], 2);
    if (which == 5) cpCircleShapeSetRadius(shapes[0], 4);
    if (which == 6) cpCircleShapeSetOffset(shapes[0], cpv(1, 2));
    if (which == 7) cpSegmentShapeSetEndpoints(shapes[1], cpvzero, cpv(2, 2));
    if (which == 8) cpSegmentShapeSetRadius(shapes[1], 2);
    if (which == 9) cpPolyShapeSetVerts(shapes[2], 3, corners, cpTransformIdentity);
    if (which == 10) cpPolyShapeSetVertsRaw(shapes[2], 3, corners);
    if (which == 11 || which == 12) cpSpaceRemoveShape(space, shapes[0]);
    if (which == 12) cpSpaceAddShape(space, shapes[0]);
    if (which == 13) cpBodySetType(body, CP_BODY_TYPE_KINEMATIC);
    if (which == 13) cpBodySetType(body, CP_BODY_TYPE_DYNAMIC);
}

LOOP_TEST(aBodyIsTurnedByOurSineAndCosine, 2) {
    cpSpace *space = cpSpaceNew();
    cpxWorld *world = run ? cpxWorldNew(space, DT) : NULL;
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, 1));
    cpShape *const shapes[] = {cpCircleShapeNew(body, 5, cpvzero),
                               cpSegmentShapeNew(body, cpvzero, cpv(9, 0), 1),
                               cpBoxShapeNew(body, 4, 6, 0)};
    for (int i = 0; i < 3; i++) cpShapeSetMass(cpSpaceAddShape(space, shapes[i]), 1);
    // With doubles, a good sine or cosine differs from ours at about one angle in three.
    for (int i = 0; i < 50 * CALLS; i++) {
        const cpFloat angle = (cpFloat)i / 7;
        cpBodySetAngle(body, angle);
        call(i % CALLS, space, body, shapes);
        EXPECT(cpveql(cpBodyGetRotation(body), cpv((cpFloat)cpxCos(angle), (cpFloat)cpxSin(angle))),
               "call %d", i % CALLS);
        if (!cpShapeGetSpace(shapes[0])) cpSpaceAddShape(space, shapes[0]);
    }
    cpxWorldFree(world);
    cpSpaceFree(space);
    for (int i = 0; i < 3; i++) cpShapeFree(shapes[i]);
    cpBodyFree(body);
}

TEST(chipmunksOwnPositionFunctionNeedsNoNameInASave) {
    const Rig rig = rigNew(0);
    cpBody *ball = addBall(rig, cpvzero, 5);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    cpBodySetPositionUpdateFunc(ball, cpBodyUpdatePosition);
    ck_assert(cpxWorldGetHash(rig.world) == hash);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    cpxBufferFree(&save);
    rigFree(rig);
}
