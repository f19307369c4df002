// The network over ENet. A session repeats what is lost, so ENet need neither resend nor order.
#include "net.h"

#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GUESTS = 8 };

struct Net {
    ENetHost *host;
    int firstPeer; ///< The session's number for ENet's first peer: 1 on the host, and 0 on a guest.
};

static bool resolve(const Address *address, ENetAddress *found) {
    *found = (ENetAddress){ENET_HOST_ANY, (enet_uint16)address->port};
    if (!address->name[0] || enet_address_set_host(found, address->name) == 0) return true;
    (void)fprintf(stderr, "cpx-demo: cannot find '%s'. Give a host's name or IPv4 address.\n",
                  address->name);
    return false;
}

static bool start(Net *net, const Address *local, const Address *remote) {
    ENetAddress here, there;
    if (!resolve(local, &here) || (remote && !resolve(remote, &there))) return false;
    net->host = enet_host_create(&here, remote ? 1 : MOST_GUESTS, 1, 0, 0);
    net->firstPeer = remote ? 0 : 1;
    if (!net->host) {
        (void)fprintf(stderr,
                      "cpx-demo: cannot listen at %s:%d. The port may be taken, or the address not "
                      "this machine's; choose another with --bind.\n",
                      local->name, local->port);
        return false;
    }
    // ENet would otherwise set aside 32 MiB on the other end's word.
    net->host->maximumPacketSize = net->host->maximumWaitingData = 1 << 16;
    if (!remote || enet_host_connect(net->host, &there, 1, 0)) return true;
    (void)fputs("cpx-demo: ENet cannot make the call.\n", stderr);
    return false;
}

Net *netOpen(const Address *local, const Address *remote) {
    Net *net = calloc(1, sizeof *net);
    if (!net || enet_initialize() != 0) {
        (void)fputs("cpx-demo: ENet cannot start.\n", stderr);
        free(net);
        return NULL;
    }
    if (start(net, local, remote)) return net;
    netClose(net);
    return NULL;
}

void netClose(Net *net) {
    if (!net) return;
    for (size_t i = 0; net->host && i < net->host->peerCount; i++)
        enet_peer_disconnect_now(&net->host->peers[i], 0);
    if (net->host) enet_host_destroy(net->host);
    enet_deinitialize();
    free(net);
}

int netPort(const Net *net) {
    return net->host->address.port;
}

void netSend(Net *net, const Packet *packet) {
    ENetPeer *peer = &net->host->peers[packet->peer - net->firstPeer];
    ENetPacket *copy =
        enet_packet_create(packet->bytes, packet->size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (copy && enet_peer_send(peer, 0, copy) != 0) enet_packet_destroy(copy);
    enet_host_flush(net->host);
}

// An error from the socket is passed over: if it lasts, the silence ends the game.
NetNews netReceive(Net *net, Packet *packet) {
    for (ENetEvent event; enet_host_service(net->host, &event, 0) > 0;) {
        packet->peer = net->firstPeer + event.peer->incomingPeerID;
        // By default ENet drops packets on purpose when the delay varies.
        if (event.type == ENET_EVENT_TYPE_CONNECT)
            enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                         ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        if (event.type == ENET_EVENT_TYPE_DISCONNECT) return NET_CLOSED;
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            const size_t size = event.packet->dataLength;
            packet->size = size <= sizeof packet->bytes ? size : 0;
            if (packet->size > 0) memcpy(packet->bytes, event.packet->data, packet->size);
            enet_packet_destroy(event.packet);
            return NET_PACKET;
        }
    }
    return NET_NOTHING;
}
