// The fields of each kind of object. Whatever is not here is rebuilt from what is: cached geometry,
// the solver's scratch, and each body's lists of shapes and contacts.
#ifndef CPX_TRACK_FIELDS_H
#define CPX_TRACK_FIELDS_H

#include "../physics/pairs.h"
#include "field.h"

// A body. While it moves, its velocity and motion are in the frames and not in its image.

static const cpxField cpxBodyLinks[] = {CPX_FIELD(cpBody, constraintList, LOCAL)};

static const cpxField cpxBodyProperties[] = {
    CPX_FIELD(cpBody, velocity_func, LOCAL),
    CPX_FIELD(cpBody, position_func, LOCAL),
    CPX_FIELD(cpBody, m, FLOATS),
    CPX_FIELD(cpBody, m_inv, FLOATS),
    CPX_FIELD(cpBody, i, FLOATS),
    CPX_FIELD(cpBody, i_inv, FLOATS),
    CPX_FIELD(cpBody, cog, FLOATS),
    CPX_FIELD(cpBody, userData, LOCAL),
};

static const cpxField cpxBodyVelocity[] = {CPX_FIELD(cpBody, v, FLOATS),
                                           CPX_FIELD(cpBody, w, FLOATS)};

static const cpxField cpxBodyMotion[] = {
    CPX_FIELD(cpBody, p, FLOATS),           CPX_FIELD(cpBody, f, FLOATS),
    CPX_FIELD(cpBody, a, FLOATS),           CPX_FIELD(cpBody, t, FLOATS),
    CPX_FIELD(cpBody, transform, FLOATS),   CPX_FIELD(cpBody, v_bias, FLOATS),
    CPX_FIELD(cpBody, w_bias, FLOATS),      CPX_FIELD(cpBody, sleeping.root, BODY),
    CPX_FIELD(cpBody, sleeping.next, BODY), CPX_FIELD(cpBody, sleeping.idleTime, FLOATS),
};

// A shape. A belt's part has only the first table in its image, since the belt derives the rest.

static const cpxField cpxShapeSurface[] = {
    CPX_FIELD(cpShape, body, BODY),       CPX_FIELD(cpShape, hashid, NUMBER),
    CPX_FIELD(cpShape, e, FLOATS),        CPX_FIELD(cpShape, u, FLOATS),
    CPX_FIELD(cpShape, surfaceV, FLOATS), CPX_FIELD(cpShape, userData, LOCAL),
    CPX_FIELD(cpShape, type, LABEL),      CPX_FIELD(cpShape, sensor, NUMBER),
};

static const cpxField cpxShapeSubstance[] = {
    CPX_FIELD(cpShape, massInfo, FLOATS),
    CPX_FIELD(cpShape, filter.group, LABEL),
    CPX_FIELD(cpShape, filter.categories, NUMBER),
    CPX_FIELD(cpShape, filter.mask, NUMBER),
};

static const cpxField cpxCircleGeometry[] = {CPX_FIELD(cpCircleShape, c, FLOATS),
                                             CPX_FIELD(cpCircleShape, r, FLOATS)};

static const cpxField cpxSegmentGeometry[] = {
    CPX_FIELD(cpSegmentShape, a, FLOATS),         CPX_FIELD(cpSegmentShape, b, FLOATS),
    CPX_FIELD(cpSegmentShape, n, FLOATS),         CPX_FIELD(cpSegmentShape, r, FLOATS),
    CPX_FIELD(cpSegmentShape, a_tangent, FLOATS), CPX_FIELD(cpSegmentShape, b_tangent, FLOATS),
};

/// Its local faces follow.
static const cpxField cpxPolygonGeometry[] = {CPX_FIELD(cpPolyShape, r, FLOATS),
                                              CPX_FIELD(cpPolyShape, count, NUMBER)};

static const cpxField cpxPolygonFace[] = {CPX_FIELD(struct cpSplittingPlane, v0, FLOATS),
                                          CPX_FIELD(struct cpSplittingPlane, n, FLOATS)};

static inline struct cpSplittingPlane *cpxLocalFaces(const cpPolyShape *polygon) {
    return polygon->planes + polygon->count;
}

