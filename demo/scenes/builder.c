#include "builder.h"

#include "audit.h"
#include "props.h"

enum { SPEED = 110, GRAVITY = 900 };

cpVect cellCentre(Cell cell) {
    return cpv((cell.column + 0.5) * CELL, (cell.row + 0.5) * CELL);
}

static Cell cellAt(cpVect point) {
    return (Cell){(int)cpfclamp(point.x / CELL, 0, COLUMNS - 1),
                  (int)cpfclamp(point.y / CELL, 0, ROWS - 1)};
}

static bool isSameCell(Cell a, Cell b) {
    return a.column == b.column && a.row == b.row;
}

static cpVect pushedOut(cpVect end, cpVect neighbour) {
    return cpvadd(end, cpvmult(cpvnormalize(cpvsub(end, neighbour)), CELL / 2.0));
}

static void findPoints(int count, const Cell *cells, cpVect *points) {
    for (int i = 0; i < count; i++) points[i] = cellCentre(cells[i]);
    if (isSameCell(cells[0], cells[count - 1])) return;
    points[0] = pushedOut(points[0], points[1]);
    points[count - 1] = pushedOut(points[count - 1], points[count - 2]);
}

static cpxConveyor *newFloor(const Stage *stage, int count, const cpVect *points) {
    cpxConveyor *belt = cpxConveyorNewFloor(stage->world, count, points, CELL, GRAVITY);
    if (belt) cpxConveyorSetSpeed(belt, SPEED);
    return belt;
}

cpxConveyor *layFloor(const Stage *stage, int count, const Cell *cells) {
    cpVect points[LONGEST_TRAIL];
    findPoints(count, cells, points);
    return newFloor(stage, count, points);
}

typedef struct Pick {
    cpVect point;
    cpxConveyor *belt;
} Pick;

// Belts come oldest first, so the last to match is on top. The ground is wider than any of them.
static void keepIfUnder(cpxConveyor *belt, void *data) {
    Pick *pick = data;
    if (cpxConveyorGetRadius(belt) > CELL) return;
    const cpxPose pose = cpxConveyorGetPose(belt);
    const cpVect local = cpvunrotate(cpvsub(pick->point, pose.position), cpvforangle(pose.angle));
    for (int i = 1; i < cpxConveyorGetPointCount(belt); i++) {
        const cpVect nearest = cpClosetPointOnSegment(local, cpxConveyorGetPoint(belt, i - 1),
                                                      cpxConveyorGetPoint(belt, i));
        if (cpvnear(nearest, local, 1)) pick->belt = belt;
    }
}

cpxConveyor *floorAt(const Stage *stage, Cell cell) {
    Pick pick = {cellCentre(cell), NULL};
    cpxWorldEachConveyor(stage->world, keepIfUnder, &pick);
    return pick.belt;
}

// A tile turns a quarter. Anything longer would not fit, so it turns round instead.
static void click(const Stage *stage, Cell cell) {
    cpxConveyor *belt = floorAt(stage, cell);
    if (!belt) {
        belt = newFloor(stage, 2, (cpVect[]){{-CELL / 2.0, 0}, {CELL / 2.0, 0}});
        if (belt) cpxConveyorSetPose(belt, (cpxPose){cellCentre(cell), 0});
    } else if (cpxConveyorGetOutlineLength(belt) <= CELL) {
        const cpxPose pose = cpxConveyorGetPose(belt);
        cpxConveyorTeleport(belt, (cpxPose){pose.position, pose.angle - CP_PI / 2});
    } else {
        cpxConveyorSetSpeed(belt, -cpxConveyorGetSpeed(belt));
    }
}

static Cell stepTowards(Cell from, Cell to) {
    const int across = to.column - from.column, up = to.row - from.row;
    if (abs(across) >= abs(up)) return (Cell){from.column + (across > 0 ? 1 : -1), from.row};
    return (Cell){from.column, from.row + (up > 0 ? 1 : -1)};
}

/// Takes the trail a cell nearer to `goal`, and returns whether it could. Going back along the
/// trail shortens it, and reaching its start from elsewhere closes a loop.
static bool extendTrail(Builder *builder, Cell goal) {
    Cell *trail = builder->trail;
    const int length = builder->length;
    if (isSameCell(trail[length - 1], goal)) return false;
    const Cell next = stepTowards(trail[length - 1], goal);
    if (length > 1 && isSameCell(next, trail[length - 2])) {
        builder->length--;
        return true;
    }
    if (length == LONGEST_TRAIL || (length > 1 && isSameCell(trail[0], trail[length - 1])))
        return false;
    for (int i = 1; i < length; i++) {
        if (isSameCell(next, trail[i])) return false;
    }
    trail[builder->length++] = next;
    return true;
}

static void drag(Builder *builder, Cell goal) {
    while (extendTrail(builder, goal)) builder->isDrag = true;
    if (builder->length == 1) {
        if (builder->belt) cpxConveyorDestroy(builder->belt);
        builder->belt = NULL;
    } else if (!builder->belt) {
        builder->belt = layFloor(builder->stage, builder->length, builder->trail);
    } else {
        cpVect points[LONGEST_TRAIL];
        findPoints(builder->length, builder->trail, points);
        cpxConveyorSetPoints(builder->belt, builder->length, points);
    }
}

void builderStep(Builder *builder, const Input *input) {
    if (builder->length > 0 && input->isLetGo) {
        drag(builder, cellAt(input->letGoAt));
        if (!builder->isDrag) click(builder->stage, builder->trail[0]);
    }
    // A jump in time ends a drag too, but is no click.
    if (input->isLetGo || input->pressed[KEY_GRAB] || !input->held[KEY_GRAB]) {
        builder->length = 0;
        builder->isDrag = false;
        builder->belt = NULL;
    }
    const Cell cell = cellAt(input->pointer);
    if (input->pressed[KEY_GRAB]) builder->trail[builder->length++] = cell;
    if (builder->length > 0) {
        drag(builder, cell);
    } else if (input->pressed[KEY_REMOVE] && floorAt(builder->stage, cell)) {
        cpxConveyorDestroy(floorAt(builder->stage, cell));
    }
}

void builderArchive(Builder *builder, Audit *audit) {
    builder->belt = auditBeltOrNull(audit, "dragged", builder->belt);
    builder->isDrag = cpxArchiveInt(audit->archive, "isDrag", builder->isDrag);
    builder->length = auditInt(audit, "length", builder->length, 0, LONGEST_TRAIL);
    auditThat(audit, "dragged belt", !builder->belt || builder->length > 1);
    for (Cell *cell = builder->trail; cell < builder->trail + builder->length; cell++) {
        cell->column = auditInt(audit, "column", cell->column, 0, COLUMNS - 1);
        cell->row = auditInt(audit, "row", cell->row, 0, ROWS - 1);
    }
}
