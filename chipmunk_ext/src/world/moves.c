// Taking kinematic bodies to poses. A move sets the body's velocity for each step of the physics,
// and stops it after.
#include "moves.h"

#include "../base/assert.h"
#include "../base/bytes.h"
#include "../physics/bodies.h"

static cpxMoves *movesOf(const cpxEntry *entry) {
    return entry->object;
}

static void unindex(cpxMoves *moves) {
    for (size_t i = 0; i < moves->all.count; i++)
        cpxMapRemove(&moves->byBody, moves->all.items[i].body);
}

static void reindex(cpxMoves *moves) {
    CPX_ASSERT(moves->byBody.count == 0);
    for (size_t i = 0; i < moves->all.count; i++)
        cpxMapPut(&moves->byBody, moves->all.items[i].body, &moves->all.items[i]);
}

static void markDirty(cpxMoves *moves) {
    cpxLedgerMarkDirty(&moves->world->ledger, &moves->entry);
}

static bool isIdle(const cpxMoves *moves) {
    return !moves->all.count && moves->duration == 0;
}

static cpxComparison compareMove(const cpxEntry *entry) {
    return isIdle(movesOf(entry)) && !entry->size ? CPX_SAME_UNTIL_MARKED : CPX_CHANGED;
}

static bool captureMove(const cpxEntry *entry, cpxBytes *images) {
    const cpxMoves *moves = movesOf(entry);
    if (isIdle(moves)) return true;
    return cpxBytesAppendPadded(images, &moves->duration, sizeof moves->duration) &&
           (!moves->all.count ||
            cpxBytesAppendPadded(images, moves->all.items, moves->all.count * sizeof(cpxMove)));
}

/// Every image was once the present, so there is room for it.
static void applyMove(const cpxTarget *target) {
    cpxMoves *moves = movesOf(target->entry);
    unindex(moves);
    moves->duration = 0;
    moves->all.count = 0;
    if (target->size) {
        const uint8_t *in = target->image;
        CPX_GET(in, moves->duration);
        moves->all.count = (target->size - sizeof moves->duration) / sizeof(cpxMove);
        CPX_ASSERT(moves->all.count <= moves->all.capacity);
        if (moves->all.count) memcpy(moves->all.items, in, moves->all.count * sizeof(cpxMove));
        reindex(moves);
    }
}

static const cpxEntryClass movesEntry = {CPX_RANK_LAST, compareMove, captureMove,
                                         .apply = applyMove};

static cpxComparison compareMade(const cpxEntry *entry) {
    const cpxMoves *moves = movesOf(entry);
    const size_t size = moves->made.count * sizeof *moves->made.items;
    const bool isSame =
        size == entry->size && (!size || memcmp(moves->made.items, entry->image, size) == 0);
    return isSame ? CPX_SAME_UNTIL_MARKED : CPX_CHANGED;
}

static bool captureMade(const cpxEntry *entry, cpxBytes *images) {
    const cpxMoves *moves = movesOf(entry);
    return !moves->made.count ||
           cpxBytesAppendPadded(images, moves->made.items,
                                moves->made.count * sizeof *moves->made.items);
}

static void applyMade(const cpxTarget *target) {
    cpxMoves *moves = movesOf(target->entry);
    moves->made.count = target->size / sizeof *moves->made.items;
    CPX_ASSERT(moves->made.count <= moves->made.capacity);
    if (target->size) memcpy(moves->made.items, target->image, target->size);
}

static const cpxEntryClass madeEntry = {CPX_RANK_LAST, compareMade, captureMade,
                                        .apply = applyMade};

/// NULL if it has left the space, changed type or blown up.
static cpBody *bodyOf(const cpxMoves *moves, const cpxMove *move) {
    cpxObject found;
    cpBody *body = cpxTrackerFindId(moves->world->tracker, move->body, &found) ? found.body : NULL;
    return body && cpBodyGetType(body) == CP_BODY_TYPE_KINEMATIC && cpxBodyIsSane(body) ? body
                                                                                        : NULL;
}

