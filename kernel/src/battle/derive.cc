// Waypoints for a map that has only its two bases. Lengths are those of the default map.
#include <algorithm>
#include <cmath>
#include <utility>

#include "agmen/battle/scenario.h"
#include "agmen/core/error.h"
#include "agmen/navigation/flow_field.h"

namespace agmen::battle {
namespace {

constexpr double kBaseDistance = 90;
constexpr double kRecruitDistance = 4;
constexpr double kBankDistance = 6;
constexpr double kHealingDistance = 22;
constexpr double kCrossingSpacing = 18;
constexpr double kLongestWayRound = 1.6;  // Times the shortest way between the bases.
constexpr size_t kMostCrossings = 12;

class Surveyor {
 public:
  explicit Surveyor(Scenario& scenario)
      : scenario_(scenario), frame_{scenario.width, scenario.height} {
    std::vector<float> cost(frame_.cell_count());
    std::ranges::transform(scenario.ground, cost.begin(),
                           [](uint8_t code) { return code < kOpenGrounds ? 1.0F : kBlocked; });
    graph_ = GridGraph(frame_, cost);
    std::vector<int32_t> edges;
    for (int32_t cell = 0; cell < cell_count(); ++cell) {
      if (graph_.open(cell) && graph_.moves()[cell] != 0xff) edges.push_back(cell);
    }
    clearance_ = DistancesTo(edges);
    for (int team = 0; team < kTeams; ++team) {
      to_base_[team] = DistancesTo({frame_.CellAt(scenario.camps[team].base)});
    }
    shortest_ = to_base_[0][frame_.CellAt(scenario.camps[1].base)];
    Require(shortest_ != kUnreachable, "there is no way between the two bases");
    Require(shortest_ >= 10, "the bases must be at least 10 cells apart");
  }

  void Survey() {
    const double apart = Distance(scenario_.camps[0].base, scenario_.camps[1].base);
    scenario_.scale = std::max(apart, 10.0) / kBaseDistance;
    // Zones are discs, so they follow the straight distance, but marches follow the ground.
    scenario_.rules.time_limit =
        std::min(std::round(scenario_.rules.time_limit * std::max(shortest_ / apart, 1.0)), 1e5);
    MarkHalves();
    FindCrossings();
    const int32_t main = frame_.CellAt(scenario_.crossings[0].center);
    for (int team = 0; team < kTeams; ++team) {
      Camp& camp = scenario_.camps[team];
      camp.front = frame_.Center(WalkHome(team, main, to_base_[team][main] / 2));
      camp.recruit = frame_.Center(WalkHome(team, main, kRecruitDistance * scenario_.scale));
      FindHealingPoints(team);
    }
  }

 private:
  int32_t cell_count() const { return static_cast<int32_t>(frame_.cell_count()); }
  double WayThrough(int32_t cell) const { return to_base_[0][cell] + to_base_[1][cell]; }

  std::vector<double> DistancesTo(const std::vector<int32_t>& goals) const {
    std::vector<double> distance(frame_.cell_count());
    DistanceField(graph_, goals, distance);
    return distance;
  }

  // Follows the way to a base until that much of it is left.
  int32_t WalkHome(int team, int32_t cell, double left) const {
    while (to_base_[team][cell] > std::max(left, 0.0))
      cell = Downhill(graph_, to_base_[team], cell);
    return cell;
  }

  void MarkHalves() {
    scenario_.halves.assign(frame_.cell_count(), kNobodysHalf);
    for (int32_t cell = 0; cell < cell_count(); ++cell) {
      const double lead = to_base_[0][cell] - to_base_[1][cell];
      if (WayThrough(cell) != kUnreachable && std::abs(lead) > 1.5)
        scenario_.halves[cell] = lead > 0;
    }
  }

  // Border cells, best first: on a short way between the bases, and in the middle of their gap.
  void FindCrossings() {
    std::vector<std::pair<double, int32_t>> border;
    for (int32_t cell = 0; cell < cell_count(); ++cell) {
      if (scenario_.halves[cell] != kNobodysHalf) continue;
      if (WayThrough(cell) > kLongestWayRound * shortest_) continue;
      border.emplace_back(WayThrough(cell) - 3 * std::min(clearance_[cell], 2 * scenario_.scale),
                          cell);
    }
    std::ranges::sort(border);
    for (const auto& [rank, cell] : border) {
      Crossing crossing{frame_.Center(cell), {}};
      const auto crowds = [&](const Crossing& other) {
        return Distance(other.center, crossing.center) < kCrossingSpacing * scenario_.scale;
      };
      if (std::ranges::any_of(scenario_.crossings, crowds)) continue;
      for (int team = 0; team < kTeams; ++team) {
        const double left = to_base_[team][cell] - kBankDistance * scenario_.scale;
        crossing.banks[team] = frame_.Center(WalkHome(team, cell, left));
      }
      scenario_.crossings.push_back(crossing);
      if (scenario_.crossings.size() == kMostCrossings) break;
    }
  }

  // Two roomy spots a short walk from the base, on either flank of the way to the front.
  void FindHealingPoints(int team) {
    const Camp& camp = scenario_.camps[team];
    const Vec2 forward = Normalized(camp.front - camp.base);
    const double scale = scenario_.scale;
    for (const double flank : {1, -1}) {
      const Vec2 ideal = camp.base + (forward * 0.4 + LeftOf(forward) * (0.9 * flank)) *
                                         (kHealingDistance * scale);
      std::pair best{kUnreachable, 0};
      for (int32_t cell = 0; cell < cell_count(); ++cell) {
        if (scenario_.halves[cell] != team) continue;
        if (to_base_[team][cell] > 1.2 * kHealingDistance * scale) continue;
        const double room = std::min(clearance_[cell], 2 * scale);
        best = std::min(best, {Distance(frame_.Center(cell), ideal) - 2 * room, cell});
      }
      scenario_.healing_points.push_back(frame_.Center(best.second));
    }
  }

  Scenario& scenario_;
  GridFrame frame_;
  GridGraph graph_;
  PerTeam<std::vector<double>> to_base_;
  std::vector<double> clearance_;
  double shortest_ = 0;
};

}  // namespace

Scenario Scenario::Derive(int32_t width, int32_t height, std::vector<uint8_t> ground,
                          const PerTeam<Vec2>& bases) {
  Scenario scenario;
  scenario.width = width;
  scenario.height = height;
  scenario.ground = std::move(ground);
  scenario.ValidateGround();
  for (int team = 0; team < kTeams; ++team) {
    scenario.RequireOpen(bases[team], "a base");
    scenario.camps[team].base = bases[team];
  }
  Surveyor(scenario).Survey();
  return scenario;
}

}  // namespace agmen::battle
