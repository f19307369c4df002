// What the two files of immune bodies share.
#ifndef CPX_TRACK_IMMUNE_INTERNAL_H
#define CPX_TRACK_IMMUNE_INTERNAL_H

#include "frame_layout.h"
#include "immune.h"
#include "internal.h"

typedef struct cpxBodyCopy cpxBodyCopy;
typedef struct cpxAttachmentCopy cpxAttachmentCopy;
typedef struct cpxContactCopy cpxContactCopy;
typedef struct cpxChain cpxChain;
typedef struct cpxGlide cpxGlide;

struct cpxImmuneBodies {
    cpxTracker *tracker;
    cpxSerials mostSerials;
    cpHashValue mostShapeId;
    cpxPair *leaving; ///< The first of a line.

    // The copies.
    CPX_ARRAY(cpxBodyCopy) bodies;
    CPX_ARRAY(cpxAttachmentCopy) attachments;
    CPX_ARRAY(cpxContactCopy) contacts;
    cpxBytes images;
    cpFloat lastStep; ///< What the copied impulses were solved for.

    // Following.
    cpxMap inSpace; ///< The records of the immune bodies that are in the space, by address.
    cpxMap chained; ///< Those of them that are among the followers.
    CPX_ARRAY(cpBody *) followers;
    CPX_ARRAY(cpxChain) chains;

    // Stepping.
    CPX_ARRAY(cpxCarried) posed; ///< The rewound bodies, as the frame has them.
    CPX_ARRAY(cpxGlide) glides;
    cpxMap glideOf; ///< 1 + its index, by its body's address.
};

/// Fills `inSpace`, and finds the bodies that follow a rewound one. False if memory ran out.
bool cpxFindFollowers(cpxImmuneBodies *immune, cpxFollowing following);

/// Moves them as far as their leaders have moved since they were found, or last moved.
void cpxFollowLeaders(cpxImmuneBodies *immune);

#endif
