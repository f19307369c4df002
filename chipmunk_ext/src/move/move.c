// Taking kinematic bodies to poses. A move sets the body's velocity for each step of the physics,
// and stops it after.
#include "moves.h"

#include "../base/assert.h"
#include "../base/bytes.h"
#include "../base/error.h"
#include "../base/map.h"
#include "../persist/loading.h"
#include "../physics/sanity.h"

/// Substeps that are floats add up to a frame only this nearly.
#define ROUNDING 1e-6

typedef struct Move {
    uint64_t body; ///< Its id, which no later body shares.
    double x, y, angle;
    double elapsed;    ///< Seconds of physics since it began.
    uint32_t isDriven; ///< It has set the body's velocity for the step that is running.
    uint32_t hasArrived;
} Move;

/// One ledger entry, whose image is the duration and then the moves, or else empty. A move that is
/// asked for and made in one frame so leaves nothing to record.
typedef struct Moves {
    cpxFeature feature;
    cpxEntry entry;
    cpxWorld *world;
    /// An update function does not say how much physics it will run, so a move expects as much as
    /// the last ones got. 0 stands for the world's time step.
    double duration;
    CPX_ARRAY(Move) all;
    cpxMap byBody;
    CPX_ARRAY(Move) arriving; ///< Those of a load that may still fail.
    double arrivingDuration;
} Moves;

static Moves *movesOf(const cpxEntry *entry) {
    return entry->object;
}

static void unindex(Moves *moves) {
    for (size_t i = 0; i < moves->all.count; i++)
        cpxMapRemove(&moves->byBody, moves->all.items[i].body);
}

static void reindex(Moves *moves) {
    CPX_ASSERT(moves->byBody.count == 0);
    for (size_t i = 0; i < moves->all.count; i++)
        cpxMapPut(&moves->byBody, moves->all.items[i].body, &moves->all.items[i]);
}

static void touch(Moves *moves) {
    cpxLedgerTouch(cpxWorldLedger(moves->world), &moves->entry);
}

static bool isIdle(const Moves *moves) {
    return !moves->all.count && moves->duration == 0;
}

static cpxLook look(const cpxEntry *entry) {
    return isIdle(movesOf(entry)) && !entry->size ? CPX_LOOK_AT_REST : CPX_LOOK_CHANGED;
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    const Moves *moves = movesOf(entry);
    if (isIdle(moves)) return true;
    return cpxBytesAppendPadded(images, &moves->duration, sizeof moves->duration) &&
           (!moves->all.count ||
            cpxBytesAppendPadded(images, moves->all.items, moves->all.count * sizeof(Move)));
}

/// Every image was once the present, so there is room for it.
static void load(const cpxTarget *target) {
    Moves *moves = movesOf(target->entry);
    unindex(moves);
    moves->duration = 0;
    moves->all.count = 0;
    if (target->size) {
        const uint8_t *in = target->image;
        CPX_GET(in, moves->duration);
        moves->all.count = (target->size - sizeof moves->duration) / sizeof(Move);
        CPX_ASSERT(moves->all.count <= moves->all.capacity);
        if (moves->all.count) memcpy(moves->all.items, in, moves->all.count * sizeof(Move));
        reindex(moves);
    }
}

static void release(cpxEntry *entry) {
    (void)entry;
}

static const cpxEntryClass movesEntry = {CPX_RANK_LAST, look, save, .load = load,
                                         .release = release};

/// NULL if it has left the space, changed type or blown up.
static cpBody *bodyOf(const Moves *moves, const Move *move) {
    cpBody *body = cpxWorldFindObject(moves->world, move->body).body;
    return body && cpBodyGetType(body) == CP_BODY_TYPE_KINEMATIC && cpxBodyIsSane(body) ? body
                                                                                        : NULL;
}

static double durationOf(const Moves *moves) {
    return moves->duration != 0 ? moves->duration : cpxWorldGetTimeStep(moves->world);
}

/// Chipmunk turns a body about its centre of gravity, and moves that point in a straight line.
static void drive(cpBody *body, const Move *move, double seconds) {
    const cpVect local = cpBodyGetCenterOfGravity(body), from = cpBodyLocalToWorld(body, local);
    const cpVect to = cpvadd(cpv((cpFloat)move->x, (cpFloat)move->y),
                             cpvrotate(local, cpvforangle((cpFloat)move->angle)));
    const double whole = move->angle - cpBodyGetAngle(body), turn = remainder(whole, 2 * CP_PI);
    // Whole turns are made at once, so that an angle which wraps round is no spin.
    if (turn != whole) cpBodySetAngle(body, (cpFloat)(move->angle - turn));
    const cpVect velocity = cpvmult(cpvsub(to, from), (cpFloat)(1 / seconds));
    if (cpxIsFinite(velocity)) cpBodySetVelocity(body, velocity);
    cpBodySetAngularVelocity(body, (cpFloat)(turn / seconds));
}

