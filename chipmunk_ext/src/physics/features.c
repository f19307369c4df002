// From a contact's hash back to the two vertices that it was made of, for saves.
#include "narrow.h"

/// A polygon may have had more vertices when the contact was found.
enum { FEWEST_TRIED = 16, MOST_VERTICES = 4096, UNKNOWN = CP_MAX_CONTACTS_PER_ARBITER };

/// CP_HASH_PAIR multiplies by an odd number, which this one undoes.
#define INVERSE ((cpHashValue)0xD860D4E515C09221U)

void cpxFeaturesOfHash(const cpShape *a, const cpShape *b, cpHashValue hash, uint64_t features[2]) {
    _Static_assert((cpHashValue)(INVERSE * (cpHashValue)CP_HASH_COEF) == 1,
                   "Chipmunk's hash has changed");
    features[0] = 0;
    features[1] = hash < UNKNOWN ? hash : UNKNOWN;
    if (hash < UNKNOWN) return;
    const int count = a->klass->type == CP_POLY_SHAPE ? ((const cpPolyShape *)a)->count : 0;
    for (cpHashValue i = 0; i < FEWEST_TRIED || i < (cpHashValue)count; i++) {
        const cpHashValue ofB = (hash ^ CP_HASH_PAIR(CP_HASH_PAIR(a->hashid, i), 0)) * INVERSE;
        const cpHashValue k = (ofB ^ CP_HASH_PAIR(b->hashid, 0)) * INVERSE;
        if (k >= MOST_VERTICES) continue;
        features[0] = i + 1;
        features[1] = k + 1;
        return;
    }
}

cpHashValue cpxHashOfFeatures(const cpShape *a, const cpShape *b, const uint64_t features[2]) {
    if (!features[0]) return (cpHashValue)features[1];
    return cpxHashOfVertices(a, (cpHashValue)(features[0] - 1), b, (cpHashValue)(features[1] - 1));
}
