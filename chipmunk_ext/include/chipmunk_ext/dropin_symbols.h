// The drop-in's redirections that macros cannot make. They rename symbols instead, in this one
// object file, which takes gcc or clang and ELF. Only dropin_redirect.h includes this header.
#if !defined(CHIPMUNK_EXT_DROPIN_SYMBOLS_H) && defined(CHIPMUNK_EXT_DROPIN_REDIRECT_H)
#define CHIPMUNK_EXT_DROPIN_SYMBOLS_H
#pragma GCC system_header

#define CPX_PRAGMA(text) _Pragma(#text)

// Each of the game's files defines these functions, and the linker keeps one.
#define CPX_SHARED __attribute__((weak, used, visibility("hidden")))

#ifdef __cplusplus
extern "C" {
#endif

// SDL. The references are weak, for a game that does not link it.

#define CPX_DROPIN_DESTROYS(name)                                    \
    void cpxReal##name(void *) __asm__(#name) __attribute__((weak)); \
    CPX_SHARED void cpxDropin##name(void *resource) {                \
        cpxDropinReleaseIfHeld(cpxReal##name, resource);             \
    }                                                                \
    CPX_PRAGMA(redefine_extname name cpxDropin##name)
#define CPX_DROPIN_CLOSES(name, parameter, argument)                    \
    void cpxReal##name(parameter) __asm__(#name) __attribute__((weak)); \
    CPX_SHARED void cpxDropin##name(parameter) {                        \
        cpxDropinReleaseAll();                                          \
        cpxReal##name(argument);                                        \
    }                                                                   \
    CPX_PRAGMA(redefine_extname name cpxDropin##name)
CPX_DROPIN_DESTROYS(SDL_DestroyTexture)
CPX_DROPIN_DESTROYS(SDL_FreeSurface)
CPX_DROPIN_DESTROYS(SDL_DestroySurface)
CPX_DROPIN_DESTROYS(Mix_FreeChunk)
CPX_DROPIN_DESTROYS(Mix_FreeMusic)
CPX_DROPIN_DESTROYS(TTF_CloseFont)
CPX_DROPIN_CLOSES(SDL_DestroyRenderer, void *renderer, renderer)
CPX_DROPIN_CLOSES(SDL_Quit, void, )
CPX_DROPIN_CLOSES(Mix_CloseAudio, void, )
CPX_DROPIN_CLOSES(Mix_Quit, void, )
CPX_DROPIN_CLOSES(TTF_Quit, void, )
#undef CPX_DROPIN_DESTROYS
#undef CPX_DROPIN_CLOSES

// In SDL 3 these return true for success.
#define CPX_DROPIN_SHOWS(name)                                      \
    int cpxReal##name(void *) __asm__(#name) __attribute__((weak)); \
    CPX_SHARED int cpxDropin##name(void *target) {                  \
        return cpxDropinIsShown() ? cpxReal##name(target) : 1;      \
    }                                                               \
    CPX_PRAGMA(redefine_extname name cpxDropin##name)
CPX_DROPIN_SHOWS(SDL_RenderPresent)
CPX_DROPIN_SHOWS(SDL_GL_SwapWindow)
#undef CPX_DROPIN_SHOWS

#define CPX_DROPIN_MAKES(name, destroy, parameters, arguments)               \
    void *cpxReal##name parameters __asm__(#name) __attribute__((weak));     \
    CPX_SHARED void *cpxDropin##name parameters {                            \
        return cpxDropinNoteLoad(cpxReal##destroy, cpxReal##name arguments); \
    }                                                                        \
    CPX_PRAGMA(redefine_extname name cpxDropin##name)
CPX_DROPIN_MAKES(SDL_CreateTexture, SDL_DestroyTexture, (void *a, uint32_t b, int c, int d, int e),
                 (a, b, c, d, e))
CPX_DROPIN_MAKES(SDL_CreateTextureFromSurface, SDL_DestroyTexture, (void *a, void *b), (a, b))
CPX_DROPIN_MAKES(SDL_LoadBMP_RW, SDL_FreeSurface, (void *a, int b), (a, b))
CPX_DROPIN_MAKES(SDL_CreateRGBSurface, SDL_FreeSurface,
                 (uint32_t a, int b, int c, int d, uint32_t e, uint32_t f, uint32_t g, uint32_t h),
                 (a, b, c, d, e, f, g, h))
CPX_DROPIN_MAKES(SDL_CreateRGBSurfaceWithFormat, SDL_FreeSurface,
                 (uint32_t a, int b, int c, int d, uint32_t e), (a, b, c, d, e))
CPX_DROPIN_MAKES(SDL_ConvertSurfaceFormat, SDL_FreeSurface, (void *a, uint32_t b, uint32_t c),
                 (a, b, c))
#undef CPX_DROPIN_MAKES

// One of these may be all that a game uses of its library, which a linker would leave out for a
// weak reference. So they are static, and refer to it only where they are called.
struct SDL_Renderer;
struct SDL_RWops;
// SDL's own declaration comes later, and may not add this attribute to a definition.
#define CPX_WRAPS(name) __asm__("cpxDropin" #name) __attribute__((visibility("default")))
#define CPX_DROPIN_LOADS(Type, name, destroy, parameters, arguments)               \
    void *cpxReal##name parameters __asm__(#name);                                 \
    static inline struct Type *name parameters CPX_WRAPS(name);                    \
    static inline struct Type *name parameters {                                   \
        return (struct Type *)cpxDropinNoteLoad(destroy, cpxReal##name arguments); \
    }
CPX_DROPIN_LOADS(SDL_Texture, IMG_LoadTexture, cpxRealSDL_DestroyTexture,
                 (struct SDL_Renderer * a, const char *b), (a, b))
CPX_DROPIN_LOADS(SDL_Surface, IMG_Load,
                 cpxRealSDL_FreeSurface ? cpxRealSDL_FreeSurface : cpxRealSDL_DestroySurface,
                 (const char *a), (a))
CPX_DROPIN_LOADS(Mix_Chunk, Mix_LoadWAV, cpxRealMix_FreeChunk, (const char *a), (a))
CPX_DROPIN_LOADS(Mix_Chunk, Mix_LoadWAV_RW, cpxRealMix_FreeChunk, (struct SDL_RWops * a, int b),
                 (a, b))
#undef CPX_DROPIN_LOADS

void cpxRealSDL_Delay(uint32_t) __asm__("SDL_Delay");
static inline void SDL_Delay(uint32_t time) CPX_WRAPS(SDL_Delay);
static inline void SDL_Delay(uint32_t time) {
    if (cpxDropinIsShown()) cpxRealSDL_Delay(time);
}
#undef CPX_WRAPS

#ifdef CPX_DROPIN_MARKS_ALL
__attribute__((constructor)) static void cpxDropinAnnounceMarks(void) {
    cpxDropinNoteAllMarked();
}
#endif

// Code that was built without dropin.h, libstdc++ among it, may free or resize a block of the
// game's. So the whole program's free and realloc come here first. A sanitizer needs its own.

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CPX_DROPIN_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(memory_sanitizer)
#define CPX_DROPIN_SANITIZED
#endif
#endif

#ifdef CPX_DROPIN_PACKAGE
#define CPX_REPLACES(symbol) __asm__(symbol) __attribute__((weak, used, visibility("default")))
#define CPX_UNMARKED __attribute__((section("cpx_unmarked"))) // Out of cpx-mark's reach.
void *cpxFindSymbol(void *scope, const char *name) __asm__("dlsym");

/// The next definition: libc's, or a preloaded allocator's. NULL to a call from dlsym itself.
CPX_SHARED void *cpxFindNext(void **found, const char *name) {
    static __thread volatile int isLooking;
    if (!__atomic_load_n(found, __ATOMIC_RELAXED) && !isLooking) {
        isLooking = 1;
        __atomic_store_n(found, cpxFindSymbol((void *)-1 /* RTLD_NEXT */, name), __ATOMIC_RELAXED);
        isLooking = 0;
    }
    return __atomic_load_n(found, __ATOMIC_RELAXED);
}

#ifndef CPX_DROPIN_SANITIZED
void cpxAnyFree(void *block) CPX_REPLACES("free");
void *cpxAnyRealloc(void *block, size_t size) CPX_REPLACES("realloc");

void cpxAnyFree(void *block) {
    static void *next CPX_UNMARKED;
    if (cpxDropinIsInHeap(block)) {
        cpxDropinFree(block);
    } else if (cpxFindNext(&next, "free")) {
        ((void (*)(void *))next)(block);
    }
}

void *cpxAnyRealloc(void *block, size_t size) {
    static void *next CPX_UNMARKED;
    if (cpxDropinIsInHeap(block)) return cpxDropinRealloc(block, size);
    return cpxFindNext(&next, "realloc") ? ((void *(*)(void *, size_t))next)(block, size) : NULL;
}
#endif
#undef CPX_REPLACES
#undef CPX_UNMARKED
#endif

#ifdef __cplusplus
} // extern "C"

// C++. A macro would also rename members called free or rand, which other files know by name.

#ifdef __clang__
#define CPX_DROPIN_RENAME(name, to) CPX_PRAGMA(redefine_extname name to)
#else
#define CPX_DROPIN_RENAME(name, to) extern "C" decltype(::name) name __asm__(#to);
#endif
CPX_DROPIN_RENAME(malloc, cpxDropinMalloc)
CPX_DROPIN_RENAME(calloc, cpxDropinCalloc)
CPX_DROPIN_RENAME(realloc, cpxDropinRealloc)
CPX_DROPIN_RENAME(free, cpxDropinFree)
CPX_DROPIN_RENAME(malloc_usable_size, cpxDropinUsableSize)
CPX_DROPIN_RENAME(strdup, cpxDropinStrdup)
CPX_DROPIN_RENAME(strndup, cpxDropinStrndup)
CPX_DROPIN_RENAME(fclose, cpxDropinFclose)
CPX_DROPIN_RENAME(rand, cpxDropinRand)
CPX_DROPIN_RENAME(srand, cpxDropinSrand)
CPX_DROPIN_RENAME(random, cpxDropinRandom)
CPX_DROPIN_RENAME(srandom, cpxDropinSrandom)
CPX_DROPIN_RENAME(drand48, cpxDropinDrand48)
CPX_DROPIN_RENAME(lrand48, cpxDropinLrand48)
CPX_DROPIN_RENAME(mrand48, cpxDropinMrand48)
CPX_DROPIN_RENAME(srand48, cpxDropinSrand48)
#undef CPX_DROPIN_RENAME

#include <bits/functexcept.h>
#include <new>

#if __SIZEOF_SIZE_T__ == 4
#define CPX_SIZE_CODE "j"
#else
#define CPX_SIZE_CODE "m"
#endif

// Sends this file's calls of an operator to a function. A name of its own would crash gcc 12.
#ifdef __clang__
#define CPX_SEND(declaration, to, ...) declaration __asm__(#to);
#else
#define CPX_SEND(declaration, to, ...)                                     \
    extern inline __attribute__((always_inline, gnu_inline)) declaration { \
        return to(__VA_ARGS__);                                            \
    }
#endif

// Another allocator's block goes back by the operator that the game named.
#define CPX_DROPIN_OPERATORS(Name, brackets, newCode, deleteCode)                                \
    extern "C" {                                                                                 \
    void *cpxRealNew##Name(size_t) __asm__(newCode CPX_SIZE_CODE);                               \
    void cpxRealDelete##Name(void *) __asm__(deleteCode "Pv");                                   \
    CPX_SHARED void *cpxDropinNew##Name(size_t size) {                                           \
        if (!cpxDropinIsGameThread()) return cpxRealNew##Name(size);                             \
        void *block = cpxDropinMalloc(size);                                                     \
        if (!block) std::__throw_bad_alloc();                                                    \
        return block;                                                                            \
    }                                                                                            \
    CPX_SHARED void cpxDropinDelete##Name(void *block) {                                         \
        if (cpxDropinIsInHeap(block)) return cpxDropinFree(block);                               \
        cpxDropinReleaseIfHeld(cpxRealDelete##Name, block);                                      \
    }                                                                                            \
    }                                                                                            \
    CPX_SEND(void *operator new brackets(size_t size), cpxDropinNew##Name, size)                 \
    CPX_SEND(void *operator new brackets(size_t size, const std::nothrow_t &) noexcept,          \
             cpxDropinMalloc, size)                                                              \
    CPX_SEND(void operator delete brackets(void *block) noexcept, cpxDropinDelete##Name, block)  \
    CPX_SEND(void operator delete brackets(void *block, size_t) noexcept, cpxDropinDelete##Name, \
             block)
CPX_DROPIN_OPERATORS(One, , "_Znw", "_Zdl")
CPX_DROPIN_OPERATORS(Array, [], "_Zna", "_Zda")
#undef CPX_DROPIN_OPERATORS

#ifdef __cpp_aligned_new
// For a type that is aligned beyond the heap's 16 bytes. Its block's address lies just before it.
extern "C" CPX_SHARED void *cpxDropinNewAligned(size_t size, std::align_val_t alignment) {
    const size_t spare = size_t(alignment) + sizeof(void *);
    char *block = size <= SIZE_MAX - spare ? (char *)cpxDropinMalloc(size + spare) : nullptr;
    if (!block) std::__throw_bad_alloc();
    if (!cpxDropinIsInHeap(block)) {
        free(block);
        if (posix_memalign((void **)&block, size_t(alignment), size)) std::__throw_bad_alloc();
        return block;
    }
    char *object = block + sizeof block;
    object += (0 - (uintptr_t)object) % size_t(alignment);
    memcpy(object - sizeof block, &block, sizeof block);
    return object;
}

extern "C" CPX_SHARED void cpxDropinDeleteAligned(void *block) {
    if (cpxDropinIsInHeap(block)) memcpy(&block, (char *)block - sizeof block, sizeof block);
    cpxDropinFree(block);
}

#define CPX_DROPIN_OPERATORS(brackets)                                                      \
    CPX_SEND(void *operator new brackets(size_t size, std::align_val_t alignment),          \
             cpxDropinNewAligned, size, alignment)                                          \
    CPX_SEND(void operator delete brackets(void *block, std::align_val_t) noexcept,         \
             cpxDropinDeleteAligned, block)                                                 \
    CPX_SEND(void operator delete brackets(void *block, size_t, std::align_val_t) noexcept, \
             cpxDropinDeleteAligned, block)
CPX_DROPIN_OPERATORS()
CPX_DROPIN_OPERATORS([])
#undef CPX_DROPIN_OPERATORS
#endif
#undef CPX_SEND
#undef CPX_SIZE_CODE

// std::string's functions are normally in libstdc++'s shared library, and so use its allocator.
// This has them compiled into the game instead, as those of the other containers are.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

#include <sstream>

// Streams stay in that library, but the strings that they hand to the game must be the game's.
namespace std {
#if __cplusplus > 201703L && _GLIBCXX_RELEASE >= 11
#define CPX_LVALUE &
#else
#define CPX_LVALUE
#endif
template string stringbuf::str() const CPX_LVALUE;
template string stringstream::str() const CPX_LVALUE;
template string ostringstream::str() const CPX_LVALUE;
#undef CPX_LVALUE

// getline and >> are that library's code too, so they read into a string that is then copied.
// A stream that has failed already leaves the line as it was, and so leaves the delimiter here.
inline istream &getline(istream &in, string &line, char delimiter) {
    string read(1, delimiter);
    getline<char>(in, read, delimiter);
    if (read.size() != 1 || read[0] != delimiter) line = read;
    return in;
}
inline istream &getline(istream &in, string &line) {
    return getline(in, line, in.widen('\n'));
}
inline istream &operator>>(istream &in, string &word) {
    string read;
    if (operator>><char>(in, read)) word = read;
    return in;
}
} // namespace std
#endif

#undef CPX_DROPIN_SANITIZED
#undef CPX_SHARED
#undef CPX_PRAGMA

#endif
