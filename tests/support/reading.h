// Everything that a game can read from a world between steps, taken through public getters alone.
// It shares no code with cpxWorldGetHash, so it notices state that the library does not know of.
#ifndef TESTS_READING_H
#define TESTS_READING_H

#include "test.h"

typedef enum Aspect {
    ASPECT_PROPERTIES, ///< What exists and how it is set up, in no order: compact frames keep this.
    ASPECT_MOTION,
    ASPECT_OUTLINES,
    ASPECT_JOINTS,
    ASPECT_CONTACTS,
    ASPECT_CONTACT_ORDER,
    ASPECT_QUERIES,
    ASPECT_GAME, ///< Left at 0, for the caller's own state.
    ASPECT_HASH,
    ASPECT_COUNT
} Aspect;

/// One digest for each aspect. None depends on an address.
typedef struct Reading {
    uint64_t digests[ASPECT_COUNT];
} Reading;

/// With `labelled`, all user data is NULL or points to a Label, whose number is read too.
Reading readWorld(cpxWorld *world, bool labelled);

typedef struct Label {
    uint32_t number;
} Label;

/// Names the first aspect that differs, or returns NULL.
const char *readingDifference(const Reading *a, const Reading *b);

/// Folds a value into a digest. Order matters, and so does every bit of a float.
void foldWord(uint64_t *digest, uint64_t word);
void foldFloat(uint64_t *digest, double value);
void foldVect(uint64_t *digest, cpVect value);

#endif
