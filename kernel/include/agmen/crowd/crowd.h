#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "agmen/core/simulation.h"
#include "agmen/crowd/settings.h"
#include "agmen/navigation/navigator.h"
#include "agmen/space/terrain.h"
#include "agmen/space/walls.h"

namespace agmen {

namespace crowd {
struct State;
}

namespace steering {
class Blend;
}

/// Ids count up from 0 in the order of adding and are never used again.
using AgentId = int64_t;

/// Each span but `positions` is empty for the default, or has one value per agent.
struct NewAgents {
  std::span<const Vec2> positions;
  std::span<const Vec2> goals{};
  std::span<const float> radii{};
  std::span<const float> max_speeds{};
  std::span<const int64_t> locations{};    ///< Crowd::kNowhere adds an inactive agent.
  std::span<const float> arrival_radii{};  ///< By default, the agent's own radius.
};

/// A polygon in one location.
struct Area {
  std::vector<Vec2> outline;
  int32_t location = 0;

  void Transfer(Archive& archive) { archive(outline, location); }
};

/// Adds agents at free spots in an area. Those for whom there is no room come as soon as there is.
struct AgentSource {
  Area area;
  Vec2 goal;
  double rate;  ///< Agents per second.
  int64_t count = std::numeric_limits<int64_t>::max();
  float radius;
  float max_speed;

  void Transfer(Archive& archive) { archive(area, goal, rate, count, radius, max_speed); }
};

struct Departure {
  AgentId id;
  int64_t exit;
  double time;
  Vec2 position{};  ///< Where it was then. It is not stored, so it is zero after loading.

  void Transfer(Archive& archive) { archive(id, exit, time); }
};

/// Discs that walk to their goals, avoiding each other and the walls. A call that refuses its
/// arguments changes nothing.
class Crowd final : public Simulation {
 public:
  /// The location of an inactive agent, which neither moves nor is in anyone's way.
  static constexpr int32_t kNowhere = -1;
  static constexpr size_t kMaxAgents = 100'000'000;

  /// One separate plane per terrain; a null one is open and unbounded.
  Crowd(std::vector<std::shared_ptr<SharedTerrain>> locations, const CrowdSettings& settings);
  static Crowd FromSnapshot(std::string_view snapshot);
  Crowd(Crowd&& other) noexcept;
  Crowd& operator=(Crowd&& other) noexcept;
  ~Crowd() override;

  // In batches, with one value per id.

  std::vector<AgentId> Add(const NewAgents& agents);
  void Remove(std::span<const AgentId> ids);
  /// Plans at once. An agent whose goal is cut off from it is stranded until an edit opens a way.
  void SetGoals(std::span<const AgentId> ids, std::span<const Vec2> goals,
                std::span<const float> arrival_radii = {});
  /// They keep these, in place of a goal, until told otherwise.
  void SetPreferredVelocities(std::span<const AgentId> ids, std::span<const Vec2> velocities);
  /// Makes them a group that follows `blend`. Each leaves it when given anything else to do.
  void Steer(std::span<const AgentId> ids, const steering::Blend& blend);
  void SetVelocities(std::span<const AgentId> ids, std::span<const Vec2> velocities);
  void SetMaxSpeeds(std::span<const AgentId> ids, std::span<const float> speeds);
  /// They keep their goals, unless `locations` is given and changes theirs.
  void SetPositions(std::span<const AgentId> ids, std::span<const Vec2> positions,
                    std::span<const int64_t> locations = {});
  void HaltAll(std::span<const AgentId> ids);

  /// Agents that end a tick in an exit are removed. Returns its number.
  int64_t AddExit(Area area);
  void AddSource(AgentSource source);
  std::span<const Departure> departures() const;

  /// One tick, for a simulation that contains this crowd, keeps the profile and calls SyncTerrain.
  void Advance(Profile& profile);
  /// Takes in edits of the terrains. Ticks and batch calls begin with this.
  void SyncTerrain();
  /// The agents that reached their goals in the last tick, in id order. They have halted.
  std::span<const AgentId> arrivals() const;
  /// Those found in the last tick to be cut off from their goals, in id order. They have halted.
  std::span<const AgentId> stranded() const;
  /// Route requests served so far, by ticks waited; the last entry counts that many or more.
  std::span<const uint64_t> route_waits() const;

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
  /// A fixed agent does not move at all.
  void SetFixed(AgentId id, bool fixed);
  /// A ghost walks straight to its goal through walls and others. A change halts the agent.
  void SetGhost(AgentId id, bool ghost);

  Vec2 Position(AgentId id) const;
  Vec2f Velocity(AgentId id) const;
  float Heading(AgentId id) const;
  float Radius(AgentId id) const;
  int32_t Location(AgentId id) const;
  bool WaitingForRoute(AgentId id) const;
  /// Agents within `distance` of a point. Only between Advance and the next Add or Remove.
  int CountNear(int32_t location, Vec2 point, double distance) const;

  // Whole columns, in id order.

  size_t size() const;
  std::vector<AgentId> Ids() const;
  std::vector<Vec2> Positions() const;
  std::vector<Vec2f> Velocities() const;
  std::vector<Vec2> Goals() const;  ///< NaN for an agent without one.
  std::vector<float> Headings() const;
  std::vector<float> Radii() const;
  std::vector<float> MaxSpeeds() const;
  std::vector<int32_t> Locations() const;
  std::vector<uint8_t> ArrivedFlags() const;
  std::vector<uint8_t> StrandedFlags() const;

  /// What the crowd knows of a location that has a terrain; unchanged until the next SyncTerrain.
  const Terrain& terrain(int32_t location) const;
  const Walls& walls(int32_t location) const;
  const Navigator& navigator(int32_t location) const;
  const std::vector<std::shared_ptr<SharedTerrain>>& locations() const;
  const CrowdSettings& settings() const;
  float default_radius() const { return settings().model.radius; }

 private:
  void BeforeTick() override;
  void Tick() override;
  void RunPhases(Profile& profile);
  void TransferState(Archive& archive) override;
  std::string_view kind() const override { return "crowd"; }

  std::unique_ptr<crowd::State> state_;
};

}  // namespace agmen
