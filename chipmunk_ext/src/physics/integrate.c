// Moving and accelerating the awake bodies. One with Chipmunk's own update functions has the same
// sums done here, which saves two calls, and an overflow does not abort the game.
#include "physics.h"

void cpxTwinUpdateVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, gravity, damping, dt);
}

void cpxTwinUpdatePosition(cpBody *body, cpFloat dt) {
    cpBodyUpdatePosition(body, dt);
}

static inline void move(cpBody *body, cpFloat dt) {
    body->p = cpvadd(body->p, cpvmult(cpvadd(body->v, body->v_bias), dt));
    const cpFloat turn = (body->w + body->w_bias) * dt;
    body->a += turn;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    const cpVect heading =
        turn == 0 ? cpv(body->transform.a, body->transform.b) : cpvforangle(body->a);
    const cpVect origin = cpvsub(body->p, cpvrotate(body->cog, heading));
    body->transform =
        cpTransformNew(heading.x, heading.y, -heading.y, heading.x, origin.x, origin.y);
}

void cpxMoveBodies(const cpxPhysics *physics, cpFloat dt) {
    const cpArray *bodies = physics->space->dynamicBodies;
    for (int i = 0; i < bodies->num; i++) {
        cpBody *body = bodies->arr[i];
        if (cpxHasStockPosition(&physics->chipmunk, body)) {
            move(body, dt);
        } else {
            body->position_func(body, dt);
        }
    }
}

bool cpxAccelerateBodies(const cpxPhysics *physics, cpFloat dt) {
    const cpSpace *space = physics->space;
    const cpVect gravity = space->gravity;
    const cpFloat damping = cpfpow(space->damping, dt);
    bool ranGameCode = false;
    for (int i = 0; i < space->dynamicBodies->num; i++) {
        cpBody *body = space->dynamicBodies->arr[i];
        const bool isStock = cpxHasStockVelocity(&physics->chipmunk, body);
        ranGameCode |= !isStock || !cpxHasStockPosition(&physics->chipmunk, body);
        // Chipmunk tells the game about a body that it forgot to give a mass.
        if (!isStock || !(body->m > 0 && body->i > 0)) {
            body->velocity_func(body, gravity, damping, dt);
        } else if (cpxIsDynamic(body)) {
            const cpVect acceleration = cpvadd(gravity, cpvmult(body->f, body->m_inv));
            body->v = cpvadd(cpvmult(body->v, damping), cpvmult(acceleration, dt));
            body->w = body->w * damping + body->t * body->i_inv * dt;
            body->f = cpvzero;
            body->t = 0;
        }
    }
    return ranGameCode;
}
