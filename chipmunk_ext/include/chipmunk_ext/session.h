// Rollback netcode: predicts input that has not arrived, and corrects the world when it does.
#ifndef CHIPMUNK_EXT_SESSION_H
#define CHIPMUNK_EXT_SESSION_H

#include "save.h"

#ifdef __cplusplus
extern "C" {
#endif

// The input of frame N is what cpxWorldGetInput gives in the step that makes frame N. A session is
// hosted or joined, and then makes and reads its own packets; or else the game carries the input by
// a protocol of its own. The library opens no socket.

typedef struct cpxSession cpxSession;

/// Starts a match at the present frame, which counts as confirmed. It has 1 to 64 `players`, whose
/// input is 1 to 256 bytes a frame. The world has at most one session, and frees it. It needs a
/// history that records every body and keeps more than `maxRollback` frames exact. Not legal in a
/// callback.
///
/// cpxWorldStep and cpxWorldAdvance (of 0 seconds too) then roll back first where they must. They
/// hold the frame, returning CPX_OK, rather than get more than `maxRollback` frames past the input
/// that has come: 0 to 1,000, where 0 is lockstep. Missing input repeats that player's last, zeros
/// at first. The history keeps the frames that a rollback may need, over its budget if it must.
///
/// Set-up may go on until the first step. After that, a change to the world or its memory from
/// outside a step is undone, and the next step does its work and returns CPX_ERROR_STATE. Seeks,
/// rewinds, restores, loads, adding memory and all else that would part the peers are refused. A
/// step in which any call of the library runs out of memory is CPX_ERROR_MEMORY, and the next makes
/// the frame again. One that must go back past a restart of the history is CPX_ERROR_RANGE.
CPX_EXPORT cpxSession *cpxSessionNew(cpxWorld *world, int players, size_t inputSize,
                                     int maxRollback);

/// Corrects the world by the input that has come, and tells the peers through the packet function,
/// as cpxWorldFree also does. The world plays on alone. NULL is ignored. In a callback it waits, as
/// cpxWorldFree does.
CPX_EXPORT void cpxSessionFree(cpxSession *session);

/// For a protocol of the game's own: hands it a local player's input to send. It is a callback like
/// any other, and `input` lasts for the call.
typedef void (*cpxSendFunc)(int player, cpxFrame frame, const void *input, size_t size, void *data);

/// This player's input comes from cpxWorldSetInput and applies `delay` frames later, 0 to 1,000.
/// Steps give `send`, which may be NULL, every frame's, once and in order, the zeros of the first
/// `delay` included, and before any hold. It carries on after any input that the player already
/// has. A spectator has no local player. Not legal in a callback, or after cpxSessionJoin.
CPX_EXPORT cpxStatus cpxSessionAddLocalPlayer(cpxSession *session, int player, int delay,
                                              cpxSendFunc send, void *data);

/// Changes a local player's delay during the match. Their input is repeated for the frames that it
/// gains, or not read for those that it loses. Legal in any callback.
CPX_EXPORT cpxStatus cpxSessionSetDelay(cpxSession *session, int player, int delay);

/// How long a peer may be silent, or 0 for ever; default 5 seconds. A host also puts out a guest
/// that keeps the match waiting for that long in all. Each second of play makes up for a tenth of a
/// second of that, or for ten if the guest was itself waiting for input, as on a long line. With a
/// protocol of the game's own it is 60: steps that have been held for that long return
/// CPX_ERROR_STATE, naming the player, and the session goes on if the input comes. Legal in any
/// callback.
CPX_EXPORT cpxStatus cpxSessionSetTimeout(cpxSession *session, double seconds);

/// The newest frame that has been played with everyone's real input, as of the last cpxWorldStep or
/// cpxWorldAdvance. Legal in any callback.
CPX_EXPORT cpxFrame cpxSessionGetConfirmedFrame(const cpxSession *session);

/// The hash, or a save, of a confirmed frame that is still exact in the history. The hash covers
/// what the archive function describes, and is 0 on failure. Any other frame is CPX_ERROR_RANGE.
/// Between steps only; neither reports an event. The caller frees the save.
CPX_EXPORT uint64_t cpxSessionGetHash(cpxSession *session, cpxFrame frame);
CPX_EXPORT cpxStatus cpxSessionSave(cpxSession *session, cpxFrame frame, cpxBuffer *save);

/// In a step, whether someone holds that seat in this frame; between steps, in the last frame. It
/// is part of the input: predicted, corrected and kept in replays. With no session, it is whether
/// the player had any input.
CPX_EXPORT cpBool cpxWorldIsPlayerPresent(const cpxWorld *world, int player);

/// Spreads a rollback's correction of cpxWorldGetDrawPose over this long; default 0. It touches
/// only the picture, and is not state. Legal in any callback.
CPX_EXPORT cpxStatus cpxWorldSetSmoothing(cpxWorld *world, double seconds);

// A host and its guests. Time is what the game gives to cpxWorldAdvance, or one time step for each
// cpxWorldStep, and it is those calls that send, and that call the peer function. A guest keeps
// level with the host, so its cpxWorldStep may make no frame, or several.

/// Sends a packet of at most 1,200 bytes, which lasts for the call. It may be lost, repeated,
/// reordered or damaged. The host is peer 0 to its guests, and the host's game numbers them, from 1
/// to 63. It is a callback.
typedef void (*cpxPacketFunc)(int peer, const void *packet, size_t size, void *data);

/// Call either after cpxSessionNew and cpxSessionAddLocalPlayer, before any step, and not in a
/// callback. The host plays at once; a seat that nobody holds has zeros for input.
CPX_EXPORT cpxStatus cpxSessionHost(cpxSession *session, cpxPacketFunc send, void *data);

/// A guest asks for its local players' seats, or none to watch, and its steps hold until it has the
/// host's world. It may join at any time, or again, which is legal in any callback.
///
/// The world comes by a save of up to 256 MiB, as in cpxWorldLoad. If the host's cannot be saved,
/// the guest needs an equal start, and plays all the input since the session began. The host keeps
/// 16 MiB of that, at `inputSize` + 2 bytes for each player and frame. A guest with no archive
/// function joins only in that way, so that its pointers stay good, unless its world is empty.
CPX_EXPORT cpxStatus cpxSessionJoin(cpxSession *session, cpxPacketFunc send, void *data);

/// Takes any bytes. Ones that are not a sound packet, or give input for another's seat, are
/// CPX_ERROR_FORMAT and change nothing. Legal in any callback.
CPX_EXPORT cpxStatus cpxSessionReceive(cpxSession *session, int peer, const void *packet,
                                       size_t size);

typedef enum cpxPeerEvent {
    CPX_PEER_JOINED,
    /// It freed its session, or was silent. All agree on its last frame, unless it is the host and
    /// its goodbye is lost. Without the host a guest plays on alone.
    CPX_PEER_LEFT,
    /// Another build, another start, or a seat that is taken. The guest's steps go on holding. It
    /// may correct its start, and join again.
    CPX_PEER_REFUSED,
    /// The message names the first object and field. The guest is put right by a save, or else
    /// leaves.
    CPX_PEER_DESYNCED
} cpxPeerEvent;

/// Both ends hear, so on a guest `peer` is 0. With no function, the default, the message is a
/// warning. It is a callback, and `message` lasts for the call.
typedef void (*cpxPeerFunc)(cpxSession *session, cpxPeerEvent event, int peer, const char *message,
                            void *data);

/// These four are legal in any callback.
CPX_EXPORT cpxStatus cpxSessionSetPeerFunc(cpxSession *session, cpxPeerFunc func, void *data);

/// The host puts a guest out, as if it had left. A number that no guest has is ignored.
CPX_EXPORT cpxStatus cpxSessionDropPeer(cpxSession *session, int peer);

/// The peer that holds a seat, by the host's numbers, or -1. It is for showing, not for play.
CPX_EXPORT int cpxSessionGetPlayerPeer(const cpxSession *session, int player);

/// The round trip to a peer in seconds, or -1 if it is not known.
CPX_EXPORT double cpxSessionGetPing(const cpxSession *session, int peer);

// A protocol of the game's own. A late joiner loads a cpxSessionSave, makes a session and is given
// all input after that frame. These three are legal in any callback.

/// Copies a remote player's input for `frame`, in any order. A repeat is harmless. A local player
/// is CPX_ERROR_ARGUMENT, as is a contradiction, back to 256 frames before the confirmed one. A
/// frame more than 8,192 past that one is CPX_ERROR_RANGE.
CPX_EXPORT cpxStatus cpxSessionAddInput(cpxSession *session, int player, cpxFrame frame,
                                        const void *input);

/// Stops waiting for a player who has left: after `lastFrame` they are absent, with zeros for
/// input, whatever has arrived or does. Every peer must pass the same frame, and needs the input up
/// to it. CPX_ERROR_RANGE if this session has confirmed a later frame; to a late joiner, one from
/// before its start counts as that start.
CPX_EXPORT cpxStatus cpxSessionRemovePlayer(cpxSession *session, int player, cpxFrame lastFrame);

/// The frame up to which all of `player`'s input is here: the one to acknowledge. cpxWorldGetFrame
/// minus this is how far this peer runs ahead of that player; of two peers, the one that is
/// further ahead should ease off.
CPX_EXPORT cpxFrame cpxSessionGetInputFrame(const cpxSession *session, int player);

#ifdef __cplusplus
}
#endif

#endif
