// A frame is a series of lists, each of gaps between indexes or ids, and each ended by a 0:
//
//   the number of tracks and of pairings
//   tracks that ended | tracks that began, with their poses
//   the change in every track's move | tracks not where their last move promised
//   pairings that ended | pairings that began
#include "codec.h"

/// Past this many grid points from 0 a cpFloat's own steps approach the grid's, so values are kept
/// as their bits instead: exactly, infinities and NaN included. Within it, the margin is room for
/// rounding.
#define GRID_REACH (CP_USE_DOUBLES ? 0x1p40 : 0x1p19)
#define GRID_MARGIN (CP_USE_DOUBLES ? 0.999 : 0.9)
#define SIGN_BIT ((uint64_t)1 << 63)

static uint64_t bitsOf(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// Adding this to a number within reach leaves the nearest integer in the low bits.
#define ROUNDER 0x1.8p52

static uint64_t nearest(double scaled) {
    return bitsOf(scaled + ROUNDER) - bitsOf(ROUNDER);
}

static uint64_t toGrid(double value, double inverse) {
    const double scaled = value * inverse;
    if (fabs(scaled) < GRID_REACH) return nearest(scaled);
    const uint64_t magnitude = bitsOf(value) & ~SIGN_BIT;
    return signbit(value) ? 0 - magnitude : magnitude;
}

static cpFloat fromGrid(uint64_t point, double grid) {
    const uint64_t magnitude = point & SIGN_BIT ? 0 - point : point;
    double value = (double)magnitude * grid;
    if (magnitude > (uint64_t)GRID_REACH) memcpy(&value, &magnitude, sizeof value);
    return (cpFloat)(point & SIGN_BIT ? -value : value);
}

static void poseToGrid(cpxPose pose, const double inverse[CPX_AXES], uint64_t point[CPX_AXES]) {
    point[0] = toGrid(pose.position.x, inverse[0]);
    point[1] = toGrid(pose.position.y, inverse[1]);
    point[2] = toGrid(pose.angle, inverse[2]);
}

static cpxPose poseOf(const cpxCodec *codec, const cpxTrack *track, uint64_t moves) {
    cpFloat values[CPX_AXES];
    for (int axis = 0; axis < CPX_AXES; axis++)
        values[axis] = fromGrid(track->at[axis] + moves * track->move[axis], codec->grid[axis]);
    return (cpxPose){{values[0], values[1]}, values[2]};
}

/// Finer than asked is always allowed. These ends keep a grid's inverse and its points finite.
static double gridOf(double cell) {
    return fmin(fmax(cell * GRID_MARGIN, 1e-200), 1e9);
}

void cpxCodecReset(cpxCodec *codec, cpxTolerance tolerance) {
    // The corner of a square cell is its farthest point.
    codec->grid[0] = codec->grid[1] = gridOf(tolerance.distance * sqrt(2));
    codec->grid[2] = gridOf(tolerance.angle * 2);
    codec->models = (cpxModels){0};
    codec->tracks.count = codec->pairings.count = 0;
}

/// Writes the next of a rising series. `*next` is 1 + the last one, or 0.
static void putRising(cpxBitWriter *writer, cpxModel *model, uint64_t *next, uint64_t value) {
    cpxPutNumber(writer, model, value + 1 - *next);
    *next = value + 1;
}

/// Reads one into `*value`, which starts as UINT64_MAX. False at the end.
static bool getRising(cpxBitReader *reader, cpxModel *model, uint64_t *value) {
    const uint64_t gap = cpxGetNumber(reader, model);
    *value += gap;
    return gap != 0;
}

static bool reserveTracks(cpxCodec *codec, size_t tracks, size_t pairings) {
    return CPX_RESERVE(codec->tracks, tracks) && CPX_RESERVE(codec->spareTracks, tracks) &&
           CPX_RESERVE(codec->pairings, pairings) && CPX_RESERVE(codec->sparePairings, pairings);
}

bool cpxCodecReserveFor(cpxCodec *codec, const cpxCompactFrame *compactFrame) {
    return reserveTracks(codec, compactFrame->movers.count, compactFrame->pairings.count);
}

/// Whether the same bodies are moving as in the last frame, and listed in the same order.
static bool hasSameMovers(const cpxCodec *codec, const cpxMovers *movers) {
    const cpxKeyedArray *order = &codec->order;
    if (movers->count != codec->tracks.count || movers->count != order->count) return false;
    uint64_t differences = 0;
    for (size_t i = 0; i < order->count; i++)
        differences |= movers->items[order->items[i].as.index[0]].id ^ order->items[i].key;
    return !differences;
}

/// Starts from the last frame's order, so that the sort usually has nothing to do.
static bool orderMovers(cpxKeyedArray *order, const cpxMovers *movers) {
    if (!CPX_RESERVE(*order, 2 * movers->count)) return false;
    size_t kept = 0;
    for (size_t i = 0; i < order->count; i++) {
        if (order->items[i].as.index[0] < movers->count) order->items[kept++] = order->items[i];
    }
    for (; kept < movers->count; kept++) order->items[kept].as.index[0] = (uint32_t)kept;
    order->count = kept;
    for (size_t i = 0; i < kept; i++)
        order->items[i].key = movers->items[order->items[i].as.index[0]].id;
    cpxSort(order->items, kept);
    return true;
}

static void writeLeavers(cpxCodec *codec, cpxBitWriter *writer) {
    const cpxKeyedArray *order = &codec->order;
    uint64_t next = 0;
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < codec->tracks.count; i++) {
        const cpxTrack *track = &codec->tracks.items[i];
        while (at < order->count && order->items[at].key < track->id) at++;
        if (at == order->count || order->items[at].key != track->id) {
            putRising(writer, &codec->models.leaver, &next, i);
        } else if (kept++ != i) {
            codec->tracks.items[kept - 1] = *track;
        }
    }
    codec->tracks.count = kept;
}

