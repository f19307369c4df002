// The solver: the plain loop, and scheduling the arbiters and joints into packets for the kernel.
#include "solver.h"

#include "pairs.h"

enum {
    EMPTY_SLOT, ///< Zeros, for lanes that are not used.
    SPARE_SLOT, ///< Written and never read.
    FIRST_SLOT,
    FEWEST_TURNS = 4, ///< Fewer are not worth packing.
    CACHE_LINE = 64
};

void cpxSolverInit(cpxSolver *solver) {
    *solver = (cpxSolver){.kernel = cpxIs512Fastest() ? cpxKernel512() : cpxKernel256()};
    if (!solver->kernel) solver->kernel = cpxKernel128();
}

void cpxSolverFree(cpxSolver *solver) {
    void *const arrays[] = {solver->slots.items,  solver->turns.items,       solver->schedule.items,
                            solver->levels.items, solver->starts.items,      solver->shared.items,
                            solver->room.items,   solver->rankedJoints.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
}

// The plain loop, one contact at a time. kernel.h does these very sums in the same order.

static cpVect velocityAt(cpVect velocity, cpFloat spin, cpVect arm) {
    return cpv(velocity.x - arm.y * spin, velocity.y + arm.x * spin);
}

/// `impulse` acts on `b`, and its opposite on `a`.
static void push(cpxMotion *a, cpxMotion *b, const struct cpContact *contact, cpVect impulse) {
    a->velocity = cpvsub(a->velocity, cpvmult(impulse, a->massInverse));
    b->velocity = cpvadd(b->velocity, cpvmult(impulse, b->massInverse));
    a->spin -= a->momentInverse * cpvcross(contact->r1, impulse);
    b->spin += b->momentInverse * cpvcross(contact->r2, impulse);
}

/// Overlap is worked off by a second set of velocities, which lasts one step and adds no energy.
static void separate(cpxMotion *a, cpxMotion *b, struct cpContact *contact, cpVect normal) {
    const cpVect parting = cpvsub(velocityAt(b->biasVelocity, b->biasSpin, contact->r2),
                                  velocityAt(a->biasVelocity, a->biasSpin, contact->r1));
    const cpFloat before = contact->jBias;
    contact->jBias = cpfmax(before + (contact->bias - cpvdot(parting, normal)) * contact->nMass, 0);
    const cpVect impulse = cpvmult(normal, contact->jBias - before);
    a->biasVelocity = cpvsub(a->biasVelocity, cpvmult(impulse, a->massInverse));
    b->biasVelocity = cpvadd(b->biasVelocity, cpvmult(impulse, b->massInverse));
    a->biasSpin -= a->momentInverse * cpvcross(contact->r1, impulse);
    b->biasSpin += b->momentInverse * cpvcross(contact->r2, impulse);
}

static void resist(cpxMotion *a, cpxMotion *b, struct cpContact *contact,
                   const cpArbiter *arbiter) {
    const cpVect normal = arbiter->n;
    const cpVect slip = cpvadd(cpvsub(velocityAt(b->velocity, b->spin, contact->r2),
                                      velocityAt(a->velocity, a->spin, contact->r1)),
                               arbiter->surface_vr);
    const cpVect before = {contact->jnAcc, contact->jtAcc};
    contact->jnAcc =
        cpfmax(before.x - (contact->bounce + cpvdot(slip, normal)) * contact->nMass, 0);
    const cpFloat grip = arbiter->u * contact->jnAcc;
    contact->jtAcc = cpfclamp(before.y - cpvcross(normal, slip) * contact->tMass, -grip, grip);
    push(a, b, contact, cpvrotate(normal, cpvsub(cpv(contact->jnAcc, contact->jtAcc), before)));
}

static void putBack(const cpArbiter *arbiter, const cpxMotion *a, const cpxMotion *b) {
    if (cpxIsMovable(arbiter->body_a)) cpxSetMotion(arbiter->body_a, a);
    if (cpxIsMovable(arbiter->body_b)) cpxSetMotion(arbiter->body_b, b);
}

static void warmStartPlainly(cpArbiter *arbiter, cpFloat dtRatio) {
    if (arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION) return;
    cpxMotion a = cpxMotionOf(arbiter->body_a), b = cpxMotionOf(arbiter->body_b);
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        const cpVect last = cpvrotate(arbiter->n, cpv(contact->jnAcc, contact->jtAcc));
        push(&a, &b, contact, cpvmult(last, dtRatio));
    }
    putBack(arbiter, &a, &b);
}

