// Finding out what differs once two peers' hashes do. Each saves that frame and sends the save to
// the other, a piece in every packet, round and round until all have been acknowledged.
#ifndef DEMO_DUEL_DESYNC_H
#define DEMO_DUEL_DESYNC_H

#include "packet.h"

enum { MAX_FINDING = 512 };

/// All zero while the peers agree.
typedef struct Desync {
    cpxFrame frame; ///< The earliest that either peer found to differ.
    cpxBuffer own;  ///< Empty if the frame could not be saved.
    uint8_t theirs[MAX_SAVE_BYTES];
    PieceSet received, delivered;
    int nextPiece;
    char finding[MAX_FINDING]; ///< Empty until both saves are here. Red's is "the first".
} Desync;

/// Saves `frame`, unless that or an earlier one is being compared already.
void desyncBegin(Desync *desync, cpxSession *session, cpxFrame frame);
void desyncEnd(Desync *desync);

/// What to put in the next packet.
Excerpt desyncExcerpt(Desync *desync);

/// Takes what the other peer sent to `player`. One about another frame is ignored.
void desyncReceive(Desync *desync, int player, const Excerpt *excerpt);

/// Whether either peer still lacks a piece.
bool desyncIsUnderWay(const Desync *desync);

#endif
