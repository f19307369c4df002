// Joints in a save. Those that are awake come first, in the order that they are solved in.
#include "internal.h"

#include <float.h>

CPX_COVERS(cpxJointSettings, 11);

/// Less 1, the numbers that cpxJointKindNumber gives.
typedef enum JointType {
    PIVOT,
    PIN,
    SLIDE,
    GROOVE,
    SPRING,
    ROTARY_SPRING,
    ROTARY_LIMIT,
    RATCHET,
    GEAR,
    MOTOR,
    TYPES
} JointType;

static const char *const jointTypeWords[TYPES + 1] = {
    "pivot",        "pin",         "slide",   "groove", "spring",
    "rotarySpring", "rotaryLimit", "ratchet", "gear",   "motor"};

typedef struct JointRow {
    cpConstraint joint;
    uint64_t id, bodies[2];
    JointType type;
    cpVect anchorA, anchorB, grooveA, grooveB, grooveNormal, impulse;
    cpFloat distance, min, max, rest, stiffness, damping, angle, phase, ratchet, ratio, rate;
    cpFloat inverseRatio;
    cpxAnyFunc spring;
    cpxReference userData;
    cpxSlice preSolveFunc, postSolveFunc, springFunc;
    bool isHashedWhenOut;
} JointRow;

#define ROW JointRow
static const cpxColumn jointColumns[] = {
    CPX_UNSIGNED("id", id, CPX_ID),
    CPX_CHOICE("type", type, jointTypeWords),
    CPX_UNSIGNED("bodyA", bodies[0], CPX_ID),
    CPX_UNSIGNED("bodyB", bodies[1], CPX_ID),
    CPX_FLOATS("maxForce", joint.maxForce, CPX_AMOUNT_OR_INFINITY),
    CPX_FLOATS("errorBias", joint.errorBias, CPX_AMOUNT),
    CPX_FLOATS("maxBias", joint.maxBias, CPX_AMOUNT_OR_INFINITY),
    CPX_UNSIGNED("collideBodies", joint.collideBodies, 0, UINT8_MAX),
    CPX_FLOATS("anchorA", anchorA, CPX_FINITE),
    CPX_FLOATS("anchorB", anchorB, CPX_FINITE),
    CPX_FLOATS("grooveA", grooveA, CPX_FINITE),
    CPX_FLOATS("grooveB", grooveB, CPX_FINITE),
    CPX_FLOATS("grooveNormal", grooveNormal, -1.001, 1.001),
    CPX_FLOATS("distance", distance, CPX_FINITE),
    CPX_FLOATS("min", min, CPX_NOT_NAN),
    CPX_FLOATS("max", max, CPX_NOT_NAN),
    CPX_FLOATS("rest", rest, CPX_FINITE),
    CPX_FLOATS("stiffness", stiffness, CPX_FINITE),
    CPX_FLOATS("damping", damping, CPX_NOT_NAN),
    CPX_FLOATS("angle", angle, CPX_FINITE),
    CPX_FLOATS("phase", phase, CPX_FINITE),
    CPX_FLOATS("ratchet", ratchet, CPX_FINITE),
    CPX_FLOATS("ratio", ratio, CPX_FINITE),
    CPX_FLOATS("rate", rate, CPX_NOT_NAN),
    CPX_FLOATS("impulse", impulse, CPX_FINITE),
    CPX_REFERENCE("userData", userData),
    CPX_TEXT("preSolveFunc", preSolveFunc),
    CPX_TEXT("postSolveFunc", postSolveFunc),
    CPX_TEXT("springFunc", springFunc),
    CPX_UNSIGNED("hashedWhenLoose", isHashedWhenOut, CPX_FLAG),
};
static const cpxSchema jointSchemas[] = {CPX_SCHEMA("constraint", 1, jointColumns),
                                         CPX_SCHEMA("loose constraint", 1, jointColumns)};
#undef ROW