// A joint. While it is awake, its impulse is in the frames.

static const cpxField cpxJointSettings[] = {
    CPX_FIELD(cpConstraint, a, BODY),
    CPX_FIELD(cpConstraint, b, BODY),
    CPX_FIELD(cpConstraint, next_a, LOCAL),
    CPX_FIELD(cpConstraint, next_b, LOCAL),
    CPX_FIELD(cpConstraint, maxForce, FLOATS),
    CPX_FIELD(cpConstraint, errorBias, FLOATS),
    CPX_FIELD(cpConstraint, maxBias, FLOATS),
    CPX_FIELD(cpConstraint, preSolve, FUNC),
    CPX_FIELD(cpConstraint, postSolve, FUNC),
    CPX_FIELD(cpConstraint, userData, LOCAL),
    CPX_FIELD(cpConstraint, collideBodies, NUMBER),
};

typedef struct cpxJointKind {
    cpBool (*matches)(const cpConstraint *joint);
    cpxFields settings;
    cpxField impulse;
    size_t size;
} cpxJointKind;

/// NULL for a custom class.
const cpxJointKind *cpxJointKindOf(const cpConstraint *joint);

void cpxClearJointImpulse(cpConstraint *joint);

/// Its place among the kinds, from 1.
unsigned cpxJointKindNumber(const cpxJointKind *kind);

// A pair that is active or asleep. A sleeping one is in the image of the body that it sleeps with.

static const cpxField cpxPairFields[] = {
    CPX_FIELD(cpxPair, arbiter.a, SHAPE),
    CPX_FIELD(cpxPair, arbiter.b, SHAPE),
    CPX_FIELD(cpxPair, arbiter.e, FLOATS),
    CPX_FIELD(cpxPair, arbiter.u, FLOATS),
    CPX_FIELD(cpxPair, arbiter.surface_vr, FLOATS),
    CPX_FIELD(cpxPair, arbiter.data, LOCAL),
    CPX_FIELD(cpxPair, arbiter.n, FLOATS),
    CPX_FIELD(cpxPair, arbiter.handler, LOCAL),
    CPX_FIELD(cpxPair, arbiter.handlerA, LOCAL),
    CPX_FIELD(cpxPair, arbiter.handlerB, LOCAL),
    CPX_FIELD(cpxPair, arbiter.count, NUMBER),
    CPX_FIELD(cpxPair, arbiter.state, NUMBER),
    CPX_FIELD(cpxPair, listedAt, LOCAL),
    CPX_FIELD(cpxPair, arbiter.swapped, NUMBER),
};

/// All that the contact of a pair which has ended still needs.
static const cpxField cpxContactImpulse[] = {
    CPX_FIELD(struct cpContact, jnAcc, FLOATS),
    CPX_FIELD(struct cpContact, jtAcc, FLOATS),
    CPX_FIELD(struct cpContact, hash, LOCAL),
};

static const cpxField cpxContactPlace[] = {
    CPX_FIELD(struct cpContact, r1, FLOATS),
    CPX_FIELD(struct cpContact, r2, FLOATS),
    CPX_FIELD(struct cpContact, nMass, FLOATS),
    CPX_FIELD(struct cpContact, tMass, FLOATS),
};

// The space. Its stamp is in the frames.

static const cpxField cpxSpaceSettings[] = {
    CPX_FIELD(cpSpace, gravity, FLOATS),
    CPX_FIELD(cpSpace, damping, FLOATS),
    CPX_FIELD(cpSpace, idleSpeedThreshold, FLOATS),
    CPX_FIELD(cpSpace, sleepTimeThreshold, FLOATS),
    CPX_FIELD(cpSpace, collisionSlop, FLOATS),
    CPX_FIELD(cpSpace, collisionBias, FLOATS),
    CPX_FIELD(cpSpace, curr_dt, FLOATS),
    CPX_FIELD(cpSpace, userData, LOCAL),
    CPX_FIELD(cpSpace, shapeIDCounter, NUMBER),
    CPX_FIELD(cpSpace, iterations, NUMBER),
    CPX_FIELD(cpSpace, collisionPersistence, NUMBER),
};

#endif
