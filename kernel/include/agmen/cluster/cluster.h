#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"
#include "agmen/space/cell_index.h"

namespace agmen {

inline constexpr int32_t kNoise = -1;

struct ClusterOptions {
  double eps = 1;  ///< Points at most this far apart are neighbours.
  /// A core point has this many neighbours, itself included. 1 gives connected components.
  int64_t min_samples = 1;
  bool summarize = true;  ///< Whether to fill core(), sizes() and centers().
};

/// DBSCAN. Clusters are numbered in the order of their first core points, and a point on the
/// border of several joins the lowest. A finder that is kept stops allocating.
class ClusterFinder {
 public:
  void Find(std::span<const Vec2> points, const ClusterOptions& options);

  size_t count() const { return count_; }
  /// For each point, its cluster or kNoise.
  std::span<const int32_t> labels() const { return labels_; }
  /// For each point, 1 if it is a core point.
  std::span<const uint8_t> core() const { return core_; }
  /// For each cluster, how many points it has and their mean.
  std::span<const int32_t> sizes() const { return sizes_; }
  std::span<const Vec2> centers() const { return centers_; }

  /// Hands over labels() or core() without a copy.
  Buffer<int32_t> TakeLabels() { return std::move(labels_); }
  Buffer<uint8_t> TakeCore() { return std::move(core_); }

  /// Consecutive sorted places, and as many others that may be their neighbours.
  struct Block {
    uint32_t own;
    uint32_t other;
    uint8_t own_count;
    uint8_t other_count;
    bool far;  ///< Too far from the origin for rounded coordinates.
  };

  /// A sorted place and a core point's, which are neighbours or in neighbouring chains.
  struct Link {
    uint32_t own;
    uint32_t other;
  };

  /// What one task keeps from step to step.
  struct alignas(64) Chunk {
    Buffer<Block> blocks;
    Buffer<int32_t> neighbors;  ///< A vector per block: for each own place, a bit for each other.
    Buffer<Link> joins;         ///< From core points.
    Buffer<Link> borders;       ///< From the rest.
    size_t join_count = 0;
    size_t border_count = 0;
    uint32_t sets_end = 0;  ///< Its sets are numbered from one past its first place.
  };

  /// The working columns. Core points start in sets, which are then joined into clusters.
  struct Sorted {
    CellIndex index;
    std::vector<Chunk> chunks;

    Buffer<Vec2> points;
    Buffer<int32_t> x, y;      ///< Rounded, and wrapping round.
    Buffer<uint64_t> core;     ///< A bit for each place.
    Buffer<uint64_t> chained;  ///< Set for a core point that neighbours a core point just before.
    Buffer<uint32_t> set_of;   ///< 0 for a point that is not a core point.

    Buffer<uint32_t> parents;  ///< By set.
    Buffer<uint32_t> firsts;   ///< The earliest input point of each.
    Buffer<int32_t> labels;
  };

 private:
  void FindAmongFew(std::span<const Vec2> points, const ClusterOptions& options);
  void FindAmongMany(std::span<const Vec2> points, const ClusterOptions& options);
  void NumberClusters(size_t chunk_size);
  void Summarize(std::span<const Vec2> points);

  size_t count_ = 0;
  Buffer<int32_t> labels_;
  Buffer<uint8_t> core_;
  Buffer<int32_t> sizes_;
  Buffer<Vec2> centers_;

  Sorted sorted_;
  Buffer<uint64_t> first_points_;  // A bit for each input point that is the first of its cluster.
  Buffer<uint32_t> firsts_before_;
};

}  // namespace agmen
