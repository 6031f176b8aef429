#include "agmen/cluster/cluster.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "cluster/forest.h"
#include "cluster/methods.h"
#include "space/finite.h"

namespace agmen {
namespace {

using cluster::kChunk;

template <class Body>
void ForEachChunk(size_t count, const Body& body) {
  ParallelFor(count, kChunk, [&](size_t begin, size_t end) {
    PollInterrupt();
    body(begin, end);
  });
}

CellShape ShapeFor(const cluster::Method& method, double eps) {
  return {method.strip_height * eps, method.cell_width * eps};
}

// Whether points have so many neighbours that testing every pair is the slower way. Samples are
// evenly spaced in the index, so no pile larger than their spacing is missed.
bool IsCrowded(const CellIndex& index) {
  constexpr size_t kCrowd = 64;  // Points in a sample's own row and within reach.
  const size_t spacing = std::clamp<size_t>(index.placed() / 16, 1, 1024);
  size_t near = 0;
  for (size_t place = spacing / 2; place < index.placed(); place += spacing) {
    const CellIndex::Strip& strip = index.strips()[index.StripAt(place)];
    const int64_t column = index.columns()[place];
    near += index.FirstPlaceFrom(strip, column + cluster::kPairReach + 1) -
            index.FirstPlaceFrom(strip, column - cluster::kPairReach);
  }
  return near * spacing > kCrowd * index.placed();
}

// Very far from the origin, rounding could stretch a cell beyond eps.
bool CellsAreExact(const CellIndex& index) {
  constexpr int64_t kFar = int64_t{1} << 44;
  return std::ranges::all_of(index.strips(), [&](const CellIndex::Strip& strip) {
    return std::max({std::abs(strip.row), -index.columns()[strip.begin],
                     index.columns()[strip.end - 1]}) < kFar;
  });
}

const cluster::Method& SortPoints(std::span<const Vec2> points, double eps,
                                  ClusterFinder::Sorted& sorted) {
  sorted.index.Build(points, ShapeFor(cluster::kByPairs, eps));
  const bool crowded = IsCrowded(sorted.index);
  if (crowded) {
    sorted.index.Build(points, ShapeFor(cluster::kByCliques, eps));
    Require(CellsAreExact(sorted.index),
            "positions this crowded must be within 1e13 times eps of the origin");
  }
  const size_t count = points.size();
  sorted.points.resize(count);
  sorted.parents.resize(count);
  sorted.labels.resize(count);
  // Flags are read eight at a time, so those past the end must be valid too.
  for (Buffer<uint8_t>* flags : {&sorted.core, &sorted.chained}) {
    flags->resize(count + 8);
    std::fill_n(&(*flags)[count], 8, 0);
  }
  sorted.blocks.resize(std::max(sorted.blocks.size(), ChunkCount(count, kChunk)));
  const uint32_t* const order = sorted.index.order().data();
  Vec2* const gathered = sorted.points.data();
  ParallelFor(count, kChunk, [=](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) gathered[place] = points[order[place]];
  });
  return crowded ? cluster::kByCliques : cluster::kByPairs;
}

// std::popcount is a library call where the baseline CPU lacks the instruction.
constexpr uint32_t CountBits(uint64_t bits) {
  return static_cast<uint32_t>(cluster::CountBitsOfBytes(bits) * 0x0101010101010101 >> 56);
}

template <class Visit>
void ForEachBit(uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

}  // namespace

void ClusterFinder::Find(std::span<const Vec2> points, const ClusterOptions& options) {
  RequirePositive(options.eps, "eps");
  Require(options.eps >= 1e-150 && options.eps <= 1e150, "eps must be from 1e-150 to 1e150, got ",
          options.eps);
  Require(options.min_samples >= 1, "min_samples must be at least 1, got ", options.min_samples);
  Require(points.size() <= kMaxIndexedPoints, "at most ", kMaxIndexedPoints,
          " points can be clustered, got ", points.size());
  RequireFiniteInParallel(points, "positions");
  count_ = 0;
  sizes_.clear();
  centers_.clear();
  labels_.resize(points.size());
  core_.resize(points.size());
  points.size() <= cluster::kFewPoints ? FindAmongFew(points, options)
                                       : FindAmongMany(points, options);
  options.summarize ? Summarize(points) : core_.clear();
}

void ClusterFinder::FindAmongFew(std::span<const Vec2> points, const ClusterOptions& options) {
  std::array<uint64_t, cluster::kFewPoints> neighbors;
  cluster::FindNeighborBits(points, options.eps * options.eps, neighbors.data());
  uint64_t cores = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    core_[i] = static_cast<uint8_t>(options.min_samples == 1 ||
                                    CountBits(neighbors[i]) >= options.min_samples);
    cores |= uint64_t{core_[i]} << i;
    labels_[i] = kNoise;
  }
  for (uint64_t taken = 0; (cores & ~taken) != 0; ++count_) {
    for (uint64_t reached = uint64_t{1} << std::countr_zero(cores & ~taken); reached != 0;) {
      taken |= reached;
      uint64_t next = 0;
      ForEachBit(reached, [&](int point) {
        labels_[point] = static_cast<int32_t>(count_);
        next |= neighbors[point] & -uint64_t{core_[point]};
      });
      reached = next & ~taken;
    }
  }
}

