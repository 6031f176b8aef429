#include "navigation/fast_marching.h"

#include "navigation/bucket_queue.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/fast_marching.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

constexpr size_t kBatch = 64;

/// A time is at least 1 / sqrt(2) above the lowest that it rests on.
HWY_INLINE int64_t BucketOf(double time) { return static_cast<int64_t>(time * 1.42); }

/// Solves for up to kBatch cells from their neighbours' times, and queues those that improve.
HWY_INLINE void Update(const GridGraph& graph, std::span<const int32_t> cells, double* time,
                       BucketQueue& queue) {
  struct Columns {
    HWY_ALIGN std::array<double, kBatch> x;  // The lower neighbour along each axis.
    HWY_ALIGN std::array<double, kBatch> y;
    HWY_ALIGN std::array<double, kBatch> cost;
  };
  thread_local Columns reused{};
  auto& [x, y, cost] = reused;
  const bool uniform = graph.uniform();
  const double scale = 1.0 / graph.min_cost();
  for (size_t i = 0; i < cells.size(); ++i) {
    const int32_t cell = cells[i];
    x[i] = std::min(time[Beside(graph, cell, 0)], time[Beside(graph, cell, 2)]);
    y[i] = std::min(time[Beside(graph, cell, 1)], time[Beside(graph, cell, 3)]);
    cost[i] = uniform ? 1 : graph.cost()[cell] * scale;
  }
  HWY_ALIGN std::array<double, kBatch> solved;
  for (size_t i = 0; i < cells.size(); i += hn::Lanes(kDoubles)) {
    const Doubles a = hn::Load(kDoubles, &x[i]);
    const Doubles b = hn::Load(kDoubles, &y[i]);
    const Doubles step = hn::Load(kDoubles, &cost[i]);
    const Doubles gap = hn::Min(hn::Abs(a - b), step);
    const Doubles rise = gap + hn::Sqrt((step + step) * step - gap * gap);
    hn::Store(hn::Min(a, b) + rise * hn::Set(kDoubles, 0.5), kDoubles, &solved[i]);
  }
  for (size_t i = 0; i < cells.size(); ++i) {
    const double old = time[cells[i]];
    time[cells[i]] = std::min(old, solved[i]);
    queue.Push(BucketOf(solved[i]), [&](int32_t* place) HWY_ATTR {
      *place = cells[i];
      return solved[i] < old;
    });
  }
}

}  // namespace

void March(const GridGraph& graph, std::span<const ReachedCell> seeds, double* time) {
  thread_local BucketQueue reused_queue;
  thread_local std::vector<uint8_t> reused_waiting;
  thread_local Buffer<int32_t> reused_touched;
  BucketQueue& queue = reused_queue;
  queue.Reset();
  for (const ReachedCell& seed : seeds) {
    time[seed.cell] = seed.cost;
    queue.PushOne(BucketOf(seed.cost), seed.cell);
  }
  // 1 for a cell that is neither settled nor already listed for this round's update.
  reused_waiting.assign(graph.cost().size(), 1);
  uint8_t* const waiting = reused_waiting.data();

  for (std::span<int32_t> cells = queue.Pop(); !cells.empty(); cells = queue.Pop()) {
    size_t count = 0;
    for (const int32_t cell : cells) {
      cells[count] = cell;
      count += std::exchange(waiting[cell], 0);
    }
    reused_touched.resize(4 * count);
    int32_t* const touched = reused_touched.data();
    size_t total = 0;
    for (const int32_t cell : cells.first(count)) {
      const std::array around{Beside(graph, cell, 0), Beside(graph, cell, 1),
                              Beside(graph, cell, 2), Beside(graph, cell, 3)};
      for (const int32_t next : around) {
        touched[total] = next;
        total += std::exchange(waiting[next], 0);
      }
    }
    for (size_t i = 0; i < total; ++i) waiting[touched[i]] = 1;
    for (size_t first = 0; first < total; first += kBatch) {
      Update(graph, {touched + first, std::min(kBatch, total - first)}, time, queue);
    }
  }
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(March);

std::span<const double> MarchFrom(const GridGraph& graph, std::span<const ReachedCell> seeds) {
  thread_local Buffer<double> time;
  time.assign(graph.cost().size(), kUnreachable);
  HWY_DYNAMIC_DISPATCH(March)(graph, seeds, time.data());
  return time;
}

}  // namespace agmen
#endif
