#include "files.h"

#include "catalog.h"
#include "fitness.h"
#include "guest.h"

#include <stdio.h>

/// The static body's user data is this plus the scene's place in the catalog. A preview keeps
/// numbers, so a file tells its scene before any scene is built.
enum { FIRST_SCENE_TAG = 0xCDE0 };

static void *tagOf(int scene) {
    return (void *)(uintptr_t)(FIRST_SCENE_TAG + scene); // NOLINT(performance-no-int-to-ptr)
}

static void setUserData(Session *session) {
    cpSpace *space = session->stage.space;
    cpSpaceSetUserData(space, session->state);
    for (int i = 0; i < SCENE_COUNT; i++)
        if (scenes[i] == session->scene) cpBodySetUserData(cpSpaceGetStaticBody(space), tagOf(i));
}

static void archiveSession(cpxArchive *archive, void *data) {
    Session *session = data;
    const bool isLoading = cpxArchiveIsLoading(archive);
    // A replay goes on hashing until its step or seek returns, and the pointers are not to be read.
    if (session->fault && !isLoading) return;
    Audit audit = {archive, &session->stage, session->fault};
    archiveLooks(archive);
    session->hand = auditBody(&audit, "hand", session->hand, CP_BODY_TYPE_KINEMATIC);
    cpxArchiveAddress(archive, "scene", session->state, session->scene->stateSize);
    session->scene->archive(session->state, &audit);
    if (!isLoading) return;
    setUserData(session);
    auditFitness(&audit, session->hand);
    session->fault = audit.fault;
}

void filesPrepare(Session *session) {
    setUserData(session);
    if (session->scene->archive)
        cpxWorldSetArchiveFunc(session->stage.world, archiveSession, session);
}

static void tellFault(Session *session, const char *fault) {
    char message[2 * MAX_LINE];
    (void)snprintf(message, sizeof message, "%s: the save's %s is impossible; use another",
                   session->scene->name, fault);
    sessionTellFault(session, message);
}

static void closePlayback(Session *session) {
    if (session->playback) cpxReplayClose(session->playback);
    session->playback = NULL;
}

bool dropUnfitWorld(Session *session) {
    if (!session->fault) return false;
    closePlayback(session);
    tellFault(session, session->fault);
    session->fault = NULL;
    // Only a lack of memory can fail this, and the world that is left cannot even be drawn.
    if (cpxWorldLoad(session->stage.world, session->firstSave.data, session->firstSave.size)) {
        sessionTellError(session);
        exit(EXIT_FAILURE);
    }
    sessionStartAfresh(session);
    return true;
}

QuickPath quickPath(const Scene *scene) {
    QuickPath path;
    (void)snprintf(path.text, sizeof path.text, "cpx-demo-%s.save", scene->name);
    return path;
}

static bool refusesGuest(Session *session) {
    if (session->scene != &guestScene) return false;
    sessionTell(session, COLOR_AMBER, "Only the game that made this world can save and load it");
    return true;
}

void quickSave(Session *session) {
    if (refusesGuest(session)) return;
    const QuickPath path = quickPath(session->scene);
    if (cpxWorldSaveFile(session->stage.world, path.text) == CPX_OK) {
        sessionTell(session, COLOR_GREEN, "Saved %s. F9 comes back to it", path.text);
    } else {
        sessionTellError(session);
    }
}

// A second session tries the file first, so that a bad one costs the player nothing.
static cpxStatus tryOut(const Scene *scene, const char *path, const char **fault) {
    Session *trial = sessionNew(scene);
    if (!trial) return CPX_ERROR_MEMORY;
    const cpxStatus status = cpxWorldLoadFile(trial->stage.world, path);
    *fault = trial->fault;
    sessionFree(trial);
    return status;
}

void quickLoad(Session *session) {
    if (refusesGuest(session)) return;
    const QuickPath path = quickPath(session->scene);
    const char *fault = NULL;
    cpxStatus status = tryOut(session->scene, path.text, &fault);
    if (status == CPX_OK && !fault) status = cpxWorldLoadFile(session->stage.world, path.text);
    if (fault) {
        tellFault(session, fault);
    } else if (status == CPX_ERROR_IO) {
        sessionTell(session, COLOR_AMBER, "There is no %s to load. F5 saves one", path.text);
    } else if (status != CPX_OK) {
        sessionTellError(session);
    } else if (!dropUnfitWorld(session)) {
        closePlayback(session);
        sessionStartAfresh(session);
        sessionTell(session, COLOR_GREEN, "Loaded %s", path.text);
    }
}

bool startRecording(Session *session, const char *path) {
    session->recording = cpxReplayRecord(session->stage.world, path);
    return session->recording != NULL;
}

static const Scene *sceneOf(const cpSpace *space) {
    for (int i = 0; i < SCENE_COUNT; i++)
        if (cpBodyGetUserData(cpSpaceGetStaticBody(space)) == tagOf(i)) return scenes[i];
    return NULL;
}

/// For a file that a preview has accepted. If it fails, the session's notice says why.
static bool openInScene(Session *session, const char *path) {
    cpxWorld *world = session->stage.world;
    const cpxStatus status = cpxWorldLoadFile(world, path);
    if (status == CPX_ERROR_FORMAT) session->playback = cpxReplayPlay(world, path);
    if (status != CPX_OK && !session->playback) {
        sessionTellError(session);
        return false;
    }
    if (dropUnfitWorld(session)) return false;
    session->firstOfPlayback = cpxWorldGetFrame(world);
    sessionStartAfresh(session);
    return true;
}

Session *openFile(const char *path) {
    cpSpace *space = cpSpaceNew();
    cpxWorld *world = cpxWorldNewPreview(space, path);
    const Scene *scene = world ? sceneOf(space) : NULL;
    Session *session = scene ? sessionNew(scene) : NULL;
    if (!world || (session && openInScene(session, path))) {
        cpxWorldFree(world);
        cpSpaceFree(space);
        return session;
    }
    // What its scene refuses can still be looked at.
    Session *guest = sessionNewGuest(world);
    if (guest && session) sessionTell(guest, COLOR_RED, "%s", session->notice);
    sessionFree(session);
    return guest;
}

void seekReplay(Session *session, cpxFrame frame) {
    cpxHistory *history = session->stage.history;
    const cpxFrame first = sessionFirstFrame(session), last = sessionLastFrame(session);
    const cpxFrame wanted = frame < first ? first : frame > last ? last : frame;
    const cpxFrame exact = cpxHistoryGetFirstExactFrame(history);
    // What has just been played is still in the history, which is quicker than the file.
    const cpxFrame inWorld =
        wanted - sessionFrame(session) + cpxWorldGetFrame(session->stage.world);
    if (!session->scene->hasImmune && exact >= 0 && inWorld >= exact &&
        inWorld <= cpxHistoryGetLastFrame(history)) {
        cpxHistorySeek(history, inWorld);
    } else if (cpxReplaySeek(session->playback, wanted) != CPX_OK && !session->fault) {
        sessionTellError(session);
    }
    dropUnfitWorld(session);
}
