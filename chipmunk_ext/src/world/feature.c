// The world's list of features, and what it shows them of itself.
#include "world.h"

void cpxWorldAddFeature(cpxWorld *world, cpxFeature *feature, const cpxFeatureClass *klass) {
    cpxFeature **link = &world->features;
    while (*link) link = &(*link)->next;
    *feature = (cpxFeature){klass, NULL};
    *link = feature;
}

void cpxWorldRemoveFeature(cpxWorld *world, cpxFeature *feature) {
    cpxFeature **link = &world->features;
    while (*link != feature) link = &(*link)->next;
    *link = feature->next;
}

cpxFeature *cpxWorldFindFeature(const cpxWorld *world, const cpxFeatureClass *klass) {
    cpxFeature *feature = world->features;
    while (feature && feature->klass != klass) feature = feature->next;
    return feature;
}

cpxLedger *cpxWorldLedger(cpxWorld *world) {
    return &world->ledger;
}

cpxWatch *cpxWorldWatch(const cpxWorld *world) {
    return world->watch;
}

cpxWarner cpxWorldWarner(const cpxWorld *world) {
    return world->warner;
}

bool cpxWorldIsStepping(const cpxWorld *world) {
    return world->isStepping;
}

bool cpxWorldIsReporting(const cpxWorld *world) {
    return world->isReporting;
}

bool cpxWorldRewindsAddress(const cpxWorld *world, const void *address) {
    CPX_EACH_FEATURE(world, holds) {
        if (feature->klass->holds(feature, address)) return true;
    }
    return cpxWorldHoldsAddress(world, address);
}

void cpxWorldEachRewoundBlock(const cpxWorld *world, cpxBlockFunc func, void *context) {
    cpxWorldEachBlock(world, func, context);
    CPX_EACH_FEATURE(world, eachBlock) feature->klass->eachBlock(feature, func, context);
}
