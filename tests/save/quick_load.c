// Loading a save in the world that made it, and loads that fail.
#include "../../chipmunk_ext/src/save/saving.h"
#include "../support/allocator.h"
#include "../support/workshop.h"

#include <chipmunk/chipmunk_structs.h>
#include <stdlib.h>

static void load(cpxWorld *world, cpxBuffer save) {
    EXPECT_OK(cpxWorldLoad(world, save.data, save.size));
}

enum { MOST_IDS = 2000 };

static const void *addressOf(cpxWorld *world, uint64_t id) {
    const cpxObject object = cpxWorldFindObject(world, id);
    if (object.body) return object.body;
    if (object.shape) return object.shape;
    return object.constraint ? (const void *)object.constraint : object.conveyor;
}

static void countEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *count) {
    (void)world, (void)event, (void)object;
    ++*(int *)count;
}

TEST(everyLiveObjectKeepsItsAddressAndNoneIsReleased) {
    static const void *addresses[MOST_IDS];
    Workshop *shop = workshopNew();
    cpxWorld *world = shop->rig.world;
    cpxBuffer save = saveOf(world);
    for (uint64_t id = 0; id < MOST_IDS; id++) addresses[id] = addressOf(world, id);
    const Workshop saved = *shop;
    runSteps(shop->rig, 5);
    // One comes back from the history, and one has a new id.
    EXPECT_OK(cpxWorldDestroyBody(world, shop->state.sleeper));
    EXPECT_OK(cpxWorldRemoveConstraint(world, shop->state.grip));
    ck_assert(cpxWorldAddConstraint(world, shop->state.grip));
    int events = 0;
    EXPECT_OK(cpxWorldSetObjectFunc(world, countEvent, &events));
    load(world, save);
    expectWorldToBe(world, save);
    for (uint64_t id = 0; id < MOST_IDS; id++)
        EXPECT(addresses[id] == addressOf(world, id), "object %d has moved", (int)id);
    ck_assert(shop->state.spare == saved.state.spare && shop->state.hand == saved.state.hand);
    ck_assert_ptr_eq(shop->state.spareShape, saved.state.spareShape);
    runSteps(shop->rig, 1);
    ck_assert_int_eq(events, 0);
    EXPECT_OK(cpxWorldSetObjectFunc(world, NULL, NULL));
    expectExactReplay(shop->rig, 20);
    cpxBufferFree(&save);
    workshopFree(shop);
}

TEST(aBeltThatWasRebuiltKeepsItsAddress) {
    Workshop *shop = workshopNew();
    cpxConveyor *belt = shop->state.belt;
    cpxBuffer save = saveOf(shop->rig.world);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, 17));
    runSteps(shop->rig, 3);
    load(shop->rig.world, save);
    ck_assert_ptr_eq(shop->state.belt, belt);
    expectWorldToBe(shop->rig.world, save);
    expectExactReplay(shop->rig, 20);
    cpxBufferFree(&save);
    workshopFree(shop);
}

TEST(theGameGoesOnOwningItsObjects) {
    const Rig rig = rigNew(0);
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpxBuffer save = saveOf(rig.world);
    runSteps(rig, 3);
    load(rig.world, save);
    cpxWorldFree(rig.world);
    ck_assert_ptr_eq(cpBodyGetSpace(body), rig.space);
    cpSpaceRemoveBody(rig.space, body);
    cpBodyFree(body);
    cpSpaceFree(rig.space);
    cpxBufferFree(&save);
}

TEST(anObjectThatOnlyHasTheSameIdIsNotKept) {
    const Rig rig = rigNew(MEBIBYTE), other = rigNew(0);
    runSteps(rig, 1);
    const cpxObject first = {CPX_OBJECT_BODY, .body = addCrate(rig, cpvzero)};
    const uint64_t id = cpxWorldGetObjectId(rig.world, first);
    cpxBuffer save = saveOf(rig.world);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    for (int i = 0; i < 2; i++) {
        const Rig each = i ? other : rig;
        cpBody *second = addCrate(each, cpvzero);
        ck_assert_ptr_eq(addressOf(each.world, id), second);
        load(each.world, save);
        ck_assert_ptr_null(cpBodyGetSpace(second));
    }
    cpxBufferFree(&save);
    rigFree(rig);
    rigFree(other);
}

