// Dijkstra's algorithm in rounds no wider than the cheapest step. The cells of one round cannot
// improve each other, so it is exact in whatever order it takes them.
#include <algorithm>
#include <bit>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/navigation/flow_field.h"
#include "navigation/bucket_queue.h"
#include "navigation/window.h"
#include "space/key_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/distance_field.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "core/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

/// For each set of moves, the length in cells of the step to each place; infinite if there is none.
alignas(32) constexpr auto kWindowLengths = [] {
  std::array<std::array<double, kWindowSize>, 256> lengths{};
  for (size_t moves = 0; moves < lengths.size(); ++moves) {
    lengths[moves].fill(kUnreachable);
    for (int step = 0; step < 8; ++step) {
      if ((moves >> step & 1) != 0)
        lengths[moves][kWindowPlaces[step]] = step < 4 ? 1 : std::numbers::sqrt2;
    }
  }
  return lengths;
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

/// Which of the neighbours that it lowers a cell reports.
enum class Report : uint8_t { kAll, kFirstReached };

/// Passes a settled cell's distance on to its neighbours.
class Relaxer {
 public:
  Relaxer(const GridGraph& graph, double* distance)
      : graph_(graph),
        moves_(graph.moves().data()),
        cost_(graph.cost().data()),
        distance_(distance),
        width_(graph.frame().width),
        inner_cells_(InnerCells(graph)),
        cell_size_(graph.frame().cell_size) {}

  /// The cost of a straight step into a cell.
  HWY_INLINE double RateAt(size_t cell) const { return cost_[cell] * cell_size_; }

  /// Returns a bit for the step to each neighbour reported.
  template <Report kReport>
  HWY_INLINE uint32_t Relax(size_t cell, double rate) const {
    const size_t corner = cell - width_ - 1;
    if (HWY_UNLIKELY(corner >= inner_cells_))
      return RelaxEach(graph_, distance_, cell, rate, kReport);
    const hn::CappedTag<double, kWindowWidth> tag;
    const auto base = hn::Set(tag, distance_[cell]);
    const uint8_t moves = moves_[cell];
    uint64_t places = 0;
#pragma GCC unroll 12
    for (size_t place = 0; place < kWindowSize; place += hn::MaxLanes(tag)) {
      double* const at = distance_ + corner + place / kWindowWidth * width_ + place % kWindowWidth;
      const auto offer = base + hn::Set(tag, rate) * hn::Load(tag, &kWindowLengths[moves][place]);
      const auto old = hn::LoadU(tag, at);
      hn::StoreU(hn::Min(old, offer), tag, at);
      const auto reported =
          kReport == Report::kAll ? offer < old : old == hn::Set(tag, kUnreachable);
      places |= BitsOf(tag, reported) << place;
    }
    return kStepsOfPlaces[places] & moves;
  }

 private:
  // For the first and last rows, where the window would leave the grid.
  static HWY_NOINLINE uint32_t RelaxEach(const GridGraph& graph, double* distance, size_t cell,
                                         double rate, Report report) {
    uint32_t steps = 0;
    for (uint32_t moves = graph.moves()[cell]; moves != 0; moves &= moves - 1) {
      const int step = std::countr_zero(moves);
      const double offer = distance[cell] + rate * kWindowLengths.back()[kWindowPlaces[step]];
      double& old = distance[cell + graph.offset(step)];
      if (report == Report::kAll ? offer < old : old == kUnreachable) steps |= 1U << step;
      old = std::min(old, offer);
    }
    return steps;
  }

  const GridGraph& graph_;
  const uint8_t* moves_;
  const float* cost_;
  double* distance_;
  ptrdiff_t width_;
  size_t inner_cells_;
  double cell_size_;
};

/// Writes the neighbours at a subset of four steps, and then anything. Returns how many.
HWY_INLINE size_t ListNeighbors(int32_t cell, const PackedOffsets& offsets, uint32_t subset,
                                int32_t* list) {
  const hn::CappedTag<int32_t, 4> tag;
  for (size_t i = 0; i < 4; i += hn::MaxLanes(tag))
    hn::StoreU(hn::Set(tag, cell) + hn::LoadU(tag, &offsets[subset][i]), tag, list + i);
  return hwy::PopCount(subset);
}

double RoundsPerUnit(const GridGraph& graph) {
  return 1.001 / (graph.frame().cell_size * graph.min_cost());
}

/// Where costs are alike, a cell waits only a few rounds. Looking through all that wait is then
/// cheaper than filing them.
template <bool kUniform>
HWY_NOINLINE size_t FloodByFront(const GridGraph& graph, std::span<const int32_t> goals,
                                 double* distance, int32_t until) {
  thread_local Buffer<int32_t> thread_front;
  thread_local Buffer<int32_t> thread_due;
  thread_local Buffer<uint8_t> thread_reached;
  Buffer<int32_t>& front = thread_front;
  const Relaxer relaxer(graph, distance);
  const PackedOffsets straight = PackOffsets(graph, 0);
  const PackedOffsets diagonal = PackOffsets(graph, 4);
  const double uniform_rate = graph.min_cost() * graph.frame().cell_size;
  const double width = 1 / RoundsPerUnit(graph);
  std::ranges::copy(goals, Room(front, goals.size()).begin());
  size_t settled = 0;
  for (size_t round = 1, waiting = goals.size(); waiting > 0; ++round) {
    if (round % 64 == 0) PollInterrupt();
    const double limit = static_cast<double>(round) * width;
    if (until >= 0 && distance[until] < limit) break;
    int32_t* const due = Room(thread_due, waiting).data();
    int32_t* cells = front.data();
    size_t count = 0;
    for (size_t i = 0; i < waiting; ++i) {
      const int32_t cell = cells[i];
      due[count] = cells[i - count] = cell;
      count += static_cast<size_t>(distance[cell] < limit);
    }
    waiting -= count;
    settled += count;
    if (const size_t most = std::min(waiting + 8 * count, graph.cost().size() + goals.size());
        most > front.size())
      front.resize(2 * most);
    cells = front.data();
    uint8_t* const reached = Room(thread_reached, count).data();
    for (size_t i = 0; i < count; ++i)
      reached[i] = relaxer.Relax<Report::kFirstReached>(
          due[i], kUniform ? uniform_rate : relaxer.RateAt(due[i]));
    for (size_t i = 0; i < count; ++i) {
      const int32_t cell = due[i];
      const uint8_t steps = reached[i];
      waiting += ListNeighbors(cell, straight, steps % 16, cells + waiting);
      waiting += ListNeighbors(cell, diagonal, steps / 16, cells + waiting);
    }
  }
  return settled;
}

HWY_NOINLINE size_t FloodByBuckets(const GridGraph& graph, std::span<const int32_t> goals,
                                   double* distance, int32_t until) {
  thread_local BucketQueue thread_queue;
  thread_local std::vector<uint8_t> thread_unsettled;
  BucketQueue& queue = thread_queue;
  queue.Reset();
  for (const int32_t goal : goals) queue.PushOne(0, goal);
  thread_unsettled.assign(graph.cost().size(), 1);
  uint8_t* const unsettled = thread_unsettled.data();
  const float* const cost = graph.cost().data();
  const Relaxer relaxer(graph, distance);
  const PackedOffsets straight = PackOffsets(graph, 0);
  const PackedOffsets diagonal = PackOffsets(graph, 4);
  const double buckets_per_unit = RoundsPerUnit(graph);
  const auto push = [&](int32_t cell, const PackedOffsets& offsets, uint32_t subset,
                        double value) HWY_ATTR {
    queue.Push(static_cast<int64_t>(value * buckets_per_unit), [&](int32_t* place) HWY_ATTR {
      return ListNeighbors(cell, offsets, subset, place);
    });
  };
  size_t settled = 0;
  for (size_t round = 1; until < 0 || unsettled[until] != 0; ++round) {
    const std::span<int32_t> cells = queue.Pop();
    if (cells.empty()) break;
    if (round % 256 == 0) PollInterrupt();
    size_t count = 0;
    for (const int32_t cell : cells) {
      __builtin_prefetch(cost + cell);
      cells[count] = cell;
      count += std::exchange(unsettled[cell], 0);
    }
    for (const int32_t cell : cells.first(count)) {
      const double here = distance[cell];
      const double rate = relaxer.RateAt(cell);
      const uint32_t lowered = relaxer.Relax<Report::kAll>(cell, rate);
      push(cell, straight, lowered % 16, here + rate);
      push(cell, diagonal, lowered / 16, here + rate * std::numbers::sqrt2);
    }
    settled += count;
  }
  return settled;
}

size_t Flood(const GridGraph& graph, std::span<const int32_t> goals, double* distance,
             int32_t until) {
  constexpr float kAlikeCosts = 16;
  if (graph.uniform()) return FloodByFront<true>(graph, goals, distance, until);
  return graph.max_cost() <= kAlikeCosts * graph.min_cost()
             ? FloodByFront<false>(graph, goals, distance, until)
             : FloodByBuckets(graph, goals, distance, until);
}

}  // namespace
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
  std::ranges::fill(distance, kUnreachable);
  for (const int32_t goal : goals) distance[goal] = 0;
  return HWY_DYNAMIC_DISPATCH(Flood)(graph, goals, distance.data(), until);
}

}  // namespace agmen
#endif