/// A track that begins is placed relative to the one before it, and has not moved yet.
static cpxTrack newTrack(const cpxTracks *earlier, uint64_t id) {
    cpxTrack track = {.id = (uint32_t)id};
    if (!earlier->count) return track;
    const cpxTrack *previous = &earlier->items[earlier->count - 1];
    for (int axis = 0; axis < CPX_AXES; axis++) track.at[axis] = previous->at[axis];
    return track;
}

static void writeJoiners(cpxCodec *codec, cpxBitWriter *writer, const cpxMovers *movers,
                         const double inverse[CPX_AXES]) {
    cpxTracks *merged = &codec->spareTracks;
    uint64_t next = 0;
    merged->count = 0;
    for (size_t i = 0, old = 0; i < codec->order.count; i++) {
        const cpxMover *mover = &movers->items[codec->order.items[i].as.index[0]];
        if (old < codec->tracks.count && codec->tracks.items[old].id == mover->id) {
            CPX_APPEND(*merged, codec->tracks.items[old++]);
            continue;
        }
        putRising(writer, &codec->models.joiner, &next, mover->id);
        cpxTrack track = newTrack(merged, mover->id);
        uint64_t point[CPX_AXES];
        poseToGrid(mover->pose, inverse, point);
        for (int axis = 0; axis < CPX_AXES; axis++)
            cpxPutDifference(writer, &codec->models.start[axis], point[axis] - track.at[axis]);
        memcpy(track.at, point, sizeof point);
        CPX_APPEND(*merged, track);
    }
    cpxPutNumber(writer, &codec->models.joiner, 0);
    CPX_SWAP(cpxTracks, codec->tracks, codec->spareTracks);
}

/// Rounds one axis of a mover onto its track, and leaves in `changes` how its move differs from the
/// last and how far it is from where that one promised.
///
/// A move may be a whole grid step from the velocity's own. That room goes to the nudge, so that
/// the move usually ends where the next frame will begin.
static inline void roundAxis(cpxTrack *track, cpxTrack *changes, int axis, const double values[3],
                             double inverse) {
    const double from = values[0] * inverse, to = values[1] * inverse;
    uint64_t at = nearest(from), next = 0;
    if (fabs(from) + fabs(to) < GRID_REACH / 2) {
        // Rounding adds up to half a step to either end of this range.
        const double middle = to - from + (from + ROUNDER - ROUNDER);
        const double lowest = middle - 0.5, highest = middle + 0.5;
        double aim = to + values[2] * inverse;
        aim = aim > lowest ? aim : lowest;
        next = nearest(aim < highest ? aim : highest);
    } else {
        at = toGrid(values[0], inverse);
        next = toGrid(values[1], inverse);
    }
    changes->at[axis] = at - track->at[axis] - track->move[axis];
    changes->move[axis] = next - at - track->move[axis];
    track->at[axis] = at;
    track->move[axis] = next - at;
}

