#include "navigation/cell_bits.h"

#include "agmen/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/cell_bits.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "core/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

/// Packs `test(x)`, a mask for the lanes from x on, into a row of clear bits.
template <class Tag, class Test>
HWY_INLINE void PackRow(Tag tag, size_t width, uint64_t* words, const Test& test) {
  for (size_t x = 0; x < width; x += hn::Lanes(tag)) {
    const auto inside = hn::FirstN(tag, std::min(hn::Lanes(tag), width - x));
    words[x / 64] |= BitsOf(tag, hn::And(test(x), inside)) << (x % 64);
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

/// Marks the cells of a row that can step onto another cost.
void PackBorders(const GridGraph& graph, int32_t first, uint64_t* words) {
  const hn::Rebind<uint8_t, decltype(kInts)> bytes;
  const float* const cost = graph.cost().data();
  // Costs are padded at the end only, so a vector that would start before them is copied.
  const auto costs_at = [&](ptrdiff_t cell) HWY_ATTR {
    if (cell >= 0) return hn::LoadU(kFloats, cost + std::min(cell, std::ssize(graph.cost())));
    std::array<float, 2 * kLanes> shifted{};
    std::copy_n(cost, kLanes, &shifted[std::min<size_t>(-cell, kLanes)]);
    return hn::LoadU(kFloats, shifted.data());
  };
  PackRow(kFloats, graph.frame().width, words, [&](size_t x) HWY_ATTR {
    const auto cell = static_cast<ptrdiff_t>(first + x);
    const Ints moves = hn::PromoteTo(kInts, hn::LoadU(bytes, &graph.moves()[cell]));
    const Floats own = hn::LoadU(kFloats, cost + cell);
    FloatMask borders = hn::FirstN(kFloats, 0);
    for (int step = 0; step < 8; ++step) {
      const FloatMask allowed = hn::RebindMask(kFloats, hn::TestBit(moves, SplatInt(1 << step)));
      borders = hn::Or(borders, hn::And(allowed, costs_at(cell + graph.offset(step)) != own));
    }
    return borders;
  });
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(PackBlocked);
HWY_EXPORT(PackCorners);
HWY_EXPORT(PackBorders);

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
    if (!graph.uniform()) HWY_DYNAMIC_DISPATCH(PackBorders)(graph, first, bits.row(y));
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
