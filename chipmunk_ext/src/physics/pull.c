// Pulls in the solver: the grip by which a recalled body is held to its trail.
#include "physics.h"

static bool isActive(const cpxPull *pull) {
    return pull->maxImpulse > 0 && !pull->body->sleeping.root;
}

static void pushBody(cpBody *body, cpVect impulse, cpFloat twist) {
    body->v = cpvadd(body->v, cpvmult(impulse, body->m_inv));
    body->w += twist * body->i_inv;
}

static void iterate(cpxPull *pull) {
    cpBody *body = pull->body;
    if (body->m_inv == 0) return;
    const cpVect before = pull->impulse;
    const cpFloat twistBefore = pull->twist;
    const cpVect wanted = cpvmult(cpvsub(pull->velocity, body->v), 1 / body->m_inv);
    pull->impulse = cpvclamp(cpvadd(before, wanted), pull->maxImpulse);
    if (body->i_inv > 0)
        pull->twist = cpfclamp(twistBefore + (pull->spin - body->w) / body->i_inv, -pull->maxTwist,
                               pull->maxTwist);
    pushBody(body, cpvsub(pull->impulse, before), pull->twist - twistBefore);
}

void cpxPullOnce(const cpxPull *pull) {
    cpxPull copy = *pull;
    iterate(&copy);
}

void cpxPullsPrepare(const cpxPulls *pulls, cpFloat dt) {
    for (size_t i = 0; i < pulls->count; i++) {
        cpxPull *pull = &pulls->items[i];
        const cpBody *body = pull->body;
        pull->weightless = cpvadd(body->v, cpvmult(body->f, body->m_inv * dt));
    }
}

void cpxPullsWarmStart(const cpxPulls *pulls, cpFloat dtRatio) {
    for (size_t i = 0; i < pulls->count; i++) {
        cpxPull *pull = &pulls->items[i];
        if (!isActive(pull)) continue;
        pull->body->v = pull->weightless;
        pull->impulse = cpvclamp(cpvmult(pull->impulse, dtRatio), pull->maxImpulse);
        pull->twist = cpfclamp(pull->twist * dtRatio, -pull->maxTwist, pull->maxTwist);
        pushBody(pull->body, pull->impulse, pull->twist);
    }
}

void cpxPullsIterate(const cpxPulls *pulls) {
    for (size_t i = 0; i < pulls->count; i++) {
        if (isActive(&pulls->items[i])) iterate(&pulls->items[i]);
    }
}
