// What a game tells its world for the sake of saves: its archive function, and its functions'
// names.
#include "funcs.h"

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
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "the name has %.0f bytes; pass 1 to %d",
                       (double)length, CPX_MOST_NAME);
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

cpxStatus cpxWorldNameFunc(cpxWorld *world, const char *name, cpxAnyFunc func) {
    return addName(world, name, func, __func__);
}

cpxStatus cpxWorldNameFuncAs(cpxWorld *world, const char *name, cpxAnyFunc func, cpxFuncRole role) {
    if ((unsigned)role > CPX_ROLE_SPRING)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__, "role is %d; pass a cpxFuncRole", (int)role);
    const cpxStatus status = addName(world, name, func, __func__);
    if (status == CPX_OK) cpxFindFunc(&world->funcs, func)->declared |= 1U << role;
    return status;
}

void cpxNamedFuncsFree(cpxNamedFuncs *funcs) {
    for (size_t i = 0; i < funcs->count; i++) cpxFree(funcs->items[i].name);
    cpxFree(funcs->items);
}
