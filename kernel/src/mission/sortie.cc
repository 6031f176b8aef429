#include "agmen/mission/sortie.h"

#include <algorithm>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"
#include "agmen/influence/influence.h"
#include "mission/theatre.h"

namespace agmen::mission {
namespace {

using Phase = FlightState::Phase;

State InitialState(const Plan& plan) {
  State state;
  state.seed = plan.settings.seed;
  state.units.resize(plan.sides.size());
  state.columns.resize(plan.columns.size());
  for (const Flight& flight : plan.mission->flights) {
    const Group& group = plan.groups[state.flights.size()];
    state.flights.emplace_back().phase = flight.route.empty() ? Phase::kOver : Phase::kPending;
    if (!flight.route.empty())
      std::fill_n(&state.units[group.first], group.count, Unit{flight.route[0].pos.ground()});
  }
  for (const Column& column : plan.columns) {
    const Group& group = plan.groups[column.group];
    std::fill_n(&state.units[group.first], group.count, Unit{.status = Status::kGround});
  }
  size_t unit = plan.first_fixed_unit;
  for (const Stationary& object : plan.mission->stationary) {
    state.units[unit++] = {.position = object.pos.ground(), .status = Status::kGround};
  }
  for (const Gun& gun : plan.guns) {
    state.guns.push_back(
        {gun.sleeps ? GunState::Phase::kAsleep : GunState::Phase::kAwake, gun.hibernation});
  }
  return state;
}

bool IsModest(double value) { return std::abs(value) <= 1e15; }
bool IsModest(Vec2 point) { return IsModest(point.x) && IsModest(point.y); }

void CheckState(const State& state, const Plan& plan, const Archive& archive) {
  archive.Check(
      state.units.size() == plan.sides.size() && state.flights.size() == plan.flights.size() &&
          state.columns.size() == plan.columns.size() && state.guns.size() == plan.guns.size(),
      "the number of units");
  for (const Unit& unit : state.units) {
    archive.Check(IsModest(unit.position) && IsModest(unit.height) &&
                      SquaredLength(unit.facing) < 2 && unit.status <= Status::kDestroyed,
                  "a unit");
  }
  for (size_t i = 0; i < state.flights.size(); ++i) {
    const FlightState& flight = state.flights[i];
    const Goal& goal = flight.goal;
    archive.Check(
        flight.phase <= Phase::kOver && flight.formation <= Formation::kDiamond &&
            (flight.point < plan.flights[i].targets.size() || flight.phase == Phase::kOver) &&
            IsModest(Vec2{flight.heading, flight.speed}) &&
            IsModest(Vec2{flight.cruise_speed, goal.speed}) && IsModest(goal.pos.ground()) &&
            IsModest(goal.pos.z) && IsModest(ToDouble(goal.velocity)),
        "a flight");
  }
  const auto units = std::ssize(state.units);
  for (const Event& event : state.events) {
    archive.Check(event.kind <= Event::Kind::kDestroyed && event.unit >= 0 && event.unit < units &&
                      event.other >= kNone && event.other < units,
                  "an event");
  }
}

}  // namespace

struct Sortie::Parts {
  Theatre At(int64_t tick) {
    return {*plan, state, scratch, tick, static_cast<double>(tick) * plan->settings.dt, logs};
  }