/// A stranger's save may be made to have the checksum of one of the world's own.
TEST(aForgedChecksumCannotChangeAnObjectsClass) {
    const Rig rig = rigNew(0), stranger = rigNew(0);
    cpBody *ball = addBall(rig, cpvzero, 5), *crate = addCrate(stranger, cpvzero);
    cpShape *circle = shapeOf(ball);
    cpConstraint *motor = cpxWorldAddConstraint(
        rig.world, cpSimpleMotorNew(ball, cpSpaceGetStaticBody(rig.space), 1));
    ck_assert(cpxWorldAddConstraint(stranger.world,
                                    cpGrooveJointNew(cpSpaceGetStaticBody(stranger.space), crate,
                                                     cpvzero, cpv(9, 0), cpvzero)));
    cpxBuffer save = saveOf(stranger.world);
    const cpxObject objects[] = {{CPX_OBJECT_BODY, .body = ball},
                                 {CPX_OBJECT_SHAPE, .shape = circle},
                                 {CPX_OBJECT_CONSTRAINT, .constraint = motor}};
    ck_assert(cpxBeginNotingSave(rig.world, cpxFileKey((cpxSlice){save.data, save.size})));
    for (int i = 0; i < 3; i++) {
        const uint64_t id = cpxWorldGetObjectId(rig.world, objects[i]);
        cpxTracked *tracked = cpxTrackerFind(rig.world->tracker, addressOf(rig.world, id));
        cpxNoteSavedEntry(rig.world, &tracked->entry, id);
    }
    load(rig.world, save);
    ck_assert(cpBodyGetSpace(ball) && !cpShapeGetSpace(circle) && !cpConstraintGetSpace(motor));
    ck_assert(cpConstraintIsSimpleMotor(motor));
    expectWorldToBe(rig.world, save);
    cpxBufferFree(&save);
    rigFree(rig);
    rigFree(stranger);
}

// A game that gives each of five objects a new block of user data in each load.

enum { KINDS = 5 };

typedef struct Owner {
    Rig rig;
    cpBody *body;
    cpShape *shape;
    cpConstraint *joint;
    cpxConveyor *belt;
    cpxTimer timer;
    int blocks; ///< That have not been freed.
    bool refuses;
} Owner;

static int *dataOf(const Owner *owner, int kind) {
    const cpxObject objects[KINDS] = {{CPX_OBJECT_BODY, .body = owner->body},
                                      {CPX_OBJECT_SHAPE, .shape = owner->shape},
                                      {CPX_OBJECT_CONSTRAINT, .constraint = owner->joint},
                                      {CPX_OBJECT_CONVEYOR, .conveyor = owner->belt},
                                      {CPX_OBJECT_TIMER, .timer = owner->timer}};
    cpxWorld *world = owner->rig.world;
    return cpxWorldFindObject(world, cpxWorldGetObjectId(world, objects[kind])).userData;
}

static int *newBlock(Owner *owner) {
    owner->blocks++;
    return calloc(1, sizeof(int));
}

static void describeOwner(cpxArchive *archive, void *data) {
    Owner *owner = data;
    for (int kind = 0; kind < KINDS; kind++) {
        int *block = cpxArchiveIsLoading(archive) ? newBlock(owner) : dataOf(owner, kind);
        cpxArchiveAddress(archive, "block", block, sizeof *block);
    }
    if (owner->refuses) cpxArchiveFail(archive, "no");
}

