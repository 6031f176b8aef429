// Distances are taken once, eight points against eight, and kept as blocks of bits. Counting,
// linking and finding borders are then arithmetic on those bits.
#include <array>
#include <bit>
#include <cstring>

#include "agmen/space/stretches.h"
#include "cluster/forest.h"
#include "cluster/methods.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/pairs.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using cluster::CountBitsOfBytes;
using cluster::Job;
using Block = ClusterFinder::Block;

constexpr hn::ScalableTag<int64_t> kLongs;
using Longs = hn::Vec<decltype(kLongs)>;
constexpr size_t kStep = hn::MaxLanes(kDoubles);
constexpr size_t kStretch = 8;
constexpr size_t kVectors = kStretch / kStep;
constexpr StretchLimits kLimits{kStretch, cluster::kPairReach};

constexpr uint64_t kEachByte = 0x0101010101010101;

// Eight consecutive points, one in each lane.
class Stretch {
 public:
  HWY_INLINE Stretch(const Vec2* points, double squared_eps)
      : squared_eps_(hn::Set(kDoubles, squared_eps)) {
    for (size_t i = 0; i < kVectors; ++i)
      hn::LoadInterleaved2(kDoubles, &points[i * kStep].x, x_[i], y_[i]);
  }

  // The bits of a Block, against the first of eight others.
  template <size_t kOthers = kStretch>
  HWY_INLINE uint64_t Compare(const Vec2* others) const {
    std::array<Longs, kVectors> rows;
    for (Longs& row : rows) row = hn::Zero(kLongs);
#pragma GCC unroll 8
    for (size_t j = 0; j < kOthers; ++j) {
      const Vec2& other = others[kOthers - 1 - j];
      for (size_t i = 0; i < kVectors; ++i) {
        const Doubles dx = x_[i] - hn::Set(kDoubles, other.x);
        const Doubles dy = y_[i] - hn::Set(kDoubles, other.y);
        const auto near = hn::VecFromMask(kDoubles, dx * dx + dy * dy <= squared_eps_);
        rows[i] = rows[i] + rows[i] - hn::BitCast(kLongs, near);
      }
    }
    static constexpr std::array<int64_t, kStretch> kShifts{0, 8, 16, 24, 32, 40, 48, 56};
    Longs bits = hn::Zero(kLongs);
    for (size_t i = 0; i < kVectors; ++i)
      bits = hn::Or(bits, rows[i] << hn::LoadU(kLongs, &kShifts[i * kStep]));
    return hn::GetLane(hn::SumOfLanes(kLongs, bits));
  }

 private:
  std::array<Doubles, kVectors> x_;
  std::array<Doubles, kVectors> y_;
  Doubles squared_eps_;
};

// Masks of a Block's bits: its first rows or columns, or those whose places have a flag of 1.
constexpr uint64_t FirstRows(uint32_t count) { return ~uint64_t{0} >> (64 - 8 * count); }
constexpr uint64_t FirstColumns(uint32_t count) {
  return ((1U << std::min(count, 8U)) - 1) * kEachByte;
}

HWY_INLINE uint64_t LoadFlags(const uint8_t* flags) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t bytes = 0;
  std::memcpy(&bytes, flags, sizeof(bytes));
  return bytes;
}
HWY_INLINE uint64_t FlaggedRows(const uint8_t* flags) { return LoadFlags(flags) * 0xFF; }
HWY_INLINE uint64_t FlaggedColumns(const uint8_t* flags) {
  return (LoadFlags(flags) * 0x0102040810204080 >> 56) * kEachByte;
}

// The bits whose other place comes before their own.
HWY_INLINE uint64_t Earlier(const Block& block) {
  static constexpr auto kByLead = [] {
    std::array<uint64_t, 2 * kStretch + 1> masks{};
    for (size_t lead = 0; lead < masks.size(); ++lead) {
      for (size_t bit = 0; bit < 64; ++bit)
        masks[lead] |= uint64_t{bit % 8 + kStretch < bit / 8 + lead} << bit;
    }
    return masks;
  }();
  return kByLead[std::clamp<int64_t>(int64_t{block.own} - block.other, -8, 8) + 8];
}

// The neighbours that each point of a stretch has met.
class Counts {
 public:
  HWY_INLINE void Add(uint64_t bits) {
    recent_ += CountBitsOfBytes(bits);
    if (++recent_blocks_ == 255 / kStretch) Carry();
  }
  HWY_INLINE int64_t Of(size_t lane) const {
    return carried_[lane] + static_cast<uint8_t>(recent_ >> 8 * lane);
  }

