// Runs a small and a large scene of each simulation and prints their hashes. Every build of one
// commit must print the same, whatever its compiler and CPU. Run it from the repository's root.
//
//     state_hashes [FOLDER]    also saves the small scenes there, as seeds for the fuzzer
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "agmen/autopilot/world.h"
#include "agmen/battle/battle.h"
#include "agmen/core/error.h"
#include "agmen/core/random.h"
#include "agmen/core/simd_target.h"
#include "agmen/crowd/crowd.h"
#include "agmen/mission/sortie.h"
#include "agmen/steering/blend.h"

namespace agmen {
namespace {

/// Maps grow with the population, which keeps the small snapshots small.
struct Size {
  std::string_view name;
  int32_t agents;
  int32_t side;
};

constexpr Size kSmall{"small", 12, 12};
constexpr Size kLarge{"large", 603, 48};

/// A wall with a gap runs up the middle, and the last row is slow.
std::shared_ptr<SharedTerrain> DividedRoom(int32_t side) {
  const GridFrame frame{side, side};
  std::vector<float> cost(frame.cell_count(), 1);
  std::fill(cost.end() - side, cost.end(), 3.0F);
  for (int32_t y = 0; y < side - 3; ++y) cost[y * side + side / 2] = kBlocked;
  return std::make_shared<SharedTerrain>(Terrain(frame, cost));
}

std::shared_ptr<SharedTerrain> RoomWithACutCorner(int32_t side) {
  const double far = side;
  const std::vector<Vec2> corners{{0, 0}, {far, 0}, {far, far - 1}, {far - 1, far}, {0, far}};
  std::vector<Segment> walls(corners.size());
  for (size_t i = 0; i < walls.size(); ++i)
    walls[i] = {corners[i], corners[(i + 1) % walls.size()]};
  return std::make_shared<SharedTerrain>(Terrain::FromOutline({side, side}, walls));
}

std::vector<Vec2> InLeftHalf(const Size& size, uint64_t seed) {
  RandomStream random{seed};
  std::vector<Vec2> points(size.agents);
  for (Vec2& point : points) {
    point = Vec2{1, 1} + Vec2{random.Unit() * 0.4, random.Unit()} * (size.side - 2.0);
  }
  return points;
}

Area Square(Vec2 corner) {
  return {{corner, corner + Vec2{1, 0}, corner + Vec2{1, 1}, corner + Vec2{0, 1}}};
}

/// Walkers with routes, a source and an exit, and steered groups in two more locations.
Crowd BusyCrowd(const Size& size, const CrowdSettings& settings) {
  Crowd crowd({DividedRoom(size.side), RoomWithACutCorner(size.side), nullptr}, settings);
  std::vector<Vec2> goals = InLeftHalf(size, 2);
  for (Vec2& goal : goals) goal.x = size.side - goal.x;
  std::fill_n(goals.begin(), goals.size() * 2 / 3, Vec2{size.side - 1.5, 1.5});
  crowd.Add({InLeftHalf(size, 1), goals});
  crowd.AddExit(Square({size.side - 2.0, 1}));
  crowd.AddSource({Square({1, 1}), goals[0], 1, 100, 0.2F, 1.5F});

  const auto add_group = [&](int64_t location, size_t count) {
    const std::vector<Vec2> points = InLeftHalf(size, crowd.size());
    const std::vector<int64_t> locations(count, location);
    return crowd.Add({.positions = std::span(points).first(count), .locations = locations});
  };
  using steering::Target;
  crowd.Steer(add_group(1, size.agents / 4), steering::Flocking() + steering::WallAvoidance());
  const std::vector<AgentId> leader = add_group(2, 1);
  crowd.Steer(leader, steering::PathFollowing({{0, 0}, {3, 1}}, steering::PathMode::kLoop) +
                          steering::Hide(Target::At({9, 9}), {{4, 4}}, {1}));
  crowd.Steer(add_group(2, 2),
              steering::Formation(Target::Agent(leader[0]), steering::Pattern::Square()));
  crowd.Step(150);
  return crowd;
}

/// A river with two fords, and woods.
std::shared_ptr<const battle::Battlefield> Fords(int32_t side) {
  std::vector<uint8_t> ground(GridFrame{side, side}.cell_count(), battle::kGrass);
  std::fill_n(ground.begin(), 2 * side, battle::kForest);
  for (int32_t y = 4; y < side - 4; ++y) ground[y * side + side / 2] = battle::kWater;
  return std::make_shared<const battle::Battlefield>(battle::Scenario::Derive(
      side, side, ground, {Vec2{2.5, side / 2.0}, Vec2{side - 2.5, side / 2.0}}));
}

battle::Battle Skirmish(const Size& size) {
  const int32_t cap = size.agents / 2;
  const battle::Params bold{.offensive_factor = 1};
  battle::Battle match(battle::Model(Fords(2 * size.side), {{cap, cap}}), {bold, {}}, 1);
  while (match.army(0).lost + match.army(1).lost < cap / 4) {
    Require(!match.finished(), "the battle ended with too little fighting to compare");
    match.Step();
  }
  return match;
}

autopilot::World TwoRooms(const Size& size) {
  using namespace autopilot;
  const double far = size.side;
  World world({{"east", DividedRoom(size.side)}, {"west", RoomWithACutCorner(size.side)}}, {});
  const PlaceId east = world.AddPlace({"door", 0, {0, 3}, {1, 8}});
  const PlaceId west = world.AddPlace({"door", 1, {far - 1, 3}, {far, 8}});
  world.AddExit(east, west);
  world.AddExit(west, east);
  world.AddSeats(std::vector<Seat>{{{0, {3, 5}}}, {{0, {9, 5}}}, {{1, {5, 9}}}});
  std::vector<Spot> spots;
  for (const Vec2 point : InLeftHalf(size, 1)) {
    spots.push_back({static_cast<LocationId>(spots.size() % 2), point});
  }
  const std::vector<CharacterId> ids = world.Add(spots);
  Actions actions{.rules = Rules::Standard()};
  actions.friends->ids = ids;
  actions.home = {0, world.AddPlace({"home", 0, {2, 10}, {4, 11}})};
  world.SetActions(ids, actions);
  world.SetAuto(ids, true);
  world.Step(700);
  world.Start(7, {kFollow, std::make_shared<Arguments>(Arguments{.to = 8})});
  world.Enqueue(3, {kSit});
  world.Step(20);
  return world;
}

constexpr std::string_view kSmallRaid = R"([Wing]
46ShAP00
II_JG5400
[46ShAP00]
Planes 2
[46ShAP00_Way]
TAKEOFF 0 0 0 0 &0
NORMFLY_405 4000 0 500 300 &0 F6
TRIGGERS 1 0 0 1 0
GATTACK 9000 0 500 300 0_Chief 0 &0
LANDING 0 0 0 0 &0
[II_JG5400]
Planes 1
[II_JG5400_Way]
NORMFLY 15000 0 900 400 &0
NORMFLY 5000 0 900 400 46ShAP00 1 &0
LANDING 15000 0 0 0 &0
[Chiefs]
0_Chief Armor.2-Wirbelwind 2
[0_Chief_Road]
9000 0 120 0 2 5
9000 2000 120
[NStationary]
0_Static vehicles.artillery.Artillery$Flak30_20mm 2 8000 0 360 0.1
)";

mission::Sortie Raid(std::string text, double dt, double seconds) {
  mission::Sortie sortie(mission::ReadMission({std::move(text)}), {.dt = dt});
  sortie.Run(seconds);
  return sortie;
}

std::string FileText(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  Require(file.is_open(), "cannot read ", path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void Report(const std::string& name, const Simulation& simulation,
            const std::filesystem::path& folder) {
  const std::string snapshot = simulation.Snapshot();
  std::cout << name << ": tick " << simulation.tick() << ", state " << simulation.StateHash()
            << ", snapshot " << HashBytes(snapshot) << "\n";
  if (!folder.empty()) std::ofstream(folder / (name + ".agmen"), std::ios::binary) << snapshot;
}

void ReportAll(const Size& size, const mission::Sortie& sortie,
               const std::filesystem::path& folder) {
  const std::string prefix = std::string(size.name) + "-";
  Report(prefix + "crowd", BusyCrowd(size, {.model = {}, .keeps_lanes = true}), folder);
  Report(prefix + "orca-crowd", BusyCrowd(size, {.model = AvoidanceModel::Orca()}), folder);
  Report(prefix + "battle", Skirmish(size), folder);
  Report(prefix + "world", TwoRooms(size), folder);
  Report(prefix + "sortie", sortie, folder);
}

}  // namespace
}  // namespace agmen

int main(int argc, char** argv) try {
  using namespace agmen;
  std::cerr << "On " << SimdTarget() << "\n";
  ReportAll(kSmall, Raid(std::string(kSmallRaid), 5, 75), argc > 1 ? argv[1] : "");
  ReportAll(kLarge, Raid(FileText("data/river_raid.mis"), 0.5, 1500), {});
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
