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
/// generator, the world's removed objects, bodies that only joints use, which bodies are sealed
/// or unregistered, and what the archive function describes. Equal worlds give equal bytes. Not
/// legal in a callback. `*save` is overwritten without being freed, and is left alone by a failure.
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

/// Makes the world what the save holds, frame number included. Stepping on repeats the saved run
/// bit for bit, in a build that computes alike. Not legal in a callback.
///
/// If this world made the save, or has loaded it before, each of its objects that is still alive
/// keeps its address, its owner, its seal and its registration. If it gets other user data, the old
/// is RELEASED on a stand-in that the world owns, once no snapshot has it. The save's other objects
/// are new, and the world frees them. But with redirect.h, one that the archive function gets in
/// place of an object of the game's is left to the game by cpxWorldFree. What the save lacks leaves
/// without collision callbacks, and is RELEASED like anything destroyed.
///
/// Snapshots survive, and the history starts afresh. Handlers, step functions, names, input and the
/// time scale stay as they are, and the space and its static body keep their addresses. Game memory
/// changes only through the archive function.
///
/// A failure leaves the world, its history and all memory that rewinds as they were:
/// CPX_ERROR_FORMAT for bytes that are cut, damaged, too new or impossible, or from cpxArchiveFail,
/// and CPX_ERROR_STATE for a save that does not fit the game: another time step, a function or an
/// address that has not been named, or a value of another type or size. Only where cpxSnapshotNew
/// would fail is a failure in the archive function not undone, and its message then says so.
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

/// Fails the save or the load that is running, with this message and CPX_ERROR_FORMAT. The function
/// may then return, or go on. A failed load leaves the world, its history and all memory that
/// rewinds as they were. While hashing it does nothing.
CPX_EXPORT void cpxArchiveFail(cpxArchive *archive, const char *message);

/// With these calls, a bad argument fails the save or the load. So does a value that was saved as
/// another type, except that an int loads as a float.
CPX_EXPORT int64_t cpxArchiveInt(cpxArchive *archive, const char *name, int64_t value);
CPX_EXPORT double cpxArchiveFloat(cpxArchive *archive, const char *name, double value);

/// The bytes are stored as they are, padding too. A pointer among them fails the save, wherever it
/// can be told from a number, and another size fails the load.
CPX_EXPORT void cpxArchiveBytes(cpxArchive *archive, const char *name, void *bytes, size_t size);

/// Each takes NULL, or an object that is alive. One in no space, like a mouse body, is saved with
/// the world. One that has been destroyed fails the save. Loading never reads the object that it is
/// given. If the save lacks the name, it returns that object if it is in the space, or else NULL.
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
/// to the same offsets in `memory`. The load fails if any is left NULL, unless `memory` is.
CPX_EXPORT void cpxArchiveAddress(cpxArchive *archive, const char *name, const void *memory,
                                  size_t size);

#ifdef __cplusplus
}
#endif

#endif
