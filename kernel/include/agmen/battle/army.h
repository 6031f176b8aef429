#pragma once

#include <cstdint>
#include <vector>

#include "agmen/battle/params.h"
#include "agmen/core/vec2.h"

namespace agmen::battle {

inline constexpr int32_t kNoUnit = -1;
inline constexpr int32_t kLongAgo = -(1 << 30);

enum class Task : uint8_t {
  kNone,
  // Given by the schedulers.
  kReturn,     ///< A passive, safe walk to the base.
  kPatrol,     ///< Circle the base and defend its zone.
  kSally,      ///< Attack the enemies near the base.
  kIntercept,  ///< Chase one enemy of a cluster.
  kGuard,      ///< A passive, safe walk to a post, then defend it.
  kAdvance,    ///< An aggressive, safe walk to a post, then defend it.
  kGather,     ///< An aggressive walk to the enemy's front, then defend it.
  kAssault,    ///< An aggressive walk to the enemy's base, then hold its zone.
  // Given from outside.
  kMove,
  kAttack,
  kHeal,
  kHold,
};

enum class Trigger : uint8_t { kDefault, kAlarm, kWounded, kSight, kSiege };

/// Who tells a team's units what to do. Recruiting is always the team's own.
enum class Control : uint8_t {
  kSchedulers,
  kOrdersAndTriggers,  ///< Units still fight on sight, flee and answer the alarm.
  kOrders,             ///< Units do as they are told and nothing else.
};

/// An order from outside. It stands until the next one.
struct Order {
  Task task = Task::kHold;
  int32_t target = kNoUnit;  ///< An enemy slot.
  Vec2f point{};             ///< In the team's frame.

  /// Walks there, or as near as the ground allows, and holds.
  static Order Move(Vec2 point) { return {Task::kMove, kNoUnit, ToFloat(point)}; }
  /// Chases and hits it; holds once it is dead.
  static Order Attack(int32_t enemy_slot) { return {Task::kAttack, enemy_slot}; }
  /// Goes to the closest safe healing point, or else towards the base.
  static Order Heal() { return {Task::kHeal}; }
  /// Stands, and hits what comes in range.
  static Order Hold() { return {}; }

  friend bool operator==(const Order&, const Order&) = default;
};

/// How a unit is getting to where it wants to be.
struct Course {
  enum class Kind : uint8_t { kNone, kField, kDetour, kStraight, kCorner, kSpot };

  uint64_t steps = 0;  ///< What is left of a detour.
  Vec2f waypoint{};
  int32_t expires = 0;  ///< Tick.
  uint16_t place = 0;
  Kind kind = Kind::kNone;
};

struct Unit {
  Vec2 position{};  ///< In its team's frame.
  Vec2f velocity{};
  int32_t hp = 0;    ///< 0 in an empty slot.
  int32_t cell = 0;  ///< The map cell under it, in its team's frame.
  int32_t target = kNoUnit;
  float cooldown = 1;  ///< Seconds to its next hit, while engaged.
  UnitType type = kMelee;
  Ground ground = kRoad;
  Strategy strategy = kNoStrategy;
  Trigger trigger = Trigger::kDefault;  ///< What it acted on in the last tick.
  bool engaged = false;
  bool wounded = false;
  bool arrived = false;    ///< At the place of its order.
  bool returning = false;  ///< To the middle of the post that it defends.
  bool retaliating = false;
  uint8_t patrol_corner = 0;
  uint16_t place = 0;   ///< Of its order.
  uint16_t refuge = 0;  ///< The place that it flees to.
  Order order{Task::kNone};
  Course course;
  int32_t attacker = kNoUnit;  ///< The last enemy to hit it.
  // Ticks.
  int32_t born = 0;
  int32_t last_hit = kLongAgo;
  int32_t unseen_until = 0;  ///< No enemy can come in sight before then.
  int32_t calm_until = 0;    ///< Nor reach the post that it defends.
  int32_t refuge_until = 0;

  bool alive() const { return hp > 0; }
  void DropTarget() {
    target = kNoUnit;
    engaged = retaliating = false;
    course = {};
  }
  void Transfer(Archive& archive);
};

/// Where a unit stood at the last update of influence.
struct Footprint {
  Vec2 position;
  UnitType type;

  void Transfer(Archive& archive) { archive(position, type); }
};

/// Everything about one team that changes.
struct Army {
  Params params;
  PerType<int32_t> unhurt_hp{};  ///< The least health at which each type does not flee.
  Control control = Control::kSchedulers;
  std::vector<Unit> units;      ///< One slot per unit of the cap; a recruit takes the lowest free.
  std::vector<int32_t> living;  ///< Slots, ascending.
  std::vector<int32_t> fallen;  ///< Slots that are about to be freed; none between ticks.
  std::vector<Footprint> footprints;
  PerType<int32_t> type_counts{};
  double gold = 0;
  double base_hp = 0;
  int32_t in_own_zone = 0;  ///< Units in each base zone.
  int32_t in_enemy_zone = 0;
  PerStrategy<double> scores{};
  PerStrategy<double> shares{};
  PerStrategy<int32_t> quotas{};
  int32_t chosen_crossing = 0;
  bool assaulting = false;
  // Totals so far.
  PerType<int32_t> recruited{};
  int32_t lost = 0;
  int64_t damage_dealt = 0;
  PerStrategy<int64_t> assigned{};  ///< Quotas, summed over allocations.

  void Transfer(Archive& archive);
};

}  // namespace agmen::battle
