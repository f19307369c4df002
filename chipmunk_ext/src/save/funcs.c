// What a game tells its world for the sake of saves: its archive function, and its functions'
// names.
#include "save.h"
#include "saving.h"

static const char *const roleWords[] = {[CPX_ROLE_TIMER] = "a timer's function",
                                        [CPX_ROLE_VELOCITY] = "a velocity function",
                                        [CPX_ROLE_POSITION] = "a position function",
                                        [CPX_ROLE_SOLVE] = "a constraint's callback",
                                        [CPX_ROLE_SPRING] = "a spring's function"};

cpxNamedFunc *cpxFindFunc(const cpxNamedFuncs *funcs, cpxAnyFunc func) {
    for (size_t i = 0; func && i < funcs->count; i++) {
        if (funcs->items[i].func == func) return &funcs->items[i];
    }
    return NULL;
}

static const char *describeFirst(cpxRoles roles) {
    size_t role = 0;
    while (!(roles >> role & 1)) role++;
    return roleWords[role];
}

bool cpxCheckRole(cpxRows *rows, const void *row, const cpxNamedFunc *named, cpxFuncRole role) {
    CPX_ASSERT(named->roles);
    return named->roles >> role & 1 ||
           cpxRowsFail(rows, CPX_ERROR_STATE, row,
                       "it has \"%.80s\" as %s, but that is %s; %s, or declare both roles with "
                       "cpxWorldNameFuncAs",
                       named->name, roleWords[role], describeFirst(named->roles),
                       rows->isReading ? "use another save" : "use two functions");
}

cpxStatus cpxWorldSetArchiveFunc(cpxWorld *world, cpxArchiveFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    world->archiveFunc = func;
    world->archiveData = data;
    return CPX_OK;
}

static cpxStatus addName(cpxWorld *world, const char *name, cpxAnyFunc func, const char *caller) {
    if (cpxRefuseNull(world, "world", caller) || cpxRefuseNull(name, "name", caller))
        return CPX_ERROR_ARGUMENT;
    if (!func)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "func is NULL; pass the function to name");
    const size_t length = strlen(name);
    if (!length || length > CPX_MOST_NAME)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "the name has %zu bytes; pass 1 to %d", length,
                       CPX_MOST_NAME);
    cpxNamedFuncs *funcs = &world->funcs;
    for (size_t i = 0; i < funcs->count; i++) {
        if (strcmp(funcs->items[i].name, name) != 0) continue;
        if (funcs->items[i].func == func) return CPX_OK;
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "another function is named \"%s\" already; give each its own name", name);
    }
    char *copy = CPX_RESERVE(*funcs, funcs->count + 1) ? cpxAllocate(length + 1, 1) : NULL;
    if (!copy) return cpxFailMemory(caller);
    CPX_APPEND(*funcs, (cpxNamedFunc){memcpy(copy, name, length + 1), .func = func});
    return CPX_OK;
}

cpxStatus cpxWorldNameFuncAs(cpxWorld *world, const char *name, cpxAnyFunc func, cpxFuncRole role) {
    if ((unsigned)role > CPX_ROLE_SPRING)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__, "role is %d; pass a cpxFuncRole", (int)role);
    const cpxStatus status = addName(world, name, func, __func__);
    if (status == CPX_OK) cpxFindFunc(&world->funcs, func)->roles |= 1U << role;
    return status;
}

void cpxNamedFuncsFree(cpxNamedFuncs *funcs) {
    for (size_t i = 0; i < funcs->count; i++) cpxFree(funcs->items[i].name);
    cpxFree(funcs->items);
}
