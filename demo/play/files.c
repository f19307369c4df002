#include "files.h"

#include "catalog.h"
#include "guest.h"

#include <stdio.h>

/// The space's user data is this plus the scene's place in the catalog. A preview keeps numbers, so
/// a file tells its scene before any scene is built.
enum { FIRST_SCENE_TAG = 0xCDE0 };

static void *tagOf(int scene) {
    return (void *)(uintptr_t)(FIRST_SCENE_TAG + scene); // NOLINT(performance-no-int-to-ptr)
}

static void archiveSession(cpxArchive *archive, void *data) {
    Session *session = data;
    archiveLooks(archive);
    session->hand = cpxArchiveBody(archive, "hand", session->hand);
    cpxArchiveAddress(archive, "scene", session->state, session->scene->stateSize);
    session->scene->archive(session->state, archive);
}

void filesPrepare(Session *session) {
    for (int i = 0; i < SCENE_COUNT; i++)
        if (scenes[i] == session->scene) cpSpaceSetUserData(session->stage.space, tagOf(i));
    if (session->scene->archive)
        cpxWorldSetArchiveFunc(session->stage.world, archiveSession, session);
}

typedef struct Path {
    char text[48];
} Path;

static Path quickPath(const Session *session) {
    Path path;
    (void)snprintf(path.text, sizeof path.text, "cpx-demo-%s.save", session->scene->name);
    return path;
}

static bool refusesGuest(Session *session) {
    if (session->scene != &guestScene) return false;
    sessionTell(session, COLOR_AMBER, "Only the game that made this world can save and load it");
    return true;
}

void quickSave(Session *session) {
    if (refusesGuest(session)) return;
    const Path path = quickPath(session);
    if (cpxWorldSaveFile(session->stage.world, path.text) == CPX_OK) {
        sessionTell(session, COLOR_GREEN, "Saved %s. F9 comes back to it", path.text);
    } else {
        sessionTellError(session);
    }
}

void quickLoad(Session *session) {
    if (refusesGuest(session)) return;
    const Path path = quickPath(session);
    const cpxStatus status = cpxWorldLoadFile(session->stage.world, path.text);
    if (status == CPX_OK) {
        if (session->playback) cpxReplayClose(session->playback);
        session->playback = NULL;
        sessionStartAfresh(session);
        sessionTell(session, COLOR_GREEN, "Loaded %s", path.text);
    } else if (status == CPX_ERROR_IO) {
        sessionTell(session, COLOR_AMBER, "There is no %s to load. F5 saves one", path.text);
    } else {
        sessionTellError(session);
    }
}

bool startRecording(Session *session, const char *path) {
    session->recording = cpxReplayRecord(session->stage.world, path);
    return session->recording != NULL;
}

static const Scene *sceneOf(const cpSpace *space) {
    for (int i = 0; i < SCENE_COUNT; i++)
        if (cpSpaceGetUserData(space) == tagOf(i)) return scenes[i];
    return NULL;
}

static Session *openInScene(const Scene *scene, const char *path) {
    Session *session = sessionNew(scene);
    if (!session) return NULL;
    cpxWorld *world = session->stage.world;
    if (cpxWorldLoadFile(world, path) != CPX_OK) {
        session->playback = cpxReplayPlay(world, path);
        session->firstOfPlayback = cpxWorldGetFrame(world);
        if (!session->playback) {
            sessionFree(session);
            return NULL;
        }
    }
    sessionStartAfresh(session);
    return session;
}

Session *openFile(const char *path) {
    cpSpace *space = cpSpaceNew();
    cpxWorld *world = cpxWorldNewPreview(space, path);
    const Scene *scene = world ? sceneOf(space) : NULL;
    // If the scene has changed too much to load it, it can still be looked at.
    Session *session = scene ? openInScene(scene, path) : NULL;
    if (world && !session) return sessionNewGuest(world);
    cpxWorldFree(world);
    cpSpaceFree(space);
    return session;
}

void seekReplay(Session *session, cpxFrame frame) {
    cpxHistory *history = session->stage.history;
    const cpxFrame first = sessionFirstFrame(session), last = sessionLastFrame(session);
    const cpxFrame wanted = frame < first ? first : frame > last ? last : frame;
    const cpxFrame exact = cpxHistoryGetFirstExactFrame(history);
    // What has just been played is still in the history, which is quicker than the file.
    if (exact >= 0 && wanted >= exact && wanted <= cpxHistoryGetLastFrame(history)) {
        cpxHistorySeek(history, wanted);
    } else if (cpxReplaySeek(session->playback, wanted) != CPX_OK) {
        sessionTellError(session);
    }
}
