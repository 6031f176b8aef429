// What one unit does in a tick: its triggers, and the tasks that they and its order lead to.
#include <algorithm>
#include <optional>

#include "battle/stances.h"
#include "battle/team.h"
#include "battle/travel.h"

namespace agmen::battle {
namespace {

using Search = Proximity::Search;

// How far beyond its limit a search looks, to learn for how long it need not be repeated.
constexpr float kLookOut = 64;
constexpr double kSpotSeconds = 3;
constexpr double kWideCell = 3;

float Squared(double value) { return static_cast<float>(value * value); }

struct Disc {
  Vec2 center;
  double radius;
};

// Each trigger and task returns whether it applies, and if so leaves the unit's heading.
class Conduct {
 public:
  Conduct(const Team& team, Unit& unit, int32_t slot)
      : team_(team), params_(team.own.params), unit_(unit), slot_(slot) {}

  Vec2f Decide() {
    const Trigger trigger = team_.own.control == Control::kOrders ? Trigger::kDefault : Triggers();
    if (trigger == Trigger::kDefault) FollowOrder();
    unit_.trigger = trigger;
    return heading_;
  }

 private:
  const UnitStats& stats() const { return team_.model.units[unit_.type]; }
  const Proximity& enemies() const { return team_.enemy_scratch.proximity; }
  Vec2 place(uint16_t index) const { return team_.side.places[index]; }
  Vec2f InEnemyFrame(Vec2 point) const { return ToFloat(team_.model.Across(point)); }
  bool TargetWithin(Vec2 point, double radius) const {
    return unit_.target != kNoUnit && Within(team_.EnemyPosition(unit_.target), point, radius);
  }

  Trigger Triggers() {
    const bool artillery = unit_.type == kArtillery;
    if (artillery && Sight()) return Trigger::kSight;
    if (artillery && Siege()) return Trigger::kSiege;
    if (team_.enemy.in_enemy_zone > 0 && Alarm()) return Trigger::kAlarm;
    if (unit_.wounded) {
      SeekHealing();
      return Trigger::kWounded;
    }
    return !artillery && Sight() ? Trigger::kSight : Trigger::kDefault;
  }

  bool Alarm() {
    const Vec2 base = place(kOwnBase);
    if (Within(unit_.position, base, params_.leash * team_.model.scale)) {
      return Hunt({base, team_.rules.base_zone}, 0);
    }
    if (unit_.strategy != kDefBase) return false;
    LeaveFight();
    heading_ = March(team_, unit_, kOwnBase);
    return true;
  }

  bool Siege() {
    const Vec2 base = place(kEnemyBase);
    if (team_.enemy.in_own_zone > 0 || !Within(unit_.position, base, team_.rules.territory)) {
      return false;
    }
    LeaveFight();
    if (!Within(unit_.position, base, 0.8 * team_.rules.base_zone)) {
      heading_ = March(team_, unit_, kEnemyBase);
    }
    return true;
  }

  bool Sight() { return team_.tick >= unit_.unseen_until && LookAround(); }

  [[gnu::noinline]] bool LookAround() {
    const bool cornered = unit_.wounded;  // Only artillery gets here wounded.
    const bool provoked = team_.tick - unit_.last_hit <= team_.constants.provoked_time;
    if (IsPassive() && !provoked && !cornered) return false;
    const std::optional<Disc> post = cornered ? std::nullopt : Post();
    const bool named_by_order =
        unit_.order.task == Task::kIntercept && unit_.trigger == Trigger::kDefault;
    const bool keeps = !named_by_order && TargetWithin(unit_.position, params_.sight) &&
                       (!post || unit_.retaliating || TargetWithin(post->center, post->radius + 1));
    if (!keeps && !Spot(post)) return false;
    if (unit_.type != kScout || !RunToAlly()) Fight();
    return true;
  }

  // Picks a target in sight.
  [[gnu::noinline]] bool Spot(const std::optional<Disc>& post) {
    Search search{InEnemyFrame(unit_.position), Squared(params_.sight + kLookOut)};
    float closest = enemies().NearestSquaredDistance(search);
    search.squared_range = Squared(params_.sight);
    if (closest > search.squared_range) {
      unit_.unseen_until = EarliestIntrusion({unit_.position, params_.sight}, closest);
      return false;
    }
    if (post) {
      if (team_.tick < unit_.calm_until) return Retaliate();
      search.fence = InEnemyFrame(post->center);
      search.squared_fence_radius = Squared(post->radius);
      closest = enemies().NearestSquaredDistance(search);
      if (closest == Proximity::kAnywhere) return Retaliate();
    }
    Aim(ChooseTarget(team_, unit_, search, closest));
    return true;
  }

  bool Retaliate() {
    const bool hit_while_idle = unit_.last_hit == team_.tick - 1 && unit_.target == kNoUnit;
    if (!hit_while_idle || unit_.attacker == kNoUnit ||
        !Within(team_.EnemyPosition(unit_.attacker), unit_.position, params_.sight)) {
      return false;
    }
    Aim(unit_.attacker);
    unit_.retaliating = true;
    return true;
  }

