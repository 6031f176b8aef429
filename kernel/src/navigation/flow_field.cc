#include "agmen/navigation/flow_field.h"

#include <algorithm>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/flow_field.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

/// The steps of as many cells as `tag` has lanes. Only steps that some lane may take are read.
template <class Tag>
HWY_INLINE void FindSteps(Tag tag, const GridGraph& graph, const double* distance, ptrdiff_t cell,
                          uint8_t readable_steps, uint8_t* steps) {
  const hn::Rebind<uint8_t, Tag> bytes;
  const hn::Rebind<int32_t, Tag> ints;
  const hn::Rebind<int64_t, Tag> longs;
  const auto moves =
      hn::PromoteTo(longs, hn::PromoteTo(ints, hn::LoadU(bytes, &graph.moves()[cell])));
  const auto none = hn::Set(tag, kNoStep);
  auto best = none;
  auto least = hn::Set(tag, kUnreachable);
  auto distance_after = least;
#pragma GCC unroll 8
  for (int step = 0; step < 8; ++step) {
    if ((readable_steps >> step & 1) == 0) continue;
    const ptrdiff_t next = cell + graph.offset(step);
    const auto after = hn::LoadU(tag, distance + next);
    const auto cost = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), &graph.cost()[next]));
    const auto total = after + hn::Set(tag, graph.length(step)) * cost;
    const auto allowed = hn::RebindMask(tag, hn::TestBit(moves, hn::Set(longs, 1 << step)));
    const auto better = hn::And(allowed, total < least);
    best = hn::IfThenElse(better, hn::Set(tag, step), best);
    least = hn::IfThenElse(better, total, least);
    distance_after = hn::IfThenElse(better, after, distance_after);
  }
  best = hn::IfThenElse(distance_after < hn::LoadU(tag, distance + cell), best, none);
  hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(ints, best)), bytes, steps);
}

void DownhillSteps(const GridGraph& graph, const double* distance, ptrdiff_t first,
                   std::span<uint8_t> steps) {
  constexpr auto kStep = static_cast<ptrdiff_t>(hn::MaxLanes(kDoubles));
  const ptrdiff_t margin = graph.frame().width + 1;
  const ptrdiff_t end = first + std::ssize(steps);
  const ptrdiff_t inner_end = std::min(end, std::ssize(graph.cost()) - margin);
  for (ptrdiff_t cell = first; cell < end;) {
    if (cell >= margin && cell + kStep <= inner_end) {
      FindSteps(kDoubles, graph, distance, cell, 0xff, &steps[cell - first]);
      cell += kStep;
    } else {
      FindSteps(hn::CappedTag<double, 1>(), graph, distance, cell, graph.moves()[cell],
                &steps[cell - first]);
      ++cell;
    }
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(DownhillSteps);

void DownhillSteps(const GridGraph& graph, std::span<const double> distance, int32_t first,
                   std::span<uint8_t> steps) {
  HWY_DYNAMIC_DISPATCH(DownhillSteps)(graph, distance.data(), first, steps);
}

int32_t Downhill(const GridGraph& graph, std::span<const double> distance, int32_t cell) {
  uint8_t step = kNoStep;
  DownhillSteps(graph, distance, cell, {&step, 1});
  return step != kNoStep ? cell + graph.offset(step) : cell;
}

void FlowDirections(const GridGraph& graph, std::span<const double> distance,
                    std::span<Vec2f> directions) {
  constexpr size_t kChunk = 16384;
  Require(distance.size() == graph.cost().size() && directions.size() == distance.size(),
          "distance must have one value per cell");
  std::array<Vec2f, kNoStep + 1> units{};
  for (int step = 0; step < 8; ++step) {
    units[step] =
        Normalized(Vec2f{static_cast<float>(kStepX[step]), static_cast<float>(kStepY[step])});
  }
  ParallelFor(distance.size(), kChunk, [&](size_t begin, size_t end) {
    std::array<uint8_t, kChunk> steps;
    DownhillSteps(graph, distance, static_cast<int32_t>(begin), {steps.data(), end - begin});
    for (size_t cell = begin; cell < end; ++cell) directions[cell] = units[steps[cell - begin]];
  });
}

}  // namespace agmen
#endif
