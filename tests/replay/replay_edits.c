// What a game does between steps is in its replay, in few bytes, and takes the place of what the
// game does in playback.
#include "../../chipmunk_ext/src/replay/reader.h"
#include "../support/replay_rig.h"

enum { FRAMES = 70 };

/// Columns of boxes that soon sleep, a belt, a motor and a body that only a joint uses.
typedef struct Yard {
    Rig rig;
    cpBody *hero, *hand, *guest;
    cpBody *ownHand; ///< The first one. A load may give it a copy that is the world's.
    cpShape *ground;
    cpConstraint *motor;
    cpxConveyor *belt;
    int coins;
    uint8_t map[4096];
} Yard;

static cpBody *addBox(const Yard *yard, cpVect at) {
    cpBody *body = cpxWorldAddBody(yard->rig.world, cpBodyNew(1, 70));
    cpBodySetPosition(body, at);
    cpShapeSetFriction(cpxWorldAddShape(yard->rig.world, cpBoxShapeNew(body, 20, 20, 0)), 0.75);
    return body;
}

static void pay(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer;
    if (data) ((Yard *)data)->coins++;
}

static void describe(cpxArchive *archive, void *data) {
    Yard *yard = data;
    cpxArchiveAddress(archive, "yard", yard, sizeof *yard);
    yard->hero = cpxArchiveBody(archive, "hero", yard->hero);
    yard->hand = cpxArchiveBody(archive, "hand", yard->hand);
    yard->guest = cpxArchiveBody(archive, "guest", yard->guest);
    yard->ground = cpxArchiveShape(archive, "ground", yard->ground);
    yard->motor = cpxArchiveConstraint(archive, "motor", yard->motor);
    yard->belt = cpxArchiveConveyor(archive, "belt", yard->belt);
    yard->coins = (int)(cpxArchiveInt(archive, "coins", yard->coins) & 0xFFFF);
    cpxArchiveBytes(archive, "map", yard->map, sizeof yard->map);
}

static void build(Yard *yard, int columns) {
    cpxWorld *world = yard->rig.world;
    cpBody *fixed = cpSpaceGetStaticBody(yard->rig.space);
    cpSpaceSetGravity(yard->rig.space, cpv(0, -900));
    cpSpaceSetSleepTimeThreshold(yard->rig.space, 0.5);
    yard->ground =
        cpxWorldAddShape(world, cpSegmentShapeNew(fixed, cpv(-900, -5), cpv(9000, -5), 5));
    cpShapeSetFriction(yard->ground, 0.75);
    for (int i = 0; i < 2 * columns; i++) {
        const int column = i / 2;
        yard->hero = addBox(yard, cpv(30 * column, 10 + 20 * (i % 2)));
    }
    yard->guest = addBox(yard, cpv(0, 50));
    yard->belt = cpxConveyorNew(world, cpv(-400, 100), cpv(-200, 100), 10);
    addBox(yard, cpv(-300, 120));
    cpBody *wheel = addBox(yard, cpv(-600, 100)), *hand = cpBodyNewKinematic();
    cpBodySetPosition(hand, cpv(-600, 100));
    cpxWorldAddConstraint(world, cpPivotJointNew(hand, wheel, cpv(-600, 100)));
    yard->motor = cpxWorldAddConstraint(world, cpSimpleMotorNew(fixed, wheel, 1));
    yard->hand = hand;
}

static Yard *yardNew(int columns) {
    Yard *yard = calloc(1, sizeof *yard);
    EXPECT(yard, "out of memory");
    yard->rig = rigNew(16 * MEBIBYTE);
    EXPECT_OK(cpxWorldSetArchiveFunc(yard->rig.world, describe, yard));
    EXPECT_OK(cpxWorldNameFuncAs(yard->rig.world, "pay", (cpxAnyFunc)pay, CPX_ROLE_TIMER));
    if (columns) build(yard, columns);
    yard->ownHand = yard->hand;
    return yard;
}

static void yardFree(Yard *yard) {
    rigFree(yard->rig);
    if (yard->ownHand) cpBodyFree(yard->ownHand);
    free(yard);
}

static void labelContact(cpBody *body, cpArbiter *arbiter, void *label) {
    (void)body;
    cpArbiterSetUserData(arbiter, label);
}

static void countLabel(cpBody *body, cpArbiter *arbiter, void *count) {
    (void)body;
    *(uint64_t *)count += cpArbiterGetUserData(arbiter) != NULL;
}

static uint64_t hashOf(const Yard *yard) {
    uint64_t hash = cpxWorldGetHash(yard->rig.world) + 16 * (uint64_t)yard->coins;
    cpBodyEachArbiter(yard->hero, countLabel, &hash);
    for (size_t i = 0; i < sizeof yard->map; i++) hash = 3 * hash + yard->map[i];
    return hash;
}

