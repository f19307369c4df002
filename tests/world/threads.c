// Worlds share nothing. CI also runs this suite under ThreadSanitizer.
#include "../support/tour.h"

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
