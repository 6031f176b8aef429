#include "crowd/steered_groups.h"

#include "agmen/core/parallel.h"
#include "crowd/state.h"

namespace agmen::crowd {
namespace {

constexpr size_t kTaskSize = 8192;

}  // namespace

void SteeredGroups::Group::Transfer(Archive& archive) {
  archive(number, blend, members, states);
  archive.Check(states.size() == members.size(), "a steered group");
}

void SteeredGroups::Add(State& state, steering::Blend blend, std::span<const AgentId> members) {
  blend.RequireFit(members);
  groups_.push_back({++groups_made_,
                     std::move(blend),
                     {members.begin(), members.end()},
                     steering::NewStates(members.size()),
                     {},
                     {}});
  for (const AgentId id : members) {
    const uint32_t place = state.PlaceOf(id);
    Body& body = state.agents.bodies[place];
    body.Begin(Motion::kSteered);
    body.target = ToDouble(state.agents.velocities[place]);
    body.impatience = 0;
    state.wayfinder.journeys()[body.rank].steered_group = groups_made_;
  }
}

// Finds the members' places, and drops those who have left.
void SteeredGroups::Locate(const State& state, Group& group) const {
  const std::span<const uint32_t> places = state.roster.places();
  group.places.resize(group.members.size());
  ParallelFor(group.members.size(), kTaskSize, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const auto rank = state.roster.Find(group.members[i]);
      const bool stays = rank && steered_[places[*rank]] != 0 &&
                         state.wayfinder.journeys()[*rank].steered_group == group.number;
      group.places[i] = stays ? places[*rank] : Roster::kGone;
    }
  });
  size_t kept = std::ranges::find(group.places, Roster::kGone) - group.places.begin();
  for (size_t i = kept; i < group.members.size(); ++i) {
    if (group.places[i] == Roster::kGone) continue;
    group.members[kept] = group.members[i];
    group.places[kept] = group.places[i];
    group.states[kept++] = group.states[i];
  }
  group.members.resize(kept);
  group.places.resize(kept);
  group.states.resize(kept);
}

void SteeredGroups::Survey(const State& state) {
  const size_t count = state.agents.size();
  velocities_.resize(count);
  headings_.resize(count);
  max_speeds_.resize(count);
  ids_.resize(count);
  steered_.resize(count);
  ParallelFor(count, kTaskSize, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) {
      const Body& body = state.agents.bodies[place];
      // A member accelerates from what it wanted, or being held up once would keep it slow.
      velocities_[place] =
          body.motion == Motion::kSteered ? ToFloat(body.target) : state.agents.velocities[place];
      headings_[place] = body.heading;
      max_speeds_[place] = body.max_speed;
      ids_[place] = state.roster.IdOf(body.rank);
      steered_[place] = body.motion == Motion::kSteered ? 1 : 0;
    }
  });
  walls_.resize(state.wayfinder.locations().size());
  for (int32_t location = 0; location < std::ssize(walls_); ++location) {
    const Ground* ground = state.wayfinder.ground(location);
    walls_[location] = ground != nullptr ? &ground->walls : nullptr;
  }
}

void SteeredGroups::Steer(State& state, int64_t tick) {
  Survey(state);
  for (Group& group : groups_) Locate(state, group);
  std::erase_if(groups_, [](const Group& group) { return group.members.empty(); });
  const auto place_of = [&](int64_t id) -> int64_t {
    const auto rank = state.roster.Find(id);
    return rank ? int64_t{state.roster.PlaceOf(*rank)} : -1;
  };
  const steering::Agents everyone{state.agents.positions, velocities_, headings_, max_speeds_, ids_,
                                  state.agents.layers,    place_of};
  for (Group& group : groups_) {
    group.motions.resize(group.places.size());
    steerer_.Steer(group.blend, everyone, group.places,
                   {state.settings.dt, state.settings.seed, tick, walls_}, group.states,
                   group.motions);
    ParallelFor(group.places.size(), kTaskSize, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        state.agents.bodies[group.places[i]].target = ToDouble(group.motions[i].velocity);
    });
  }
}

void SteeredGroups::Turn(State& state) const {
  for (const Group& group : groups_) {
    if (!group.blend.turns()) continue;
    const std::span<const uint32_t> places = state.roster.places();
    ParallelFor(group.members.size(), kTaskSize, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        state.agents.bodies[places[state.roster.RankOf(group.members[i])]].heading =
            group.motions[i].heading;
    });
  }
}

}  // namespace agmen::crowd
