#pragma once

#include <vector>

#include "agmen/crowd/crowd.h"
#include "crowd/agents.h"
#include "crowd/doorways.h"
#include "crowd/mover.h"
#include "crowd/roster.h"
#include "crowd/steered_groups.h"
#include "crowd/wayfinder.h"

namespace agmen::crowd {

struct State {
  CrowdSettings settings;
  Census census;
  Agents agents;
  Roster roster{agents};
  Wayfinder wayfinder{agents, roster, settings};
  SteeredGroups steered;
  Doorways doorways;
  std::vector<uint32_t> newly_stranded;  ///< Ranks, not yet reported by a tick.
  std::vector<AgentId> arrivals;
  std::vector<AgentId> stranded;
  Mover mover;

  uint32_t PlaceOf(AgentId id) const { return roster.PlaceOf(roster.RankOf(id)); }

  // These take arguments that were checked.

  /// Returns the new agent's rank.
  uint32_t Enrol(int32_t location, Vec2 position, float radius, float max_speed);
  void Halt(uint32_t place);
  void Dismiss(uint32_t rank);
  /// Closes the gaps that dismissed agents left, once there are enough. Ranks and places change.
  void Tidy();
  void CountSizes();

  void Transfer(Archive& archive);
};

}  // namespace agmen::crowd
