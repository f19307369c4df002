// A guest: it asks to join, takes the host's world, keeps level with it and checks that they agree.
#include "network.h"

#include "../base/digest.h"
#include "../history/history.h"
#include "../save/save.h"

#include <inttypes.h>
#include <time.h>

enum {
    MOST_REPAIRS_IN_A_ROW = 3,
    FAR_APART =
        6, ///< In frames. Nearer to the host, a slight change of rate closes the gap unseen.
    /// The frames that it may make for each that is due: while it joins, and to catch up after
    /// that.
    JOINING_SPEED = 32,
    CATCHING_UP_SPEED = 4
};

#define SECONDS_BETWEEN_HELLOS 0.05
#define SECONDS_FOR_LAST_INPUT 0.5 ///< How long it waits for the rest of a host's goodbye.
#define LONGEST_PING 2.0           ///< In seconds. No more than this is allowed for.

typedef enum Stage {
    STAGE_ASKING,  ///< The host has not answered yet.
    STAGE_LOADING, ///< Its world is on the way.
    STAGE_CATCHING_UP,
    STAGE_IN,
    STAGE_REFUSED,
    STAGE_ALONE
} Stage;

/// A welcome as it arrives. Memory is taken as the chunks come, whatever size they claim.
typedef struct Download {
    cpxBytes bytes;
    size_t total; ///< 0 until the first chunk.
    cpxChunksHad had;
    double stalledFor;
} Download;

/// All that a new join forgets.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a session has only one
typedef struct Visit {
    Stage stage;
    cpxConnection connection;
    cpxHostStatus host; ///< The newest.
    uint64_t seats;
    double nextHelloAt;
    bool isReady;      ///< It has caught up.
    double lead;       ///< How many frames it runs ahead of the host, smoothed.
    bool hasNewSample; ///< Of that.

    uint64_t request;
    Download download;

    cpxCheck check;   ///< The host's hash of a frame that is yet to be compared.
    cpxFrame checked; ///< Frames up to this one need no comparing.
    bool isRepairing;
    cpxBytes wrongSave; ///< Its own save of `checked`, which is the frame that differs.
    int repairs;        ///< Since a hash last agreed.
    uint64_t reported;  ///< The request that `report` is about.
    cpxNotice report;

    bool hasEnded;  ///< The host has sent END.
    bool tellsHost; ///< This end has, and says so again whenever the host is heard.
    cpxNotice end;
    cpxFrame lastFrames[CPX_MOST_PLAYERS]; ///< Of each seat's input, as the host's END had them.
    double endedFor;
} Visit;

struct cpxGuest {
    Visit visit;
    /// Its own start, for a join by input, until a save is loaded.
    cpxSnapshot *start;
    uint64_t startHash;
    bool hasLoaded; ///< Its objects came from a save.
};

static bool hasHost(const Visit *visit) {
    return visit->stage < STAGE_REFUSED;
}

static bool isPlaying(const Visit *visit) {
    return visit->stage == STAGE_CATCHING_UP || visit->stage == STAGE_IN;
}

/// A game with no archive function could not find its objects again after a load.
static bool keepsItsObjects(const cpxSession *session) {
    return !session->world->archiveFunc && !session->network->guest->hasLoaded;
}

/// Whether the world has anything that the game may be pointing at, and a load would replace.
static bool holdsGamesThings(const cpxWorld *world) {
    for (size_t i = 0; i < world->ledger.entries.count; i++) {
        const cpxEntry *entry = world->ledger.entries.items[i];
        if (entry && entry->place != CPX_PLACE_NONE && entry->klass->describe &&
            entry->object != cpSpaceGetStaticBody(world->space))
            return true;
    }
    return world->blocks.count || world->heaps || world->isDropin;
}

static bool refusesSave(const cpxSession *session) {
    return keepsItsObjects(session) && holdsGamesThings(session->world);
}