static void iteratePlainly(cpArbiter *arbiter) {
    cpxMotion a = cpxMotionOf(arbiter->body_a), b = cpxMotionOf(arbiter->body_b);
    for (int i = 0; i < arbiter->count; i++) {
        separate(&a, &b, &arbiter->contacts[i], arbiter->n);
        resist(&a, &b, &arbiter->contacts[i], arbiter);
    }
    putBack(arbiter, &a, &b);
}

/// Such a joint has no solution. Its NaN reaches both bodies, so that cpxStopRunaways finds it.
static bool joinsImmovables(const cpConstraint *joint) {
    return !cpxIsMovable(joint->a) && !cpxIsMovable(joint->b);
}

// As in the packets, a body that blows up does not pass its NaN on through an immovable one.
CPX_INLINE void solveJointsPlainly(const cpxSolver *solver, bool isWarmStart) {
    for (int i = 0; i < solver->joints->num; i++) {
        cpConstraint *joint = solver->joints->arr[i];
        cpBody *a = joint->a, *b = joint->b;
        const cpVect velocityA = a->v, velocityB = b->v;
        const cpFloat spinA = a->w, spinB = b->w;
        if (isWarmStart) {
            joint->klass->applyCachedImpulse(joint, solver->dtRatio);
        } else {
            joint->klass->applyImpulse(joint, solver->dt);
        }
        if (joinsImmovables(joint)) continue;
        if (!cpxIsMovable(a)) a->v = velocityA, a->w = spinA;
        if (!cpxIsMovable(b)) b->v = velocityB, b->w = spinB;
    }
}

// Scheduling

CPX_INLINE void prepareContacts(cpArbiter *arbiter, cpxSolverStep step) {
    const cpBody *a = arbiter->body_a, *b = arbiter->body_b;
    const cpVect normal = arbiter->n, apart = cpvsub(b->p, a->p);
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &arbiter->contacts[i];
        const cpVect r1 = contact->r1, r2 = contact->r2;
        const cpFloat gap = cpvdot(cpvadd(cpvsub(r2, r1), apart), normal);
        const cpVect parting = cpvsub(cpvadd(b->v, cpvmult(cpvperp(r2), b->w)),
                                      cpvadd(a->v, cpvmult(cpvperp(r1), a->w)));
        cpxSetContactMasses(arbiter, contact);
        contact->bias = step.pushRate * cpfmax(-gap - step.slop, 0);
        contact->bounce = cpvdot(parting, normal) * arbiter->e;
        contact->jBias = 0;
    }
}

// A body has no field for its slot, so the one that chains sleepers is borrowed. Whatever it holds
// at first, only a slot that names the body back is believed.
static inline uint32_t slotOf(cpxSolver *solver, cpBody *body) {
    uintptr_t slot;
    memcpy(&slot, &body->sleeping.next, sizeof slot);
    if (slot < solver->slots.count && solver->slots.items[slot].body == body) return (uint32_t)slot;
    slot = solver->slots.count;
    CPX_APPEND(solver->slots,
               (cpxSolverSlot){body, body->sleeping.next, 0, body->constraintList != NULL, 1});
    memcpy(&body->sleeping.next, &slot, sizeof slot);
    return (uint32_t)slot;
}

/// Within a level, arbiters of two contacts come first, so that most packets have only one kind.
static uint32_t rankOf(uint32_t level, const cpArbiter *arbiter) {
    return 2 * level + (arbiter->count < 2);
}

