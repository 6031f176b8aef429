#include "autopilot/stage.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>
#include <utility>

#include "agmen/core/error.h"

namespace agmen::autopilot {
namespace {

std::vector<std::shared_ptr<SharedTerrain>> TerrainsOf(const std::vector<Location>& locations) {
  std::vector<std::shared_ptr<SharedTerrain>> terrains;
  std::set<std::string_view> names;
  for (const Location& location : locations) {
    Require(location.terrain != nullptr, "location '", location.name, "' has no terrain");
    Require(names.insert(location.name).second, "two locations are named '", location.name, "'");
    terrains.push_back(location.terrain);
  }
  return terrains;
}

std::vector<std::string> NamesOf(std::vector<Location>& locations) {
  std::vector<std::string> names;
  names.reserve(locations.size());
  for (Location& location : locations) names.push_back(std::move(location.name));
  return names;
}

template <class T>
void SortAndMerge(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

void Settings::Validate() const {
  RequirePositive(dt, "dt");
  RequirePositive(walk_speed, "walk_speed");
  RequirePositive(run_speed, "run_speed");
  RequirePositive(exit_length, "exit_length");
  RequireNonNegative(seat_approach, "seat_approach");
  RequirePositive(talk_distance, "talk_distance");
  RequireNonNegative(home_stroll, "home_stroll");
  RequireNonNegative(home_stay, "home_stay");
  RequireNonNegative(failure_pause, "failure_pause");
  RequirePositive(jam_patience, "jam_patience");
  Require(decisions_per_tick > 0, "decisions_per_tick must be positive, got ", decisions_per_tick);
  constexpr double kMaxSpeed = 100;
  Require(std::max(walk_speed, run_speed) <= kMaxSpeed, "speeds may be at most ", kMaxSpeed,
          " m/s");
}

void Settings::Transfer(Archive& archive) {
  archive(seed, avoidance, dt, walk_speed, run_speed, exit_length, seat_approach, talk_distance,
          home_stroll, home_stay, failure_pause, jam_patience, decisions_per_tick);
  if (archive.reading()) Validate();
}

Stage::Stage(std::vector<Location> locations, const Settings& world_settings)
    : settings(world_settings),
      crowd(TerrainsOf(locations), {.model = settings.avoidance,
                                    .dt = settings.dt,
                                    .seed = settings.seed,
                                    .keeps_lanes = true}),
      atlas(crowd, NamesOf(locations)),
      exits(atlas, settings.exit_length),
      seating(atlas, settings.seat_approach),
      random{RandomBits(settings.seed, kNone)} {
  for (LocationId location = 0; atlas.Has(location); ++location) {
    terrain_versions.push_back(crowd.terrain(location).version());
  }
  for (const std::string_view name : kStandardActionNames) {
    definitions.push_back({.name = std::string(name), .registered = true});
  }
  for (const std::string_view name : kStandardStateNames) {
    states_by_name.emplace(name, static_cast<State>(state_names.size()));
    state_names.emplace_back(name);
  }
}

Ticks Stage::TicksIn(double seconds) const {
  constexpr double kRounding = 1e-9;  // Keeps 5 s at 1/60 s from becoming 301 ticks.
  return static_cast<Ticks>(std::clamp(std::ceil(seconds / settings.dt - kRounding), 0.0, 0x1p59));
}

void Stage::SyncTerrain() {
  if (callback_depth > 0) return;
  crowd.SyncTerrain();
  NoteTerrainEdits();
}

void Stage::NoteTerrainEdits() {
  for (LocationId location = 0; atlas.Has(location); ++location) {
    const uint64_t version = crowd.terrain(location).version();
    if (std::exchange(terrain_versions[location], version) == version) continue;
    exits.NoteTerrainEdit(location);
    routes_in_doubt = true;
  }
}

void Stage::RefreshTables() {
  exits.Refresh();
  seating.Refresh();
}

std::shared_ptr<const Rules> Stage::Intern(Rules rules) {
  for (const Rules::Entry& entry : rules.entries) {
    Definition& definition = definitions[entry.action];
    if (!std::exchange(definition.registered, true)) definition.name = entry.name;
  }
  Archive hasher = Archive::Hasher();
  hasher(rules);
  const auto [begin, end] = rules_by_hash.equal_range(hasher.hash());
  for (auto known = begin; known != end; ++known) {
    if (auto stored = known->second.lock(); stored && *stored == rules) return stored;
  }
  if (rules_by_hash.size() > 2 * rules_swept_at) {
    std::erase_if(rules_by_hash, [](const auto& known) { return known.second.expired(); });
    rules_swept_at = rules_by_hash.size();
  }
  auto stored = std::make_shared<const Rules>(std::move(rules));
  rules_by_hash.emplace(hasher.hash(), stored);
  return stored;
}

bool Stage::Guarded(FunctionRef<void()> callback) {
  bool returned = true;
  ++callback_depth;
  try {
    callback();
  } catch (...) {
    if (!fault) fault = std::current_exception();
    returned = false;
  }
  --callback_depth;
  RefreshTables();  // The callback may have added exits or seats.
  return returned;
}

void Stage::ThrowAnyFault() {
  if (fault) std::rethrow_exception(std::exchange(fault, nullptr));
}

void Stage::RequireAction(ActionId action) const {
  Require(action >= 0 && action < std::ssize(definitions) && !definitions[action].name.empty(),
          "there is no action ", action);
}

void Stage::RequireState(State state) const {
  Require(state >= 0 && state < std::ssize(state_names), "there is no state ", state);
}

void Stage::RequireArguments(const Arguments& arguments) const {
  for (const LocationId location : arguments.locations) atlas.RequireLocation(location);
  Require(arguments.to >= kNone && arguments.to < std::ssize(characters), "there is no character ",
          arguments.to);
  RequireNonNegative(arguments.min_dist, "min_dist");
  RequireNonNegative(arguments.max_dist, "max_dist");
  if (arguments.keep_dist != kNone) RequireNonNegative(arguments.keep_dist, "keep_dist");
  Require(arguments.keep_dist <= arguments.min_dist && arguments.min_dist <= arguments.max_dist,
          "follow needs keep_dist <= min_dist <= max_dist");
}

void Stage::RequireCall(const Call& call) const {
  RequireAction(call.action);
  if (call.arguments) RequireArguments(*call.arguments);
  if (call.state != kNoState) RequireState(call.state);
}

void Stage::RequireRules(const Rules& rules) const {
  rules.Validate();
  for (const Rules::Entry& entry : rules.entries) RequireAction(entry.action);
  for (const ActionId action : rules.allow) RequireAction(action);
  for (const ActionId action : rules.block) RequireAction(action);
}

void Stage::RequireHome(Home home) const {
  if (home.location != kNone) atlas.RequireLocation(home.location);
  if (home.door == kNone) return;
  atlas.RequirePlace(home.door);
  Require(atlas.place(home.door).location == home.location,
          "a home's door must be in the home's location");
}

World::References Stage::FindReferences() const {
  World::References found;
  const auto note = [&](ActionId action, const Arguments* arguments = nullptr) {
    if (IsCustom(action)) found.custom_actions.push_back(action);
    if (arguments != nullptr) found.payloads.push_back(arguments->payload);
  };
  std::unordered_set<const Rules*> seen;
  for (const Character& character : characters) {
    note(character.action, character.arguments.get());
    for (const Call& call : character.queue) note(call.action, call.arguments.get());
    const Rules& rules = *character.rules;
    if (!seen.insert(&rules).second) continue;
    for (const Rules::Entry& entry : rules.entries) note(entry.action);
    for (const ActionId action : rules.allow) note(action);
    for (const ActionId action : rules.block) note(action);
  }
  SortAndMerge(found.custom_actions);
  SortAndMerge(found.payloads);
  return found;
}

}  // namespace agmen::autopilot
