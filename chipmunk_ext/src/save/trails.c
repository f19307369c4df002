// In a save: bodies' trails with their recalls, and what ghosts have yet to follow.
#include "../world/trails.h"
#include "loading.h"

enum { POSE_FLOATS = 3 };

typedef struct TrailRow {
    cpxTrailState state;
    cpxFloats poses;
} TrailRow;

static const char *const trailKindWords[] = {
    [CPX_TRAIL_BEHIND] = "behind", [CPX_TRAIL_OF_GHOST] = "ghost", NULL};

#define ROW TrailRow
static const cpxColumn trailColumns[] = {
    CPX_UNSIGNED("body", state.body, CPX_ID),
    CPX_CHOICE("type", state.kind, trailKindWords),
    CPX_UNSIGNED("frames", state.limit, 1, CPX_LONGEST_TRAIL),
    CPX_FLOAT_LIST("poses", poses, CPX_FINITE),
    CPX_DOUBLES("recallSpeed", state.recall.speed, 0, CPX_LONGEST_TRAIL),
    CPX_DOUBLES("recallForce", state.recall.maxForce, CPX_AMOUNT_OR_INFINITY),
    CPX_DOUBLES("recallAgo", state.recall.ago, 0, CPX_LONGEST_TRAIL),
    CPX_DOUBLES("recallImpulse", state.recall.impulse, CPX_FINITE),
    CPX_UNSIGNED("recallBegun", state.recall.hasBegun, CPX_FLAG),
};
static const cpxSchema trailSchema = CPX_SCHEMA("trail", 2, trailColumns);
#undef ROW

static void listPose(cpxPose pose, void *context) {
    cpxSaving *saving = context;
    CPX_APPEND(saving->floats, pose.position.x);
    CPX_APPEND(saving->floats, pose.position.y);
    CPX_APPEND(saving->floats, pose.angle);
}

void cpxSaveTrails(cpxTrails *trails, cpxSaving *saving) {
    const cpxKeyedArray *all = cpxTrailsInOrder(trails);
    cpxBeginTable(&saving->writer, &trailSchema);
    for (size_t i = 0; i < all->count; i++) {
        const cpxTrail *trail = all->items[i].as.item;
        saving->floats.count = 0;
        if (!CPX_RESERVE(saving->floats, (size_t)POSE_FLOATS * trail->state.count + 1)) {
            cpxRowsOutOfMemory(&saving->writer.rows);
            break;
        }
        cpxTrailEachPose(trail, listPose, saving);
        cpxPutRow(&saving->writer,
                  &(TrailRow){trail->state, {saving->floats.items, saving->floats.count}});
    }
    cpxEndTable(&saving->writer);
}

static const char *faultOfTrail(const cpxTrails *trails, const TrailRow *row) {
    const cpxTrailState *state = &row->state;
    if (row->poses.count % POSE_FLOATS || row->poses.count / POSE_FLOATS > state->limit)
        return "its poses do not fit its length";
    if (state->kind == CPX_TRAIL_OF_GHOST && state->recall.maxForce > 0)
        return "a ghost cannot be recalled";
    if (!trails->arriving.count) return NULL;
    const cpxTrailState *last = &trails->arriving.items[trails->arriving.count - 1]->state;
    const bool isAfter =
        state->body != last->body ? state->body > last->body : state->kind > last->kind;
    return isAfter ? NULL : "it is out of order, or its body has another";
}

/// False if memory ran out.
static bool prepare(cpxTrails *trails, const TrailRow *row) {
    const cpxTrailState *state = &row->state;
    cpxTrail *trail = cpxTrailNew(trails, state->body, (cpxTrailKind)state->kind, state->limit);
    if (!trail) return false;
    trail->state.recall = state->recall;
    for (size_t i = 0; i < row->poses.count; i += POSE_FLOATS) {
        const cpFloat *pose = &row->poses.items[i];
        if (!cpxTrailPush(trail, (cpxPose){{pose[0], pose[1]}, pose[2]})) return false;
    }
    return CPX_PUSH(trails->arriving, trail);
}

void cpxPrepareTrails(cpxTrails *trails, cpxLoading *loading) {
    cpxReader *reader = &loading->reader;
    trails->arriving.count = 0;
    cpxBeginReading(reader, &trailSchema);
    for (TrailRow row; cpxTakeRow(reader, &row);) {
        const char *fault = faultOfTrail(trails, &row);
        if (fault) {
            cpxRefuseRow(&reader->rows, &row, "%s", fault);
        } else if (!prepare(trails, &row)) {
            cpxRowsOutOfMemory(&reader->rows);
        }
    }
}

void cpxLoadTrails(cpxTrails *trails) {
    while (trails->inPlay.count) cpxTrailEnd(trails->inPlay.items[trails->inPlay.count - 1]);
    for (size_t i = 0; i < trails->arriving.count; i++) cpxTrailEnter(trails->arriving.items[i]);
}
