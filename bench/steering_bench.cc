#include <cmath>
#include <numeric>
#include <string>

#include "agmen/steering/steerer.h"
#include "scenes.h"
#include "support.h"

namespace agmen::steering {
namespace {

using bench::Scatter;

/// Open ground with a pillar every 10 m.
Terrain Pillars(int32_t side) {
  std::vector<float> cost(static_cast<size_t>(side) * side, 1);
  for (size_t y = 5; y < static_cast<size_t>(side); y += 10) {
    for (size_t x = 5; x < static_cast<size_t>(side); x += 10) cost[y * side + x] = kBlocked;
  }
  return {{side, side}, std::move(cost)};
}

/// Everyone is a member, at 0.5 agents per square metre, in no spatial order.
void Steer(benchmark::State& state, const Blend& blend) {
  const bench::Case run(state);
  const double side = std::ceil(std::sqrt(2.0 * static_cast<double>(run.size)));
  const std::vector<Vec2> positions = Scatter(run.size, side, 1);
  std::vector<Vec2f> velocities;
  std::vector<float> headings;
  for (const Vec2 draw : Scatter(run.size, 2, 2)) {
    velocities.push_back(ToFloat(draw - Vec2{1, 1}));
    headings.push_back(static_cast<float>(AngleOf(draw - Vec2{1, 1})));
  }
  const Walls walls(Pillars(static_cast<int32_t>(side)), 4);
  const Walls* by_location = &walls;
  std::vector<uint32_t> members(run.size);
  std::iota(members.begin(), members.end(), 0);
  std::vector<MemberState> states = NewStates(run.size);
  std::vector<Motion> motions(run.size);
  Steerer steerer;
  for ([[maybe_unused]] auto _ : state) {
    steerer.Steer(blend, {positions, velocities, headings}, members,
                  {.walls = std::span(&by_location, 1)}, states, motions);
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

#define STEERING_BENCHMARK(name, blend) \
  BENCHMARK_CAPTURE(Steer, name, blend)->Apply(bench::Sizes<1000, 100000>)

STEERING_BENCHMARK(Seek, Seek(Target::Agent(0)));
STEERING_BENCHMARK(Flee, Flee(Target::Agent(0)));
STEERING_BENCHMARK(Arrive, Arrive(Target::Agent(0)));
STEERING_BENCHMARK(Leave, Leave(Target::Agent(0)));
STEERING_BENCHMARK(VelocityMatch, VelocityMatch(Target::Agent(0)));
STEERING_BENCHMARK(Align, Align(Target::Agent(0)));
STEERING_BENCHMARK(AntiAlign, AntiAlign(Target::Agent(0)));
STEERING_BENCHMARK(Face, Face(Target::Agent(0)));
STEERING_BENCHMARK(LookWhereGoing, LookWhereGoing());
STEERING_BENCHMARK(Pursue, Pursue(Target::Agent(0)));
STEERING_BENCHMARK(Evade, Evade(Target::Agent(0)));
STEERING_BENCHMARK(Wander, Wander());
STEERING_BENCHMARK(PathFollowing, PathFollowing(Scatter(10, 40, 3), PathMode::kLoop));
STEERING_BENCHMARK(TolerantPathFollowing,
                   TolerantPathFollowing(Scatter(10, 40, 3), PathMode::kLoop));
STEERING_BENCHMARK(WallAvoidance, WallAvoidance());
STEERING_BENCHMARK(CollisionAvoidance, CollisionAvoidance());
STEERING_BENCHMARK(Hide,
                   Hide(Target::Agent(0), Scatter(2000, 448, 3), std::vector<float>(2000, 1)));
STEERING_BENCHMARK(Separation, Separation());
STEERING_BENCHMARK(Cohesion, Cohesion());
STEERING_BENCHMARK(Alignment, Alignment());
STEERING_BENCHMARK(UnitAvoidance, UnitAvoidance());
STEERING_BENCHMARK(Flocking, Flocking());
STEERING_BENCHMARK(LeaderFollowing, LeaderFollowing(Target::Agent(0)));
STEERING_BENCHMARK(CircleFormation, Formation(Target::Agent(0), Pattern::Circle()));
STEERING_BENCHMARK(SquareFormation, Formation(Target::Agent(0), Pattern::Square(100)));
BENCHMARK_CAPTURE(Steer, CrossFormation, Formation(Target::Agent(0), Pattern::Cross()))
    ->Apply(bench::Sizes<5>);

}  // namespace
}  // namespace agmen::steering