/// Takes off the rounding, or the rest of a move that the physics was too short for.
static void arrive(cpBody *body, Move *move) {
    move->hasArrived = true;
    if (!body) return;
    cpBodySetAngle(body, (cpFloat)move->angle);
    cpBodySetPosition(body, cpv((cpFloat)move->x, (cpFloat)move->y));
}

static void beforePhysics(cpxFeature *feature) {
    Moves *moves = (Moves *)feature;
    const double step = cpxWorldPhysicsStep(moves->world);
    if (!moves->all.count || !(step > 0)) return;
    touch(moves);
    cpxWatchExpectEdits(cpxWorldWatch(moves->world));
    for (size_t i = 0; i < moves->all.count; i++) {
        Move *move = &moves->all.items[i];
        cpBody *body = move->hasArrived ? NULL : bodyOf(moves, move);
        if (body) drive(body, move, fmax(durationOf(moves) - move->elapsed, step));
        move->isDriven = body != NULL;
        move->elapsed += step;
    }
}

static void afterPhysics(cpxFeature *feature) {
    Moves *moves = (Moves *)feature;
    if (moves->all.count) cpxWatchExpectEdits(cpxWorldWatch(moves->world));
    for (size_t i = 0; i < moves->all.count; i++) {
        Move *move = &moves->all.items[i];
        cpBody *body = move->isDriven ? bodyOf(moves, move) : NULL;
        move->isDriven = false;
        if (!body) continue;
        cpBodySetVelocity(body, cpvzero);
        cpBodySetAngularVelocity(body, 0);
        if (move->elapsed >= durationOf(moves) * (1 - ROUNDING)) arrive(body, move);
    }
}

/// Ends the moves that have had some physics. The rest wait for a frame that has any.
static void afterUpdate(cpxFeature *feature) {
    Moves *moves = (Moves *)feature;
    double longest = 0;
    for (size_t i = 0; i < moves->all.count; i++)
        longest = fmax(longest, moves->all.items[i].elapsed);
    if (longest == 0) return;
    touch(moves);
    cpxWatchExpectEdits(cpxWorldWatch(moves->world));
    moves->duration =
        fabs(longest / cpxWorldGetTimeStep(moves->world) - 1) > ROUNDING ? longest : 0;
    unindex(moves);
    size_t kept = 0;
    for (size_t i = 0; i < moves->all.count; i++) {
        Move *move = &moves->all.items[i];
        if (move->elapsed == 0) {
            moves->all.items[kept++] = *move;
        } else if (!move->hasArrived) {
            arrive(bodyOf(moves, move), move);
        }
    }
    moves->all.count = kept;
    reindex(moves);
}

static bool digestMoves(cpxFeature *feature, cpxDigest *digest) {
    const Moves *moves = (const Moves *)feature;
    if (isIdle(moves)) return true;
    uint64_t hash = cpxMixFloat(0, moves->duration);
    for (size_t i = 0; i < moves->all.count; i++) {
        const Move *move = &moves->all.items[i];
        hash = cpxMixFloat(cpxMixFloat(cpxMix(hash, move->body), move->x), move->y);
        hash = cpxMixFloat(cpxMixFloat(cpxMix(hash, move->hasArrived), move->angle), move->elapsed);
    }
    digest->add(digest, (cpxObject){0}, hash);
    return true;
}

typedef struct Pace {
    double duration;
} Pace;

#define ROW Pace
static const cpxColumn paceColumns[] = {CPX_DOUBLES("duration", duration, CPX_AMOUNT)};
static const cpxSchema paceSchema = CPX_SCHEMA("moves", 0, paceColumns);
#undef ROW

#define ROW Move
static const cpxColumn columns[] = {
    CPX_UNSIGNED("body", body, CPX_ID),
    CPX_DOUBLES("x", x, CPX_FINITE),
    CPX_DOUBLES("y", y, CPX_FINITE),
    CPX_DOUBLES("angle", angle, CPX_FINITE),
    CPX_DOUBLES("elapsed", elapsed, CPX_AMOUNT),
    CPX_UNSIGNED("arrived", hasArrived, CPX_FLAG),
};
static const cpxSchema schema = CPX_SCHEMA("move", 1, columns);

static void saveMoves(cpxFeature *feature, cpxSaving *saving) {
    const Moves *moves = (const Moves *)feature;
    cpxPutOnlyRow(&saving->writer, &paceSchema, &(Pace){moves->duration});
    cpxBeginTable(&saving->writer, &schema);
    for (size_t i = 0; i < moves->all.count; i++) cpxPutRow(&saving->writer, &moves->all.items[i]);
    cpxEndTable(&saving->writer);
}

