// Archiving a scene's state, with a check of all that a load returns. Files come from anyone, and a
// right checksum says nothing of an index, a count or a pointer.
#ifndef DEMO_AUDIT_H
#define DEMO_AUDIT_H

#include "scene.h"

/// Notes the first fault and hands back something harmless, so that the archive function can go on.
/// The session then throws that world away.
struct Audit {
    cpxArchive *archive;
    const Stage *stage;
    const char *fault; ///< What is impossible, to follow "the save's"; or NULL.
};

/// Notes `name` as the fault if a load has left the condition false.
void auditThat(Audit *audit, const char *name, bool condition);

int auditInt(Audit *audit, const char *name, int value, int least, int most);
int auditCount(Audit *audit, const char *name, int value);

/// Each must be there, and in the space, with a body of that type.
cpBody *auditBody(Audit *audit, const char *name, cpBody *body, cpBodyType type);
cpShape *auditShape(Audit *audit, const char *name, cpShape *shape, cpBodyType type);

cpxConveyor *auditBelt(Audit *audit, const char *name, cpxConveyor *belt);
cpxConveyor *auditBeltOrNull(Audit *audit, const char *name, cpxConveyor *belt);

/// For one that lasts as long as the scene. It must not be so short as to flood the stage.
cpxTimer auditTimer(Audit *audit, const char *name, cpxTimer timer);

/// The scene's state, for a timer's function. A timer's data is the file's word, and no check can
/// list the timers, but every load points the space's user data here again.
void *stateOf(const cpxWorld *world);

#endif
