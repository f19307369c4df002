// Immunity: its public calls, and carrying timers, memory, trails and moves over a seek.
#include "immunity.h"

#include "../base/assert.h"
#include "../base/bytes.h"
#include "local_time.h"
#include "moves.h"
#include "timers.h"
#include "trails.h"

#include <chipmunk_ext/time_control.h>

typedef struct TimerCopy {
    cpxTimerRecord *record;
    cpxTimerState state;
    bool isLive;
} TimerCopy;

typedef struct BlockCopy {
    cpxEntry *entry;
    size_t offset;
} BlockCopy;

typedef struct TrailCopy {
    cpxTrail *trail;
    cpxTrailState state;
    const cpxTracked *body;
} TrailCopy;

typedef struct PageCopy {
    cpxTrailPage *page;
    cpxPageState state;
} PageCopy;

typedef struct MoveCopy {
    const cpxTracked *body;
    cpxPose pose;
} MoveCopy;

/// Each copy holds its entry.
struct cpxImmunity {
    cpxImmuneBodies *bodies;
    CPX_ARRAY(TimerCopy) timers;
    CPX_ARRAY(BlockCopy) blocks;
    cpxBytes memory;
    CPX_ARRAY(TrailCopy) trails;
    CPX_ARRAY(PageCopy) pages;
    CPX_ARRAY(MoveCopy) moves;
    CPX_ARRAY(cpxLocalState) localTimes; ///< The scales, zones and clocks of what is immune.
    cpxFrame frame;                      ///< At which the copies were made.
    uint64_t mostTimerId;
};

bool cpxAddImmunity(cpxWorld *world) {
    if (!world->immunity) world->immunity = cpxAllocate(1, sizeof *world->immunity);
    cpxImmunity *immunity = world->immunity;
    if (immunity && !immunity->bodies) immunity->bodies = cpxImmuneBodiesNew(world->tracker);
    return immunity && immunity->bodies;
}

