#include "replay.h"

#include "../base/error.h"

cpxStatus cpxReplayCheckStart(cpxWorld *world, const char *path, const char *caller) {
    if (cpxIsMissing(world, "world", caller) || cpxIsMissing(path, "path", caller))
        return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsInCallback(world, caller)) return CPX_ERROR_STATE;
    if (!cpxWorldFindFeature(world, &cpxRecorderClass) &&
        !cpxWorldFindFeature(world, &cpxPlayerClass))
        return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "the world is recording or playing a replay already; close that one first");
}

void cpxReplayCatchUp(cpxReplay *replay) {
    replay->breaks = cpxWorldClock(replay->world)->breaks;
    replay->wasRestored = replay->wasLoaded = false;
}

bool cpxReplayIsBroken(const cpxReplay *replay) {
    return replay->wasLoaded || replay->breaks != cpxWorldClock(replay->world)->breaks;
}

bool cpxReplayIsSuspended(const cpxReplay *replay) {
    return cpxWorldClock(replay->world)->isVerifying;
}

void cpxReplayNoteRestore(cpxFeature *feature) {
    ((cpxReplay *)feature)->wasRestored = true;
}

void cpxReplayNoteLoad(cpxFeature *feature) {
    ((cpxReplay *)feature)->wasLoaded = true;
}

cpxFrame cpxReplayGetLastFrame(const cpxReplay *replay) {
    if (CPX_MISSING(replay)) return -1;
    return replay->feature.klass == &cpxRecorderClass ? cpxRecorderLastFrame(replay)
                                                      : cpxPlayerLastFrame(replay);
}

cpxStatus cpxReplayClose(cpxReplay *replay) {
    if (CPX_MISSING(replay)) return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsInCallback(replay->world, __func__)) return CPX_ERROR_STATE;
    if (replay->feature.klass == &cpxRecorderClass) return cpxRecorderClose(replay, __func__);
    cpxPlayerClass.close(&replay->feature);
    return CPX_OK;
}
