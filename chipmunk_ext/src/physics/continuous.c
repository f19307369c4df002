// Continuous collision: keeping dynamic bodies from passing through static and kinematic shapes.
//
// The bodies have already moved, as in Chipmunk. Each fast one is now followed along its move, and
// left alone unless it has tunnelled: it went deep into a surface, and nothing there will push it
// back the way that it came. It is then put back where it first touched, and the game is asked at
// once, by the step's own narrow phase and handlers. If the shape is a sensor, or the game turns
// the contact down, the body goes on with the rest of its move.
//
// A surface is a run of obstacles whose faces are level with each other, like the tiles of a floor.
// It is judged as a whole, so that a body may cross its seams at any depth. A shape that touches a
// surface as the step begins is the solver's business, unless its centroid gets through.
#include "boxes.h"
#include "physics.h"

/// After the safe advances, one may overshoot a little. So no spin, however great, holds up a step.
enum { SAFE_ADVANCES = 8, MOST_ADVANCES = 256 };

/// A time in the step, from 0 to 1, and how a cast's shape and obstacle lie then.
typedef struct Moment {
    cpFloat time;
    cpxSeparation gap;
} Moment;

static const cpFloat never = 2;

/// Two normals are of one side of a thing above the first cosine, and of one face above the second.
static const cpFloat sameSide = 0.25F, sameFace = 0.99F;

typedef struct Pose {
    cpVect centre;
    cpFloat angle;
} Pose;

/// A shape of a fast body, and one obstacle. The obstacle is held where it ends the step, and the
/// shape is given the motion of both.
struct cpxCast {
    const cpxSweep *sweep;
    const cpShape *shape, *obstacle;
    uint32_t proxy; ///< The obstacle's, as are the next two.
    cpxHull hull;
    cpxTravel travel;
    cpxHull own;    ///< The shape's, in any pose.
    cpxRadii radii; ///< The shape's too. Depths are judged by the inner one.
    cpVect move;    ///< Of the body's centre, as the obstacle sees it.
    cpFloat orbit;  ///< The most that the obstacle's turning adds to that.
    cpFloat skin;   ///< The depth that counts as a touch.
    cpxSeparation end;
    Moment touch, entry; ///< When the shape first meets the obstacle, and when its centroid does.
    cpxCast *surface;    ///< The first of its surface to be touched, which may be itself.
    cpxCast *next;       ///< In that surface.
    Pose stop;           ///< Where to put the body back.
    bool isSensor;
    bool isCrossed; ///< The centroid gets past the obstacle's middle.
};

