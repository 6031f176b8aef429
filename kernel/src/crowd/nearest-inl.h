// Finds each agent's nearest neighbours. Every candidate is broadcast against a vector of agents,
// with its number packed into the low bits of the squared distance, so that min and max alone keep
// the nearest and say who they are.
#if defined(AGMEN_CROWD_NEAREST_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_NEAREST_INL_H_
#undef AGMEN_CROWD_NEAREST_INL_H_
#else
#define AGMEN_CROWD_NEAREST_INL_H_
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

#include "agmen/space/stretches.h"
#include "crowd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

inline constexpr uint32_t kMaxCandidates = 1024;
inline constexpr size_t kSightingBatch = 4;

HWY_INLINE void Order(Ints& low, Ints& high) {
  const Ints least = hn::Min(low, high);
  high = hn::Max(low, high);
  low = least;
}

/// The smallest keys so far, in rising order.
template <size_t kKept>
class SmallestKeys {
 public:
  HWY_INLINE explicit SmallestKeys(Ints limit) { keys.fill(limit); }

  // Sorts the four, folds them onto the largest kept, and sorts the bitonic sequence that results.
  HWY_INLINE void Merge(Ints a, Ints b, Ints c, Ints d) {
    Order(a, b);
    Order(c, d);
    Order(a, c);
    Order(b, d);
    Order(b, c);
    keys[kKept - 1] = hn::Min(keys[kKept - 1], a);
    keys[kKept - 2] = hn::Min(keys[kKept - 2], b);
    keys[kKept - 3] = hn::Min(keys[kKept - 3], c);
    keys[kKept - 4] = hn::Min(keys[kKept - 4], d);
    SortBitonic<std::bit_ceil(kKept) / 2>(std::make_index_sequence<kKept>{});
  }

  std::array<Ints, kKept> keys;

 private:
  // The network for the next power of two, as if the keys followed ones smaller than any.
  template <size_t kStride, size_t... kAll>
  HWY_INLINE void SortBitonic(std::index_sequence<kAll...> all) {
    (OrderWithPartner<kAll, kStride>(), ...);
    if constexpr (kStride > 1) SortBitonic<kStride / 2>(all);
  }

  template <size_t kKey, size_t kStride>
  HWY_INLINE void OrderWithPartner() {
    constexpr size_t kWire = kKey + std::bit_ceil(kKept) - kKept;
    if constexpr ((kWire & kStride) == 0) Order(keys[kKey], keys[kKey + kStride]);
  }
};

/// Asks for the memory that the agents one block further on will need, while there is arithmetic to
/// hide the wait behind.
HWY_INLINE void PrefetchNextBlock(const Tick& tick, Places own) {
  const size_t place = own.begin + kBlockSize;
  if (place + kLanes > tick.after.size()) return;
  const auto prefetch = [](const auto* items) HWY_ATTR {
    for (size_t byte = 0; byte < kLanes * sizeof(*items); byte += 64)
      hwy::Prefetch(reinterpret_cast<const char*>(items) + byte);
  };
  prefetch(&tick.before.bodies[place]);
  prefetch(&tick.before.positions[place]);
  prefetch(&tick.after.bodies[place]);
  prefetch(&tick.after.positions[place]);
  prefetch(&tick.after.presences[place]);
  prefetch(&tick.after.velocities[place]);
  prefetch(&tick.presences[place]);
}

