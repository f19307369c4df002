// The world as a hash.
#include "../conveyor/belts.h"
#include "../world/moves.h"
#include "../world/timers.h"
#include "archive.h"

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
    // Verify names the first object that differs, so those that drive the physics come first.
    digest->add(digest, (cpxObject){0}, world->generator.state);
    if (!cpxTimersDigest(world->timers, digest)) return false;
    cpxBeltsDigest(world->belts, digest);
    cpxMovesDigest(world->moves, digest);
    return cpxTrackerDigest(world->tracker, digest);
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
