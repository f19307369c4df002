// Hiding a rollback's correction: a body is drawn where it was, and glides to where it is.
#include "../track/strides.h"
#include "session.h"

/// NULL unless the entry is of a body in the space.
static cpBody *bodyOf(cpxEntry *entry) {
    const cpxTracked *tracked = cpxAsTracked(entry);
    return tracked && tracked->kind == CPX_OBJECT_BODY && !tracked->isPart && !tracked->isMissing &&
                   entry->place == CPX_PLACE_IN_PLAY
               ? entry->object
               : NULL;
}

static cpxPose plainPose(const cpxWorld *world, const cpBody *body) {
    return cpxPoseBefore(world->tracker, body, (cpFloat)cpxClockUnshown(world));
}

static cpxPose addGlide(const cpxSession *session, const cpxGlide *glide, cpxPose pose) {
    if (glide->endsAt <= session->now) return pose;
    const cpFloat share = (cpFloat)((glide->endsAt - session->now) / glide->seconds);
    return (cpxPose){cpvadd(pose.position, cpvmult(glide->offset.position, share)),
                     pose.angle + glide->offset.angle * share};
}

void cpxSmoothingBegin(cpxSession *session) {
    const cpxWorld *world = session->world;
    const cpxEntries *entries = &world->ledger.entries;
    if (world->clock.smoothing == 0 || !CPX_RESERVE(session->glides, entries->count)) {
        session->glides.count = 0;
        return;
    }
    while (session->glides.count < entries->count) CPX_APPEND(session->glides, (cpxGlide){0});
    for (size_t i = 0; i < entries->count; i++) {
        const cpBody *body = bodyOf(entries->items[i]);
        cpxGlide *glide = &session->glides.items[i];
        const uint64_t id = body ? cpxAsTracked(entries->items[i])->id : 0;
        if (glide->body != body || glide->id != id) *glide = (cpxGlide){body, .id = id};
        if (body) glide->before = plainPose(world, body);
    }
}

void cpxSmoothingEnd(cpxSession *session) {
    const cpxWorld *world = session->world;
    const double seconds = world->clock.smoothing;
    for (size_t i = 0; i < session->glides.count && i < world->ledger.entries.count; i++) {
        cpxEntry *entry = world->ledger.entries.items[i];
        const cpBody *body = bodyOf(entry);
        cpxGlide *glide = &session->glides.items[i];
        if (!body || glide->body != body || glide->id != cpxAsTracked(entry)->id) continue;
        const cpxPose now = plainPose(world, body);
        if (cpveql(now.position, glide->before.position) && now.angle == glide->before.angle)
            continue;
        const cpxPose drawn = addGlide(session, glide, glide->before);
        glide->offset = (cpxPose){cpvsub(drawn.position, now.position), drawn.angle - now.angle};
        glide->seconds = seconds;
        glide->endsAt = session->now + seconds;
    }
}

cpxPose cpxSmoothPose(const cpxSession *session, const cpBody *body, cpxPose pose) {
    const cpxWorld *world = session->world;
    if (!session->glides.count || world->clock.smoothing == 0) return pose;
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    if (!tracked || tracked->entry.id >= session->glides.count) return pose;
    const cpxGlide *glide = &session->glides.items[tracked->entry.id];
    return glide->body == body && glide->id == tracked->id ? addGlide(session, glide, pose) : pose;
}

cpxStatus cpxWorldSetSmoothing(cpxWorld *world, double seconds) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseBadAmount(seconds, "seconds", __func__))
        return CPX_ERROR_ARGUMENT;
    world->clock.smoothing = seconds;
    return CPX_OK;
}