/// Where a row has each of a kind's own fields, in the order of its table. 0 ends them.
#define AT(member) offsetof(JointRow, member)
static const size_t homes[TYPES][7] = {
    [PIVOT] = {AT(anchorA), AT(anchorB)},
    [PIN] = {AT(anchorA), AT(anchorB), AT(distance)},
    [SLIDE] = {AT(anchorA), AT(anchorB), AT(min), AT(max)},
    [GROOVE] = {AT(grooveNormal), AT(grooveA), AT(grooveB), AT(anchorB)},
    [SPRING] = {AT(anchorA), AT(anchorB), AT(rest), AT(stiffness), AT(damping), AT(spring)},
    [ROTARY_SPRING] = {AT(rest), AT(stiffness), AT(damping), AT(spring)},
    [ROTARY_LIMIT] = {AT(min), AT(max)},
    [RATCHET] = {AT(angle), AT(phase), AT(ratchet)},
    [GEAR] = {AT(phase), AT(ratio), AT(inverseRatio)},
    [MOTOR] = {AT(rate)},
};

static void copySettings(JointRow *row, cpConstraint *joint, const cpxJointKind *kind, bool toRow) {
    for (size_t i = 0; i <= kind->settings.count; i++) {
        const bool isImpulse = i == kind->settings.count;
        CPX_ASSERT(isImpulse == !homes[row->type][i]);
        const cpxField field = isImpulse ? kind->impulse : kind->settings.items[i];
        uint8_t *inRow = (uint8_t *)row + (isImpulse ? AT(impulse) : homes[row->type][i]);
        uint8_t *inJoint = (uint8_t *)joint + field.offset;
        memcpy(toRow ? inRow : inJoint, toRow ? inJoint : inRow, field.size);
    }
}

/// Chipmunk's own function for a spring, which it does not export.
static cpxAnyFunc stockSpring(JointType type) {
    cpDampedSpring spring;
    cpDampedRotarySpring rotary;
    if (type == SPRING)
        return (cpxAnyFunc)cpDampedSpringInit(&spring, NULL, NULL, cpvzero, cpvzero, 0, 0, 0)
            ->springForceFunc;
    if (type != ROTARY_SPRING) return NULL;
    return (cpxAnyFunc)cpDampedRotarySpringInit(&rotary, NULL, NULL, 0, 0, 0)->springTorqueFunc;
}

#define EPSILON (sizeof(cpFloat) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON)

/// How much more easily a push at `anchor`, or up to `error` from it, turns the body than if it
/// were at the centre of gravity.
static double leverage(const cpBody *body, cpVect anchor, double error) {
    const double arm = error + cpvdist(anchor, body->cog) +
                       cpvdist(cpTransformPoint(body->transform, body->cog), body->p);
    return body->i_inv > 0 ? body->i_inv * arm * arm : 0;
}

/// Chipmunk finds the point in a groove from the world's origin, taking the normal to be a unit.
static double grooveLeverage(const JointRow *row, const cpBody *body) {
    const double stretch = cpvlengthsq(cpTransformVect(body->transform, row->grooveNormal));
    const double error = stretch == 0 ? 0 : (fabs(stretch - 1) + 4 * EPSILON) * cpvlength(body->p);
    return fmax(leverage(body, row->grooveA, error), leverage(body, row->grooveB, error));
}

/// Chipmunk aborts if a joint's effective mass is infinite, or rounds to that.
static bool isSolvable(const JointRow *row, const cpBody *a, const cpBody *b) {
    if (!cpxIsSolvable(a) || !cpxIsSolvable(b)) return false;
    // The step passes over such a joint.
    if (!cpxIsDynamic(a) && !cpxIsDynamic(b)) return true;
    if (row->type == ROTARY_SPRING) return a->i_inv + b->i_inv > 0;
    if (row->type > ROTARY_SPRING) return true;
    const cpFloat give = a->m_inv + b->m_inv;
    if (row->type != PIVOT && row->type != GROOVE) return give > 0;
    const double ofA = row->type == PIVOT ? leverage(a, row->anchorA, 0) : grooveLeverage(row, a);
    return give * give > 0 && (ofA + leverage(b, row->anchorB, 0)) * EPSILON * 8 <= give;
}

static bool checkJointRow(cpxRows *rows, const JointRow *row, const cpBody *a, const cpBody *b,
                          bool loose) {
    if (!a || !b || a == b)
        return cpxRefuseRow(rows, row, "a body is missing, or both are the same");
    return loose || isSolvable(row, a, b) ||
           cpxRefuseRow(rows, row, "Chipmunk cannot solve it with its bodies' masses and moments");
}