typedef enum Edit {
    PUSH,
    DRAG,
    MOTOR,
    GROUND,
    TILT,
    FIRST_PATCH,
    SPAWN = FIRST_PATCH,
    REMOVE,
    WAKE,
    MASS,
    LABEL,
    TIMER,
    BELT,
    DICE,
    COINS,
    MAP,
    EDIT_COUNT
} Edit;

/// Those before FIRST_PATCH are made before every step, and the others once or twice.
static void makeEdit(Yard *yard, Edit edit, int amount) {
    cpxWorld *world = yard->rig.world;
    const int frame = (int)cpxWorldGetFrame(world);
    const cpFloat value = (cpFloat)(frame + amount);
    if (edit == PUSH) cpBodyApplyImpulseAtLocalPoint(yard->hero, cpv(value / 8, 1), cpv(0, 1));
    if (edit == DRAG) cpBodySetPosition(yard->hand, cpv(-600, 100 + value));
    if (edit == MOTOR) cpSimpleMotorSetRate(yard->motor, value / 8);
    if (edit == GROUND) cpShapeSetSurfaceVelocity(yard->ground, cpv(100 + value, 0));
    if (edit == TILT && frame < 20) cpSpaceSetGravity(yard->rig.space, cpv(value, -900));
    if (frame != 15 && frame != 50) return;
    if (edit == SPAWN) addBox(yard, cpv(30 + value, 90));
    if (edit == REMOVE && yard->guest && frame > 15 * amount) {
        EXPECT_OK(cpxWorldDestroyBody(world, yard->guest));
        yard->guest = NULL;
    }
    if (edit == WAKE && frame == 50) cpBodySetVelocity(yard->hero, cpv(0, value));
    if (edit == MASS) cpBodySetMass(yard->hero, value);
    if (edit == LABEL && frame == 15 && amount == 1)
        cpBodyEachArbiter(yard->hero, labelContact, yard);
    if (edit == TIMER) cpxTimerEvery(world, 0.1 * amount, pay, yard);
    if (edit == BELT) EXPECT_OK(cpxConveyorSetSpeed(yard->belt, value));
    for (int i = 0; edit == DICE && i < amount; i++) cpxWorldRandom(world);
    if (edit == COINS) yard->coins += amount;
    if (edit == MAP) yard->map[frame * 40 + amount] = 1;
}

typedef struct Film {
    char path[64];
    uint64_t hashes[FRAMES + 1];
    size_t size;
} Film;

static Film shoot(int columns, Edit edit) {
    Film film;
    nameTake(film.path, sizeof film.path);
    Yard *yard = yardNew(columns);
    cpxReplay *replay = cpxReplayRecord(yard->rig.world, film.path);
    EXPECT(replay, "%s", cpxGetError());
    film.hashes[0] = hashOf(yard);
    for (int frame = 1; frame <= FRAMES; frame++) {
        makeEdit(yard, edit, 1);
        EXPECT_OK(cpxWorldStep(yard->rig.world));
        film.hashes[frame] = hashOf(yard);
    }
    EXPECT_OK(cpxReplayClose(replay));
    yardFree(yard);
    free(readWhole(film.path, &film.size));
    return film;
}

static void watch(Yard *yard, const Film *film, Edit edit, int amount) {
    for (cpxFrame frame = cpxWorldGetFrame(yard->rig.world) + 1; frame <= FRAMES; frame++) {
        makeEdit(yard, edit, amount);
        EXPECT_OK(cpxWorldStep(yard->rig.world));
        EXPECT(hashOf(yard) == film->hashes[frame], "frame %d differs", (int)frame);
    }
}

LOOP_TEST(anEditPlaysWhetherTheGameMakesItOrNoneOrAnother, EDIT_COUNT) {
    const Film film = shoot(2, (Edit)run), plain = shoot(2, EDIT_COUNT);
    ck_assert(film.hashes[FRAMES] != plain.hashes[FRAMES]);
    Yard *yard = yardNew(0);
    cpxReplay *replay = cpxReplayPlay(yard->rig.world, film.path);
    EXPECT(replay, "%s", cpxGetError());

    // A load would have cost the history its first frames.
    watch(yard, &film, (Edit)run, 1);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(yard->rig.history), 1);
    const Edit others[] = {EDIT_COUNT, (Edit)run, PUSH, COINS};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        EXPECT_OK(cpxReplaySeek(replay, 0));
        const cpBody *hero = yard->hero;
        watch(yard, &film, others[i], 2);
        ck_assert_ptr_eq(yard->hero, hero);
    }
    for (cpxFrame frame = FRAMES; frame >= 0; frame -= 11) {
        EXPECT_OK(cpxReplaySeek(replay, frame));
        EXPECT(hashOf(yard) == film.hashes[frame], "a seek to %d differs", (int)frame);
    }
    EXPECT_OK(cpxReplayClose(replay));

    EXPECT(cpxReplayPlay(yard->rig.world, plain.path), "%s", cpxGetError());
    watch(yard, &plain, (Edit)run, 1);
    yardFree(yard);
    (void)remove(film.path);
    (void)remove(plain.path);
}

