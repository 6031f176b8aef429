// Included by a kernel's .cc after it defines HWY_TARGET_INCLUDE as its own path. It has no guard,
// since Highway includes that file again for each target.
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#include "core/lanes-inl.h"