static void freeBlock(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Owner *owner = data;
    if (event != CPX_OBJECT_RELEASED || !object.userData) return;
    if (object.body) ck_assert_ptr_eq(cpBodyGetUserData(object.body), object.userData);
    if (object.conveyor) ck_assert(cpxConveyorGetUserData(object.conveyor) == object.userData);
    if (object.shape) ck_assert(cpShapeGetUserData(object.shape) && cpShapeGetBody(object.shape));
    if (object.constraint) ck_assert(cpConstraintIsSimpleMotor(object.constraint));
    // `body` is NULL once the world is being freed.
    for (int kind = 0; owner->body && kind < KINDS; kind++)
        ck_assert_ptr_ne(dataOf(owner, kind), object.userData);
    ck_assert(!owner->body || (object.body != owner->body && object.shape != owner->shape &&
                               object.constraint != owner->joint &&
                               object.conveyor != owner->belt && !object.timer.id));
    owner->blocks--;
    free(object.userData);
}

static void ignore(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void ownerInit(Owner *owner) {
    *owner = (Owner){.rig = rigNew(MEBIBYTE)};
    cpxWorld *world = owner->rig.world;
    owner->body = addCrate(owner->rig, cpvzero);
    owner->shape = shapeOf(owner->body);
    owner->joint = cpxWorldAddConstraint(
        world, cpSimpleMotorNew(owner->body, cpSpaceGetStaticBody(owner->rig.space), 1));
    owner->belt = cpxConveyorNew(world, cpv(0, 90), cpv(50, 90), 1);
    owner->timer = cpxTimerAfter(world, 99, ignore, newBlock(owner));
    cpBodySetUserData(owner->body, newBlock(owner));
    cpShapeSetUserData(owner->shape, newBlock(owner));
    cpConstraintSetUserData(owner->joint, newBlock(owner));
    EXPECT_OK(cpxConveyorSetUserData(owner->belt, newBlock(owner)));
    EXPECT_OK(cpxWorldNameFuncAs(world, "ignore", (cpxAnyFunc)ignore, CPX_ROLE_TIMER));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describeOwner, owner));
    EXPECT_OK(cpxWorldSetObjectFunc(world, freeBlock, owner));
    EXPECT_OK(cpxWorldSetWarningFunc(world, NULL, NULL));
}

static void expectBlocksAfterAStep(Owner *owner, int sets) {
    runSteps(owner->rig, 1);
    ck_assert_int_eq(owner->blocks, sets * KINDS);
    for (int kind = 0; kind < KINDS; kind++) ++*dataOf(owner, kind);
}

TEST(replacedUserDataIsReleasedOnceNoSnapshotHasIt) {
    Owner owner;
    ownerInit(&owner);
    cpxWorld *world = owner.rig.world;
    cpxBuffer save = saveOf(world);
    load(world, save);
    expectBlocksAfterAStep(&owner, 1);

    const int *first = dataOf(&owner, 0);
    cpxSnapshot *early = cpxSnapshotNew(world);
    for (int i = 0; i < 3; i++) load(world, save);
    expectBlocksAfterAStep(&owner, 2);
    const int *second = dataOf(&owner, 0);
    cpxSnapshot *late = cpxSnapshotNew(world);
    EXPECT_OK(cpxSnapshotRestore(early));
    ck_assert_ptr_eq(dataOf(&owner, 0), first);
    expectBlocksAfterAStep(&owner, 2);
    EXPECT_OK(cpxSnapshotRestore(late));
    ck_assert_ptr_eq(dataOf(&owner, 0), second);
    cpxSnapshotFree(late);
    expectBlocksAfterAStep(&owner, 2);
    EXPECT_OK(cpxSnapshotRestore(early));
    expectBlocksAfterAStep(&owner, 1);

    owner.refuses = true;
    EXPECT_REFUSAL(cpxWorldLoad(world, save.data, save.size), CPX_ERROR_FORMAT, "no");
    ck_assert_ptr_eq(dataOf(&owner, 0), first);
    expectBlocksAfterAStep(&owner, 1);

    owner.refuses = false;
    load(world, save);
    owner.body = NULL;
    rigFree(owner.rig);
    ck_assert_int_eq(owner.blocks, 0);
    cpxBufferFree(&save);
}

