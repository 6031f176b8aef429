#include "agmen/battle/battle.h"

#include <algorithm>
#include <utility>

#include "agmen/core/error.h"
#include "battle/combat.h"
#include "battle/economy.h"
#include "battle/painter.h"
#include "battle/team.h"

namespace agmen::battle {
namespace {

void RequireTeam(int team) { Require(team == 0 || team == 1, "team must be 0 or 1, got ", team); }

void RequireSlot(const Army& army, int32_t slot) {
  Require(slot >= 0 && slot < std::ssize(army.units), "slot must be from 0 to ",
          army.units.size() - 1, ", got ", slot);
}

void RequirePlacement(const Model& model, int team, const Placement& unit) {
  Require(unit.type < kUnitTypes, "there is no unit type ", int{unit.type});
  Setting{"hp", 0, static_cast<double>(model.units[unit.type].hp)}.Check(unit.hp);
  Require(model.sides[team].chart->Reachable(unit.position / model.cell_size), "the position ",
          model.InFrame(team, unit.position), " is impassable, cut off or outside the map");
}

// Readies a unit for Bury, as one that was never there instead of one that was lost.
void Withdraw(Army& army, int32_t slot) {
  army.fallen.push_back(slot);
  --army.recruited[army.units[slot].type];
  --army.lost;
}

// After a change that a unit's reckoning of when an enemy could appear did not allow for.
void Alert(Army& army) {
  for (const int32_t slot : army.living) {
    army.units[slot].unseen_until = army.units[slot].calm_until = 0;
  }
}

// Keeps the army's memory.
void Disband(Army& army, int32_t cap) {
  Army fresh;
  fresh.units.swap(army.units);
  fresh.living.swap(army.living);
  fresh.fallen.swap(army.fallen);
  fresh.footprints.swap(army.footprints);
  army = std::move(fresh);
  army.units.assign(cap, {});
  army.living.clear();
  army.footprints.clear();
}

}  // namespace

void Adopt(const Team& team, const Params& params) {
  team.own.params = params;
  for (const UnitType type : {kMelee, kRanged, kScout, kArtillery}) {
    const double share = team.Berserk(type) ? 0 : params.flee[type];
    team.own.unhurt_hp[type] = RoundUp(share * team.model.units[type].hp);
  }
}

Battle::Battle(Model model, const PerTeam<Params>& params, uint64_t seed)
    : Simulation(model.dt),
      model_(std::move(model)),
      workspace_(std::make_unique<Workspace>(model_)) {
  Reset(params, seed);
}

Battle::Battle(const Battle& other)
    : Simulation(other),
      model_(other.model_),
      armies_(other.armies_),
      seed_(other.seed_),
      unit_ticks_(other.unit_ticks_),
      outcome_(other.outcome_),
      workspace_(std::make_unique<Workspace>(model_)) {}

Battle& Battle::operator=(const Battle& other) {
  if (this == &other) return *this;
  Simulation::operator=(other);
  model_ = other.model_;
  armies_ = other.armies_;
  seed_ = other.seed_;
  unit_ticks_ = other.unit_ticks_;
  outcome_ = other.outcome_;
  workspace_ = std::make_unique<Workspace>(model_);
  return *this;
}

Battle::~Battle() = default;

void Battle::Reset(const PerTeam<Params>& params, uint64_t seed) {
  for (const Params& each : params) each.Validate();
  RestartClock();
  seed_ = seed;
  unit_ticks_ = 0;
  outcome_ = Outcome::kUndecided;
  for (int team = 0; team < kTeams; ++team) {
    Army& army = armies_[team];
    const Params chosen = params[team];
    Disband(army, model_.sides[team].cap);
    Adopt(View(team), chosen);
    army.base_hp = model_.rules.base_hp;
    Muster(View(team), seed);
  }
}

void Battle::SetParams(int team, const Params& params) {
  RequireTeam(team);
  params.Validate();
  Army& army = armies_[team];
  if (params.sight != army.params.sight) Alert(army);
  Adopt(View(team), params);
}

void Battle::SetControl(int team, Control control) {
  RequireTeam(team);
  Army& army = armies_[team];
  if (std::exchange(army.control, control) == control) return;
  for (const int32_t slot : army.living) Assign(army.units[slot], {Task::kNone});
}

void Battle::Command(int team, int32_t slot, const Order& order) {
  RequireTeam(team);
  Army& army = armies_[team];
  const Army& enemy = armies_[1 - team];
  Require(army.control != Control::kSchedulers, "team ", team, " is run by its schedulers");
  RequireSlot(army, slot);
  Require(order.task >= Task::kMove && order.task <= Task::kHold,
          "an order is to move, attack, heal or hold");
  Order checked{order.task};
  if (order.task == Task::kAttack) {
    RequireSlot(enemy, order.target);
    checked = enemy.units[order.target].alive() ? Order::Attack(order.target) : Order::Hold();
  } else if (order.task == Task::kMove) {
    RequireFinite(ToDouble(order.point), "the point to move to");
    checked = Order::Move({std::clamp<double>(order.point.x, 0, model_.extent.x),
                           std::clamp<double>(order.point.y, 0, model_.extent.y)});
  }
  if (army.units[slot].alive()) Assign(army.units[slot], checked);
}

void Battle::PlaceUnit(int team, int32_t slot, UnitType type, Vec2 position, int32_t hp) {
  RequireTeam(team);
  Army& army = armies_[team];
  RequireSlot(army, slot);
  RequirePlacement(model_, team, {type, position, hp});
  RemoveUnit(team, slot);
  Enlist(View(team), slot, type, position);
  if (hp > 0) army.units[slot].hp = hp;
  Alert(armies_[1 - team]);
}

void Battle::RemoveUnit(int team, int32_t slot) {
  RequireTeam(team);
  Army& army = armies_[team];
  RequireSlot(army, slot);
  if (!army.units[slot].alive()) return;
  Withdraw(army, slot);
  Bury(View(team));
}

void Battle::SetUnits(int team, std::span<const Placement> units) {
  RequireTeam(team);
  Army& army = armies_[team];
  Require(units.size() <= army.units.size(), units.size(), " units are over the team's cap of ",
          army.units.size());
  for (const Placement& unit : units) RequirePlacement(model_, team, unit);
  for (const int32_t slot : army.living) Withdraw(army, slot);
  Bury(View(team));
  for (int32_t slot = 0; slot < std::ssize(units); ++slot) {
    Enlist(View(team), slot, units[slot].type, units[slot].position);
    if (units[slot].hp > 0) army.units[slot].hp = units[slot].hp;
  }
  Alert(armies_[1 - team]);
}

GridFrame Battle::influence_frame() const { return UnitCells(model_); }

void Battle::Influence(int team, Layer layer, int viewer, const GridFrame& frame,
                       std::span<float> out) const {
  RequireTeam(team);
  RequireTeam(viewer);
  frame.Validate();
  Require(out.size() == frame.cell_count(), "out must have one value per cell");
  InfluencePainter& painter = InfluencePainter::Fresh();
  for (const int32_t slot : armies_[team].living) {
    const Unit& unit = armies_[team].units[slot];
    painter.Add(team == viewer ? unit.position : model_.Across(unit.position), unit.type,
                Strength(model_, layer, unit.type));
  }
  painter.Paint(model_, viewer, layer, frame, out);
  for (float& value : out) value = std::min(value, 1.0F);
}

}  // namespace agmen::battle
