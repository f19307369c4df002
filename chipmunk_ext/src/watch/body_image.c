// A body's ledger entry. The image always has its properties. It has its motion only while that is
// not in the frames, and a sleeper's image ends with the arbiters that it took out of the cache.
#include "../physics/cache.h"

/// A rogue is recorded as still if it has shapes in the space, and otherwise only for its lists.
typedef enum Mode { MODE_MOVING, MODE_STILL, MODE_PART, MODE_STATIC_PART, MODE_LISTS } Mode;

enum {
    PROPERTY_BYTES = CPX_SPAN(cpBody, velocity_func, p),
    MOTION_BYTES = CPX_SPAN(cpBody, p, userData)
};

typedef struct Head {
    uint8_t properties[PROPERTY_BYTES];
    cpDataPointer userData;
    cpShape *shapes;
    cpConstraint *joints;
    cpVect velocity; ///< With `spin`, a kinematic body's, which compact frames must have exactly.
    cpFloat spin;
    uint16_t mode, isRogue;
    uint32_t arbiterCount;
} Head;

typedef struct Still {
    Head head;
    uint8_t motion[MOTION_BYTES];
    cpVect biasVelocity;
    cpFloat biasSpin, idleTime;
    cpBody *root, *next;
} Still;

typedef struct SleepingArbiter {
    cpArbiter arbiter;
    struct cpContact contacts[CP_MAX_CONTACTS_PER_ARBITER];
} SleepingArbiter;

static Mode modeOf(const cpxTracked *tracked) {
    const cpBody *body = tracked->entry.object;
    if (tracked->isRogue && !body->shapeList) return MODE_LISTS;
    if (tracked->isPart) return cpxIsStatic(body) ? MODE_STATIC_PART : MODE_PART;
    return cpxIsResting(body) || tracked->entry.place != CPX_PLACE_IN_PLAY ? MODE_STILL
                                                                           : MODE_MOVING;
}

static bool ownsAsleep(const cpBody *body, const cpArbiter *arbiter) {
    return body->sleeping.root && cpxSleepOwner(arbiter) == body;
}

/// Either zero as +0, since the sign of a bias velocity's zero is a tag and not state.
static cpFloat untagged(cpFloat value) {
    return value == 0 ? 0 : value;
}

static void makeImage(const cpxTracked *tracked, Still *image) {
    cpBody *body = tracked->entry.object;
    memset(image, 0, sizeof *image);
    Head *head = &image->head;
    head->mode = (uint16_t)modeOf(tracked);
    head->isRogue = tracked->isRogue;
    head->shapes = body->shapeList;
    head->joints = body->constraintList;
    if (head->mode == MODE_LISTS) return;
    memcpy(head->properties, body, PROPERTY_BYTES);
    head->userData = body->userData;
    if (head->mode == MODE_MOVING && body->m == (cpFloat)INFINITY) {
        head->velocity = body->v;
        head->spin = body->w;
    }
    if (head->mode != MODE_STILL) return;
    memcpy(image->motion, &body->p, MOTION_BYTES);
    image->biasVelocity = cpv(untagged(body->v_bias.x), untagged(body->v_bias.y));
    image->biasSpin = untagged(body->w_bias);
    image->idleTime = body->sleeping.idleTime;
    image->root = body->sleeping.root;
    image->next = body->sleeping.next;
    if (!image->root) return;
    CP_BODY_FOREACH_ARBITER(body, arbiter) head->arbiterCount += ownsAsleep(body, arbiter);
}

static void makeArbiterImage(const cpArbiter *arbiter, SleepingArbiter *image) {
    memset(image, 0, sizeof *image);
    memcpy(&image->arbiter, arbiter, offsetof(cpArbiter, body_a));
    memcpy(&image->arbiter.n, &arbiter->n, CPX_SPAN(cpArbiter, n, swapped));
    image->arbiter.count = arbiter->count;
    image->arbiter.swapped = arbiter->swapped;
    image->arbiter.state = arbiter->state;
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &image->contacts[i];
        memcpy(contact, &arbiter->contacts[i], sizeof *contact);
        contact->bounce = contact->jBias = contact->bias = 0;
    }
}