/// The other world gets its history before the load, or after.
LOOP_TEST(sealsAndRegistrationsAreKeptAndSaved, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    Rig other = rigNew(run ? 0 : MEBIBYTE);
    cpBody *ghost = addCrate(rig, cpvzero), *crate = addCrate(rig, cpv(50, 0));
    const uint64_t ids[] = {
        cpxWorldGetObjectId(rig.world, (cpxObject){CPX_OBJECT_BODY, .body = ghost}),
        cpxWorldGetObjectId(rig.world, (cpxObject){CPX_OBJECT_BODY, .body = crate})};
    cpxBuffer plain = saveOf(rig.world);
    EXPECT_OK(cpxHistoryUnregisterBody(rig.history, ghost));
    EXPECT_OK(cpxWorldSealBody(rig.world, cpSpaceGetStaticBody(rig.space)));
    cpxBuffer marked = saveOf(rig.world);
    EXPECT_REFUSAL(cpxSaveCompare(plain.data, plain.size, marked.data, marked.size),
                   CPX_ERROR_STATE, "sealed");
    load(rig.world, plain);
    expectWorldToBe(rig.world, marked);

    load(other.world, marked);
    expectWorldToBe(other.world, marked);
    if (run) other.history = cpxHistoryNew(other.world, MEBIBYTE);
    ghost = cpxWorldFindObject(other.world, ids[0]).body;
    crate = cpxWorldFindObject(other.world, ids[1]).body;
    runSteps(other, 10);
    const cpFloat height = cpBodyGetPosition(ghost).y;
    EXPECT_OK(cpxHistorySeek(other.history, 1));
    ck_assert(cpBodyGetPosition(ghost).y == height && cpBodyGetPosition(crate).y > height);
    cpxBufferFree(&plain);
    cpxBufferFree(&marked);
    rigFree(rig);
    rigFree(other);
}

static const char *const refusals[] = {
    "level 9 is not installed", "saved with 8 bytes and now has 9",
    "saved with 8 bytes and now has 7", "saved as float", "\"tags\" was not named again"};
static int refusal;

static void describeAndRefuse(cpxArchive *archive, void *data) {
    Workshop *shop = data;
    char motto[9] = "";
    if (refusal == 1 || refusal == 2) cpxArchiveBytes(archive, "motto", motto, 11 - 2 * refusal);
    if (refusal == 3) cpxArchiveInt(archive, "heat", 0);
    if (refusal == 4) return;
    workshopDescribe(archive, shop);
    EXPECT_OK(cpxWorldDestroyBody(shop->rig.world, shop->state.crate));
    addBall(shop->rig, cpvzero, 5);
    cpxArchiveFail(archive, refusals[0]);
    ck_assert(!cpxWorldAddBody(shop->rig.world, NULL));
}

LOOP_TEST(aRefusedLoadChangesNothing, 2 * 5) {
    Workshop *shop = workshopNew(), *twin = workshopNew();
    cpxWorld *world = shop->rig.world;
    runSteps(twin->rig, run % 2);
    cpxBuffer save = saveOf(run % 2 ? twin->rig.world : world);
    runSteps(shop->rig, 9), runSteps(twin->rig, 9 - run % 2);
    cpBodySetPosition(shop->state.hand, cpv(7, 70)),
        cpBodySetPosition(twin->state.hand, cpv(7, 70));
    cpxBuffer before = saveOf(world);
    uint8_t state[sizeof shop->state];
    memcpy(state, &shop->state, sizeof state);

    refusal = run / 2;
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describeAndRefuse, shop));
    EXPECT_REFUSAL(cpxWorldLoad(world, save.data, save.size),
                   refusal ? CPX_ERROR_STATE : CPX_ERROR_FORMAT, refusals[refusal]);
    EXPECT_OK(cpxWorldSetArchiveFunc(world, workshopDescribe, shop));
    ck_assert(memcmp(state, (const void *)&shop->state, sizeof state) == 0);
    expectWorldToBe(world, before);
    for (int i = 0; i < 2; i++) {
        runSteps(shop->rig, 20), runSteps(twin->rig, 20);
        ck_assert(cpxWorldGetHash(world) == cpxWorldGetHash(twin->rig.world));
        EXPECT_OK(cpxHistorySeek(shop->rig.history, 5));
        EXPECT_OK(cpxHistorySeek(twin->rig.history, 5));
    }
    cpxBufferFree(&save);
    cpxBufferFree(&before);
    workshopFree(shop);
    workshopFree(twin);
}

