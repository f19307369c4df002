// Fields: the members of a Chipmunk struct that are state. Each kind of object has a table of them,
// and its image, the comparison with that and its hash all come from the table.
//
// The functions here are inlined so that, given a constant table, they compile to plain moves.
#ifndef CPX_TRACK_FIELD_H
#define CPX_TRACK_FIELD_H

#include "../physics/private.h"

typedef enum cpxFieldType {
    CPX_FIELD_FLOATS, ///< One or more cpFloats.
    CPX_FIELD_NUMBER, ///< An integer, a set of bits or a cpBool.
    CPX_FIELD_LABEL,  ///< A group or a collision type: a number, or an address.
    CPX_FIELD_BODY,   ///< A pointer to one.
    CPX_FIELD_SHAPE,  ///< A pointer to one in the space.
    CPX_FIELD_FUNC,   ///< One of the game's functions, or NULL.
    CPX_FIELD_LOCAL,  ///< Means nothing outside this process, as user data. No hash has it.
} cpxFieldType;

typedef struct cpxField {
    size_t offset, size;
    cpxFieldType type;
} cpxField;

#define CPX_FIELD(Struct, member, type) \
    { offsetof(Struct, member), sizeof(((Struct *)NULL)->member), CPX_FIELD_##type }

typedef struct cpxFields {
    const cpxField *items;
    size_t count;
} cpxFields;

#define CPX_FIELDS(table) ((cpxFields){table, sizeof(table) / sizeof *(table)})

/// An image has the fields one after another, with no padding.
CPX_INLINE size_t cpxFieldsSize(cpxFields fields) {
    size_t size = 0;
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) size += fields.items[i].size;
    return size;
}

/// Each of these three returns, or leaves `*image` at, where the next fields go.
CPX_INLINE uint8_t *cpxSaveFields(cpxFields fields, const void *object, uint8_t *image) {
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) {
        memcpy(image, (const uint8_t *)object + fields.items[i].offset, fields.items[i].size);
        image += fields.items[i].size;
    }
    return image;
}

CPX_INLINE const uint8_t *cpxLoadFields(cpxFields fields, void *object, const uint8_t *image) {
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) {
        memcpy((uint8_t *)object + fields.items[i].offset, image, fields.items[i].size);
        image += fields.items[i].size;
    }
    return image;
}

/// The variables are declared outside the loops. Once it has unrolled a loop, gcc 12's address
/// sanitizer can take a variable of the loop's body for dead while it is in use, and abort.
CPX_INLINE void cpxCompareRun(cpxDifference *difference, const uint8_t *a, const uint8_t *b,
                              size_t size) {
    cpxLanes lanesA, lanesB;
    uint64_t wordA, wordB;
    size_t at = 0;
    CPX_UNROLLED
    for (; at + sizeof(cpxLanes) <= size; at += sizeof(cpxLanes)) {
        memcpy(&lanesA, a + at, sizeof lanesA);
        memcpy(&lanesB, b + at, sizeof lanesB);
        difference->lanes |= lanesA ^ lanesB;
    }
    CPX_UNROLLED
    for (size_t part = sizeof(uint64_t); part > 0; part /= 2) {
        if (size - at < part) continue;
        wordA = wordB = 0;
        memcpy(&wordA, a + at, part);
        memcpy(&wordB, b + at, part);
        difference->words |= wordA ^ wordB;
        at += part;
    }
}

/// Neighbouring fields are compared as one run.
CPX_INLINE void cpxCompareFields(cpxDifference *difference, cpxFields fields, const void *object,
                                 const uint8_t **image) {
    size_t run = 0;
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++) {
        const size_t end = fields.items[i].offset + fields.items[i].size;
        run += fields.items[i].size;
        if (i + 1 < fields.count && fields.items[i + 1].offset == end) continue;
        cpxCompareRun(difference, (const uint8_t *)object + end - run, *image, run);
        *image += run;
        run = 0;
    }
}

/// 0 if the bits are equal.
CPX_INLINE uint64_t cpxFieldsDiffer(cpxFields fields, const void *object, const uint8_t **image) {
    cpxDifference difference = {0};
    cpxCompareFields(&difference, fields, object, image);
    return cpxSumDifference(&difference);
}

#endif
