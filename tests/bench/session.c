// A session at its worst: a pile of 200, whose every guess is wrong and is put right 8 frames late.
#include "bench.h"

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
}
