// In a save: the moves of kinematic bodies that are still waiting for a step.
#include "../world/moves.h"
#include "loading.h"

typedef struct MoveHead {
    double duration;
} MoveHead;

#define ROW MoveHead
static const cpxColumn headColumns[] = {CPX_DOUBLES("duration", duration, CPX_AMOUNT)};
static const cpxSchema headSchema = CPX_SCHEMA("moves", 0, headColumns);
#undef ROW

#define ROW cpxMove
static const cpxColumn moveColumns[] = {
    CPX_UNSIGNED("body", body, CPX_ID),
    CPX_DOUBLES("x", x, CPX_FINITE),
    CPX_DOUBLES("y", y, CPX_FINITE),
    CPX_DOUBLES("angle", angle, CPX_FINITE),
    CPX_DOUBLES("elapsed", elapsed, CPX_AMOUNT),
    CPX_UNSIGNED("arrived", hasArrived, CPX_FLAG),
};
static const cpxSchema moveSchema = CPX_SCHEMA("move", 1, moveColumns);
#undef ROW

void cpxSaveMoves(cpxMoves *moves, cpxSaving *saving) {
    cpxPutOnlyRow(&saving->writer, &headSchema, &(MoveHead){moves->duration});
    cpxBeginTable(&saving->writer, &moveSchema);
    for (size_t i = 0; i < moves->all.count; i++) cpxPutRow(&saving->writer, &moves->all.items[i]);
    cpxEndTable(&saving->writer);
}

void cpxPrepareMoves(cpxMoves *moves, cpxLoading *loading) {
    cpxReader *reader = &loading->reader;
    moves->arriving.count = 0;
    MoveHead head;
    if (!cpxTakeOnlyRow(reader, &headSchema, &head)) return;
    moves->arrivingDuration = head.duration;
    cpxMap seen = {0};
    cpxBeginReading(reader, &moveSchema);
    for (cpxMove move; cpxTakeRow(reader, &move);) {
        if (cpxMapGet(&seen, move.body)) {
            cpxRefuseRow(&reader->rows, &move, "its body has another");
        } else if (cpxMapReserve(&seen, seen.count + 1) && CPX_PUSH(moves->arriving, move)) {
            cpxMapPutNumber(&seen, move.body, 1);
        } else {
            cpxRowsOutOfMemory(&reader->rows);
        }
    }
    cpxMapFree(&seen);
    if (!cpxMovesReserve(moves, moves->arriving.count)) cpxRowsOutOfMemory(&reader->rows);
}
