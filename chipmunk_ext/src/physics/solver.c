// Scheduling the arbiters into packets, and carrying velocities to the kernel and back.
#include "solver.h"

#include "pairs.h"

enum {
    EMPTY_SEAT, ///< Zeros, for lanes that are not used.
    SPARE_SEAT, ///< Written and never read.
    FIRST_SEAT,
    FEWEST_ARBITERS = 4, ///< Fewer are not worth packing.
    CACHE_LINE = 64
};

void cpxSolverInit(cpxSolver *solver) {
    *solver = (cpxSolver){.kernel = cpxIs512Fastest() ? cpxKernel512() : cpxKernel256()};
    if (!solver->kernel) solver->kernel = cpxKernel128();
}

void cpxSolverFree(cpxSolver *solver) {
    void *const arrays[] = {solver->seats.items,  solver->turns.items,  solver->schedule.items,
                            solver->levels.items, solver->starts.items, solver->shared.items,
                            solver->room.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
}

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

// A body has no field for its seat, so the one that chains sleepers is borrowed. Whatever it holds
// at first, only a seat that names the body back is believed.
static inline uint32_t seatOf(cpxSolver *solver, cpBody *body) {
    uintptr_t seat;
    memcpy(&seat, &body->sleeping.next, sizeof seat);
    if (seat < solver->seats.count && solver->seats.items[seat].body == body) return (uint32_t)seat;
    seat = solver->seats.count;
    CPX_APPEND(solver->seats,
               (cpxSolverSlot){body, body->sleeping.next, 0, body->constraintList != NULL});
    memcpy(&body->sleeping.next, &seat, sizeof seat);
    return (uint32_t)seat;
}

/// Within a level, arbiters of two contacts come first, so that most packets have only one kind.
static uint32_t rankOf(uint32_t level, const cpArbiter *arbiter) {
    return 2 * level + (arbiter->count < 2);
}

/// Returns the number of levels.
static uint32_t assignLevels(cpxSolver *solver, cpxSolverStep step) {
    uint32_t levels = 0;
    for (int i = 0; i < solver->count; i++) {
        cpArbiter *arbiter = solver->arbiters->arr[i];
        if (i + 4 < solver->count) cpxPrefetchPair(solver->arbiters->arr[i + 4]);
        prepareContacts(arbiter, step);
        const uint32_t a = seatOf(solver, arbiter->body_a), b = seatOf(solver, arbiter->body_b);
        const cpxTurn turn = {arbiter,
                              {a, b},
                              {cpxIsMovable(arbiter->body_a) ? a : SPARE_SEAT,
                               cpxIsMovable(arbiter->body_b) ? b : SPARE_SEAT}};
        cpxSolverSlot *seats = solver->seats.items;
        const uint32_t level = seats[a].level > seats[b].level ? seats[a].level : seats[b].level;
        seats[turn.to[0]].level = seats[turn.to[1]].level = level + 1;
        levels = level + 1 > levels ? level + 1 : levels;
        solver->turns.items[i] = turn;
        solver->levels.items[i] = rankOf(level, arbiter);
    }
    return levels;
}

static void findShared(cpxSolver *solver) {
    for (int i = solver->count; i < solver->arbiters->num; i++) {
        const cpArbiter *arbiter = solver->arbiters->arr[i];
        cpBody *body = cpxIsDynamic(arbiter->body_a) ? arbiter->body_a : arbiter->body_b;
        const size_t before = solver->seats.count;
        const uint32_t seat = seatOf(solver, body);
        solver->seats.items[seat].isShared = true;
        // One with no contact of the solver's needs no seat after all.
        if (solver->seats.count > before)
            body->sleeping.next = solver->seats.items[--solver->seats.count].sleepingNext;
    }
    solver->shared.count = 0;
    for (uint32_t i = FIRST_SEAT; i < solver->seats.count; i++) {
        const cpxSolverSlot *seat = &solver->seats.items[i];
        seat->body->sleeping.next = seat->sleepingNext;
        if (seat->isShared && cpxIsMovable(seat->body)) CPX_APPEND(solver->shared, i);
    }
}

/// A counting sort, with each level padded to whole packets. False if memory ran out.
static bool sortTurns(cpxSolver *solver, size_t levels) {
    const size_t lanes = solver->kernel->lanes;
    if (!CPX_RESERVE(solver->starts, 2 * levels)) return false;
    uint32_t *starts = memset(solver->starts.items, 0, 2 * levels * sizeof *starts);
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
            schedule[at] = (cpxTurn){NULL, {EMPTY_SEAT, EMPTY_SEAT}, {SPARE_SEAT, SPARE_SEAT}};
    }
    return true;
}

