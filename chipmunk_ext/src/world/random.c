#include "../base/error.h"
#include "world.h"

#include <chipmunk_ext/tick.h>

static bool digestGenerator(cpxFeature *feature, cpxDigest *digest) {
    digest->add(digest, (cpxObject){0}, ((const cpxGenerator *)feature)->state);
    return true;
}

static const cpxFeatureClass generatorClass = {.digest = digestGenerator};

bool cpxGeneratorInit(cpxWorld *world) {
    cpxGenerator *generator = &world->generator;
    cpxWorldAddFeature(world, &generator->feature, &generatorClass);
    return cpxWorldKeepPlain(world, &generator->entry, &generator->state, &generator->image,
                             sizeof generator->state);
}

/// A world's last callbacks may come after its ledger has let go of the entry.
static uint64_t *editState(cpxWorld *world) {
    if (!world->isClosing) cpxLedgerTouch(&world->ledger, &world->generator.entry);
    return &world->generator.state;
}

uint32_t cpxWorldRandom(cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : cpxNextRandom(editState(world));
}

cpxStatus cpxWorldSetSeed(cpxWorld *world, uint64_t seed) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    *editState(world) = seed;
    return CPX_OK;
}
