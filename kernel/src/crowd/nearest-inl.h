// Finds each agent's nearest neighbours. Every candidate is broadcast against a vector of agents.
#if defined(AGMEN_CROWD_NEAREST_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_NEAREST_INL_H_
#undef AGMEN_CROWD_NEAREST_INL_H_
#else
#define AGMEN_CROWD_NEAREST_INL_H_
#endif

#include <algorithm>

#include "agmen/space/stretches.h"
#include "core/smallest_keys-inl.h"
#include "core/spots-inl.h"
#include "crowd/prefetch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

inline constexpr uint32_t kMaxCandidates = 1024;

struct Stretch {
  Places own;
  std::array<Places, 3> runs;
  bool wraps;  ///< Whether it is too long for the offsets between spots.
};

/// The three runs end to end, so that one loop, with one unpredictable exit, scans them all.
struct Candidates {
  HWY_INLINE void Collect(const Spot* all, std::array<Places, 3> runs) {
    Spot* next = spots.data();
    for (const Places run : runs) {
      size_t copied = 0;
      do {
        for (size_t i = 0; i < kSpotPadding; i += kLanes)
          StoreSpots(LoadSpots(all + run.begin + copied + i), next + copied + i);
        copied += kSpotPadding;
      } while (copied < run.size());
      next += run.size();
    }
    count = next - spots.data();
    // The last batch is filled up with a spot that is out of range of the whole strip.
    Spot nowhere = all[runs[1].begin];
    nowhere.y += 5 << (kSpotRangeBits - 1);
    for (size_t i = 0; i < kMergedAtOnce; i += kLanes) StoreSpots(SplatSpot(nowhere), next + i);
  }

  std::array<Spot, kMaxCandidates + kSpotPadding> spots;
  size_t count;
};

/// What turns a squared distance with all its low bits set into the key of each candidate.
inline constexpr auto kNumberFlips = [] {
  std::array<int32_t, kMaxCandidates + kMergedAtOnce> flips{};
  for (size_t number = 0; number < flips.size(); ++number)
    flips[number] = static_cast<int32_t>(~number % kMaxCandidates);
  return flips;
}();

HWY_INLINE Ints KeyOf(Ints agents, const Candidates& candidates, size_t number) {
  return hn::Xor(
      hn::Or(SquaredDistances(agents, candidates.spots[number]), SplatInt(kMaxCandidates - 1)),
      SplatInt(kNumberFlips[number]));
}

/// Offers `key_of(number, place)` for each candidate, one at a time.
template <size_t kKept, class KeyAt>
HWY_INLINE void InsertEach(const std::array<Places, 3>& runs, SmallestKeys<kKept>& nearest,
                           const KeyAt& key_of) {
  size_t number = 0;
  for (const Places run : runs) {
    for (uint32_t place = run.begin; place < run.end; ++place)
      nearest.Insert(key_of(number++, place));
  }
}

template <size_t kKept>
HWY_INLINE void RankByCenters(const Tick& tick, const Stretch& stretch,
                              const Candidates& candidates, Ints out_of_range,
                              SmallestKeys<kKept>& nearest) {
  const Ints agents = LoadSpots(tick.spots + stretch.own.begin);
  if (HWY_LIKELY(!stretch.wraps)) {
    for (size_t first = 0; first < candidates.count; first += kMergedAtOnce) {
      std::array<Ints, kMergedAtOnce> batch;
#pragma GCC unroll 8
      for (size_t i = 0; i < kMergedAtOnce; ++i) batch[i] = KeyOf(agents, candidates, first + i);
      nearest.Merge(batch);
    }
    return;
  }
  // Far candidates may pass for near ones, so the whole offset along the strip must agree.
  const Ints xs = Sightings(LoadRecords(tick.sightings + stretch.own.begin)).x;
  InsertEach(stretch.runs, nearest, [&](size_t number, uint32_t place) HWY_ATTR {
    const FloatMask near =
        hn::Abs(StepsBetween(xs, SplatInt(tick.sightings[place].x))) < Splat(2 << kRangeBits);
    return hn::IfThenElse(hn::RebindMask(kInts, near), KeyOf(agents, candidates, number),
                          out_of_range);
  });
}

/// Those on an agent's own spot still come first, as if at no distance.
template <size_t kKept>
HWY_INLINE void RankByEdges(const Tick& tick, const Stretch& stretch, Ints out_of_range,
                            SmallestKeys<kKept>& nearest) {
  const Sightings agents(LoadRecords(tick.sightings + stretch.own.begin));
  const auto per_metre = static_cast<float>(1 / tick.lattice_step);
  const Floats range = Splat(tick.range * per_metre);
  InsertEach(stretch.runs, nearest, [&](size_t number, uint32_t place) HWY_ATTR {
    const Sighting& other = tick.sightings[place];
    const Floats distance = Length(
        {StepsBetween(agents.x, SplatInt(other.x)), StepsBetween(agents.y, SplatInt(other.y))});
    const float smaller_by =
        std::max(tick.sizes.largest_usual - tick.presences[place].radius, 0.0F);
    const Floats steps = hn::IfThenElseZero(
        distance > Splat(0), distance + Splat(smaller_by * per_metre + kMaxCandidates));
    const Ints key = hn::Or(hn::AndNot(SplatInt(kMaxCandidates - 1), hn::ConvertTo(kInts, steps)),
                            SplatInt(static_cast<int32_t>(number)));
    return hn::IfThenElse(hn::RebindMask(kInts, distance < range), key, out_of_range);
  });
}

