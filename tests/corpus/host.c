#include "host.h"

#include "../support/test.h"
#include "port.h"

#include <ChipmunkDemo.h>

extern ChipmunkDemo Buoyancy, Chains, ContactGraph, Convex, Crane, Joints, LogoSmash, OneWay,
    Planet, Player, Plink, Pump, PyramidStack, PyramidTopple, Query, Shatter, Slice, Springies,
    Sticky, Tank, TheoJansen, Tumble, Unicycle;
extern ChipmunkDemo bench_list[];
extern int bench_count;

Scene hostScene(int index) {
    static const ChipmunkDemo *const demos[] = {
        &Buoyancy,     &Chains,        &ContactGraph, &Convex,  &Crane,   &Joints,
        &LogoSmash,    &OneWay,        &Planet,       &Player,  &Plink,   &Pump,
        &PyramidStack, &PyramidTopple, &Query,        &Shatter, &Slice,   &Springies,
        &Sticky,       &Tank,          &TheoJansen,   &Tumble,  &Unicycle};
    const int demoCount = sizeof demos / sizeof *demos;
    EXPECT(demoCount + bench_count == SCENE_COUNT, "there are %d benchmarks", bench_count);
    const ChipmunkDemo *demo = index < demoCount ? demos[index] : &bench_list[index - demoCount];
    const bool cuts = demo == &Shatter || demo == &Slice;
    return (Scene){
        .name = demo->name,
        .dt = demo->timestep,
        .init = demo->initFunc,
        .update = demo->updateFunc,
        .destroy = demo->destroyFunc,
        .actsAfterStep = cuts || demo == &Player || demo == &Pump || demo == &Query,
        .destroysObjects = cuts || demo == &Chains || demo == &Sticky || demo == &Crane,
        // Time for the hook to reach the crate.
        .openingFrames = demo == &Crane ? 375 : 0,
        .opening = {200, -220},
    };
}

cpVect ChipmunkDemoKeyboard, ChipmunkDemoMouse;
cpBool ChipmunkDemoRightClick, ChipmunkDemoRightDown;

void hostSetControls(Controls controls) {
    ChipmunkDemoMouse = controls.mouse;
    ChipmunkDemoKeyboard = controls.arrowKeys;
    ChipmunkDemoRightClick = controls.rightHeld;
    ChipmunkDemoRightDown = controls.rightPressed;
}

// The scenes give their walls the second filter, to hide them from queries made with the first.
cpShapeFilter GRAB_FILTER = {.categories = 1U << 30, .mask = 1U << 30};
cpShapeFilter NOT_GRABBABLE_FILTER = {.categories = ~(1U << 30), .mask = ~(1U << 30)};

cpShapeFilter hostMouseFilter(void) {
    return GRAB_FILTER;
}

void ChipmunkDemoFreeSpaceChildren(cpSpace *space) {
    portClose(space);
}

// Text and drawing go nowhere.

const char *ChipmunkDemoMessageString;
float ChipmunkDebugDrawPointLineScale = 1;

void ChipmunkDemoPrintString(const char *fmt, ...) {
    (void)fmt;
}

void ChipmunkDemoDefaultDrawImpl(cpSpace *space) {
    (void)space;
}

void ChipmunkDebugDrawSegment(cpVect a, cpVect b, cpSpaceDebugColor color) {
    (void)a, (void)b, (void)color;
}

void ChipmunkDebugDrawFatSegment(cpVect a, cpVect b, cpFloat radius, cpSpaceDebugColor outlineColor,
                                 cpSpaceDebugColor fillColor) {
    (void)a, (void)b, (void)radius, (void)outlineColor, (void)fillColor;
}

void ChipmunkDebugDrawPolygon(int count, const cpVect *verts, cpFloat radius,
                              cpSpaceDebugColor outlineColor, cpSpaceDebugColor fillColor) {
    (void)count, (void)verts, (void)radius, (void)outlineColor, (void)fillColor;
}

void ChipmunkDebugDrawDot(cpFloat size, cpVect pos, cpSpaceDebugColor fillColor) {
    (void)size, (void)pos, (void)fillColor;
}

void ChipmunkDebugDrawBB(cpBB bb, cpSpaceDebugColor outlineColor) {
    (void)bb, (void)outlineColor;
}
