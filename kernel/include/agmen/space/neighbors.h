#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"

namespace agmen {

inline constexpr int64_t kMaxNeighborResults = 1'000'000'000;

/// The neighbours of query i are indices[offsets[i]] up to indices[offsets[i + 1]], in rising
/// order.
struct NeighborLists {
  Buffer<int64_t> offsets;
  Buffer<int32_t> indices;
};

/// k entries for each query, nearest first and then by index. Missing ones are -1 at infinity.
struct NearestNeighbors {
  Buffer<double> distances;
  Buffer<int32_t> indices;
};

/// Exact radius and k-nearest queries on a copy of some points. Each call indexes the points to
/// suit its radius, unless the last call's index will do.
class NeighborSearch {
 public:
  /// Where to look from. None means from each of the points, which is then not its own neighbour.
  using Queries = std::optional<std::span<const Vec2>>;

  explicit NeighborSearch(std::span<const Vec2> points);
  NeighborSearch(NeighborSearch&& other) noexcept;
  NeighborSearch& operator=(NeighborSearch&& other) noexcept;
  ~NeighborSearch();

  std::span<const Vec2> points() const;

  /// How many points are at most `radius` from each query.
  Buffer<int32_t> Count(Queries queries, double radius);
  NeighborLists Within(Queries queries, double radius);
  /// Every two points at most `radius` apart, as (lower index, higher index), in rising order.
  Buffer<BasicVec2<int32_t>> Pairs(double radius);
  /// `max_distance` may be infinite.
  NearestNeighbors Nearest(Queries queries, int64_t k, double max_distance);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace agmen
