// The codec for compact frames: each is written as its difference from the one before.
//
// Poses are rounded to a grid, and all else is integer arithmetic on grid points, so no error
// builds up. A frame holds each body's next move, the one that its velocity promises. That predicts
// the next frame, usually exactly, and gives a velocity that no teleport or gap can come into.
#ifndef CPX_CODEC_H
#define CPX_CODEC_H

#include "../base/sort.h"
#include "../track/frame.h"
#include "bits.h"

enum { CPX_AXES = 3 };

typedef struct cpxTolerance {
    double distance, angle;
} cpxTolerance;

typedef struct cpxTrack {
    uint64_t at[CPX_AXES], move[CPX_AXES];
    cpxModel models[CPX_AXES];
    uint32_t id;
} cpxTrack;

typedef CPX_ARRAY(cpxTrack) cpxTracks;

typedef struct cpxModels {
    cpxModel count, leaver, joiner, jumper, jump[CPX_AXES], start[CPX_AXES];
    cpxModel ended, low, high, kind, data;
} cpxModels;

/// One end of a stream. All zeros is ready for cpxCodecReset.
typedef struct cpxCodec {
    double grid[CPX_AXES];
    cpxModels models;
    cpxTracks tracks, spareTracks; ///< In order of id.
    cpxPairings pairings, sparePairings;
    cpxKeyedArray order; ///< For writing: the last frame's movers by id.
} cpxCodec;

/// Begins a stream that does not depend on anything before it.
void cpxCodecReset(cpxCodec *codec, cpxTolerance tolerance);

/// Replaces `out` with the next frame. If either runs out of memory, the stream must be reset.
bool cpxCodecWrite(cpxCodec *codec, const cpxCompactFrame *compactFrame, cpxBytes *out);

/// Makes room to read the frame back, so that a seek adds nothing to the heap.
bool cpxCodecReserveFor(cpxCodec *codec, const cpxCompactFrame *compactFrame);

/// `bytes` must have CPX_BITS_SLACK more after the frame.
bool cpxCodecRead(cpxCodec *codec, const uint8_t *bytes);

/// The frame last read.
bool cpxCodecGetFrame(const cpxCodec *codec, cpxCompactFrame *compactFrame);
bool cpxCodecFindPose(const cpxCodec *codec, uint32_t id, cpxPose *pose);

size_t cpxCodecBytes(const cpxCodec *codec);
void cpxCodecFree(cpxCodec *codec);

#endif
