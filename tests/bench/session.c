// A session at its worst: a pile of 200, whose every guess is wrong and is put right 8 frames late.
// Then what a host and its guests send, and how long a join takes.
#include "bench.h"

#include <stdlib.h>
#include <string.h>

enum { BODIES = 200, ROLLBACK = 8, FRAMES = 1200, RUNS = 3, TURN = 50 };

typedef struct Match {
    Subject subject;
    cpxSession *session;
    cpBody *pushed;
    long replayed;
} Match;

static void push(cpxWorld *world, void *data) {
    Match *match = data;
    int8_t input = 0;
    require(cpxWorldGetInput(world, 1, &input, 1) == CPX_OK);
    cpBodySetForce(match->pushed, cpv(input, 0));
    match->replayed += cpxWorldIsReplaying(world);
}

static void pick(cpBody *body, void *match) {
    ((Match *)match)->pushed = body;
}

static void begin(Match *match) {
    *match = (Match){.subject = extended(newPile(BODIES), BUDGET)};
    cpSpaceEachBody(match->subject.space, pick, match);
    require(cpxWorldSetPreStepFunc(match->subject.world, push, match) == CPX_OK);
    match->session = cpxSessionNew(match->subject.world, 2, 1, ROLLBACK);
    require(match->session && cpxSessionAddLocalPlayer(match->session, 0, 0, NULL, NULL) == CPX_OK);
    step(match->subject, ROLLBACK);
}

static double timeFrame(const Match *match, cpxFrame arriving) {
    const int8_t input = (int8_t)(arriving % 2 ? 100 : -100);
    const double start = now();
    require(cpxSessionAddInput(match->session, 1, arriving, &input) == CPX_OK);
    step(match->subject, 1);
    return now() - start;
}

/// Every run does the same work, so a frame's least time over the runs is its cost without the
/// machine's interruptions.
static void playRun(double least[FRAMES], Timing *stockTurns, Timing *hashes) {
    Match match;
    begin(&match);
    const Subject baseline = stock(newPile(BODIES));
    step(baseline, ROLLBACK);
    for (int turn = 0; turn < FRAMES; turn += TURN) {
        for (int i = turn; i < turn + TURN; i++)
            least[i] = fmin(least[i], timeFrame(&match, i + 1));
        double start = now();
        require(cpxSessionGetHash(match.session, turn + TURN) != 0);
        addTime(hashes, start);
        start = now();
        step(baseline, TURN);
        addTime(stockTurns, start);
    }
    require(match.replayed == (long)ROLLBACK * FRAMES);
    freeSubject(match.subject);
    freeSubject(baseline);
}

// A line that takes 50 ms each way and loses nothing. Each player's two bytes change every 7
// frames.

enum { MOST_PEERS = 64, LATENCY = 3, MOST_PARCELS = 4096 };

typedef struct Member {
    struct Party *party;
    int peer;
    Subject subject;
    cpxSession *session;
    double bytes, seconds;
    bool isIn;
} Member;

typedef struct Party {
    int count, players;
    long tick;
    Member members[MOST_PEERS];
    size_t taken, put;
    struct Parcel {
        long due;
        int from, to;
        size_t size;
        uint8_t bytes[1200];
    } line[MOST_PARCELS];
} Party;

static void post(int peer, const void *packet, size_t size, void *data) {
    Member *member = data;
    Party *party = member->party;
    require(party->put - party->taken < MOST_PARCELS);
    struct Parcel *parcel = &party->line[party->put++ % MOST_PARCELS];
    *parcel = (struct Parcel){party->tick + LATENCY, member->peer, peer, size, {0}};
    memcpy(parcel->bytes, packet, size);
    member->bytes += (double)size;
}

static void hear(cpxSession *session, cpxPeerEvent event, int peer, const char *message,
                 void *data) {
    (void)session, (void)peer, (void)message;
    require(event == CPX_PEER_JOINED);
    ((Member *)data)->isIn = true;
}

