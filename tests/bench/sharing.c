// The operations by which a world leaves its process, for the growth benchmark: events, sessions,
// saves and replays.
#include "town.h"

enum { ROLLBACK = 8, REPLAY_FRAMES = 40 };

static void emit(cpxWorld *world, void *data) {
    (void)data;
    const cpxFrame frame = cpxWorldGetFrame(world);
    DO(cpxWorldEmitEvent(world, &frame, sizeof frame));
}

static void ignoreEvent(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                        size_t size, void *data) {
    (void)world, (void)phase, (void)frame, (void)event, (void)size, (void)data;
}

/// Every guess was wrong.
static void playSession(Town *town) {
    const cpxFrame arriving = cpxSessionGetInputFrame(town->session, 1) + 1;
    const uint8_t input = (uint8_t)arriving;
    DO(cpxSessionAddInput(town->session, 1, arriving, &input));
    advance(town);
}

static void beginSession(Town *town) {
    DO(cpxWorldSetInput(town->world, 0, "", 1));
    DO(cpxWorldSetPreStepFunc(town->world, emit, NULL));
    DO(cpxWorldSetEventFunc(town->world, ignoreEvent, NULL));
    town->session = cpxSessionNew(town->world, 2, 1, ROLLBACK);
    require(town->session);
    DO(cpxSessionAddLocalPlayer(town->session, 0, 0, NULL, NULL));
    for (int i = 0; i < ROLLBACK; i++) advance(town);
}

static void endSession(Town *town) {
    cpxSessionFree(town->session);
    DO(cpxWorldSetPreStepFunc(town->world, NULL, NULL));
}

static void renewSession(Town *town) {
    cpxSessionFree(cpxSessionNew(town->world, 2, 1, ROLLBACK));
    advance(town);
}

static void hashAndSaveConfirmed(Town *town) {
    const cpxFrame confirmed = cpxSessionGetConfirmedFrame(town->session);
    require(cpxSessionGetHash(town->session, confirmed));
    DO(cpxSessionSave(town->session, confirmed, &town->save));
    cpxBufferFree(&town->save);
}

static void takeSave(Town *town) {
    DO(cpxWorldSave(town->world, &town->save));
}

static void dropSave(Town *town) {
    cpxBufferFree(&town->save);
}

static void saveFile(Town *town) {
    DO(cpxWorldSaveFile(town->world, town->path));
}

static void compareSaves(Town *town) {
    DO(cpxSaveCompare(town->save.data, town->save.size, town->save.data, town->save.size));
}

/// With the step that releases the objects that it replaced.
static void load(Town *town) {
    DO(cpxWorldLoad(town->world, town->save.data, town->save.size));
    advance(town);
}

static void recordReplay(Town *town) {
    cpxReplay *replay = cpxReplayRecord(town->world, town->path);
    require(replay);
    for (int i = 0; i < REPLAY_FRAMES; i++) advance(town);
    DO(cpxReplayClose(replay));
}

static void playReplay(Town *town) {
    cpxReplay *replay = cpxReplayPlay(town->world, town->path);
    require(replay);
    DO(cpxReplaySeek(replay, cpxReplayGetLastFrame(replay)));
    DO(cpxReplayClose(replay));
}

const Operation sharingOperations[] = {
    // It looks for unregistered bodies, since the town has had one.
    {"all: make a session and free it", renewSession, .repeats = 20, .isOnWhole = true},
    {"a session's rollback, with events", playSession, 20, false, beginSession, endSession},
    {"all: hash and save a confirmed frame", hashAndSaveConfirmed, 1, true, beginSession,
     endSession},
    {"all: save to a file", saveFile, .repeats = 1, .isOnWhole = true},
    {"all: compare two saves", compareSaves, 1, true, takeSave, dropSave},
    {"all: record a replay of 40 frames", recordReplay, .repeats = 1, .isOnWhole = true},
    {"all: open that replay and seek to its end", playReplay, .repeats = 1, .isOnWhole = true},
    {"all: load", load, 1, true, takeSave, dropSave},
    {.name = NULL}};
