#include "agmen/battle/unit_control.h"

#include <numbers>

#include "battle/chart.h"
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

/// What is the same for all the units of a team.
struct Outlook {
  Outlook(const Battle& battle, int team)
      : chart(*battle.model().sides[team].chart),
        map_cells_per_cell(1 / battle.model().cell_size),
        per_half_extent(ToFloat({2 / battle.model().extent.x, 2 / battle.model().extent.y})),
        // Just short of the radius's inverse, so that rounding never takes an offset past 1.
        per_radius(
            static_cast<float>((team == 0 ? 0.99999 : -0.99999) / ViewRadius(battle.model()))),
        bases{Share(battle.army(team).base_hp, battle.model().rules.base_hp),
              Share(battle.army(1 - team).base_hp, battle.model().rules.base_hp)},
        time(Share(battle.time(), battle.model().rules.time_limit)) {}

  bool IsOpen(Vec2 position) const {
    const GridFrame& frame = chart.outline.frame;
    const Vec2 point = position * map_cells_per_cell;
    if (point.x < 0 || point.y < 0 || point.x >= frame.width || point.y >= frame.height)
      return false;
    const int32_t cell =
        static_cast<int32_t>(point.y) * frame.width + static_cast<int32_t>(point.x);
    return chart.outline.ground[cell] < kOpenGrounds;
  }

  const Chart& chart;
  double map_cells_per_cell;
  Vec2f per_half_extent;
  float per_radius;  // Negative for team 1, whose frame is turned.
  std::array<float, 2> bases;
  float time;
};

class Observer {
 public:
  void Observe(const Battle& battle, const PerTeam<TeamView>& views) {
    around_.Survey(battle);
    DescribeMembers(battle);
    for (int team = 0; team < kTeams; ++team) ClearEmptySlots(battle.army(team), views[team]);
    const PerTeam<Outlook> outlooks{Outlook(battle, 0), Outlook(battle, 1)};
    for (size_t place = 0; place < around_.members.size(); ++place) {
      const auto [team, slot] = around_.members[place];
      const TeamView& view = views[team];
      if (view.observations.empty()) continue;
      const Unit& unit = battle.army(team).units[slot];
      const UnitStats& stats = battle.model().units[unit.type];
      ObserveOne(outlooks[team], unit, stats, place, view.observations[slot]);
      FindTargets(place, view.targets[slot]);
      Mask(outlooks[team], unit, stats, view.targets[slot], view.masks[slot]);
    }
  }

 private:
  struct Member {
    UnitView view;
    int32_t slot;
  };

  // Nobody comes before place 0, which spares an unpredictable branch for each neighbour.
  const Member& At(ptrdiff_t place) const { return members_[place - kNoUnit]; }

  void DescribeMembers(const Battle& battle) {
    members_.resize(1 + around_.members.size());
    members_[0] = {{}, kNoUnit};
    for (size_t place = 0; place < around_.members.size(); ++place) {
      const auto [team, slot] = around_.members[place];
      const Unit& unit = battle.army(team).units[slot];
      const float health =
          static_cast<float>(unit.hp) / static_cast<float>(battle.model().units[unit.type].hp);
      Member& member = members_[1 + place];
      member = {
          {{around_.xs[place], around_.ys[place]}, health, static_cast<float>(unit.engaged), {}},
          slot};
      member.view.type[unit.type] = 1;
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

  void ObserveOne(const Outlook& outlook, const Unit& unit, const UnitStats& stats, size_t place,
                  UnitObservation& out) const {
    const int team = around_.members[place].team;
    const Vec2f position = ToFloat(unit.position);
    out.self = At(static_cast<ptrdiff_t>(place)).view;
    out.self.position = {std::min(position.x * outlook.per_half_extent.x - 1, 1.0F),
                         std::min(position.y * outlook.per_half_extent.y - 1, 1.0F)};
    out.on_grass = unit.ground == kGrass;
    out.on_forest = unit.ground == kForest;
    out.cooldown = unit.engaged ? Share(unit.cooldown * stats.rate, 1) : 0;
    for (const int side : {0, 1}) {
      const float presence = around_.presence[team ^ side][place];
      out.presence[side] = presence / (1 + presence);
    }
    out.bases = outlook.bases;
    out.time = outlook.time;
    ObserveNeighbors(place, team, outlook.per_radius, out.allies);
    ObserveNeighbors(place, 1 - team, outlook.per_radius, out.enemies);
  }

  void ObserveNeighbors(size_t place, int team, float scale,
                        std::array<UnitView, kNeighbors>& out) const {
    const Vec2f here{around_.xs[place], around_.ys[place]};
    const std::array<float, 2> scales{0, scale};
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      const int32_t other = around_.nearest[team][rank][place];
      out[rank] = At(other).view;
      out[rank].position = (At(other).view.position - here) * scales[other != kNoUnit];
    }
  }

  void FindTargets(size_t place, Targets& targets) const {
    const int enemy = 1 - around_.members[place].team;
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      targets[rank] = At(around_.nearest[enemy][rank][place]).slot;
    }
  }

  static void Mask(const Outlook& outlook, const Unit& unit, const UnitStats& stats,
                   const Targets& targets, ActionMask& mask) {
    mask.fill(1);
    mask[kHealAction] = static_cast<int8_t>(unit.hp < stats.hp);
    for (size_t way = 0; way < kDirections; ++way) {
      mask[kFirstMove + way] = static_cast<int8_t>(outlook.IsOpen(unit.position + kHeadings[way]));
    }
    for (size_t rank = 0; rank < kNeighbors; ++rank) {
      mask[kFirstAttack + rank] = static_cast<int8_t>(targets[rank] != kNoUnit);
    }
  }

  Surroundings around_;
  Buffer<Member> members_;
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
