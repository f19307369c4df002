#include "witness.h"

void witnessStep(cpxWorld *world, void *data) {
    Witness *witness = data;
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (frame != witness->previous + 1) witness->matched = witness->differed = 0;
    witness->previous = frame;

    const uint64_t hash = cpxWorldGetHash(world);
    uint64_t *first = &witness->hashes[frame % WITNESS_FRAMES];
    if (frame <= witness->newest && frame > witness->newest - WITNESS_FRAMES && *first != 0) {
        if (hash == *first) {
            witness->matched++;
            return;
        }
        witness->differed = frame;
    }
    // An abandoned future's hashes lie in the places of much older frames, and 0 is never a hash.
    for (cpxFrame i = frame; i <= witness->newest && i < frame + WITNESS_FRAMES; i++)
        witness->hashes[i % WITNESS_FRAMES] = 0;
    *first = hash;
    witness->newest = frame;
}

void showWitness(Display *display, const Witness *witness) {
    if (witness->differed) {
        showBadge(display, COLOR_AMBER, "Replay differs from the first run since frame %lld",
                  (long long)witness->differed);
    } else if (witness->matched) {
        showBadge(display, COLOR_GREEN, "Replay matches the first run: %lld frames, bit for bit",
                  (long long)witness->matched);
    }
}