TEST(anEditTakesFewBytesHoweverLargeTheWorld) {
    const Film plain = shoot(60, EDIT_COUNT);
    ck_assert_uint_gt(plain.size, 15000);
    for (Edit edit = 0; edit < EDIT_COUNT; edit++) {
        const Film film = shoot(60, edit);
        const int each = ((int)film.size - (int)plain.size) / (edit < FIRST_PATCH ? FRAMES : 2);
        EXPECT(each <= (edit < FIRST_PATCH ? 60 : 900), "edit %d takes %d bytes", edit, each);
        (void)remove(film.path);
    }
    (void)remove(plain.path);
}

LOOP_TEST(editsSurviveRewindsWhetherOrNotTheHistoryHasThem, 8) {
    uint64_t random = (uint64_t)run;
    Film film;
    nameTake(film.path, sizeof film.path);
    Yard *yard = yardNew(2);
    cpxWorld *world = yard->rig.world;
    cpxReplay *replay = cpxReplayRecord(world, film.path);
    while (cpxWorldGetFrame(world) < FRAMES) {
        // The yard's own pointers do not rewind, so its guest stays.
        const Edit edit = (Edit)randomBelow(&random, EDIT_COUNT);
        makeEdit(yard, edit == REMOVE ? SPAWN : edit, 1 + randomBelow(&random, 3));
        yard->coins += !randomBelow(&random, 5);
        if (!randomBelow(&random, 8)) EXPECT_OK(cpxHistoryRecord(yard->rig.history));
        const cpxFrame back = cpxWorldGetFrame(world) - randomBelow(&random, 4);
        if (back > 1 && !randomBelow(&random, 4)) {
            EXPECT_OK(cpxHistorySeek(yard->rig.history, back));
            continue;
        }
        EXPECT_OK(cpxWorldStep(world));
        film.hashes[cpxWorldGetFrame(world)] = hashOf(yard);
    }
    EXPECT_OK(cpxReplayClose(replay));
    yardFree(yard);
    yard = yardNew(0);
    EXPECT(cpxReplayPlay(yard->rig.world, film.path), "%s", cpxGetError());
    watch(yard, &film, EDIT_COUNT, 0);
    yardFree(yard);
    (void)remove(film.path);
}

/// Changes a few bytes of the edit before step 16, and mends its block's checksum.
static void spoilEdit(uint8_t *bytes, size_t size, uint64_t *random) {
    cpxRecording recording;
    EXPECT_OK(cpxRecordingRead(&recording, (cpxSlice){bytes, size}, __func__));
    const cpxStepBlock *block = cpxRecordingBlockAfter(&recording, 15);
    cpxCursor in = {block->steps, false};
    cpxRecordedStep step = {0};
    for (cpxFrame frame = block->from; frame <= 15; frame++)
        EXPECT_OK(cpxReadStep(block, &in, &step, NULL));
    ck_assert_uint_gt(step.editBytes.size, 0);
    for (int left = 1 + randomBelow(random, 2); left > 0; left--)
        bytes[step.editBytes.bytes - bytes + randomBelow(random, (int)step.editBytes.size)] =
            (uint8_t)(randomBelow(random, 4) ? nextRandom(random) : 0xFF);
    const uint8_t *start = block->steps.bytes - 9, *end = block->steps.bytes + block->steps.size;
    cpxPutU64(bytes + (end - bytes), cpxChecksum((cpxSlice){start, (size_t)(end - start)}));
    cpxRecordingFree(&recording);
}

LOOP_TEST(aForgedEditDoesNoMoreThanPartThePlayback, 4) {
    const Edit edits[] = {PUSH, DRAG, SPAWN, MASS};
    const Film film = shoot(2, edits[run]);
    uint64_t random = (uint64_t)run;
    int parted = 0;
    size_t size = 0;
    uint8_t *sound = readWhole(film.path, &size), *bytes = malloc(size);
    EXPECT(bytes, "out of memory");
    Yard *yard = yardNew(0);
    for (int i = 0; i < OR_SOAK(25, 1500); i++) {
        spoilEdit(memcpy(bytes, sound, size), size, &random);
        writeWhole(film.path, bytes, size);
        cpxReplay *replay = cpxReplayPlay(yard->rig.world, film.path);
        EXPECT(replay, "%s", cpxGetError());
        const cpxStatus status = cpxReplaySeek(replay, 20);
        EXPECT(status == CPX_OK || status == CPX_ERROR_STATE, "%s", cpxGetError());
        parted += status != CPX_OK;
        EXPECT_OK(cpxReplayClose(replay));
    }
    ck_assert_int_gt(parted, 5);
    yardFree(yard);
    free(sound);
    free(bytes);
    (void)remove(film.path);
}
