#pragma once

#include <span>
#include <vector>

#include "agmen/core/buffer.h"
#include "agmen/crowd/crowd.h"
#include "agmen/steering/steerer.h"

namespace agmen::crowd {

struct State;

/// Groups of agents whose wishes come from blends of steering behaviours. An agent leaves its group
/// when it is removed or given anything else to do.
class SteeredGroups {
 public:
  void Add(State& state, steering::Blend blend, std::span<const AgentId> members);
  bool empty() const { return groups_.empty(); }

  /// Before the agents move.
  void Steer(State& state, int64_t tick);
  /// After they have moved, since that turns everyone the way they go.
  void Turn(State& state) const;

  void Transfer(Archive& archive) { archive(groups_, groups_made_); }

 private:
  struct Group {
    uint32_t number;
    steering::Blend blend;
    std::vector<AgentId> members;
    std::vector<steering::MemberState> states;
    // Of this tick.
    std::vector<uint32_t> places;
    std::vector<steering::Motion> motions;

    void Transfer(Archive& archive);
  };

  void Locate(const State& state, Group& group) const;
  void Survey(const State& state);

  std::vector<Group> groups_;
  uint32_t groups_made_ = 0;

  steering::Steerer steerer_;
  Buffer<Vec2f> velocities_;
  Buffer<float> headings_;
  Buffer<float> max_speeds_;
  Buffer<AgentId> ids_;
  Buffer<uint8_t> steered_;
  std::vector<const Walls*> walls_;
};

}  // namespace agmen::crowd
