// A small game with one of everything that a save holds. The sample saves are of it, so its names
// and its archive function can only grow.
#ifndef TESTS_WORKSHOP_H
#define TESTS_WORKSHOP_H

#include "rig.h"

typedef struct Workshop {
    Rig rig;
    struct {
        int64_t chimes, touches;
        double heat;
        char motto[8];
        cpBody *crate, *sleeper, *lift, *spare, *hand;
        cpShape *spareShape;
        cpConstraint *grip;
        cpxConveyor *belt, *floor;
        cpxTimer clock;
    } state;         ///< Rewinds.
    int tags[4];     ///< What user data points into.
    cpBody *ownHand; ///< Never added. A load gives `state` a copy that is the world's.
    int warnings;
    char warning[512];
} Workshop;

enum { WORKSHOP_FRAME = 45 };

/// An empty world with the game's handlers and names, and a history.
Workshop *workshopNewEmpty(void);

/// The same, built and played to WORKSHOP_FRAME.
Workshop *workshopNew(void);
void workshopFree(Workshop *shop);

/// Its archive function, whose `data` is the workshop.
void workshopDescribe(cpxArchive *archive, void *data);

/// Calls a setter, in which a Chipmunk with assertions checks all of the body's numbers.
void nudgeBody(cpBody *body, void *unused);

cpxBuffer saveOf(cpxWorld *world);

/// Fails with the first difference unless the two are the same bytes.
void expectSameSave(cpxBuffer a, cpxBuffer b);

/// The same against a save of the world as it now is.
void expectWorldToBe(cpxWorld *world, cpxBuffer expected);

#endif
