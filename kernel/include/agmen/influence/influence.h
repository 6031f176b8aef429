#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"
#include "agmen/space/terrain.h"

namespace agmen {

inline constexpr double kMaxInfluenceRadius = 1e9;  ///< Cells.

/// A source's weight at distance d (world units) up to its radius r. Beyond r it is zero.
enum class Falloff : uint8_t {
  kLinear,    ///< 1 - d / r
  kInverse,   ///< 1 / (1 + d)
  kGaussian,  ///< exp(-d² / 2σ²) with σ = r / 3
  kConstant,  ///< 1
};

/// How strength times weight is merged into a cell, starting from zero.
enum class Combine : uint8_t { kSum, kMax };

struct InfluenceSources {
  std::span<const Vec2> positions;     ///< They may lie outside the grid.
  std::span<const float> strengths{};  ///< One for all, or one each; none means 1.
  std::span<const double> radii{};     ///< One each; none means InfluenceOptions::radius.
};

struct InfluenceOptions {
  double radius = 16;  ///< World units.
  Falloff falloff = Falloff::kLinear;
  Combine combine = Combine::kSum;
  bool snap = true;  ///< Moves each source to the centre of its cell.
  float keep = 0;    ///< The share of the grid's old values, from 0 to 1, merged with the new.
};

/// Computes influence grids. It holds only scratch and the last table of weights, so one that is
/// kept stops allocating, and is fastest when the radius and falloff stay the same.
class InfluenceMapper {
 public:
  /// Writes `grid`, which has frame.cell_count() cells in rows. Bad input leaves it as it was.
  void Compute(const InfluenceSources& sources, const GridFrame& frame,
               const InfluenceOptions& options, std::span<float> grid);

  /// A source in the cell that holds it.
  struct Source {
    int32_t x;
    int32_t y;
    float strength;
    uint32_t index;
  };

  /// The weights round a snapped source.
  struct Table {
    double radius = -1;  ///< Cells.
    double cell_size = 0;
    Falloff falloff{};
    int32_t reach = 0;  ///< The farthest cell with any weight.
    size_t stride = 0;
    Buffer<float> weights;
    Buffer<Vec2f> turns;    ///< For Fourier transforms: the roots of unity,
    Buffer<float> filters;  ///< and the weights by frequency and dx; empty until needed.

    /// The weights `dy` >= 0 rows away, indexed by dx, with zeros for kMaxLanes past the reach.
    const float* Row(int32_t dy) const { return &weights[dy * stride + stride / 2]; }
  };

 private:
  Table table_;
  Buffer<Source> sources_;
  Buffer<uint16_t> group_starts_;
  Buffer<float> bins_;
};

}  // namespace agmen