static void refuseAtOnce(cpxArchive *archive, void *starves) {
    if (starves) failAllocations(0, 1000000);
    cpxArchiveFail(archive, "too old");
}

/// The game may refuse because its own memory has run out.
LOOP_TEST(theGameHearsNothingOfARefusedLoadsObjects, 2) {
    Workshop *shop = workshopNew(), *other = workshopNew();
    cpxWorld *world = shop->rig.world;
    cpxBuffer save = saveOf(other->rig.world), none = {NULL, 0};
    int events = 0;
    const uint64_t hash = cpxWorldGetHash(world);
    EXPECT_OK(cpxWorldSetObjectFunc(world, countEvent, &events));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, refuseAtOnce, run ? shop : NULL));
    EXPECT_REFUSAL(cpxWorldLoad(world, save.data, save.size), CPX_ERROR_FORMAT, "too old");
    failAllocations(0, 0);
    ck_assert(cpxWorldGetHash(world) == hash);
    runSteps(shop->rig, 1);
    ck_assert_int_eq(events, 0);
    EXPECT_OK(cpxWorldSetArchiveFunc(world, refuseAtOnce, NULL));
    EXPECT_REFUSAL(cpxWorldSave(world, &none), CPX_ERROR_FORMAT, "too old");
    cpxBufferFree(&save);
    workshopFree(shop);
    workshopFree(other);
}

typedef struct Record {
    int64_t score;
    const void *pointer;
} Record;

static void describeRecord(cpxArchive *archive, void *record) {
    cpxArchiveBytes(archive, "record", record, sizeof(Record));
}

TEST(bytesThatHoldAPointerAreNotSaved) {
    const Rig rig = rigNew(0);
    cpBody *crate = addCrate(rig, cpvzero);
    Record record;
    memset(&record, 0, sizeof record);
    record.score = INT64_MAX / 3;
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, describeRecord, &record));
    cpxBuffer save = saveOf(rig.world);
    cpxBufferFree(&save);
    const void *const pointers[] = {crate, shapeOf(crate), rig.world, rig.space,
                                    cpxConveyorNew(rig.world, cpv(0, 90), cpv(50, 90), 1)};
    for (size_t i = 0; i < sizeof pointers / sizeof *pointers; i++) {
        record.pointer = pointers[i];
        EXPECT_REFUSAL(cpxWorldSave(rig.world, &save), CPX_ERROR_UNSUPPORTED,
                       "\"record\" hold a pointer at offset 8");
    }
    rigFree(rig);
}

typedef struct Entity {
    int health;
    cpBody body;
} Entity;

static void moveEntity(cpxArchive *archive, void *entities) {
    cpxArchiveAddress(archive, "entity", (Entity *)entities + cpxArchiveIsLoading(archive),
                      sizeof(Entity));
}

TEST(userDataThatHoldsItsOwnObjectIsNotReleased) {
    const Rig rig = rigNew(0);
    Entity entities[2] = {0}; // cpBodyInit reads the mass and the moment before it sets them.
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyInit(&entities[0].body, 1, 1));
    cpBodySetUserData(body, &entities[0]);
    int events = 0;
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, countEvent, &events));
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, moveEntity, entities));
    cpxBuffer save = saveOf(rig.world);
    load(rig.world, save);
    runSteps(rig, 1);
    ck_assert(cpBodyGetUserData(body) == &entities[1] && events == 0);
    cpxWorldFree(rig.world);
    cpSpaceFree(rig.space);
    cpxBufferFree(&save);
}
