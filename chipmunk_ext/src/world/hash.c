#include "../base/error.h"
#include "world.h"

typedef struct Hasher {
    cpxDigest digest;
    uint64_t hash;
} Hasher;

static void addToHash(cpxDigest *digest, cpxObject object, uint64_t hash) {
    (void)object;
    Hasher *hasher = (Hasher *)digest;
    hasher->hash = cpxMix(hasher->hash, hash);
}

bool cpxWorldDigest(cpxWorld *world, cpxDigest *digest) {
    // Features drive the physics, so a difference in them is the likelier cause.
    CPX_EACH_FEATURE(world, digest) {
        if (!feature->klass->digest(feature, digest)) return false;
    }
    return cpxWatchDigest(world->watch, digest);
}

uint64_t cpxWorldGetHash(cpxWorld *world) {
    if (cpxWorldIsClosed(world, __func__)) return 0;
    if (cpSpaceIsLocked(world->space)) {
        cpxFail(CPX_ERROR_STATE, __func__,
                "the space is locked; take the hash between steps or in the post-step function");
        return 0;
    }
    Hasher hasher = {{addToHash}, 0};
    if (cpxWorldDigest(world, &hasher.digest)) return hasher.hash ? hasher.hash : 1;
    cpxFailMemory(__func__);
    return 0;
}
