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

    /// Whether a rectangle is on the map and touches no blocked cell.
    bool IsOpen(Vec2 low, Vec2 high) const {
      const GridFrame& frame = terrain->frame();
      if (!(std::min(low.x, low.y) >= 0 && high.x < frame.width && high.y < frame.height))
        return false;
      const size_t stride = frame.width + 1;
      const int32_t* above = &blocked_before[static_cast<int32_t>(low.y) * stride];
      const int32_t* below = &blocked_before[(static_cast<int32_t>(high.y) + 1) * stride];
      const auto left = static_cast<int32_t>(low.x);
      const auto right = static_cast<int32_t>(high.x) + 1;
      return below[right] - below[left] == above[right] - above[left];
    }
    bool InSight(Vec2 from, Vec2 to) const {
      return IsOpen({std::min(from.x, to.x), std::min(from.y, to.y)},
                    {std::max(from.x, to.x), std::max(from.y, to.y)}) ||
             walls.IsLineClear(from, to, 0);
    }

    std::shared_ptr<const Terrain> terrain;
    Walls walls;
    /// By cell: no wall is nearer than this to any point in it.
    std::vector<uint8_t> clearance;
    /// By cell corner: how many blocked cells are above and to the left of it.
    std::vector<int32_t> blocked_before;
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
