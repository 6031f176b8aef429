#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"

namespace agmen {

/// Points arranged for one question at a time, at any distance: a plain vector scan for a few, and
/// a tree of boxes along a Hilbert curve for many. It works in float32, so coordinates should be
/// local. Any number of threads may ask at once.
class Proximity {
 public:
  static constexpr float kAnywhere = std::numeric_limits<float>::max();

  /// A choice among so many is good enough, and keeps a pile from taking quadratic time.
  static constexpr uint32_t kEnoughToChooseFrom = 256;

  struct Search {
    Vec2f from;
    float squared_range = kAnywhere;  ///< Inclusive.
    Vec2f fence{};                    ///< Only points in this disc count.
    float squared_fence_radius = kAnywhere;
    int32_t except = -1;             ///< An id that does not count.
    uint32_t enough = ~uint32_t{0};  ///< Collect may stop at this many. It looks nearby first.
  };

  struct Found {
    int32_t id;  ///< -1 for none.
    float squared_distance;
    uint32_t place;
  };

  /// The boxes round one level's leaves or branches, padded with empty ones to whole branches.
  struct Boxes {
    Buffer<float> low_x;
    Buffer<float> low_y;
    Buffer<float> high_x;
    Buffer<float> high_y;
  };

  /// What the vector code reads.
  struct Layout {
    Buffer<float> xs;  ///< Padded with infinity to whole leaves.
    Buffer<float> ys;
    Buffer<int32_t> ids;
    uint32_t count = 0;
    size_t depth = 0;           ///< How many levels are in use; 0 without a tree.
    std::vector<Boxes> levels;  ///< The leaves' first.
  };

  /// Chosen for the SIMD target at each Build, since one query is too short to pay for dispatch.
  struct Queries {
    float (*nearest)(const Layout&, const Search&);
    void (*collect)(const Layout&, const Search&, std::vector<Found>&);
    void (*fit)(Layout&, size_t level, size_t box);
  };

  /// Points are finite and ids are not negative.
  void Build(std::span<const Vec2> points, std::span<const int32_t> ids);

  /// kAnywhere if no point fits the search.
  float NearestSquaredDistance(const Search& search) const {
    return queries_->nearest(layout_, search);
  }
  /// Replaces `found` with the points that fit, in an order that depends on the points alone.
  void Collect(const Search& search, std::vector<Found>& found) const {
    queries_->collect(layout_, search, found);
  }
  /// Ties go to the lower id, among kEnoughToChooseFrom or more.
  Found Nearest(Search search) const;
  void Remove(const Found& found);

 private:
  void BuildTree(std::span<const Vec2> points, std::span<const int32_t> ids);

  Layout layout_;

  const Queries* queries_ = nullptr;
};

}  // namespace agmen
