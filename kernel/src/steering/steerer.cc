#include "agmen/steering/steerer.h"

#include <algorithm>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "steering/job.h"
#include "steering/range.h"

namespace agmen::steering {
namespace {

using Kind = Behaviour::Kind;

constexpr size_t kChunk = 2048;

/// Strips a little higher than `range`, since neighbours are told apart in floats.
CellShape ShapeFor(float range) {
  const double height = std::max(range * 1.001, 1e-3);
  return {height, height / kColumnsPerRange};
}

std::optional<float> NeighbourRange(const Blend& blend) {
  std::optional<float> range;
  for (const Behaviour& behaviour : blend.behaviours()) {
    if (behaviour.uses_neighbours())
      range = std::max(range.value_or(0), behaviour.parameters.radius);
  }
  return range;
}

void PlaceSlots(const Job& job, const Behaviour& formation) {
  Buffer<Vec2>& slots = job.scratch.slots;
  const Target& target = formation.target;
  Vec2 leader = ValueOr<Vec2>(target.points, 0);
  float heading = ValueOr<float>(target.headings, 0);
  auto leading_member = job.members.end();
  if (!target.agents.empty()) {
    const int32_t index = job.IndexOf(target.agents[0]);
    if (index == kNobody) return slots.assign(job.members.size(), {});
    leader = job.agents.positions[index];
    heading = ValueOr(job.agents.headings, index);
    leading_member = std::ranges::find(job.members, static_cast<uint32_t>(index));
  }
  const bool leader_is_member = leading_member != job.members.end();
  slots.resize(job.members.size() - (leader_is_member ? 1 : 0));
  formation.pattern.Offsets(slots);
  const Vec2 forward = UnitVector(heading);
  for (Vec2& slot : slots) slot = leader + FromLeaderFrame(slot, forward);
  if (leader_is_member)
    slots.insert(slots.begin() + (leading_member - job.members.begin()), leader);
}

void RestInactiveMembers(const Job& job) {
  if (job.agents.locations.empty()) return;
  for (size_t member = 0; member < job.members.size(); ++member) {
    const uint32_t agent = job.members[member];
    if (job.Location(agent) < 0)
      job.motions[member] = {{}, ValueOr(job.agents.headings, agent), {}, 0};
  }
}

// The most agents of a cell that are looked at, which keeps a pile from costing its size squared.
// It allows for the shortest range having fewer neighbours than the one that set the cells.
uint32_t MostPerCell(const Blend& blend, float range) {
  constexpr double kMost = 128;
  double shortest = range;
  for (const Behaviour& behaviour : blend.behaviours()) {
    if (behaviour.uses_neighbours() && behaviour.parameters.radius > 0)
      shortest = std::min<double>(shortest, behaviour.parameters.radius);
  }
  const double ratio = shortest > 0 ? range / shortest : 1;
  return static_cast<uint32_t>(std::min<double>(kMost * ratio * ratio, kMaxAgents));
}

bool HasFullerCell(const CellIndex& index, uint32_t most) {
  return std::ranges::any_of(index.strips(), [&](const CellIndex::Strip& strip) {
    // A cell of more than `most` places holds two successive ones of these.
    const size_t step = most / 2;
    for (size_t place = strip.begin; place + step < strip.end; place += step) {
      if (index.columns()[place] == index.columns()[place + step]) return true;
    }
    return false;
  });
}

// Keeps `most` evenly spaced bodies of each fuller cell, to stand for all.
void SampleFullCells(Steerer::Scratch& scratch, uint32_t most) {
  const CellIndex& index = scratch.agent_index;
  scratch.bodies_before.clear();
  scratch.bodies_before.reserve(scratch.bodies.capacity() + 1);
  if (!HasFullerCell(index, most)) return;
  scratch.bodies_before.resize(index.placed() + 1);
  uint32_t kept = 0;
  for (const CellIndex::Strip& strip : index.strips()) {
    for (uint32_t begin = strip.begin, end = begin; begin < strip.end; begin = end) {
      while (end < strip.end && index.columns()[end] == index.columns()[begin]) ++end;
      std::fill_n(&scratch.bodies_before[begin], end - begin, kept);
      const uint32_t samples = std::min(end - begin, most);
      for (uint64_t sample = 0; sample < samples; ++sample, ++kept) {
        scratch.bodies[kept] = scratch.bodies[begin + sample * (end - begin) / samples];
        scratch.bodies[kept].weight = static_cast<float>(end - begin) / static_cast<float>(samples);
      }
    }
  }
  scratch.bodies_before.back() = kept;
}

void SteerInCellOrder(const Job& job, float range) {
  Steerer::Scratch& scratch = job.scratch;
  scratch.member_of.assign(job.agents.positions.size(), kNobody);
  for (size_t member = 0; member < job.members.size(); ++member) {
    int32_t& known = scratch.member_of[job.members[member]];
    Require(known == kNobody, "members lists agent ", job.members[member], " twice");
    known = static_cast<int32_t>(member);
  }
  scratch.agent_index.Build(job.agents.positions, ShapeFor(range), job.agents.locations);
  const size_t placed = scratch.agent_index.placed();
  scratch.bodies.resize(placed);
  ParallelFor(placed, 4 * kChunk,
              [&](size_t begin, size_t end) { DescribeBodies(job, begin, end); });
  SampleFullCells(scratch, MostPerCell(job.blend, range));
  ParallelFor(placed, kChunk / 2, [&](size_t begin, size_t end) {
    PollInterrupt();
    SteerPlaces(job, begin, end);
  });
}

}  // namespace

void Agents::Validate() const {
  const auto require_each = [&](size_t size, std::string_view name) {
    Require(size == 0 || size == positions.size(), name, " must have one entry for each of ",
            positions.size(), " agents, got ", size);
  };
  require_each(velocities.size(), "velocities");
  require_each(headings.size(), "headings");
  require_each(max_speeds.size(), "max_speeds");
  require_each(ids.size(), "ids");
  require_each(locations.size(), "locations");
  RequireInRange(positions, "positions");
  RequireInRange(velocities, "velocities");
  RequireInRange(headings, "headings");
  for (const float speed : max_speeds) RequireSize(speed, "max_speeds");
}

void MemberState::Validate() const {
  Require(InRange(turn_rate) && InRange(wander_angle) && std::isfinite(lingered),
          "a member's steering state must be finite");
}

void MemberState::Transfer(Archive& archive) {
  archive(row, turn_rate, wander_angle, waypoint, backwards, lingered);
  if (archive.reading()) Validate();
}

std::vector<MemberState> NewStates(size_t count) {
  std::vector<MemberState> states(count);
  for (uint32_t row = 0; row < count; ++row) states[row].row = row;
  return states;
}

int32_t Job::IndexOf(int64_t id) const {
  int64_t index = id;
  if (agents.index_of) {
    index = (*agents.index_of)(id);
  } else if (!agents.ids.empty()) {
    const auto found = std::ranges::lower_bound(agents.ids, id);
    index = found != agents.ids.end() && *found == id ? found - agents.ids.begin() : kNobody;
  }
  return index >= 0 && index < std::ssize(agents.positions) ? static_cast<int32_t>(index) : kNobody;
}

Steerer::Steerer() = default;
Steerer::Steerer(const Steerer& /*other*/) {}
Steerer& Steerer::operator=(const Steerer& other) {
  if (this != &other) scratch_.reset();
  return *this;
}
Steerer::~Steerer() = default;

void Steerer::Steer(const Blend& blend, const Agents& agents, std::span<const uint32_t> members,
                    const Step& step, std::span<MemberState> states, std::span<Motion> motions) {
  Require(step.dt >= 1e-6 && step.dt <= kMaxMagnitude, "dt must be from 1e-6 to 1e6, got ",
          step.dt);
  Require(agents.positions.size() <= kMaxAgents, "at most ", kMaxAgents, " agents can be steered");
  Require(states.size() == members.size() && motions.size() == members.size(),
          "state must have one entry for each of ", members.size(), " members, got ",
          states.size());
  if (members.empty()) return;
  Require(std::ranges::max(members) < agents.positions.size(), "members must be indices below ",
          agents.positions.size());
  if (!scratch_) scratch_ = std::make_unique<Scratch>();
  const Job job{blend, agents, members, step, states, motions, *scratch_};

  std::optional<float> range = NeighbourRange(blend);
  if (const Behaviour* formation = blend.Find(Kind::kFormation)) PlaceSlots(job, *formation);
  if (const Behaviour* hide = blend.Find(Kind::kHide)) {
    scratch_->obstacle_index.Build(hide->points, ShapeFor(hide->parameters.radius));
    if (!range)
      range = hide->parameters.radius;  // Lanes share obstacles if they are close together.
  }
  RestInactiveMembers(job);
  if (range) return SteerInCellOrder(job, *range);
  ParallelFor(members.size(), kChunk,
              [&](size_t begin, size_t end) { SteerMembers(job, begin, end); });
}

void MoveMembers(std::span<const Vec2> positions, std::span<const uint32_t> members,
                 std::span<const Motion> motions, double dt, const Walls* walls, double radius,
                 std::span<Vec2> moved) {
  ParallelFor(members.size(), 8 * kChunk, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Vec2 from = positions[members[i]];
      const Vec2 step = ToDouble(motions[i].velocity) * dt;
      moved[i] = walls == nullptr ? from + step : walls->Move(from, step, radius);
    }
  });
}

}  // namespace agmen::steering