  // The first tick at which an enemy, or one yet to be recruited, could be inside an empty disc.
  int32_t EarliestIntrusion(const Disc& disc, float closest_squared) const {
    const auto recruit = static_cast<float>(SquaredLength(team_.side.enemy_recruit - disc.center));
    const float gap =
        std::sqrt(std::min(closest_squared, recruit)) - static_cast<float>(disc.radius);
    return team_.tick + static_cast<int32_t>(std::clamp(gap, 0.0F, kLookOut) *
                                             team_.constants.ticks_per_cell_closed);
  }

  [[gnu::noinline]] bool RunToAlly() {
    const Proximity& allies = team_.scratch.proximity;
    Search search{.from = ToFloat(unit_.position),
                  .squared_range = Squared(params_.scout_support),
                  .except = slot_};
    if (allies.NearestSquaredDistance(search) != Proximity::kAnywhere) return false;
    search.squared_range = Proximity::kAnywhere;
    const int32_t ally = allies.Nearest(search).id;
    unit_.engaged = false;
    heading_ = ally == kNoUnit ? March(team_, unit_, kOwnBase)
                               : Approach(team_, unit_, team_.own.units[ally].position);
    return true;
  }

  [[gnu::noinline]] void SeekHealing() {
    LeaveFight();
    if (team_.tick >= unit_.refuge_until) {
      unit_.refuge = FindRefuge(team_, unit_);
      unit_.refuge_until = team_.tick + team_.constants.refuge_period;
    }
    const double margin =
        unit_.refuge == kOwnBase ? team_.rules.arrival_margin : 0.75 * team_.rules.heal_radius;
    if (!Within(unit_.position, place(unit_.refuge), margin)) {
      heading_ = MarchSafely(team_, unit_, unit_.refuge);
    }
  }

  bool IsPassive() const {
    return unit_.order.task == Task::kReturn ||
           (unit_.order.task == Task::kGuard && !unit_.arrived);
  }

  double PostRadius() const {
    return unit_.place <= kEnemyBase ? team_.rules.base_zone : team_.rules.post_radius;
  }

  // Where the unit fights, if it is defending.
  std::optional<Disc> Post() const {
    if (!unit_.arrived && unit_.order.task != Task::kPatrol) return std::nullopt;
    return Disc{place(unit_.place), PostRadius() + stats().range};
  }

  void FollowOrder() {
    switch (unit_.order.task) {
      case Task::kNone:
        if (team_.own.control == Control::kOrders) return Hold();
        LeaveFight();
        if (!Within(unit_.position, place(kEnemyBase), team_.rules.arrival_margin)) {
          heading_ = March(team_, unit_, kEnemyBase);
        }
        return;
      case Task::kReturn:
        LeaveFight();
        heading_ = MarchSafely(team_, unit_, kOwnBase);
        return;
      case Task::kPatrol:
        return Patrol();
      case Task::kSally:
        if (!Hunt({place(kOwnBase), team_.rules.near_base}, 0)) LeaveFight();
        return;
      case Task::kGuard:
      case Task::kAdvance:
      case Task::kGather:
      case Task::kAssault:
        return TakePost();
      case Task::kIntercept:
      case Task::kAttack:
        if (unit_.order.target == kNoUnit) return Hold();
        Aim(unit_.order.target);
        return Fight();
      case Task::kMove:
        return MoveTo(ToDouble(unit_.order.point));
      case Task::kHeal:
        return SeekHealing();
      case Task::kHold:
        return Hold();
    }
  }

  void MoveTo(Vec2 point) {
    if (Within(unit_.position, point, 0.5)) return Hold();
    LeaveFight();
    for (const Place base : {kOwnBase, kEnemyBase}) {
      if (unit_.order.point != ToFloat(place(base))) continue;
      heading_ = March(team_, unit_, base);
      return;
    }
    heading_ = Approach(team_, unit_, point);
  }

  void TakePost() {
    const bool safely = unit_.order.task <= Task::kAdvance;
    const Vec2 center = place(unit_.place);
    unit_.arrived = unit_.arrived || Within(unit_.position, center, team_.rules.arrival_margin);
    if (unit_.arrived && Defend()) return;
    LeaveFight();
    if (!unit_.arrived) {
      heading_ = safely ? MarchSafely(team_, unit_, unit_.place) : March(team_, unit_, unit_.place);
      return;
    }
    unit_.returning = !Within(unit_.position, center, PostRadius() / (unit_.returning ? 3 : 2));
    if (unit_.returning) heading_ = March(team_, unit_, unit_.place);
  }

