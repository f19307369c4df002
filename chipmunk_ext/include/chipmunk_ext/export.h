// What it takes to declare a public function, without Chipmunk's headers.
#ifndef CHIPMUNK_EXT_EXPORT_H
#define CHIPMUNK_EXT_EXPORT_H

#include <stdint.h>

#if defined(_WIN32) && defined(CPX_BUILD_SHARED)
#define CPX_EXPORT __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define CPX_EXPORT __attribute__((visibility("default")))
#else
#define CPX_EXPORT
#endif

#endif
