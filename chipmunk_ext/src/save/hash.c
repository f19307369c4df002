// The world as a hash. A feature that is not in use must add nothing, or older replays would part.
#include "../conveyor/belts.h"
#include "../world/local_time.h"
#include "../world/moves.h"
#include "../world/timers.h"
#include "../world/trails.h"
#include "loading.h"
#include "saving.h"

typedef struct Hasher {
    cpxDigest digest;
    uint64_t hash;
} Hasher;

static void addToHash(cpxDigest *digest, cpxObject object, uint64_t hash) {
    (void)object;
    Hasher *hasher = (Hasher *)digest;
    hasher->hash = cpxMix(hasher->hash, hash);
}

/// The world's own features. A replay finds edits to them by this alone.
static bool digestOwnState(cpxWorld *world, cpxDigest *digest) {
    digest->add(digest, (cpxObject){0}, world->generator.state);
    const cpxGroup *group = world->group;
    if (group && !world->playsRelease1) {
        const uint64_t random =
            cpxMix(cpxMix(1, group->generators->random), group->generators->random48);
        digest->add(digest, (cpxObject){0}, cpxMix(random, (uint64_t)*group->ticks));
    }
    // The default adds nothing, so that release 1.1's hashes hold.
    if (world->discrete.state && !world->playsRelease1) digest->add(digest, (cpxObject){0}, 1);
    if (!cpxTimersDigest(world->timers, digest)) return false;
    cpxBeltsDigest(world->belts, digest);
    cpxMovesDigest(world->moves, digest);
    cpxTrailsDigest(world->trails, digest);
    cpxLocalTimeDigest(world->localTime, digest);
    return true;
}

bool cpxWorldDigest(cpxWorld *world, cpxDigest *digest) {
    // The root of a group stands for the whole game.
    const cpxGroup *group = cpxRootAbove(world) ? NULL : world->group;
    for (size_t i = 1; group && i < group->worlds.count; i++) {
        if (!cpxWorldDigest(group->worlds.items[i], digest)) return false;
    }
    // Verify names the first object that differs, so those that drive the physics come first.
    return digestOwnState(world, digest) &&
           cpxTrackerDigest(world->tracker, digest, world->playsRelease1);
}

uint64_t cpxWorldGetOwnHash(cpxWorld *world) {
    Hasher hasher = {{addToHash}, 0};
    return digestOwnState(world, &hasher.digest) ? hasher.hash | 1 : 0;
}

uint64_t cpxWorldGetHash(cpxWorld *world) {
    if (cpxRefuseClosedWorld(world, __func__)) return 0;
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

cpxHashes cpxWorldGetHashes(cpxWorld *world) {
    cpxHashes hashes = cpxBeginHashes(cpxWorldGetHash(world));
    if (hashes.world) cpxHashValues(world, &hashes);
    return hashes;
}

uint64_t cpxWorldGetWholeHash(cpxWorld *world) {
    return cpxWorldGetHashes(world).whole;
}
