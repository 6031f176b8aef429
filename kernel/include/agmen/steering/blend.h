// Steering behaviours as plain values: `2 * Separation() + Cohesion() + Seek(Target::At({5, 0}))`.
// Units are metres, seconds and radians. docs/steering.md gives each formula.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "agmen/core/archive.h"
#include "agmen/core/math.h"
#include "agmen/core/vec2.h"
#include "agmen/steering/formation.h"

namespace agmen::steering {

/// What a behaviour refers to: agents by id, or given values. Each list is empty, has one value for
/// all members, or has one each. A behaviour whose agent is gone or elsewhere yields zero.
struct Target {
  std::vector<int64_t> agents{};
  std::vector<Vec2> points{};
  std::vector<Vec2f> velocities{};
  std::vector<float> headings{};

  static Target Agent(int64_t id) { return {.agents = {id}}; }
  static Target At(Vec2 point, Vec2f velocity = {}, float heading = 0) {
    return {{}, {point}, {velocity}, {heading}};
  }
  void Transfer(Archive& archive) { archive(agents, points, velocities, headings); }
};

enum class PathMode : uint8_t { kStay, kLoop, kReverse };

/// How an agent turns to a heading: not at all within `tolerance`, slowing within `slow_angle`.
struct Turning {
  float tolerance = static_cast<float>(Radians(1));
  float slow_angle = static_cast<float>(Radians(50));
};

/// The parameters of all behaviours. Each behaviour reads those that its function takes.
struct Parameters {
  Turning turning{};
  float slow_radius = 5;
  float safe_radius = 5;
  float max_prediction = 1;
  float wander_offset = 2;
  float wander_radius = 1;
  float wander_rate = static_cast<float>(Radians(15));
  float arrival_radius = 0.6F;
  float growth = 0.85F;
  float growth_radius = 3;
  float look_ahead = 3;
  float avoid_distance = 3;
  float whisker_gap = 0.3F;
  float body_radius = 0.6F;
  float margin = 0.6F;
  float radius = 3;  ///< Within which neighbours or obstacles count.
  float decay = 1;
  float distance = 2;
  float lane_length = 10;
  float lane_width = 0.94F;
};
inline constexpr Parameters kDefaults;
inline constexpr float kHideSearch = 10;
inline constexpr float kUnitAvoidanceRadius = 0.4F;
inline constexpr float kFollowerSlowRadius = 10;

struct Behaviour {
  // clang-format off
  enum class Kind : uint8_t {
    kSeek, kFlee, kArrive, kLeave, kVelocityMatch, kPursue, kEvade, kPathFollowing, kWallAvoidance,
    kHide, kFollowBehind, kClearLane,
    // These turn the agent.
    kAlign, kAntiAlign, kFace, kLookWhereGoing, kWander, kFormation,
    // These look at neighbours; the first also turns.
    kAlignment, kSeparation, kCohesion, kCollisionAvoidance, kUnitAvoidance,
  };
  // clang-format on

  Kind kind = Kind::kSeek;
  Target target{};  ///< For kSeparation, an agent to ignore.
  Parameters parameters{};
  std::vector<Vec2> points{};  ///< Waypoints, or the centres of obstacles.
  std::vector<float> radii{};  ///< Of the obstacles.
  PathMode mode = PathMode::kStay;
  Pattern pattern{};
  float weight = 1;

  bool turns() const { return kind >= Kind::kAlign && kind <= Kind::kAlignment; }
  bool uses_neighbours() const { return kind >= Kind::kAlignment; }
  std::string_view name() const;
  void Validate() const;
  void Transfer(Archive& archive);
};

struct Limits {
  float max_speed = 3;  ///< For agents that have none of their own.
  float max_accel = 15;
  float max_rotation = static_cast<float>(Radians(50));
  float max_angular = static_cast<float>(Radians(50));
  float time_to_target = 0.1F;  ///< To reach a wanted velocity; never below the time step.

  friend bool operator==(const Limits&, const Limits&) = default;
};

/// A weighted sum of behaviours, always valid. It holds at most one path, formation and Hide.
class Blend {
 public:
  Blend() = default;
  explicit Blend(Behaviour behaviour);

  friend Blend operator+(Blend left, const Blend& right);
  friend Blend operator*(float weight, Blend blend);
  Blend WithLimits(const Limits& limits) const;

  std::span<const Behaviour> behaviours() const { return behaviours_; }
  const Limits& limits() const { return limits_; }
  const Behaviour* Find(Behaviour::Kind kind) const;
  /// Whether any behaviour controls the heading.
  bool turns() const;
  /// Refuses a new group that the one-each targets or the formation do not fit.
  void RequireFit(std::span<const int64_t> member_ids) const;
  void Transfer(Archive& archive);

 private:
  void Validate() const;

  std::vector<Behaviour> behaviours_;
  Limits limits_;
};

Blend Seek(Target target);
Blend Flee(Target target);
Blend Arrive(Target target, float slow_radius = kDefaults.slow_radius);
Blend Leave(Target target, float safe_radius = kDefaults.safe_radius);
Blend VelocityMatch(Target target);
Blend Align(Target target, Turning turning = {});
Blend AntiAlign(Target target, Turning turning = {});
Blend Face(Target target, Turning turning = {});
Blend LookWhereGoing(Turning turning = {});
Blend Pursue(Target target, float max_prediction = kDefaults.max_prediction);
Blend Evade(Target target, float max_prediction = kDefaults.max_prediction);
Blend Wander(float offset = kDefaults.wander_offset, float radius = kDefaults.wander_radius,
             float rate = kDefaults.wander_rate, Turning turning = {});
Blend PathFollowing(std::vector<Vec2> waypoints, PathMode mode = PathMode::kStay,
                    float arrival_radius = kDefaults.arrival_radius);
Blend TolerantPathFollowing(std::vector<Vec2> waypoints, PathMode mode = PathMode::kStay,
                            float arrival_radius = kDefaults.arrival_radius,
                            float growth = kDefaults.growth,
                            float growth_radius = kDefaults.growth_radius);
Blend WallAvoidance(float look_ahead = kDefaults.look_ahead,
                    float avoid_distance = kDefaults.avoid_distance,
                    float whisker_gap = kDefaults.whisker_gap);
Blend CollisionAvoidance(float radius = kDefaults.body_radius, float search = kDefaults.radius);
Blend Hide(Target threat, std::vector<Vec2> obstacles, std::vector<float> radii,
           float margin = kDefaults.margin, float search = kHideSearch);

Blend Separation(float radius = kDefaults.radius, float decay = kDefaults.decay);
Blend Cohesion(float radius = kDefaults.radius);
Blend Alignment(float radius = kDefaults.radius, Turning turning = {});
Blend UnitAvoidance(float radius = kUnitAvoidanceRadius);

struct FlockingWeights {
  float separation = 2;
  float cohesion = 1;
  float alignment = 1;
  float wander = 0.5F;
};
Blend Flocking(FlockingWeights weights = {}, float radius = kDefaults.radius);

struct FollowerWeights {
  float arrive = 1;
  float separation = 1;
  float evade = 1;
};
Blend LeaderFollowing(const Target& leader, float distance = kDefaults.distance,
                      float slow_radius = kFollowerSlowRadius, FollowerWeights weights = {});

/// Members take the slots in their order, so removing one renumbers the rest.
Blend Formation(Target leader, Pattern pattern, float slow_radius = kDefaults.slow_radius,
                Turning turning = {});

}  // namespace agmen::steering
