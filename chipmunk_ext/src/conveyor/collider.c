#include "collider.h"

#include "../physics/part.h"
#include "contacts.h"
#include "motion.h"
#include "pinch.h"

static cpxBelts *beltsOf(cpxPartOwner *owner) {
    return (cpxBelts *)(void *)((char *)owner - offsetof(cpxBelts, partOwner));
}

static cpxFloors *floorsOf(cpxPartOwner *owner) {
    return &beltsOf(owner)->floors;
}

static void survey(cpxPartOwner *owner, cpShape *shape, cpShape *other) {
    const cpxPart *part = cpxFindPart(shape);
    if (part && part->kit->path->isFloor) cpxFloorsSurvey(floorsOf(owner), part, other);
}

static void collide(cpxPartOwner *owner, cpxTouch *touch) {
    // Running or not, a belt is part of the level, whose pieces do not report touching each other.
    if (cpxShapeIsScenery(touch->cargo)) return;
    const cpxPart *part = cpxFindPart(touch->part);
    if (!part) {
        cpxTouchCollide(touch);
    } else if (part->kit->path->isFloor) {
        cpxFloorsCollide(floorsOf(owner), touch, part);
    } else {
        cpxCollideWithBelt(touch, part);
        // Whether it is pinched is known only once all of the cargo's contacts are.
        if (touch->arbiter && cpxMayBePinched(touch, part)) owner->hasOwnContacts = true;
        if (cpxNoteIfSmall(&beltsOf(owner)->smallCargo, touch, part)) owner->hasOwnContacts = true;
    }
}

static bool claim(cpxPartOwner *owner, cpArbiter *arbiter, cpFloat dt) {
    CP_ARBITER_GET_SHAPES(arbiter, a, b)
    const cpxPart *first = cpxFindPart(a), *part = first ? first : cpxFindPart(b);
    if (!part) return false;
    const cpxTouch touch = {NULL, part->shape, first ? b : a, arbiter};
    if (part->kit->path->isFloor) {
        cpxFloorsPrepare(floorsOf(owner), arbiter, part, touch.cargo, dt);
        return true;
    }
    if (cpxMayBePinched(&touch, part)) cpxEasePinch(&touch, part);
    return false;
}

static void warmStart(cpxPartOwner *owner, cpFloat dtRatio) {
    cpxFloorsGuardCrowds(floorsOf(owner));
    cpxDragsWarmStart(floorsOf(owner)->drags.items, floorsOf(owner)->drags.count, dtRatio);
}

static void iterate(cpxPartOwner *owner) {
    const cpxFloors *floors = floorsOf(owner);
    cpxDragsIterate(floors->drags.items, floors->drags.count, floors->edges.count > 0);
}

static void finish(cpxPartOwner *owner, cpFloat dt) {
    const cpxSmallCargoList *list = &beltsOf(owner)->smallCargo;
    for (size_t i = 0; i < list->count; i++) cpxStopAtClosedGaps(list->items[i], dt);
}

void cpxColliderInstall(cpxBelts *belts) {
    belts->partOwner = (cpxPartOwner){.collide = collide,
                                      .isFound = cpxIsFoundByQuery,
                                      .shapeQueryFunc = cpxFindShapeQueryFunc(),
                                      .survey = survey,
                                      .claim = claim,
                                      .warmStart = warmStart,
                                      .iterate = iterate,
                                      .finish = finish};
    cpxTrackerSetPartOwner(belts->world->tracker, &belts->partOwner);
}

void cpxColliderReset(cpxBelts *belts) {
    cpxFloorsClear(&belts->floors);
    belts->smallCargo.count = 0;
    belts->partOwner.hasOwnContacts = belts->floorCount > 0;
}
