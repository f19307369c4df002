// A player for any scene: it drags bodies, clicks on them, slashes across them and holds arrow
// keys.
#ifndef TESTS_CORPUS_SCRIPT_H
#define TESTS_CORPUS_SCRIPT_H

#include <chipmunk_ext/chipmunk_ext.h>

/// Plain data, to be registered with cpxWorldAddState.
typedef struct Script {
    uint64_t random;
    cpVect from, to, arrowKeys;
    cpBody *hand;       ///< Kinematic, and never in the space.
    cpConstraint *grip; ///< Joins the hand to the body being dragged.
} Script;

/// Sets the controls and the hand for the coming step.
void scriptAct(Script *script, cpxWorld *world);

#endif