static double durationOf(const cpxMoves *moves) {
    return moves->duration != 0 ? moves->duration : cpxWorldGetTimeStep(moves->world);
}

/// Chipmunk turns a body about its centre of gravity, and moves that point in a straight line.
static void drive(cpBody *body, const cpxMove *move, double seconds) {
    const cpVect local = cpBodyGetCenterOfGravity(body), from = cpBodyLocalToWorld(body, local);
    const cpVect to = cpvadd(cpv((cpFloat)move->x, (cpFloat)move->y),
                             cpvrotate(local, cpvforangle((cpFloat)move->angle)));
    const double whole = move->angle - cpBodyGetAngle(body), turn = remainder(whole, 2 * CP_PI);
    // Whole turns are made at once, so that an angle which wraps round is no spin.
    if (turn != whole) cpxSetAngle(body, (cpFloat)(move->angle - turn));
    const cpVect velocity = cpvmult(cpvsub(to, from), (cpFloat)(1 / seconds));
    if (cpxIsFinite(velocity)) cpBodySetVelocity(body, velocity);
    cpBodySetAngularVelocity(body, (cpFloat)(turn / seconds));
}

/// Takes off the rounding, or the rest of a move that the physics was too short for.
static void arrive(cpBody *body, cpxMove *move) {
    move->hasArrived = true;
    if (!body) return;
    cpxSetAngle(body, (cpFloat)move->angle);
    cpxSetPosition(body, cpv((cpFloat)move->x, (cpFloat)move->y));
}

void cpxMovesDrive(cpxMoves *moves) {
    const double step = cpxWorldPhysicsStep(moves->world);
    if (!moves->all.count || !(step > 0)) return;
    markDirty(moves);
    cpxTrackerExpectEdits(moves->world->tracker);
    for (size_t i = 0; i < moves->all.count; i++) {
        cpxMove *move = &moves->all.items[i];
        cpBody *body = move->hasArrived ? NULL : bodyOf(moves, move);
        if (body) drive(body, move, fmax(durationOf(moves) - move->elapsed, step));
        move->isDriven = body != NULL;
        move->elapsed += step;
    }
}

void cpxMovesStop(cpxMoves *moves) {
    if (moves->all.count) cpxTrackerExpectEdits(moves->world->tracker);
    for (size_t i = 0; i < moves->all.count; i++) {
        cpxMove *move = &moves->all.items[i];
        cpBody *body = move->isDriven ? bodyOf(moves, move) : NULL;
        move->isDriven = false;
        if (!body) continue;
        cpBodySetVelocity(body, cpvzero);
        cpBodySetAngularVelocity(body, 0);
        if (move->elapsed >= durationOf(moves) * (1 - CPX_SUBSTEP_SLACK)) arrive(body, move);
    }
}

/// Ends the moves that have had some physics. The rest wait for a frame that has any.
void cpxMovesEndFrame(cpxMoves *moves) {
    double longest = 0;
    for (size_t i = 0; i < moves->all.count; i++)
        longest = fmax(longest, moves->all.items[i].elapsed);
    if (longest != 0 || moves->made.count)
        cpxLedgerMarkDirty(&moves->world->ledger, &moves->madeEntry);
    moves->made.count = 0;
    if (longest == 0) return;
    markDirty(moves);
    cpxTrackerExpectEdits(moves->world->tracker);
    moves->duration =
        fabs(longest / cpxWorldGetTimeStep(moves->world) - 1) > CPX_SUBSTEP_SLACK ? longest : 0;
    unindex(moves);
    size_t kept = 0;
    for (size_t i = 0; i < moves->all.count; i++) {
        cpxMove *move = &moves->all.items[i];
        if (move->elapsed == 0) {
            moves->all.items[kept++] = *move;
        } else {
            if (!move->hasArrived) arrive(bodyOf(moves, move), move);
            CPX_APPEND(moves->made, move->body);
        }
    }
    moves->all.count = kept;
    reindex(moves);
}

