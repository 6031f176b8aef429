#pragma once

#include <cfenv>

namespace agmen {

/// Switches off flush-to-zero, which any loaded library may have set and which changes results.
class ScopedIeeeFloats {
 public:
  ScopedIeeeFloats();
  ~ScopedIeeeFloats();
  ScopedIeeeFloats(const ScopedIeeeFloats&) = delete;
  ScopedIeeeFloats& operator=(const ScopedIeeeFloats&) = delete;

 private:
  bool changed_;
  std::fenv_t previous_{};
};

}  // namespace agmen