/// Fills in the neighbours of one stretch from at most kMaxCandidates, its own among them.
template <size_t kMost>
HWY_INLINE void KeepNearest(const Tick& tick, Places own, const std::array<Places, 3>& runs,
                            Block& block) {
  const Sightings agents(LoadRecords(tick.sightings + own.begin));
  const float range = tick.range / static_cast<float>(tick.lattice_step);
  const Ints number_bits = SplatInt(kMaxCandidates - 1);
  const Ints out_of_range = hn::AndNot(number_bits, hn::BitCast(kInts, Splat(range * range)));
  // Two short loops, not one long one, so that the processor overlaps their iterations. Both go in
  // fours; keys past the end of a run are overwritten.
  std::array<Ints, kMaxCandidates + kSightingBatch> keys;
  size_t count = 0;
  for (const Places run : runs) {
    const Sighting* candidates = tick.sightings + run.begin;
    Ints number = SplatInt(static_cast<int32_t>(count));
    for (size_t first = 0; first < run.size(); first += kSightingBatch) {
      for (size_t each = 0; each < kSightingBatch; ++each, number = number + SplatInt(1)) {
        const size_t i = first + each;
        const Vec2s offset{StepsBetween(agents.x, SplatInt(candidates[i].x)),
                           StepsBetween(agents.y, SplatInt(candidates[i].y))};
        keys[count + i] =
            hn::Or(hn::AndNot(number_bits, hn::BitCast(kInts, SquaredLength(offset))), number);
      }
    }
    count += run.size();
  }
  std::fill_n(&keys[count], kSightingBatch - 1, out_of_range);
  SmallestKeys<kMost + 1> nearest(out_of_range);
  for (size_t i = 0; i < count; i += 4)
    nearest.Merge(keys[i], keys[i + 1], keys[i + 2], keys[i + 3]);

  // Each agent found itself too, at distance 0, so its own key is just its number.
  const auto as_int = [](uint32_t value) HWY_ATTR { return SplatInt(static_cast<int32_t>(value)); };
  const Ints places = CountingFrom(own.begin);
  const Ints second_from = as_int(runs[0].size());
  const Ints third_from = as_int(runs[0].size() + runs[1].size());
  block.any_coincide |= Any(hn::And(
      FirstLanes(own.size()), hn::RebindMask(kFloats, nearest.keys[1] < SplatInt(kMaxCandidates))));
  const Ints own_key = places - as_int(runs[1].begin) + second_from;
  for (size_t n = 0; n < kMost; ++n) {
    const Ints found =
        hn::IfThenElse(nearest.keys[n] < own_key, nearest.keys[n], nearest.keys[n + 1]);
    const Ints number = hn::And(found, number_bits);
    const Ints run_offset =
        hn::IfThenElse(number < second_from, as_int(runs[0].begin),
                       hn::IfThenElse(number < third_from, as_int(runs[1].begin) - second_from,
                                      as_int(runs[2].begin) - third_from));
    hn::StoreU(hn::IfThenElse(found < out_of_range, number + run_offset, places), kInts,
               &block.neighbors[n][own.begin - block.first]);
  }
}

HWY_INLINE uint32_t CandidateCount(const std::array<Places, 3>& runs) {
  return runs[0].size() + runs[1].size() + runs[2].size();
}

/// In a pile, an agent looks only at those nearest to it in each strip's order, which keeps time
/// linear. Agents go one by one, so that none's candidates depend on the width of a vector.
template <size_t kMost>
HWY_NOINLINE void KeepNearestInPile(const Tick& tick, Places own, Block& block) {
  constexpr uint32_t kEachSide = 64;
  const int64_t* columns = tick.index.columns().data();
  for (StretchWalk walk(tick.index, own.begin, own.end, {1, kCellsPerRange}); walk.Next();) {
    std::array<Places, 3> runs = walk.runs();
    if (CandidateCount(runs) > kMaxCandidates) {
      for (size_t i = 0; i < runs.size(); ++i) {
        const auto level =
            static_cast<uint32_t>(std::lower_bound(columns + runs[i].begin, columns + runs[i].end,
                                                   columns[walk.own().begin]) -
                                  columns);
        const uint32_t middle = i == 1 ? walk.own().begin : level;
        runs[i] = {middle - std::min(kEachSide, middle - runs[i].begin),
                   std::min(middle + kEachSide, runs[i].end)};
      }
    }
    KeepNearest<kMost>(tick, walk.own(), runs, block);
  }
}

template <size_t kMost>
HWY_NOINLINE void FindNearest(const Tick& tick, Block& block) {
  // A stretch spans at most 2^29 lattice steps, so offsets within it cannot wrap.
  const StretchLimits limits{kLanes, kCellsPerRange, kCellsPerRange << (29 - kRangeBits)};
  const size_t end = block.first + block.count;
  block.any_coincide = false;
  // Walking first keeps its chain of searches from waiting behind each scan's last branch.
  struct Stretch {
    Places own;
    std::array<Places, 3> runs;
  };
  static thread_local std::array<Stretch, kBlockSize> room;
  Stretch* const stretches = room.data();
  size_t count = 0;
  for (StretchWalk walk(tick.index, block.first, end, limits); walk.Next();)
    stretches[count++] = {walk.own(), walk.runs()};
  for (const Stretch& stretch : std::span(stretches, count)) {
    PrefetchNextBlock(tick, stretch.own);
    if (HWY_LIKELY(CandidateCount(stretch.runs) <= kMaxCandidates)) {
      KeepNearest<kMost>(tick, stretch.own, stretch.runs, block);
    } else {
      KeepNearestInPile<kMost>(tick, stretch.own, block);
    }
  }
  for (size_t n = 0; n < kMost; ++n) {
    hn::StoreU(CountingFrom(end), kInts, &block.neighbors[n][block.count]);
  }
}

HWY_INLINE void FindNeighbors(const Tick& tick, Block& block) {
  constexpr int kUsual = 10;
  if (tick.settings.model.max_neighbors <= kUsual) return FindNearest<kUsual>(tick, block);
  FindNearest<kMaxNeighbors>(tick, block);
}

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