/// A body's scale is looked up only once. The slots from `known` on are new.
static inline void scaleContacts(cpxSolver *solver, cpArbiter *arbiter, size_t known, uint32_t a,
                                 uint32_t b) {
    cpxSolverSlot *slots = solver->slots.items;
    for (; known < solver->slots.count; known++)
        slots[known].scale = cpxScaleInStep(solver->slow, slots[known].body);
    if (slots[a].scale != 1 || slots[b].scale != 1)
        cpxScaleContacts(solver->slow, arbiter, slots[a].scale, slots[b].scale);
}

/// Returns the number of levels. It is compiled twice, so that a step with no local time pays
/// nothing for it.
CPX_INLINE uint32_t assignLevels(cpxSolver *solver, cpxSolverStep step, bool hasLocalTime) {
    uint32_t levels = 0;
    for (int i = 0; i < solver->count; i++) {
        cpArbiter *arbiter = solver->arbiters->arr[i];
        if (i + 12 < solver->count) {
            const cpArbiter *soon = solver->arbiters->arr[i + 5];
            cpxPrefetchPairAt(solver->arbiters, solver->count, i + 12);
            cpxPrefetchBytes(soon->body_a, sizeof(cpBody));
            cpxPrefetchBytes(soon->body_b, sizeof(cpBody));
            if (hasLocalTime) {
                cpxMapPrefetch(&solver->slow->byBody, (uintptr_t)soon->body_a);
                cpxMapPrefetch(&solver->slow->byBody, (uintptr_t)soon->body_b);
            }
        }
        prepareContacts(arbiter, step);
        const size_t known = solver->slots.count;
        const uint32_t a = slotOf(solver, arbiter->body_a), b = slotOf(solver, arbiter->body_b);
        if (hasLocalTime) scaleContacts(solver, arbiter, known, a, b);
        const cpxTurn turn = {arbiter,
                              {a, b},
                              {cpxIsMovable(arbiter->body_a) ? a : SPARE_SLOT,
                               cpxIsMovable(arbiter->body_b) ? b : SPARE_SLOT}};
        cpxSolverSlot *slots = solver->slots.items;
        const uint32_t level = slots[a].level > slots[b].level ? slots[a].level : slots[b].level;
        slots[turn.to[0]].level = slots[turn.to[1]].level = level + 1;
        levels = level + 1 > levels ? level + 1 : levels;
        solver->turns.items[i] = turn;
        solver->levels.items[i] = rankOf(level, arbiter);
    }
    return levels;
}

static void share(cpxSolver *solver, cpBody *body) {
    const size_t before = solver->slots.count;
    const uint32_t slot = slotOf(solver, body);
    solver->slots.items[slot].isShared = true;
    // One with no contact of the solver's needs no slot after all.
    if (solver->slots.count > before)
        body->sleeping.next = solver->slots.items[--solver->slots.count].sleepingNext;
}

static void findShared(cpxSolver *solver) {
    for (int i = solver->count; i < solver->arbiters->num; i++) {
        const cpArbiter *arbiter = solver->arbiters->arr[i];
        share(solver, cpxIsDynamic(arbiter->body_a) ? arbiter->body_a : arbiter->body_b);
    }
    for (size_t i = 0; i < solver->pulls.count; i++) share(solver, solver->pulls.items[i].body);
    solver->shared.count = 0;
    for (uint32_t i = FIRST_SLOT; i < solver->slots.count; i++) {
        const cpxSolverSlot *slot = &solver->slots.items[i];
        slot->body->sleeping.next = slot->sleepingNext;
        if (slot->isShared && cpxIsMovable(slot->body)) CPX_APPEND(solver->shared, i);
    }
}