static void saveJoint(cpxSaving *saving, cpConstraint *joint, bool loose) {
    cpxRows *rows = &saving->writer.rows;
    const cpxJointKind *kind = cpxJointKindOf(joint);
    JointRow row = {.joint = *joint, .id = cpxMentionObject(saving, CPX_OBJECT_CONSTRAINT, joint)};
    if (!kind) {
        cpxRowsFail(rows, CPX_ERROR_UNSUPPORTED, &row,
                    "it is of a custom class; use one of Chipmunk's own");
        return;
    }
    row.type = (JointType)(cpxJointKindNumber(kind) - 1);
    row.bodies[0] = cpxMentionObject(saving, CPX_OBJECT_BODY, joint->a);
    row.bodies[1] = cpxMentionObject(saving, CPX_OBJECT_BODY, joint->b);
    copySettings(&row, joint, kind, true);
    row.userData = cpxReferToData(saving, joint->userData);
    row.preSolveFunc = cpxNameOfFunc(saving, &row, (cpxAnyFunc)joint->preSolve, CPX_ROLE_SOLVE);
    row.postSolveFunc = cpxNameOfFunc(saving, &row, (cpxAnyFunc)joint->postSolve, CPX_ROLE_SOLVE);
    if (row.spring != stockSpring(row.type))
        row.springFunc = cpxNameOfFunc(saving, &row, row.spring, CPX_ROLE_SPRING);
    row.isHashedWhenOut = cpxIsHashedWhenOut(saving->tracker, joint);
    cpxPutRow(&saving->writer, &row);
    checkJointRow(rows, &row, row.bodies[0] ? joint->a : NULL, row.bodies[1] ? joint->b : NULL,
                  loose);
}

static void saveSleepingJoints(cpxSaving *saving) {
    const cpSpace *space = saving->tracker->space;
    for (int i = 0; i < space->sleepingComponents->num; i++) {
        CP_BODY_FOREACH_COMPONENT((cpBody *)space->sleepingComponents->arr[i], body) {
            CP_BODY_FOREACH_CONSTRAINT(body, joint) {
                if (joint->space == space && cpxSleepOwner(joint->a, joint->b) == body)
                    saveJoint(saving, joint, false);
            }
        }
    }
}

void cpxSaveJoints(cpxSaving *saving, bool loose) {
    const cpArray *awake = saving->tracker->space->constraints;
    cpxBeginTable(&saving->writer, &jointSchemas[loose]);
    for (size_t i = 0; loose && i < saving->mentions.count; i++) {
        if (saving->mentions.items[i].kind == CPX_OBJECT_CONSTRAINT)
            saveJoint(saving, saving->mentions.items[i].object, true);
    }
    for (int i = 0; !loose && i < awake->num; i++) {
        cpConstraint *joint = awake->arr[i];
        if (!cpxSleepOwner(joint->a, joint->b)->sleeping.root) saveJoint(saving, joint, false);
    }
    if (!loose) saveSleepingJoints(saving);
    cpxEndTable(&saving->writer);
}

/// Chipmunk's New functions do not survive a failure to allocate.
#define MAKER(Name, ...)                                                                   \
    static cpConstraint *new##Name(cpBody *body) {                                         \
        cp##Name *joint = cp##Name##Alloc();                                               \
        return joint ? &cp##Name##Init(joint, body, body, __VA_ARGS__)->constraint : NULL; \
    }

MAKER(PivotJoint, cpvzero, cpvzero)
MAKER(PinJoint, cpvzero, cpv(1, 0))
MAKER(SlideJoint, cpvzero, cpvzero, 0, 0)
MAKER(GrooveJoint, cpvzero, cpv(1, 0), cpvzero)
MAKER(DampedSpring, cpvzero, cpvzero, 0, 0, 0)
MAKER(DampedRotarySpring, 0, 0, 0)
MAKER(RotaryLimitJoint, 0, 0)
MAKER(RatchetJoint, 0, 1)
MAKER(GearJoint, 0, 1)
MAKER(SimpleMotor, 0)

/// Of that type, with any settings. NULL if memory ran out.
static cpConstraint *newJoint(JointType type) {
    static cpConstraint *(*const makers[TYPES])(cpBody *) = {
        newPivotJoint,   newPinJoint,           newSlideJoint,       newGrooveJoint,
        newDampedSpring, newDampedRotarySpring, newRotaryLimitJoint, newRatchetJoint,
        newGearJoint,    newSimpleMotor};
    cpBody anyBody = {.transform = cpTransformIdentity};
    return makers[type](&anyBody);
}

