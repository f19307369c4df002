// The clock: wall time in hand, which way time is going, and the moment to draw.
#ifndef CPX_CLOCK_H
#define CPX_CLOCK_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

/// Which way the last cpxWorldAdvance moved time, unless a step or a seek has come since.
typedef enum cpxDrawing {
    CPX_DRAWING_STILL,
    CPX_DRAWING_FORWARDS,
    CPX_DRAWING_BACKWARDS
} cpxDrawing;

typedef struct cpxClock {
    double timeScale;
    double rewindSpeed;    ///< Frames back for each step's time, or 0 when going forwards.
    double leftover;       ///< The part of a step that cpxWorldAdvance has in hand.
    double rewindLeftover; ///< The same for cpxWorldStep while it rewinds.
    double quarterSecond;  ///< In steps.
    int maxSteps;          ///< 0 for the default.
    cpxDrawing drawing;
    double turnedAt;    ///< While rewinding, the moment last drawn: the picture never goes past it.
    cpxFrame replayEnd; ///< Steps up to this frame redo what a seek undid.
    bool isVerifying;   ///< So do all steps, and they will be undone in turn.
    double pace;        ///< While rewinding, the steps of physics in the frame last undone.
    /// How often the world has been put in a state that its steps did not lead to: by a snapshot,
    /// or by a seek that is not exact.
    uint64_t breaks;
    /// The frame that was being drawn when a seek left it, and how. Coming back resumes that.
    cpxFrame pictureFrame;
    cpxDrawing picture;
    /// How many of the newest frames a session needs exact, or 0 if there is none.
    cpxFrame sharedFrames;
    /// Frames are only being passed through: steps emit no events, and restores report no objects.
    bool isQuiet;
} cpxClock;

cpxClock *cpxWorldClock(cpxWorld *world);

void cpxClockInit(cpxClock *clock, double dt);

/// `seconds` over `dt`. If either was rounded to a float, it is the simple fraction that was meant.
double cpxStepsIn(double seconds, double dt);

/// What follows is new play, and no return to a frame that a seek left.
void cpxClockDropFuture(cpxClock *clock);

/// The same after a rewind or a snapshot's restore, which also end the picture that was being
/// drawn.
void cpxClockJump(cpxClock *clock);

/// The frame number has risen. Returns whether the step must note poses to draw from.
bool cpxClockBeginFrame(cpxWorld *world, bool forDrawing);

/// A restore is about to take the world to `frame`.
void cpxClockRestore(cpxWorld *world, cpxFrame frame);

#endif
