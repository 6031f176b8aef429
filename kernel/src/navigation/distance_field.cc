// Dijkstra's algorithm in buckets no wider than the cheapest step. The cells of one bucket cannot
// improve each other, so it is exact in whatever order it takes them.
#include <algorithm>
#include <bit>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/navigation/flow_field.h"
#include "navigation/bucket_queue.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/distance_field.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

/// A cell's neighbours are read as a window of three rows of four, from one up and one left.
constexpr size_t kWindowWidth = 4;
constexpr size_t WindowPlace(int step) {
  return (kStepY[step] + 1) * kWindowWidth + (kStepX[step] + 1);
}

/// For each set of moves, the length in cells of the step to each place; infinite if there is none.
alignas(32) constexpr auto kWindowLengths = [] {
  std::array<std::array<double, 3 * kWindowWidth>, 256> lengths{};
  for (size_t moves = 0; moves < lengths.size(); ++moves) {
    lengths[moves].fill(kUnreachable);
    for (int step = 0; step < 8; ++step) {
      if ((moves >> step & 1) != 0)
        lengths[moves][WindowPlace(step)] = step < 4 ? 1 : std::numbers::sqrt2;
    }
  }
  return lengths;
}();

/// From a bit for each place to a bit for each step.
constexpr auto kStepsOfPlaces = [] {
  std::array<uint8_t, 1 << (3 * kWindowWidth - 1)> steps{};
  for (size_t places = 0; places < steps.size(); ++places) {
    for (int step = 0; step < 8; ++step) steps[places] |= (places >> WindowPlace(step) & 1) << step;
  }
  return steps;
}();

/// For each subset of four steps, their offsets packed to the front.
using PackedOffsets = std::array<std::array<int32_t, 4>, 16>;

PackedOffsets PackOffsets(const GridGraph& graph, int first_step) {
  PackedOffsets packed{};
  for (uint32_t subset = 0; subset < packed.size(); ++subset) {
    size_t count = 0;
    for (uint32_t rest = subset; rest != 0; rest &= rest - 1) {
      packed[subset][count++] = graph.offset(first_step + std::countr_zero(rest));
    }
  }
  return packed;
}

/// Lowers the distances in the window at `corner`, and returns the steps to those it lowered.
HWY_INLINE uint32_t RelaxWindow(double* corner, size_t width, uint8_t moves, double here,
                                double rate) {
  const hn::CappedTag<double, kWindowWidth> tag;
  const auto base = hn::Set(tag, here);
  const auto scale = hn::Set(tag, rate);
  uint32_t lowered = 0;
#pragma GCC unroll 12
  for (size_t place = 0; place < 3 * kWindowWidth; place += hn::MaxLanes(tag)) {
    double* const at = corner + place / kWindowWidth * width + place % kWindowWidth;
    const auto offer = base + scale * hn::Load(tag, &kWindowLengths[moves][place]);
    const auto old = hn::LoadU(tag, at);
    hn::StoreU(hn::Min(old, offer), tag, at);
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, offer < old, bits.data());
    lowered |= uint32_t{bits[0]} << place;
  }
  return kStepsOfPlaces[lowered];
}

/// The same for the first and last rows, where the window would leave the grid.
HWY_NOINLINE uint32_t RelaxEach(const GridGraph& graph, double* distance, int32_t cell,
                                double rate) {
  uint32_t lowered = 0;
  for (uint32_t moves = graph.moves()[cell]; moves != 0; moves &= moves - 1) {
    const int step = std::countr_zero(moves);
    const double offer = distance[cell] + rate * kWindowLengths.back()[WindowPlace(step)];
    double& old = distance[cell + graph.offset(step)];
    if (offer < old) lowered |= 1U << step;
    old = std::min(old, offer);
  }
  return lowered;
}

}  // namespace

/// `unsettled` starts as a copy of the graph's moves.
size_t Flood(const GridGraph& graph, BucketQueue& queue, uint8_t* unsettled, double* distance,
             int32_t until) {
  const uint8_t* const moves = graph.moves().data();
  const bool uniform = graph.uniform();
  const float min_cost = graph.min_cost();
  const float* const cost = graph.cost().data();
  const int32_t width = graph.frame().width;
  const auto inner_cells =
      static_cast<uint32_t>(std::max<ptrdiff_t>(std::ssize(graph.cost()) - 2 * width - 3, 0));
  const double cell_size = graph.frame().cell_size;
  const double buckets_per_unit = 1.001 / (cell_size * graph.min_cost());
  const PackedOffsets straight = PackOffsets(graph, 0);
  const PackedOffsets diagonal = PackOffsets(graph, 4);

  const auto push = [&](int32_t cell, const PackedOffsets& offsets, uint32_t subset,
                        double value) HWY_ATTR {
    queue.Push(static_cast<int64_t>(value * buckets_per_unit), [&](int32_t* place) HWY_ATTR {
      const hn::CappedTag<int32_t, 4> tag;
      for (size_t i = 0; i < 4; i += hn::MaxLanes(tag)) {
        hn::StoreU(hn::Set(tag, cell) + hn::LoadU(tag, &offsets[subset][i]), tag, place + i);
      }
      return hwy::PopCount(subset);
    });
  };
  size_t settled = 0;
  for (size_t round = 1; until < 0 || unsettled[until] != 0; ++round) {
    const std::span<int32_t> cells = queue.Pop();
    if (cells.empty()) break;
    if (round % 256 == 0) PollInterrupt();
    size_t count = 0;
    for (const int32_t cell : cells) {
      if (!uniform) __builtin_prefetch(cost + cell);
      cells[count] = cell;
      count += std::exchange(unsettled[cell], 0) != 0;
    }
    for (const int32_t cell : cells.first(count)) {
      const double here = distance[cell];
      const double rate = (uniform ? min_cost : cost[cell]) * cell_size;
      const int32_t corner = cell - width - 1;
      const uint32_t lowered = HWY_LIKELY(static_cast<uint32_t>(corner) < inner_cells)
                                   ? RelaxWindow(distance + corner, width, moves[cell], here, rate)
                                   : RelaxEach(graph, distance, cell, rate);
      push(cell, straight, lowered % 16, here + rate);
      push(cell, diagonal, lowered / 16, here + rate * std::numbers::sqrt2);
    }
    settled += count;
  }
  return settled;
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(Flood);

size_t DistanceField(const GridGraph& graph, std::span<const int32_t> goals,
                     std::span<double> distance, int32_t until) {
  Require(distance.size() == graph.cost().size(), "distance must have one value per cell");
  for (const int32_t goal : goals) graph.RequireOpen(goal, "the goal");
  if (until != -1) graph.RequireOpen(until, "until");
  thread_local BucketQueue queue;
  thread_local std::vector<uint8_t> unsettled;
  unsettled.assign(graph.moves().begin(), graph.moves().end());
  std::ranges::fill(distance, kUnreachable);
  queue.Reset();
  for (const int32_t goal : goals) {
    distance[goal] = 0;
    queue.PushOne(0, goal);
  }
  return HWY_DYNAMIC_DISPATCH(Flood)(graph, queue, unsettled.data(), distance.data(), until);
}

}  // namespace agmen
#endif
