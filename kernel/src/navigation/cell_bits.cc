#include "navigation/cell_bits.h"

#include "agmen/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/cell_bits.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

/// Packs `test(x)`, a mask for the lanes from x on, into a row of clear bits.
template <class Tag, class Test>
HWY_INLINE void PackRow(Tag tag, size_t width, uint64_t* words, const Test& test) {
  for (size_t x = 0; x < width; x += hn::Lanes(tag)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::And(test(x), hn::FirstN(tag, std::min(hn::Lanes(tag), width - x))),
                      reinterpret_cast<uint8_t*>(&bits));
    words[x / 64] |= bits << (x % 64);
  }
}

void PackBlocked(const float* cost, size_t width, uint64_t* words) {
  PackRow(kFloats, width, words,
          [&](size_t x) HWY_ATTR { return hn::LoadU(kFloats, cost + x) == Splat(kBlocked); });
}

void PackCorners(const uint8_t* moves, size_t width, uint64_t* words) {
  const hn::CappedTag<uint8_t, kMaxLanes> bytes;
  PackRow(bytes, width, words, [&](size_t x) HWY_ATTR {
    const auto allowed = hn::LoadU(bytes, moves + x);
    auto corner = hn::FirstN(bytes, 0);
    for (int step = 0; step < 4; ++step) {
      const int sides = 1 << step | 1 << (step + 1) % 4;
      corner =
          hn::Or(corner, (allowed & hn::Set(bytes, sides | 16 << step)) == hn::Set(bytes, sides));
    }
    return corner;
  });
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(PackBlocked);
HWY_EXPORT(PackCorners);

namespace {

template <class FillRow>
BitGrid FromRows(const GridFrame& frame, const FillRow& fill) {
  BitGrid bits(frame.width, frame.height);
  ParallelFor(frame.height, 1 + 131072 / frame.width, [&](size_t begin, size_t end) {
    for (auto y = static_cast<int32_t>(begin); y < static_cast<int32_t>(end); ++y) {
      fill(bits, y, y * frame.width);
    }
  });
  return bits;
}

bool BordersOtherCost(const GridGraph& graph, int32_t cell) {
  for (uint32_t moves = graph.moves()[cell]; moves != 0; moves &= moves - 1) {
    if (graph.cost()[cell + graph.offset(std::countr_zero(moves))] != graph.cost()[cell])
      return true;
  }
  return false;
}

/// Transposes 64 x 64 bits by swapping ever smaller off-diagonal blocks.
void TransposeBlock(std::array<uint64_t, 64>& block) {
  uint64_t low_half = 0xffffffff;
  for (int size = 32; size > 0; size /= 2, low_half ^= low_half << size) {
    for (int row = 0; row < 64; row = (row + size + 1) & ~size) {
      const uint64_t differing = ((block[row] >> size) ^ block[row + size]) & low_half;
      block[row] ^= differing << size;
      block[row + size] ^= differing;
    }
  }
}

}  // namespace

BitGrid BlockedCells(const GridGraph& graph) {
  const int32_t width = graph.frame().width;
  return FromRows(graph.frame(), [&](BitGrid& bits, int32_t y, int32_t first) {
    HWY_DYNAMIC_DISPATCH(PackBlocked)(&graph.cost()[first], width, bits.row(y));
    if (width % 64 != 0) bits.row(y)[width / 64] |= ~uint64_t{0} << (width % 64);
  });
}

BitGrid TurningCells(const GridGraph& graph) {
  const int32_t width = graph.frame().width;
  return FromRows(graph.frame(), [&](BitGrid& bits, int32_t y, int32_t first) {
    HWY_DYNAMIC_DISPATCH(PackCorners)(&graph.moves()[first], width, bits.row(y));
    if (graph.uniform()) return;
    for (int32_t x = 0; x < width; ++x) {
      if (BordersOtherCost(graph, first + x)) bits.Set(x, y);
    }
  });
}

BitGrid Transposed(const BitGrid& bits, int32_t width, int32_t height) {
  BitGrid result(/*width=*/height, /*height=*/width);
  for (int32_t top = 0; top < height; top += 64) {
    for (int32_t left = 0; left < width; left += 64) {
      std::array<uint64_t, 64> block{};
      for (int32_t i = 0; i < std::min(64, height - top); ++i)
        block[i] = bits.row(top + i)[left / 64];
      TransposeBlock(block);
      for (int32_t i = 0; i < std::min(64, width - left); ++i)
        result.row(left + i)[top / 64] = block[i];
    }
  }
  return result;
}

}  // namespace agmen
#endif
