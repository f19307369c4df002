// The game's functions, which a save refers to by name. C cannot tell a function's type from its
// address, so each has roles that say where a file may put it.
#ifndef CPX_SAVE_FUNCS_H
#define CPX_SAVE_FUNCS_H

#include "../format/rows.h"
#include "../world/world.h"

#include <chipmunk_ext/save.h>

/// A bit for each cpxFuncRole.
typedef unsigned cpxRoles;

/// A function with several names has its roles under the first.
typedef struct cpxNamedFunc {
    char *name;
    cpxAnyFunc func;
    cpxRoles declared; ///< If there are any, the others do not count.
    cpxRoles learned;  ///< From the world's own objects.
    cpxRoles inFile;   ///< In the save that is being written or read.
} cpxNamedFunc;

void cpxNamedFuncsFree(cpxNamedFuncs *funcs);

/// The function's first name, or NULL.
cpxNamedFunc *cpxFindFunc(const cpxNamedFuncs *funcs, cpxAnyFunc func);

/// Before each save and each load.
void cpxBeginFuncs(cpxNamedFuncs *funcs);

/// Notes how the world uses a function, which may have no name.
void cpxLearnRole(cpxNamedFuncs *funcs, cpxAnyFunc func, cpxFuncRole role);

/// The same for all that the bodies and joints in the space hold, after a scan.
void cpxLearnRolesInSpace(cpxNamedFuncs *funcs, const cpxTracker *tracker);

/// Fails unless the save may give it that role. `row` is for the message.
bool cpxGiveRole(cpxRows *rows, const void *row, cpxNamedFunc *named, cpxFuncRole role);

#endif
