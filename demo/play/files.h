// Saves and replays: F5 and F9, recording, playing, and opening whatever file is given.
#ifndef DEMO_FILES_H
#define DEMO_FILES_H

#include "session.h"

/// Lets the session's world be saved. Call it once the scene has started.
void filesPrepare(Session *session);

/// Both use cpx-demo-SCENE.save in the working directory, and tell the player how it went.
void quickSave(Session *session);
void quickLoad(Session *session);

/// Records from the present frame until the session is freed.
bool startRecording(Session *session, const char *path);

/// A save or a replay of the demo's opens in its scene, and any other game's as a guest. NULL on
/// failure, and cpxGetError says why.
Session *openFile(const char *path);

/// Goes to the replay's frame that is nearest to `frame`.
void seekReplay(Session *session, cpxFrame frame);

#endif
