// Whether a replay plays as it was recorded, even by a game whose archive function has changed.
//
// A recorded hash covers the world and every value that the game archived then. A value that the
// game has since gained is left out of the comparison. One that it has lost is known only where the
// file has a save, so between those the world alone is compared.
#ifndef CPX_CHECK_H
#define CPX_CHECK_H

#include "../base/map.h"
#include "../save/save.h"
#include "reader.h"

typedef enum cpxVerdict { CPX_VERDICT_SAME, CPX_VERDICT_DIFFERENT, CPX_VERDICT_UNKNOWN } cpxVerdict;

/// All zeros is a new one.
typedef struct cpxChecker {
    cpxMap names; ///< For names that the game has archived, whether the recording has them.
    /// A save has shown a change that is more than new names: a value was lost, moved or resized.
    bool hasOtherLayout;
    /// The values of the save `unmetIn`, up to the last whose name the game has not yet archived.
    cpxValueDigests unmet;
    const cpxRecordingSave *unmetIn;

    // Working memory.
    cpxValueDigests present, saved;
    cpxMap unpaired;            ///< For each present name, 1 + the index of its next value.
    CPX_ARRAY(size_t) sameName; ///< For each present value, the same for the one after it.
} cpxChecker;

/// Of a world with that hash and those values.
cpxHashes cpxHashValueList(const cpxValueDigests *values, uint64_t worldHash);

/// Finds how the archive function has changed. The world must be as `save` has it.
cpxStatus cpxCheckerLearn(cpxChecker *checker, cpxWorld *world, cpxSlice save, const char *caller);

/// Compares the world with the end of `block`, which has a hash.
cpxStatus cpxCheckFrame(cpxChecker *checker, cpxWorld *world, const cpxRecording *recording,
                        const cpxStepBlock *block, cpxVerdict *verdict, const char *caller);

void cpxCheckerFree(cpxChecker *checker);

#endif