static void freeBuffers(Visit *visit) {
    cpxFree(visit->download.bytes.items);
    cpxFree(visit->wrongSave.items);
    visit->download.bytes = visit->wrongSave = (cpxBytes){0};
}

cpxGuest *cpxGuestNew(void) {
    cpxGuest *guest = cpxAllocate(1, sizeof *guest);
    if (guest) guest->visit.stage = STAGE_ALONE;
    return guest;
}

static void sayGoodbyeToHost(cpxSession *session) {
    Visit *visit = &session->network->guest->visit;
    const bool hadHost = hasHost(visit);
    visit->stage = STAGE_ALONE;
    if (hadHost) cpxSendEnd(session, &visit->connection, &(cpxNotice){CPX_PEER_LEFT, ""});
    freeBuffers(visit);
}

/// It need only differ from the tokens of this peer's earlier joins, in this process or another.
static uint64_t newToken(const cpxGuest *guest) {
    static _Thread_local uint64_t count;
    const uint64_t moment = cpxMix(cpxMix(++count, (uint64_t)time(NULL)), (uint64_t)clock());
    return cpxMix(moment, (uintptr_t)guest) | 1;
}

void cpxGuestAsk(cpxSession *session) {
    cpxGuest *guest = session->network->guest;
    sayGoodbyeToHost(session);
    guest->visit = (Visit){.connection = cpxConnectionNew(0, newToken(guest)), .request = 1};
    for (int player = 0; player < session->ring.players; player++) {
        if (session->seats[player].isLocal) guest->visit.seats |= cpxSeatBit(player);
    }
    // The game may have changed its set-up since it last asked.
    if (!guest->start) guest->startHash = 0;
    session->isWaiting = true;
}

void cpxGuestClose(cpxSession *session) {
    sayGoodbyeToHost(session);
    cpxSnapshotFree(session->network->guest->start);
    cpxFree(session->network->guest);
}

const cpxConnection *cpxGuestGetConnection(const cpxGuest *guest) {
    return hasHost(&guest->visit) ? &guest->visit.connection : NULL;
}

int cpxGuestGetHolder(const cpxSession *session, int player) {
    const Visit *visit = &session->network->guest->visit;
    if (visit->stage == STAGE_ALONE) return session->seats[player].isLocal ? visit->host.peer : -1;
    return hasHost(visit) && visit->stage != STAGE_ASKING ? visit->host.holders[player] : -1;
}

// Receiving.

static bool isWhole(const Download *download) {
    return download->total && download->had.count == cpxChunkCount(download->total);
}

static cpxStatus storeChunk(Download *download, const cpxChunk *chunk, const char *caller) {
    cpxChunksHad *had = &download->had;
    if (download->total && download->total != chunk->total)
        return cpxFailPacket("changes the size of the host's world", caller);
    if (chunk->index >= had->count + CPX_CHUNK_WINDOW || cpxHasChunk(had, chunk->index))
        return CPX_OK;
    const size_t start = chunk->index * CPX_CHUNK_BYTES;
    if (!CPX_RESERVE(download->bytes, start + chunk->bytes.size)) return cpxFailMemory(caller);
    memcpy(download->bytes.items + start, chunk->bytes.bytes, chunk->bytes.size);
    download->total = chunk->total;
    download->stalledFor = 0;
    had->later[chunk->index % CPX_CHUNK_WINDOW / 64] |= (uint64_t)1 << chunk->index % 64;
    for (; cpxHasChunk(had, had->count); had->count++)
        had->later[had->count % CPX_CHUNK_WINDOW / 64] &= ~((uint64_t)1 << had->count % 64);
    return CPX_OK;
}

