// What the files share that describe Chipmunk's objects to a save, and make them from one.
//
// A row holds a copy of Chipmunk's own struct, with ids, references and names beside it in place of
// its pointers. Each file pins the length of the tables of fields that it covers, so that a field
// cannot be added there and missed here.
#ifndef CPX_SAVE_INTERNAL_H
#define CPX_SAVE_INTERNAL_H

#include "../track/internal.h"
#include "loading.h"

#define CPX_COVERS(table, count)                               \
    _Static_assert(sizeof(table) / sizeof *(table) == (count), \
                   #table " has changed: give a new field a column, here and in docs/format.md")

typedef struct cpxStagedPair cpxStagedPair;

struct cpxStagedSpace {
    cpSpace space; ///< Only its settings.
    cpxSerials serials;
    uint64_t staticBodyId;
    cpBody staticBody;
    CPX_ARRAY(size_t) bodies; ///< Their indexes among the arrivals, in the order of their rows.
    size_t groupCount;
    CPX_ARRAY(cpxStagedPair) pairs;
};

/// Where a loaded body's state is. The space's own static body is still as it was, so it has a
/// copy.
static inline cpBody *cpxStagedBody(cpxLoading *loading, cpBody *body) {
    return body == loading->tracker->space->staticBody ? &loading->staged->staticBody : body;
}

static inline uint64_t cpxShapeId(const cpShape *shape) {
    return cpxIdOfShapeNumber((uint32_t)shape->hashid);
}

// saving.c

/// The same as cpxReferToData, but an object that has no id yet is not given one.
cpxReference cpxPeekAtData(cpxSaving *saving, void *data);

/// Numbers the world's removed objects that nothing has mentioned, and all that loose ones use.
void cpxMentionTheRest(cpxSaving *saving);

// bodies.c, shapes.c, joints.c

/// Each writes the table of those in the space, or of the loose ones.
void cpxSaveBodies(cpxSaving *saving, bool loose);
void cpxSaveShapes(cpxSaving *saving, bool loose);
void cpxSaveJoints(cpxSaving *saving, bool loose);

void cpxReadBodyRows(cpxLoading *loading, bool loose);
void cpxReadShapeRows(cpxLoading *loading, bool loose);
void cpxReadJointRows(cpxLoading *loading, bool loose);

/// Whether contacts and joints can push the body: its mass and moment have inverses.
bool cpxIsSolvable(const cpBody *body);

/// Overwrites a body that is out of the space. What is still on its lists belongs to another space,
/// and stays.
void cpxFillBody(cpBody *body, const cpBody *staged);

/// Chains each body's joints as its row lists them.
void cpxLinkJoints(cpxLoading *loading);

// contacts.c
void cpxSaveContacts(cpxSaving *saving);
void cpxReadContactRows(cpxLoading *loading);
void cpxFillContacts(cpxLoading *loading);

/// Again, after the archive function, which may add handlers or name the addresses of their types.
void cpxFindContactHandlers(cpxLoading *loading);

// space.c
void cpxReadSpaceRow(cpxLoading *loading);

#endif
