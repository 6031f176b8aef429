#include "battle/travel.h"

#include <algorithm>
#include <vector>

#include "agmen/core/random.h"

namespace agmen::battle {
namespace {

constexpr int kStepBits = 3;
constexpr size_t kMaxStoredSteps = 21;
constexpr uint64_t kNoSteps = 1;  // A marker bit follows the last step.

// A large army takes turns to search, so that an order to all of it costs no tick much.
int32_t TicksUntilTurn(const Team& team, const Unit& unit) {
  const int32_t stagger = team.constants.plan_stagger;
  if (stagger == 1) return 0;
  const auto slot = static_cast<int32_t>(&unit - team.own.units.data());
  return stagger - 1 - (slot + team.tick) % stagger;
}

void TakeNextStep(const Team& team, Course& course) {
  const uint64_t step = course.steps % (1 << kStepBits);
  course.steps >>= kStepBits;
  course.waypoint += Vec2f{static_cast<float>(kStepX[step]), static_cast<float>(kStepY[step])} *
                     static_cast<float>(team.model.cell_size);
}

bool IsWaySafe(const Team& team, Vec2 from, Vec2 to) {
  const Contour& danger = team.scratch.awareness.DangerToWounded(team.own, team.enemy);
  const auto safe = [&](Vec2 point) {
    return !danger.Contains(static_cast<int32_t>(point.x), static_cast<int32_t>(point.y));
  };
  if (!safe(to)) return false;
  const Vec2 direction = Normalized(to - from);
  const auto steps = static_cast<int32_t>(Distance(from, to));
  for (int32_t step = RoundDown(team.rules.heal_skip) + 1; step <= steps; ++step) {
    if (!safe(from + direction * step)) return false;
  }
  return true;
}

}  // namespace

void PlanSafePath(const Team& team, Unit& unit, uint16_t place) {
  const int32_t wait = TicksUntilTurn(team, unit);
  Course& course = unit.course;
  course = {.expires = team.tick + (wait > 0 ? wait : team.constants.safe_path_period),
            .place = place,
            .kind = Course::Kind::kField};
  if (wait > 0) return;
  const ThreatLevels& threat = team.scratch.awareness.ThreatTo(unit.type, team.enemy);
  const auto low = static_cast<float>(team.own.params.safe_low);
  const auto high = static_cast<float>(team.own.params.safe_high);
  const double cell_size = team.model.cell_size;
  const auto toll = [&threat, low, high, cell_size, unscaled = cell_size == 1](int32_t x,
                                                                               int32_t y) {
    if (!unscaled) {
      x = static_cast<int32_t>((x + 0.5) * cell_size);
      y = static_cast<int32_t>((y + 0.5) * cell_size);
    }
    return threat.Toll(x, y, low, high);
  };
  const Chart::Ways& ways = *team.chart.ways;
  const Detour detour = PlanDetour(ways.graphs[unit.type], ways.fields[place][unit.type], unit.cell,
                                   RoundDown(team.rules.look_ahead), toll);
  if (detour.steps.empty()) return;
  course.kind = Course::Kind::kDetour;
  course.steps = kNoSteps;
  for (size_t i = std::min(detour.steps.size(), kMaxStoredSteps); i-- > 0;) {
    course.steps = course.steps << kStepBits | detour.steps[i];
  }
  course.waypoint = ToFloat(team.chart.outline.frame.Center(unit.cell) * cell_size);
  TakeNextStep(team, course);
}

Vec2f FollowDetour(const Team& team, Unit& unit) {
  Course& course = unit.course;
  if (Within(unit.position, ToDouble(course.waypoint), 0.7 * team.model.cell_size)) {
    if (course.steps <= kNoSteps) {
      course.kind = Course::Kind::kField;
      return March(team, unit, course.place);
    }
    TakeNextStep(team, course);
  }
  return Towards(unit, ToDouble(course.waypoint));
}

void PlanApproach(const Team& team, Unit& unit, Vec2 point) {
  const Chart::Ways& ways = *team.chart.ways;
  const Vec2 from = unit.position * team.constants.map_cells_per_cell;
  const Vec2 to = point * team.constants.map_cells_per_cell;
  Course& course = unit.course;
  course = {.expires = team.tick + team.constants.chase_period, .kind = Course::Kind::kStraight};
  if (ways.InSight(from, to) || !team.chart.Reachable(to)) return;
  if (const int32_t wait = TicksUntilTurn(team, unit); wait > 0) {
    course.expires = team.tick + wait;
    return;
  }
  thread_local std::vector<Vec2> corners;
  if (!ways.navigator.PlanRoute(from, to, kRouteClearance, corners).found) return;
  const auto next = std::ranges::find_if(
      corners, [&](Vec2 corner) { return !Within(from, corner, kRouteClearance); });
  if (next == corners.end()) return;
  course.kind = Course::Kind::kCorner;
  course.waypoint = ToFloat(*next * team.model.cell_size);
}

Vec2f Veer(const Team& team, int32_t slot, Vec2f heading) {
  constexpr double kMostBend = 0.25;
  const uint64_t spell = (team.tick + slot) / team.constants.veer_period;
  const auto bend = static_cast<float>(kMostBend * (2 * ToUnit(MixBits(spell << 32 | slot)) - 1));
  return heading * std::sqrt(1 - bend * bend) + LeftOf(heading) * bend;
}

Vec2f Accelerate(const Team& team, const Unit& unit, Vec2f wanted) {
  const double rate = team.rules.acceleration / team.model.units[unit.type].cost[unit.ground];
  const auto most = static_cast<float>(rate * team.model.dt);
  const Vec2f change = wanted - unit.velocity;
  return Length(change) <= most ? wanted : unit.velocity + Normalized(change) * most;
}

uint16_t FindRefuge(const Team& team, const Unit& unit) {
  const std::vector<Vec2>& places = team.side.places;
  const double reach = team.own.params.heal_search * team.model.scale;
  uint16_t best = kOwnBase;
  double best_distance = reach * reach;
  for (size_t place = team.side.first_healing_place(); place < places.size(); ++place) {
    const double distance = SquaredLength(places[place] - unit.position);
    const bool closer = best == kOwnBase ? distance <= best_distance : distance < best_distance;
    if (!closer || !IsWaySafe(team, unit.position, places[place])) continue;
    best = static_cast<uint16_t>(place);
    best_distance = distance;
  }
  return best;
}

}  // namespace agmen::battle
