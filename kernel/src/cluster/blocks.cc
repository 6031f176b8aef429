// Distances are taken on rounded coordinates, with a point in each lane. The rare block with a pair
// too near eps to tell is done again in float64, so rounding never shows in a result.
#include "cluster/blocks.h"

#include <array>
#include <bit>

#include "agmen/space/stretches.h"
#include "space/key_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/blocks.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "core/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using cluster::Job;
using cluster::kBlockWidth;
using cluster::kFewPoints;
using Block = ClusterFinder::Block;

constexpr hn::RebindToUnsigned<decltype(kInts)> kWords;

// Rounded coordinates count this many units to eps. Within kFar rows and columns of the origin, a
// distance is then off by less than kDoubt units.
constexpr float kUnits = 65536;
constexpr float kDoubt = 2;
constexpr int64_t kFar = int64_t{1} << 32;
// The span keeps offsets within a block under 2^24 units, where floats are exact.
constexpr StretchLimits kLimits{kLanes, cluster::kPairReach, 1000};

void FindNeighborBits(std::span<const Vec2> own, std::span<const Vec2> others, double squared_eps,
                      uint64_t* bits) {
  constexpr hn::RebindToUnsigned<decltype(kDoubles)> kLongs;
  constexpr size_t kStep = hn::MaxLanes(kDoubles);
  std::array<Vec2, kFewPoints + kStep> padded;
  std::fill_n(std::ranges::copy(own, padded.begin()).out, kStep, Vec2{});
  for (size_t first = 0; first < own.size(); first += kStep) {
    Doubles x;
    Doubles y;
    hn::LoadInterleaved2(kDoubles, &padded[first].x, x, y);
    auto found = hn::Zero(kLongs);
    for (size_t other = others.size(); other-- > 0;) {
      const Doubles dx = x - hn::Set(kDoubles, others[other].x);
      const Doubles dy = y - hn::Set(kDoubles, others[other].y);
      const auto near = dx * dx + dy * dy <= hn::Set(kDoubles, squared_eps);
      found = found + found - hn::BitCast(kLongs, hn::VecFromMask(kDoubles, near));
    }
    hn::StoreU(found, kLongs, bits + first);
  }
}

void RoundPoints(const Job& job, size_t begin, size_t end) {
  const uint32_t* const order = job.sorted.index.order().data();
  const Vec2* const input = job.input.data();
  int32_t* const x = job.sorted.x.data();
  int32_t* const y = job.sorted.y.data();
  // Adding the constant leaves the nearest whole number in the low bits.
  const auto round = [scale = kUnits / job.eps](double value) {
    return static_cast<int32_t>(std::bit_cast<uint64_t>(value * scale + 0x1.8p52));
  };
  constexpr size_t kAhead = 48;
  for (size_t place = begin; place < end; ++place) {
    __builtin_prefetch(input + order[std::min(place + kAhead, end - 1)]);
    x[place] = round(input[order[place]].x);
    y[place] = round(input[order[place]].y);
  }
}

// When every point is a core point, nothing is counted and each looks at earlier places only.
void ListBlocks(const Job& job, size_t begin, size_t end, Buffer<Block>& blocks) {
  const CellIndex& index = job.sorted.index;
  const bool all_core = job.min_samples == 1;
  blocks.resize(blocks.capacity());
  size_t count = 0;
  for (StretchWalk walk(index, begin, end, kLimits); walk.Next();) {
    const Places own = walk.own();
    const std::array runs{walk.runs()[0],
                          all_core ? Places{walk.runs()[1].begin, own.end - 1} : walk.runs()[1],
                          all_core ? Places{} : walk.runs()[2]};
    const size_t most =
        count + (runs[0].size() + runs[1].size() + runs[2].size()) / kBlockWidth + runs.size();
    if (most > blocks.size()) blocks.resize(2 * most);
    const bool far = (std::abs(walk.strip().row) | std::abs(index.columns()[own.begin])) >= kFar;
    Block* const listed = blocks.data();
#pragma GCC unroll 3
    for (const Places run : runs) {
      for (uint32_t other = run.begin; other < run.end; other += kBlockWidth) {
        listed[count++] = {own.begin, other, static_cast<uint8_t>(own.size()),
                           static_cast<uint8_t>(std::min(run.end - other, kBlockWidth)), far};
      }
    }
  }
  blocks.resize(count);
}

HWY_NOINLINE Ints CompareExactly(const Job& job, const Block& block) {
  const uint32_t* const order = job.sorted.index.order().data();
  std::array<Vec2, kLanes> own;
  std::array<Vec2, kBlockWidth> others;
  for (size_t i = 0; i < block.own_count; ++i) own[i] = job.input[order[block.own + i]];
  for (size_t i = 0; i < block.other_count; ++i) others[i] = job.input[order[block.other + i]];
  std::array<uint64_t, kLanes> wide{};
  FindNeighborBits({own.data(), block.own_count}, {others.data(), block.other_count},
                   job.squared_eps(), wide.data());
  std::array<int32_t, kLanes> bits;
  std::ranges::transform(wide, bits.begin(),
                         [](uint64_t all) { return static_cast<int32_t>(all); });
  return hn::LoadU(kInts, bits.data());
}