cpxStatus cpxGuestReceive(cpxSession *session, const cpxPacket *packet, const char *caller) {
    if (packet->kind != CPX_PACKET_END && packet->kind != CPX_PACKET_CHUNK &&
        packet->kind != CPX_PACKET_HOST_STATUS)
        return cpxFailPacket("is one that only a guest sends", caller);
    Visit *visit = &session->network->guest->visit;
    if (packet->token != visit->connection.token) return CPX_OK;
    if (!hasHost(visit)) {
        visit->connection.wasHeard |= packet->kind != CPX_PACKET_END;
        return CPX_OK;
    }
    cpxStatus status = CPX_OK;
    if (packet->kind == CPX_PACKET_CHUNK && packet->request == visit->request) {
        status = storeChunk(&visit->download, &packet->chunk, caller);
    } else if (isPlaying(visit)) {
        status = cpxTakeStreams(session, packet, UINT64_MAX, 0, caller);
    }
    if (status != CPX_OK) return status;
    if (cpxConnectionHear(&visit->connection, packet)) {
        visit->host = packet->host;
        visit->hasNewSample = true;
        if (visit->stage == STAGE_ASKING) visit->stage = STAGE_LOADING;
    }
    if (packet->kind == CPX_PACKET_END) {
        visit->hasEnded = true;
        visit->end = packet->notice;
        memcpy(visit->lastFrames, packet->lastFrames, sizeof visit->lastFrames);
    }
    return CPX_OK;
}

// Leaving.

/// Notes the world as the game set it up, just before it first moves on.
static cpxStatus keepStart(cpxSession *session, const char *caller) {
    cpxGuest *guest = session->network->guest;
    if (guest->start || guest->hasLoaded) return CPX_OK;
    guest->start = cpxSnapshotNew(session->world);
    return guest->start ? CPX_OK : cpxFailMemory(caller);
}

static void forgetStart(cpxGuest *guest) {
    cpxSnapshotFree(guest->start);
    guest->start = NULL;
}

/// A host's goodbye may take several packets, and all guests must go on from the same input.
static bool awaitsLastInput(const cpxSession *session) {
    const Visit *visit = &session->network->guest->visit;
    if (!isPlaying(visit) || visit->endedFor > SECONDS_FOR_LAST_INPUT) return false;
    for (int player = 0; player < session->ring.players; player++) {
        if (session->seats[player].arrived < visit->lastFrames[player]) return true;
    }
    return false;
}

/// Finishes with the host. A guest that was refused goes on holding, and any other plays on alone.
static cpxStatus leave(cpxSession *session, cpxNotice notice, const char *caller) {
    Visit *visit = &session->network->guest->visit;
    const bool isRefused = notice.event == CPX_PEER_REFUSED && !isPlaying(visit);
    const cpxStatus status = isRefused ? CPX_OK : keepStart(session, caller);
    if (status != CPX_OK) return status;
    visit->stage = isRefused ? STAGE_REFUSED : STAGE_ALONE;
    visit->tellsHost = !visit->hasEnded;
    visit->end = notice;
    freeBuffers(visit);
    if (!isRefused) cpxSessionPlayAlone(session);
    if (visit->tellsHost) cpxSendEnd(session, &visit->connection, &notice);
    cpxTellGame(session, 0, &notice);
    if (isRefused || notice.event == CPX_PEER_LEFT) return CPX_OK;
    notice = cpxMakeNotice(CPX_PEER_LEFT, "this peer has left the match, since it could not go on");
    cpxTellGame(session, 0, &notice);
    return CPX_OK;
}

// Taking the host's world.

static bool readWelcome(const Download *download, cpxWelcome *welcome) {
    cpxCursor in = {{download->bytes.items, download->total}, false};
    const uint64_t frame = cpxTakeVarint(&in), silentUntil = cpxTakeVarint(&in);
    if (frame > CPX_LAST_FRAME || silentUntil > CPX_LAST_FRAME) return false;
    *welcome = (cpxWelcome){(cpxFrame)frame, (cpxFrame)silentUntil, .startHash = cpxTakeU64(&in)};
    welcome->startData = cpxTakeSlice(&in);
    welcome->save = cpxTakeSlice(&in);
    welcome->whyNoSave = cpxTakeSlice(&in);
    return !in.hasFailed && !in.rest.size && welcome->startData.size <= CPX_LARGEST_START_DATA &&
           welcome->whyNoSave.size < sizeof(cpxMessage);
}

