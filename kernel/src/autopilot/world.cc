// A world as a whole: its tick, its map and its custom behaviour.
#include "agmen/autopilot/world.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "agmen/core/error.h"
#include "autopilot/actor.h"

namespace agmen::autopilot {
namespace {

std::unique_ptr<Stage> MakeStage(std::vector<Location> locations, const Settings& settings) {
  Require(!locations.empty(), "a world needs at least one location");
  settings.Validate();
  return std::make_unique<Stage>(std::move(locations), settings);
}

void RequireReadyToStep(const Stage& stage) {
  if (stage.callback_depth > 0) throw std::logic_error("an action cannot step its own world");
  for (const Definition& definition : stage.definitions) {
    Require(!definition.awaited, "this world was saved with the custom action '", definition.name,
            "': provide its function before stepping");
  }
  Require(!stage.policy_awaited,
          "this world was saved with a policy: set it again, or clear it, before stepping");
}

void RequireExit(const Stage& stage, ExitId exit) {
  Require(stage.exits.Has(exit), "there is no exit ", exit);
}

}  // namespace

World::World(std::vector<Location> locations, const Settings& settings)
    : Simulation(settings.dt), stage_(MakeStage(std::move(locations), settings)) {
  stage_->world = this;
}

World::World()
    : Simulation(1), stage_(std::make_unique<Stage>(std::vector<Location>{}, Settings{})) {
  stage_->world = this;
}

World::World(World&& other) noexcept : Simulation(other), stage_(std::move(other.stage_)) {
  stage_->world = this;
}

World::~World() = default;

World World::FromSnapshot(std::string_view snapshot) {
  World world;
  world.Restore(snapshot);
  return world;
}

void World::BeforeTick() {
  RequireReadyToStep(*stage_);
  profile().Begin("routes");
  stage_->SyncTerrain();
  stage_->RefreshTables();
}

void World::Tick() {
  Stage& stage = *stage_;
  stage.crowd.Advance(profile());
  ++stage.now;
  stage.Decide(profile());
}

void World::AfterTick() { stage_->ThrowAnyFault(); }

void World::TransferState(Archive& archive) {
  stage_->Transfer(archive);
  stage_->now = tick();
}

const Settings& World::settings() const { return stage_->settings; }
const Crowd& World::crowd() const { return stage_->crowd; }
double World::game_time() const { return static_cast<double>(stage_->now) * dt(); }
std::string& World::attachment() { return stage_->attachment; }
bool World::in_callback() const { return stage_->callback_depth > 0; }

std::span<const std::string> World::location_names() const { return stage_->atlas.names(); }
std::span<const Place> World::places() const { return stage_->atlas.places(); }
std::span<const Exit> World::exits() const { return stage_->exits.exits(); }
std::span<const Seat> World::seats() const { return stage_->seating.seats(); }

CharacterId World::SeatHolder(SeatId seat) const {
  Require(stage_->seating.Has(seat), "there is no seat ", seat);
  return stage_->seating.holder(seat);
}

PlaceId World::AddPlace(const Place& place) {
  stage_->SyncTerrain();
  return stage_->atlas.AddPlace(place);
}

ExitId World::AddExit(PlaceId from, PlaceId to) { return stage_->exits.Add(from, to); }

SeatId World::AddSeats(std::span<const Seat> seats) {
  stage_->SyncTerrain();
  return stage_->seating.Add(seats);
}

void World::SetSeatUsable(std::span<const int64_t> seats, bool usable) {
  for (const int64_t seat : seats) Require(stage_->seating.Has(seat), "there is no seat ", seat);
  for (const int64_t seat : seats) stage_->seating.SetUsable(static_cast<SeatId>(seat), usable);
}

void World::SetExitBanned(ExitId exit, bool banned) {
  RequireExit(*stage_, exit);
  stage_->exits.SetBanned(exit, banned);
  stage_->routes_in_doubt |= banned;
}

void World::SetExitAllowed(Ids ids, ExitId exit, bool allowed) {
  RequireCharacters(ids);
  RequireExit(*stage_, exit);
  for (const CharacterId id : ids) {
    std::vector<ExitId>& passes = stage_->characters[id].passes;
    std::erase(passes, exit);
    if (allowed) passes.push_back(exit);
  }
  stage_->routes_in_doubt |= !allowed;
}

void World::Prepare() {
  stage_->SyncTerrain();
  stage_->RefreshTables();
}

std::optional<Spot> World::RandomFreePoint(std::span<const LocationId> locations,
                                           CharacterId drawer) {
  for (const LocationId location : locations) stage_->atlas.RequireLocation(location);
  if (drawer != kNone) RequireCharacters(drawer);
  if (locations.empty()) return std::nullopt;
  stage_->SyncTerrain();
  RandomStream& random = drawer == kNone ? stage_->random : stage_->characters[drawer].random;
  const LocationId location = locations[random.Index(static_cast<uint32_t>(locations.size()))];
  return stage_->atlas.RandomFreePoint(location, random);
}

ActionId World::Define(CustomAction action) {
  Require(!action.name.empty() && action.step, "a custom action needs a name and a function");
  std::vector<Definition>& definitions = stage_->definitions;
  auto slot = std::find_if(definitions.begin() + kFirstCustomAction, definitions.end(),
                           [](const Definition& definition) { return definition.name.empty(); });
  if (slot == definitions.end()) slot = definitions.emplace(slot);
  slot->name = action.name;
  slot->code = std::make_shared<const CustomAction>(std::move(action));
  return static_cast<ActionId>(slot - definitions.begin());
}

void World::Provide(ActionId action, StepFunction step, bool batched) {
  stage_->RequireAction(action);
  Require(IsCustom(action) && step, "only a custom action can be given a function");
  Definition& definition = stage_->definitions[action];
  definition.code =
      std::make_shared<const CustomAction>(CustomAction{definition.name, std::move(step), batched});
  definition.awaited = false;
}

World::References World::ForgetUnused() {
  References references = stage_->FindReferences();
  for (ActionId action = kFirstCustomAction; action < std::ssize(stage_->definitions); ++action) {
    if (!std::ranges::binary_search(references.custom_actions, action)) {
      stage_->definitions[action] = {};
    }
  }
  return references;
}

World::References World::FindReferences() const { return stage_->FindReferences(); }

void World::SetPolicy(Policy policy) {
  stage_->policy = policy ? std::make_shared<const Policy>(std::move(policy)) : nullptr;
  // Giving a loaded world its policy back changes nothing in it.
  if (std::exchange(stage_->policy_awaited, false)) return;
  for (const CharacterId id : crowd().Ids()) Actor(*stage_, id).WakeIfIdle();
}

State World::StateNamed(std::string_view name) {
  constexpr size_t kMaxStates = 65'536;
  Stage& stage = *stage_;
  if (const auto known = stage.states_by_name.find(name); known != stage.states_by_name.end()) {
    return known->second;
  }
  Require(stage.state_names.size() < kMaxStates, "a world may have at most ", kMaxStates,
          " different states");
  stage.state_names.emplace_back(name);
  return stage.states_by_name[std::string(name)] = static_cast<State>(stage.state_names.size() - 1);
}

std::vector<std::string> World::ActionNames() const {
  std::vector<std::string> names;
  names.reserve(stage_->definitions.size());
  for (const Definition& definition : stage_->definitions) names.push_back(definition.name);
  return names;
}

std::span<const std::string> World::state_names() const { return stage_->state_names; }

std::vector<Tally> World::Tallies() const {
  std::vector<Tally> tallies;
  tallies.reserve(stage_->definitions.size());
  for (const Definition& definition : stage_->definitions) tallies.push_back(definition.tally);
  for (const Character& self : stage_->characters) {
    if (self.action != kNoAction) tallies[self.action].ticks += stage_->now - self.started_at;
  }
  return tallies;
}

}  // namespace agmen::autopilot
