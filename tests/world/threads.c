// Worlds on different threads do not disturb each other. CI also runs this suite under
// ThreadSanitizer.
#include "../support/tour.h"

#include <chipmunk_ext/redirect_calls.h>
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 5 };

typedef struct Player {
    pthread_t thread;
    uint64_t hashes[ROUNDS];
    int number;
    bool keptOwnMessage;
} Player;

static uint64_t playRound(int number) {
    return takeTour(60 + 10 * number, (Famine){0, 0}).hash;
}

static void *play(void *data) {
    Player *player = data;
    char words[32];
    (void)snprintf(words, sizeof words, "count is %d;", -player->number);
    const Rig rig = rigNew(0);
    cpxWorldSetMaxSteps(rig.world, -player->number);
    for (int round = 0; round < ROUNDS; round++) player->hashes[round] = playRound(player->number);
    player->keptOwnMessage = strstr(cpxGetError(), words) != NULL;
    rigFree(rig);
    return NULL;
}

TEST(eightWorldsOnEightThreadsPlayAsEachDoesAlone) {
    Player players[THREADS];
    for (int i = 0; i < THREADS; i++) {
        players[i] = (Player){.number = i};
        ck_assert_int_eq(pthread_create(&players[i].thread, NULL, play, &players[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) ck_assert_int_eq(pthread_join(players[i].thread, NULL), 0);
    ck_assert_str_eq(cpxGetError(), "");
    for (int i = 0; i < THREADS; i++) {
        const uint64_t alone = playRound(i);
        for (int round = 0; round < ROUNDS; round++)
            ck_assert_uint_eq(players[i].hashes[round], alone);
        ck_assert(players[i].keptOwnMessage);
    }
    ck_assert_uint_ne(players[0].hashes[0], players[1].hashes[0]);
}

/// Each call looks its object up among those of all worlds.
static void *churn(void *succeeded) {
    cpSpace *space = cpSpaceNew();
    cpxWorld *world = cpxWorldNewRedirected(space, DT);
    cpxHistory *history = cpxHistoryNew(world, MEBIBYTE);
    bool ok = true;
    for (int i = 0; i < 300; i++) {
        cpBody *body = cpx_cpSpaceAddBody(space, cpx_cpBodyInit(cpx_cpBodyAlloc(), 1, 1));
        cpx_cpBodySetPosition(body, cpv(i, 0));
        ok &= cpxWorldStep(world) == CPX_OK;
        cpx_cpBodyFree(body);
        ok &= cpxHistorySeek(history, i + 1) == CPX_OK && cpBodyGetSpace(body) == space;
        cpx_cpBodyFree(body);
        cpx_cpBodyFree(cpBodyNew(1, 1));
    }
    cpx_cpSpaceFree(space);
    cpxWorldFree(world);
    *(bool *)succeeded = ok;
    return NULL;
}

TEST(chipmunksOwnCallsAreHeardOnEveryThread) {
    pthread_t threads[THREADS];
    bool succeeded[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, churn, &succeeded[i]), 0);
    for (int i = 0; i < THREADS; i++) ck_assert(!pthread_join(threads[i], NULL) && succeeded[i]);
}
