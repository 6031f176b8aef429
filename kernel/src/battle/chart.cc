#include "battle/chart.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/space/rings.h"
#include "battle/numbers.h"

namespace agmen::battle {
namespace {

bool LeftToRight(Vec2 a, Vec2 b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); }

std::vector<float> Costs(const Chart::Outline& outline, const PerGround<double>& cost) {
  std::vector<float> costs(outline.ground.size());
  std::ranges::transform(outline.ground, costs.begin(), [&](Ground ground) {
    return ground < kOpenGrounds ? static_cast<float>(cost[ground]) : kBlocked;
  });
  return costs;
}

// The cells that a field ends in: those near the place and in sight of it. A patch instead of one
// cell keeps a large army from marching in single file.
std::vector<int32_t> GoalCells(const Chart::Ways& ways, Vec2 place, double radius) {
  const GridFrame& frame = ways.terrain->frame();
  std::vector<int32_t> cells;
  const auto reach = static_cast<int32_t>(radius) + 1;
  for (int32_t y = -reach; y <= reach; ++y) {
    for (int32_t x = -reach; x <= reach; ++x) {
      const int32_t cell = frame.CellAt({place.x + x, place.y + y});
      if (cell < 0 || ways.terrain->cost()[cell] == kBlocked) continue;
      const Vec2 center = frame.Center(cell);
      const double distance = Distance(center, place);
      const bool touches =
          std::max(std::abs(center.x - place.x), std::abs(center.y - place.y)) <= 0.5;
      if (touches || (distance <= radius && ways.walls.IsLineClear(center, place, 0))) {
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

// The rings of open cells round each cell.
std::vector<uint8_t> Clearances(const Chart::Outline& outline) {
  const std::vector<uint16_t> rings = RingsToNearest(
      outline.frame, [&](int32_t cell) { return outline.ground[cell] >= kOpenGrounds; }, true);
  std::vector<uint8_t> clearances(rings.size());
  std::ranges::transform(rings, clearances.begin(),
                         [](uint16_t ring) { return std::clamp(ring - 1, 0, 255); });
  return clearances;
}

std::vector<int32_t> BlockedBefore(const Chart::Outline& outline) {
  const size_t width = outline.frame.width;
  const size_t height = outline.frame.height;
  std::vector<int32_t> counts((width + 1) * (height + 1));
  for (size_t y = 0; y < height; ++y) {
    int32_t in_row = 0;
    for (size_t x = 0; x < width; ++x) {
      in_row += outline.ground[y * width + x] >= kOpenGrounds;
      counts[(y + 1) * (width + 1) + x + 1] = counts[y * (width + 1) + x + 1] + in_row;
    }
  }
  return counts;
}

std::vector<uint8_t> NearHealing(const Scenario& scenario, const Chart::Outline& outline) {
  const auto points = std::span(outline.places).last(scenario.healing_points.size());
  const double reach = scenario.rules.heal_radius * scenario.scale + 1;
  std::vector<uint8_t> near(outline.ground.size());
  for (int32_t cell = 0; cell < std::ssize(near); ++cell) {
    const Vec2 center = outline.frame.Center(cell);
    near[cell] =
        std::ranges::any_of(points, [&](Vec2 point) { return Within(center, point, reach); });
  }
  return near;
}

}  // namespace

Chart::Outline::Outline(const Scenario& scenario, int team)
    : frame{scenario.width, scenario.height} {
  const size_t cells = frame.cell_count();
  ground.resize(cells);
  halves.resize(cells);
  for (size_t cell = 0; cell < cells; ++cell) {
    const size_t source = team == 0 ? cell : cells - 1 - cell;
    ground[cell] = static_cast<Ground>(scenario.ground[source]);
    const uint8_t owner = scenario.halves[source];
    halves[cell] = owner == kNobodysHalf ? Half::kNobodys
                   : owner == team       ? Half::kOwn
                                         : Half::kEnemy;
  }
  const auto turned = [&](Vec2 point) {
    return team == 0 ? point : Vec2{frame.width - point.x, frame.height - point.y};
  };
  crossing_ids.resize(scenario.crossings.size());
  std::iota(crossing_ids.begin(), crossing_ids.end(), 0);
  std::stable_sort(crossing_ids.begin() + 1, crossing_ids.end(), [&](int32_t a, int32_t b) {
    return LeftToRight(turned(scenario.crossings[a].center), turned(scenario.crossings[b].center));
  });
  const Camp& own = scenario.camps[team];
  const Camp& enemy = scenario.camps[1 - team];
  places = {own.base, enemy.base, own.front, enemy.front, scenario.crossings[0].banks[1 - team]};
  for (const int32_t id : crossing_ids) {
    crossings.push_back(turned(scenario.crossings[id].center));
    places.push_back(scenario.crossings[id].banks[team]);
  }
  places.insert(places.end(), scenario.healing_points.begin(), scenario.healing_points.end());
  std::ranges::transform(places, places.begin(), turned);
  std::sort(places.end() - std::ssize(scenario.healing_points), places.end(), LeftToRight);
}

Chart::Ways::Ways(const Scenario& scenario, const Outline& outline)
    : terrain(std::make_shared<const Terrain>(outline.frame, Costs(outline, {1, 1, 1}))),
      walls(*terrain, 0.95),
      navigator(terrain),
      fields(outline.places.size()) {
  navigator.Prepare(kRouteClearance);
  for (int type = 0; type < kUnitTypes; ++type) {
    graphs[type] = GridGraph(outline.frame, Costs(outline, scenario.units[type].cost));
  }
  clearance = Clearances(outline);
  blocked_before = BlockedBefore(outline);
  near_healing = NearHealing(scenario, outline);
  const double radius = std::min(scenario.rules.arrival_margin / 2 * scenario.scale, 64.0);
  ParallelTasks(fields.size() * kUnitTypes, [&](size_t task) {
    PollInterrupt();
    const size_t place = task / kUnitTypes;
    const size_t type = task % kUnitTypes;
    fields[place][type] = StepField(graphs[type], GoalCells(*this, outline.places[place], radius));
  });
}

Battlefield::Battlefield(Scenario scenario) : scenario_(std::move(scenario)) {
  scenario_.Validate();
  Chart first{{scenario_, 0}, nullptr};
  first.ways = std::make_shared<const Chart::Ways>(scenario_, first.outline);
  scenario_.ForEachWaypoint([&](Vec2 point, std::string_view name) {
    Require(first.Reachable(point), name, " at ", point, " cannot be reached from the base at ",
            scenario_.camps[0].base);
  });
  Chart second{{scenario_, 1}, first.ways};
  if (second.outline.ground != first.outline.ground ||
      second.outline.places != first.outline.places) {
    second.ways = std::make_shared<const Chart::Ways>(scenario_, second.outline);
  }
  charts_ = {std::make_shared<const Chart>(std::move(first)),
             std::make_shared<const Chart>(std::move(second))};
}

std::shared_ptr<const Battlefield> Battlefield::Default() {
  static const auto battlefield = [] {
    const ScopedInterruptCheck uninterrupted(nullptr);
    return std::make_shared<const Battlefield>(Scenario::Default());
  }();
  return battlefield;
}

}  // namespace agmen::battle