 private:
  void Carry() {
    for (size_t lane = 0; lane < kStretch; ++lane) carried_[lane] = Of(lane);
    recent_ = 0;
    recent_blocks_ = 0;
  }

  uint64_t recent_ = 0;  // A byte for each point.
  size_t recent_blocks_ = 0;
  std::array<int64_t, kStretch> carried_{};
};

// When every point is a core point, nothing is counted and each looks at earlier places only.
template <bool kAllCore>
HWY_INLINE void FindBlocks(const Job& job, size_t begin, size_t end) {
  const Vec2* const points = job.sorted.points.data();
  uint8_t* const core = job.sorted.core.data();
  const int64_t min_samples = job.min_samples;
  Buffer<Block>& blocks = job.sorted.blocks[begin / cluster::kChunk];
  blocks.resize(std::max(blocks.capacity(), 2 * (end - begin)));
  size_t count = 0;
  for (StretchWalk walk(job.sorted.index, begin, end, kLimits); walk.Next();) {
    const Places own = walk.own();
    const Stretch stretch(points + own.begin, job.squared_eps);
    const std::array runs{walk.runs()[0],
                          kAllCore ? Places{walk.runs()[1].begin, own.end - 1} : walk.runs()[1],
                          walk.runs()[2]};
    const size_t most =
        count + (runs[0].size() + runs[1].size() + runs[2].size()) / kStretch + runs.size();
    if (most > blocks.size()) blocks.resize(2 * most);
    Block* const found = blocks.data();
    Counts counts;
    for (const Places run : std::span(runs).template first<kAllCore ? 2 : 3>()) {
      for (uint32_t other = run.begin; other < run.end; other += kStretch) {
        const uint32_t left = run.end - other;
        const uint64_t near =
            left > 5 ? stretch.Compare(points + other) : stretch.Compare<5>(points + other);
        const uint64_t bits = near & FirstRows(own.size()) & FirstColumns(left);
        found[count] = {own.begin, other, bits};
        count += static_cast<size_t>(bits != 0);
        if (!kAllCore) counts.Add(bits);
      }
    }
    if (kAllCore) continue;
    for (uint32_t lane = 0; lane < own.size(); ++lane)
      core[own.begin + lane] = static_cast<uint8_t>(counts.Of(lane) >= min_samples);
  }
  blocks.resize(count);
  if (kAllCore) std::fill(core + begin, core + end, 1);
}

// Consecutive core points that are neighbours start as one set, which saves most of the unions.
HWY_INLINE void StartChains(const Job& job, uint32_t begin, uint32_t end) {
  const Vec2* HWY_RESTRICT const points = job.sorted.points.data();
  const uint8_t* HWY_RESTRICT const core = job.sorted.core.data();
  const uint32_t* HWY_RESTRICT const order = job.sorted.index.order().data();
  uint8_t* HWY_RESTRICT const chained = job.sorted.chained.data();
  uint32_t* HWY_RESTRICT const parents = job.sorted.parents.data();
  const double squared_eps = job.squared_eps;
  chained[begin] = 0;
  for (size_t place = begin + 1; place < end; ++place) {
    chained[place] =
        core[place] & core[place - 1] &
        static_cast<uint8_t>(SquaredLength(points[place] - points[place - 1]) <= squared_eps);
  }
  // The earliest input point of a chain is found going forwards, and handed out going back.
  uint64_t earliest = 0;
  for (uint32_t place = begin; place < end; ++place) {
    earliest =
        std::min(earliest | (uint64_t{chained[place]} - 1), uint64_t{order[place]} << 32 | place);
    parents[place] = static_cast<uint32_t>(earliest);
  }
  uint32_t root = parents[end - 1];
  for (uint32_t place = end - 1; place > begin; --place) {
    root = parents[place - 1] ^ ((parents[place - 1] ^ root) & -uint32_t{chained[place]});
    parents[place - 1] = root;
  }
}

void MarkCores(const Job& job, size_t begin, size_t end) {
  job.min_samples == 1 ? FindBlocks<true>(job, begin, end) : FindBlocks<false>(job, begin, end);
  StartChains(job, static_cast<uint32_t>(begin), static_cast<uint32_t>(end));
}

