// Adding and removing bodies, shapes and constraints so that a rewind can undo it.
#ifndef CHIPMUNK_EXT_OBJECTS_H
#define CHIPMUNK_EXT_OBJECTS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// Everything in the space is recorded, however it got there. With redirect.h, which the flags from
// pkg-config and CMake bring, Chipmunk's own calls serve as well as those below.
//
//   The game calls     A rewind past that call             Who frees the object
//   cpxWorldAdd*       takes it out of the space           the world, once no frame needs it
//   cpSpaceAdd*        the same                            the game, as ever
//   cpxWorldDestroy*   brings it back, at the same address the world, once no frame needs it
//                      and to its former owner
//   cp*Free            the same                            the same
//   cpxWorldRemove*    puts it back in the space           its owner, as before
//   cpSpaceRemove*     the same, for that object alone     the same
//
// Free objects, the space and the world in any order. A freed body's shapes and constraints leave
// the space, and are still their owner's. A belt's parts are left alone, with a warning.
// What is the world's is gone after cpxWorldFree.
//
// The world also frees an object that one step made and added, once that step is undone for good or
// a load has taken the object out, unless it has been RELEASED to the game. So it does with a
// load's copy, and with one that had been freed before. Any other of the game's that goes in those
// ways is still the game's to free; with no object function, the first is a warning. Without
// redirect.h that holds for all, and what was destroyed stays the world's.
//
// The frames and snapshots that have an object end, with a warning and no RELEASED, when the game
// may be about to free memory that they need: on cp*Destroy, on adding it to another space, and on
// cp*Free if its user data points to memory that does not rewind. In a session that is the step's
// error. Without redirect.h, any cpSpaceRemove* ends them.
//
// The calls work at once. While the space is locked they queue, in order, until the step's physics
// ends or, after a query, until the next step, record, seek, add or removal.

/// Adds an object to the space and hands it to the world. Returns it, or NULL, in which case its
/// owner has not changed. Add a body before its shapes, unless it is static. One that cp*Init made
/// in the game's own memory is refused, here and by cpxWorldDestroy*.
CPX_EXPORT cpBody *cpxWorldAddBody(cpxWorld *world, cpBody *body);
CPX_EXPORT cpShape *cpxWorldAddShape(cpxWorld *world, cpShape *shape);
CPX_EXPORT cpConstraint *cpxWorldAddConstraint(cpxWorld *world, cpConstraint *constraint);

/// Takes an object out of the space but keeps it alive, for a pool or an inventory. A body takes
/// its shapes and constraints along; add each one again to bring it back. A belt's parts are
/// refused.
///
/// One that the world owns goes on rewinding, and counts in the hash, for as long as it is out. One
/// that the game owns is RELEASED once no frame or snapshot has it in the space: the game may free
/// it, or keep it and add it again. It rewinds on only if cpSpaceRemove* took it out, and then
/// counts in the hash unless an object function is set, which might free it. A body that has had a
/// removed shape or constraint of the world's waits until it is freed or destroyed instead.
CPX_EXPORT cpxStatus cpxWorldRemoveBody(cpxWorld *world, cpBody *body);
CPX_EXPORT cpxStatus cpxWorldRemoveShape(cpxWorld *world, cpShape *shape);
CPX_EXPORT cpxStatus cpxWorldRemoveConstraint(cpxWorld *world, cpConstraint *constraint);

/// Takes the place of a cpSpaceRemove* and free pair. A body takes its shapes and constraints
/// along, and they become the world's too. It accepts an object that is out of the space: removed,
/// taken out by cpSpaceRemove* since the last recorded frame, or never added. Until RELEASED, a
/// second call is a harmless error.
///
/// A body that joints or shapes use but that was never added, like a mouse body, rewinds too.
/// Without redirect.h it must outlive the world or go through cpxWorldDestroyBody.
CPX_EXPORT cpxStatus cpxWorldDestroyBody(cpxWorld *world, cpBody *body);
CPX_EXPORT cpxStatus cpxWorldDestroyShape(cpxWorld *world, cpShape *shape);
CPX_EXPORT cpxStatus cpxWorldDestroyConstraint(cpxWorld *world, cpConstraint *constraint);

/// Spares each recorded frame from comparing this static body and its shapes with the last. With
/// redirect.h only the body was being compared, and nothing else changes. Without it, this promises
/// that any edit to them will be followed by cpSpaceReindexShape, cpSpaceReindexShapesForBody or
/// cpSpaceReindexStatic: a rewind may miss one that is not, and cpxHistoryVerifyMemory reports it.
///
/// The seal covers shapes added later, does not rewind, and lasts while the world knows the body.
/// A belt's part may be sealed at any time, and then costs nothing while the belt is stopped.
/// Legal in any callback. CPX_ERROR_ARGUMENT for any other body that is not static.
CPX_EXPORT cpxStatus cpxWorldSealBody(cpxWorld *world, cpBody *body);

typedef enum cpxObjectKind {
    CPX_OBJECT_NONE,
    CPX_OBJECT_BODY,
    CPX_OBJECT_SHAPE,
    CPX_OBJECT_CONSTRAINT,
    CPX_OBJECT_CONVEYOR,
    CPX_OBJECT_TIMER
} cpxObjectKind;

/// Names one object. The member that `kind` selects is set and the others are zero.
typedef struct cpxObject { // NOLINT(clang-analyzer-optin.performance.Padding): its layout is fixed
    cpxObjectKind kind;
    cpBody *body;
    cpShape *shape;
    cpConstraint *constraint;
    cpxConveyor *conveyor;
    cpxTimer timer;
    void *userData;     ///< The object's user data, or the timer's `data`.
    cpBool isGameOwned; ///< In an event: the world will not free the object, so the game must.
} cpxObject;

/// An object's number, which is the same in a replay and in another process that runs the same
/// game, whenever it is first asked for. Each entry into the space gives a new one. Outside the
/// space, or for a belt or timer that is gone, it is 0 and there is no error. Like a timer's
/// handle, one from an abandoned future may be used again. Legal in any callback.
///
/// Without redirect.h, nothing announces cpSpaceAddBody or cpSpaceAddConstraint. If the game then
/// also removes objects directly, puts bodies to sleep or changes their type before the next step,
/// the numbers of such newcomers without a shape can depend on whether it asked in between.
CPX_EXPORT uint64_t cpxWorldGetObjectId(cpxWorld *world, cpxObject object);

/// The object with that number. Its kind is CPX_OBJECT_NONE, and there is no error, if the present
/// frame has none. Legal in any callback.
CPX_EXPORT cpxObject cpxWorldFindObject(cpxWorld *world, uint64_t id);

typedef enum cpxObjectEvent {
    /// A seek or restore took a body, shape, constraint or belt out. Game memory is restored by
    /// now.
    CPX_OBJECT_LEFT,
    /// A seek or restore brought one back.
    CPX_OBJECT_RETURNED,
    /// Nothing can bring the object or timer back: free its user data, and the object too if
    /// `isGameOwned`. It comes at the end of a step or in cpxWorldFree, for constraints and shapes
    /// before their bodies. When depends on the history, so it must not affect play.
    CPX_OBJECT_RELEASED
} cpxObjectEvent;

typedef void (*cpxObjectFunc)(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data);

/// Sets the function that hears of those events; NULL removes it. A belt's parts are not reported.
CPX_EXPORT cpxStatus cpxWorldSetObjectFunc(cpxWorld *world, cpxObjectFunc func, void *data);

#ifdef __cplusplus
}
#endif

#endif
