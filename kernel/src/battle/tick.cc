#include <algorithm>

#include "agmen/battle/battle.h"
#include "agmen/core/parallel.h"
#include "battle/combat.h"
#include "battle/economy.h"
#include "battle/stances.h"
#include "battle/team.h"

namespace agmen::battle {
namespace {

using Teams = PerTeam<Team>;

bool IsLarge(const Teams& teams) {
  return std::max(teams[0].own.living.size(), teams[1].own.living.size()) > kUnitsPerTask;
}

// For work that writes only to its own team.
template <class Work>
void ForBoth(const Teams& teams, const Work& work) {
  if (IsLarge(teams)) return ParallelTasks(kTeams, [&](size_t team) { work(teams[team]); });
  for (const Team& team : teams) work(team);
}

template <class Work>
void ForAllUnits(const Teams& teams, const Work& work) {
  if (!IsLarge(teams)) {
    for (const Team& team : teams) work(team, size_t{0}, team.own.living.size());
    return;
  }
  const size_t first_tasks = ChunkCount(teams[0].own.living.size(), kUnitsPerTask);
  const size_t tasks = first_tasks + ChunkCount(teams[1].own.living.size(), kUnitsPerTask);
  ParallelTasks(tasks, [&](size_t task) {
    const Team& team = teams[task >= first_tasks];
    const size_t begin = (task - team.index * first_tasks) * kUnitsPerTask;
    work(team, begin, std::min(begin + kUnitsPerTask, team.own.living.size()));
  });
}

size_t FirstIndex(const Team& team) { return team.index == 0 ? 0 : team.enemy.living.size(); }

void LeaveFootprints(const Team& team) {
  Army& army = team.own;
  army.footprints.clear();
  for (const int32_t slot : army.living) {
    army.footprints.push_back({army.units[slot].position, army.units[slot].type});
  }
  team.scratch.awareness.Forget();
}

// Counts the units in each base zone, and lists their positions.
void Survey(const Team& team, Vec2* positions) {
  const Vec2 base = team.side.places[kOwnBase];
  const Vec2 enemy_base = team.side.places[kEnemyBase];
  const double zone = team.rules.base_zone;
  const Unit* units = team.own.units.data();
  int32_t defenders = 0;
  int32_t attackers = 0;
  for (const int32_t slot : team.own.living) {
    const Vec2 position = *positions++ = units[slot].position;
    defenders += Within(position, base, zone);
    attackers += Within(position, enemy_base, zone);
  }
  team.own.in_own_zone = defenders;
  team.own.in_enemy_zone = attackers;
}

// Indexes the team in its own frame, and leaves its positions in the world's.
void Index(const Team& team, Vec2* positions) {
  const std::span own(positions + FirstIndex(team), team.own.living.size());
  Survey(team, own.data());
  team.scratch.proximity.Build(own, team.own.living);
  team.scratch.enemy_from_place.assign(team.side.places.size(), -1);
  team.scratch.velocities.resize(own.size());
  team.scratch.strikers.resize(own.size());
  team.scratch.strikers_by_task.resize(own.size() / kUnitsPerTask + 1);
  if (team.index == 1) {
    const Vec2 extent = team.model.extent;
    for (Vec2& position : own) position = extent - position;
  }
}

void Fight(const Teams& teams, uint64_t seed) {
  for (const Team& team : teams) Strike(team, seed);
  for (const Team& team : teams) Bury(team);
}

void DamageBases(const Teams& teams, Vec2* scratch) {
  ForBoth(teams, [&](const Team& team) { Survey(team, scratch + FirstIndex(team)); });
  for (const Team& team : teams) {
    const int32_t damage = std::max(team.enemy.in_enemy_zone - team.own.in_own_zone, 0);
    team.own.base_hp = std::max(team.own.base_hp - damage, 0.0);
  }
}

Outcome Judge(const PerTeam<Army>& armies, bool out_of_time) {
  const double first = armies[0].base_hp;
  const double second = armies[1].base_hp;
  if (!out_of_time && first > 0 && second > 0) return Outcome::kUndecided;
  if (first == second) return Outcome::kDraw;
  return first > second ? Outcome::kTeam0Won : Outcome::kTeam1Won;
}

}  // namespace

Constants::Constants(const Model& model)
    : map_cells_per_cell(1 / model.cell_size),
      time_limit(model.Ticks(model.rules.time_limit)),
      heal_delay(model.Ticks(model.rules.heal_delay)),
      provoked_time(model.Ticks(model.rules.provoked_time)),
      chase_period(model.Ticks(model.rules.chase_period)),
      safe_path_period(model.Ticks(2 * model.rules.influence_period)),
      refuge_period(model.Ticks(model.rules.scheduler_period)),
      veer_period(model.Ticks(3 * model.cell_size)),
      influence(model.rules.influence_period, model.dt),
      strategy(model.rules.strategy_period, model.dt),
      schedulers(model.rules.scheduler_period, model.dt),
      healing(model.rules.heal_period, model.dt),
      base_damage(model.rules.base_period, model.dt),
      economy(model.rules.economy_period, model.dt) {
  float top_speed = 0;
  for (int type = 0; type < kUnitTypes; ++type) {
    const UnitStats& stats = model.units[type];
    for (int ground = 0; ground < kOpenGrounds; ++ground) {
      speeds[type][ground] = static_cast<float>(stats.speed / stats.cost[ground]);
    }
    top_speed = std::max(top_speed, std::ranges::max(speeds[type]));
    // Can a unit turn right round within a tick, on any ground?
    acceleration_matters |= model.rules.acceleration * model.dt < 2 * stats.speed;
    for (int target = 0; target < kUnitTypes; ++target) {
      for (const bool aggressive : {false, true}) {
        preference[type][target][aggressive] = Preference(
            model.units, static_cast<UnitType>(type), static_cast<UnitType>(target), aggressive);
      }
    }
  }
  const double longest_step = (top_speed + kMaxPushSpeed) * model.dt;
  ticks_per_cell_closed = static_cast<float>(1 / (2 * longest_step));
  clearance_needed =
      RoundDown((1.01 * longest_step + model.rules.unit_radius) * map_cells_per_cell) + 1;
  const int32_t cap = std::max(model.sides[0].cap, model.sides[1].cap);
  plan_stagger = std::clamp(cap / 128, 1, model.Ticks(1));
}

Team Battle::View(int team) { return {model_, armies_, *workspace_, team, tick()}; }

void Battle::Tick() {
  const Teams teams{View(0), View(1)};
  Workspace& work = *workspace_;
  const Constants& beats = work.constants;
  const size_t count = armies_[0].living.size() + armies_[1].living.size();
  unit_ticks_ += static_cast<int64_t>(count);

  profile().Begin("influence");
  if (beats.influence.IsDue(tick())) ForBoth(teams, LeaveFootprints);
  // A small battle works out only the grids that it reads, but threads need them ready.
  if (IsLarge(teams)) {
    ForBoth(teams, [](const Team& team) { team.scratch.awareness.Prepare(team.own, team.enemy); });
  }

  profile().Begin("strategy");
  const bool allocating = beats.strategy.IsDue(tick());
  const bool scheduling = beats.schedulers.IsDue(tick());
  if (allocating || scheduling) {
    const auto detail = allocating ? Census::Detail::kFull : Census::Detail::kForSchedulers;
    ForBoth(teams, [&](const Team& team) {
      team.scratch.census.Take(model_, team.index, team.own, detail);
    });
  }
  if (allocating) ForBoth(teams, Allocate);

  profile().Begin("schedulers");
  if (scheduling) ForBoth(teams, Schedule);

  profile().Begin("index");
  work.positions.resize(count);
  ForBoth(teams, [&](const Team& team) { Index(team, work.positions.data()); });

  profile().Begin("separation");
  work.separation.Measure(work.positions, model_.rules.unit_radius, work.overlaps);

  profile().Begin("triggers");
  for (size_t team = 0; team < kTeams && IsLarge(teams); ++team) {
    for (size_t place = 0; place < teams[team].side.places.size(); ++place)
      teams[team].NearestEnemyTo(place);
  }
  ForAllUnits(teams, Decide);

  profile().Begin("movement");
  ForAllUnits(teams, [&](const Team& team, size_t begin, size_t end) {
    Move(team, work.overlaps.data() + FirstIndex(team), begin, end);
  });

  profile().Begin("combat");
  Fight(teams, seed_);
  if (beats.healing.IsDue(tick() + 1)) ForBoth(teams, Heal);
  if (beats.base_damage.IsDue(tick() + 1)) DamageBases(teams, work.positions.data());

  profile().Begin("economy");
  if (beats.economy.IsDue(tick() + 1)) {
    const PerTeam<PerType<int32_t>> counts{armies_[0].type_counts, armies_[1].type_counts};
    for (const Team& team : teams) EarnAndRecruit(team, counts[1 - team.index]);
  }
  outcome_ = Judge(armies_, tick() + 1 >= beats.time_limit);
}

}  // namespace agmen::battle
