#include "belts.h"

#include "../base/memory.h"

struct cpxBelts {
    cpxWorld *world;
};

cpxBelts *cpxBeltsNew(cpxWorld *world) {
    cpxBelts *belts = cpxAllocate(1, sizeof *belts);
    if (belts) belts->world = world;
    return belts;
}

void cpxBeltsFree(cpxBelts *belts) {
    cpxFree(belts);
}

void cpxBeltsStep(cpxBelts *belts) {
    (void)belts;
}

void cpxBeltsRestored(cpxBelts *belts) {
    (void)belts;
}

void cpxBeltsDigest(const cpxBelts *belts, cpxDigest *digest) {
    (void)belts;
    (void)digest;
}
