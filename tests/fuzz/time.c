// Moves through time, and the settings that bear on them. An exact frame must come back as it was.
#include "fuzz.h"

static void noteRecordedFrame(void) {
    const cpxFrame frame = cpxWorldGetFrame(game.world);
    if (frame <= MOST_FRAMES) game.frameHashes[frame] = game.wasDisturbed ? 0 : peekHash();
}

static void expectFrameAsRecorded(void) {
    const cpxFrame frame = cpxWorldGetFrame(game.world),
                   firstExact = cpxHistoryGetFirstExactFrame(game.history);
    if (game.wasDisturbed || game.hasUnregistered || firstExact < 0 || frame < firstExact) return;
    if (frame <= MOST_FRAMES && game.frameHashes[frame])
        require(peekHash() == game.frameHashes[frame], "an exact frame comes back as it was");
}

static void step(void) {
    for (int count = 1 + choose(12); count > 0; count--) {
        const cpxFrame from = cpxWorldGetFrame(game.world);
        if (!CALL(cpxWorldStep(game.world))) return;
        const cpxFrame frame = cpxWorldGetFrame(game.world);
        if (frame < from) expectFrameAsRecorded();
        if (frame > from && cpxHistoryGetLastFrame(game.history) == frame) noteRecordedFrame();
    }
}

static void advance(void) {
    CALL(cpxWorldAdvance(game.world, chooseAmount(0.3)));
}

static cpxFrame chooseFrame(void) {
    return cpxWorldGetFrame(game.world) + 8 - choose(48);
}

static void seek(void) {
    if (CALL(cpxHistorySeek(game.history, chooseFrame()))) expectFrameAsRecorded();
}

static void record(void) {
    if (CALL(cpxHistoryRecord(game.history))) noteRecordedFrame();
}

static void verify(void) {
    const bool wasVerifying = game.isVerifying;
    game.isVerifying |= game.depth == 0;
    CALL(cpxHistoryVerify(game.history, choose(12), NULL));
    game.isVerifying = wasVerifying;
}

static void playBackwards(void) {
    if (choose(2)) CALL(cpxHistoryStartRewind(game.history, chooseAmount(4)));
    if (choose(2)) step();
    if (choose(4) != 3) CALL(cpxHistoryStopRewind(game.history));
}

static void useSnapshot(void) {
    const int slot = choose(SNAPSHOTS), action = choose(4);
    cpxSnapshot **snapshot = &game.snapshots[slot], *made = NULL;
    if (action == 0 && TRY((made = cpxSnapshotNew(game.world)) != NULL)) {
        *snapshot = made;
        game.snapshotHashes[slot] = peekHash();
    } else if (action == 1) {
        cpxSnapshotFree(*snapshot);
        *snapshot = NULL;
    } else if (action > 1 && CALL(cpxSnapshotRestore(*snapshot)) && !game.wasDisturbed) {
        require(peekHash() == game.snapshotHashes[slot], "a snapshot comes back as it was");
    }
}

void moveTime(void) {
    static void (*const moves[])(void) = {step, step,   step,   advance,       seek,
                                          seek, record, verify, playBackwards, useSnapshot};
    if (game.depth == 0) game.wasDisturbed = false;
    moves[choose(sizeof moves / sizeof *moves)]();
}

static void replaceHistory(void) {
    cpxHistoryFree(game.history);
    game.history = NULL;
    cpxHistory *history = NULL;
    const size_t budget = ((size_t)1 << choose(22)) - 1;
    if (TRY((history = cpxHistoryNew(game.world, budget)) != NULL)) game.history = history;
}

static void setHistory(void) {
    cpxHistory *history = game.history;
    cpBody *body = chooseSlot(CPX_OBJECT_BODY)->body;
    const int action = choose(9), count = choose(16);
    cpxPose pose;
    game.hasUnregistered |= action == 3 || action == 4;
    if (action == 0) CALL(cpxHistorySetExactFrames(history, count));
    if (action == 1) CALL(cpxHistorySetTolerance(history, chooseAmount(1), count * 0.01));
    if (action == 2) CALL(cpxHistorySetRecording(history, count > 3));
    if (action == 3) CALL(cpxHistorySetAutoRegister(history, count > 7));
    if (action == 4) CALL(cpxHistoryUnregisterBody(history, body));
    if (action == 5) CALL(cpxHistoryRegisterBody(history, body));
    if (action == 6) CALL(cpxHistoryGetPose(history, body, chooseFrame(), &pose));
    if (action == 7) CALL(cpxHistorySetExactFrames(history, 1 + count / 4));
    if (action == 8) replaceHistory();
}

static void setWorld(void) {
    const int action = choose(9), count = choose(32);
    const bool isFree = !cpSpaceIsLocked(game.space) && !game.isClosing;
    if (action == 0) CALL(cpxWorldSetTimeScale(game.world, chooseAmount(3)));
    if (action == 1) CALL(cpxWorldSetMaxSteps(game.world, count));
    if (action == 2) CALL(cpxWorldAddState(game.world, game.memory + count, (size_t)choose(32)));
    if (action == 3) CALL(cpxWorldRemoveState(game.world, game.memory + count));
    if (action == 4 || action == 5) cpSpaceSetSleepTimeThreshold(game.space, 0.01 * (1 + count));
    if (action == 6 && isFree) cpSpaceUseSpatialHash(game.space, 100, 50);
    if (action == 7 && isFree) cpSpaceSetCollisionPersistence(game.space, (cpTimestamp)count % 4);
    if (action == 8) planFamine(count, choose(4) == 3 ? 30 : 1);
}

void moveSettings(void) {
    (choose(2) ? setHistory : setWorld)();
}
