// A crowd's life: making it, ticking it, storing it.
#include "agmen/crowd/crowd.h"

#include <algorithm>

#include "agmen/core/error.h"
#include "crowd/state.h"

namespace agmen {

Crowd::Crowd(std::vector<std::shared_ptr<SharedTerrain>> locations, const CrowdSettings& settings)
    : Simulation(settings.dt), state_(std::make_unique<crowd::State>()) {
  settings.Validate();
  state_->settings = settings;
  state_->wayfinder.SetLocations(std::move(locations));
}

Crowd Crowd::FromSnapshot(std::string_view snapshot) {
  Crowd restored({}, {});
  restored.Restore(snapshot);
  return restored;
}

Crowd::Crowd(Crowd&& other) noexcept = default;
Crowd& Crowd::operator=(Crowd&& other) noexcept = default;
Crowd::~Crowd() = default;

void Crowd::TransferState(Archive& archive) { state_->Transfer(archive); }

void Crowd::SyncTerrain() { state_->wayfinder.SyncTerrain(tick(), state_->newly_stranded); }

void Crowd::BeforeTick() {
  profile().Begin("routes");
  SyncTerrain();
}

void Crowd::Tick() { RunPhases(profile()); }

void Crowd::Advance(Profile& profile) {
  RunPhases(profile);
  CountTick();
}

void Crowd::RunPhases(Profile& profile) {
  crowd::State& state = *state_;
  profile.Begin("routes");
  state.wayfinder.ServeRequests(tick(), state.newly_stranded);

  if (!state.steered.empty()) {
    profile.Begin("steering");
    state.steered.Steer(state, tick());
  }
  state.mover.Advance(state.agents, state.wayfinder, state.settings, state.census, tick(), profile);
  state.roster.Reorder(state.mover.index().order());
  state.steered.Turn(state);

  profile.Begin("arrivals");
  const auto report = [&](const std::vector<uint32_t>& ranks, std::vector<AgentId>& ids) {
    ids.clear();
    ids.reserve(ranks.capacity());
    for (const uint32_t rank : ranks) {
      if (!state.roster.removed(rank)) ids.push_back(state.roster.IdOf(rank));
    }
  };
  std::ranges::sort(state.newly_stranded);
  report(state.newly_stranded, state.stranded);
  state.newly_stranded.clear();
  report(state.mover.events().arrived, state.arrivals);
  for (const uint32_t rank : state.mover.events().lost)
    state.wayfinder.RequestRoute(rank, tick() + 1);

  if (state.doorways.empty()) return;
  profile.Begin("sources and exits");
  state.doorways.Operate(state, tick());
}

int64_t Crowd::AddExit(Area area) {
  return state_->doorways.AddExit(std::move(area), state_->wayfinder);
}

void Crowd::AddSource(AgentSource source) {
  SyncTerrain();
  state_->doorways.AddSource(std::move(source), state_->wayfinder, tick());
}

}  // namespace agmen
