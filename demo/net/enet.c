// The network over ENet. The duel repeats its own input, so ENet need neither resend nor order.
#include "net.h"

#include <enet/enet.h>
#include <stdio.h>
#include <string.h>

struct Net {
    ENetHost *host;
    ENetPeer *peer; ///< NULL unless connected.
    bool hasMet;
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
    net->host = enet_host_create(&here, 1, 1, 0, 0);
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
    if (net->peer) enet_peer_disconnect_now(net->peer, 0);
    if (net->host) enet_host_destroy(net->host);
    enet_deinitialize();
    free(net);
}

int netPort(const Net *net) {
    return net->host->address.port;
}

bool netHasMet(const Net *net) {
    return net->hasMet;
}

void netSend(Net *net, const Packet *packet) {
    if (!net->peer) return;
    ENetPacket *copy =
        enet_packet_create(packet->bytes, packet->size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (copy && enet_peer_send(net->peer, 0, copy) != 0) enet_packet_destroy(copy);
    enet_host_flush(net->host);
}

static void meet(Net *net, ENetPeer *peer) {
    // A newcomer cannot take over a game that has begun.
    if (net->hasMet) {
        enet_peer_disconnect_now(peer, 0);
        return;
    }
    net->peer = peer;
    net->hasMet = true;
    // By default ENet drops packets on purpose when the delay varies.
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_SCALE, 0);
}

// An error from the socket is passed over: if it lasts, the silence ends the game.
NetNews netReceive(Net *net, Packet *packet) {
    for (ENetEvent event; enet_host_service(net->host, &event, 0) > 0;) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) meet(net, event.peer);
        if (event.type == ENET_EVENT_TYPE_DISCONNECT && event.peer == net->peer) {
            net->peer = NULL;
            return NET_CLOSED;
        }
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