/// A counting sort, with each level padded to whole packets. False if memory ran out.
static bool sortTurns(cpxSolver *solver, size_t levels) {
    const size_t lanes = solver->kernel->lanes;
    if (!CPX_RESERVE(solver->starts, 2 * levels)) return false;
    uint32_t *starts = solver->starts.items;
    for (size_t i = 0; i < 2 * levels; i++) starts[i] = 0;
    for (int i = 0; i < solver->count; i++) starts[solver->levels.items[i]]++;
    size_t end = 0;
    for (size_t level = 0; level < levels; level++) {
        const size_t doubles = starts[2 * level], singles = starts[2 * level + 1];
        starts[2 * level] = (uint32_t)end;
        starts[2 * level + 1] = (uint32_t)(end + doubles);
        end += (doubles + singles + lanes - 1) & ~(lanes - 1);
    }
    if (!CPX_RESERVE(solver->schedule, end)) return false;
    solver->schedule.count = end;
    cpxTurn *schedule = solver->schedule.items;
    for (int i = 0; i < solver->count; i++)
        schedule[starts[solver->levels.items[i]]++] = solver->turns.items[i];
    for (size_t level = 0; level < levels; level++) {
        for (size_t at = starts[2 * level + 1]; at & (lanes - 1); at++)
            schedule[at] = (cpxTurn){NULL, {EMPTY_SLOT, EMPTY_SLOT}, {SPARE_SLOT, SPARE_SLOT}};
    }
    return true;
}

static size_t packetCount(const cpxSolver *solver) {
    return solver->schedule.count / solver->kernel->lanes;
}

/// Gives each joint that has work to do its slots and rank, and counts the ranks in `starts`.
/// Returns how many ranks there are, or 0 if the joints cannot be packed.
static size_t rankJoints(cpxSolver *solver) {
    cpxSolverSlot *slots = solver->slots.items;
    size_t ranks = 0;
    solver->rankedJoints.count = 0;
    for (int i = 0; i < solver->joints->num; i++) {
        cpxRankedJoint *entry = &solver->rankedJoints.items[solver->rankedJoints.count];
        cpConstraint *joint = entry->joint = solver->joints->arr[i];
        cpxClassifyJoint(&solver->jointClasses, entry);
        if (entry->family == CPX_FAMILY_CUSTOM || joint->a == joint->b || joinsImmovables(joint))
            return 0;
        if (entry->family == CPX_FAMILY_SLACK) continue;
        const uint32_t a = entry->from[0] = slotOf(solver, joint->a);
        const uint32_t b = entry->from[1] = slotOf(solver, joint->b);
        const uint32_t level = slots[a].level > slots[b].level ? slots[a].level : slots[b].level;
        entry->to[0] = cpxIsMovable(joint->a) ? a : SPARE_SLOT;
        entry->to[1] = cpxIsMovable(joint->b) ? b : SPARE_SLOT;
        slots[entry->to[0]].level = slots[entry->to[1]].level = level + 1;
        entry->rank = level * CPX_JOINT_FAMILIES + entry->family;
        if (!CPX_RESERVE(solver->starts, (size_t)entry->rank + 1)) return 0;
        while (ranks <= entry->rank) solver->starts.items[ranks++] = 0;
        solver->starts.items[entry->rank]++;
        solver->rankedJoints.count++;
    }
    return ranks;
}

/// Turns the ranks' counts into their starts, with each padded to whole packets. False if that is
/// not worth it, as for one long rope, which would fill one lane of each.
static bool placeRanks(cpxSolver *solver) {
    const size_t lanes = solver->kernel->lanes;
    uint32_t *starts = solver->starts.items;
    size_t end = 0;
    for (size_t rank = 0; rank < solver->jointRanks; rank++) {
        const size_t size = starts[rank];
        starts[rank] = (uint32_t)end;
        end += (size + lanes - 1) & ~(lanes - 1);
    }
    solver->jointLanes = end;
    const size_t leastFill = lanes > 4 ? 3 : lanes > 2 ? 2 : 1;
    return end / lanes * leastFill < solver->rankedJoints.count;
}

