#pragma once

#include <array>
#include <cstdint>

#include "agmen/battle/battle.h"
#include "agmen/battle/unit_control.h"
#include "agmen/core/buffer.h"
#include "agmen/space/cell_index.h"

namespace agmen::battle {

/// Every living unit's nearest units of each team, and each team's presence where it stands, both
/// within the influence radius. Columns are indexed by place, an order of this class's choosing.
struct Surroundings {
  struct Member {
    int32_t team;
    int32_t slot;
  };

  void Survey(const Battle& battle);

  Buffer<Member> members;
  Buffer<float> xs;  ///< From the middle of the map, along the world's axes.
  Buffer<float> ys;
  PerTeam<std::array<Buffer<int32_t>, kNeighbors>> nearest;  ///< Places, or kNoUnit.
  PerTeam<Buffer<float>> presence;                           ///< The unit itself left out.

 private:
  void Sort(double radius);

  Buffer<Vec2> points_;
  Buffer<Member> unsorted_;
  CellIndex index_;
};

}  // namespace agmen::battle