void cpxMovesCancel(cpxMoves *moves, uint64_t body) {
    cpxMove *move = cpxMapGet(&moves->byBody, body);
    if (!move) return;
    const cpxMove *last = &moves->all.items[--moves->all.count];
    cpxMapRemove(&moves->byBody, body);
    markDirty(moves);
    if (move == last) return;
    *move = *last;
    cpxMapRemove(&moves->byBody, move->body);
    cpxMapPut(&moves->byBody, move->body, move);
}

void cpxMovesDigest(const cpxMoves *moves, cpxDigest *digest) {
    if (isIdle(moves)) return;
    uint64_t hash = cpxMixFloat(0, moves->duration);
    for (size_t i = 0; i < moves->all.count; i++) {
        const cpxMove *move = &moves->all.items[i];
        hash = cpxMixFloat(cpxMixFloat(cpxMix(hash, move->body), move->x), move->y);
        hash = cpxMixFloat(cpxMixFloat(cpxMix(hash, move->hasArrived), move->angle), move->elapsed);
    }
    digest->add(digest, (cpxObject){0}, hash);
}

bool cpxMovesReserve(cpxMoves *moves, size_t count) {
    if (!cpxMapReserve(&moves->byBody, count) || !CPX_RESERVE(moves->made, count)) return false;
    if (count <= moves->all.capacity) return true;
    unindex(moves);
    const bool hasGrown = CPX_RESERVE(moves->all, count);
    reindex(moves);
    return hasGrown;
}

void cpxMovesTakeArriving(cpxMoves *moves) {
    unindex(moves);
    moves->duration = moves->arrivingDuration;
    moves->all.count = 0;
    for (size_t i = 0; i < moves->arriving.count; i++)
        CPX_APPEND(moves->all, moves->arriving.items[i]);
    reindex(moves);
    markDirty(moves);
}

void cpxMovesFree(cpxMoves *moves) {
    if (!moves) return;
    cpxFree(moves->all.items);
    cpxFree(moves->made.items);
    cpxFree(moves->arriving.items);
    cpxMapFree(&moves->byBody);
    cpxFree(moves);
}

bool cpxAddMoves(cpxWorld *world) {
    cpxMoves *moves = world->moves = cpxAllocate(1, sizeof *moves);
    if (!moves) return false;
    moves->world = world;
    return cpxLedgerAddPermanent(&world->ledger, &moves->entry, &movesEntry, moves) &&
           cpxLedgerAddPermanent(&world->ledger, &moves->madeEntry, &madeEntry, moves);
}

bool cpxMovesAdd(cpxMoves *moves, uint64_t body, cpxPose pose) {
    cpxMove *move = cpxMapGet(&moves->byBody, body);
    if (!move) {
        if (!cpxMovesReserve(moves, moves->all.count + 1)) return false;
        CPX_APPEND(moves->all, (cpxMove){.body = body});
        move = &moves->all.items[moves->all.count - 1];
        cpxMapPut(&moves->byBody, body, move);
    }
    *move =
        (cpxMove){body, pose.position.x, pose.position.y, pose.angle, .isDriven = move->isDriven};
    markDirty(moves);
    return true;
}

static cpxStatus checkMove(const cpxWorld *world, cpBody *body, cpxPose pose, const char *caller) {
    if (!isfinite(pose.position.x) || !isfinite(pose.position.y) || !isfinite(pose.angle))
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "the pose is not finite; pass a finite one");
    if (cpBodyGetSpace(body) != cpxWorldGetSpace(world))
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is not in this world's space; add it first");
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    if (tracked && tracked->isPart)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is part of a belt; move the belt, with cpxConveyorSetPose");
    if (cpBodyGetType(body) != CP_BODY_TYPE_KINEMATIC)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is not kinematic; make it with cpBodyNewKinematic");
    return CPX_OK;
}

cpxStatus cpxWorldMoveBody(cpxWorld *world, cpBody *body, cpxPose pose) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(body)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    const cpxStatus status = checkMove(world, body, pose, __func__);
    if (status != CPX_OK) return status;
    const uint64_t id = cpxTrackerGetId(world->tracker, CPX_OBJECT_BODY, body);
    return id && cpxMovesAdd(world->moves, id, pose) ? CPX_OK : cpxFailMemory(__func__);
}
