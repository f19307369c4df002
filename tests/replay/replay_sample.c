// A replay that an earlier build recorded. Every later release must open it, so it is never remade.
//
// It is of the arcade with input seed 1: 200 frames, a seek back to 100, 60 frames with seed 2, a
// snapshot, 30 frames, its restore, and 1,040 frames with seed 3. It has a save to seek by.
#include "../support/replay_rig.h"

enum { SAVED_AT = 1060 };

static uint64_t seedFor(cpxFrame frame) {
    return frame <= 100 ? 1 : frame <= 160 ? 2 : 3;
}

/// A build that computes differently parts from it, but the score does not depend on the physics.
static void expectPlayed(cpxStatus status, bool isAlike) {
    EXPECT(status == CPX_OK || (!isAlike && status == CPX_ERROR_STATE), "%s", cpxGetError());
}

TEST(theSampleOfFormatOnePlaysAndSeeks) {
    Arcade *arcade = arcadeNew(0, false), *live = arcadeNew(0, true);
    cpxReplay *replay = playIn(arcade, "tests/replay/samples/1.cpxreplay");
    const bool isAlike = !arcade->warnings;
    EXPECT(isAlike || strstr(arcade->warning, "fingerprint"), "%s", arcade->warning);
    ck_assert_int_eq(cpxWorldGetFrame(arcade->world), 0);
    ck_assert_int_eq(cpxReplayGetLastFrame(replay), 1200);
    uint64_t scoreAtSave = 0;
    for (cpxFrame frame = 1; frame <= 1200; frame++) {
        arcadeSetInput(live, seedFor(frame));
        EXPECT_OK(cpxWorldStep(live->world));
        expectPlayed(cpxWorldStep(arcade->world), isAlike);
        EXPECT(arcade->state.score == live->state.score, "frame %d has other input", (int)frame);
        if (frame == SAVED_AT) scoreAtSave = live->state.score;
    }
    arcade->steps = 0;
    EXPECT_OK(cpxReplaySeek(replay, SAVED_AT));
    ck_assert(arcade->steps == 0 && arcade->state.score == scoreAtSave);
    ck_assert_int_eq(arcade->state.dropped, SAVED_AT / 45);
    ck_assert_double_eq_tol(cpBodyGetPosition(arcade->state.balls[0]).x, -181.254, 0.01);
    arcadeFree(arcade);
    arcadeFree(live);
}
