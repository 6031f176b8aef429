#include "agmen/core/float_mode.h"

#include <limits>

namespace agmen {
namespace {

bool FlushesToZero() {
  const volatile float smallest = std::numeric_limits<float>::denorm_min();
  return smallest + smallest == 0;
}

}  // namespace

ScopedIeeeFloats::ScopedIeeeFloats() : changed_(FlushesToZero()) {
  if (!changed_) return;
  std::fegetenv(&previous_);
  std::fesetenv(FE_DFL_ENV);
}

ScopedIeeeFloats::~ScopedIeeeFloats() {
  if (changed_) std::fesetenv(&previous_);
}

}  // namespace agmen