  void Patrol() {
    if (Defend()) return;
    LeaveFight();
    constexpr std::array<Vec2, 4> kCorners{{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
    const double offset = team_.rules.patrol_offset;
    const Vec2 corner = place(kOwnBase) + kCorners[unit_.patrol_corner] * offset;
    const bool setting_out = unit_.course.kind != Course::Kind::kStraight;
    if (Within(unit_.position, corner, offset / 3) ||
        (setting_out && !team_.chart.Reachable(corner * team_.constants.map_cells_per_cell))) {
      unit_.patrol_corner = (unit_.patrol_corner + 1) % kCorners.size();
      unit_.course = {};
      return;
    }
    heading_ = Approach(team_, unit_, corner);
    // The corner stays put, so a clear line to it need not be checked as often as a chase.
    if (setting_out && unit_.course.kind == Course::Kind::kStraight)
      unit_.course.expires += team_.constants.chase_period;
  }

  bool Defend() { return team_.tick >= unit_.calm_until && FightAtPost(); }

  [[gnu::noinline]] bool FightAtPost() {
    const Disc post{place(unit_.place), PostRadius() + stats().range};
    if (!TargetWithin(post.center, post.radius + 1)) {
      const float closest = team_.NearestEnemyTo(unit_.place);
      if (closest > Squared(post.radius)) {
        unit_.calm_until = EarliestIntrusion(post, closest);
        return false;
      }
    }
    return Hunt(post, 1);
  }

  // Fights the enemies in a disc, keeping a target until it is `margin` outside.
  [[gnu::noinline]] bool Hunt(const Disc& disc, double margin) {
    if (!TargetWithin(disc.center, disc.radius + margin)) {
      const Search search{InEnemyFrame(unit_.position), Proximity::kAnywhere,
                          InEnemyFrame(disc.center), Squared(disc.radius)};
      const float closest = enemies().NearestSquaredDistance(search);
      if (closest == Proximity::kAnywhere) return false;
      Aim(ChooseTarget(team_, unit_, search, closest));
    }
    Fight();
    return true;
  }

  [[gnu::noinline]] void Hold() {
    if (unit_.engaged && TargetWithin(unit_.position, stats().range * team_.rules.chase_range))
      return;
    const Search search{InEnemyFrame(unit_.position), Squared(stats().range)};
    const float closest = enemies().NearestSquaredDistance(search);
    LeaveFight();
    if (closest == Proximity::kAnywhere) return;
    Aim(ChooseTarget(team_, unit_, search, closest));
    Engage();
  }

  void LeaveFight() {
    if (unit_.target != kNoUnit) unit_.DropTarget();
  }

  void Aim(int32_t target) {
    if (target == unit_.target) return;
    unit_.DropTarget();
    unit_.target = target;
    if (unit_.type == kScout && FollowsStance() && !IsAggressive(team_, kScout)) {
      StepTo(FindAmbushSpot(team_, unit_));
    }
  }

  bool FollowsStance() const {
    return team_.own.control != Control::kOrders && !team_.Berserk(unit_.type);
  }

  void StepTo(const std::optional<Vec2>& spot) {
    if (!spot) return;
    unit_.course = {.waypoint = ToFloat(*spot),
                    .expires = team_.tick + team_.model.Ticks(kSpotSeconds),
                    .kind = Course::Kind::kSpot};
  }

  void Engage() {
    unit_.engaged = true;
    unit_.cooldown = static_cast<float>(1 / stats().rate);
  }

  void Fight() {
    const Vec2 target = team_.EnemyPosition(unit_.target);
    const double reach = unit_.engaged ? team_.rules.chase_range : team_.rules.halt_range;
    if (!Within(unit_.position, target, stats().range * reach)) {
      if (unit_.engaged) unit_.course = {};
      unit_.engaged = false;
    } else if (!unit_.engaged) {
      Engage();
      if (FollowsStance()) StepTo(FindFiringSpot(team_, unit_));
    }
    if (unit_.course.kind == Course::Kind::kSpot) {
      const Vec2 spot = ToDouble(unit_.course.waypoint);
      if (team_.tick < unit_.course.expires && !Within(unit_.position, spot, 0.25)) {
        heading_ = Towards(unit_, spot);
        return;
      }
      unit_.course = {};
    }
    if (!unit_.engaged) heading_ = Approach(team_, unit_, target);
  }

  const Team& team_;
  const Params& params_;
  Unit& unit_;
  int32_t slot_;
  Vec2f heading_{};
};

}  // namespace

void Decide(const Team& team, size_t begin, size_t end) {
  const bool veering =
      team.model.cell_size >= kWideCell && team.own.control == Control::kSchedulers;
  const bool accelerating = team.constants.acceleration_matters;
  const PerType<int32_t> unhurt = team.own.unhurt_hp;
  const int32_t* living = team.own.living.data();
  Unit* units = team.own.units.data();
  Vec2f* velocities = team.scratch.velocities.data();
  for (size_t i = begin; i < end; ++i) {
    Unit& unit = units[living[i]];
    if (unit.wounded || unit.hp < unhurt[unit.type]) {
      unit.wounded = unit.hp < team.model.units[unit.type].hp;
    }
    Vec2f heading = Conduct(team, unit, living[i]).Decide();
    if (veering && unit.target == kNoUnit) heading = Veer(team, living[i], heading);
    Vec2f velocity = heading * team.constants.speeds[unit.type][unit.ground];
    if (accelerating) velocity = Accelerate(team, unit, velocity);
    velocities[i] = unit.velocity = velocity;
  }
}

}  // namespace agmen::battle
