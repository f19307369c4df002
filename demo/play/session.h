// One scene being played, with the time controls that every scene has.
#ifndef DEMO_SESSION_H
#define DEMO_SESSION_H

#include "latch.h"

typedef struct Session {
    const Scene *scene;
    void *state;
    Stage stage;
    cpBody *hand;
    cpxSnapshot *beginning;
    Latch latch;
    Key clicked; ///< What the mouse button is holding down.
    double rewindSpeed;
    bool rewindHeld, rewindTapped; ///< A tap too short to span an update still rewinds for one.
    bool rewinding;                ///< Whether the last update ran backwards.
    bool paused, slow, scrubbing, mechanism, help;
    int timedSteps;
    double timedSeconds;
} Session;

/// NULL if memory ran out or the library refused; cpxGetError then has the library's reason.
Session *sessionNew(const Scene *scene);
void sessionFree(Session *session);

void sessionPress(Session *session, Key key);
void sessionRelease(Session *session, Key key);

/// Lets `seconds` of wall time pass: forwards, backwards or not at all, as the controls stand.
cpxStatus sessionUpdate(Session *session, double seconds);

/// Plays exactly one frame forwards, or backwards, whatever the controls say.
cpxStatus sessionStep(Session *session);
cpxStatus sessionStepRewind(Session *session);

/// Goes to the kept frame nearest to `frame`.
void sessionSeek(Session *session, cpxFrame frame);

/// Fills `display` with what the scene shows now.
void sessionShow(const Session *session, Display *display);

#endif
