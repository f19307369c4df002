// A transport for a session of two, over ENet. Any other way to carry packets would do.
#ifndef DEMO_TRANSPORT_H
#define DEMO_TRANSPORT_H

#include <chipmunk_ext/session.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Hosts at, or joins, an address such as "192.168.1.5:7000", and waits for the other player. On
/// failure it says why and exits.
void transportOpen(cpxSession *session, cpBool joins, const char *address);

/// Gives the session what has arrived. With no session it does nothing.
void transportPoll(void);

#ifdef __cplusplus
}
#endif

#endif
