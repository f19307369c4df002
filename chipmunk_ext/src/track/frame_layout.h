// The layout of a frame. Each record starts with flags that say which of its rarer fields follow.
//
//   pair details | joint impulses | bodies | pair heads | footer
//
// The last three are the outline, which is all that compaction reads.
#ifndef CPX_TRACK_FRAME_LAYOUT_H
#define CPX_TRACK_FRAME_LAYOUT_H

#include "frame.h"
#include "internal.h"

typedef struct cpxFooter {
    uint32_t bodies, pairs;
    uint32_t stamp; ///< The space's.
    uint32_t impulsesAt;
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

/// A pair's head: key, flags and user data. Its details: the fields that these flags announce, and
/// then each contact's impulses.
enum {
    CPX_PAIR_STATE = 3,       ///< The mask of its cpArbiterState.
    CPX_PAIR_COUNT_SHIFT = 2, ///< Two bits count its contacts.
    CPX_PAIR_ACTIVE = 1 << 4,
    /// The narrow phase gives its normal, material and contacts again, so only impulses are stored.
    CPX_PAIR_FINDABLE = 1 << 5,
    CPX_PAIR_SWAPPED = 1 << 6,
    CPX_PAIR_DATA = 1 << 7,
    CPX_PAIR_AGED = 1 << 8,      ///< It did not touch in the last step.
    CPX_PAIR_WOKEN = 1 << 9,     ///< It went on the contact lists before the last step.
    CPX_PAIR_HANDLERS = 1 << 10, ///< Not those of the last pair that had any.
    CPX_PAIR_MATERIAL = 1 << 11, ///< Not the product of the shapes' own.
    CPX_PAIR_HASHES = 1 << 12,
    CPX_PAIR_MASSES = 1 << 13, ///< Not those that the bodies and points give.
    CPX_PAIR_HEAD_MAX_BYTES = 12 + 2 + sizeof(cpDataPointer),
    CPX_PAIR_MAX_BYTES = sizeof(cpxPair)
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

/// Gives an arbiter all that CPX_PAIR_FINDABLE stands for, but with as many contacts as it had.
static inline bool cpxFindContactsAgain(cpArbiter *arbiter) {
    cpxManifold manifold;
    if (!cpxCollideShapes(arbiter->a, arbiter->b, &manifold) || manifold.count != arbiter->count)
        return false;
    cpxApplyManifold(arbiter, &manifold);
    for (int i = 0; i < arbiter->count; i++) cpxSetContactMasses(arbiter, &arbiter->contacts[i]);
    return true;
}

// poses.c
void cpxSetPose(cpBody *body, cpxPose pose);

// frame.c
void cpxReadBodies(cpxTracker *tracker, const cpxBytes *frame);
void cpxDropPairsNotIn(cpxTracker *tracker, const cpxBytes *frame);
void cpxReadContacts(cpxTracker *tracker, const cpxBytes *frame);
void cpxResumeBodies(cpxTracker *tracker, const cpxCompactFrame *compactFrame);
void cpxDropPairsNotAmong(cpxTracker *tracker, const cpxPairings *pairings);
void cpxResumeContacts(cpxTracker *tracker, const cpxCompactFrame *compactFrame);

// frame_restore.c: most of a frame's pairs are cached already, and are kept. Both passes go by
// rising key.

/// Releases the pairs from `pair` up to `key`, and returns the first after that key.
cpxPair *cpxDropPairsBefore(cpxPairs *pairs, cpxPair *pair, uint64_t key);

/// The cached pair that follows `previous`, or NULL, made if its key is not `key`.
cpxPair *cpxPairAfter(cpxPairs *pairs, cpxPair *previous, uint64_t key);

/// Makes a pair active, and lists it as `listedAt` says.
void cpxRestoreActive(cpxTracker *tracker, cpxPair *pair);

#endif
