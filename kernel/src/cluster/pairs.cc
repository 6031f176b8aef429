#include <array>
#include <bit>

#include "agmen/space/stretches.h"
#include "cluster/forest.h"
#include "cluster/methods.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/pairs.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using cluster::Job;

constexpr hn::ScalableTag<int64_t> kLongs;
using Longs = hn::Vec<decltype(kLongs)>;
constexpr size_t kStep = hn::MaxLanes(kDoubles);
constexpr size_t kStretch = 8;
constexpr size_t kVectors = kStretch / kStep;
constexpr StretchLimits kLimits{kStretch, cluster::kPairReach};

// An integer for each point of a stretch.
using Tallies = std::array<Longs, kVectors>;

HWY_INLINE Tallies SplatTallies(int64_t value) {
  Tallies tallies;
  for (Longs& tally : tallies) tally = hn::Set(kLongs, value);
  return tallies;
}

HWY_INLINE std::array<int64_t, kStretch> Unpack(const Tallies& tallies) {
  std::array<int64_t, kStretch> values;
  for (size_t i = 0; i < kVectors; ++i) hn::StoreU(tallies[i], kLongs, &values[i * kStep]);
  return values;
}

// kStretch consecutive points, one in each lane.
class Stretch {
 public:
  HWY_INLINE Stretch(const Vec2* points, double squared_eps)
      : squared_eps_(hn::Set(kDoubles, squared_eps)) {
    for (size_t i = 0; i < kVectors; ++i)
      hn::LoadInterleaved2(kDoubles, &points[i * kStep].x, x_[i], y_[i]);
  }

  // All bits set in the lanes of one vector that are neighbours of `other`.
  HWY_INLINE Longs Near(size_t vector, Vec2 other) const {
    const Doubles dx = x_[vector] - hn::Set(kDoubles, other.x);
    const Doubles dy = y_[vector] - hn::Set(kDoubles, other.y);
    return hn::BitCast(kLongs, hn::VecFromMask(kDoubles, dx * dx + dy * dy <= squared_eps_));
  }

  // For each lane, a bit for each of up to 64 `others` that is its neighbour.
  HWY_INLINE std::array<int64_t, kStretch> NeighborBits(std::span<const Vec2> others) const {
    Tallies bits = SplatTallies(0);
    for (size_t other = others.size(); other-- > 0;) {
      for (size_t i = 0; i < kVectors; ++i) bits[i] = bits[i] + bits[i] - Near(i, others[other]);
    }
    return Unpack(bits);
  }

 private:
  std::array<Doubles, kVectors> x_;
  std::array<Doubles, kVectors> y_;
  Doubles squared_eps_;
};

void MarkCores(const Job& job, size_t begin, size_t end) {
  const Vec2* const points = job.sorted.points.data();
  uint8_t* const core = job.sorted.core.data();
  for (StretchWalk walk(job.sorted.index, begin, end, kLimits); walk.Next();) {
    const Places own = walk.own();
    const Stretch stretch(points + own.begin, job.squared_eps);
    Tallies counts = SplatTallies(0);
    for (const Places run : walk.runs()) {
      for (uint32_t other = run.begin; other < run.end; ++other) {
        for (size_t i = 0; i < kVectors; ++i)
          counts[i] = counts[i] - stretch.Near(i, points[other]);
      }
    }
    const auto neighbors = Unpack(counts);
    for (uint32_t lane = 0; lane < own.size(); ++lane)
      core[own.begin + lane] = static_cast<uint8_t>(neighbors[lane] >= job.min_samples);
  }
}

// Links waiting for the forest. Taking them in one long loop keeps its branches predictable.
class Links {
 public:
  explicit Links(const Job& job) : forest_(job.sorted) {}

