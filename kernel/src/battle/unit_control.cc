#include "agmen/battle/unit_control.h"

#include <numbers>

#include "battle/surroundings.h"

namespace agmen::battle {
namespace {

constexpr double kSlant = std::numbers::sqrt2 / 2;
constexpr std::array<Vec2, kDirections> kHeadings{{{1, 0},
                                                   {kSlant, kSlant},
                                                   {0, 1},
                                                   {-kSlant, kSlant},
                                                   {-1, 0},
                                                   {-kSlant, -kSlant},
                                                   {0, -1},
                                                   {kSlant, -kSlant}}};

float Share(double part, double whole) {
  return static_cast<float>(std::clamp(part / whole, 0.0, 1.0));
}

class Observer {
 public:
  void Observe(const Battle& battle, const PerTeam<TeamView>& views) {
    around_.Survey(battle);
    DescribeMembers(battle);
    for (int team = 0; team < kTeams; ++team) ClearEmptySlots(battle.army(team), views[team]);
    for (size_t place = 0; place < around_.members.size(); ++place) {
      const auto [team, slot] = around_.members[place];
      const TeamView& view = views[team];
      if (view.observations.empty()) continue;
      ObserveOne(battle, place, view.observations[slot]);
      view.targets[slot] = TargetsOf(place, team);
      view.masks[slot] = MaskOf(battle, team, slot, view.targets[slot]);
    }
  }

 private:
  void DescribeMembers(const Battle& battle) {
    members_.resize(around_.members.size());
    for (size_t place = 0; place < members_.size(); ++place) {
      const auto [team, slot] = around_.members[place];
      const Unit& unit = battle.army(team).units[slot];
      members_[place] = {{around_.xs[place], around_.ys[place]},
                         Share(unit.hp, battle.model().units[unit.type].hp),
                         static_cast<float>(unit.engaged),
                         {}};
      members_[place].type[unit.type] = 1;
    }
  }

  static void ClearEmptySlots(const Army& army, const TeamView& view) {
    for (size_t slot = 0; slot < view.observations.size(); ++slot) {
      if (slot < army.units.size() && army.units[slot].alive()) continue;
      view.observations[slot] = {};
      view.masks[slot] = {};
      view.masks[slot][kHoldAction] = 1;
      view.targets[slot].fill(kNoUnit);
    }
  }

  void ObserveOne(const Battle& battle, size_t place, UnitObservation& out) const {
    const Model& model = battle.model();
    const auto [team, slot] = around_.members[place];
    const Unit& unit = battle.army(team).units[slot];
    out.self = members_[place];
    out.self.position = {2 * Share(unit.position.x, model.extent.x) - 1,
                         2 * Share(unit.position.y, model.extent.y) - 1};
    out.on_grass = unit.ground == kGrass;
    out.on_forest = unit.ground == kForest;
    out.cooldown = unit.engaged ? Share(unit.cooldown * model.units[unit.type].rate, 1) : 0;
    for (const int side : {0, 1}) {
      const float presence = around_.presence[team ^ side][place];
      out.presence[side] = presence / (1 + presence);
      out.bases[side] = Share(battle.army(team ^ side).base_hp, model.rules.base_hp);
    }
    out.time = Share(battle.time(), model.rules.time_limit);
    // Just short of the radius's inverse, so that rounding never takes an offset past 1.
    const float scale =
        (team == 0 ? 0.999999F : -0.999999F) / static_cast<float>(ViewRadius(model));
    ObserveNeighbors(place, team, scale, out.allies);
    ObserveNeighbors(place, 1 - team, scale, out.enemies);
  }

  void ObserveNeighbors(size_t place, int team, float scale,
                        std::array<UnitView, kNeighbors>& out) const {
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      const int32_t other = around_.nearest[team][rank][place];
      if (other == kNoUnit) {
        out[rank] = {};
      } else {
        out[rank] = members_[other];
        out[rank].position = (members_[other].position - members_[place].position) * scale;
      }
    }
  }

  Targets TargetsOf(size_t place, int team) const {
    Targets targets;
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      const int32_t other = around_.nearest[1 - team][rank][place];
      targets[rank] = other == kNoUnit ? kNoUnit : around_.members[other].slot;
    }
    return targets;
  }

  static ActionMask MaskOf(const Battle& battle, int team, int32_t slot, const Targets& targets) {
    const Model& model = battle.model();
    const Unit& unit = battle.army(team).units[slot];
    ActionMask mask;
    mask.fill(1);
    mask[kHealAction] = static_cast<int8_t>(unit.hp < model.units[unit.type].hp);
    for (size_t way = 0; way < kDirections; ++way) {
      const Ground ahead = model.GroundAt(team, unit.position + kHeadings[way]);
      mask[kFirstMove + way] = static_cast<int8_t>(ahead < kOpenGrounds);
    }
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      mask[kFirstAttack + rank] = static_cast<int8_t>(targets[rank] != kNoUnit);
    }
    return mask;
  }

  Surroundings around_;
  Buffer<UnitView> members_;
};

Order OrderFor(const Model& model, int team, const Unit& unit, int64_t action,
               const Targets& targets, double seconds) {
  if (action >= kFirstAttack) {
    const int32_t target = targets[action - kFirstAttack];
    return target == kNoUnit ? Order::Hold() : Order::Attack(target);
  }
  if (action >= kFirstMove) {
    const double stride = 1 + model.units[unit.type].speed * seconds;
    const Vec2 goal = unit.position + kHeadings[action - kFirstMove] * stride;
    return Order::Move(
        {std::clamp(goal.x, 0.0, model.extent.x), std::clamp(goal.y, 0.0, model.extent.y)});
  }
  if (action == kAdvanceAction) return Order::Move(model.sides[team].places[kEnemyBase]);
  if (action == kRetreatAction) return Order::Move(model.sides[team].places[kOwnBase]);
  return action == kHealAction ? Order::Heal() : Order::Hold();
}

}  // namespace

void ObserveUnits(const Battle& battle, const PerTeam<TeamView>& views) {
  thread_local Observer observer;
  observer.Observe(battle, views);
}

void OrderUnits(Battle& battle, int team, std::span<const int64_t> actions,
                std::span<const Targets> targets, double seconds) {
  const Army& army = battle.army(team);
  for (const int32_t slot : army.living) {
    const Unit& unit = army.units[slot];
    const Order order = OrderFor(battle.model(), team, unit, actions[slot], targets[slot], seconds);
    if (order != unit.order) battle.Command(team, slot, order);
  }
}

}  // namespace agmen::battle
