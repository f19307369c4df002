// A world's conveyors, as the step loop sees them.
#ifndef CPX_BELTS_H
#define CPX_BELTS_H

#include "../base/digest.h"

typedef struct cpxBelts cpxBelts;

/// NULL if memory ran out.
cpxBelts *cpxBeltsNew(cpxWorld *world);

/// Runs after the ledger has released every entry. NULL is ignored.
void cpxBeltsFree(cpxBelts *belts);

/// Applies pending changes just before cpSpaceStep. The space is unlocked, the frame has risen.
void cpxBeltsStep(cpxBelts *belts);

/// Puts every belt's parts where they were at the world's frame, which a restore has just set along
/// with every entry. It must wake nothing and call no callback. The engine then reindexes the
/// parts.
void cpxBeltsRestored(cpxBelts *belts);

void cpxBeltsDigest(const cpxBelts *belts, cpxDigest *digest);

#endif