/// The save is checked as any file is, and a failure changes nothing.
static cpxStatus load(cpxSession *session, const cpxWelcome *welcome, const char *caller) {
    cpxSaveSummary summary;
    cpxStatus status = cpxPeekSave(welcome->save, &summary, caller);
    if (status != CPX_OK) return status;
    if (summary.frame != welcome->frame)
        return cpxFail(CPX_ERROR_FORMAT, caller, "the save is of another frame than the host says");
    session->mayBeEdited = true;
    cpxSessionSuspend(session);
    status = cpxReadSave(session->world, welcome->save, CPX_LOAD_STRICT, caller);
    cpxSessionResume(session);
    if (status != CPX_OK) return status;
    cpxGuest *guest = session->network->guest;
    forgetStart(guest);
    guest->hasLoaded = true;
    // The host saves only frames whose functions are those of the set-up.
    return cpxSetupReset(session->world->setup) ? CPX_OK : cpxFailMemory(caller);
}

/// Puts the world back to the game's own set-up, if it has moved on from that.
static cpxStatus returnToStart(cpxSession *session, const char *caller) {
    cpxGuest *guest = session->network->guest;
    if (!guest->start) return keepStart(session, caller);
    cpxSessionSuspend(session);
    // That this restarts the history is no fault of the game's, to be warned of.
    cpxWarner *warner = &session->world->warner;
    const cpxWarningFunc func = warner->func;
    const bool wasSet = warner->isSet;
    warner->func = NULL;
    warner->isSet = true;
    const cpxStatus status = cpxSnapshotRestore(guest->start);
    warner->func = func;
    warner->isSet = wasSet;
    cpxSessionResume(session);
    if (status == CPX_ERROR_MEMORY) return cpxFailMemory(caller);
    // The last match's frames are gone, even if this join comes to nothing.
    if (status == CPX_OK) cpxSessionRestart(session);
    return CPX_OK;
}

static cpxStatus refuseStart(cpxSession *session, const cpxWelcome *welcome, const char *caller) {
    // The world is at its start, so whatever the game makes of it now is the next one.
    forgetStart(session->network->guest);
    return leave(session,
                 cpxMakeNotice(CPX_PEER_REFUSED,
                               "the guest has another start than the host had; set both up alike, "
                               "since no save can be used: %.*s",
                               (int)welcome->whyNoSave.size, welcome->whyNoSave.bytes),
                 caller);
}

static cpxStatus enter(cpxSession *session, const cpxWelcome *welcome, const char *caller) {
    cpxWorld *world = session->world;
    if (welcome->save.size && refusesSave(session))
        return leave(
            session,
            cpxMakeNotice(CPX_PEER_REFUSED, "the host sent a save, but " CPX_NEEDS_ARCHIVE),
            caller);
    cpxStatus status = welcome->save.size ? CPX_OK : returnToStart(session, caller);
    if (status != CPX_OK) return status;
    if (session->applyStartData) session->applyStartData(session, welcome->startData);
    if (welcome->save.size) {
        status = load(session, welcome, caller);
        if (status == CPX_ERROR_MEMORY) return status;
        if (status != CPX_OK)
            return leave(session,
                         cpxMakeNotice(CPX_PEER_REFUSED,
                                       "the guest cannot load the host's world: %s",
                                       cpxWithoutCaller(cpxGetError())),
                         caller);
    } else {
        const uint64_t hash = cpxStartHash(world);
        if (!hash) return cpxFailMemory(caller);
        if (hash != welcome->startHash || world->frame != welcome->frame)
            return refuseStart(session, welcome, caller);
    }
    cpxSessionRestart(session);
    session->isWaiting = false;
    session->silentUntil = welcome->silentUntil;
    Visit *visit = &session->network->guest->visit;
    visit->stage = STAGE_CATCHING_UP;
    visit->checked = welcome->frame;
    freeBuffers(visit);
    return cpxSessionBeginMatch(session, caller);
}

