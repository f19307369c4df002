#include "belt.h"

static const double cellsPerUnit = 16;

/// A quarter of a cell, so that a search covers two cells at most in each direction.
static const double widestGap = 1.0 / 64;

/// Round numbers fall in the middle of a cell, where one cell is enough to search.
static uint64_t cellOf(double coordinate) {
    return (uint64_t)(int64_t)floor(coordinate * cellsPerUnit + 0.5);
}

static uint64_t keyOf(uint64_t column, uint64_t row) {
    return cpxMix(cpxMix(0, column), row);
}

static void enter(cpxConveyor *belt, cpxEnd *end, cpVect local, cpVect inward, cpFloat length) {
    const cpVect point = cpxBeltToWorld(belt, local);
    const double rounding = cpxRoundingOf(fabs(point.x) + fabs(point.y));
    *end = (cpxEnd){.belt = belt,
                    .point = point,
                    .inward = cpvrotate(inward, belt->state.rotation),
                    .tolerance = (cpFloat)fmin(length * 1e-4 + rounding, widestGap),
                    .cell = keyOf(cellOf(point.x), cellOf(point.y))};
    cpxEnd *first = cpxMapGet(&belt->belts->ends, end->cell);
    if (first) {
        end->next = first->next;
        first->next = end;
    } else {
        cpxMapPut(&belt->belts->ends, end->cell, end);
    }
}

void cpxEndsEnter(cpxConveyor *belt) {
    cpxEndsWithdraw(belt);
    const cpxPath *path = belt->path;
    if (path->isClosed) return;
    const cpxRun *first = path->runs, *last = first + path->runCount - 1;
    enter(belt, &belt->ends[0], first->start, first->direction, first->length);
    enter(belt, &belt->ends[1], path->points[path->pointCount - 1], cpvneg(last->direction),
          last->length);
}

static void withdraw(cpxMap *grid, cpxEnd *end) {
    if (!end->belt) return;
    end->belt = NULL;
    cpxEnd *before = cpxMapGet(grid, end->cell);
    CPX_ASSERT(before);
    if (before == end) {
        cpxMapRemove(grid, end->cell);
        if (end->next) cpxMapPut(grid, end->cell, end->next);
        return;
    }
    while (before->next != end) before = before->next;
    before->next = end->next;
}

void cpxEndsWithdraw(cpxConveyor *belt) {
    withdraw(&belt->belts->ends, &belt->ends[0]);
    withdraw(&belt->belts->ends, &belt->ends[1]);
}

cpxEndSearch cpxSearchEnds(const cpxEnd *own) {
    cpxEndSearch search = {.own = own};
    if (!own->belt) return search;
    const double x = own->point.x, y = own->point.y, gap = own->tolerance;
    const uint64_t left = cellOf(x - gap), right = cellOf(x + gap);
    const uint64_t bottom = cellOf(y - gap), top = cellOf(y + gap);
    search.cells[search.cellCount++] = keyOf(left, bottom);
    if (left != right) search.cells[search.cellCount++] = keyOf(right, bottom);
    if (bottom != top) search.cells[search.cellCount++] = keyOf(left, top);
    if (left != right && bottom != top) search.cells[search.cellCount++] = keyOf(right, top);
    return search;
}

const cpxEnd *cpxNextEnd(cpxEndSearch *search, cpShapeFilter filter) {
    const cpxEnd *own = search->own;
    while (search->next || search->cellCount > 0) {
        const cpxEnd *end = search->next;
        search->next = end ? end->next
                           : cpxMapGet(&own->belt->belts->ends, search->cells[--search->cellCount]);
        if (!end || end == own) continue;
        const cpFloat gap = cpfmin(own->tolerance, end->tolerance);
        if (cpvdistsq(end->point, own->point) <= gap * gap &&
            cpxFiltersMeet(end->belt->state.applied.filter, filter)) {
            return end;
        }
    }
    return NULL;
}
