// A heap that rewinds, for the game's lists, trees and growing arrays.
#ifndef CHIPMUNK_EXT_HEAP_H
#define CHIPMUNK_EXT_HEAP_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// A heap's contents, allocations and frees all rewind, exactly, in every kind of frame and in
// snapshots, and a replay gets the same addresses. Keep the pointers to its blocks in memory that
// rewinds too. Deallocate an object's user data when destroying the object, since a rewind brings
// both back.
//
// The calls are legal in any callback but the object function of the heap's world. One thread at a
// time may use a heap and its world. AddressSanitizer and valgrind see overruns and use after free.

typedef struct cpxHeap cpxHeap;

/// An empty heap, which the game frees. It grows on demand, never moves, and keeps its memory for
/// reuse. It may be used before a world exists and after one is freed.
CPX_EXPORT cpxHeap *cpxHeapNew(void);

/// Frees it with all its blocks. NULL is ignored. One that rewinds with a world waits, and goes
/// with that world.
CPX_EXPORT void cpxHeapFree(cpxHeap *heap);

/// A block of `size` bytes, which may be 0, zeroed and aligned as malloc's; or NULL.
CPX_EXPORT void *cpxHeapAlloc(cpxHeap *heap, size_t size);

/// Resizes a block, and may move it. New bytes are zero. A NULL `block` allocates, and a size of 0
/// leaves an empty block. On failure it returns NULL and the block is as it was.
CPX_EXPORT void *cpxHeapRealloc(cpxHeap *heap, void *block, size_t size);

/// Frees a block; NULL is ignored. A block that is free already, or a pointer that this heap did
/// not give out, changes nothing: it sets the error message, and is a warning of the heap's world.
CPX_EXPORT void cpxHeapDealloc(cpxHeap *heap, void *block);

/// Makes `heap` rewind with `world` until the world is freed. A seek to before this call leaves the
/// heap as it is, and the replay may add it again. Legal in a step. Each recorded frame then
/// compares the blocks in use with a copy, which is outside the history's budget, and stores what
/// changed.
///
/// CPX_ERROR_STATE if the heap has a world already. CPX_ERROR_UNSUPPORTED if the space or one of
/// its objects was made inside the heap with cp*Init: those rewind by themselves.
CPX_EXPORT cpxStatus cpxWorldAddHeap(cpxWorld *world, cpxHeap *heap);

#ifdef __cplusplus
}
#endif

#endif
