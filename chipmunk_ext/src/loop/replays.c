// The public calls that start and end a replay, or open any game's file to look at.
#include "../format/file.h"
#include "../replay/replay.h"
#include "loop.h"

cpxStatus cpxReplayCheckStart(cpxWorld *world, const char *path, const char *caller) {
    if (cpxRefuseNull(world, "world", caller) || cpxRefuseNull(path, "path", caller))
        return CPX_ERROR_ARGUMENT;
    if (cpxRefuseInCallback(world, caller)) return CPX_ERROR_STATE;
    cpxCloseWaitingReplay(world);
    if (!world->replay) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "the world is recording or playing a replay already; close that one first");
}

cpxReplay *cpxReplayRecord(cpxWorld *world, const char *path) {
    if (cpxReplayCheckStart(world, path, __func__) != CPX_OK) return NULL;
    const uint64_t fingerprint = cpxGetFingerprint();
    const cpxStatus status =
        !fingerprint     ? cpxFailMemory(__func__)
        : world->session ? cpxSessionBeginRecording(world->session, path, fingerprint, __func__)
                         : cpxRecorderOpen(world, path, fingerprint, __func__);
    return status == CPX_OK ? world->replay : NULL;
}

cpxFrame cpxReplayGetFrame(const cpxReplay *replay) {
    if (CPX_REFUSE_NULL(replay)) return -1;
    return replay->isPlaying ? cpxTimelineFrame(replay->world) : cpxRecorderFrame(replay);
}

cpxFrame cpxReplayGetLastFrame(const cpxReplay *replay) {
    if (CPX_REFUSE_NULL(replay)) return -1;
    return replay->isPlaying ? cpxPlaybackLastFrame(replay) : cpxRecorderLastFrame(replay);
}

cpxStatus cpxReplayClose(cpxReplay *replay) {
    if (CPX_REFUSE_NULL(replay)) return CPX_ERROR_ARGUMENT;
    if (cpxPutOffFree(replay->world, CPX_FREE_REPLAY)) return CPX_OK;
    if (replay->isPlaying) {
        cpxPlaybackClose(replay);
        return CPX_OK;
    }
    return cpxRecorderClose(replay, __func__);
}

static cpxWorld *newWorldFrom(cpSpace *space, cpxSlice save, const char *caller) {
    cpxSaveSummary summary;
    if (cpxPeekSave(save, &summary, caller) != CPX_OK) return NULL;
    cpxWorld *world = cpxWorldNew(space, summary.dt);
    if (!world || cpxReadSave(world, save, CPX_LOAD_LENIENT, caller) == CPX_OK) return world;
    cpxWorldFree(world);
    return NULL;
}

cpxWorld *cpxWorldNewPreview(cpSpace *space, const char *path) {
    if (CPX_REFUSE_NULL(space) || CPX_REFUSE_NULL(path)) return NULL;
    cpxBytes file = {0};
    cpxRecording recording = {0};
    cpxStatus status = cpxReadFile(path, &file, __func__);
    cpxSlice save = {file.items, file.count};
    if (status == CPX_OK && cpxFileKindOf(save) == CPX_FILE_REPLAY) {
        status = cpxRecordingRead(&recording, save, __func__);
        if (status == CPX_OK) save = recording.saves.items[0].bytes;
    }
    cpxWorld *world = status == CPX_OK ? newWorldFrom(space, save, __func__) : NULL;
    cpxRecordingFree(&recording);
    cpxFree(file.items);
    return world;
}
