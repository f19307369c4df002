// Finding the game's collision handlers for a pair.
#include "physics.h"

static cpBool allow(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpTrue;
}

static void pass(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
}

/// Never written, like Chipmunk's own, which is private.
cpCollisionHandler cpxNoHandler = {
    CP_WILDCARD_COLLISION_TYPE, CP_WILDCARD_COLLISION_TYPE, allow, allow, pass, pass, NULL};

cpCollisionHandler *cpxFindHandler(const cpSpace *space, cpCollisionType a, cpCollisionType b,
                                   cpCollisionHandler *otherwise) {
    const cpHashSet *set = space->collisionHandlers;
    for (const cpxBin *bin = set->table[CP_HASH_PAIR(a, b) % set->size]; bin; bin = bin->next) {
        cpCollisionHandler *handler = bin->element;
        if ((handler->typeA == a && handler->typeB == b) ||
            (handler->typeA == b && handler->typeB == a))
            return handler;
    }
    return otherwise;
}

// The wildcards are set even if the space has none, as the game may install one and then seek back.
static cpxHandlerMemo lookUp(cpSpace *space, cpCollisionType a, cpCollisionType b) {
    cpCollisionHandler *pair = cpxFindHandler(space, a, b, &space->defaultHandler);
    const bool swapped = pair->typeA != a && pair->typeA != CP_WILDCARD_COLLISION_TYPE;
    return (cpxHandlerMemo){
        {a, b},
        pair,
        cpxFindHandler(space, swapped ? b : a, CP_WILDCARD_COLLISION_TYPE, &cpxNoHandler),
        cpxFindHandler(space, swapped ? a : b, CP_WILDCARD_COLLISION_TYPE, &cpxNoHandler),
        space->collisionHandlers->entries,
        swapped};
}

void cpxFindHandlers(cpxPhysics *physics, cpArbiter *arbiter) {
    const cpCollisionType a = arbiter->a->type, b = arbiter->b->type;
    const uint32_t mixed = ((uint32_t)(uintptr_t)a * 5 + (uint32_t)(uintptr_t)b) * 0x9E3779B1U;
    cpxHandlerMemo *memo = &physics->memos[(mixed >> 24) % CPX_HANDLER_MEMOS];
    if (!memo->pair || memo->types[0] != a || memo->types[1] != b ||
        memo->handlerCount != physics->space->collisionHandlers->entries)
        *memo = lookUp(physics->space, a, b);
    arbiter->handler = memo->pair;
    arbiter->handlerA = memo->a;
    arbiter->handlerB = memo->b;
    arbiter->swapped = memo->swapped;
}
