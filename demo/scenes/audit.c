#include "audit.h"

void auditThat(Audit *audit, const char *name, bool condition) {
    if (!condition && !audit->fault && cpxArchiveIsLoading(audit->archive)) audit->fault = name;
}

int auditInt(Audit *audit, const char *name, int value, int least, int most) {
    const int64_t stored = cpxArchiveInt(audit->archive, name, value);
    if (!cpxArchiveIsLoading(audit->archive)) return value;
    const bool isInRange = stored >= least && stored <= most;
    auditThat(audit, name, isInRange);
    return isInRange ? (int)stored : least;
}

int auditCount(Audit *audit, const char *name, int value) {
    return auditInt(audit, name, value, 0, 1 << 30);
}

// A save that lacks the name would hand the old object back, which the load has destroyed.
static void *unlessLoading(const Audit *audit, void *object) {
    return cpxArchiveIsLoading(audit->archive) ? NULL : object;
}

static bool isInSpaceAs(cpBody *body, cpBodyType type) {
    return body && cpBodyGetSpace(body) && cpBodyGetType(body) == type;
}

cpBody *auditBody(Audit *audit, const char *name, cpBody *body, cpBodyType type) {
    body = cpxArchiveBody(audit->archive, name, unlessLoading(audit, body));
    auditThat(audit, name, isInSpaceAs(body, type));
    return body;
}

cpShape *auditShape(Audit *audit, const char *name, cpShape *shape, cpBodyType type) {
    shape = cpxArchiveShape(audit->archive, name, unlessLoading(audit, shape));
    auditThat(audit, name,
              shape && cpShapeGetSpace(shape) && isInSpaceAs(cpShapeGetBody(shape), type));
    return shape;
}

cpxConveyor *auditBeltOrNull(Audit *audit, const char *name, cpxConveyor *belt) {
    return cpxArchiveConveyor(audit->archive, name, unlessLoading(audit, belt));
}

cpxConveyor *auditBelt(Audit *audit, const char *name, cpxConveyor *belt) {
    belt = auditBeltOrNull(audit, name, belt);
    auditThat(audit, name, belt != NULL);
    return belt;
}

cpxTimer auditTimer(Audit *audit, const char *name, cpxTimer timer) {
    timer = cpxArchiveTimer(audit->archive, name, timer);
    if (!cpxArchiveIsLoading(audit->archive)) return timer;
    const bool isLongEnough = cpxTimerGetDuration(audit->stage->world, timer) >= 0.5;
    auditThat(audit, name, isLongEnough);
    return isLongEnough ? timer : (cpxTimer){0};
}

void *stateOf(const cpxWorld *world) {
    return cpSpaceGetUserData(cpxWorldGetSpace(world));
}