static void fillJoint(cpxLoading *loading, JointRow *row, cpConstraint *joint) {
    row->joint.klass = joint->klass;
    *joint = row->joint;
    joint->preSolve = (cpConstraintPreSolveFunc)cpxFuncOfName(loading, row, row->preSolveFunc,
                                                              CPX_ROLE_SOLVE, NULL);
    joint->postSolve = (cpConstraintPostSolveFunc)cpxFuncOfName(loading, row, row->postSolveFunc,
                                                                CPX_ROLE_SOLVE, NULL);
    row->spring =
        cpxFuncOfName(loading, row, row->springFunc, CPX_ROLE_SPRING, stockSpring(row->type));
    row->inverseRatio = row->ratio == 0 ? (cpFloat)INFINITY : 1 / row->ratio;
    CPX_ASSERT(cpxJointKindNumber(cpxJointKindOf(joint)) == row->type + 1U);
    copySettings(row, joint, cpxJointKindOf(joint), false);
    cpxFixLater(loading, row->userData, &joint->userData);
}

static cpBody *useBody(cpxLoading *loading, uint64_t id, bool loose) {
    cpxLoadedObject *body = cpxFindLoadedObject(loading, id, CPX_OBJECT_BODY);
    if (body) body->isUsed |= !loose;
    return body ? body->object : NULL;
}

void cpxReadJointRows(cpxLoading *loading, bool loose) {
    cpxReader *reader = &loading->reader;
    cpxBeginReading(reader, &jointSchemas[loose]);
    for (JointRow row; cpxTakeRow(reader, &row);) {
        row.joint.a = useBody(loading, row.bodies[0], loose);
        row.joint.b = useBody(loading, row.bodies[1], loose);
        if (!checkJointRow(&reader->rows, &row, cpxStagedBody(loading, row.joint.a),
                           cpxStagedBody(loading, row.joint.b), loose))
            return;
        cpxLoadedObject *arrival =
            cpxAddLoadedObject(loading, &row, row.id, CPX_OBJECT_CONSTRAINT, NULL);
        if (!arrival) return;
        arrival->isHashedWhenOut = row.isHashedWhenOut;
        if (arrival->isLoose != loose)
            cpxRefuseRow(&reader->rows, &row, "its id is of another series");
        arrival->hasRow = true;
        arrival->object = newJoint(row.type);
        if (arrival->object) {
            fillJoint(loading, &row, arrival->object);
        } else {
            cpxRowsOutOfMemory(&reader->rows);
        }
    }
}

static bool linkJointsOf(cpxLoading *loading, const cpxLoadedObject *body) {
    cpConstraint **link = &cpxStagedBody(loading, body->object)->constraintList;
    for (size_t i = 0; i < body->jointCount; i++) {
        cpxLoadedObject *listed = cpxFindLoadedObject(
            loading, loading->jointIds.items[body->firstJoint + i], CPX_OBJECT_CONSTRAINT);
        cpConstraint *joint = listed && !listed->isLoose ? listed->object : NULL;
        const uint8_t side = !joint                     ? 0
                             : joint->a == body->object ? 1
                             : joint->b == body->object ? 2
                                                        : 0;
        if (!side || listed->listings & side)
            return cpxRefuseRow(
                &loading->reader.rows, NULL,
                "body %" PRIu64 " lists a constraint twice, or one that is not its own", body->id);
        listed->listings |= side;
        *link = joint;
        link = side == 1 ? &joint->next_a : &joint->next_b;
    }
    return true;
}

void cpxLinkJoints(cpxLoading *loading) {
    for (size_t i = 0; i < loading->staged->bodies.count; i++) {
        if (!linkJointsOf(loading, &loading->arrivals.items[loading->staged->bodies.items[i]]))
            return;
    }
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *joint = &loading->arrivals.items[i];
        if (joint->kind == CPX_OBJECT_CONSTRAINT && !joint->isLoose && joint->listings != 3)
            cpxRefuseRow(&loading->reader.rows, NULL,
                         "constraint %" PRIu64 " is not in its bodies' lists", joint->id);
    }
}
