#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "agmen/navigation/navigator.h"
#include "agmen/space/terrain.h"
#include "agmen/space/walls.h"

namespace agmen::crowd {

/// One version of a location's terrain, with all that a crowd derives from it.
struct Ground {
  Ground(std::shared_ptr<const Terrain> version, double body_radius);

  /// The middle of the walkable cell nearest to a point, if there is any.
  std::optional<Vec2> NearestWalkable(Vec2 point) const;

  std::shared_ptr<const Terrain> terrain;
  Walls walls;
  Navigator navigator;
  bool any_walkable;
  bool even_cost;  ///< Then a clear straight line is the best route.
  double walkable_area;

 private:
  mutable std::once_flag rings_found_;
  mutable std::vector<uint16_t> rings_to_open_;
};

}  // namespace agmen::crowd