static size_t headSize(Mode mode) {
    return mode == MODE_STILL ? sizeof(Still) : sizeof(Head);
}

static const SleepingArbiter *arbiterImage(const void *image, size_t index) {
    return (const void *)((const uint8_t *)image + cpxPadded(sizeof(Still)) +
                          index * cpxPadded(sizeof(SleepingArbiter)));
}

size_t cpxBodyImageSize(const cpBody *body) {
    return cpxPadded(headSize(cpxIsResting(body) ? MODE_STILL : MODE_MOVING));
}

_Static_assert(sizeof(Still) <= CPX_POSE_IMAGE_BYTES, "the history reads only this much");

cpxPose cpxImagePose(const void *image) {
    cpBody body;
    memcpy(&body.p, ((const Still *)image)->motion, MOTION_BYTES);
    return cpxPoseOf(&body);
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    cpBody *body = entry->object;
    Still image;
    makeImage((const cpxTracked *)entry, &image);
    if (!cpxBytesAppendPadded(images, &image, headSize((Mode)image.head.mode))) return false;
    if (!image.head.arbiterCount) return true;
    CP_BODY_FOREACH_ARBITER(body, arbiter) {
        if (!ownsAsleep(body, arbiter)) continue;
        SleepingArbiter sleeping;
        makeArbiterImage(arbiter, &sleeping);
        if (!cpxBytesAppendPadded(images, &sleeping, sizeof sleeping)) return false;
    }
    return true;
}

static cpxLook lookClosely(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    cpBody *body = entry->object;
    Still image;
    makeImage(tracked, &image);
    const size_t size = headSize((Mode)image.head.mode);
    if (entry->size < size || memcmp(&image, entry->image, size) != 0) return CPX_LOOK_CHANGED;
    size_t index = 0;
    for (cpArbiter *arbiter = body->arbiterList; index < image.head.arbiterCount;
         arbiter = cpArbiterNext(arbiter, body)) {
        if (!ownsAsleep(body, arbiter)) continue;
        SleepingArbiter sleeping;
        makeArbiterImage(arbiter, &sleeping);
        if (CPX_DIFFER(sleeping, *arbiterImage(entry->image, index++))) return CPX_LOOK_CHANGED;
    }
    return image.root && !tracked->isExpected ? CPX_LOOK_SETTLED : CPX_LOOK_SAME;
}

static cpxLook look(const cpxEntry *entry) {
    const cpBody *body = entry->object;
    const Head *head = entry->image;
    if (head->mode != MODE_MOVING || body->m == (cpFloat)INFINITY || body->sleeping.root)
        return lookClosely(entry);
    const bool isSame = !CPX_DIFFER(head->properties, *body) && head->userData == body->userData &&
                        head->shapes == body->shapeList && head->joints == body->constraintList;
    return isSame ? CPX_LOOK_SAME : CPX_LOOK_CHANGED;
}

static uint32_t arbiterCountOf(const cpxTarget *target) {
    return target->place == CPX_PLACE_NONE ? 0 : ((const Head *)target->image)->arbiterCount;
}

static bool prepare(const cpxTarget *target) {
    cpxWatch *watch = ((cpxTracked *)target->entry)->watch;
    cpBody *body = target->entry->object;
    if (target->formerPlace == CPX_PLACE_IN_PLAY && body->sleeping.root) {
        CP_BODY_FOREACH_ARBITER(body, arbiter) watch->sleepingArbiters++;
    }
    for (uint32_t i = 0; i < arbiterCountOf(target); i++) {
        if (!cpxPrepareBlock(&watch->contactBlocks,
                             (size_t)arbiterImage(target->image, i)->arbiter.count,
                             sizeof(struct cpContact)))
            return false;
    }
    return true;
}

