#pragma once

#include <cstdint>

namespace agmen {

/// A position in coarse steps, modulo 2^16, which is enough to tell who is near.
struct Spot {
  /// From fixed-point coordinates, less their lowest `dropped_bits`.
  static Spot Of(int32_t x, int32_t y, int dropped_bits) {
    return {static_cast<uint16_t>(x >> dropped_bits), static_cast<uint16_t>(y >> dropped_bits)};
  }

  uint16_t x;
  uint16_t y;
};

}  // namespace agmen