/// Leaves each track's changes in the spare one of the same index.
static void roundMovers(cpxCodec *codec, const cpxMovers *movers, const double inverse[CPX_AXES]) {
    const double perLength = inverse[0], perAngle = inverse[2];
    const cpxKeyed *order = codec->order.items;
    const cpxMover *all = movers->items;
    cpxTrack *tracks = codec->tracks.items, *changes = codec->spareTracks.items;
    for (size_t i = 0, count = codec->tracks.count; i < count; i++) {
        const cpxMover *mover = &all[order[i].as.index[0]];
        const cpxPose *pose = &mover->pose, *next = &mover->next, *nudge = &mover->nudge;
        const double x[] = {pose->position.x, next->position.x, nudge->position.x},
                     y[] = {pose->position.y, next->position.y, nudge->position.y},
                     angle[] = {pose->angle, next->angle, nudge->angle};
        roundAxis(&tracks[i], &changes[i], 0, x, perLength);
        roundAxis(&tracks[i], &changes[i], 1, y, perLength);
        roundAxis(&tracks[i], &changes[i], 2, angle, perAngle);
    }
}

static void writeMoves(cpxCodec *codec, cpxBitWriter *writer) {
    cpxBitWriter local = *writer;
    cpxTrack *tracks = codec->tracks.items;
    const cpxTrack *changes = codec->spareTracks.items;
    for (size_t i = 0, count = codec->tracks.count; i < count; i++) {
        CPX_UNROLLED
        for (int axis = 0; axis < CPX_AXES; axis++)
            cpxPutDifference(&local, &tracks[i].models[axis], changes[i].move[axis]);
    }
    *writer = local;
}

static void writeJumps(cpxCodec *codec, cpxBitWriter *writer) {
    uint64_t next = 0;
    for (size_t i = 0; i < codec->tracks.count; i++) {
        const cpxTrack *jump = &codec->spareTracks.items[i];
        if (!(jump->at[0] | jump->at[1] | jump->at[2])) continue;
        putRising(writer, &codec->models.jumper, &next, i);
        for (int axis = 0; axis < CPX_AXES; axis++)
            cpxPutDifference(writer, &codec->models.jump[axis], jump->at[axis]);
    }
    cpxPutNumber(writer, &codec->models.jumper, 0);
}

static bool isSamePairing(const cpxPairing *a, const cpxPairing *b) {
    return (a->key == b->key) & (a->data == b->data) & (a->kind == b->kind);
}

/// Nearly all pairings go on from frame to frame. Moves `at` over a run of those, and counts it.
static size_t skipSame(const cpxPairings *old, size_t from, const cpxPairings *now, size_t *at) {
    const size_t most = old->count - from < now->count - *at ? old->count - from : now->count - *at;
    const cpxPairing *a = old->items + from, *b = most ? now->items + *at : NULL;
    size_t run = 0;
    while (run < most && isSamePairing(&a[run], &b[run])) run++;
    *at += run;
    return run;
}

static void writePairings(cpxCodec *codec, cpxBitWriter *writer, const cpxPairings *now) {
    cpxModels *models = &codec->models;
    const cpxPairings *old = &codec->pairings;
    cpxPairings *begun = &codec->sparePairings;
    uint64_t next = 0, low = 0;
    size_t at = begun->count = 0;
    for (size_t i = 0; i < old->count; i++) {
        i += skipSame(old, i, now, &at);
        if (i == old->count) break;
        while (at < now->count && now->items[at].key < old->items[i].key)
            CPX_APPEND(*begun, now->items[at++]);
        if (at < now->count && isSamePairing(&now->items[at], &old->items[i])) {
            at++;
        } else {
            putRising(writer, &models->ended, &next, i);
        }
    }
    while (at < now->count) CPX_APPEND(*begun, now->items[at++]);
    cpxPutNumber(writer, &models->ended, 0);
    for (size_t i = 0; i < begun->count; i++) {
        const cpxPairing *pairing = &begun->items[i];
        cpxPutNumber(writer, &models->low, (pairing->key >> 32) - low);
        low = pairing->key >> 32;
        cpxPutNumber(writer, &models->high, (uint32_t)pairing->key - low - 1);
        cpxPutNumber(writer, &models->kind,
                     pairing->kind + (pairing->data ? CPX_PAIRING_KINDS : 0U));
        uint64_t data = 0;
        memcpy(&data, &pairing->data, sizeof pairing->data);
        if (data) cpxPutNumber(writer, &models->data, data);
    }
    if (now->count) memcpy(begun->items, now->items, now->count * sizeof *now->items);
    begun->count = now->count;
    CPX_SWAP(cpxPairings, codec->pairings, codec->sparePairings);
}

