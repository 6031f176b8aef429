// Two ways to the same clusters. Both decide every link by dx² + dy² <= eps² in float64.
#pragma once

#include <cstdint>
#include <span>

#include "agmen/cluster/cluster.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"

namespace agmen::cluster {

struct Job {
  std::span<const Vec2> input;
  ClusterFinder::Sorted& sorted;
  double eps;
  int64_t min_samples;
  size_t chunk_size;  // A multiple of 64 places. No result depends on it.

  double squared_eps() const { return eps * eps; }
  ClusterFinder::Chunk& ChunkAt(size_t begin) const { return sorted.chunks[begin / chunk_size]; }

  template <class Step>
  void ForEachChunk(const Step& step) const {
    ParallelFor(input.size(), chunk_size, [&](size_t begin, size_t end) {
      PollInterrupt();
      step(*this, begin, end);
    });
  }
};

struct Method {
  double strip_height;  // In units of eps.
  double cell_width;
  /// Puts the core points in sets, and joins the sets of each cluster.
  void (*join_cores)(const Job& job);
  /// Gives a core point its set's label, and any other the lowest among its core neighbours.
  void (*label_points)(const Job& job, size_t begin, size_t end, int32_t* input_labels);
};

/// Tests every pair of nearby points, a vector at a time.
extern const Method kByPairs;
inline constexpr int64_t kPairReach = 4;  // Columns.

/// Links cells whose points are all neighbours, so crowding costs nothing extra.
extern const Method kByCliques;

}  // namespace agmen::cluster
