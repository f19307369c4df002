// One string of bytes as its differences from another. docs/format.md specifies the bytes.
#ifndef CPX_FORMAT_DELTA_H
#define CPX_FORMAT_DELTA_H

#include "../base/error.h"
#include "wire.h"

/// Appends to `delta`. False if memory ran out.
bool cpxWriteDelta(cpxBytes *delta, cpxSlice before, cpxSlice after);

/// Replaces what is in `after`. A delta may come from anyone: CPX_ERROR_FORMAT or CPX_ERROR_MEMORY
/// sets no message.
cpxStatus cpxApplyDelta(cpxSlice delta, cpxSlice before, cpxBytes *after);

#endif
