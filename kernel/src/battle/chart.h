#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "agmen/battle/model.h"
#include "agmen/navigation/detour.h"
#include "agmen/navigation/navigator.h"
#include "agmen/space/walls.h"

namespace agmen::battle {

/// The clearance of routes round obstacles, in map cells.
inline constexpr double kRouteClearance = 0.4;

/// The map as one team sees it, in map cells, with a flow field to every place for every type.
struct Chart {
  enum class Half : uint8_t { kOwn, kEnemy, kNobodys };

  /// What differs between the teams' views. On a symmetric map only crossing_ids does.
  struct Outline {
    Outline(const Scenario& scenario, int team);

    GridFrame frame;
    std::vector<Ground> ground;
    std::vector<Half> halves;
    std::vector<Vec2> places;
    std::vector<Vec2> crossings;
    std::vector<int32_t> crossing_ids;  ///< The scenario's number for each of `crossings`.
  };

  /// The costly part, which equal outlines share.
  struct Ways {
    Ways(const Scenario& scenario, const Outline& outline);

    /// For a point in `cell`.
    bool InSight(int32_t cell, Vec2 from, Vec2 to) const {
      const double span = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
      return span < clearance[cell] || walls.IsLineClear(from, to, 0);
    }

    std::shared_ptr<const Terrain> terrain;
    Walls walls;
    /// By cell: no wall is nearer than this to any point in it.
    std::vector<uint8_t> clearance;
    std::vector<uint8_t> near_healing;  ///< By cell: whether a healing point may reach into it.
    Navigator navigator;
    PerType<GridGraph> graphs;
    std::vector<PerType<StepField>> fields;  ///< By place.
  };

  /// The nearest cell, for a point outside.
  int32_t CellAt(Vec2 point) const {
    const GridFrame& frame = outline.frame;
    return std::clamp(static_cast<int32_t>(point.y), 0, frame.height - 1) * frame.width +
           std::clamp(static_cast<int32_t>(point.x), 0, frame.width - 1);
  }
  /// Whether a unit could walk from the bases to this point.
  bool Reachable(Vec2 point) const {
    const int32_t cell = outline.frame.CellAt(point);
    return cell >= 0 && ways->fields[kOwnBase][0].distance[cell] != kBlocked;
  }

  Outline outline;
  std::shared_ptr<const Ways> ways;
};

}  // namespace agmen::battle
