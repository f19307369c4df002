#include "port.h"

#include "../../chipmunk_ext/src/world/world.h"
#include "../support/rig.h"

#include <stdlib.h>

// The linker names the ends of the sections that hold the scenes' statics.
extern char dataStart[] __asm__("__start_scene_data"), dataEnd[] __asm__("__stop_scene_data");
extern char bssStart[] __asm__("__start_scene_bss"), bssEnd[] __asm__("__stop_scene_bss");

/// NULL while a scene builds its space, so the world meets objects that it does not own.
static cpxWorld *world;
static uint64_t randState;
static int destroyedCount;
static char *freshData;

int ported_rand(void) {
    return (int)(nextRandom(&randState) % ((uint64_t)RAND_MAX + 1));
}

void ported_cpSpaceStep(cpSpace *space, cpFloat dt) {
    (void)space, (void)dt;
    EXPECT_OK(cpxWorldStep(world));
}

/// A scene that frees a body and then its shape makes a harmless second call for the shape.
static void expectDestroyed(cpxStatus status) {
    EXPECT(status == CPX_OK || strstr(cpxGetError(), "destroyed already"), "%s", cpxGetError());
}

#define PORT_OWNERSHIP(Kind)                                              \
    cp##Kind *ported_cpSpaceAdd##Kind(cpSpace *space, cp##Kind *object) { \
        if (!world) return cpSpaceAdd##Kind(space, object);               \
        EXPECT(cpxWorldAdd##Kind(world, object), "%s", cpxGetError());    \
        return object;                                                    \
    }                                                                     \
    void ported_cpSpaceRemove##Kind(cpSpace *space, cp##Kind *object) {   \
        (void)space;                                                      \
        EXPECT_OK(cpxWorldRemove##Kind(world, object));                   \
    }                                                                     \
    void ported_cp##Kind##Free(cp##Kind *object) {                        \
        destroyedCount++;                                                 \
        expectDestroyed(cpxWorldDestroy##Kind(world, object));            \
    }

PORT_OWNERSHIP(Body)
PORT_OWNERSHIP(Shape)
PORT_OWNERSHIP(Constraint)

cpxWorld *portOpen(const Scene *scene) {
    const size_t dataSize = (uintptr_t)dataEnd - (uintptr_t)dataStart;
    const size_t bssSize = (uintptr_t)bssEnd - (uintptr_t)bssStart;
    if (!freshData) {
        freshData = malloc(dataSize);
        EXPECT(freshData, "out of memory");
        memcpy(freshData, dataStart, dataSize);
    }
    memcpy(dataStart, freshData, dataSize);
    memset(bssStart, 0, bssSize);
    randState = 1;
    destroyedCount = 0;

    world = cpxWorldNew(scene->init(), scene->dt);
    EXPECT(world, "%s", cpxGetError());
    EXPECT_OK(cpxWorldAddState(world, dataStart, dataSize));
    EXPECT_OK(cpxWorldAddState(world, bssStart, bssSize));
    EXPECT_OK(cpxWorldAddState(world, &randState, sizeof randState));
    return world;
}

/// A word of the statics is as the loader left it, an object, or plain data.
static void describeWord(cpxArchive *archive, void **word, void *fresh) {
    enum { FRESH = -1 };
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, *word);
    const bool isAlive = tracked && tracked->entry.place != CPX_PLACE_NONE;
    const int64_t kind = cpxArchiveInt(archive, "kind",
                                       isAlive          ? tracked->kind
                                       : *word == fresh ? FRESH
                                                        : CPX_OBJECT_NONE);
    if (kind == FRESH) *word = fresh;
    if (kind == CPX_OBJECT_NONE) cpxArchiveBytes(archive, "word", word, sizeof *word);
    if (kind == CPX_OBJECT_BODY) *word = cpxArchiveBody(archive, "body", *word);
    if (kind == CPX_OBJECT_SHAPE) *word = cpxArchiveShape(archive, "shape", *word);
    if (kind == CPX_OBJECT_CONSTRAINT) *word = cpxArchiveConstraint(archive, "joint", *word);
}

void portDescribe(cpxArchive *archive) {
    const size_t dataSize = (uintptr_t)dataEnd - (uintptr_t)dataStart;
    const size_t bssSize = (uintptr_t)bssEnd - (uintptr_t)bssStart;
    for (size_t i = 0; i < dataSize / sizeof(void *); i++)
        describeWord(archive, (void **)dataStart + i, ((void **)freshData)[i]);
    for (size_t i = 0; i < bssSize / sizeof(void *); i++)
        describeWord(archive, (void **)bssStart + i, NULL);
    cpxArchiveBytes(archive, "last", bssEnd - bssSize % sizeof(void *), bssSize % sizeof(void *));
    cpxArchiveAddress(archive, "statics", bssStart, bssSize);
    cpxArchiveBytes(archive, "rand", &randState, sizeof randState);
}

static void destroyShape(cpShape *shape, void *data) {
    (void)data;
    ported_cpShapeFree(shape);
}

static void destroyBody(cpBody *body, void *data) {
    (void)data;
    ported_cpBodyFree(body);
}

void portClose(cpSpace *space) {
    // Shapes go first, because a scene's separate callbacks expect its joints to be there still.
    cpSpaceEachShape(space, destroyShape, NULL);
    EXPECT_OK(cpxWorldStep(world));
    cpSpaceEachBody(space, destroyBody, NULL);
    EXPECT_OK(cpxWorldStep(world));
    cpxWorldFree(world);
    world = NULL;
}

int portDestroyedCount(void) {
    return destroyedCount;
}
