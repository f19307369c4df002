// A duel being played: the peers that are in this process, their lines, and the viewer's controls.
#ifndef DEMO_DUEL_H
#define DEMO_DUEL_H

#include "bot.h"
#include "peer.h"

typedef enum Role {
    ROLE_BOTH, ///< Both peers are here: the viewer is red, and a bot teal.
    ROLE_HOST, ///< Only red is, and the caller carries the packets.
    ROLE_JOIN, ///< Only teal is.
    ROLE_WATCH ///< Only a spectator is.
} Role;

typedef struct Seat {
    struct Duel *duel;
    Peer peer;
    Bot bot;
    Line line; ///< What the peer has sent.
} Seat;

typedef enum Slider { SLIDER_DELAY, SLIDER_LOSS, SLIDER_COUNT, NO_SLIDER } Slider;

typedef struct Duel {
    Role role;
    int seatCount;
    Seat seats[PLAYER_COUNT]; ///< The viewer's is the first.
    Weather weather;
    double now;
    bool isScripted; ///< A bot plays for the viewer too.
    bool paused;
    Buttons held, tapped; ///< Now, and since the last update.
    cpVect pointer;
    Slider dragged;
    char waiting[MAX_LINE]; ///< What to show until the other player comes.
} Duel;

extern const Weather usualWeather;
extern const cpBB sliderAreas[SLIDER_COUNT];

/// NULL if memory ran out or the library refused; cpxGetError then has the library's reason.
Duel *duelNew(Role role, Weather weather);
void duelFree(Duel *duel);

cpxStatus duelUpdate(Duel *duel, double seconds);

void duelPress(Duel *duel, Key key);
void duelRelease(Duel *duel, Key key);
void duelPointerMove(Duel *duel, cpVect point);
void duelPointerDown(Duel *duel, cpVect point);
void duelPointerUp(Duel *duel);

#endif
