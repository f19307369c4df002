// The world's time: wall time in hand, which way it is going, the moment to draw, and how far the
// physics has run.
#ifndef CPX_WORLD_CLOCK_H
#define CPX_WORLD_CLOCK_H

#include "../track/ledger.h"

/// So that rounding cannot leave a sum of fractions just short of the step that it makes.
#define CPX_STEP_SLACK 1e-9

/// Substeps that are floats add up to the world's step only this nearly.
#define CPX_SUBSTEP_SLACK 1e-6

/// Why a step is being taken.
typedef enum cpxStepKind {
    CPX_STEP_PLAIN,
    CPX_STEP_DRAWN,    ///< By cpxWorldAdvance, so the picture will lie between it and the last.
    CPX_STEP_SEEKING,  ///< cpxReplaySeek is passing through, so it emits no events.
    CPX_STEP_WINDING,  ///< Only what is immune steps, and the frame number stands.
    CPX_STEP_VERIFYING ///< Verify will undo it, so it emits no events and is not recorded.
} cpxStepKind;

/// How the last cpxWorldAdvance moved time, unless a step or a seek has come since.
typedef enum cpxDrawing {
    CPX_DRAWING_STILL,
    CPX_DRAWING_FORWARDS,
    CPX_DRAWING_WOUND,  ///< By winding, in either direction.
    CPX_DRAWING_GLIDING ///< The same, but a whole step at a time, for the sake of what is immune.
} cpxDrawing;

/// All zeros while the world plays.
typedef struct cpxWinding {
    bool isOn, stopsAtOldest, hasBegun;
    /// It began a whole frame before the present one. It then keeps to that where it could choose,
    /// so that the time of n steps still goes n frames.
    bool isBehind;
    double speed;         ///< Frames for each step's time; below 0 backwards.
    double offset;        ///< From the present frame to the moment reached: -1 to 0.
    double moved;         ///< How far that moment last moved.
    cpxFrame strideFrame; ///< The frame that the bodies' strides were last found for, or 0.
} cpxWinding;

typedef struct cpxClock {
    double timeScale;
    double leftover;      ///< The part of a step that cpxWorldAdvance has in hand.
    double quarterSecond; ///< In steps.
    int maxSteps;         ///< 0 for the default.
    cpxFrame redoUntil;   ///< Steps up to this frame redo what a seek undid.

    double smoothing; ///< The seconds over which a session's corrections are drawn.
    cpxWinding winding;
    /// While gliding, how far the last step of winding began and ended from the present frame.
    double glideFrom, glideTo;
    cpxDrawing drawing;
    double stepsInFrame; ///< While drawing is wound, the steps of physics in the present frame.
    /// The frame that was being drawn when a seek left it, and how. Coming back resumes that.
    cpxFrame pictureFrame;
    cpxDrawing picture;
} cpxClock;

/// A force that the game applied for a part of the next step.
typedef struct cpxOwedForce {
    uint64_t body; ///< Its id.
    cpVect force;
    cpFloat torque, share;
} cpxOwedForce;

/// What cpxSpaceStep has been given towards the next step, when there is no update function.
typedef struct cpxSubsteps {
    double leftover; ///< In steps.
    CPX_ARRAY(cpxOwedForce) forces;
    uint64_t restoreCount; ///< The world's. A restore discards the forces, like any other edit.
} cpxSubsteps;

/// `seconds` over `dt`. If either was rounded to a float, it is the simple fraction that was meant.
double cpxStepsIn(double seconds, double dt);

/// The most steps that one cpxWorldAdvance takes at that time scale.
int cpxClockMostSteps(const cpxClock *clock, double scale);

/// What follows is new play, and no return to a frame that a seek left.
void cpxClockDropFuture(cpxClock *clock);

/// The same after a rewind, a load or a snapshot's restore, which also end the picture that was
/// being drawn.
void cpxClockJump(cpxClock *clock);

/// The frame number has risen. Returns whether the step must note poses to draw from.
bool cpxClockBeginFrame(cpxWorld *world);

/// A restore is about to take the world to `frame`.
void cpxClockRestore(cpxWorld *world, cpxFrame frame);

/// The share of the last step that is still to be shown.
double cpxClockUnshown(const cpxWorld *world);

/// How far the physics has run. That is the frame number until an update function pauses the
/// physics or gives it more or less than the world's time step. It is reckoned from the last frame
/// in which that happened, so that other frames leave nothing to record.
typedef struct cpxPaceState {
    cpxFrame frame;
    double time;     ///< Where that frame left the physics, in fixed steps.
    double lastStep; ///< In seconds.
    double steps;    ///< The physics in that frame, in fixed steps. Only drawing needs it.
} cpxPaceState;

typedef struct cpxPace {
    cpxEntry entry;
    cpxPaceState state, image;
    double progress; ///< The fixed steps of physics in the frame that is being made.
} cpxPace;

/// In fixed steps; while the physics runs, where it will end.
double cpxWorldPhysicsTime(const cpxWorld *world);

/// The fixed steps of physics that the present frame had.
double cpxWorldPhysicsInFrame(const cpxWorld *world);

/// The seconds of the physics step that is running, or else of the last one.
double cpxWorldPhysicsStep(const cpxWorld *world);

/// The physics is about to run for `seconds`, in a frame or between two.
void cpxPaceAdvance(cpxWorld *world, double seconds);

/// Bracket a frame, inside `isStepping`.
void cpxPaceBeginFrame(cpxWorld *world);
void cpxPaceEndFrame(cpxWorld *world);

#endif
