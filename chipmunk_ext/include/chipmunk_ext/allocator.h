// For C++: an allocator that puts the standard containers in a cpxHeap. In C it adds nothing.
#ifndef CHIPMUNK_EXT_ALLOCATOR_H
#define CHIPMUNK_EXT_ALLOCATOR_H

#include "heap.h"

#ifdef __cplusplus
extern "C++" {

#include <cstddef>
#include <cstdlib>
#include <new>
#include <type_traits>

/// The container itself must rewind as well: keep it in the heap, or in a block given to
/// cpxWorldAddState. So must whatever its elements own, which for a string means this allocator.
///
///     std::vector<Enemy, cpxAllocator<Enemy>> enemies{cpxAllocator<Enemy>(heap)};
template <class T> class cpxAllocator {
  public:
    typedef T value_type;
    typedef std::true_type propagate_on_container_move_assignment;
    typedef std::true_type propagate_on_container_swap;

    /// The heap must outlive the containers.
    cpxAllocator(cpxHeap *heap) noexcept : source(heap) {}
    template <class U> cpxAllocator(const cpxAllocator<U> &other) noexcept : source(other.heap()) {}

    cpxHeap *heap() const noexcept {
        return source;
    }

    /// On failure it throws std::bad_alloc, or aborts where exceptions are off, as new does.
    T *allocate(std::size_t count) {
        static_assert(alignof(T) <= alignof(std::max_align_t), "a cpxHeap aligns only as malloc");
        const std::size_t most = static_cast<std::size_t>(-1);
        void *block = cpxHeapAlloc(source, count > most / sizeof(T) ? most : count * sizeof(T));
        if (block) return static_cast<T *>(block);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        throw std::bad_alloc();
#else
        std::abort();
#endif
    }

    void deallocate(T *block, std::size_t /*count*/) noexcept {
        cpxHeapDealloc(source, block);
    }

    template <class U> bool operator==(const cpxAllocator<U> &other) const noexcept {
        return source == other.heap();
    }

    template <class U> bool operator!=(const cpxAllocator<U> &other) const noexcept {
        return source != other.heap();
    }

  private:
    cpxHeap *source;
};
}
#endif

#endif