static void packJoints(const cpxSolver *solver) {
    static const cpxRankedJoint unused = {.from = {EMPTY_SLOT, EMPTY_SLOT},
                                          .to = {SPARE_SLOT, SPARE_SLOT}};
    const cpxKernel *kernel = solver->kernel;
    uint32_t *starts = solver->starts.items;
    for (size_t i = 0; i < solver->rankedJoints.count; i++) {
        const cpxRankedJoint *entry = &solver->rankedJoints.items[i];
        if (i + 8 < solver->rankedJoints.count)
            cpxPrefetchBytes(entry[8].joint, sizeof(cpPivotJoint));
        kernel->packJoint(solver->jointPackets, starts[entry->rank]++, entry, solver->dt);
    }
    for (size_t rank = 0; rank < solver->jointRanks; rank++) {
        for (size_t at = starts[rank]; at & (kernel->lanes - 1); at++)
            kernel->packJoint(solver->jointPackets, at, &unused, solver->dt);
    }
}

// It comes after the last of the game's callbacks that could edit a joint.
static bool scheduleJoints(cpxSolver *solver) {
    const size_t count = (size_t)solver->joints->num;
    // Floors and pulls work on the bodies themselves, between the contacts and the joints.
    if (count < FEWEST_TURNS || solver->count < solver->arbiters->num || solver->pulls.count ||
        !CPX_RESERVE(solver->rankedJoints, count) ||
        !CPX_RESERVE(solver->slots, solver->slots.count + 2 * count))
        return false;
    for (uintptr_t i = FIRST_SLOT; i < solver->slots.count; i++) {
        cpxSolverSlot *slot = &solver->slots.items[i];
        slot->level = 0;
        slot->sleepingNext = slot->body->sleeping.next;
        memcpy(&slot->body->sleeping.next, &i, sizeof i);
    }
    solver->jointRanks = rankJoints(solver);
    for (size_t i = FIRST_SLOT; i < solver->slots.count; i++)
        solver->slots.items[i].body->sleeping.next = solver->slots.items[i].sleepingNext;
    if (solver->jointRanks > 0 && placeRanks(solver)) return true;
    solver->slots.count = solver->contactSlots;
    return false;
}

static size_t jointPacketCount(const cpxSolver *solver) {
    return solver->areJointsScheduled ? solver->jointLanes / solver->kernel->lanes : 0;
}

static bool makeRoom(cpxSolver *solver) {
    const size_t motionBytes = (solver->slots.count * sizeof(cpxMotion) | (CACHE_LINE - 1)) + 1;
    const size_t contactBytes = packetCount(solver) * solver->kernel->packetBytes;
    const size_t jointBytes = jointPacketCount(solver) * solver->kernel->jointPacketBytes;
    if (!CPX_RESERVE(solver->room, CACHE_LINE + motionBytes + contactBytes + jointBytes))
        return false;
    uint8_t *start = solver->room.items + (0 - (uintptr_t)solver->room.items) % CACHE_LINE;
    solver->motions = (cpxMotion *)(void *)start;
    solver->packets = start + motionBytes;
    solver->jointPackets = start + motionBytes + contactBytes;
    return true;
}

void cpxSolverPrepare(cpxSolver *solver, const cpArray *arbiters, int count, const cpArray *joints,
                      cpxSolverStep step) {
    solver->arbiters = arbiters;
    solver->joints = joints;
    solver->count = count;
    solver->dt = step.dt;
    solver->dtRatio = step.dtRatio;
    const size_t turns = (size_t)count, slots = FIRST_SLOT + 2 * turns + 1;
    solver->isScheduled = solver->kernel &&
                          (count >= FEWEST_TURNS || solver->joints->num >= FEWEST_TURNS) &&
                          CPX_RESERVE(solver->slots, slots) && CPX_RESERVE(solver->shared, slots) &&
                          CPX_RESERVE(solver->turns, turns) && CPX_RESERVE(solver->levels, turns);
    if (!solver->isScheduled) {
        for (int i = 0; i < count; i++) {
            cpArbiter *arbiter = solver->arbiters->arr[i];
            prepareContacts(arbiter, step);
            if (!solver->slow) continue;
            const cpFloat a = cpxScaleInStep(solver->slow, arbiter->body_a),
                          b = cpxScaleInStep(solver->slow, arbiter->body_b);
            if (a != 1 || b != 1) cpxScaleContacts(solver->slow, arbiter, a, b);
        }
        return;
    }
    solver->slots.count = 0;
    while (solver->slots.count < FIRST_SLOT) CPX_APPEND(solver->slots, (cpxSolverSlot){0});
    const uint32_t levels =
        solver->slow ? assignLevels(solver, step, true) : assignLevels(solver, step, false);
    findShared(solver);
    solver->contactSlots = solver->slots.count;
    solver->isScheduled = sortTurns(solver, levels);
}

