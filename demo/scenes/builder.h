// Laying floors on a grid with the mouse. A Builder is plain data, so that it can rewind.
#ifndef DEMO_BUILDER_H
#define DEMO_BUILDER_H

#include "scene.h"

enum { CELL = 40, COLUMNS = STAGE_WIDTH / CELL, ROWS = STAGE_HEIGHT / CELL, LONGEST_TRAIL = 96 };

typedef struct Cell {
    int column, row;
} Cell;

typedef struct Builder {
    const Stage *stage;
    cpxConveyor *belt; ///< The one being dragged out, once the pointer has left its first cell.
    int length;        ///< Of the trail, or 0 while the button is up.
    bool isDrag;       ///< The pointer has left that cell, even if it has come back.
    Cell trail[LONGEST_TRAIL];
} Builder;

cpVect cellCentre(Cell cell);

/// A running floor, one cell wide, that turns at each of `cells`. Its ends are at their cells'
/// edges.
cpxConveyor *layFloor(const Stage *stage, int count, const Cell *cells);

/// The newest floor that covers the cell, or NULL.
cpxConveyor *floorAt(const Stage *stage, Cell cell);

/// A drag lays a floor, a click turns one or lays a tile, and the other button removes one.
void builderStep(Builder *builder, const Input *input);

void builderArchive(Builder *builder, Audit *audit);

#endif
