#include "port.h"

#include "../support/rig.h"

#include <stdlib.h>

// The linker names the ends of the sections that hold the scenes' statics.
extern char dataStart[] __asm__("__start_scene_data"), dataEnd[] __asm__("__stop_scene_data");
extern char bssStart[] __asm__("__start_scene_bss"), bssEnd[] __asm__("__stop_scene_bss");

/// NULL while a scene builds its space, so the world meets objects that it does not own.
static cpxWorld *world;
static uint64_t randState;
static int destroyedCount;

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
    static char *freshData;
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
