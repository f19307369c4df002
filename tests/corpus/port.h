// Ports a scene without editing it: rules.mk points its calls at the functions in port.c.
#ifndef TESTS_CORPUS_PORT_H
#define TESTS_CORPUS_PORT_H

#include "host.h"

#include <chipmunk_ext/chipmunk_ext.h>

/// Builds the scene from fresh statics, and gives it a world that rewinds them and rand too.
cpxWorld *portOpen(const Scene *scene);

/// Frees the world and everything in the space. A scene's destroy function ends up here.
void portClose(cpSpace *space);

/// Describes the statics and rand to an archive, in any process.
void portDescribe(cpxArchive *archive);

/// How many objects the scene has destroyed since portOpen.
int portDestroyedCount(void);

#endif
