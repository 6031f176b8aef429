#pragma once

#include <cstdint>
#include <span>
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

  /// Which of eight consecutive places are neighbours of which of another eight.
  struct Block {
    uint32_t own;
    uint32_t other;
    uint64_t bits;  ///< Bit 8i + j stands for own + i and other + j.
  };

  /// The working columns, by sorted place.
  struct Sorted {
    CellIndex index;
    Buffer<Vec2> points;
    Buffer<uint8_t> core;
    Buffer<uint32_t> parents;
    Buffer<uint8_t> chained;  ///< 1 where a core point is a neighbour of a core point just before.
    Buffer<int32_t> labels;
    std::vector<Buffer<Block>> blocks;  ///< By chunk of places.
  };

 private:
  void FindAmongFew(std::span<const Vec2> points, const ClusterOptions& options);
  void FindAmongMany(std::span<const Vec2> points, const ClusterOptions& options);
  void NumberClusters();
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
