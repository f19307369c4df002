// Carries the duel's packets between processes. The build picks enet.c if ENet is installed,
// and absent.c if not.
#ifndef DEMO_NET_H
#define DEMO_NET_H

#include "../duel/line.h"
#include "../play/address.h"

typedef struct Net Net;

typedef enum NetNews { NET_NOTHING, NET_PACKET, NET_CLOSED } NetNews;

/// Listens at `local`, and calls `remote` unless that is NULL. On failure it says why on stderr and
/// returns NULL.
Net *netOpen(const Address *local, const Address *remote);

/// Says goodbye first. NULL is ignored.
void netClose(Net *net);

/// The port that it listens on.
int netPort(const Net *net);

/// The packet may be lost, and is if its peer is not connected.
void netSend(Net *net, const Packet *packet);

/// Never waits. A packet too long to hold comes as an empty one. NET_CLOSED sets only the peer.
NetNews netReceive(Net *net, Packet *packet);

#endif