/// Fills in the neighbours of one stretch from at most kMaxCandidates, its own among them.
template <size_t kMost>
HWY_INLINE void KeepNearest(const Tick& tick, const Stretch& stretch, const Candidates& candidates,
                            Block& block) {
  const Places own = stretch.own;
  const std::array<Places, 3> runs = stretch.runs;
  const Ints number_bits = SplatInt(kMaxCandidates - 1);
  // At least 2^24, which is also beyond any distance to an edge.
  const Ints out_of_range = hn::AndNot(number_bits, SplatInt(tick.spot_range * tick.spot_range));
  SmallestKeys<kMost + 1> nearest(out_of_range);
  if (HWY_UNLIKELY(tick.sizes.rank_by_edges)) {
    RankByEdges(tick, stretch, out_of_range, nearest);
  } else {
    RankByCenters(tick, stretch, candidates, out_of_range, nearest);
  }

  // Each agent found itself too, at distance 0, so its own key is just its number.
  const auto as_int = [](uint32_t value) HWY_ATTR { return SplatInt(static_cast<int32_t>(value)); };
  const Ints places = CountingFrom(own.begin);
  const Ints second_from = as_int(runs[0].size());
  const Ints third_from = as_int(runs[0].size() + runs[1].size());
  block.any_coincide |= Any(hn::And(
      FirstLanes(own.size()), hn::RebindMask(kFloats, nearest.keys[1] < SplatInt(kMaxCandidates))));
  const Ints first_offset = as_int(runs[0].begin);
  const Ints second_offset = as_int(runs[1].begin) - second_from;
  const Ints third_offset = as_int(runs[2].begin) - third_from;
  const size_t lane = own.begin - block.first;
  const Ints own_key = places - second_offset;
  for (size_t n = 0; n < kMost; ++n) {
    const Ints found =
        hn::IfThenElse(nearest.keys[n] < own_key, nearest.keys[n], nearest.keys[n + 1]);
    const Ints number = hn::And(found, number_bits);
    const Ints run_offset =
        hn::IfThenElse(number < second_from, first_offset,
                       hn::IfThenElse(number < third_from, second_offset, third_offset));
    hn::StoreU(hn::IfThenElse(found < out_of_range, number + run_offset, places), kInts,
               &block.neighbors[n][lane]);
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
    Candidates candidates;
    candidates.Collect(tick.spots, runs);
    KeepNearest<kMost>(tick, {walk.own(), runs, false}, candidates, block);
  }
}

template <size_t kMost>
HWY_NOINLINE void FindNearest(const Tick& tick, Block& block) {
  // A stretch spans at most 2^29 lattice steps, so offsets within it cannot wrap.
  const StretchLimits limits{kLanes, kCellsPerRange, kCellsPerRange << (29 - kRangeBits)};
  const size_t end = block.first + block.count;
  block.any_coincide = false;
  // Walking first keeps its chain of searches from waiting behind each scan's last branch.
  static thread_local std::array<Stretch, kBlockSize> room;
  Stretch* const stretches = room.data();
  const int64_t* columns = tick.index.columns().data();
  // The farthest candidate is a range and two cells past one end, and must not wrap round to within
  // a range of the other.
  const int64_t longest_unwrapped =
      (kCellsPerRange << 16) / tick.spot_range - 2 * kCellsPerRange - 3;
  size_t count = 0;
  for (StretchWalk walk(tick.index, block.first, end, limits); walk.Next();) {
    const int64_t length = columns[walk.own().end - 1] - columns[walk.own().begin];
    stretches[count++] = {walk.own(), walk.runs(), length > longest_unwrapped};
  }
  // Candidates are collected a stretch early, since loading what was only just stored stalls.
  std::array<Candidates, 2> candidates;
  const auto collect = [&](size_t i) HWY_ATTR {
    if (i < count && CandidateCount(stretches[i].runs) <= kMaxCandidates)
      candidates[i % 2].Collect(tick.spots, stretches[i].runs);
  };
  collect(0);
  for (size_t i = 0; i < count; ++i) {
    const Stretch& stretch = stretches[i];
    collect(i + 1);
    PrefetchNextBlock(tick, stretch.own);
    PrefetchNextStrip(tick, stretch.runs[2]);
    if (HWY_LIKELY(CandidateCount(stretch.runs) <= kMaxCandidates)) {
      KeepNearest<kMost>(tick, stretch, candidates[i % 2], block);
    } else {
      KeepNearestInPile<kMost>(tick, stretch.own, block);
    }
  }
  for (size_t n = 0; n < kMost; ++n) {
    hn::StoreU(CountingFrom(end), kInts, &block.neighbors[n][block.count]);
  }
}

HWY_NOINLINE HWY_MAYBE_UNUSED static void HeedLargeAgents(const Tick& tick, Block& block) {
  std::array<int32_t, kMaxNeighbors> room;
  const std::span nearest(room.data(), tick.settings.model.max_neighbors);
  for (size_t i = 0; i < block.count; ++i) {
    if (!tick.large_agents.Concern(block.first + i)) continue;
    for (size_t n = 0; n < nearest.size(); ++n) nearest[n] = block.neighbors[n][i];
    tick.large_agents.Rerank(tick, block.first + i, nearest);
    for (size_t n = 0; n < nearest.size(); ++n) block.neighbors[n][i] = nearest[n];
  }
}

HWY_INLINE void FindNeighbors(const Tick& tick, Block& block) {
  constexpr int kUsual = 10;
  if (tick.settings.model.max_neighbors <= kUsual) {
    FindNearest<kUsual>(tick, block);
  } else {
    FindNearest<kMaxNeighbors>(tick, block);
  }
  if (!tick.large_agents.empty()) HeedLargeAgents(tick, block);
}

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
