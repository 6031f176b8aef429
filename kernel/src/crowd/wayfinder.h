#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "agmen/crowd/crowd.h"
#include "crowd/agents.h"
#include "crowd/ground.h"
#include "crowd/roster.h"

namespace agmen::crowd {

/// The part of an agent's way to its goal that is rarely read.
struct Journey {
  Vec2 goal{};
  /// Offsets from the terrain's origin. The goal itself is not among them.
  std::vector<Vec2f> corners;
  uint32_t next_corner = 0;
  /// The disc round the goal that the group sent there with it needs.
  float group_radius = 0;
  uint32_t steered_group = 0;  ///< The last one that it joined.

  void Transfer(Archive& archive) {
    archive(goal, corners, next_corner, group_radius, steered_group);
  }
};

/// Gets agents to their goals in bounded memory: straight where the goal is in sight, along a
/// shared field where many have the same goal, and along a route of their own otherwise.
class Wayfinder {
 public:
  Wayfinder(Agents& agents, const Roster& roster, const CrowdSettings& settings)
      : agents_(agents), roster_(roster), settings_(settings) {}

  void SetLocations(std::vector<std::shared_ptr<SharedTerrain>> locations);
  const std::vector<std::shared_ptr<SharedTerrain>>& locations() const { return locations_; }
  /// Null on an open plane.
  const Ground* ground(int32_t location) const { return grounds_[location].get(); }
  void RequireLocation(int64_t location) const;
  /// Refuses a point in a wall or off the map. A negative layer has neither.
  void RequireWalkable(int32_t layer, Vec2 point, std::string_view name,
                       std::optional<size_t> index = {}) const;
  /// Refuses a radius too large for routes on that terrain.
  void RequireFit(int32_t layer, float radius) const;
  /// Moves an agent that is in a wall to the nearest walkable cell; with none, it becomes inactive.
  void StepOutOfWalls(uint32_t place);
  /// Takes in edits of the terrains. Adds the ranks of those now cut off to `stranded`.
  void SyncTerrain(int64_t tick, std::vector<uint32_t>& stranded);

  std::vector<Journey>& journeys() { return journeys_; }
  const std::vector<Journey>& journeys() const { return journeys_; }
  /// Plans for a batch at once. An agent whose goal is out of reach is marked as stranded. If it is
  /// interrupted, either nobody has a new goal or all have, and some wait in the queue for a route.
  void SendAll(std::span<const uint32_t> ranks, std::span<const Vec2> goals,
               std::span<const float> arrival_radii, int64_t tick);
  /// Sends one, queueing it for a route if it needs one. False if the goal is out of reach.
  bool Send(uint32_t rank, Vec2 goal, float arrival_radius, int64_t tick);
  void RequestRoute(uint32_t rank, int64_t tick);
  /// Plans the oldest requests, until the tick's budget of work is spent.
  void ServeRequests(int64_t tick, std::vector<uint32_t>& stranded);
  std::span<const uint64_t> route_waits() const { return route_waits_; }

  // For the movement tick; each touches only the one agent.

  /// Moves on to the next corner when it is time. False if the agent needs a new route.
  bool Follow(Body& body, Vec2 position, float radius, const Ground& ground, int64_t tick);
  const GoalField& FieldOf(const Body& body) const { return *fields_[body.field].directions; }

  /// After the agents' columns.
  void Transfer(Archive& archive);

 private:
  struct SharedField {
    int32_t location = 0;
    Vec2 goal{};
    float radius = 0;
    std::shared_ptr<const GoalField> directions;

    void Compute(const Ground& on);
    void Transfer(Archive& archive) { archive(location, goal, radius); }
  };
  struct Request {
    AgentId id;
    int64_t tick;

    void Transfer(Archive& archive) { archive(id, tick); }
  };
  struct Group;
  static constexpr size_t kMaxFields = 256;

  void Rebuild(std::span<const int32_t> locations);
  void TransferLocations(Archive& archive);
  void Reconsider(uint32_t place, std::vector<uint32_t>& stranded);
  bool RouteIsClear(uint32_t place) const;

  std::optional<uint16_t> FindField(int32_t location, Vec2 goal, float radius) const;
  std::vector<Group> GroupByGoal(std::span<const uint32_t> ranks, std::span<const Vec2> goals,
                                 std::span<uint32_t> group_of) const;
  void ProvideFields(std::vector<Group>& groups);
  void ComputeFields();

  void Aim(uint32_t place, Vec2 goal, float arrival_radius);
  bool Join(uint32_t place, std::optional<uint16_t> field);
  uint32_t Plan(uint32_t place);
  void PlanAll(std::span<const uint32_t> ranks, std::span<uint8_t> unplanned, int64_t tick);
  void AwaitRoute(uint32_t rank, int64_t tick);
  void HeadForCorner(Body& body, const Ground& ground, uint32_t corner);

  Agents& agents_;
  const Roster& roster_;
  const CrowdSettings& settings_;
  std::vector<std::shared_ptr<SharedTerrain>> locations_;
  std::vector<std::unique_ptr<const Ground>> grounds_;
  std::vector<uint8_t> edit_pending_;  // By location: restored from before an edit was taken in.
  double walkable_area_ = 0;           // Of all grounds.
  std::vector<SharedField> fields_;
  std::vector<Journey> journeys_;  // By rank.
  std::vector<Request> requests_;
  size_t requests_served_ = 0;
  std::array<uint64_t, 256> route_waits_{};
};

}  // namespace agmen::crowd
