// Local time in a step.
//
// At a scale s, a body has its velocity times s, its acceleration times s², its damping to the
// power s and, for the solver only, its mass and moment over s². Its weight and kinetic energy are
// then what they were, so forces, springs and the impulses that carry over need no conversion, and
// a slow body meets a fast one in an ordinary contact. Only the inverse masses are scaled, which no
// getter shows.
#include "physics.h"

cpxSlowBody *cpxListSlowBody(cpxSlow *slow, cpBody *body) {
    cpxSlowBody *found = cpxFindSlowBody(slow, body);
    if (found) return found;
    // Each contact looks up two bodies, which is quickest in a map that is mostly empty.
    if (!cpxMapReserve(&slow->byBody, 4 * (slow->bodies.count + 1)) ||
        !CPX_PUSH(slow->bodies, (cpxSlowBody){.body = body, .own = 1, .scale = 1})) {
        slow->isOutOfMemory = true;
        return NULL;
    }
    cpxMapPutNumber(&slow->byBody, (uintptr_t)body, slow->bodies.count);
    return &slow->bodies.items[slow->bodies.count - 1];
}

void cpxSlowFree(cpxSlow *slow) {
    void *const arrays[] = {slow->zones.items,  slow->bodies.items, slow->contacts.items,
                            slow->edited.items, slow->motors.items, slow->joints.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxMapFree(&slow->byBody);
    cpxZoneIndexFree(&slow->zoneIndex);
}

// Changing a body's scale.

/// Whether its velocity is kept in `held`, since the world's cannot say what it is or who set it.
static bool isHeld(const cpxSlowBody *slowed) {
    return slowed->scale == 0 || (slowed->scale != 1 && !cpxIsDynamic(slowed->body));
}

/// The sign of a bias of zero is the tracker's tag.
static void scaleBias(cpBody *body, cpFloat ratio) {
    cpFloat *const biases[] = {&body->v_bias.x, &body->v_bias.y, &body->w_bias};
    for (size_t i = 0; i < sizeof biases / sizeof *biases; i++) {
        if (*biases[i] != 0) *biases[i] = *biases[i] * ratio + 0;
    }
}

static cpxRates ownVelocity(const cpxSlowBody *slowed) {
    if (isHeld(slowed)) return slowed->held;
    const cpFloat scale = (cpFloat)slowed->scale;
    const cpBody *body = slowed->body;
    return (cpxRates){cpv(body->v.x / scale, body->v.y / scale), body->w / scale};
}

void cpxSignFrozen(cpBody *body) {
    if (cpveql(body->v, cpvzero)) body->v = cpv(0, -0.0F);
    if (body->w == 0) body->w = -0.0F;
}

static inline void setOwnVelocity(cpxSlowBody *slowed, cpxRates own) {
    const cpFloat scale = (cpFloat)slowed->scale;
    slowed->held = isHeld(slowed) ? own : (cpxRates){cpvzero, 0};
    slowed->body->v = cpvadd(cpvmult(own.velocity, scale), cpvzero);
    slowed->body->w = own.spin * scale + 0;
    if (scale == 0) cpxSignFrozen(slowed->body);
}

/// A part of a held velocity, given what the body shows. One that was only reversed was read first.
/// A save from a build with floats has rounded the product in its own way.
static cpFloat edited(cpFloat held, cpFloat shown, cpFloat scale) {
    const cpFloat left = held * scale, rounding = cpfabs(left) / 1000000;
    if (cpfabs(shown - left) <= rounding) return held;
    return cpfabs(shown + left) <= rounding ? -held : shown;
}

static void takeEditsOfHeld(cpxSlowBody *slowed) {
    cpBody *body = slowed->body;
    const cpxRates held = slowed->held;
    const cpFloat scale = (cpFloat)slowed->scale;
    slowed->isAsListed = false;
    if (scale == 0) scaleBias(body, 0);
    cpVect velocity =
        cpv(edited(held.velocity.x, body->v.x, scale), edited(held.velocity.y, body->v.y, scale));
    // A frozen body shows zeros, so anything else is a whole new velocity, with any zero in it.
    if (scale == 0 && !cpveql(body->v, cpvzero)) velocity = body->v;
    setOwnVelocity(slowed, (cpxRates){velocity, edited(held.spin, body->w, scale)});
}

/// A velocity that the game has given to a frozen or kinematic body is in that body's time.
static inline void takeEdits(cpxSlowBody *slowed) {
    if (isHeld(slowed)) {
        takeEditsOfHeld(slowed);
    } else {
        slowed->held = (cpxRates){cpvzero, 0};
    }
}

static void rescale(cpxSlowBody *slowed, double scale) {
    const cpxRates own = ownVelocity(slowed);
    scaleBias(slowed->body, slowed->scale == 0 ? 0 : (cpFloat)(scale / slowed->scale));
    slowed->scale = scale;
    slowed->isAsListed = false;
    setOwnVelocity(slowed, own);
}

void cpxEndSlowing(cpxSlowBody *slowed) {
    takeEdits(slowed);
    rescale(slowed, 1);
}

static bool isPart(const cpxPhysics *physics, const cpBody *body) {
    if (cpxIsDynamic(body) || !body->shapeList) return false;
    const cpxProxy *proxy = cpxBroadphaseFind(physics->phase, (uint32_t)body->shapeList->hashid);
    return proxy && proxy->layer == CPX_LAYER_PARTS;
}

/// A velocity is that of the middle of the move that it makes, and that moment shifts with the
/// scale. What is supported is not accelerating, and a velocity function's gravity is unknown.
static inline void makeUpLag(const cpxPhysics *physics, cpxSlowBody *slowed) {
    const cpBody *body = slowed->body;
    const cpFloat lag = slowed->lag;
    slowed->lag = 0;
    if (lag == 0 || body->arbiterList || body->constraintList || !cpxIsDynamic(body) ||
        !(body->m > 0) || !cpxHasStockVelocity(&physics->chipmunk, body))
        return;
    const cpVect acceleration = cpvadd(physics->space->gravity, cpvmult(body->f, 1 / body->m));
    cpxRates own = ownVelocity(slowed);
    own.velocity = cpvadd(own.velocity, cpvmult(acceleration, lag));
    setOwnVelocity(slowed, own);
}

/// `lagPerScale` is half of a step: ahead before the bodies move, and behind after it.
static void updateScales(cpxPhysics *physics, int first, cpFloat lagPerScale) {
    cpxSlow *slow = &physics->slow;
    const cpArray *awake = physics->space->dynamicBodies;
    cpxPlaceZones(&slow->zones, &slow->zoneIndex);
    for (int i = first; i < awake->num; i++) {
        cpBody *body = awake->arr[i];
        if (i + 8 < awake->num) {
            const cpBody *soon = awake->arr[i + 8];
            CPX_PREFETCH(&soon->p);
            cpxMapPrefetch(&slow->byBody, (uintptr_t)soon);
        }
        cpxSlowBody *slowed = cpxFindSlowBody(slow, body);
        const double scale =
            cpxApplyZones(&slow->zones, &slow->zoneIndex, body, slowed ? slowed->own : 1);
        if (!slowed && scale != 1 && !isPart(physics, body)) slowed = cpxListSlowBody(slow, body);
        if (!slowed || slowed->isExempt) continue;
        takeEdits(slowed);
        if (scale == slowed->scale) continue;
        slowed->lag += (cpFloat)(scale - slowed->scale) * lagPerScale;
        rescale(slowed, scale);
    }
}

void cpxScaleBeforeMoving(cpxPhysics *physics, cpFloat dt) {
    cpxSlow *slow = &physics->slow;
    updateScales(physics, 0, dt / 2);
    for (size_t i = 0; i < slow->bodies.count; i++) makeUpLag(physics, &slow->bodies.items[i]);
}

void cpxScaleAfterMoving(cpxPhysics *physics, int first, cpFloat dt) {
    if (first < physics->space->dynamicBodies->num) updateScales(physics, first, -dt / 2);
}

// The solver.

static void setInverses(cpBody *body, double scale) {
    const cpFloat square = (cpFloat)(scale * scale);
    body->m_inv = square == 0 ? 0 : 1 / body->m * square;
    body->i_inv = square == 0 ? 0 : 1 / body->i * square;
}

static bool isSolved(const cpxSlowBody *slowed) {
    return slowed->scale != 1 && !cpxIsResting(slowed->body);
}

/// Whether freezing has left it nothing to move, so that Chipmunk would divide by zero.
static bool isStuck(const cpxSlow *slow, const cpConstraint *joint) {
    const cpBody *a = joint->a, *b = joint->b;
    if (a->i_inv + b->i_inv != 0 && a->m_inv + b->m_inv != 0) return false;
    if (cpxScaleInStep(slow, a) != 0 && cpxScaleInStep(slow, b) != 0) return false;
    return a->m_inv + b->m_inv == 0 || cpxOnlyTurns(joint);
}

const cpArray *cpxScaleMasses(cpxPhysics *physics) {
    cpxSlow *slow = &physics->slow;
    const cpArray *joints = physics->space->constraints;
    const size_t jointCount = (size_t)joints->num;
    const size_t arbiterCount = (size_t)physics->space->arbiters->num;
    if (!CPX_RESERVE(slow->joints, jointCount) || !CPX_RESERVE(slow->motors, jointCount) ||
        !CPX_RESERVE(slow->contacts, arbiterCount) || !CPX_RESERVE(slow->edited, arbiterCount)) {
        slow->isOutOfMemory = true;
        return joints;
    }
    slow->hasScaledMasses = true;
    physics->solver.slow = slow;
    for (size_t i = 0; i < slow->bodies.count; i++) {
        cpxSlowBody *slowed = &slow->bodies.items[i];
        if (cpxIsResting(slowed->body)) continue;
        takeEdits(slowed);
        if (slowed->scale != 1) setInverses(slowed->body, slowed->scale);
    }
    cpArray *unstuck = &physics->unstuckJoints;
    *unstuck = (cpArray){0, joints->num, slow->joints.items};
    for (int i = 0; i < joints->num; i++) {
        if (!isStuck(slow, joints->arr[i])) cpxListPush(unstuck, joints->arr[i]);
    }
    return unstuck;
}

void cpxAccelerateSlowly(cpxPhysics *physics, cpxSlowBody *slowed, cpFloat dt) {
    const cpSpace *space = physics->space;
    cpBody *body = slowed->body;
    const cpFloat ownStep = dt * (cpFloat)slowed->scale;
    makeUpLag(physics, slowed);
    if (ownStep == 0) {
        body->f = cpvzero;
        body->t = 0;
        return;
    }
    const cpFloat damping = space->damping == 1 ? 1 : cpfpow(space->damping, ownStep);
    cpxRates own = ownVelocity(slowed);
    if (!cpxHasStockVelocity(&physics->chipmunk, body) || !(body->m > 0 && body->i > 0)) {
        body->v = own.velocity;
        body->w = own.spin;
        setInverses(body, 1);
        body->velocity_func(body, space->gravity, damping, ownStep);
        if (physics->slow.hasScaledMasses) setInverses(body, slowed->scale);
        own = (cpxRates){body->v, body->w};
    } else if (cpxIsDynamic(body)) {
        const cpVect acceleration = cpvadd(space->gravity, cpvmult(body->f, 1 / body->m));
        own.velocity = cpvadd(cpvmult(own.velocity, damping), cpvmult(acceleration, ownStep));
        own.spin = own.spin * damping + body->t / body->i * ownStep;
        body->f = cpvzero;
        body->t = 0;
    }
    setOwnVelocity(slowed, own);
}

/// A contact or a joint keeps the time of the faster of the bodies that it can move.
static cpFloat scaleOfPair(const cpBody *a, cpFloat scaleA, const cpBody *b, cpFloat scaleB) {
    const bool movesA = cpxIsDynamic(a) || a->i != (cpFloat)INFINITY;
    const bool movesB = cpxIsDynamic(b) || b->i != (cpFloat)INFINITY;
    return movesA == movesB ? cpfmax(scaleA, scaleB) : movesA ? scaleA : scaleB;
}

void cpxScaleContacts(cpxSlow *slow, cpArbiter *arbiter, cpFloat scaleA, cpFloat scaleB) {
    const cpFloat scale =
        scaleA == scaleB ? scaleA : scaleOfPair(arbiter->body_a, scaleA, arbiter->body_b, scaleB);
    CPX_APPEND(slow->contacts, arbiter);
    bool movesNothing = false;
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &arbiter->contacts[i];
        contact->bias *= scale;
        if (!isinf(contact->nMass) && !isinf(contact->tMass)) continue;
        // With nothing to move, its impulses stay as they are until the body is freed.
        contact->nMass = contact->tMass = 0;
        movesNothing = true;
    }
    if (!movesNothing && scaleA == scaleB && cpveql(arbiter->surface_vr, cpvzero)) return;
    CPX_APPEND(slow->edited, (cpxSlowContact){arbiter, arbiter->surface_vr});

    // A surface runs no faster than its own body's time. A belt has seen to its tread already.
    const cpFloat common = cpxPairOf(arbiter)->isPlain ? scale : 1;
    arbiter->surface_vr = cpvmult(arbiter->surface_vr, common);
    if (scaleA != common || scaleB != common) {
        const cpVect rest = cpvsub(cpvmult(arbiter->b->surfaceV, cpfmin(scaleB, scale) - common),
                                   cpvmult(arbiter->a->surfaceV, cpfmin(scaleA, scale) - common));
        arbiter->surface_vr = cpvadd(arbiter->surface_vr,
                                     cpvsub(rest, cpvmult(arbiter->n, cpvdot(rest, arbiter->n))));
    }
}

