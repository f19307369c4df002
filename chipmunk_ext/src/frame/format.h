// The layout of a frame. Each record starts with flags that say which of its rarer fields follow.
//
//   pair details | joint impulses | warm starts | bodies | pair heads | footer
//
// The last three are the outline, which is all that compaction reads.
#ifndef CPX_FORMAT_H
#define CPX_FORMAT_H

#include "../physics/cache.h"

typedef struct cpxFooter {
    uint32_t bodies, pairs, contacts, warmStarts;
    uint32_t headsAt; ///< In the outline.
    uint32_t outlineSize;
} cpxFooter;

_Static_assert(sizeof(cpxFooter) == CPX_FOOTER_BYTES, "the history reads this much first");

static inline cpxFooter cpxFooterOf(const cpxBytes *frame) {
    cpxFooter footer;
    memcpy(&footer, frame->items + frame->count - sizeof footer, sizeof footer);
    return footer;
}

/// `frame` may be the outline alone.
static inline const uint8_t *cpxOutlineOf(const cpxBytes *frame) {
    return frame->items + frame->count - cpxFooterOf(frame).outlineSize;
}

/// A body: entry id, flags, centre of gravity, angle, velocity, spin, and then each of these.
enum {
    CPX_BODY_TURNED = 1,  ///< Cosine and sine.
    CPX_BODY_OFFSET = 2,  ///< Its origin, which is not its centre of gravity.
    CPX_BODY_BIASED = 4,  ///< Bias velocity and spin.
    CPX_BODY_IDLE = 8,    ///< Idle time.
    CPX_BODY_PUSHED = 16, ///< Force and torque.
    CPX_BODY_MAX_BYTES = 5 + 17 * sizeof(cpFloat)
};

/// A pair's head: key, flags and user data. Its details: age, material, handlers, normal, contacts.
enum {
    CPX_PAIR_STATE = 7,        ///< The mask of its cpArbiterState.
    CPX_PAIR_COUNT_SHIFT = 3,  ///< Two bits count its contacts.
    CPX_PAIR_ACTIVE = 1 << 5,  ///< Only then do contacts have points.
    CPX_PAIR_FLIPPED = 1 << 6, ///< Shape `a` has the higher id.
    CPX_PAIR_SWAPPED = 1 << 7,
    CPX_PAIR_DATA = 1 << 8,
    CPX_PAIR_AGED = 1 << 9,
    CPX_PAIR_MATERIAL = 1 << 10, ///< Not the product of the shapes' own.
    CPX_PAIR_HANDLERS = 1 << 11, ///< Not those of the pair before.
    CPX_PAIR_HASHES = 1 << 12,
    CPX_PAIR_MASSES = 1 << 13, ///< Not those that the bodies and points give.
    CPX_PAIR_ROUND = 1 << 14,  ///< Two circles, whose points follow from the normal.
    CPX_PAIR_HEAD_MAX_BYTES = 12 + 2 + sizeof(cpDataPointer),
    CPX_PAIR_MAX_BYTES = sizeof(cpArbiter) + CP_MAX_CONTACTS_PER_ARBITER * sizeof(struct cpContact)
};

typedef struct cpxHandlers {
    cpCollisionHandler *pair, *a, *b;
} cpxHandlers;

typedef struct cpxPairHead {
    uint64_t key;
    uint16_t flags;
    cpDataPointer data;
} cpxPairHead;

/// Keys rise, so each half is usually a short way from the one before: 4 bytes, or else 12.
static inline uint8_t *cpxPutKey(uint8_t *out, uint64_t key, uint64_t previous) {
    const uint32_t low = (uint32_t)(key >> 32);
    const uint32_t step = low - (uint32_t)(previous >> 32), gap = (uint32_t)key - low;
    const uint32_t packed = (step >> 12 | gap >> 20) ? 0 : step << 20 | gap;
    CPX_PUT(out, packed);
    if (!packed) CPX_PUT(out, key);
    return out;
}

static inline const uint8_t *cpxGetKey(const uint8_t *in, uint64_t *key) {
    uint32_t packed;
    CPX_GET(in, packed);
    const uint64_t low = (*key >> 32) + (packed >> 20);
    *key = low << 32 | (low + (packed & 0xFFFFF));
    if (!packed) CPX_GET(in, *key);
    return in;
}

/// `head` holds the one before, or zeros.
static inline const uint8_t *cpxGetPairHead(const uint8_t *in, cpxPairHead *head) {
    in = cpxGetKey(in, &head->key);
    CPX_GET(in, head->flags);
    head->data = NULL;
    if (head->flags & CPX_PAIR_DATA) CPX_GET(in, head->data);
    return in;
}

/// Reads what follows a body's id into the motion of `body`.
static inline const uint8_t *cpxGetMotion(const uint8_t *in, cpBody *body) {
    const uint8_t flags = *in++;
    CPX_GET(in, body->p);
    CPX_GET(in, body->a);
    CPX_GET(in, body->v);
    CPX_GET(in, body->w);
    cpVect rotation = {1, 0}, origin = body->p;
    body->v_bias = body->f = cpvzero;
    body->w_bias = body->t = body->sleeping.idleTime = 0;
    if (flags & CPX_BODY_TURNED) CPX_GET(in, rotation);
    if (flags & CPX_BODY_OFFSET) CPX_GET(in, origin);
    if (flags & CPX_BODY_BIASED) CPX_GET(in, body->v_bias), CPX_GET(in, body->w_bias);
    if (flags & CPX_BODY_IDLE) CPX_GET(in, body->sleeping.idleTime);
    if (flags & CPX_BODY_PUSHED) CPX_GET(in, body->f), CPX_GET(in, body->t);
    body->transform =
        cpTransformNew(rotation.x, rotation.y, -rotation.y, rotation.x, origin.x, origin.y);
    return in;
}

/// The contact points of two circles, from the normal. The writer checks that these are Chipmunk's
/// to the last bit before it relies on them.
static inline void cpxRoundPoints(const cpArbiter *arbiter, cpVect points[2]) {
    const cpCircleShape *a = (const cpCircleShape *)arbiter->a,
                        *b = (const cpCircleShape *)arbiter->b;
    const cpVect centreA = cpTransformPoint(arbiter->body_a->transform, a->c),
                 centreB = cpTransformPoint(arbiter->body_b->transform, b->c);
    points[0] = cpvsub(cpvadd(centreA, cpvmult(arbiter->n, a->r)), arbiter->body_a->p);
    points[1] = cpvsub(cpvadd(centreB, cpvmult(arbiter->n, -b->r)), arbiter->body_b->p);
}

// read.c
void cpxReadBodies(cpxWatch *watch, const cpxBytes *frame);
void cpxReadContacts(cpxWatch *watch, const cpxBytes *frame);

// sketch.c
void cpxResumeBodies(cpxWatch *watch, const cpxCompactFrame *compactFrame);
void cpxResumeContacts(cpxWatch *watch, const cpxCompactFrame *compactFrame);

/// The shapes of a pair's key, the lower id first.
static inline void cpxShapesOfKey(const cpxWatch *watch, uint64_t key, cpShape *shapes[2]) {
    shapes[0] = cpxMapGet(&watch->shapesById, key >> 32);
    shapes[1] = cpxMapGet(&watch->shapesById, (uint32_t)key);
}

// restore.c
void cpxArbiterEnter(cpSpace *space, cpArbiter *arbiter, bool isActive);

#endif
