#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "agmen/core/simulation.h"
#include "agmen/navigation/navigator.h"
#include "agmen/space/terrain.h"
#include "agmen/space/walls.h"

namespace agmen {

/// Ids count up from 0 in the order of adding and are never used again.
using AgentId = int64_t;

enum class Avoidance : uint8_t { kPedestrian, kOrca };

struct CrowdSettings {
  Avoidance avoidance = Avoidance::kPedestrian;
  double dt = 1.0 / 60;
  uint64_t seed = 0;
};

/// Each span but `positions` is empty for the default, or has one value per agent.
struct NewAgents {
  std::span<const Vec2> positions;
  std::span<const Vec2> goals{};
  std::span<const float> radii{};
  std::span<const float> max_speeds{};
  std::span<const int64_t> locations{};  ///< kNowhere adds an inactive agent.
};

/// Discs that walk to their goals, avoiding each other and the walls.
class Crowd final : public Simulation {
 public:
  /// The location of an inactive agent, which neither moves nor is in anyone's way.
  static constexpr int32_t kNowhere = -1;

  /// One separate plane per terrain; a null one is open and unbounded.
  Crowd(std::vector<std::shared_ptr<SharedTerrain>> locations, const CrowdSettings& settings);
  static Crowd FromSnapshot(std::string_view snapshot);

  std::vector<AgentId> Add(const NewAgents& agents);
  void Remove(std::span<const AgentId> ids);

  /// One tick, for a simulation that contains this crowd and keeps the profile.
  void Advance(Profile& profile);
  /// The agents that reached their goals in the last tick, in id order.
  std::span<const AgentId> arrivals() const;
  /// Those whose goal an edit of the terrain cut off in the last tick. They have halted.
  std::span<const AgentId> stranded() const;

  // One agent at a time, each in constant time. Reads are safe from parallel loops.

  /// Returns false, changing nothing, if no route exists. The route itself is planned within a
  /// budget of work per tick, oldest request first; until then the agent keeps its old one or
  /// stands.
  bool SetGoal(AgentId id, Vec2 goal, float arrival_radius);
  /// Drops the goal. The agent stands, but steps aside for others.
  void Halt(AgentId id);
  /// Moves it at once and halts it.
  void Place(AgentId id, int32_t location, Vec2 position);
  void SetMaxSpeed(AgentId id, float speed);
  /// Radians. Walking turns the heading towards the velocity.
  void SetHeading(AgentId id, float heading);
  /// A fixed agent does not step aside.
  void SetFixed(AgentId id, bool fixed);
  /// A ghost walks straight to its goal through walls and others.
  void SetGhost(AgentId id, bool ghost);

  Vec2 Position(AgentId id) const;
  Vec2f Velocity(AgentId id) const;
  float Heading(AgentId id) const;
  float Radius(AgentId id) const;
  int32_t Location(AgentId id) const;
  bool WaitingForRoute(AgentId id) const;

  // Whole columns, in id order.
  size_t size() const;
  std::vector<AgentId> Ids() const;
  std::vector<Vec2> Positions() const;
  std::vector<Vec2f> Velocities() const;
  std::vector<float> Headings() const;
  std::vector<int32_t> Locations() const;

  /// What the crowd knows of a location that has a terrain, as of its latest edit.
  const Terrain& terrain(int32_t location);
  const Walls& walls(int32_t location);
  const Navigator& navigator(int32_t location);
  const std::vector<std::shared_ptr<SharedTerrain>>& locations() const;
  /// The avoidance model's own body radius.
  float default_radius() const;

 private:
  void Tick() override;
  void TransferState(Archive& archive) override;
  std::string_view kind() const override { return "crowd"; }
};

}  // namespace agmen
