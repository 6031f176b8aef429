// Two ways to the same clusters. Both decide every link by dx² + dy² <= eps² in float64.
#pragma once

#include <cstdint>
#include <span>

#include "agmen/cluster/cluster.h"

namespace agmen::cluster {

inline constexpr size_t kChunk = 2048;  // Places.

struct Job {
  ClusterFinder::Sorted& sorted;
  double squared_eps;
  int64_t min_samples;
};

/// The steps of DBSCAN, each on a range of sorted places and each finished before the next starts.
struct Method {
  double strip_height;  // In units of eps.
  double cell_width;
  /// Also starts the forest.
  void (*mark_cores)(const Job& job, size_t begin, size_t end);
  void (*link_cores)(const Job& job, size_t begin, size_t end);
  /// Gives each other point the lowest label among its core neighbours.
  void (*label_borders)(const Job& job, size_t begin, size_t end, int32_t* input_labels);
};

/// Tests every pair of nearby points, a vector at a time.
extern const Method kByPairs;
inline constexpr int64_t kPairReach = 4;  // Columns.

/// Links cells whose points are all neighbours, so crowding costs nothing extra.
extern const Method kByCliques;

/// In each byte, how many of its bits are set.
constexpr uint64_t CountBitsOfBytes(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
}

inline constexpr size_t kFewPoints = 64;

/// For each of up to kFewPoints points, a bit for each of its neighbours.
void FindNeighborBits(std::span<const Vec2> points, double squared_eps, uint64_t* neighbors);

}  // namespace agmen::cluster
