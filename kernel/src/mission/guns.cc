#include <algorithm>
#include <initializer_list>

#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "mission/theatre.h"

namespace agmen::mission {
namespace {

constexpr double kLongestQuiet = 60;
constexpr size_t kGunsPerTask = 512;

bool IsArmed(UnitType type) {
  return type == UnitType::kArtillery || type == UnitType::kArmor || type == UnitType::kShip;
}

Gun GunFor(const Group& group, Text code, std::optional<Skill> skill, double recharge_time,
           const Rules& rules) {
  Gun gun{.unit = group.first,
          .side = group.side,
          .skill = SkillLevel(skill),
          .reload = recharge_time > 0 ? kMinute * recharge_time : rules.reload_time};
  const auto mentions = [&](std::initializer_list<Text> marks) {
    return std::ranges::any_of(marks, [&](Text mark) { return code.find(mark) != Text::npos; });
  };
  const auto with = [&](double range, bool hits_air, bool hits_surface) {
    gun.range = range;
    gun.hits_air = hits_air;
    gun.hits_surface = hits_surface;
    return gun;
  };
  if (group.type == UnitType::kShip) return with(rules.ship_range, true, true);
  if (mentions({"MG", "Maxime", "DShK"})) return with(rules.machine_gun_range, true, true);
  if (mentions({"85mm", "88mm", "Zenit3K"})) return with(rules.heavy_flak_range, true, false);
  if (mentions({"Flak", "Zenit", "Bofors", "_20mm", "25mm", "AA", "ZSU", "Wirbelwind", "M16"})) {
    return with(rules.light_flak_range, true, false);
  }
  return with(rules.gun_range, false, true);
}

/// Looks past the range as well, to learn how long nothing can come within it.
void Look(const Theatre& theatre, Sighting& sighting) {
  const Plan& plan = theatre.plan;
  const Rules& rules = theatre.rules();
  const Gun& gun = plan.guns[sighting.gun];
  const Position from = theatre.state.units[gun.unit].place();
  Nearest target{kNone, kNever};
  const auto consider = [&](double range, double closing_speed, const auto& search) {
    const Nearest found = search(range + closing_speed * kLongestQuiet);
    if (found.unit != kNone && found.distance <= range) {
      if (found.distance < target.distance) target = found;
    } else if (closing_speed > 0) {
      sighting.quiet_for = std::min(sighting.quiet_for, (found.distance - range) / closing_speed);
    }
  };
  if (gun.hits_air) {
    const double closing_speed = plan.top_flight_speed + MetresPerSecond(rules.closing_speed) +
                                 rules.climb_rate + plan.top_column_speed;
    consider(gun.range, closing_speed, [&](double radius) {
      return theatre.scratch.aircraft.Improve({kNone, radius}, from, gun.side);
    });
  }
  if (gun.hits_surface) {
    consider(SurfaceRange(gun, theatre.state, rules), 2 * plan.top_column_speed,
             [&](double radius) { return theatre.NearestOnSurface(from, gun.side, radius); });
  }
  sighting.target = target.unit;
}

void Act(const Theatre& theatre, const Sighting& sighting) {
  const Gun& gun = theatre.plan.guns[sighting.gun];
  GunState& state = theatre.state.guns[sighting.gun];
  if (state.phase == GunState::Phase::kAsleep && sighting.target != kNone) {
    state.phase = GunState::Phase::kWaking;
    state.ready_at = theatre.now + gun.awakening;
    theatre.Log(Event::Kind::kAlerted, gun.unit, sighting.target);
  }
  if (!theatre.IsPast(state.ready_at)) return;
  if (state.phase == GunState::Phase::kWaking) {
    state.phase = GunState::Phase::kAwake;
    theatre.Log(Event::Kind::kWoke, gun.unit);
  }
  if (sighting.target == kNone) {
    state.quiet_until = theatre.now + sighting.quiet_for;
  } else {
    state.ready_at = theatre.now + gun.reload;
    theatre.Attack(Event::Kind::kFired, gun.unit, sighting.target, gun.skill);
  }
}

}  // namespace

void PlanGuns(Plan& plan) {
  const Group* group = plan.groups.data() + plan.flights.size();
  for (const Chief& chief : plan.mission->chiefs) {
    const Group& column = *group++;
    if (!IsArmed(chief.type) || chief.road.empty()) continue;
    Gun gun = GunFor(column, chief.code, chief.skill, chief.recharge_time, plan.settings.rules);
    gun.hibernation = kMinute * chief.hibernation;
    for (; gun.unit < column.first + column.count; ++gun.unit) plan.guns.push_back(gun);
  }
  for (const Stationary& object : plan.mission->stationary) {
    const Group& site = *group++;
    if (!IsArmed(object.type)) continue;
    Gun gun = GunFor(site, object.code, object.skill, object.recharge_time, plan.settings.rules);
    if (object.range > 0) gun.range = object.range;
    gun.uses_spotter = object.use_spotter;
    gun.sleeps = object.type != UnitType::kArmor;
    gun.awakening = kMinute * object.awakening_time;
    plan.guns.push_back(gun);
  }
  std::erase_if(plan.guns, [](const Gun& gun) { return gun.side == Belligerent::kNone; });
}

void Theatre::IndexSurface() const {
  scratch.columns.Build(state.units, plan.sides, plan.first_column_unit, plan.first_fixed_unit,
                        Status::kGround);
  if (std::exchange(scratch.fixed_is_current, true)) return;
  scratch.fixed.Build(state.units, plan.sides, plan.first_fixed_unit,
                      static_cast<uint32_t>(state.units.size()), Status::kGround);
}

Nearest Theatre::NearestOnSurface(Position from, Belligerent side, double radius) const {
  return scratch.columns.Improve(scratch.fixed.Improve({kNone, radius}, from, side), from, side);
}

void Theatre::Attack(Event::Kind kind, uint32_t attacker, int32_t target, double skill) const {
  const bool is_strike = kind == Event::Kind::kStrike;
  if (is_strike || plan.settings.log_shots) Log(kind, attacker, target);
  if (!plan.settings.damage || target == kNone || !state.units[target].live()) return;
  const double chance = (is_strike ? rules().strike_chance : rules().shot_chance) * (1 + skill);
  if (ToUnit(RandomBits(state.seed, tick, attacker, kind)) >= chance) return;
  state.units[target].status = Status::kDestroyed;
  if (static_cast<uint32_t>(target) >= plan.first_fixed_unit) scratch.fixed_is_current = false;
  Log(Event::Kind::kDestroyed, target, static_cast<int32_t>(attacker));
}

void FireGuns(const Theatre& theatre) {
  State& state = theatre.state;
  const Plan& plan = theatre.plan;
  if (std::exchange(state.guns_must_look, false)) {
    for (GunState& gun : state.guns) gun.quiet_until = 0;
  }
  std::vector<Sighting>& sightings = theatre.scratch.sightings;
  sightings.clear();
  sightings.reserve(state.guns.size());
  for (uint32_t i = 0; i < state.guns.size(); ++i) {
    const GunState& gun = state.guns[i];
    if (theatre.IsPast(std::max(gun.ready_at, gun.quiet_until)) &&
        state.units[plan.guns[i].unit].live()) {
      sightings.push_back({i, kNone, kLongestQuiet});
    }
  }
  if (sightings.empty()) return;
  theatre.scratch.aircraft.Build(state.units, plan.sides, 0, plan.first_column_unit,
                                 Status::kAirborne);
  theatre.IndexSurface();
  ParallelFor(sightings.size(), kGunsPerTask, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) Look(theatre, sightings[i]);
  });
  for (const Sighting& sighting : sightings) Act(theatre, sighting);
}

}  // namespace agmen::mission
