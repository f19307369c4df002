// Unregistered bodies. They are recorded like any other, which keeps contacts paired and snapshots
// whole; a seek just puts each back where it was afterwards.
#include "history.h"

/// A load may have unregistered some bodies already.
void cpxRegistrationInit(cpxHistory *history) {
    const cpxEntries *entries = &history->world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        const cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        history->hasUnregistered |= tracked && tracked->registration == CPX_UNREGISTERED;
    }
    history->autoRegisters = true;
    cpxTrackerSetRegistration(history->world->tracker, CPX_REGISTERED);
}

void cpxRegistrationEnd(const cpxHistory *history) {
    const cpxEntries *entries = &history->world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked) tracked->registration = CPX_UNDECIDED;
    }
    cpxTrackerSetRegistration(history->world->tracker, CPX_UNDECIDED);
}

/// Bodies older than the history follow the setting at its first frame.
void cpxRegistrationDecide(cpxHistory *history) {
    const cpxEntries *entries = &history->world->ledger.entries;
    for (size_t i = 0; !history->hasRecorded && !history->autoRegisters && i < entries->count;
         i++) {
        cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked && tracked->registration == CPX_UNDECIDED)
            tracked->registration = CPX_UNREGISTERED;
    }
    history->hasRecorded = true;
}

static bool isUnregistered(const cpxHistory *history, const cpxTracked *tracked) {
    if (tracked->isPart) return false;
    if (tracked->registration == CPX_UNDECIDED)
        return !history->hasRecorded && !history->autoRegisters;
    return tracked->registration == CPX_UNREGISTERED;
}

bool cpxHistoryRewindsBody(const cpxHistory *history, const cpxTracked *body) {
    return !isUnregistered(history, body) && !body->entry.immuneSlot;
}

bool cpxRegistrationIsWhole(const cpxHistory *history) {
    const cpxEntries *entries = &history->world->ledger.entries;
    for (size_t i = 0; history->hasUnregistered && i < entries->count; i++) {
        const cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked && tracked->kind == CPX_OBJECT_BODY && tracked->entry.place != CPX_PLACE_NONE &&
            tracked->entry.object != cpSpaceGetStaticBody(cpxWorldGetSpace(history->world)) &&
            isUnregistered(history, tracked))
            return false;
    }
    return history->autoRegisters;
}

typedef struct Carrier {
    cpxHistory *history;
    bool failed;
} Carrier;

static void carry(Carrier *carrier, const cpxTracked *tracked) {
    cpxHistory *history = carrier->history;
    if (!isUnregistered(history, tracked) || tracked->entry.immuneSlot) return;
    cpBody *body = tracked->entry.object;
    const cpxCarriedBody carried = {cpxBodyCarry(body),
                                    cpxLocalTimeCarry(history->world->localTime, body)};
    carrier->failed |= !CPX_PUSH(history->carried, carried);
}

static void carryAwake(cpBody *body, void *data) {
    Carrier *carrier = data;
    const cpxTracked *tracked = cpxTrackerFind(carrier->history->world->tracker, body);
    if (!tracked->entry.isTarget) carry(carrier, tracked);
}

/// A restore moves only its targets and what is awake. Verify's first is to the frame it began at.
bool cpxRegistrationCarry(cpxHistory *history) {
    if (history->isCarrying) return true;
    Carrier carrier = {history, false};
    history->carried.count = 0;
    history->isCarrying = history->isVerifying;
    if (!history->hasUnregistered) return true;
    const cpxLedger *ledger = &history->world->ledger;
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxTarget *target = &ledger->targets.items[i];
        const cpxTracked *tracked = cpxAsTracked(target->entry);
        if (tracked && tracked->kind == CPX_OBJECT_BODY && target->place == CPX_PLACE_IN_PLAY &&
            target->formerPlace == CPX_PLACE_IN_PLAY &&
            tracked->entry.object != cpSpaceGetStaticBody(cpxWorldGetSpace(history->world)))
            carry(&carrier, tracked);
    }
    cpxEachAwakeBody(history->world->tracker, carryAwake, &carrier);
    if (carrier.failed) history->isCarrying = false;
    return !carrier.failed;
}

void cpxRegistrationPutBack(cpxHistory *history) {
    if (history->carried.count) history->world->breakCount++;
    for (size_t i = 0; i < history->carried.count; i++) {
        const cpxCarriedBody *carried = &history->carried.items[i];
        if (!cpBodyGetSpace(carried->motion.body)) continue;
        cpxBodyPutBack(history->world->tracker, &carried->motion);
        cpxLocalTimePutBack(history->world->localTime, carried->motion.body, carried->time);
    }
}

static cpxStatus setRegistration(cpxHistory *history, cpBody *body, cpxRegistration registration,
                                 const char *caller) {
    if (cpxRefuseNull(history, "history", caller) || cpxRefuseNull(body, "body", caller))
        return CPX_ERROR_ARGUMENT;
    if (registration == CPX_UNREGISTERED && cpxRefuseInSession(history->world, caller))
        return CPX_ERROR_STATE;
    cpxTracker *tracker = history->world->tracker;
    if (cpBodyGetSpace(body) != cpxWorldGetSpace(history->world) &&
        (cpBodyGetSpace(body) || !cpxTrackerFind(tracker, body))) {
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is not in this history's world; add it first");
    }
    cpxTracked *tracked = cpxTrackerTrack(tracker, CPX_OBJECT_BODY, body);
    if (!tracked) return cpxFailMemory(caller);
    if (tracked->isPart)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is part of a belt, which always rewinds; pass one of the game's");
    tracked->registration = (uint8_t)registration;
    history->hasUnregistered |= registration == CPX_UNREGISTERED;
    return CPX_OK;
}

cpxStatus cpxHistoryRegisterBody(cpxHistory *history, cpBody *body) {
    return setRegistration(history, body, CPX_REGISTERED, __func__);
}

cpxStatus cpxHistoryUnregisterBody(cpxHistory *history, cpBody *body) {
    return setRegistration(history, body, CPX_UNREGISTERED, __func__);
}

cpBool cpxHistoryIsBodyRegistered(const cpxHistory *history, const cpBody *body) {
    if (CPX_REFUSE_NULL(history) || CPX_REFUSE_NULL(body)) return cpFalse;
    const cpxTracked *tracked = cpxTrackerFind(history->world->tracker, body);
    if (tracked) return !isUnregistered(history, tracked);
    return cpBodyGetSpace(body) == cpxWorldGetSpace(history->world) && history->autoRegisters;
}

cpxStatus cpxHistorySetAutoRegister(cpxHistory *history, cpBool automatic) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    cpxWorld *world = history->world;
    if (!automatic && cpxRefuseInSession(world, __func__)) return CPX_ERROR_STATE;
    // Bodies that cpSpaceAddBody has brought in so far come under the old setting.
    if (!cpSpaceIsLocked(cpxWorldGetSpace(world)) && !cpxTrackerScan(world->tracker))
        return cpxFailMemory(__func__);
    history->autoRegisters = automatic;
    history->hasUnregistered |= !automatic;
    cpxTrackerSetRegistration(world->tracker, automatic ? CPX_REGISTERED : CPX_UNREGISTERED);
    return CPX_OK;
}
