#include "agmen/cluster/cluster.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"
#include "cluster/blocks.h"
#include "cluster/forest.h"
#include "cluster/methods.h"
#include "core/count_bits.h"
#include "space/finite.h"

namespace agmen {
namespace {

// Links between chunks cost more than links within one, so chunks are as large as sharing the work
// out and the cache allow.
size_t ChunkSize(size_t count) {
  constexpr size_t kLeast = 2048;
  constexpr size_t kMost = 16384;
  const size_t threads = ThreadCount();
  const size_t chunks = threads * std::max<size_t>(ChunkCount(count, threads * kMost), 4);
  return std::max(64 * ChunkCount(count, 64 * chunks), kLeast);
}

CellShape ShapeFor(const cluster::Method& method, double eps) {
  return {method.strip_height * eps, method.cell_width * eps};
}

// Whether points have so many neighbours that testing every pair is the slower way. Samples are
// evenly spaced in the index, so no pile larger than their spacing is missed.
bool IsCrowded(const CellIndex& index, int64_t min_samples) {
  // Points in a sample's own row and within reach. Pairs are half the work when nothing is counted,
  // and cliques pay only once a cell alone makes its points core points. Pairs take memory too.
  const size_t crowd = min_samples == 1 ? 140 : 3 * std::clamp<int64_t>(min_samples, 30, 200);
  constexpr size_t kWidestSpacing = 2048;
  const size_t spacing = std::clamp<size_t>(index.placed() / 16, 1, kWidestSpacing);
  std::atomic<size_t> near = 0;
  ParallelFor(index.placed(), 64 * kWidestSpacing, [&](size_t begin, size_t end) {
    size_t in_part = 0;
    for (size_t place = begin + spacing / 2; place < end; place += spacing) {
      const CellIndex::Strip& strip = index.strips()[index.StripAt(place)];
      const int64_t column = index.columns()[place];
      in_part += index.FirstPlaceFrom(strip, column + cluster::kPairReach + 1) -
                 index.FirstPlaceFrom(strip, column - cluster::kPairReach);
    }
    near += in_part;
  });
  return near * spacing > crowd * index.placed();
}

// Very far from the origin, rounding could stretch a cell beyond eps.
bool CellsAreExact(const CellIndex& index) {
  constexpr int64_t kFar = int64_t{1} << 44;
  return std::ranges::all_of(index.strips(), [&](const CellIndex::Strip& strip) {
    return std::max({std::abs(strip.row), -index.columns()[strip.begin],
                     index.columns()[strip.end - 1]}) < kFar;
  });
}

const cluster::Method& SortPoints(std::span<const Vec2> points, const ClusterOptions& options,
                                  ClusterFinder::Sorted& sorted) {
  sorted.index.Build(points, ShapeFor(cluster::kByPairs, options.eps));
  const bool crowded = IsCrowded(sorted.index, options.min_samples);
  if (crowded) {
    sorted.index.Build(points, ShapeFor(cluster::kByCliques, options.eps));
    Require(CellsAreExact(sorted.index),
            "positions this crowded must be within 1e13 times eps of the origin");
  }
  return crowded ? cluster::kByCliques : cluster::kByPairs;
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
  core_.resize(points.size() <= cluster::kFewPoints || options.summarize ? points.size() : 0);
  points.size() <= cluster::kFewPoints ? FindAmongFew(points, options)
                                       : FindAmongMany(points, options);
  options.summarize ? Summarize(points) : core_.clear();
}

void ClusterFinder::FindAmongFew(std::span<const Vec2> points, const ClusterOptions& options) {
  std::array<uint64_t, cluster::kFewPoints> neighbors;
  cluster::FindNeighborBits(points, points, options.eps * options.eps, neighbors.data());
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
  const cluster::Method& method = SortPoints(points, options, sorted_);
  const cluster::Job job{points, sorted_, options.eps, options.min_samples, ChunkSize(count)};
  sorted_.chunks.resize(std::max(sorted_.chunks.size(), ChunkCount(count, job.chunk_size)));
  sorted_.set_of.resize(count);
  sorted_.parents.resize(count + 1);
  sorted_.firsts.resize(count + 1);
  sorted_.labels.resize(count + 1);
  method.join_cores(job);
  NumberClusters(job.chunk_size);
  job.ForEachChunk([&](const cluster::Job& /*job*/, size_t begin, size_t end) {
    method.label_points(job, begin, end, labels_.data());
    if (!options.summarize) return;
    const uint32_t* const order = sorted_.index.order().data();
    const uint32_t* const set_of = sorted_.set_of.data();
    uint8_t* const core = core_.data();
    for (size_t place = begin; place < end; ++place)
      core[options.min_samples == 1 ? place : order[place]] = set_of[place] != 0 ? 1 : 0;
  });
}

// A cluster's number is how many clusters have an earlier first point, which is in the root.
void ClusterFinder::NumberClusters(size_t chunk_size) {
  const size_t count = sorted_.set_of.size();
  const cluster::Forest forest(sorted_);
  const auto for_each_set = [&](size_t chunk, const auto& visit) {
    const uint32_t end = sorted_.chunks[chunk].sets_end;
    for (auto set = static_cast<uint32_t>(chunk * chunk_size + 1); set < end; ++set) visit(set);
  };
  // A few copies of the bits, since threads that share one spend their time passing it about.
  constexpr int kMostCopies = 4;
  const size_t chunks = ChunkCount(count, chunk_size);
  const size_t words = ChunkCount(count, 64);
  const size_t share = ChunkCount(chunks, std::min(ThreadCount(), kMostCopies));
  first_points_.resize(words * ChunkCount(chunks, share));
  ParallelFor(chunks, share, [&](size_t begin, size_t end) {
    uint64_t* const bits = &first_points_[begin / share * words];
    std::fill_n(bits, words, 0);
    for (size_t chunk = begin; chunk < end; ++chunk) {
      for_each_set(chunk, [&](uint32_t set) {
        const uint32_t point = sorted_.firsts[set];
        bits[point / 64] |= uint64_t{forest.ParentOf(set) == set} << point % 64;
      });
    }
  });
  firsts_before_.resize(words);
  for (size_t word = 0; word < words; ++word) {
    for (size_t copy = word + words; copy < first_points_.size(); copy += words)
      first_points_[word] |= first_points_[copy];
    firsts_before_[word] = static_cast<uint32_t>(count_);
    count_ += CountBits(first_points_[word]);
  }
  sorted_.labels[0] = kNoise;
  ParallelTasks(chunks, [&](size_t chunk) {
    for_each_set(chunk, [&](uint32_t set) {
      const uint32_t first = sorted_.firsts[forest.RootOf(set)];
      const uint64_t earlier = first_points_[first / 64] & ((uint64_t{1} << first % 64) - 1);
      sorted_.labels[set] = static_cast<int32_t>(firsts_before_[first / 64] + CountBits(earlier));
    });
  });
}

void ClusterFinder::Summarize(std::span<const Vec2> points) {
  // Parts of the input are summed apart. Their number follows from the input alone, since it
  // decides the rounding. One more entry, in front of each part's, takes the noise.
  const size_t entries = count_ + 1;
  const size_t parts =
      std::bit_floor(std::clamp<size_t>(points.size() / (4 * entries + 16384), 1, 64));
  sizes_.resize(parts * entries);
  centers_.resize(parts * entries);
  ParallelTasks(parts, [&](size_t part) {
    int32_t* const sizes = &sizes_[part * entries];
    Vec2* const sums = &centers_[part * entries];
    std::fill_n(sizes, entries, 0);
    std::fill_n(sums, entries, Vec2{});
    const int32_t* const labels = labels_.data();
    for (size_t i = part * points.size() / parts, end = (part + 1) * points.size() / parts; i < end;
         ++i) {
      ++sizes[labels[i] + 1];
      sums[labels[i] + 1] += points[i];
    }
  });
  ParallelFor(count_, 4096, [&](size_t begin, size_t end) {
    for (size_t entry = begin + 1; entry <= end; ++entry) {
      for (size_t other = entry + entries; other < sizes_.size(); other += entries) {
        sizes_[entry] += sizes_[other];
        centers_[entry] += centers_[other];
      }
      centers_[entry] = centers_[entry] / sizes_[entry];
    }
  });
  sizes_.resize(entries);
  centers_.resize(entries);
  sizes_.erase(sizes_.begin());
  centers_.erase(centers_.begin());
}

}  // namespace agmen
