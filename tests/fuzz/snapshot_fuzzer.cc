// Any snapshot with a good checksum is refused, or gives a simulation that can be used.
#include <array>
#include <cstring>
#include <stdexcept>

#include "agmen/autopilot/world.h"
#include "agmen/battle/battle.h"
#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "agmen/core/snapshot.h"
#include "agmen/crowd/crowd.h"
#include "exercise.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace agmen::fuzz {
namespace {

using namespace std::string_view_literals;
using fuzz::Query;

/// Wherever they land in a number, these tend to make it zero, negative, huge, infinite or NaN.
constexpr std::array kPatches{"\0"sv,
                              "\x01"sv,
                              "\x02"sv,
                              "\x40"sv,
                              "\x41"sv,
                              "\x4f"sv,
                              "\x7f"sv,
                              "\x80"sv,
                              "\xff"sv,
                              "\x80\x7f"sv,
                              "\xf8\x7f"sv,
                              "\xff\x7f"sv,
                              "\0\0\0\0"sv,
                              "\0\0\0\x80"sv,
                              "\xff\xff\xff\x7f"sv,
                              "\xff\xff\xff\xff"sv,
                              "\0\0\0\0\0\0\0\0"sv,
                              "\xff\xff\xff\xff\xff\xff\xff\x7f"sv,
                              "\xff\xff\xff\xff\xff\xff\xff\xff"sv};

template <class Call>
void UnlessRefused(const Call& call) {
  try {
    call();
  } catch (const std::invalid_argument& refusal) {
    Expect(*refusal.what() != '\0', "a refusal gives its cause");
  }
}

void Query(const Crowd& crowd) {
  const std::vector<AgentId> ids = crowd.Ids();
  for (const size_t size :
       {crowd.Positions().size(), crowd.Velocities().size(), crowd.Goals().size(),
        crowd.Headings().size(), crowd.Radii().size(), crowd.MaxSpeeds().size(),
        crowd.Locations().size(), crowd.ArrivedFlags().size(), crowd.StrandedFlags().size()}) {
    Expect(size == ids.size(), "each column has a value per agent");
  }
  for (const AgentId id : ids) {
    Expect(std::isfinite(crowd.Position(id).x + crowd.Position(id).y), "agents are somewhere");
    Expect(crowd.Location(id) < std::ssize(crowd.locations()), "agents are in a location");
    crowd.WaitingForRoute(id);
  }
}

void Query(const battle::Battle& battle) {
  const GridFrame frame{8, 8, 4};
  std::vector<float> grid(frame.cell_count());
  for (int team = 0; team < battle::kTeams; ++team) {
    for (const int32_t slot : battle.army(team).living) {
      const Vec2 position = battle.army(team).units[slot].position;
      Expect(std::isfinite(position.x + position.y), "units are somewhere");
    }
    battle.Influence(team, battle::Layer::kThreat, 0, frame, grid);
  }
}

void Query(const autopilot::World& world) {
  Query(world.crowd());
  const size_t actions = world.ActionNames().size();
  Expect(world.Tallies().size() == actions, "each action has a tally");
  world.FindReferences();
  for (const autopilot::CharacterId id : world.crowd().Ids()) {
    Expect(world.ActionOf(id) < static_cast<int64_t>(actions) ||
               world.ActionOf(id) == autopilot::kNoAction,
           "a running action has a name");
    Expect(world.SeatOf(id) < std::ssize(world.seats()), "a held seat exists");
    world.SpotOf(id);
    world.PoseOf(id);
    world.IsMoving(id);
  }
}

void Edit(Crowd& crowd) {
  const std::vector<AgentId> ids = crowd.Ids();
  const std::array<Vec2, 1> point{{{2.5, 2.5}}};
  UnlessRefused([&] { crowd.Add({point, point}); });
  if (ids.size() < 2) return;
  UnlessRefused([&] { crowd.SetGoals(std::span(ids).last(1), point); });
  crowd.Remove(std::span(ids).first(ids.size() / 2));
}

void Edit(battle::Battle& battle) {
  UnlessRefused([&] { battle.RemoveUnit(0, 0); });
}

void Edit(autopilot::World& world) {
  const std::vector<autopilot::CharacterId> ids = world.crowd().Ids();
  if (ids.size() < 2) return;
  world.Remove(ids.front());
  world.StartRandom(std::span(ids).subspan(1));
}

void Edit(mission::Sortie& sortie) { sortie = mission::Sortie(sortie); }

template <class Kind>
void Exercise(std::string_view snapshot, int64_t ticks) {
  Kind simulation = Kind::FromSnapshot(snapshot);
  Query(simulation);
  simulation.Step(ticks);
  Edit(simulation);
  simulation.Step(ticks);
  Query(simulation);
  const uint64_t hash = simulation.StateHash();
  Expect(Kind::FromSnapshot(simulation.Snapshot()).StateHash() == hash,
         "a snapshot keeps the state");
}

}  // namespace

/// Mostly changes values in place, since a shift by one byte spoils every later field.
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  RandomStream random{seed};
  const auto below = [&](size_t count) { return static_cast<size_t>(random.Unit() * count); };
  if (size == 0 || below(10) == 0) return LLVMFuzzerMutate(data, size, max_size);
  const size_t at = below(size);
  if (below(3) == 0) {
    data[at] = static_cast<char>(data[at] + below(9) - 4);
  } else {
    kPatches[below(kPatches.size())].copy(data + at, size - at);
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size < sizeof(uint64_t)) return 0;
  std::string snapshot(data, size - sizeof(uint64_t));
  const uint64_t checksum = HashBytes(snapshot);
  snapshot.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);

  const ScopedThreads one(1);
  UnlessRefused([&] {
    const std::string kind = SnapshotKind(snapshot);
    if (kind == "crowd") Exercise<Crowd>(snapshot, 3);
    if (kind == "battle") Exercise<battle::Battle>(snapshot, 13);
    if (kind == "world") Exercise<autopilot::World>(snapshot, 3);
    if (kind == "sortie") Exercise<mission::Sortie>(snapshot, 10);
  });
  return 0;
}

}  // namespace agmen::fuzz
