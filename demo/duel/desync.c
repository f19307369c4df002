#include "desync.h"

#include <stdio.h>
#include <string.h>

static PieceSet only(int piece) {
    return (PieceSet)1 << piece;
}

/// The first piece that is not in the set, going round from `start`, or NO_PIECE.
static int findMissing(PieceSet set, size_t saveSize, int start) {
    for (int i = 0; i < MAX_PIECES; i++) {
        const int piece = (start + i) % MAX_PIECES;
        if (pieceSize(saveSize, piece) > 0 && !(set & only(piece))) return piece;
    }
    return NO_PIECE;
}

void desyncBegin(Desync *desync, cpxSession *session, cpxFrame frame) {
    if (desync->frame && desync->frame <= frame) return;
    desyncEnd(desync);
    desync->frame = frame;
    if (cpxSessionSave(session, frame, &desync->own) == CPX_OK && desync->own.size > MAX_SAVE_BYTES)
        cpxBufferFree(&desync->own);
}

void desyncEnd(Desync *desync) {
    cpxBufferFree(&desync->own);
    memset(desync, 0, sizeof *desync);
}

Excerpt desyncExcerpt(Desync *desync) {
    const cpxBuffer *own = &desync->own;
    const int piece = findMissing(desync->delivered, own->size, desync->nextPiece);
    Excerpt excerpt = {desync->frame, desync->received, own->size, .piece = piece};
    if (piece == NO_PIECE) return excerpt;
    memcpy(excerpt.bytes, (const uint8_t *)own->data + (size_t)piece * PIECE_BYTES,
           pieceSize(own->size, piece));
    desync->nextPiece = piece + 1;
    return excerpt;
}

// Both peers pass red's save first, and so show the same words.
static const char *compare(cpxBuffer red, cpxBuffer teal) {
    if (!red.size || !teal.size) return "The frame could not be saved on both sides";
    const cpxStatus status = cpxSaveCompare(red.data, red.size, teal.data, teal.size);
    if (status == CPX_OK) return "Nothing, so a packet must have been damaged";
    if (status == CPX_ERROR_FORMAT) return "The other player's save arrived damaged";
    return strchr(cpxGetError(), ' ') + 1; // A message starts with the name of the call.
}

void desyncReceive(Desync *desync, int player, const Excerpt *excerpt) {
    if (!desync->frame || excerpt->frame != desync->frame) return;
    desync->delivered |= excerpt->received;
    if (desync->finding[0]) return;
    if (excerpt->piece != NO_PIECE) {
        memcpy(desync->theirs + (size_t)excerpt->piece * PIECE_BYTES, excerpt->bytes,
               pieceSize(excerpt->saveSize, excerpt->piece));
        desync->received |= only(excerpt->piece);
    }
    if (findMissing(desync->received, excerpt->saveSize, 0) != NO_PIECE) return;
    const cpxBuffer theirs = {desync->theirs, excerpt->saveSize};
    (void)snprintf(desync->finding, sizeof desync->finding, "%s",
                   player == RED ? compare(desync->own, theirs) : compare(theirs, desync->own));
}

bool desyncIsUnderWay(const Desync *desync) {
    return desync->frame &&
           (!desync->finding[0] || findMissing(desync->delivered, desync->own.size, 0) != NO_PIECE);
}