/// False if memory ran out.
static bool reserve(Moves *moves, size_t count) {
    if (!cpxMapReserve(&moves->byBody, count)) return false;
    if (count <= moves->all.capacity) return true;
    unindex(moves);
    const bool hasGrown = CPX_RESERVE(moves->all, count);
    reindex(moves);
    return hasGrown;
}

static void prepareMoves(cpxFeature *feature, cpxLoading *loading) {
    Moves *moves = (Moves *)feature;
    cpxReader *reader = &loading->reader;
    moves->arriving.count = 0;
    Pace pace;
    if (!cpxTakeOnlyRow(reader, &paceSchema, &pace)) return;
    moves->arrivingDuration = pace.duration;
    cpxMap seen = {0};
    cpxBeginReading(reader, &schema);
    for (Move move; cpxTakeRow(reader, &move);) {
        if (cpxMapGet(&seen, move.body)) {
            cpxRefuseRow(&reader->rows, &move, "its body has another");
        } else if (cpxMapReserve(&seen, seen.count + 1) && CPX_PUSH(moves->arriving, move)) {
            cpxMapPutNumber(&seen, move.body, 1);
        } else {
            cpxRowsStarve(&reader->rows);
        }
    }
    cpxMapFree(&seen);
    if (!reserve(moves, moves->arriving.count)) cpxRowsStarve(&reader->rows);
}

static void loadMoves(cpxFeature *feature) {
    Moves *moves = (Moves *)feature;
    unindex(moves);
    moves->duration = moves->arrivingDuration;
    moves->all.count = 0;
    for (size_t i = 0; i < moves->arriving.count; i++)
        CPX_APPEND(moves->all, moves->arriving.items[i]);
    reindex(moves);
    touch(moves);
}

static void freeMoves(cpxFeature *feature) {
    Moves *moves = (Moves *)feature;
    cpxFree(moves->all.items);
    cpxFree(moves->arriving.items);
    cpxMapFree(&moves->byBody);
    cpxFree(moves);
}

static const cpxFeatureClass movesClass = {.beforePhysics = beforePhysics,
                                           .afterPhysics = afterPhysics,
                                           .afterUpdate = afterUpdate,
                                           .digest = digestMoves,
                                           .save = saveMoves,
                                           .prepareLoad = prepareMoves,
                                           .load = loadMoves,
                                           .free = freeMoves};

bool cpxAddMoves(cpxWorld *world) {
    cpxLedger *ledger = cpxWorldLedger(world);
    Moves *moves = cpxAllocate(1, sizeof *moves);
    if (!moves || !cpxLedgerAdd(ledger, &moves->entry, &movesEntry, moves, NULL, 0, 0)) {
        cpxFree(moves);
        return false;
    }
    moves->world = world;
    cpxLedgerPlace(ledger, &moves->entry, CPX_PLACE_IN_PLAY);
    cpxWorldAddFeature(world, &moves->feature, &movesClass);
    return true;
}

/// The body's move, made blank if it has none. NULL if memory ran out.
static Move *moveFor(Moves *moves, uint64_t body) {
    Move *move = cpxMapGet(&moves->byBody, body);
    if (move) return move;
    const size_t count = moves->all.count + 1;
    if (!reserve(moves, count)) return NULL;
    CPX_APPEND(moves->all, (Move){.body = body});
    move = &moves->all.items[count - 1];
    cpxMapPut(&moves->byBody, body, move);
    return move;
}

static cpxStatus check(const cpxWorld *world, cpBody *body, cpxPose pose, const char *caller) {
    if (!isfinite(pose.position.x) || !isfinite(pose.position.y) || !isfinite(pose.angle))
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "the pose is not finite; pass a finite one");
    if (cpBodyGetSpace(body) != cpxWorldGetSpace(world))
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is not in this world's space; add it first");
    const cpxTracked *tracked = cpxWatchFind(cpxWorldWatch(world), body);
    if (tracked && tracked->isPart)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is part of a belt; move the belt, with cpxConveyorSetPose");
    if (cpBodyGetType(body) != CP_BODY_TYPE_KINEMATIC)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is not kinematic; make it with cpBodyNewKinematic");
    return CPX_OK;
}

cpxStatus cpxWorldMoveBody(cpxWorld *world, cpBody *body, cpxPose pose) {
    if (CPX_MISSING(world) || CPX_MISSING(body)) return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsClosed(world, __func__)) return CPX_ERROR_STATE;
    const cpxStatus status = check(world, body, pose, __func__);
    if (status != CPX_OK) return status;
    const uint64_t id = cpxWorldGetObjectId(world, (cpxObject){CPX_OBJECT_BODY, .body = body});
    Moves *moves = (Moves *)cpxWorldFindFeature(world, &movesClass);
    Move *move = id ? moveFor(moves, id) : NULL;
    if (!move) return cpxFailMemory(__func__);
    *move = (Move){id, pose.position.x, pose.position.y, pose.angle, .isDriven = move->isDriven};
    touch(moves);
    return CPX_OK;
}
