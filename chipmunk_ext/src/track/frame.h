// Frames: the part of a space that changes every step, which is the motion of awake bodies, the
// impulses of awake joints and the cached pairs. The ledger has the rest.
#ifndef CPX_TRACK_FRAME_H
#define CPX_TRACK_FRAME_H

#include "tracker.h"

/// Replaces `frame` with the present one, after a scan. It sets no message.
cpxStatus cpxFrameCapture(cpxTracker *tracker, cpxBytes *frame);

/// A moving body, as much of it as a compact frame keeps.
typedef struct cpxMover {
    uint32_t id; ///< Of its ledger entry.
    cpxPose pose;
    cpxPose next; ///< `pose` plus one step of its velocity and spin.
    /// What the next step will probably add to `next`. It makes frames smaller, and is not kept.
    cpxPose nudge;
} cpxMover;

typedef enum cpxPairingKind {
    CPX_PAIRING_SOLID,
    CPX_PAIRING_PASSING,
    CPX_PAIRING_IGNORED,
    CPX_PAIRING_KINDS
} cpxPairingKind;

/// A pair that has begun and not yet separated.
typedef struct cpxPairing {
    uint64_t key;
    cpDataPointer data;
    cpxPairingKind kind;
} cpxPairing;

typedef CPX_ARRAY(cpxMover) cpxMovers;
typedef CPX_ARRAY(cpxPairing) cpxPairings;

/// A frame's outline. Pairings are in order of key.
typedef struct cpxCompactFrame {
    cpxMovers movers;
    cpxPairings pairings;
} cpxCompactFrame;

/// A frame ends with its outline, and that with a footer which gives the outline's size.
enum { CPX_FOOTER_BYTES = 24 };

/// An outline starts with its bodies, each of at most CPX_MOVER_MAX_BYTES.
typedef struct cpxOutlineHead {
    size_t size, bodies;
    size_t bodyBytes; ///< What they take together.
} cpxOutlineHead;

enum { CPX_MOVER_MAX_BYTES = 192 };
cpxOutlineHead cpxFrameOutline(const cpxBytes *footer);

/// False if memory ran out.
bool cpxFrameCompact(const cpxBytes *outline, cpFloat dt, cpxCompactFrame *compactFrame);

/// Reads one of an outline's bodies, and returns where it ends.
const uint8_t *cpxFrameGetPose(const uint8_t *in, uint32_t *id, cpxPose *pose);

/// The size of what is moving, after a scan.
typedef struct cpxScale {
    double thickness; ///< Of the thinnest shape on an awake body, or infinity.
    double offset;    ///< The farthest that such a body's centre of gravity is from its origin.
} cpxScale;

cpxScale cpxMeasureMovers(const cpxTracker *tracker);

/// `func` must leave the space as it is.
void cpxEachAwakeBody(const cpxTracker *tracker, cpSpaceBodyIteratorFunc func, void *data);

/// The pose in the first bytes of the image of a body that was in the space but not moving.
enum { CPX_POSE_IMAGE_BYTES = 320 };
cpxPose cpxImagePose(const void *image);

/// What to restore beside the ledger's targets: an exact frame, or else a compact one.
typedef struct cpxFrameData {
    const cpxBytes *frame;
    const cpxCompactFrame *compactFrame;
} cpxFrameData;

/// Prepares the ledger's targets too. False if memory ran out; nothing has then changed.
bool cpxFramePrepareRestore(cpxTracker *tracker, cpxFrameData moment);

/// Restores the ledger's targets and the bodies. Parts must then be put in their places before
/// cpxFrameFinishRestore does the shapes and contacts.
void cpxFrameRestoreBodies(cpxTracker *tracker, cpxFrameData moment);
void cpxFrameFinishRestore(cpxTracker *tracker, cpxFrameData moment);

/// A body's pose and velocity, carried over a seek.
typedef struct cpxCarried {
    cpBody *body;
    cpxPose pose;
    cpVect velocity;
    cpFloat spin;
} cpxCarried;

cpxCarried cpxBodyCarry(cpBody *body);
void cpxBodyPutBack(cpxTracker *tracker, const cpxCarried *carried);

#endif
