// The network in a build without ENet: it never opens.
#include "net.h"

#include <stdio.h>

Net *netOpen(const Address *local, const Address *remote) {
    (void)local, (void)remote;
    (void)fputs("cpx-demo: --host and --join need ENet, which this build lacks. Install it "
                "(libenet-dev on Debian) and run make again.\n",
                stderr);
    return NULL;
}

void netClose(Net *net) {
    (void)net;
}

int netPort(const Net *net) {
    (void)net;
    return 0;
}

void netSend(Net *net, const Packet *packet) {
    (void)net, (void)packet;
}

NetNews netReceive(Net *net, Packet *packet) {
    (void)net, (void)packet;
    return NET_NOTHING;
}