void cpxImmunityFree(cpxImmunity *immunity) {
    if (!immunity) return;
    cpxImmuneBodiesFree(immunity->bodies);
    void *const arrays[] = {immunity->timers.items,    immunity->blocks.items,
                            immunity->memory.items,    immunity->trails.items,
                            immunity->pages.items,     immunity->moves.items,
                            immunity->localTimes.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(immunity);
}

cpxImmuneBodies *cpxImmuneBodiesOf(const cpxWorld *world) {
    CPX_ASSERT(world->immunity && world->immunity->bodies);
    return world->immunity->bodies;
}

static bool copyEntry(cpxImmunity *immunity, cpxEntry *entry) {
    cpxTimerRecord *record = cpxTimerOfEntry(entry);
    if (record) {
        const TimerCopy copy = {record, record->state, entry->place == CPX_PLACE_IN_PLAY};
        if (!CPX_PUSH(immunity->timers, copy)) return false;
    } else if (entry->klass->rawSize && entry->object) {
        const BlockCopy copy = {entry, immunity->memory.count};
        if (!cpxLedgerCapture(entry, &immunity->memory) || !CPX_PUSH(immunity->blocks, copy))
            return false;
    } else {
        return true;
    }
    cpxLedgerHold(entry, CPX_PLACE_NONE);
    return true;
}

static bool isOfImmune(const cpxWorld *world, const cpxLocalState *state) {
    if (state->kind == CPX_LOCAL_CLOCK) {
        const cpxTimerRecord *timer = cpxMapGet(&world->timers->byId, state->id / CPX_ID_SERIES);
        return timer && timer->entry.immuneSlot;
    }
    cpxObject found;
    if (!cpxTrackerFindId(world->tracker, state->id, &found) || !found.kind) return false;
    const cpxTracked *body =
        cpxTrackerFind(world->tracker, found.shape ? cpShapeGetBody(found.shape) : found.body);
    return body && body->entry.immuneSlot;
}

static bool copyLocalTimes(cpxWorld *world) {
    for (cpxLocalKind kind = CPX_LOCAL_BODY; kind < CPX_LOCAL_KINDS; kind++) {
        const cpxLocalRecords *live = &world->localTime->live[kind];
        for (size_t i = 0; i < live->count; i++) {
            const cpxLocalState *state = &live->items[i]->state;
            if (isOfImmune(world, state) && !CPX_PUSH(world->immunity->localTimes, *state))
                return false;
        }
    }
    return true;
}

static bool putBackLocalTimes(cpxWorld *world) {
    cpxLocalTime *local = world->localTime;
    for (cpxLocalKind kind = CPX_LOCAL_BODY; kind < CPX_LOCAL_KINDS; kind++) {
        for (size_t i = local->live[kind].count; i-- > 0;) {
            const cpxLocalState *state = &local->live[kind].items[i]->state;
            if (isOfImmune(world, state))
                cpxLocalTimeStore(local,
                                  &(cpxLocalState){state->id, kind, .scale = 1, .applied = 1});
        }
    }
    bool succeeded = true;
    for (size_t i = 0; i < world->immunity->localTimes.count; i++)
        succeeded &= cpxLocalTimeStore(local, &world->immunity->localTimes.items[i]);
    return succeeded;
}

// A body's paths: its trail, with any recall, its trail as a ghost, and the move that it is to
// make.

static bool copyPage(cpxImmunity *immunity, cpxTrailPage *page) {
    if (!CPX_PUSH(immunity->pages, (PageCopy){page, page->state})) return false;
    cpxLedgerHold(&page->entry, CPX_PLACE_NONE);
    return true;
}

static bool copyTrail(cpxWorld *world, const cpxTracked *body, cpxTrailKind kind) {
    cpxImmunity *immunity = world->immunity;
    cpxTrail *trail = cpxFindTrail(world->trails, body->id, kind);
    if (!trail) return true;
    if (!CPX_PUSH(immunity->trails, (TrailCopy){trail, trail->state, body})) return false;
    cpxLedgerHold(&trail->entry, CPX_PLACE_NONE);
    for (cpxTrailPage *page = trail->state.oldest; page; page = page->state.newer) {
        if (!copyPage(immunity, page)) return false;
    }
    return !trail->state.spare || copyPage(immunity, trail->state.spare);
}

static bool copyPaths(cpxWorld *world, const cpxTracked *body) {
    if (!body || !body->id) return true;
    const cpxMove *move = cpxMapGet(&world->moves->byBody, body->id);
    if (move) {
        const cpxPose pose = {cpv((cpFloat)move->x, (cpFloat)move->y), (cpFloat)move->angle};
        if (!CPX_PUSH(world->immunity->moves, (MoveCopy){body, pose})) return false;
    }
    return copyTrail(world, body, CPX_TRAIL_BEHIND) && copyTrail(world, body, CPX_TRAIL_OF_GHOST);
}

static void endRestoredPaths(cpxWorld *world) {
    const cpxEntries *marked = &world->ledger.immune;
    for (size_t i = 0; i < marked->count; i++) {
        const cpxTracked *body = cpxAsTracked(marked->items[i]);
        if (!body || !body->id) continue;
        cpxMovesCancel(world->moves, body->id);
        for (cpxTrailKind kind = CPX_TRAIL_BEHIND; kind <= CPX_TRAIL_OF_GHOST; kind++) {
            cpxTrail *trail = cpxFindTrail(world->trails, body->id, kind);
            if (trail) cpxTrailEnd(trail);
        }
    }
    // Its body may have had to take another id.
    for (size_t i = 0; i < world->immunity->trails.count; i++) {
        cpxTrail *trail = world->immunity->trails.items[i].trail;
        if (trail->entry.place == CPX_PLACE_IN_PLAY) cpxTrailEnd(trail);
    }
}

static bool putBackPaths(cpxWorld *world) {
    const cpxImmunity *immunity = world->immunity;
    endRestoredPaths(world);
    for (size_t i = 0; i < immunity->pages.count; i++)
        immunity->pages.items[i].page->state = immunity->pages.items[i].state;
    for (size_t i = 0; i < immunity->trails.count; i++) {
        const TrailCopy *copy = &immunity->trails.items[i];
        copy->trail->state = copy->state;
        copy->trail->state.body = copy->body->id;
        cpxTrailEnter(copy->trail);
    }
    bool succeeded = true;
    for (size_t i = 0; i < immunity->moves.count; i++) {
        const MoveCopy *copy = &immunity->moves.items[i];
        succeeded &= cpxMovesAdd(world->moves, copy->body->id, copy->pose);
    }
    return succeeded;
}

bool cpxCopyImmune(cpxWorld *world, cpxFollowing following) {
    cpxImmunity *immunity = world->immunity;
    const cpxEntries *marked = &world->ledger.immune;
    immunity->frame = world->frame;
    cpxImmunityNoteIds(world);
    bool succeeded = cpxCopyImmuneBodies(immunity->bodies, following) && copyLocalTimes(world);
    for (size_t i = 0; succeeded && i < marked->count; i++)
        succeeded = copyEntry(immunity, marked->items[i]) &&
                    copyPaths(world, cpxAsTracked(marked->items[i]));
    if (!succeeded) cpxDropImmune(world);
    return succeeded;
}

void cpxDropImmune(cpxWorld *world) {
    cpxImmunity *immunity = world->immunity;
    cpxDropImmuneCopies(immunity->bodies);
    for (size_t i = 0; i < immunity->timers.count; i++)
        cpxLedgerDrop(&world->ledger, &immunity->timers.items[i].record->entry, CPX_PLACE_NONE);
    for (size_t i = 0; i < immunity->blocks.count; i++)
        cpxLedgerDrop(&world->ledger, immunity->blocks.items[i].entry, CPX_PLACE_NONE);
    for (size_t i = 0; i < immunity->trails.count; i++)
        cpxLedgerDrop(&world->ledger, &immunity->trails.items[i].trail->entry, CPX_PLACE_NONE);
    for (size_t i = 0; i < immunity->pages.count; i++)
        cpxLedgerDrop(&world->ledger, &immunity->pages.items[i].page->entry, CPX_PLACE_NONE);
    immunity->trails.count = immunity->pages.count = immunity->moves.count = 0;
    immunity->timers.count = immunity->blocks.count = immunity->memory.count = 0;
    immunity->localTimes.count = 0;
}

/// A timer's times are on the world's clock, so they move with it. A stopped one has none.
static cpxTimerState shifted(cpxTimerState state, cpxFrame frames) {
    if (!state.isRunning && !state.origin && !state.since) return state;
    state.origin += frames * CPX_TICKS_PER_STEP;
    state.since += frames * CPX_TICKS_PER_STEP;
    return state;
}

static void putBackTimer(cpxWorld *world, const TimerCopy *copy) {
    cpxTimers *timers = world->timers;
    cpxTimerRecord *record = copy->record;
    if (record->entry.place == CPX_PLACE_IN_PLAY) cpxTimersRemove(record);
    if (!copy->isLive) return;
    // One that was made after a seek, and marked then, may have the handle of a later frame's.
    cpxTimerRecord *rival = cpxMapGet(&timers->byId, copy->state.id);
    if (rival) cpxTimersRemove(rival);
    record->state = shifted(copy->state, world->frame - world->immunity->frame);
    cpxTimerEnter(record);
    if (timers->lastId < record->state.id) timers->lastId = record->state.id;
    cpxLedgerMarkDirty(&world->ledger, &timers->counterEntry);
}

bool cpxPutBackImmune(cpxWorld *world) {
    const cpxImmunity *immunity = world->immunity;
    cpxLedger *ledger = &world->ledger;
    for (size_t i = 0; i < immunity->blocks.count; i++) {
        const BlockCopy *copy = &immunity->blocks.items[i];
        if (copy->entry->object)
            memcpy(copy->entry->object, immunity->memory.items + copy->offset,
                   copy->entry->klass->rawSize(copy->entry));
    }
    for (size_t i = 0; i < immunity->timers.count; i++)
        putBackTimer(world, &immunity->timers.items[i]);

    // The game is to hear of what has left or returned in all, and so of nothing that is immune.
    for (size_t i = 0; i < ledger->targets.count; i++)
        ledger->targets.items[i].entry->isTarget = true;
    bool succeeded = cpxPutBackImmuneBodies(immunity->bodies);
    succeeded &= putBackLocalTimes(world);
    succeeded &= putBackPaths(world);
    for (size_t i = 0; i < ledger->targets.count; i++) {
        cpxTarget *target = &ledger->targets.items[i];
        target->place = (cpxPlace)target->entry->place;
        target->entry->isTarget = false;
    }
    cpxDropImmune(world);
    world->carries.state++;
    cpxLedgerMarkDirty(ledger, &world->carries.entry);
    world->breakCount++;
    cpxValidate(world->tracker, CPX_VALIDATE_RECORDS);
    return succeeded;
}

void cpxImmunityNoteIds(cpxWorld *world) {
    cpxImmunity *immunity = world->immunity;
    cpxNoteUsedIds(immunity->bodies);
    if (immunity->mostTimerId < world->timers->lastId)
        immunity->mostTimerId = world->timers->lastId;
}

void cpxImmunitySkipIds(cpxWorld *world) {
    cpxImmunityNoteIds(world);
    cpxSkipUsedIds(world->immunity->bodies);
    world->timers->lastId = world->immunity->mostTimerId;
    cpxLedgerMarkDirty(&world->ledger, &world->timers->counterEntry);
}

void cpxAgeImmuneTimers(cpxWorld *world) {
    const cpxEntries *marked = &world->ledger.immune;
    for (size_t i = 0; i < marked->count; i++) {
        cpxTimerRecord *record = cpxTimerOfEntry(marked->items[i]);
        if (record && record->entry.place == CPX_PLACE_IN_PLAY && record->state.isRunning)
            cpxTimerChange(record, shifted(record->state, -1));
    }
}

void cpxRunImmuneFunc(cpxWorld *world) {
    const cpxStepHook hook = world->immuneFunc;
    if (!hook.func) return;
    const cpxBodySerials bodies = cpxGetBodySerials(world->tracker);
    uint64_t timer = world->timers->lastId;
    cpxTrackerExpectEdits(world->tracker);
    hook.func(world, hook.data);
    // A session never winds, and its rollbacks must put everything back.
    if (world->session) return;
    bool succeeded = cpxMarkBodiesSince(world->tracker, bodies);
    while (timer++ < world->timers->lastId) {
        cpxTimerRecord *record = cpxMapGet(&world->timers->byId, timer);
        if (record) succeeded &= cpxLedgerSetImmune(&world->ledger, &record->entry, true);
    }
    if (!succeeded) cpxNoteLostMark(world->tracker);
}

static cpxStatus findBody(cpxWorld *world, cpBody *body, cpxEntry **entry, const char *caller) {
    if (cpxRefuseNull(body, "the object's body", caller)) return CPX_ERROR_ARGUMENT;
    const cpSpace *space = cpBodyGetSpace(body);
    const cpxTracked *known = cpxTrackerFind(world->tracker, body);
    if (space ? space != world->space : !known || !(known->isOwned || known->wasAdded))
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "the body is not in this world; add it first");
    if (body == cpSpaceGetStaticBody(world->space) || (known && known->isPart))
        return cpxFail(
            CPX_ERROR_ARGUMENT, caller,
            "the body is the space's own or a belt's, and always rewinds; give the shapes "
            "a body of their own");
    cpxTracked *tracked = cpxTrackerTrack(world->tracker, CPX_OBJECT_BODY, body);
    if (!tracked) return cpxFailMemory(caller);
    *entry = &tracked->entry;
    return CPX_OK;
}

