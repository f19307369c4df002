// One scene being played, with the time controls that every scene has.
#ifndef DEMO_SESSION_H
#define DEMO_SESSION_H

#include "feed.h"

typedef struct Session {
    const Scene *scene;
    void *state;
    Stage stage;
    cpBody *hand;
    cpxSnapshot *beginning;
    cpxBuffer firstSave;             ///< The same, for when a load has made the snapshot lapse.
    cpxReplay *recording, *playback; ///< At most one is not NULL.
    const char *fault; ///< What the last load found impossible, until that world is dropped.
    cpxFrame firstOfPlayback;
    cpxFrame wantedFrame; ///< Of a replay, where the timeline was last dragged to, or -1.
    Latch latch;
    InputLog *log; ///< NULL unless the scene repeats its input.
    Key clicked;   ///< What the mouse button is holding down.
    double rewindSpeed;
    bool rewindHeld, rewindTapped; ///< A tap too short to span an update still rewinds for one.
    bool rewinding;                ///< Whether the last update ran backwards.
    bool paused, slow, scrubbing, mechanism, help, restarting;
    int timedSteps;
    double timedSeconds;
    char notice[MAX_LINE];
    Color noticeColor;
    double noticeSeconds; ///< Of wall time for which it still takes the badge's place.
} Session;

/// NULL if memory ran out or the library refused; cpxGetError then has the library's reason.
Session *sessionNew(const Scene *scene);

/// The same for a world that is another game's. It takes over the world and its space either way.
Session *sessionNewGuest(cpxWorld *world);
void sessionFree(Session *session);

void sessionPress(Session *session, Key key);
void sessionRelease(Session *session, Key key);

/// Lets `seconds` of wall time pass: forwards, backwards or not at all, as the controls stand.
cpxStatus sessionUpdate(Session *session, double seconds);

/// Plays exactly one frame forwards, or backwards, whatever the controls say. CPX_ERROR_FORMAT if
/// a replay came to a save that the scene refused, which closes the replay.
cpxStatus sessionStep(Session *session);
cpxStatus sessionStepRewind(Session *session);

/// The ends of the timeline: those of the replay that is playing, or else of the history.
cpxFrame sessionFirstFrame(const Session *session);
cpxFrame sessionLastFrame(const Session *session);

/// On the timeline. A replay's frames count on through a load.
cpxFrame sessionFrame(const Session *session);

/// After a restart or a load: forgets the input, and keeps the present frame as the first.
void sessionStartAfresh(Session *session);

/// Shows the player a message for a few seconds: one formatted as by printf, or cpxGetError's.
void sessionTell(Session *session, Color color, const char *format, ...);
void sessionTellError(Session *session);

/// The same for a message in the library's form, "who: fault; remedy". It also goes to stderr, as
/// errors do, unless `sessionsAreQuiet`.
void sessionTellFault(Session *session, const char *message);
extern bool sessionsAreQuiet;

/// Goes to the kept frame nearest to `frame`.
void sessionSeek(Session *session, cpxFrame frame);

/// Fills `display` with what the scene shows now.
void sessionShow(const Session *session, Display *display);

#endif
