#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agmen/space/terrain.h"

namespace agmen {

/// A terrain's wall segments, indexed for the questions that moving discs ask. Immutable, so any
/// thread may use it. Points given to it are taken to be on walkable ground.
class Walls {
 public:
  struct Hit {
    Vec2 point;
    Vec2 normal;  ///< Unit length, facing the walkable side.
  };

  /// Queries of any size are answered; those within `reach` of a point read a single list.
  Walls(const Terrain& terrain, double reach);

  /// Whether a disc touches no wall.
  bool IsClear(Vec2 center, double radius) const;
  /// Whether a disc can travel the straight line. With radius 0, whether `to` is in sight.
  bool IsLineClear(Vec2 from, Vec2 to, double radius) const;
  /// The first wall on the straight line.
  std::optional<Hit> Raycast(Vec2 from, Vec2 to) const;

  /// Where a disc ends up after trying to move by `step`, sliding along the walls that it meets.
  /// Its centre never reaches a wall, and a disc that starts overlapping one is eased out.
  Vec2 Move(Vec2 from, Vec2 step, double radius) const;
  /// Move for each of `positions`, in place and in parallel.
  void MoveAll(std::span<Vec2> positions, std::span<const Vec2f> steps, double radius) const;
};

}  // namespace agmen