static Member *addMember(Party *party, cpSpace *space) {
    Member *member = &party->members[party->count];
    *member = (Member){party, party->count++, .subject = extended(space, BUDGET)};
    member->session = cpxSessionNew(member->subject.world, party->players, 2, ROLLBACK);
    require(member->session && cpxSessionSetPeerFunc(member->session, hear, member) == CPX_OK &&
            cpxSessionAddLocalPlayer(member->session, member->peer, 2, NULL, NULL) == CPX_OK &&
            (member->peer ? cpxSessionJoin : cpxSessionHost)(member->session, post, member) ==
                CPX_OK);
    return member;
}

static void tick(Party *party) {
    party->tick++;
    for (; party->taken < party->put; party->taken++) {
        const struct Parcel *parcel = &party->line[party->taken % MOST_PARCELS];
        if (parcel->due > party->tick) break;
        require(cpxSessionReceive(party->members[parcel->to].session, parcel->from, parcel->bytes,
                                  parcel->size) == CPX_OK);
    }
    for (Member *member = party->members; member < party->members + party->count; member++) {
        const uint16_t keys = (uint16_t)((party->tick + member->peer) / 7);
        const double start = now();
        require(cpxWorldSetInput(member->subject.world, member->peer, &keys, sizeof keys) ==
                CPX_OK);
        require(cpxWorldAdvance(member->subject.world, DT) == CPX_OK);
        member->seconds += now() - start;
    }
}

static Party *newParty(int players) {
    Party *party = calloc(1, sizeof *party);
    if (!party) abort();
    party->players = players;
    return party;
}

static void freeParty(Party *party) {
    for (int i = 0; i < party->count; i++) freeSubject(party->members[i].subject);
    free(party);
}

static void benchTraffic(int players) {
    enum { SECONDS = 2 };
    Party *party = newParty(players);
    for (int i = 0; i < players; i++) addMember(party, newSpace(0));
    while (party->tick < 150) tick(party);
    for (int i = 0; i < players; i++) {
        require(party->members[i].isIn);
        party->members[i].bytes = 0;
    }
    for (int i = 0; i < 60 * SECONDS; i++) tick(party);
    char name[64];
    (void)snprintf(name, sizeof name, "%d players: kB a second from a guest", players);
    report(name, party->members[1].bytes / SECONDS / 1000, 0, "");
    report("  from the host to each guest",
           party->members[0].bytes / (players - 1) / SECONDS / 1000, 0, "");
    freeParty(party);
}

static void benchJoin(void) {
    enum { PILE = 1000, SETTLING = 200, STEPS = 20 };
    Party *party = newParty(2);
    Member *host = addMember(party, newPile(PILE));
    while (party->tick < SETTLING) tick(party);
    const Member *guest = addMember(party, newSpace(0));
    while (!guest->isIn) tick(party);
    const Subject baseline = stock(newPile(PILE));
    step(baseline, SETTLING);
    const double start = now();
    step(baseline, STEPS);
    const double stockStep = (now() - start) / STEPS;
    char note[64];
    (void)snprintf(note, sizeof note, "for %.0f kB", host->bytes / 1000);
    report("Joining 1,000 bodies: seconds on a 100 ms ping", (double)(party->tick - SETTLING) * DT,
           0, note);
    report("  the guest's work in that time, in stock steps", guest->seconds / stockStep, 0, "");
    freeSubject(baseline);
    freeParty(party);
}

void benchSession(void) {
    double least[FRAMES], worst = 0, total = 0;
    Timing stockTurns = {0, 0, 0}, hashes = {0, 0, 0};
    for (int i = 0; i < FRAMES; i++) least[i] = INFINITY;
    for (int run = 0; run < RUNS; run++) playRun(least, &stockTurns, &hashes);
    for (int i = 0; i < FRAMES; i++) {
        worst = fmax(worst, least[i]);
        total += least[i];
    }
    const double stockStep = meanOf(stockTurns) / TURN;
    char note[64];
    (void)snprintf(note, sizeof note, "of %.1f us", stockStep * 1e6);
    report("200 bodies, 8 back: worst frame, over a stock step", worst / stockStep, 0, note);
    report("  mean frame", total / FRAMES / stockStep, 0, "");
    report("  hashing a confirmed frame", meanOf(hashes) / stockStep, 0, "");
    benchTraffic(2);
    benchTraffic(8);
    benchTraffic(MOST_PEERS);
    benchJoin();
}
