// This file is built without the drop-in's flags: a connection must not rewind.
#include "transport.h"

#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ENetHost *net;
static cpxSession *match;
static int otherPeer;

static void require(int holds, const char *problem) {
    if (holds) return;
    (void)fprintf(stderr, "transport: %s\n", problem);
    exit(EXIT_FAILURE);
}

static void sendPacket(int peer, const void *bytes, size_t size, void *data) {
    (void)peer, (void)data;
    ENetPacket *packet = enet_packet_create(bytes, size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && enet_peer_send(net->peers, 0, packet) != 0) enet_packet_destroy(packet);
    enet_host_flush(net);
}

static void hearOfPeer(cpxSession *session, cpxPeerEvent event, int peer, const char *message,
                       void *data) {
    (void)session, (void)event, (void)peer, (void)data;
    (void)fprintf(stderr, "transport: %s\n", message);
}

static ENetAddress resolve(const char *address) {
    const char *colon = strrchr(address, ':');
    char name[256], *end = NULL;
    const long port = colon ? strtol(colon + 1, &end, 10) : -1;
    require(port >= 0 && port <= UINT16_MAX && end != colon + 1 && !*end,
            "give an address and a port, such as 192.168.1.5:7000");
    (void)snprintf(name, sizeof name, "%.*s", (int)(colon - address), address);
    ENetAddress found = {.port = (enet_uint16)port};
    require(enet_address_set_host(&found, name) == 0, "that address cannot be found");
    return found;
}

void transportOpen(cpxSession *session, cpBool joins, const char *address) {
    require(session && enet_initialize() == 0, "cannot start");
    const ENetAddress host = resolve(address);
    net = enet_host_create(joins ? NULL : &host, 1, 1, 0, 0);
    require(net && (!joins || enet_host_connect(net, &host, 1, 0)), "cannot use that address");
    if (!joins) (void)fprintf(stderr, "transport: waiting at port %d\n", net->address.port);
    for (ENetEvent event = {0}; event.type != ENET_EVENT_TYPE_CONNECT;) {
        require(enet_host_service(net, &event, 100) >= 0, "the socket has failed");
        require(event.type != ENET_EVENT_TYPE_DISCONNECT, "the host does not answer");
    }
    match = session;
    otherPeer = !joins;
    cpxSessionSetPeerFunc(session, hearOfPeer, NULL);
    const cpxStatus status = (joins ? cpxSessionJoin : cpxSessionHost)(session, sendPacket, NULL);
    require(status == CPX_OK, cpxGetError());
}

void transportPoll(void) {
    for (ENetEvent event; match && enet_host_service(net, &event, 0) > 0;) {
        if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
        cpxSessionReceive(match, otherPeer, event.packet->data, event.packet->dataLength);
        enet_packet_destroy(event.packet);
    }
}