// Desyncs.

/// Says what differs between the host's save and this peer's of the same frame, if it has one.
static cpxNotice nameDesync(cpxSession *session, const cpxWelcome *welcome, const char *caller) {
    Visit *visit = &session->network->guest->visit;
    cpxBytes *own = &visit->wrongSave;
    if (!welcome->save.size)
        return cpxMakeNotice(CPX_PEER_DESYNCED,
                             "peer %d differs from the host by frame %" PRId64
                             ", and no save can put it right: %.*s",
                             visit->host.peer, visit->checked, (int)welcome->whyNoSave.size,
                             welcome->whyNoSave.bytes);
    if (welcome->frame != visit->checked) {
        own->count = 0;
        if (cpxSessionWriteSave(session, welcome->frame, own, caller) != CPX_OK) own->count = 0;
    }
    const bool isNamed = own->count && cpxSaveCompare(own->items, own->count, welcome->save.bytes,
                                                      welcome->save.size) == CPX_ERROR_STATE;
    return cpxMakeNotice(CPX_PEER_DESYNCED,
                         "peer %d (the first) differs from the host (the second) by frame %" PRId64
                         ": %s",
                         visit->host.peer, visit->checked,
                         isNamed ? cpxWithoutCaller(cpxGetError())
                                 : "no field is known; look for it with cpxHistoryVerifyMemory");
}

/// Loads the host's save of a past frame. The frames since are then played again, as in a rollback.
static cpxStatus repair(cpxSession *session, const cpxWelcome *welcome, const char *caller) {
    Visit *visit = &session->network->guest->visit;
    if (welcome->frame > session->confirmed) return CPX_OK;
    const cpxNotice notice = nameDesync(session, welcome, caller);
    if (!welcome->save.size || welcome->frame < visit->checked)
        return leave(session, notice, caller);
    const char *obstacle = keepsItsObjects(session)
                               ? "a repair needs an archive function, to find the game's objects"
                           : visit->repairs == MOST_REPAIRS_IN_A_ROW ? "repairs did not last"
                                                                     : NULL;
    const cpxStatus status = obstacle ? CPX_OK : load(session, welcome, caller);
    if (status == CPX_ERROR_MEMORY) return status;
    if (status != CPX_OK) obstacle = cpxWithoutCaller(cpxGetError());
    if (obstacle)
        return leave(session, cpxMakeNotice(CPX_PEER_DESYNCED, "%s; %s", notice.text, obstacle),
                     caller);
    cpxSessionPlayAgain(session, caller);
    visit->checked = welcome->frame;
    visit->isRepairing = false;
    visit->repairs++;
    visit->report = notice;
    visit->reported = visit->request;
    freeBuffers(visit);
    cpxTellGame(session, 0, &notice);
    return CPX_OK;
}

static void compareHashes(cpxSession *session, const char *caller) {
    Visit *visit = &session->network->guest->visit;
    if (!visit->check.hash && visit->host.check.frame > visit->checked)
        visit->check = visit->host.check;
    const cpxCheck theirs = visit->check, *own = cpxCheckFor(session, theirs.frame);
    // The host hears of one desync before the next is looked for.
    if (!theirs.hash || theirs.frame > cpxEarlier(session->confirmed, session->valid) ||
        visit->host.reported < visit->reported)
        return;
    visit->check.hash = 0;
    visit->checked = theirs.frame;
    if (own->frame != theirs.frame || !own->hash || theirs.frame < session->ring.first) return;
    if (own->hash == theirs.hash) {
        visit->repairs = 0;
        return;
    }
    // It plays on meanwhile, so that nobody waits for it.
    visit->isRepairing = true;
    visit->request++;
    visit->download = (Download){0};
    session->keepFrom = theirs.frame;
    if (cpxSessionWriteSave(session, theirs.frame, &visit->wrongSave, caller) != CPX_OK)
        visit->wrongSave.count = 0;
}