bool cpxCodecWrite(cpxCodec *codec, const cpxCompactFrame *compactFrame, cpxBytes *out) {
    const cpxMovers *movers = &compactFrame->movers;
    const size_t numbers = 8 + codec->tracks.count + 7 * movers->count + codec->pairings.count +
                           4 * compactFrame->pairings.count;
    out->count = 0;
    uint8_t *start = cpxBytesRoom(out, numbers * CPX_NUMBER_MAX_BYTES + CPX_BITS_SLACK);
    const bool isSame = hasSameMovers(codec, movers);
    if (!start || !reserveTracks(codec, movers->count, compactFrame->pairings.count) ||
        (!isSame && !orderMovers(&codec->order, movers)))
        return false;
    const double inverse[CPX_AXES] = {1 / codec->grid[0], 1 / codec->grid[1], 1 / codec->grid[2]};
    cpxBitWriter writer = {start, 0, 0};
    cpxPutDifference(&writer, &codec->models.count, (uint64_t)movers->count - codec->tracks.count);
    cpxPutDifference(&writer, &codec->models.count,
                     (uint64_t)compactFrame->pairings.count - codec->pairings.count);
    if (!isSame) writeLeavers(codec, &writer);
    cpxPutNumber(&writer, &codec->models.leaver, 0);
    if (codec->tracks.count < movers->count) writeJoiners(codec, &writer, movers, inverse);
    roundMovers(codec, movers, inverse);
    writeMoves(codec, &writer);
    writeJumps(codec, &writer);
    writePairings(codec, &writer, &compactFrame->pairings);
    cpxBytesKeep(out, writer.out + (writer.count > 0));
    return true;
}

/// Takes out of an array the items whose indexes the stream lists.
static size_t readRemovals(cpxBitReader *reader, cpxModel *model, void *items, size_t count,
                           size_t size) {
    uint8_t *bytes = items;
    size_t kept = 0, from = 0;
    for (uint64_t index = UINT64_MAX; from <= count;) {
        const size_t until = getRising(reader, model, &index) ? (size_t)index : count;
        if (kept != from) memmove(bytes + kept * size, bytes + from * size, (until - from) * size);
        kept += until - from;
        from = until + 1;
    }
    return kept;
}

static void readJoiners(cpxCodec *codec, cpxBitReader *reader) {
    cpxTracks *merged = &codec->spareTracks;
    size_t old = merged->count = 0;
    for (uint64_t id = UINT64_MAX; getRising(reader, &codec->models.joiner, &id);) {
        while (old < codec->tracks.count && codec->tracks.items[old].id < id)
            CPX_APPEND(*merged, codec->tracks.items[old++]);
        cpxTrack track = newTrack(merged, id);
        for (int axis = 0; axis < CPX_AXES; axis++)
            track.at[axis] += cpxGetDifference(reader, &codec->models.start[axis]);
        CPX_APPEND(*merged, track);
    }
    while (old < codec->tracks.count) CPX_APPEND(*merged, codec->tracks.items[old++]);
    CPX_SWAP(cpxTracks, codec->tracks, codec->spareTracks);
}

static void readMoves(cpxCodec *codec, cpxBitReader *reader) {
    cpxBitReader local = *reader;
    for (size_t i = 0; i < codec->tracks.count; i++) {
        cpxTrack *track = &codec->tracks.items[i];
        for (int axis = 0; axis < CPX_AXES; axis++) {
            track->at[axis] += track->move[axis];
            track->move[axis] += cpxGetDifference(&local, &track->models[axis]);
        }
    }
    *reader = local;
    for (uint64_t i = UINT64_MAX; getRising(reader, &codec->models.jumper, &i);) {
        for (int axis = 0; axis < CPX_AXES; axis++)
            codec->tracks.items[i].at[axis] += cpxGetDifference(reader, &codec->models.jump[axis]);
    }
}