  // Links `place` to `first` + i for each bit i.
  HWY_INLINE void Add(uint32_t place, uint32_t first, uint64_t bits) {
    do {
      for (int i = 0; i < 3; ++i, bits &= bits - 1) {
        links_[count_] = {place, first + static_cast<uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(
                                             bits | uint64_t{1} << 63))};
        count_ += static_cast<size_t>(bits != 0);
      }
    } while (bits != 0);
  }

  bool full() const { return count_ >= kBatch; }

  void Flush() {
    const cluster::Forest forest = forest_;
    for (const Link link : std::span(links_.data(), count_))
      forest.Join(forest.RootOf(link.from), forest.RootOf(link.to));
    count_ = 0;
  }

 private:
  static constexpr size_t kBatch = 1024;
  struct Link {
    uint32_t from;
    uint32_t to;
  };

  cluster::Forest forest_;
  size_t count_ = 0;
  std::array<Link, kBatch + kStretch * 64 + 1> links_;
};

HWY_INLINE uint64_t CoreBits(const Job& job, Places places) {
  if (job.min_samples == 1) return ~uint64_t{0};
  uint64_t bits = 0;
  for (uint32_t place = places.end; place-- > places.begin;)
    bits = 2 * bits + job.sorted.core[place];
  return bits;
}

// Each point links to those in earlier places only.
void LinkCores(const Job& job, size_t begin, size_t end) {
  constexpr uint32_t kAtOnce = 63;
  const Vec2* const points = job.sorted.points.data();
  const uint8_t* const core = job.sorted.core.data();
  Links links(job);
  for (StretchWalk walk(job.sorted.index, begin, end, kLimits); walk.Next();) {
    const Places own = walk.own();
    const Stretch stretch(points + own.begin, job.squared_eps);
    for (const Places run : {walk.runs()[0], Places{walk.runs()[1].begin, own.end - 1}}) {
      for (uint32_t first = run.begin; first < run.end; first += kAtOnce) {
        const Places others{first, std::min(first + kAtOnce, run.end)};
        const auto neighbors = stretch.NeighborBits({points + first, others.size()});
        const uint64_t cores = CoreBits(job, others);
        for (uint32_t place = own.begin; place < own.end; ++place) {
          const uint64_t earlier =
              (uint64_t{1} << std::clamp<int64_t>(int64_t{place} - first, 0, kAtOnce)) - 1;
          links.Add(place, first,
                    neighbors[place - own.begin] & cores & earlier & -uint64_t{core[place]});
        }
        if (links.full()) links.Flush();
      }
    }
  }
  links.Flush();
}

void LabelBorders(const Job& job, size_t begin, size_t end, int32_t* input_labels) {
  const Vec2* const points = job.sorted.points.data();
  const int32_t* const labels = job.sorted.labels.data();
  const uint32_t* const order = job.sorted.index.order().data();
  // Labels are complemented, which makes noise zero and the lowest label the highest unsigned
  // value.
  for (StretchWalk walk(job.sorted.index, begin, end, kLimits); walk.Next();) {
    const Places own = walk.own();
    const Stretch stretch(points + own.begin, job.squared_eps);
    Tallies best = SplatTallies(0);
    for (const Places run : walk.runs()) {
      for (uint32_t other = run.begin; other < run.end; ++other) {
        const Longs label = hn::Set(kLongs, static_cast<uint32_t>(~labels[other]));
        for (size_t i = 0; i < kVectors; ++i)
          best[i] = hn::Max(best[i], hn::And(stretch.Near(i, points[other]), label));
      }
    }
    const auto found = Unpack(best);
    for (uint32_t lane = 0; lane < own.size(); ++lane)
      input_labels[order[own.begin + lane]] = ~static_cast<int32_t>(found[lane]);
  }
}

void FindNeighborBits(std::span<const Vec2> points, double squared_eps, uint64_t* neighbors) {
  for (size_t first = 0; first < points.size(); first += kStretch) {
    std::array<Vec2, kStretch> own{};
    const size_t count = std::min(kStretch, points.size() - first);
    std::copy_n(&points[first], count, own.begin());
    std::ranges::copy(Stretch(own.data(), squared_eps).NeighborBits(points), neighbors + first);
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
