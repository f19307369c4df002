// Fields: the members of a Chipmunk struct that are state. Each kind of object has a table of them,
// and its image, the comparison with that and its hash all come from the table.
//
// The functions here are inlined so that, given a constant table, they compile to plain moves.
#ifndef CPX_TRACK_FIELDS_H
#define CPX_TRACK_FIELDS_H

#include "../physics/pairs.h"
#include "../physics/private.h"

typedef enum cpxFieldType {
    CPX_FIELD_FLOATS, ///< One or more cpFloats.
    CPX_FIELD_NUMBER, ///< An integer, a set of bits or a cpBool.
    CPX_FIELD_LABEL,  ///< A group or a collision type: a number, or an address.
    CPX_FIELD_BODY,   ///< A pointer to one.
    CPX_FIELD_SHAPE,  ///< A pointer to one in the space.
    CPX_FIELD_FUNC,   ///< One of the game's functions, or NULL.
    CPX_FIELD_LOCAL,  ///< Means nothing outside this process, as user data. No hash has it.
} cpxFieldType;

typedef struct cpxField {
    size_t offset, size;
    cpxFieldType type;
} cpxField;

#define CPX_FIELD(Struct, member, type) \
    { offsetof(Struct, member), sizeof(((Struct *)NULL)->member), CPX_FIELD_##type }

typedef struct cpxFields {
    const cpxField *items;
    size_t count;
} cpxFields;

#define CPX_FIELDS(table) ((cpxFields){table, sizeof(table) / sizeof *(table)})

/// An image has the fields one after another, with no padding.
CPX_INLINE size_t cpxFieldsSize(cpxFields fields) {
    size_t size = 0;
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) size += fields.items[i].size;
    return size;
}

/// Each of these three returns, or leaves `*image` at, where the next fields go.
CPX_INLINE uint8_t *cpxSaveFields(cpxFields fields, const void *object, uint8_t *image) {
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) {
        memcpy(image, (const uint8_t *)object + fields.items[i].offset, fields.items[i].size);
        image += fields.items[i].size;
    }
    return image;
}

CPX_INLINE const uint8_t *cpxLoadFields(cpxFields fields, void *object, const uint8_t *image) {
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) {
        memcpy((uint8_t *)object + fields.items[i].offset, image, fields.items[i].size);
        image += fields.items[i].size;
    }
    return image;
}

/// The variables are declared outside the loops. Once it has unrolled a loop, gcc 12's address
/// sanitizer can take a variable of the loop's body for dead while it is in use, and abort.
CPX_INLINE void cpxCompareRun(cpxDifference *difference, const uint8_t *a, const uint8_t *b,
                              size_t size) {
    cpxLanes lanesA, lanesB;
    uint64_t wordA, wordB;
    size_t at = 0;
    CPX_UNROLLED
    for (; at + sizeof(cpxLanes) <= size; at += sizeof(cpxLanes)) {
        memcpy(&lanesA, a + at, sizeof lanesA);
        memcpy(&lanesB, b + at, sizeof lanesB);
        difference->lanes |= lanesA ^ lanesB;
    }
    CPX_UNROLLED
    for (size_t part = sizeof(uint64_t); part > 0; part /= 2) {
        if (size - at < part) continue;
        wordA = wordB = 0;
        memcpy(&wordA, a + at, part);
        memcpy(&wordB, b + at, part);
        difference->words |= wordA ^ wordB;
        at += part;
    }
}

/// Neighbouring fields are compared as one run.
CPX_INLINE void cpxCompareFields(cpxDifference *difference, cpxFields fields, const void *object,
                                 const uint8_t **image) {
    size_t run = 0;
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) {
        const size_t end = fields.items[i].offset + fields.items[i].size;
        run += fields.items[i].size;
        if (i + 1 < fields.count && fields.items[i + 1].offset == end) continue;
        cpxCompareRun(difference, (const uint8_t *)object + end - run, *image, run);
        *image += run;
        run = 0;
    }
}

/// 0 if the bits are equal.
CPX_INLINE uint64_t cpxFieldsDiffer(cpxFields fields, const void *object, const uint8_t **image) {
    cpxDifference difference = {0};
    cpxCompareFields(&difference, fields, object, image);
    return cpxSumDifference(&difference);
}

// The fields of each kind of object. Whatever is not here is rebuilt from what is: cached geometry,
// the solver's scratch, and each body's lists of shapes and contacts.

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
