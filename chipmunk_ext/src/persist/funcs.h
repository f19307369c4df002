// The game's functions, which a save refers to by name. C cannot tell a function's type from its
// address, so each has roles that say where a file may put it.
#ifndef CPX_FUNCS_H
#define CPX_FUNCS_H

#include "../format/rows.h"
#include "../watch/tracked.h"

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

typedef CPX_ARRAY(cpxNamedFunc) cpxNamedFuncs;

/// The function's first name, or NULL.
cpxNamedFunc *cpxFindFunc(const cpxNamedFuncs *funcs, cpxAnyFunc func);

/// Before each save and each load.
void cpxBeginFuncs(cpxNamedFuncs *funcs);

/// Notes how the world uses a function, which may have no name.
void cpxLearnRole(cpxNamedFuncs *funcs, cpxAnyFunc func, cpxFuncRole role);

/// The same for all that the bodies and joints in the space hold, after a census.
void cpxLearnRolesInSpace(cpxNamedFuncs *funcs, const cpxWatch *watch);

/// Fails unless the save may give it that role. `row` is for the message.
bool cpxGiveRole(cpxRows *rows, const void *row, cpxNamedFunc *named, cpxFuncRole role);

#endif