// Each update.

static void takeSeats(cpxSession *session) {
    Visit *visit = &session->network->guest->visit;
    visit->stage = STAGE_IN;
    for (int player = 0; player < session->ring.players; player++)
        session->seats[player].firstFrame = visit->host.firstFrame;
    const cpxNotice notice =
        cpxMakeJoinNotice(visit->host.peer, visit->seats, visit->host.firstFrame);
    cpxTellGame(session, 0, &notice);
}

cpxStatus cpxGuestUpdate(cpxSession *session, double wait, const char *caller) {
    cpxGuest *guest = session->network->guest;
    Visit *visit = &guest->visit;
    if (!hasHost(visit)) return CPX_OK;
    if (!guest->startHash) guest->startHash = cpxStartHash(session->world);
    if (!guest->startHash) return cpxFailMemory(caller);
    const double silence = cpxConnectionUpdate(&visit->connection, session->now);
    if (visit->hasEnded) {
        visit->endedFor += wait;
        return awaitsLastInput(session) ? CPX_OK : leave(session, visit->end, caller);
    }
    if (cpxIsTimedOut(session, silence))
        return leave(session, cpxMakeNotice(CPX_PEER_LEFT, "the host was silent for too long"),
                     caller);

    if (visit->stage == STAGE_CATCHING_UP && visit->host.firstFrame) takeSeats(session);
    // Its own input is final only once the host has it: were it put out, the rest would not count.
    if (visit->stage == STAGE_IN && visit->seats)
        session->lastToConfirm = cpxLater(visit->host.acknowledged, session->confirmed);

    if (visit->stage == STAGE_LOADING || visit->isRepairing) {
        // The host serves a request within a second or two, whatever the timeout.
        visit->download.stalledFor += wait;
        if (cpxIsTimedOut(session, visit->download.stalledFor - 2))
            return leave(session, cpxMakeNotice(CPX_PEER_LEFT, "the host's world did not come"),
                         caller);
        cpxWelcome welcome;
        if (isWhole(&visit->download) && !readWelcome(&visit->download, &welcome))
            return leave(session, cpxMakeNotice(CPX_PEER_REFUSED, "the host's world is malformed"),
                         caller);
        if (isWhole(&visit->download))
            return visit->isRepairing ? repair(session, &welcome, caller)
                                      : enter(session, &welcome, caller);
    } else if (isPlaying(visit)) {
        session->keepFrom = CPX_NEVER;
        compareHashes(session, caller);
    }
    return CPX_OK;
}

/// Where the host probably is by now.
static double hostFrame(const cpxSession *session) {
    const Visit *visit = &session->network->guest->visit;
    return (double)visit->host.frame +
           fmin(fmax(visit->connection.ping, 0), LONGEST_PING) / 2 / session->world->dt;
}

bool cpxGuestIsTooFarAhead(const cpxSession *session) {
    const Visit *visit = &session->network->guest->visit;
    if (visit->stage != STAGE_IN || !visit->seats) return false;
    const cpxFrame onTheLine =
        (cpxFrame)fmin(ceil(LONGEST_PING / session->world->dt), CPX_LONGEST_LAG);
    return session->present - cpxEarlier(session->confirmed, visit->host.frame) >=
           session->maxRollback + onTheLine;
}