// For each lane, a bit for each of the others and perhaps for a few past them.
HWY_INLINE Ints Compare(const Job& job, const int32_t* x, const int32_t* y, const Block& block) {
  constexpr size_t kGroup = 4;
  constexpr float kSurelyNear = (kUnits - kDoubt) * (kUnits - kDoubt);
  constexpr float kDoubtful = 4 * kUnits * kDoubt;
  const auto offsets = [&](const int32_t* column, size_t place) HWY_ATTR {
    const auto* wrapping = reinterpret_cast<const uint32_t*>(column);
    const auto offset = hn::LoadU(kWords, wrapping + place) - hn::Set(kWords, wrapping[block.own]);
    return hn::ConvertTo(kFloats, hn::BitCast(kInts, offset));
  };
  HWY_ALIGN std::array<float, 2 * kMaxLanes> other_x;
  HWY_ALIGN std::array<float, 2 * kMaxLanes> other_y;
  for (size_t i = 0; i < kBlockWidth; i += kLanes) {
    hn::Store(offsets(x, block.other + i), kFloats, &other_x[i]);
    hn::Store(offsets(y, block.other + i), kFloats, &other_y[i]);
  }
  const Vec2s own{offsets(x, block.own), offsets(y, block.own)};
  auto bits = hn::Zero(kWords);
  // As unsigned numbers, the bits of negative floats are above those of all positive ones.
  const auto doubtful = hn::BitCast(kWords, Splat(kDoubtful));
  auto least_excess = doubtful;
  for (size_t group = ChunkCount(block.other_count, kGroup); group-- > 0;) {
    auto found = hn::Zero(kWords);
    for (size_t i = kGroup; i-- > 0;) {
      const size_t other = group * kGroup + i;
      const Vec2s offset = own - Vec2s{Splat(other_x[other]), Splat(other_y[other])};
      // Fusing is safe here: it only moves a few blocks to the exact test or from it.
      const auto excess = hn::BitCast(
          kWords,
          hn::MulAdd(offset.x, offset.x, hn::MulAdd(offset.y, offset.y, Splat(-kSurelyNear))));
      found = found + found + hn::ShiftRight<31>(excess);
      least_excess = hn::Min(least_excess, excess);
    }
    bits = hn::ShiftLeft<kGroup>(bits) | found;
  }
  const bool sure = !block.far && hn::AllTrue(kWords, least_excess == doubtful);
  return HWY_LIKELY(sure) ? hn::BitCast(kInts, bits) : CompareExactly(job, block);
}

// Packs `test` of 64 values into a word.
template <class Test>
HWY_INLINE uint64_t WordOf(const int32_t* values, const Test& test) {
  uint64_t word = 0;
  for (size_t i = 0; i < 64; i += kLanes)
    word |= BitsOf(kInts, test(hn::LoadU(kInts, values + i))) << i;
  return word;
}

// A tally is a point's count of neighbours, with the sign bit set if the place before is one.
void FlagPlaces(const Job& job, size_t begin, size_t end, const int32_t* tallies) {
  const Ints too_few = SplatInt(static_cast<int32_t>(std::min(job.min_samples - 1, kFar / 4)));
  uint64_t core_before = 0;
  for (size_t first = begin; first < end; first += 64, tallies += 64) {
    const uint64_t core = job.min_samples == 1
                              ? ~uint64_t{0} >> (64 - std::min<size_t>(end - first, 64))
                              : WordOf(tallies, [&](Ints tally) HWY_ATTR {
                                  return (tally & SplatInt(0x7fffffff)) > too_few;
                                });
    const uint64_t follows =
        WordOf(tallies, [](Ints tally) HWY_ATTR { return tally < SplatInt(0); });
    job.sorted.core[first / 64] = core;
    job.sorted.chained[first / 64] = follows & core & (core << 1 | core_before);
    core_before = core >> 63;
  }
}

void FindBlocks(const Job& job, size_t begin, size_t end) {
  thread_local Buffer<int32_t> scratch;
  ClusterFinder::Chunk& chunk = job.ChunkAt(begin);
  ListBlocks(job, begin, end, chunk.blocks);
  const std::span<int32_t> tallies = Room(scratch, end - begin + 64);
  std::ranges::fill(tallies, 0);
  int32_t* neighbors = Room(chunk.neighbors, chunk.blocks.size() * kLanes).data();
  const int32_t* const x = job.sorted.x.data();
  const int32_t* const y = job.sorted.y.data();
  const bool counts = job.min_samples > 1;
  const Ints lanes = hn::Iota(kInts, 0);
  for (const Block& block : chunk.blocks) {
    const Ints bits =
        hn::IfThenElseZero(lanes < SplatInt(block.own_count),
                           Compare(job, x, y, block) & SplatInt((1 << block.other_count) - 1));
    hn::Store(bits, kInts, neighbors);
    neighbors += kLanes;
    // Moves the bit of the place before to the sign.
    const auto shift = hn::Set(kWords, 32 + block.other - block.own) - hn::BitCast(kWords, lanes);
    const auto words = hn::BitCast(kWords, bits);
    const auto follows =
        hn::IfThenElseZero(shift < hn::Set(kWords, 32), words << (shift & hn::Set(kWords, 31))) &
        hn::Set(kWords, 1U << 31);
    int32_t* const tally = &tallies[block.own - begin];
    const auto added = counts ? follows + hn::PopulationCount(words) : follows;
    hn::StoreU(hn::BitCast(kInts, hn::BitCast(kWords, hn::LoadU(kInts, tally)) + added), kInts,
               tally);
  }
  FlagPlaces(job, begin, end, tallies.data());
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(FindNeighborBits);
HWY_EXPORT(RoundPoints);
HWY_EXPORT(FindBlocks);

void cluster::FindNeighborBits(std::span<const Vec2> own, std::span<const Vec2> others,
                               double squared_eps, uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(FindNeighborBits)(own, others, squared_eps, bits);
}
void cluster::RoundPoints(const Job& job, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(RoundPoints)(job, begin, end);
}
void cluster::FindBlocks(const Job& job, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(FindBlocks)(job, begin, end);
}

}  // namespace agmen
#endif
