// Saves and replays: F5 and F9, recording, playing, and opening whatever file is given.
#ifndef DEMO_FILES_H
#define DEMO_FILES_H

#include "session.h"

/// Lets the session's world be saved. Call it before the scene starts.
void filesPrepare(Session *session);

/// Call it after anything that may load, as a replay's steps and seeks do. If the scene found a
/// fault, this tells the player, closes the replay, starts the scene again and returns true.
bool dropUnfitWorld(Session *session);

typedef struct QuickPath {
    char text[48];
} QuickPath;

/// cpx-demo-SCENE.save, in the working directory.
QuickPath quickPath(const Scene *scene);

/// Both use that file, and tell the player how it went.
void quickSave(Session *session);
void quickLoad(Session *session);

/// Records from the present frame until the session is freed.
bool startRecording(Session *session, const char *path);

/// A save or a replay of the demo's opens in its scene, and any other game's as a guest, as does
/// one that its scene refuses. NULL on failure, and cpxGetError says why.
Session *openFile(const char *path);

/// Goes to the replay's frame that is nearest to `frame`.
void seekReplay(Session *session, cpxFrame frame);

#endif
