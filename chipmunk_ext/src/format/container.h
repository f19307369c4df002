// What saves and replays have in common: a header, and then sections that each have a checksum.
// docs/format.md specifies it.
#ifndef CPX_CONTAINER_H
#define CPX_CONTAINER_H

#include "../base/error.h"
#include "wire.h"

enum { CPX_HEADER_BYTES = 12, CPX_MOST_FILE_BYTES = 1 << 30 };

typedef enum cpxFileKind { CPX_FILE_UNKNOWN, CPX_FILE_SAVE, CPX_FILE_REPLAY } cpxFileKind;

/// Any change to one aligned run of 8 bytes changes it.
uint64_t cpxChecksum(cpxSlice bytes);

/// Tells one whole file from another by its sections' checksums, without reading their contents.
uint64_t cpxFileKey(cpxSlice file);

/// Goes by the first bytes alone.
cpxFileKind cpxFileKindOf(cpxSlice file);

/// False if memory ran out.
bool cpxAppendHeader(cpxBytes *file, cpxFileKind kind);

/// Takes the header, or says why this is not a file of that kind that this release can read.
cpxStatus cpxTakeHeader(cpxCursor *in, cpxFileKind kind, const char *caller);

/// Whatever is appended between the two is the section's contents. `tag` has four characters, and
/// `start` is the count of bytes before it began. Each is false if memory ran out.
bool cpxBeginSection(cpxBytes *file, const char *tag);
bool cpxEndSection(cpxBytes *file, size_t start);

typedef struct cpxSection {
    char tag[5];
    cpxSlice contents;
} cpxSection;

typedef enum cpxSectionState {
    CPX_SECTION_WHOLE,
    CPX_SECTION_CUT,
    CPX_SECTION_DAMAGED
} cpxSectionState;

cpxSectionState cpxTakeSection(cpxCursor *in, cpxSection *section);

#endif
