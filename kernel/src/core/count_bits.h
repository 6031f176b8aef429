#pragma once

#include <cstdint>

namespace agmen {

/// std::popcount is a library call where the baseline CPU lacks the instruction.
constexpr int32_t CountBits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return static_cast<int32_t>(bits * 0x0101010101010101 >> 56);
}

}  // namespace agmen