/// Runs before any body is loaded, and after the active arbiters have left the lists.
static void unload(const cpxTarget *target) {
    cpBody *body = target->entry->object;
    if (target->formerPlace != CPX_PLACE_IN_PLAY || !body->sleeping.root) return;
    for (cpArbiter *arbiter = body->arbiterList, *next = NULL; arbiter; arbiter = next) {
        next = cpArbiterNext(arbiter, body);
        if (!ownsAsleep(body, arbiter)) continue;
        cpxUnthread(arbiter);
        cpxFree(arbiter->contacts);
        cpxArbiterGiveBack(body->space, arbiter);
    }
}

static void loadMotion(cpBody *body, const Head *head) {
    const bool isStill = head->mode == MODE_STILL;
    const Still *still = (const Still *)head;
    body->sleeping.root = isStill ? still->root : NULL;
    body->sleeping.next = isStill ? still->next : NULL;
    body->sleeping.idleTime = isStill                          ? still->idleTime
                              : head->mode == MODE_STATIC_PART ? (cpFloat)INFINITY
                                                               : 0;
    if (!isStill) return;
    memcpy(&body->p, still->motion, MOTION_BYTES);
    body->v_bias = still->biasVelocity;
    body->w_bias = still->biasSpin;
}

static void load(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    cpBody *body = tracked->entry.object;
    const Head *head = target->place == CPX_PLACE_NONE ? NULL : target->image;
    const cpxPose pose = cpxPoseOf(body);
    const bool wasStatic = cpxIsStatic(body), wasRogue = tracked->isRogue;
    tracked->isRogue = head ? head->isRogue != 0 : wasRogue;
    body->space = cpxRestorePlace(target);
    body->shapeList = head ? head->shapes : NULL;
    body->constraintList = head ? head->joints : NULL;
    tracked->as.body.jointCount = 0;
    if (head && head->mode != MODE_LISTS) {
        memcpy(body, head->properties, PROPERTY_BYTES);
        body->userData = head->userData;
        loadMotion(body, head);
    } else {
        body->sleeping.root = body->sleeping.next = NULL;
        if (!wasStatic) body->sleeping.idleTime = 0;
    }
    if (head && head->mode == MODE_MOVING && body->m == (cpFloat)INFINITY) {
        body->v = head->velocity;
        body->w = head->spin;
    }
    if (!tracked->isRogue || !wasRogue)
        cpxSetTag(CPX_OBJECT_BODY, body,
                  body->space        ? CPX_TAG_IN_PLAY
                  : tracked->isRogue ? CPX_TAG_NONE
                                     : CPX_TAG_KEPT);
    // The level's static body changes with every shape added to it, which need not reindex the
    // rest.
    const cpxPose now = cpxPoseOf(body);
    tracked->hasMoved = !wasStatic || !cpxIsStatic(body) || CPX_DIFFER(pose, now);
}

void cpxRestoreSleepingArbiters(cpxWatch *watch, const cpxTarget *target) {
    for (uint32_t i = 0; i < arbiterCountOf(target); i++) {
        const SleepingArbiter *image = arbiterImage(target->image, i);
        cpArbiter *arbiter = cpxArbiterTake(watch->space, image->arbiter.a, image->arbiter.b);
        memcpy(arbiter, &image->arbiter, sizeof *arbiter);
        arbiter->body_a = arbiter->a->body;
        arbiter->body_b = arbiter->b->body;
        arbiter->contacts = cpxTakeBlock(&watch->contactBlocks);
        memcpy(arbiter->contacts, image->contacts,
               (size_t)arbiter->count * sizeof *arbiter->contacts);
        cpxThread(arbiter);
        // The other body's list is out of order now, and it may not be among the targets.
        cpxStir(cpxWatchFind(watch, arbiter->body_a == target->entry->object ? arbiter->body_b
                                                                             : arbiter->body_a));
    }
}

const cpxEntryClass cpxBodyEntry = {.rank = CPX_RANK_BODY,
                                    .look = look,
                                    .save = save,
                                    .prepare = prepare,
                                    .unload = unload,
                                    .load = load,
                                    CPX_TRACKED_FUNCTIONS};
