// Joins a duel on this machine as a player with other physics would, after a packet of nonsense.
// It leaves when the host does. Usage: stranger 127.0.0.1:PORT
#include "../../demo/net/net.h"

#include <threads.h>

int main(int count, char **arguments) {
    const Address local = {"127.0.0.1", 0};
    Address remote;
    if (count != 2 || !parseAddress(&remote, arguments[1], 0)) return 2;
    Net *net = netOpen(&local, &remote);
    if (!net) return EXIT_FAILURE;

    const Build build = {(uint32_t)cpxGetVersion(), RULES_VERSION, ~cpxGetFingerprint()};
    const Packet nonsense = {5, "hello"}, greeting = packetWrite(&(Report){build, .first = 1});
    Packet answer;
    for (int turn = 0, sent = 0; turn < 1000 && netReceive(net, &answer) != NET_CLOSED; turn++) {
        if (netHasMet(net)) netSend(net, sent++ < 5 ? &nonsense : &greeting);
        (void)thrd_sleep(&(struct timespec){0, 10000000}, NULL);
    }
    netClose(net);
    return EXIT_SUCCESS;
}
