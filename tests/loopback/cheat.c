// Joins a duel on this machine, and gives itself points that the host knows nothing of. It leaves
// when the host does, and prints what differed and the score that it was left with. Usage: cheat
// 127.0.0.1:PORT
#include "../../demo/duel/duel.h"
#include "../../demo/net/net.h"

#include <stdio.h>
#include <threads.h>

static void cheat(cpxWorld *world, void *data) {
    Game *game = data;
    if (cpxWorldGetFrame(world) == 96) game->scores[TEAL] += 100;
}

static void play(Duel *duel, Net *net) {
    Seat *seat = &duel->seats[0];
    cpxWorldSetPostStepFunc(seat->peer.stage.world, cheat, &seat->peer.game);
    for (int turn = 0; turn < 30 * STEPS_PER_SECOND; turn++) {
        Packet packet;
        NetNews news = NET_NOTHING;
        while ((news = netReceive(net, &packet)) == NET_PACKET) peerReceive(&seat->peer, &packet);
        if (news == NET_CLOSED || duelUpdate(duel, 1.0 / STEPS_PER_SECOND) != CPX_OK) break;
        while (lineTake(&seat->line, duel->now, &packet)) netSend(net, &packet);
        (void)thrd_sleep(&(struct timespec){0, 1000000000 / STEPS_PER_SECOND}, NULL);
    }
    printf("%s\nteal has %d\n", seat->peer.finding, seat->peer.game.scores[TEAL]);
}

int main(int count, char **arguments) {
    const Address local = {"127.0.0.1", 0};
    Address remote;
    if (count != 2 || !parseAddress(&remote, arguments[1], 0)) return 2;
    Net *net = netOpen(&local, &remote);
    Duel *duel = net ? duelNew(ROLE_JOIN, usualWeather) : NULL;
    const int status = duel ? EXIT_SUCCESS : EXIT_FAILURE;
    if (duel) play(duel, net);
    duelFree(duel);
    netClose(net);
    return status;
}