static cpxStatus findEntry(cpxWorld *world, cpxObject object, cpxEntry **entry,
                           const char *caller) {
    if (object.kind == CPX_OBJECT_BODY) return findBody(world, object.body, entry, caller);
    if (object.kind != CPX_OBJECT_TIMER)
        return cpxFail(
            CPX_ERROR_ARGUMENT, caller,
            "only a body or a timer can be immune; for a shape or a joint, pass its body");
    cpxTimerRecord *record = cpxMapGet(&world->timers->byId, object.timer.id);
    if (!record)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the handle has expired or never was a timer; make a new one");
    *entry = &record->entry;
    return CPX_OK;
}

cpxStatus cpxWorldSetImmune(cpxWorld *world, cpxObject object, cpBool immune) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__) || (immune && cpxRefuseInSession(world, __func__)))
        return CPX_ERROR_STATE;
    cpxEntry *entry = NULL;
    const cpxStatus status = findEntry(world, object, &entry, __func__);
    if (status != CPX_OK) return status;
    return cpxAddImmunity(world) && cpxLedgerSetImmune(&world->ledger, entry, immune)
               ? CPX_OK
               : cpxFailMemory(__func__);
}

cpxStatus cpxWorldAddImmuneState(cpxWorld *world, void *memory, size_t size) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(memory)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    cpxLedger *ledger = &world->ledger;
    if (!cpxAddImmunity(world) || !CPX_RESERVE(ledger->immune, ledger->immune.count + 1))
        return cpxFailMemory(__func__);
    cpxEntry *entry = NULL;
    const cpxStatus status = cpxAddStateBlock(world, memory, size, &entry, __func__);
    if (status == CPX_OK) cpxLedgerSetImmune(ledger, entry, true);
    return status;
}

cpxStatus cpxWorldSetImmuneFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    if (!cpxAddImmunity(world)) return cpxFailMemory(__func__);
    world->immuneFunc = (cpxStepHook){func, data};
    cpxSetupNote(world->setup, &world->immuneFunc, world->isStepping);
    return CPX_OK;
}
