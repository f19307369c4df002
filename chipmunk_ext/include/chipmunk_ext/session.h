// Rollback netcode: predicts input that has not arrived, and corrects the world when it does.
#ifndef CHIPMUNK_EXT_SESSION_H
#define CHIPMUNK_EXT_SESSION_H

#include "save.h"

#ifdef __cplusplus
extern "C" {
#endif

// A session carries no packets: the network is the game's. The input of frame N is what
// cpxWorldGetInput gives in the step that makes frame N. Change the world only in steps, since a
// rollback discards edits made between them.

typedef struct cpxSession cpxSession;

/// Starts a match at the present frame, which counts as confirmed. It has 1 to 64 `players`, whose
/// input is 1 to 256 bytes a frame. The world has at most one session, and frees it. It needs a
/// history that records every body and keeps more than `maxRollback` frames exact. Not legal in a
/// callback.
///
/// cpxWorldStep and cpxWorldAdvance (of 0 seconds too) then roll back first where they must. They
/// hold the frame, returning CPX_OK, rather than get more than `maxRollback` frames past the
/// confirmed one: 0 to 1,000, where 0 is lockstep. Missing input repeats that player's last, zeros
/// at first. Seeks, rewinds, restores, loads and all else that would part the peers are refused.
/// The history keeps the frames that a rollback may need, over its budget if it must. A step that
/// must go back past a restart of the history is CPX_ERROR_RANGE. After CPX_ERROR_MEMORY the next
/// step makes the frame again, so the match can go on.
///
/// A late joiner loads a cpxSessionSave, makes a session and is given all input after that frame.
CPX_EXPORT cpxSession *cpxSessionNew(cpxWorld *world, int players, size_t inputSize,
                                     int maxRollback);

/// The world plays on alone from where it is, guesses included. NULL is ignored. Inside a callback
/// it only sets the error message.
CPX_EXPORT void cpxSessionFree(cpxSession *session);

/// Hands the game a local player's input to send. It is a callback like any other, and `input`
/// lasts for the call.
typedef void (*cpxSendFunc)(int player, cpxFrame frame, const void *input, size_t size, void *data);

/// This player's input comes from cpxWorldSetInput and applies `delay` frames later, 0 to 1,000.
/// Steps give `send`, which may be NULL, every frame's, once and in order, the zeros of the first
/// `delay` included, and before any hold. It carries on after any input that the player already
/// has, so a late joiner can take a seat. A spectator has no local player. Not legal in a callback.
CPX_EXPORT cpxStatus cpxSessionAddLocalPlayer(cpxSession *session, int player, int delay,
                                              cpxSendFunc send, void *data);

/// Copies a remote player's input for `frame`, in any order. A repeat, or one for a confirmed
/// frame, is harmless. A contradiction or a local player is CPX_ERROR_ARGUMENT, and a frame more
/// than 8,192 past the confirmed one CPX_ERROR_RANGE. Legal in any callback.
CPX_EXPORT cpxStatus cpxSessionAddInput(cpxSession *session, int player, cpxFrame frame,
                                        const void *input);

/// Stops waiting for a player who has left: their input after `lastFrame` is zeros, whatever has
/// arrived or does. Every peer must pass the same frame, and needs the input up to it.
/// CPX_ERROR_RANGE if this session has confirmed a later frame; to a late joiner, one from before
/// its start counts as that start. Legal in any callback.
CPX_EXPORT cpxStatus cpxSessionRemovePlayer(cpxSession *session, int player, cpxFrame lastFrame);

/// The frame up to which all of `player`'s input is here: the one to acknowledge. cpxWorldGetFrame
/// minus this is how far this peer runs ahead of that player; of two peers, the one that is
/// further ahead should ease off. Legal in any callback.
CPX_EXPORT cpxFrame cpxSessionGetInputFrame(const cpxSession *session, int player);

/// The newest frame that has been played with everyone's real input, as of the last cpxWorldStep or
/// cpxWorldAdvance. Legal in any callback.
CPX_EXPORT cpxFrame cpxSessionGetConfirmedFrame(const cpxSession *session);

/// The hash, or a save, of a confirmed frame that is still exact in the history: for finding a
/// desync, and for a late joiner. The hash covers what the archive function describes, and is 0 on
/// failure. Any other frame is CPX_ERROR_RANGE. Between steps only; neither reports an event or
/// loses an edit, which becomes part of the present frame. The caller frees the save.
CPX_EXPORT uint64_t cpxSessionGetHash(cpxSession *session, cpxFrame frame);
CPX_EXPORT cpxStatus cpxSessionSave(cpxSession *session, cpxFrame frame, cpxBuffer *save);

#ifdef __cplusplus
}
#endif

#endif