double cpxGuestGetRate(const cpxGuest *guest) {
    const double lead = isPlaying(&guest->visit) ? guest->visit.lead : 0;
    if (lead > FAR_APART) return 0.5;
    return fabs(lead) < 0.75 ? 1 : 1 - fmax(fmin(lead / 20, 0.1), -0.1);
}

int64_t cpxGuestGetExtraSteps(const cpxSession *session, int64_t steps) {
    enum { CLOSE_BEHIND = 2 };
    const Visit *visit = &session->network->guest->visit;
    const double behind = hostFrame(session) - (double)(session->present + steps);
    if (!isPlaying(visit) || !steps || behind <= FAR_APART) return 0;
    const double most = visit->isReady ? CATCHING_UP_SPEED * (double)steps : JOINING_SPEED;
    return (int64_t)fmin(behind - CLOSE_BEHIND, most);
}

static void sendHello(cpxSession *session) {
    const cpxNetwork *network = session->network;
    Visit *visit = &network->guest->visit;
    if (session->now < visit->nextHelloAt || !network->guest->startHash) return;
    visit->nextHelloAt = session->now + SECONDS_BETWEEN_HELLOS;
    const cpxHello hello = {CPX_VERSION,
                            network->fingerprint,
                            session->world->dt,
                            (uint64_t)session->ring.players,
                            session->ring.inputSize,
                            visit->seats,
                            keepsItsObjects(session) ? network->guest->startHash : 0,
                            refusesSave(session)};
    cpxSendPacket(session, &visit->connection,
                  &(cpxPacket){.kind = CPX_PACKET_HELLO, .hello = hello});
}

static void sendStatusToHost(cpxSession *session) {
    enum { NEAR = 8 };
    Visit *visit = &session->network->guest->visit;
    if (isPlaying(visit) && visit->hasNewSample) {
        const double lead = (double)session->present - hostFrame(session);
        visit->lead += (fmax(fmin(lead, NEAR), -NEAR) - visit->lead) / 8;
        visit->hasNewSample = false;
        visit->isReady |=
            session->present >= cpxLater(visit->host.confirmed - NEAR, session->silentUntil);
    }
    const cpxProgress progress = !isPlaying(visit) ? CPX_PROGRESS_LOADING
                                 : visit->isReady  ? CPX_PROGRESS_READY
                                                   : CPX_PROGRESS_CATCHING_UP;
    cpxPacket packet = {.kind = CPX_PACKET_GUEST_STATUS,
                        .request = visit->request,
                        .guest = {progress, visit->checked, .chunks = visit->download.had}};
    cpxFrame acknowledged[CPX_MOST_PLAYERS] = {0}, last[CPX_MOST_PLAYERS] = {0};
    for (int player = 0; player < session->ring.players; player++) {
        packet.guest.acknowledged[player] = session->seats[player].arrived;
        if (visit->stage != STAGE_IN || !(visit->seats & cpxSeatBit(player))) continue;
        acknowledged[player] = cpxLater(visit->host.acknowledged, session->confirmed);
        acknowledged[player] =
            cpxLater(acknowledged[player], session->seats[player].firstFrame - 1);
        last[player] = session->seats[player].arrived;
    }
    cpxSendStatus(session, &visit->connection, &packet, acknowledged, last);
}

void cpxGuestSend(cpxSession *session) {
    Visit *visit = &session->network->guest->visit;
    if (visit->stage == STAGE_ASKING) {
        sendHello(session);
    } else if (hasHost(visit)) {
        if (visit->host.reported < visit->reported)
            cpxSendPacket(session, &visit->connection,
                          &(cpxPacket){.kind = CPX_PACKET_REPORT,
                                       .request = visit->reported,
                                       .notice = visit->report});
        sendStatusToHost(session);
    } else if (visit->tellsHost && visit->connection.wasHeard) {
        visit->connection.wasHeard = false;
        cpxSendPacket(session, &visit->connection,
                      &(cpxPacket){.kind = CPX_PACKET_END, .notice = visit->end});
    }
}