void cpxContinuousFree(cpxContinuous *continuous) {
    void *const arrays[] = {continuous->sweeps.items,     continuous->kinematics.items,
                            continuous->widened.items,    continuous->casts.items,
                            continuous->sweepOrder.items, continuous->castOrder.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
}

// One shape and one obstacle

static Pose poseAt(const cpxCast *cast, cpFloat time) {
    const cpxSweep *sweep = cast->sweep;
    const cpxTravel *travel = &cast->travel;
    const cpFloat rest = 1 - time, turn = travel->turn * rest;
    cpVect centre =
        cpvadd(cpvadd(sweep->from, cpvmult(sweep->move, time)), cpvmult(travel->move, rest));
    if (turn != 0)
        centre = cpvadd(travel->pivot, cpvrotate(cpvsub(centre, travel->pivot), cpvforangle(turn)));
    return (Pose){centre, sweep->angle + sweep->turn * time + turn};
}

static cpTransform transformAt(const cpBody *body, Pose pose) {
    const cpVect heading =
        pose.angle == body->a ? cpv(body->transform.a, body->transform.b) : cpvforangle(pose.angle);
    return cpxTransformOf(pose.centre, body->cog, heading);
}

static cpxHull hullAt(const cpxCast *cast, cpFloat time) {
    return cpxPlaceHull(cast->own, transformAt(cast->sweep->body, poseAt(cast, time)));
}

/// The most that turning adds to the move of any point of the shape.
static cpFloat swingOf(const cpxCast *cast) {
    return cpfabs(cast->sweep->turn - cast->travel.turn) * cast->radii.arm + cast->orbit;
}

static Moment momentAt(const cpxCast *cast, cpFloat time) {
    const cpxHull hull = hullAt(cast, time);
    return (Moment){time, cpxSeparate(&hull, &cast->hull)};
}

/// Moves `at` on until the overlap is `depth`, to within a quarter. False if the step ends first.
static bool advanceTo(const cpxCast *cast, cpFloat depth, Moment *at) {
    const cpFloat slack = depth / 4;
    cpFloat tooLate = never;
    for (int i = 0; i < MOST_ADVANCES && at->gap.distance + depth > slack; i++) {
        cpFloat time = (at->time + tooLate) / 2;
        if (tooLate == never) {
            const cpFloat room = at->gap.distance + depth;
            const cpFloat closing = swingOf(cast) - cpvdot(cast->move, at->gap.normal);
            if (!(closing * (1 - at->time) > room)) return false;
            const cpFloat risk = i < SAFE_ADVANCES ? 0 : cast->radii.inner / 2;
            time = cpfmin(at->time + (room + risk) / closing, 1);
        }
        const Moment then = momentAt(cast, time);
        if (then.gap.distance + depth < -slack) {
            tooLate = time;
        } else {
            *at = then;
        }
    }
    return true;
}

/// False if the way that parts them at the end parted them, or nearly, all along.
static bool mayGoDeep(const cpxCast *cast) {
    const cpFloat rise = cpfmax(cpvdot(cast->move, cast->end.normal) + swingOf(cast), 0);
    return cast->end.distance - rise < -cast->radii.inner / 4;
}

static bool goesDeep(const cpxCast *cast) {
    Moment at = cast->touch;
    return mayGoDeep(cast) && advanceTo(cast, cast->radii.inner / 2, &at);
}

/// The centroid is followed as a very small ball, for a move that ends at the time `end`.
static void followCentroid(cpxCast *cast, cpFloat end) {
    const cpVect centroid = cast->shape->massInfo.cog;
    cpxCast core = *cast;
    core.radii = (cpxRadii){cast->radii.inner / 32, cpvdist(centroid, cast->sweep->body->cog)};
    core.own = cpxHullOfSegment(centroid, centroid, core.radii.inner);
    Moment at = momentAt(&core, 0);
    if (!advanceTo(&core, core.radii.inner / 2, &at)) return;
    cast->entry = at;
    cast->isCrossed |=
        at.time <= end && cpvdot(momentAt(&core, end).gap.normal, at.gap.normal) < sameSide;
}

// Finding the obstacles

static uint32_t proxyOf(const cpxPhysics *physics, const cpShape *shape) {
    const cpxProxy *proxy = cpxBroadphaseFind(physics->phase, (uint32_t)shape->hashid);
    CPX_ASSERT(proxy && proxy->shape == shape);
    return cpxProxyIndex(physics->phase, proxy);
}

/// Leaves in `found` the proxies of one side whose boxes meet `box`, in no order.
static size_t findProxies(cpxBroadphase *phase, cpxSide side, cpBB box) {
    uint32_t *found = phase->found.items;
    size_t count = 0, kept = 0;
    for (cpxLayer layer = CPX_LAYER_PLAIN; layer < CPX_LAYER_COUNT; layer++)
        count += cpxTreeFind(&phase->trees[side], layer, cpxBoxAround(box), found + count);
    for (size_t i = 0; i < count; i++) {
        found[kept] = found[i];
        kept += (size_t)cpxBoxesMeet(box, phase->bounds.items[found[i]]);
    }
    return kept;
}

/// Around all of a move that ends in the box `end`. No turn takes a point beyond twice its arm.
static cpBB sweptBox(cpBB end, cpVect move, cpFloat turn, cpFloat arm) {
    const cpFloat swing = cpfmin(cpfabs(turn), 2) * arm;
    return (cpBB){end.l - cpfmax(move.x, 0) - swing, end.b - cpfmax(move.y, 0) - swing,
                  end.r - cpfmin(move.x, 0) + swing, end.t - cpfmin(move.y, 0) + swing};
}

/// How an obstacle has moved in this step. For a belt's segment it also gives the whole run's ends,
/// and returns true.
static bool getTravel(const cpxPhysics *physics, const cpxProxy *proxy, cpxTravel *travel,
                      cpVect run[2]) {
    const cpBody *body = proxy->shape->body;
    const cpFloat dt = body->space && !cpxIsStatic(body) ? physics->space->curr_dt : 0;
    *travel = (cpxTravel){body->p, cpvmult(body->v, dt), body->w * dt};
    return proxy->layer == CPX_LAYER_PARTS &&
           physics->partOwner->getRun(proxy->shape, dt, travel, run);
}

static void addCast(cpxPhysics *physics, const cpxSweep *sweep, const cpShape *shape,
                    cpxRadii radii, uint32_t index) {
    const cpxProxy *proxy = &physics->phase->proxies.items[index];
    const cpShape *obstacle = proxy->shape;
    if (cpxIsDynamic(obstacle->body) || !cpxMayCollide(shape, obstacle)) return;
    // Only a handler would notice a sensor. A belt's is a floor, which is not in the way.
    const bool isSensor = shape->sensor || obstacle->sensor;
    if (isSensor && (!cpxHasHandlers(physics->space) || proxy->layer == CPX_LAYER_PARTS)) return;

    cpxCast cast = {
        sweep, shape, obstacle, index, .radii = radii, .entry.time = never, .isSensor = isSensor};
    cpVect run[2];
    const bool isRun = getTravel(physics, proxy, &cast.travel, run);
    cast.move = cpvsub(sweep->move, cast.travel.move);
    const cpFloat length = cpvlength(cast.move);
    cast.orbit =
        cpfabs(cast.travel.turn) * (cpvdist(sweep->body->p, cast.travel.pivot) + 2 * length);
    const cpFloat farthest = length + swingOf(&cast);
    if (!(farthest > (sweep->isSunk ? 0 : radii.inner / 2)) || !isfinite(farthest)) return;

    cast.hull = cpxHullOf(obstacle);
    if (isRun) cast.hull = cpxHullOfSegment(run[0], run[1], cast.hull.radius);
    cast.own = cpxHullOf(shape);
    cast.end = cpxSeparate(&cast.own, &cast.hull);
    cast.skin = cpfclamp(physics->space->collisionSlop / 2, radii.inner / 256, radii.inner / 8);
    if (!CPX_PUSH(physics->continuous.casts, cast)) physics->isOutOfMemory = true;
}

/// Returns whether any of the body's shapes may go deep into any obstacle.
static bool findCasts(cpxPhysics *physics, const cpxSweep *sweep, cpxSide firstSide) {
    cpxContinuous *continuous = &physics->continuous;
    cpxBroadphase *phase = physics->phase;
    continuous->casts.count = 0;
    CP_BODY_FOREACH_SHAPE(sweep->body, shape) {
        if (shape->space != physics->space) continue;
        cpxRadii radii = cpxRadiiOf(shape);
        // A shape with no thickness is given a little.
        if (radii.inner == 0) radii.inner = cpfmax(radii.arm / 64, physics->space->collisionSlop);
        const cpBB box = sweptBox(shape->bb, sweep->move, sweep->turn, radii.arm);
        for (cpxSide side = firstSide; radii.inner > 0 && side < CPX_SIDE_COUNT; side++) {
            const size_t count = findProxies(phase, side, box);
            for (size_t i = 0; i < count; i++)
                addCast(physics, sweep, shape, radii, phase->found.items[i]);
        }
    }
    for (size_t i = 0; i < continuous->casts.count; i++) {
        if (mayGoDeep(&continuous->casts.items[i])) return true;
    }
    return false;
}

// Judging the surfaces

static cpxCast *castInOrder(const cpxContinuous *continuous, size_t place) {
    return continuous->castOrder.items[place].as.item;
}

/// For an order by time, then by the obstacle's id, and then as the body's shapes are listed.
static void lineUp(cpxPhysics *physics, cpxCast *cast, cpFloat time) {
    const uint64_t key =
        (uint64_t)((double)time * UINT32_MAX) << 32 | (uint32_t)cast->obstacle->hashid;
    if (!cpxKeyedPush(&physics->continuous.castOrder, (cpxKeyed){key, {cast}}))
        physics->isOutOfMemory = true;
}

/// Whether the two are in contact, and the game has let them push each other.
static bool bears(const cpSpace *space, const cpxCast *cast) {
    const cpArbiter *open = cpxFindOpenArbiter(space, cast->shape, cast->obstacle);
    return open && open->count > 0;
}

static bool continuesSurface(const cpSpace *space, const cpxCast *first, const cpxCast *cast) {
    if (first->shape != cast->shape || first->isSensor || cast->isSensor) return false;
    const cpVect up = first->touch.gap.normal;
    const cpFloat step = cpxHullExtent(&cast->hull, up) - cpxHullExtent(&first->hull, up);
    if (cpfabs(step) > cast->radii.inner / 8) return false;
    // The game may let the shape through one type of obstacle and not through the next.
    return first->obstacle->type == cast->obstacle->type || !cpxHasHandlers(space) ||
           bears(space, first);
}

/// Finds when each cast first touches, if it does, and links those that do into surfaces.
static void findSurfaces(cpxPhysics *physics) {
    cpxContinuous *continuous = &physics->continuous;
    cpxKeyedArray *order = &continuous->castOrder;
    order->count = 0;
    for (size_t i = 0; i < continuous->casts.count; i++) {
        cpxCast *cast = &continuous->casts.items[i];
        cast->touch = momentAt(cast, 0);
        if (advanceTo(cast, cast->skin, &cast->touch)) lineUp(physics, cast, cast->touch.time);
    }
    if (order->count) cpxSort(order->items, order->count);
    for (size_t i = 0; i < order->count; i++) {
        cpxCast *cast = castInOrder(continuous, i);
        cast->surface = cast;
        for (size_t k = 0; k < i && cast->surface == cast; k++) {
            cpxCast *first = castInOrder(continuous, k);
            if (first->surface != first || !continuesSurface(physics->space, first, cast)) continue;
            cast->surface = first;
            cast->next = first->next;
            first->next = cast;
        }
    }
}

/// A slender shape slips into a seam end first, as soon as its own side gives the way out.
static bool endsWedged(const cpxCast *cast) {
    const Moment *touch = &cast->surface->touch;
    const cpVect in = touch->gap.normal, out = cast->end.normal;
    if (cast->own.count == 1 || cast->radii.arm < 3 * cast->radii.inner ||
        cast->end.distance > -cast->radii.inner / 2 || cpvdot(in, out) > sameFace)
        return false;
    // It may have come in by that side, against a corner, and turned since.
    const cpFloat turn = cast->sweep->body->a - poseAt(cast, touch->time).angle;
    return cpvdot(cpvrotate(in, cpvforangle(turn)), out) < sameFace;
}

static bool isPassedThrough(const cpxCast *first) {
    // The step's own search finds a sensor that the shape ends in.
    if (first->isSensor) return first->end.distance >= 0 && goesDeep(first);
    bool endsInFront = false;
    for (const cpxCast *cast = first; cast; cast = cast->next) {
        if (cast->isCrossed || endsWedged(cast)) return true;
        endsInFront |= cpvdot(cast->end.normal, first->touch.gap.normal) > sameSide;
    }
    for (const cpxCast *cast = first; cast && !endsInFront; cast = cast->next) {
        if (goesDeep(cast)) return true;
    }
    return false;
}

/// The pose in which the centroid enters, moved back the way it came in until the overlap is
/// `skin`.
static Pose liftedOut(const cpxCast *cast, cpFloat skin) {
    const cpVect up = cast->entry.gap.normal;
    Pose pose = poseAt(cast, cast->entry.time);
    cpxHull hull = hullAt(cast, cast->entry.time);
    cpFloat lift = cpxHullExtent(&cast->hull, up) + cpxHullExtent(&hull, cpvneg(up)) - skin;
    // Where its lowest corner is past the obstacle's end, that is too far to touch.
    for (int i = 0; i < SAFE_ADVANCES; i++) {
        pose.centre = cpvadd(pose.centre, cpvmult(up, lift));
        hull.origin = cpvadd(hull.origin, cpvmult(up, lift));
        const cpxSeparation gap = cpxSeparate(&hull, &cast->hull);
        if (gap.distance < -skin / 2) break;
        lift = -(gap.distance + skin) / cpfmax(cpvdot(gap.normal, up), sameSide);
    }
    return pose;
}

/// For a surface that the shape meets in this step: where it first touches each obstacle.
static void stopAtTouches(cpxPhysics *physics, cpxCast *first) {
    for (cpxCast *cast = first; cast; cast = cast->next) {
        const cpVect normal = cast->touch.gap.normal;
        if (cpxIsBump(cast->obstacle, normal)) {
            // To stop there would snag it on a joint that the game has smoothed.
            if (!cast->isCrossed || cpxIsBump(cast->obstacle, cast->entry.gap.normal)) continue;
            cast->stop = liftedOut(cast, cast->skin);
            lineUp(physics, cast, cast->entry.time);
        } else if (cpvdot(normal, first->touch.gap.normal) >= sameFace) {
            // Not a later tile met from the side, which a one-way platform's handler may accept.
            cast->stop = poseAt(cast, cast->touch.time);
            lineUp(physics, cast, cast->touch.time);
        }
    }
}

/// For one that it was in already: where its centroid enters, and from there lifted almost
/// out. To go back to the start would undo the solver's push too, step after step.
static void stopAtEntry(cpxPhysics *physics, cpxCast *first) {
    // The game may be letting it through.
    if (cpxFindOpenArbiter(physics->space, first->shape, first->obstacle) &&
        !bears(physics->space, first))
        return;
    const cpxCast *entered = first;
    for (const cpxCast *cast = first; cast; cast = cast->next) {
        if (cast->entry.time < entered->entry.time) entered = cast;
    }
    if (entered->entry.time == never) return;
    const Pose stop = liftedOut(entered, first->skin);
    // Any of the obstacles may be the one that it then touches.
    for (cpxCast *cast = first; cast; cast = cast->next) {
        cast->stop = stop;
        lineUp(physics, cast, entered->entry.time);
    }
}

/// Lines up the places where the body might be stopped, earliest first. What its centroids have
/// crossed by the time `end` counts as passed through.
static void findStops(cpxPhysics *physics, cpFloat end) {
    cpxContinuous *continuous = &physics->continuous;
    bool isAnyCrossed = false;
    for (size_t i = 0; i < continuous->casts.count; i++) {
        cpxCast *cast = &continuous->casts.items[i];
        if (cast->surface && !cast->isSensor && mayGoDeep(cast)) followCentroid(cast, end);
        isAnyCrossed |= cast->isCrossed;
    }
    continuous->castOrder.count = 0;
    for (size_t i = 0; i < continuous->casts.count; i++) {
        cpxCast *cast = &continuous->casts.items[i];
        if (cast->surface != cast) continue;
        if (cast->touch.time > 0 && isPassedThrough(cast)) stopAtTouches(physics, cast);
        if (cast->touch.time == 0 && isAnyCrossed) stopAtEntry(physics, cast);
    }
    if (continuous->castOrder.count)
        cpxSort(continuous->castOrder.items, continuous->castOrder.count);
}

/// The time of the earliest that is not at a sensor, or 1.
static cpFloat firstSolidStop(const cpxContinuous *continuous) {
    for (size_t i = 0; i < continuous->castOrder.count; i++) {
        if (!castInOrder(continuous, i)->isSensor)
            return (cpFloat)((double)(continuous->castOrder.items[i].key >> 32) / UINT32_MAX);
    }
    return 1;
}

// Putting bodies back

static void place(cpxPhysics *physics, cpBody *body, Pose pose, cpTransform transform) {
    body->p = pose.centre;
    body->a = pose.angle;
    body->transform = transform;
    CP_BODY_FOREACH_SHAPE(body, shape) {
        if (shape->space != physics->space) continue;
        shape->bb = shape->klass->cacheData(shape, transform);
        cpxBroadphaseUpdate(physics->phase, proxyOf(physics, shape));
    }
}

static bool isAt(const cpBody *body, Pose pose) {
    return cpveql(body->p, pose.centre) && body->a == pose.angle;
}

/// A shot that the game removes when it hits, as it may with a post-step callback from number
/// `first` on, must not hit whatever is behind in the same step.
static bool isSpent(const cpxPhysics *physics, const cpShape *shape, int first) {
    const cpBody *body = shape->body;
    const cpArray *callbacks = physics->space->postStepCallbacks;
    for (int i = first; i < callbacks->num; i++) {
        const void *key = ((const cpPostStepCallback *)callbacks->arr[i])->key;
        if (key == shape || key == body ||
            (key && (key == shape->userData || key == body->userData)))
            return true;
    }
    return physics->isLeaving(physics, shape) || physics->isLeaving(physics, body);
}

/// Returns whether the body was stopped by an obstacle that moves, and so has been carried along.
static bool putBackAtHit(cpxPhysics *physics, const cpxSweep *sweep, cpxSide firstSide) {
    cpxContinuous *continuous = &physics->continuous;
    if (!findCasts(physics, sweep, firstSide)) return false;
    findSurfaces(physics);
    findStops(physics, 1);
    if (!continuous->castOrder.count) return false;

    // Where one shape stops a spinning body, another may be through a wall and on its way back.
    cpBody *body = sweep->body;
    if (body->shapeList->next) findStops(physics, firstSolidStop(continuous));
    const Pose end = {body->p, body->a};
    const cpTransform transform = body->transform;
    const int callbacks = physics->space->postStepCallbacks->num;
    for (size_t i = 0; i < continuous->castOrder.count; i++) {
        const cpxCast *cast = castInOrder(continuous, i);
        place(physics, body, cast->stop, transformAt(body, cast->stop));
        cpxTouchEarly(physics, proxyOf(physics, cast->shape), cast->proxy);
        // A callback that moves the body has the last word.
        if (!isAt(body, cast->stop)) return false;
        if (bears(physics->space, cast))
            return cast->travel.turn != 0 || !cpveql(cast->travel.move, cpvzero);
        if (isSpent(physics, cast->shape, callbacks)) return false;
    }
    place(physics, body, end, transform);
    return false;
}

static void sweepBody(cpxPhysics *physics, cpxSweep sweep) {
    cpBody *body = sweep.body;
    // Nothing moves a frozen body.
    if (cpxScaleInStep(&physics->slow, body) == 0) return;
    // One that a position function or a callback has put elsewhere has been teleported.
    if (!cpveql(body->p, cpvadd(sweep.from, sweep.move))) return;
    sweep.turn = body->a - sweep.angle;
    const bool hasKinematics = physics->continuous.kinematics.count > 0;
    if (!putBackAtHit(physics, &sweep, hasKinematics ? CPX_SIDE_AWAKE : CPX_SIDE_RESTING)) return;
    // It must not be carried through a wall. But a sleeper's contacts with walls are asleep too.
    if (body->sleeping.root) return;
    sweep.move = cpvsub(body->p, sweep.from);
    sweep.turn = body->a - sweep.angle;
    putBackAtHit(physics, &sweep, CPX_SIDE_RESTING);
}

bool cpxIsShapeFast(const cpShape *shape, cpVect move, cpFloat turn) {
    const cpxRadii radii = cpxRadiiOf(shape);
    return cpvlength(move) + cpfabs(turn) * radii.arm > radii.inner * 0.75F;
}

void cpxListSunkBodies(cpxPhysics *physics, int count) {
    const cpSpace *space = physics->space;
    for (int i = 0; i < count; i++) {
        const cpArbiter *arbiter = space->arbiters->arr[i];
        const cpShape *shape = cpxIsDynamic(arbiter->body_a) ? arbiter->a : arbiter->b;
        cpBody *body = shape->body;
        const cpFloat depth = cpxDepthOf(arbiter);
        if (depth <= space->collisionSlop || !(depth > cpxRadiiOf(shape).inner / 4) ||
            !cpxIsDynamic(body) || body->space != space)
            continue;
        const cpxSweep sweep = {body, body->p, cpxGetNextMove(body, space->curr_dt),
                                .angle = body->a, .isSunk = true};
        physics->isOutOfMemory |= !CPX_PUSH(physics->continuous.sweeps, sweep);
    }
}

/// A fast kinematic shape may pass through slow bodies, so those in its way are swept too, as if
/// they stood still. Until the sweeps end, its box in the broadphase covers its whole move.
static void widenIfFast(cpxPhysics *physics, const cpShape *shape) {
    cpxContinuous *continuous = &physics->continuous;
    cpxBroadphase *phase = physics->phase;
    const uint32_t index = proxyOf(physics, shape);
    cpxTravel travel;
    cpVect run[2];
    getTravel(physics, &phase->proxies.items[index], &travel, run);
    const cpxRadii radii = cpxRadiiOf(shape);
    const cpFloat arm = cpvdist(travel.pivot, shape->body->p) + radii.arm;
    if (!(cpvlength(travel.move) + cpfabs(travel.turn) * arm > radii.inner)) return;
    if (!CPX_PUSH(continuous->widened, index)) {
        physics->isOutOfMemory = true;
        return;
    }
    const cpBB box = phase->bounds.items[index] =
        sweptBox(shape->bb, travel.move, travel.turn, arm);
    for (cpxSide side = CPX_SIDE_AWAKE; side < CPX_SIDE_COUNT; side++) {
        const size_t count = findProxies(phase, side, box);
        for (size_t i = 0; i < count; i++) {
            cpBody *body = phase->proxies.items[phase->found.items[i]].shape->body;
            if (cpxIsDynamic(body) && body->space == physics->space &&
                !CPX_PUSH(continuous->sweeps, (cpxSweep){body, body->p, .angle = body->a}))
                physics->isOutOfMemory = true;
        }
    }
}

void cpxStopTunnelling(cpxPhysics *physics) {
    cpxContinuous *continuous = &physics->continuous;
    cpxBroadphase *phase = physics->phase;
    cpxBroadphaseFit(phase);
    for (size_t i = 0; i < continuous->kinematics.count; i++) {
        CP_BODY_FOREACH_SHAPE(continuous->kinematics.items[i], shape) {
            if (shape->space == physics->space) widenIfFast(physics, shape);
        }
    }
    phase->isLoose = continuous->widened.count > 0;
    cpxBroadphaseFit(phase);

    // By the id of each body's first shape. Where a body is listed twice, the first has its move.
    cpxKeyedArray *order = &continuous->sweepOrder;
    for (size_t i = 0; i < continuous->sweeps.count; i++) {
        cpxSweep *sweep = &continuous->sweeps.items[i];
        if (!cpxKeyedPush(order, (cpxKeyed){(uint32_t)sweep->body->shapeList->hashid, {sweep}}))
            physics->isOutOfMemory = true;
    }
    if (order->count > 1) cpxSort(order->items, order->count);
    for (size_t i = 0; i < order->count; i++) {
        if (i == 0 || order->items[i].key != order->items[i - 1].key)
            sweepBody(physics, *(const cpxSweep *)order->items[i].as.item);
    }

    for (size_t i = 0; i < continuous->widened.count; i++)
        cpxBroadphaseUpdate(phase, continuous->widened.items[i]);
    cpxPairsChainWaiting(&physics->pairs);
    continuous->sweeps.count = continuous->kinematics.count = continuous->widened.count = 0;
    order->count = 0;
}