// Solving

static void takeShared(const cpxSolver *solver) {
    for (size_t i = 0; i < solver->shared.count; i++) {
        const uint32_t slot = solver->shared.items[i];
        solver->motions[slot] = cpxMotionOf(solver->slots.items[slot].body);
    }
}

static void giveShared(const cpxSolver *solver) {
    for (size_t i = 0; i < solver->shared.count; i++) {
        const uint32_t slot = solver->shared.items[i];
        cpxSetMotion(solver->slots.items[slot].body, &solver->motions[slot]);
    }
}

void cpxSolverWarmStart(cpxSolver *solver) {
    solver->areJointsScheduled = solver->isScheduled && scheduleJoints(solver);
    if (solver->isScheduled && !makeRoom(solver))
        solver->isScheduled = solver->areJointsScheduled = false;
    if (solver->areJointsScheduled) solver->shared.count = 0;
    if (!solver->isScheduled) {
        for (int i = 0; i < solver->count; i++)
            warmStartPlainly(solver->arbiters->arr[i], solver->dtRatio);
        return;
    }
    solver->motions[EMPTY_SLOT] = (cpxMotion){.spin = 0};
    for (size_t i = FIRST_SLOT; i < solver->contactSlots; i++)
        solver->motions[i] = cpxMotionOf(solver->slots.items[i].body);
    // Chipmunk's joints keep the sign of a zero.
    for (size_t i = solver->contactSlots; i < solver->slots.count; i++) {
        const cpBody *body = solver->slots.items[i].body;
        solver->motions[i] = (cpxMotion){body->v, body->w, body->w_bias, body->v_bias, 0, 0};
    }
    solver->kernel->pack(solver->packets, solver->schedule.items, packetCount(solver),
                         solver->motions, solver->dtRatio);
    solver->kernel->warmStart(solver->packets, packetCount(solver), solver->motions);
    giveShared(solver);
}

void cpxSolverWarmStartJoints(cpxSolver *solver) {
    if (solver->areJointsScheduled) {
        packJoints(solver);
        solver->kernel->warmStartJoints(solver->jointPackets, jointPacketCount(solver),
                                        solver->motions, solver->dtRatio);
    } else {
        solveJointsPlainly(solver, true);
    }
}

void cpxSolverIterateJoints(cpxSolver *solver) {
    if (solver->areJointsScheduled) {
        solver->kernel->iterateJoints(solver->jointPackets, jointPacketCount(solver),
                                      solver->motions, solver->dt);
    } else {
        solveJointsPlainly(solver, false);
    }
}

void cpxSolverIterate(cpxSolver *solver) {
    if (!solver->isScheduled) {
        for (int i = 0; i < solver->count; i++) iteratePlainly(solver->arbiters->arr[i]);
        return;
    }
    takeShared(solver);
    solver->kernel->iterate(solver->packets, packetCount(solver), solver->motions);
    giveShared(solver);
}

void cpxSolverFinish(cpxSolver *solver) {
    if (!solver->isScheduled) return;
    solver->kernel->unpack(solver->packets, solver->schedule.items, packetCount(solver));
    solver->kernel->finishJoints(solver->jointPackets, jointPacketCount(solver));
    for (size_t i = FIRST_SLOT; i < solver->slots.count; i++) {
        const cpxSolverSlot *slot = &solver->slots.items[i];
        if ((!slot->isShared || solver->areJointsScheduled) && cpxIsMovable(slot->body))
            cpxSetMotion(slot->body, &solver->motions[i]);
    }
}