void ClusterFinder::FindAmongMany(std::span<const Vec2> points, const ClusterOptions& options) {
  const size_t count = points.size();
  const cluster::Method& method = SortPoints(points, options.eps, sorted_);
  const cluster::Job job{sorted_, options.eps * options.eps, options.min_samples};
  ForEachChunk(count, [&](size_t begin, size_t end) { method.mark_cores(job, begin, end); });
  ForEachChunk(count, [&](size_t begin, size_t end) { method.link_cores(job, begin, end); });
  NumberClusters();
  ForEachChunk(count, [&](size_t begin, size_t end) {
    method.label_borders(job, begin, end, labels_.data());
    if (!options.summarize) return;
    const uint32_t* const order = sorted_.index.order().data();
    for (size_t place = begin; place < end; ++place)
      core_[options.min_samples == 1 ? place : order[place]] = sorted_.core[place];
  });
}

// A cluster's number is how many clusters have an earlier first point, which is the root.
void ClusterFinder::NumberClusters() {
  const size_t count = sorted_.points.size();
  const uint32_t* const order = sorted_.index.order().data();
  const uint8_t* const core = sorted_.core.data();
  const cluster::Forest forest(sorted_);
  first_points_.resize(ChunkCount(count, 64));
  firsts_before_.resize(first_points_.size());
  std::ranges::fill(first_points_, 0);
  ForEachChunk(count, [&](size_t begin, size_t end) {
    std::array<uint32_t, kChunk> firsts;
    size_t found = 0;
    for (auto place = static_cast<uint32_t>(begin); place < end; ++place) {
      forest.Shorten(place);
      firsts[found] = order[place];
      found += core[place] & static_cast<uint8_t>(forest.ParentOf(place) == place);
    }
    for (const uint32_t point : std::span(firsts.data(), found)) {
      std::atomic_ref(first_points_[point / 64])
          .fetch_or(uint64_t{1} << point % 64, std::memory_order_relaxed);
    }
  });
  for (size_t word = 0; word < first_points_.size(); ++word) {
    firsts_before_[word] = static_cast<uint32_t>(count_);
    count_ += CountBits(first_points_[word]);
  }
  ForEachChunk(count, [&](size_t begin, size_t end) {
    for (auto place = static_cast<uint32_t>(begin); place < end; ++place) {
      const uint32_t first = order[forest.RootOf(place)];
      const uint64_t earlier = first_points_[first / 64] & ((uint64_t{1} << first % 64) - 1);
      const auto label = static_cast<int32_t>(firsts_before_[first / 64] + CountBits(earlier));
      sorted_.labels[place] = label | (core[place] - 1);
    }
  });
}

void ClusterFinder::Summarize(std::span<const Vec2> points) {
  // One more entry, in front, takes the noise.
  sizes_.resize(count_ + 1);
  centers_.resize(count_ + 1);
  std::ranges::fill(sizes_, 0);
  std::ranges::fill(centers_, Vec2{});
  for (size_t i = 0; i < points.size(); ++i) {
    ++sizes_[labels_[i] + 1];
    centers_[labels_[i] + 1] += points[i];
  }
  for (size_t label = 0; label < count_; ++label) {
    sizes_[label] = sizes_[label + 1];
    centers_[label] = centers_[label + 1] / sizes_[label];
  }
  sizes_.pop_back();
  centers_.pop_back();
}

}  // namespace agmen