// Calls `visit(own, other)` for each bit that `select(block)` gives. Listing them first, a few at a
// time whether set or not, keeps both loops' branches predictable.
template <class Select, class Visit>
HWY_INLINE void ForEachPair(std::span<const Block> blocks, const Select& select,
                            const Visit& visit) {
  constexpr size_t kBatch = 64;
  std::array<uint16_t, kBatch * 64 + 4> pairs;  // 64 * block + bit
  for (size_t first = 0; first < blocks.size(); first += kBatch) {
    size_t count = 0;
    for (size_t block = 0; block < std::min(kBatch, blocks.size() - first); ++block) {
      uint64_t bits = select(blocks[first + block]);
      uint16_t* next = &pairs[count];
      count += hwy::PopCount(bits);
      do {
        for (int i = 0; i < 4; ++i, bits &= bits - 1)
          *next++ = static_cast<uint16_t>(64 * block + std::countr_zero(bits));
      } while (bits != 0);
    }
    for (const uint32_t pair : std::span(pairs.data(), count)) {
      const Block& block = blocks[first + pair / 64];
      visit(block.own + pair / 8 % 8, block.other + pair % 8);
    }
  }
}

void LinkCores(const Job& job, size_t begin, size_t /*end*/) {
  const uint8_t* const core = job.sorted.core.data();
  const uint8_t* const chained = job.sorted.chained.data();
  const cluster::Forest forest(job.sorted);
  // A link is implied if the point before either end, in its chain, has the same link. Links within
  // a chain are implied by each point being its own neighbour.
  const auto needed = [=](const Block& block) HWY_ATTR {
    const uint64_t rows = FlaggedRows(chained + block.own);
    const uint64_t implied = (block.bits << 8 & rows) |
                             (block.bits << 1 & ~kEachByte & FlaggedColumns(chained + block.other));
    return block.bits & ~implied & Earlier(block) & FlaggedRows(core + block.own) &
           FlaggedColumns(core + block.other);
  };
  ForEachPair(job.sorted.blocks[begin / cluster::kChunk], needed,
              [=](uint32_t own, uint32_t other)
                  HWY_ATTR { forest.Join(forest.RootOf(own), forest.RootOf(other)); });
}

void LabelBorders(const Job& job, size_t begin, size_t end, int32_t* input_labels) {
  const uint8_t* const core = job.sorted.core.data();
  const int32_t* const labels = job.sorted.labels.data();
  // As unsigned numbers, labels are all below noise.
  std::array<uint32_t, cluster::kChunk> lowest;
  std::copy(labels + begin, labels + end, lowest.begin());
  const auto border_to_core = [=](const Block& block) HWY_ATTR {
    return block.bits & ~FlaggedRows(core + block.own) & FlaggedColumns(core + block.other);
  };
  if (job.min_samples > 1) {
    ForEachPair(job.sorted.blocks[begin / cluster::kChunk], border_to_core,
                [&](uint32_t own, uint32_t other) HWY_ATTR {
                  lowest[own - begin] =
                      std::min(lowest[own - begin], static_cast<uint32_t>(labels[other]));
                });
  }
  const uint32_t* const order = job.sorted.index.order().data();
  for (size_t place = begin; place < end; ++place)
    input_labels[order[place]] = static_cast<int32_t>(lowest[place - begin]);
}

void FindNeighborBits(std::span<const Vec2> points, double squared_eps, uint64_t* neighbors) {
  std::array<Vec2, cluster::kFewPoints + kStretch> padded;
  std::fill_n(std::ranges::copy(points, padded.begin()).out, kStretch, Vec2{});
  for (size_t own = 0; own < points.size(); own += kStretch) {
    const Stretch stretch(&padded[own], squared_eps);
    std::fill_n(neighbors + own, kStretch, 0);
    for (size_t other = 0; other < points.size(); other += kStretch) {
      const uint64_t bits = stretch.Compare(&padded[other]) & FirstColumns(points.size() - other);
      for (size_t lane = 0; lane < kStretch; ++lane)
        neighbors[own + lane] |= (bits >> 8 * lane & 0xFF) << other;
    }
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(MarkCores);
HWY_EXPORT(LinkCores);
HWY_EXPORT(LabelBorders);
HWY_EXPORT(FindNeighborBits);

// Cells are a hair too large, so that rounding cannot put neighbours out of reach.
const cluster::Method cluster::kByPairs{
    1.000001, 1.000001 / kPairReach,
    [](const Job& job, size_t begin, size_t end) {
      HWY_DYNAMIC_DISPATCH(MarkCores)(job, begin, end);
    },
    [](const Job& job, size_t begin, size_t end) {
      HWY_DYNAMIC_DISPATCH(LinkCores)(job, begin, end);
    },
    [](const Job& job, size_t begin, size_t end, int32_t* input_labels) {
      HWY_DYNAMIC_DISPATCH(LabelBorders)(job, begin, end, input_labels);
    }};

void cluster::FindNeighborBits(std::span<const Vec2> points, double squared_eps,
                               uint64_t* neighbors) {
  HWY_DYNAMIC_DISPATCH(FindNeighborBits)(points, squared_eps, neighbors);
}

}  // namespace agmen
#endif
