#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "agmen/core/function_ref.h"
#include "agmen/space/walls.h"
#include "agmen/steering/blend.h"

namespace agmen::steering {

/// A snapshot of everyone, members or not. Each span but `positions` may be empty.
struct Agents {
  std::span<const Vec2> positions;
  std::span<const Vec2f> velocities{};   ///< Default: at rest.
  std::span<const float> headings{};     ///< Radians. Default: 0.
  std::span<const float> max_speeds{};   ///< Default: the blend's.
  std::span<const int64_t> ids{};        ///< Distinct. Default: the indices.
  std::span<const int32_t> locations{};  ///< Separate planes; on a negative one nobody steers.
  /// The index of an id, or -1. Without it, `ids` must ascend.
  std::optional<FunctionRef<int64_t(int64_t)>> index_of{};

  /// Refuses lengths that differ and values that are not finite. Steer trusts its caller for this.
  void Validate() const;
};

/// What a member remembers between ticks.
struct MemberState {
  uint32_t row = 0;  ///< Which of a behaviour's one-each targets is this member's.
  float turn_rate = 0;
  float wander_angle = 0;
  uint32_t waypoint = 0;
  uint32_t backwards = 0;  ///< 1 on the way back along a reversing path.
  float lingered = 0;      ///< Seconds spent near the current waypoint.

  void Validate() const;
  void Transfer(Archive& archive);
};

/// States for a new group.
std::vector<MemberState> NewStates(size_t count);

/// One member's result.
struct Motion {
  Vec2f velocity;  ///< Wanted for this tick: moving by it, or avoiding, is up to the caller.
  float heading;
  Vec2f linear;   ///< The blend's acceleration, within the limits.
  float angular;  ///< The same for turning.

  friend bool operator==(const Motion&, const Motion&) = default;
};

struct Step {
  double dt = 1.0 / 60;
  uint64_t seed = 0;
  int64_t tick = 0;
  std::span<const Walls* const> walls{};  ///< By location; null or missing means open ground.
};

/// Evaluates blends. It holds only scratch memory, so a copy starts empty and nothing needs saving.
class Steerer {
 public:
  Steerer();
  Steerer(const Steerer& other);
  Steerer& operator=(const Steerer& other);
  ~Steerer();

  /// One tick for the agents at the indices `members`, in parallel. `states` and `motions` have one
  /// entry per member. A member's place in `members` is its formation slot; results otherwise
  /// depend on the order of `agents` only by rounding.
  void Steer(const Blend& blend, const Agents& agents, std::span<const uint32_t> members,
             const Step& step, std::span<MemberState> states, std::span<Motion> motions);

  struct Scratch;

 private:
  std::unique_ptr<Scratch> scratch_;
};

/// For use without a crowd: where members end up after `dt`, as discs that slide along `walls`.
void MoveMembers(std::span<const Vec2> positions, std::span<const uint32_t> members,
                 std::span<const Motion> motions, double dt, const Walls* walls, double radius,
                 std::span<Vec2> moved);

}  // namespace agmen::steering
