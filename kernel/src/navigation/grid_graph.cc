#include "agmen/navigation/grid_graph.h"

#include <algorithm>
#include <bit>

#include "agmen/core/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/grid_graph.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

/// Sets `open` to 0xff or 0 and returns the range of the open costs. Costs are compared by their
/// bits, which puts NaN and negative values out of range too.
std::pair<int32_t, int32_t> MarkOpen(const float* cost, size_t count, uint8_t* open) {
  const hn::Rebind<uint8_t, decltype(kInts)> bytes;
  const Ints blocked = hn::BitCast(kInts, Splat(kBlocked));
  Ints low = blocked;
  Ints high = hn::Zero(kInts);
  for (size_t i = 0; i < count; i += kLanes) {
    const Ints bits = hn::IfThenElse(hn::FirstN(kInts, std::min(kLanes, count - i)),
                                     hn::BitCast(kInts, hn::LoadU(kFloats, cost + i)), blocked);
    low = hn::Min(low, bits);
    high = hn::Max(high, hn::IfThenZeroElse(bits == blocked, bits));
    hn::StoreU(hn::DemoteTo(bytes, hn::IfThenZeroElse(bits == blocked, SplatInt(0xff))), bytes,
               open + i);
  }
  return {hn::GetLane(hn::MinOfLanes(kInts, low)), hn::GetLane(hn::MaxOfLanes(kInts, high))};
}

/// One row of moves. `open` is that row in a grid with a closed border. Writes whole vectors.
void FindMoves(const uint8_t* open, ptrdiff_t stride, size_t count, uint8_t* moves) {
  const hn::CappedTag<uint8_t, kMaxLanes> bytes;
  for (size_t x = 0; x < count; x += hn::Lanes(bytes)) {
    const auto at = [&](int step) HWY_ATTR {
      return hn::LoadU(bytes, open + x + kStepY[step] * stride + kStepX[step]);
    };
    auto found = hn::Zero(bytes);
    for (int step = 0; step < 4; ++step) {
      const auto diagonal = at(step) & at((step + 1) % 4) & at(4 + step);
      found =
          found | (at(step) & hn::Set(bytes, 1 << step)) | (diagonal & hn::Set(bytes, 16 << step));
    }
    hn::StoreU(found & hn::LoadU(bytes, open + x), bytes, moves + x);
  }
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(MarkOpen);
HWY_EXPORT(FindMoves);

GridGraph::GridGraph(const GridFrame& frame, std::span<const float> cost)
    : frame_(frame), lengths_{frame.cell_size, frame.cell_size * std::numbers::sqrt2} {
  frame_.Validate();
  Require(cost.size() == frame.cell_count(), "cost must have one value per cell");
  cost_.resize(cost.size());
  std::ranges::copy(cost, cost_.begin());
  for (int step = 0; step < 8; ++step) offsets_[step] = kStepY[step] * frame.width + kStepX[step];

  const size_t width = frame.width;
  const size_t stride = width + 1;
  std::vector<uint8_t> bordered((frame.height + 2) * stride + 2 * kMaxLanes);
  const auto row = [&](size_t y) { return &bordered[(y + 1) * stride + 1]; };
  auto low = std::bit_cast<int32_t>(kBlocked);
  int32_t high = 0;
  for (int32_t y = 0; y < frame.height; ++y) {
    const auto [least, most] = HWY_DYNAMIC_DISPATCH(MarkOpen)(&cost_[y * width], width, row(y));
    low = std::min(low, least);
    high = std::max(high, most);
  }
  if (high != 0 || low != std::bit_cast<int32_t>(kBlocked)) {
    min_cost_ = std::bit_cast<float>(low);
    max_cost_ = std::bit_cast<float>(high);
    RequireCosts(std::array{min_cost_, max_cost_});
  }
  moves_.resize(cost.size());
  for (int32_t y = 0; y < frame.height; ++y) {
    HWY_DYNAMIC_DISPATCH(FindMoves)(row(y), static_cast<ptrdiff_t>(stride), width,
                                    &moves_[y * width]);
  }
}

void GridGraph::RequireOpen(int32_t cell, const char* name) const {
  Require(cell >= 0 && cell < std::ssize(cost_), name, " is outside the grid");
  if (!open(cell)) Refuse(name, " ", frame_.Center(cell), " is inside a wall");
}

}  // namespace agmen
#endif