void cpxScaleJoints(cpxPhysics *physics, const cpArray *joints) {
    cpxSlow *slow = &physics->slow;
    if (!slow->hasScaledMasses) return;
    for (int i = 0; i < joints->num; i++) {
        cpConstraint *joint = joints->arr[i];
        const cpFloat scale = scaleOfPair(joint->a, cpxScaleInStep(slow, joint->a), joint->b,
                                          cpxScaleInStep(slow, joint->b));
        if (scale == 1) continue;
        if (cpConstraintIsSimpleMotor(joint)) {
            cpFloat *rate = &((cpSimpleMotor *)joint)->rate;
            CPX_APPEND(slow->motors, (cpxSlowMotor){joint, *rate});
            *rate *= scale;
        } else {
            cpxSlowJoint(physics, joint, scale);
        }
    }
}

void cpxUnscaleMasses(cpxPhysics *physics) {
    cpxSlow *slow = &physics->slow;
    slow->hasScaledMasses = false;
    physics->solver.slow = NULL;
    for (size_t i = 0; i < slow->bodies.count; i++) {
        cpxSlowBody *slowed = &slow->bodies.items[i];
        if (!isSolved(slowed)) continue;
        cpBody *body = slowed->body;
        // The solver turns a kinematic body that has a moment.
        if (isHeld(slowed) && body->i_inv != 0 && slowed->scale != 0)
            setOwnVelocity(slowed,
                           (cpxRates){slowed->held.velocity, body->w / (cpFloat)slowed->scale});
        if (slowed->scale == 0) cpxSignFrozen(body);
        setInverses(body, 1);
    }
    while (slow->motors.count) {
        const cpxSlowMotor motor = slow->motors.items[--slow->motors.count];
        ((cpSimpleMotor *)motor.joint)->rate = motor.rate;
    }
    while (slow->edited.count) {
        const cpxSlowContact edit = slow->edited.items[--slow->edited.count];
        cpArbiter *arbiter = edit.arbiter;
        arbiter->surface_vr = edit.surfaceVelocity;
        // cpArbiterTotalKE divides by these.
        for (int k = 0; k < arbiter->count; k++) {
            struct cpContact *contact = &arbiter->contacts[k];
            if (contact->nMass == 0) contact->nMass = contact->tMass = (cpFloat)INFINITY;
        }
    }
}

void cpxUnscaleContacts(cpxPhysics *physics) {
    cpxSlow *slow = &physics->slow;
    while (slow->contacts.count) {
        const cpArbiter *arbiter = slow->contacts.items[--slow->contacts.count];
        if (slow->contacts.count >= 8)
            cpxPrefetchBytes(slow->contacts.items[slow->contacts.count - 8],
                             offsetof(cpxPair, proxies));
        for (int k = 0; k < arbiter->count; k++)
            cpxSetContactMasses(arbiter, &arbiter->contacts[k]);
    }
}