  std::shared_ptr<const Plan> plan;
  // The log takes its memory in ever larger blocks, so that it seldom allocates.
  std::pmr::monotonic_buffer_resource blocks{size_t{1} << 16};
  std::pmr::unsynchronized_pool_resource log_memory{&blocks};
  State state{.events = std::pmr::deque<Event>(&log_memory)};
  Scratch scratch;
  bool logs = true;
};

Sortie::Sortie() : Simulation(1), parts_(std::make_unique<Parts>()) {}

Sortie::Sortie(std::shared_ptr<const Mission> mission, const SortieSettings& settings)
    : Simulation(settings.dt), parts_(std::make_unique<Parts>()) {
  parts_->plan = std::make_shared<const Plan>(std::move(mission), settings);
  parts_->state = InitialState(*parts_->plan);
  MoveColumns(parts_->At(0));
  DirectFlights(parts_->At(0));
}

Sortie Sortie::FromSnapshot(std::string_view snapshot) {
  Sortie sortie;
  sortie.Restore(snapshot);
  return sortie;
}

Sortie::Sortie(const Sortie& other) : Simulation(other), parts_(std::make_unique<Parts>()) {
  parts_->plan = other.parts_->plan;
  parts_->state = other.parts_->state;
}

Sortie& Sortie::operator=(const Sortie& other) {
  if (this == &other) return *this;
  parts_ = Sortie(other).parts_;
  Simulation::operator=(other);
  return *this;
}

Sortie::~Sortie() = default;

void Sortie::Tick() {
  const Theatre end = parts_->At(tick() + 1);
  profile().Begin("guns");
  FireGuns(parts_->At(tick()));
  profile().Begin("columns");
  MoveColumns(end);
  profile().Begin("flying");
  MoveAircraft(end);
  profile().Begin("orders");
  DirectFlights(end);
}

void Sortie::TransferState(Archive& archive) {
  // The mission is stored as its text, so a snapshot can only hold one that the reader accepts.
  if (!archive.hashing()) {
    Source source = archive.reading() ? Source() : *mission()->source;
    SortieSettings settings = archive.reading() ? SortieSettings() : parts_->plan->settings;
    archive(source, settings);
    archive.Check(settings.dt == dt(), "the time step");
    if (archive.reading())
      parts_->plan = std::make_shared<const Plan>(ReadMission(std::move(source)), settings);
  }
  State& state = parts_->state;
  archive(state.seed, state.units, state.flights, state.columns, state.guns, state.spotting,
          state.guns_must_look, state.events);
  if (archive.reading()) CheckState(state, *parts_->plan, archive);
}

bool Sortie::done() const {
  const State& state = parts_->state;
  return std::ranges::all_of(
             state.flights,
             [](const FlightState& flight) { return flight.phase >= Phase::kCircling; }) &&
         std::ranges::all_of(state.columns,
                             [](ColumnPhase phase) { return phase == ColumnPhase::kHalted; });
}

void Sortie::Run(double time_limit) {
  RequireNonNegative(time_limit, "time_limit");
  while (!done() && !parts_->At(tick()).IsPast(time_limit)) Step();
}

void Sortie::Threat(Belligerent side, Against against, bool with_aircraft, const GridFrame& frame,
                    std::span<float> grid) const {
  const Plan& plan = *parts_->plan;
  const Rules& rules = plan.settings.rules;
  std::vector<Vec2> positions;
  std::vector<float> strengths;
  std::vector<double> radii;
  const auto add = [&](uint32_t unit, double skill, double range) {
    if (!units()[unit].live() || !AreEnemies(side, plan.sides[unit])) return;
    positions.push_back(units()[unit].position);
    strengths.push_back(static_cast<float>(1 + skill / 4));
    radii.push_back(range);
  };
  for (const Gun& gun : plan.guns) {
    if (against == Against::kAir && gun.hits_air) add(gun.unit, gun.skill, gun.range);
    if (against == Against::kSurface && gun.hits_surface)
      add(gun.unit, gun.skill, SurfaceRange(gun, parts_->state, rules));
  }
  uint32_t unit = 0;
  for (const Flight& flight : plan.mission->flights) {
    for (const Aircraft& aircraft : flight.aircraft) {
      if (with_aircraft && units()[unit].status == Status::kAirborne) {
        add(unit, SkillLevel(aircraft.skill), rules.aircraft_threat_range);
      }
      ++unit;
    }
  }
  InfluenceMapper().Compute({positions, strengths, radii}, frame, {.snap = false}, grid);
}

std::vector<int32_t> Sortie::Losses(std::span<const uint64_t> seeds, double time_limit) const {
  std::vector<int32_t> losses(seeds.size() * groups().size());
  ParallelTasks(seeds.size(), [&](size_t run) {
    Sortie copy = *this;
    copy.parts_->state.seed = seeds[run];
    copy.parts_->logs = false;
    copy.profile().set_enabled(false);
    copy.Run(time_limit);
    size_t cell = run * groups().size();
    for (const Group& group : groups()) {
      const std::span<const Unit> members = copy.units().subspan(group.first, group.count);
      losses[cell++] =
          static_cast<int32_t>(std::ranges::count(members, Status::kDestroyed, &Unit::status));
    }
  });
  return losses;
}

double Sortie::longest_range() const {
  const Rules& rules = parts_->plan->settings.rules;
  double longest = rules.aircraft_threat_range;
  for (const Gun& gun : parts_->plan->guns) {
    longest = std::max({longest, gun.range, SurfaceRange(gun, parts_->state, rules)});
  }
  return longest;
}

const std::shared_ptr<const Mission>& Sortie::mission() const { return parts_->plan->mission; }
std::span<const Group> Sortie::groups() const { return parts_->plan->groups; }
std::span<const Unit> Sortie::units() const { return parts_->state.units; }
const std::pmr::deque<Event>& Sortie::events() const { return parts_->state.events; }

}  // namespace agmen::mission
