#include "feed.h"

enum { AT_HELD, AT_PRESSED, AT_IS_LET_GO, AT_POINTER, AT_LET_GO = AT_POINTER + 4 };

/// A coordinate is 16 bits, in eighths of a unit from -4,096.
enum { PARTS_OF_A_UNIT = 8, MIDDLE = 1 << 15 };

static void packPoint(uint8_t *bytes, cpVect point) {
    const cpFloat coordinates[] = {point.x, point.y};
    for (size_t i = 0; i < 2; i++) {
        const long number =
            MIDDLE + lround(cpfclamp(coordinates[i] * PARTS_OF_A_UNIT, -MIDDLE, MIDDLE - 1));
        bytes[2 * i] = (uint8_t)number;
        bytes[2 * i + 1] = (uint8_t)(number >> 8);
    }
}

static cpVect unpackPoint(const uint8_t *bytes) {
    const cpVect parts =
        cpv(bytes[0] + 256 * bytes[1] - MIDDLE, bytes[2] + 256 * bytes[3] - MIDDLE);
    return cpvmult(parts, 1.0 / PARTS_OF_A_UNIT);
}

// A pointer that does nothing is left out, so that moving the mouse costs a replay no room.
static PackedInput pack(const Input *input) {
    PackedInput packed = {{0}};
    for (int key = 0; key < GAME_KEY_COUNT; key++) {
        packed.bytes[AT_HELD] |= (uint8_t)(input->held[key] << key);
        packed.bytes[AT_PRESSED] |= (uint8_t)(input->pressed[key] << key);
    }
    packed.bytes[AT_IS_LET_GO] = input->isLetGo;
    if (input->held[KEY_GRAB] || input->held[KEY_REMOVE])
        packPoint(packed.bytes + AT_POINTER, input->pointer);
    if (input->isLetGo) packPoint(packed.bytes + AT_LET_GO, input->letGoAt);
    return packed;
}

static Input unpack(const PackedInput *packed) {
    Input input = {.pointer = unpackPoint(packed->bytes + AT_POINTER),
                   .isLetGo = packed->bytes[AT_IS_LET_GO],
                   .letGoAt = unpackPoint(packed->bytes + AT_LET_GO)};
    for (int key = 0; key < GAME_KEY_COUNT; key++) {
        input.held[key] = packed->bytes[AT_HELD] >> key & 1;
        input.pressed[key] = packed->bytes[AT_PRESSED] >> key & 1;
    }
    return input;
}

static bool isLogged(const InputLog *log, cpxFrame frame) {
    return log && frame > log->oldest && frame <= log->newest &&
           frame > log->newest - LOGGED_FRAMES;
}

static bool isIdle(const Latch *latch) {
    for (int key = 0; key < GAME_KEY_COUNT; key++)
        if (latch->down[key]) return false;
    return !latchHasPress(latch);
}

bool feedIsRepeating(const cpxWorld *world, const Latch *latch, const InputLog *log) {
    return isLogged(log, cpxWorldGetFrame(world) + 1) && isIdle(latch);
}

void feedOffer(cpxWorld *world, const Latch *latch, const InputLog *log) {
    Latch copy = *latch;
    const Input input = latchTake(&copy);
    const PackedInput packed = feedIsRepeating(world, latch, log)
                                   ? log->inputs[(cpxWorldGetFrame(world) + 1) % LOGGED_FRAMES]
                                   : pack(&input);
    cpxWorldSetInput(world, 0, &packed, sizeof packed);
}

Input feedTake(cpxWorld *world, Latch *latch, InputLog *log) {
    PackedInput packed = {{0}};
    cpxWorldGetInput(world, 0, &packed, sizeof packed);
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (log && !(isLogged(log, frame) && isIdle(latch))) {
        if (frame != log->newest + 1 && !isLogged(log, frame)) log->oldest = frame - 1;
        if (log->oldest < log->newest - LOGGED_FRAMES) log->oldest = log->newest - LOGGED_FRAMES;
        log->inputs[frame % LOGGED_FRAMES] = packed;
        log->newest = frame;
    }
    latchTake(latch);
    feedOffer(world, latch, log);
    return unpack(&packed);
}

void feedForget(InputLog *log) {
    if (log) log->oldest = log->newest = 0;
}