static void readPairings(cpxCodec *codec, cpxBitReader *reader, size_t count) {
    cpxModels *models = &codec->models;
    cpxPairings *old = &codec->pairings, *merged = &codec->sparePairings;
    old->count = readRemovals(reader, &models->ended, old->items, old->count, sizeof *old->items);
    if (old->count == count) return;
    uint64_t low = 0;
    size_t at = merged->count = 0;
    for (size_t i = old->count; i < count; i++) {
        low += cpxGetNumber(reader, &models->low);
        cpxPairing pairing = {.key = low << 32 | (low + 1 + cpxGetNumber(reader, &models->high))};
        const uint64_t kind = cpxGetNumber(reader, &models->kind);
        const uint64_t data = kind >= CPX_PAIRING_KINDS ? cpxGetNumber(reader, &models->data) : 0;
        pairing.kind = (cpxPairingKind)(kind % CPX_PAIRING_KINDS);
        memcpy(&pairing.data, &data, sizeof pairing.data);
        while (at < old->count && old->items[at].key < pairing.key)
            CPX_APPEND(*merged, old->items[at++]);
        CPX_APPEND(*merged, pairing);
    }
    while (at < old->count) CPX_APPEND(*merged, old->items[at++]);
    CPX_SWAP(cpxPairings, codec->pairings, codec->sparePairings);
}

bool cpxCodecRead(cpxCodec *codec, const uint8_t *bytes) {
    cpxBitReader reader = {bytes, 0};
    cpxTracks *tracks = &codec->tracks;
    const size_t trackCount =
        tracks->count + (size_t)cpxGetDifference(&reader, &codec->models.count);
    const size_t pairingCount =
        codec->pairings.count + (size_t)cpxGetDifference(&reader, &codec->models.count);
    if (!reserveTracks(codec, trackCount, pairingCount)) return false;
    tracks->count = readRemovals(&reader, &codec->models.leaver, tracks->items, tracks->count,
                                 sizeof *tracks->items);
    if (tracks->count < trackCount) readJoiners(codec, &reader);
    readMoves(codec, &reader);
    readPairings(codec, &reader, pairingCount);
    return true;
}

bool cpxCodecGetFrame(const cpxCodec *codec, cpxCompactFrame *compactFrame) {
    if (!CPX_RESERVE(compactFrame->movers, codec->tracks.count) ||
        !CPX_RESERVE(compactFrame->pairings, codec->pairings.count))
        return false;
    compactFrame->movers.count = compactFrame->pairings.count = 0;
    for (size_t i = 0; i < codec->tracks.count; i++) {
        const cpxTrack *track = &codec->tracks.items[i];
        CPX_APPEND(compactFrame->movers, (cpxMover){track->id, .pose = poseOf(codec, track, 0),
                                                    .next = poseOf(codec, track, 1)});
    }
    for (size_t i = 0; i < codec->pairings.count; i++)
        CPX_APPEND(compactFrame->pairings, codec->pairings.items[i]);
    return true;
}

bool cpxCodecFindPose(const cpxCodec *codec, uint32_t id, cpxPose *pose) {
    for (size_t low = 0, high = codec->tracks.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const cpxTrack *track = &codec->tracks.items[middle];
        if (track->id == id) {
            *pose = poseOf(codec, track, 0);
            return true;
        }
        if (track->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return false;
}

size_t cpxCodecBytes(const cpxCodec *codec) {
    return CPX_ARRAY_BYTES(codec->tracks) + CPX_ARRAY_BYTES(codec->spareTracks) +
           CPX_ARRAY_BYTES(codec->pairings) + CPX_ARRAY_BYTES(codec->sparePairings) +
           CPX_ARRAY_BYTES(codec->order);
}

void cpxCodecFree(cpxCodec *codec) {
    cpxFree(codec->tracks.items);
    cpxFree(codec->spareTracks.items);
    cpxFree(codec->pairings.items);
    cpxFree(codec->sparePairings.items);
    cpxFree(codec->order.items);
    *codec = (cpxCodec){0};
}
