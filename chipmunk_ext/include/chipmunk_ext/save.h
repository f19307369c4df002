// Saves: a world as bytes, which another process, platform or release can load.
#ifndef CHIPMUNK_EXT_SAVE_H
#define CHIPMUNK_EXT_SAVE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Bytes that the library allocated and the caller owns.
typedef struct cpxBuffer {
    void *data;
    size_t size;
} cpxBuffer;

/// Frees the bytes and zeroes the buffer. NULL, or an empty buffer, is ignored.
CPX_EXPORT void cpxBufferFree(cpxBuffer *buffer);

/// Saves the present frame: the space and all that is in it, contacts, belts, timers, the
/// generator, the world's removed objects, bodies that only joints use, and what the archive
/// function describes. Equal worlds give equal bytes. Not legal in a callback. `*save` is
/// overwritten without being freed, and is left alone by a failure.
///
/// User data is stored if it is NULL, a number under 65,536, the world, its space, one of its
/// objects, or inside memory named by cpxArchiveAddress. A group or a collision type may also be
/// any 32-bit number. Anything else is CPX_ERROR_UNSUPPORTED, as is a function with no name, or
/// game memory with no archive function. A value that a load would refuse, such as NaN, is
/// CPX_ERROR_RANGE, and a function in the wrong role CPX_ERROR_STATE. The message names the object.
CPX_EXPORT cpxStatus cpxWorldSave(cpxWorld *world, cpxBuffer *save);

/// The same into a file, whose path is UTF-8. It is replaced atomically: after a failure
/// (CPX_ERROR_IO) or a crash the old one is whole. A read-only file is refused.
CPX_EXPORT cpxStatus cpxWorldSaveFile(cpxWorld *world, const char *path);

/// Replaces all that is in the world, and the frame number. Stepping on repeats the saved run bit
/// for bit, in a build that computes alike. Not legal in a callback.
///
/// The world owns the new objects. Old ones leave without collision callbacks, and are RELEASED by
/// the next step's end. The history starts afresh and snapshots lapse. Handlers, step functions,
/// names, input and the time scale stay as they are, and the space and its static body keep their
/// addresses. Game memory changes only through the archive function, which is also the place to
/// seal or unregister the new bodies.
///
/// Everything is checked first, and a failure changes nothing: CPX_ERROR_FORMAT for bytes that are
/// cut, damaged, too new or impossible, and CPX_ERROR_STATE for another time step, or a function
/// that has not been named or is in the wrong role. After that it cannot fail: an address that is
/// not named again becomes NULL, and bytes of another size are left alone, each with a warning.
CPX_EXPORT cpxStatus cpxWorldLoad(cpxWorld *world, const void *save, size_t size);
CPX_EXPORT cpxStatus cpxWorldLoadFile(cpxWorld *world, const char *path);

/// CPX_OK if two saves are of equal worlds. Otherwise CPX_ERROR_STATE, and the message gives the
/// first object and field, or the game's value, that differs. It needs no world.
CPX_EXPORT cpxStatus cpxSaveCompare(const void *a, size_t aSize, const void *b, size_t bSize);

typedef void (*cpxAnyFunc)(void);

/// One for each type of function that a save can refer to.
typedef enum cpxFuncRole {
    CPX_ROLE_TIMER,    ///< A cpxTimerFunc.
    CPX_ROLE_VELOCITY, ///< A cpBodyVelocityFunc.
    CPX_ROLE_POSITION, ///< A cpBodyPositionFunc.
    CPX_ROLE_SOLVE,    ///< A constraint's pre-solve or post-solve function.
    CPX_ROLE_SPRING    ///< A spring's force function, or a rotary spring's torque function.
} cpxFuncRole;

/// Names one of the game's functions that a timer, body or joint holds, so that a save can refer to
/// it, and only in that role: no file can have it called as another type. Calling it again with
/// another role allows both. The name, of 1 to 255 bytes, is copied. A function may have several,
/// to open older saves, and is saved under its first. Giving a name to a second function is
/// CPX_ERROR_ARGUMENT. Names do not rewind. Legal in any callback.
CPX_EXPORT cpxStatus cpxWorldNameFuncAs(cpxWorld *world, const char *name, cpxAnyFunc func,
                                        cpxFuncRole role);

/// Lasts for one call of the archive function.
typedef struct cpxArchive cpxArchive;

/// Describes the game's own state, for saving, loading, and the hashes of replay files and
/// sessions (not cpxWorldGetHash):
///
///     game->score = (int)cpxArchiveInt(archive, "score", game->score);
///
/// Saving and hashing, each call returns what it was given, and the function must change nothing.
/// Loading, each returns what was stored, or what it was given if the save lacks the name; the
/// function then runs once the world's objects exist, and may edit them. A name has 1 to 255 bytes,
/// and may repeat, as in a loop. All that it describes must also rewind. It is a callback.
typedef void (*cpxArchiveFunc)(cpxArchive *archive, void *data);

/// NULL removes it, which is the default. Legal in any callback.
CPX_EXPORT cpxStatus cpxWorldSetArchiveFunc(cpxWorld *world, cpxArchiveFunc func, void *data);

CPX_EXPORT cpBool cpxArchiveIsLoading(const cpxArchive *archive);

/// With these calls, a bad argument fails the save, and is passed over with a warning by a load.
CPX_EXPORT int64_t cpxArchiveInt(cpxArchive *archive, const char *name, int64_t value);
CPX_EXPORT double cpxArchiveFloat(cpxArchive *archive, const char *name, double value);

/// The bytes are stored as they are, so they must hold no pointer, and no padding that varies.
CPX_EXPORT void cpxArchiveBytes(cpxArchive *archive, const char *name, void *bytes, size_t size);

/// Each takes NULL, or an object that is alive. One in no space, like a mouse body, is saved with
/// the world, and the loaded copy is the world's. One that has been destroyed fails the save.
/// Loading never reads the object that it is given, but returns it, stale, if the save lacks the
/// name: pass NULL then, to tell.
CPX_EXPORT cpBody *cpxArchiveBody(cpxArchive *archive, const char *name, cpBody *body);
CPX_EXPORT cpShape *cpxArchiveShape(cpxArchive *archive, const char *name, cpShape *shape);
CPX_EXPORT cpConstraint *cpxArchiveConstraint(cpxArchive *archive, const char *name,
                                              cpConstraint *constraint);
CPX_EXPORT cpxConveyor *cpxArchiveConveyor(cpxArchive *archive, const char *name,
                                           cpxConveyor *conveyor);

/// A handle that has expired stays so.
CPX_EXPORT cpxTimer cpxArchiveTimer(cpxArchive *archive, const char *name, cpxTimer timer);

/// Names memory that user data, timer data, a filter group or a collision type points into. Its
/// contents are not stored. In a load those pointers are NULL until this call, which points them
/// to the same offsets in `memory`.
CPX_EXPORT void cpxArchiveAddress(cpxArchive *archive, const char *name, const void *memory,
                                  size_t size);

#ifdef __cplusplus
}
#endif

#endif