static size_t packetCount(const cpxSolver *solver) {
    return solver->schedule.count / solver->kernel->lanes;
}

static bool makeRoom(cpxSolver *solver) {
    const size_t motionBytes = (solver->seats.count * sizeof(cpxMotion) | (CACHE_LINE - 1)) + 1;
    if (!CPX_RESERVE(solver->room,
                     CACHE_LINE + motionBytes + packetCount(solver) * solver->kernel->packetBytes))
        return false;
    uint8_t *start = solver->room.items + (0 - (uintptr_t)solver->room.items) % CACHE_LINE;
    solver->motions = (cpxMotion *)(void *)start;
    solver->packets = start + motionBytes;
    return true;
}

void cpxSolverPrepare(cpxSolver *solver, const cpArray *arbiters, int count, cpxSolverStep step) {
    solver->arbiters = arbiters;
    solver->count = count;
    solver->dtRatio = step.dtRatio;
    const size_t turns = (size_t)count, seats = FIRST_SEAT + 2 * turns + 1;
    solver->isScheduled = solver->kernel && count >= FEWEST_ARBITERS &&
                          CPX_RESERVE(solver->seats, seats) && CPX_RESERVE(solver->shared, seats) &&
                          CPX_RESERVE(solver->turns, turns) && CPX_RESERVE(solver->levels, turns);
    if (!solver->isScheduled) {
        for (int i = 0; i < count; i++) prepareContacts(arbiters->arr[i], step);
        return;
    }
    solver->seats.count = 0;
    while (solver->seats.count < FIRST_SEAT) CPX_APPEND(solver->seats, (cpxSolverSlot){0});
    const uint32_t levels = assignLevels(solver, step);
    findShared(solver);
    solver->isScheduled = sortTurns(solver, levels) && makeRoom(solver);
}

static void takeShared(const cpxSolver *solver) {
    for (size_t i = 0; i < solver->shared.count; i++) {
        const uint32_t seat = solver->shared.items[i];
        solver->motions[seat] = cpxMotionOf(solver->seats.items[seat].body);
    }
}

static void giveShared(const cpxSolver *solver) {
    for (size_t i = 0; i < solver->shared.count; i++) {
        const uint32_t seat = solver->shared.items[i];
        cpxSetMotion(solver->seats.items[seat].body, &solver->motions[seat]);
    }
}

void cpxSolverWarmStart(cpxSolver *solver) {
    if (!solver->isScheduled) {
        for (int i = 0; i < solver->count; i++)
            cpxWarmStartPlainly(solver->arbiters->arr[i], solver->dtRatio);
        return;
    }
    solver->motions[EMPTY_SEAT] = (cpxMotion){.spin = 0};
    for (size_t i = FIRST_SEAT; i < solver->seats.count; i++)
        solver->motions[i] = cpxMotionOf(solver->seats.items[i].body);
    solver->kernel->pack(solver->packets, solver->schedule.items, packetCount(solver),
                         solver->motions, solver->dtRatio);
    solver->kernel->warmStart(solver->packets, packetCount(solver), solver->motions);
    giveShared(solver);
}

void cpxSolverIterate(cpxSolver *solver) {
    if (!solver->isScheduled) {
        for (int i = 0; i < solver->count; i++) cpxIteratePlainly(solver->arbiters->arr[i]);
        return;
    }
    takeShared(solver);
    solver->kernel->iterate(solver->packets, packetCount(solver), solver->motions);
    giveShared(solver);
}

void cpxSolverFinish(cpxSolver *solver) {
    if (!solver->isScheduled) return;
    solver->kernel->unpack(solver->packets, solver->schedule.items, packetCount(solver));
    for (size_t i = FIRST_SEAT; i < solver->seats.count; i++) {
        const cpxSolverSlot *seat = &solver->seats.items[i];
        if (!seat->isShared && cpxIsMovable(seat->body))
            cpxSetMotion(seat->body, &solver->motions[i]);
    }
}
