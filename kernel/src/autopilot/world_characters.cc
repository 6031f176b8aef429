// What a world's user can do to its characters.
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <unordered_map>

#include "agmen/autopilot/world.h"
#include "agmen/core/error.h"
#include "agmen/core/float_mode.h"
#include "agmen/core/interrupt.h"
#include "autopilot/standard_actions.h"

namespace agmen::autopilot {
namespace {

template <class T>
void RequireOneEach(Ids ids, std::span<const T> values, const char* name) {
  Require(values.size() == ids.size(), name, " must have one value for each of ", ids.size(),
          " characters, got ", values.size());
}

void RequireStandingRoom(const Stage& stage, std::span<const Spot> spots) {
  for (const Spot spot : spots) {
    RequireFinite(spot.point, "positions");
    if (spot.location != kNone) stage.atlas.RequireWalkable(spot, "the position");
  }
}

const Character& Checked(const Stage& stage, CharacterId id) {
  Require(stage.Contains(id), "there is no character ", id);
  return stage.characters[id];
}

/// The user has taken over the body, so a standard action must look again at what it was doing.
void Disturb(Actor& actor) {
  if (actor.self.action != kNoAction && !IsCustom(actor.self.action)) actor.WakeAt(actor.stage.now);
}

void Install(Actor& actor, const std::shared_ptr<const Rules>& rules) {
  actor.self.rules = rules;
  ReserveCooldowns(actor.self);
  actor.WakeIfIdle();
}

}  // namespace

template <class Act>
void World::ForEachActor(Ids ids, const Act& act, FunctionRef<void()> finish) {
  RequireCharacters(ids);
  Prepare();
  const ScopedIeeeFloats ieee;
  const ScopedInterruptCheck whole_calls_only(nullptr);
  for (size_t i = 0; i < ids.size(); ++i) {
    Actor actor(*stage_, ids[i]);
    if (!actor.self.removed) act(actor, i);
  }
  finish();
  if (!stepping() && !in_callback()) stage_->ThrowAnyFault();
}

bool World::Contains(CharacterId id) const { return stage_->Contains(id); }

void World::RequireCharacters(Ids ids) const {
  for (const CharacterId id : ids) Checked(*stage_, id);
}

std::vector<CharacterId> World::Add(std::span<const Spot> spots) {
  Stage& stage = *stage_;
  Require(stage.characters.size() + spots.size() <= kMaxCharacters, "a world may have at most ",
          kMaxCharacters, " characters, counting removed ones");
  stage.SyncTerrain();
  RequireStandingRoom(stage, spots);
  std::vector<Vec2> positions;
  std::vector<int64_t> locations;
  for (const Spot spot : spots) {
    positions.push_back(spot.point);
    locations.push_back(spot.location);
  }
  const std::vector<float> speeds(spots.size(), static_cast<float>(stage.settings.walk_speed));
  std::vector<CharacterId> ids =
      stage.crowd.Add({.positions = positions, .max_speeds = speeds, .locations = locations});
  const auto no_rules = stage.Intern({});
  for (const CharacterId id : ids) {
    Character& self = stage.characters.emplace_back();
    self.random = {RandomBits(stage.settings.seed, id)};
    self.rules = no_rules;
    self.interesting_places = std::make_shared<IdList>();
    self.friends = std::make_shared<IdList>();
    stage.alarms.push_back(kNever);
  }
  return ids;
}

void World::Remove(Ids ids) {
  Stage& stage = *stage_;
  std::vector<CharacterId> removed;
  bool followed = false;
  const auto finish = [&] {
    stage.crowd.Remove(removed);
    for (CharacterId id = 0; followed && id < std::ssize(stage.characters); ++id) {
      Actor actor(stage, id);
      if (actor.self.action == kFollow && !stage.Contains(actor.self.leader)) {
        actor.Stop(Ending::kCompleted);
      }
    }
  };
  ForEachActor(
      ids,
      [&](Actor& actor, size_t) {
        actor.StopForGood();
        if (actor.self.removed) return;
        actor.Release();
        actor.WakeAt(kNever);
        actor.self.removed = true;
        actor.self.automatic = false;
        actor.self.queue = {};
        actor.self.rules = stage.Intern({});
        followed |= actor.self.followers > 0;
        removed.push_back(actor.id);
      },
      finish);
}

void World::Teleport(Ids ids, std::span<const Spot> spots) {
  RequireOneEach(ids, spots, "positions");
  stage_->SyncTerrain();
  RequireStandingRoom(*stage_, spots);
  ForEachActor(ids, [&](Actor& actor, size_t i) {
    actor.Halt();
    actor.LeaveSeat();
    actor.self.memory.hidden_in = kNone;
    actor.Place(spots[i]);
    Disturb(actor);
  });
}

void World::SetHeadings(Ids ids, std::span<const float> headings) {
  RequireOneEach(ids, headings, "headings");
  RequireFinite(headings, "headings");
  ForEachActor(ids, [&](Actor& actor, size_t i) { actor.Face(headings[i]); });
}

std::vector<uint8_t> World::MoveTo(Ids ids, std::span<const Spot> targets, bool run, bool force) {
  RequireOneEach(ids, targets, "targets");
  stage_->SyncTerrain();
  for (const Spot target : targets) {
    RequireFinite(target.point, "targets");
    if (target.location != kNone) stage_->atlas.RequireLocation(target.location);
    if (force) stage_->atlas.RequireWalkable(target, "the target of a forced move");
  }
  std::vector<uint8_t> found(ids.size());
  ForEachActor(ids, [&](Actor& actor, size_t i) {
    found[i] = actor.Go(targets[i], run, kExactly);
    if (found[i]) {
      actor.LeaveSeat();
    } else if (force) {
      actor.self.memory.hidden_in = kNone;
      actor.ForceTo(targets[i], run);
    }
    Disturb(actor);
  });
  return found;
}

void World::Halt(Ids ids) {
  ForEachActor(ids, [](Actor& actor, size_t) {
    actor.Halt();
    Disturb(actor);
  });
}

Spot World::SpotOf(CharacterId id) const {
  Checked(*stage_, id);
  return stage_->SpotOf(id);
}

Pose World::PoseOf(CharacterId id) const {
  const Character& self = Checked(*stage_, id);
  if (self.seated) return Pose::kSit;
  if (!IsMoving(id)) return Pose::kStay;
  return self.trip.running ? Pose::kRun : Pose::kWalk;
}

bool World::IsMoving(CharacterId id) const {
  return Checked(*stage_, id).trip.status == Trip::Status::kWalking;
}

SeatId World::SeatOf(CharacterId id) const { return Checked(*stage_, id).seat; }
CharacterId World::PartnerOf(CharacterId id) const { return Checked(*stage_, id).partner; }
ActionId World::ActionOf(CharacterId id) const { return Checked(*stage_, id).action; }
State World::StateOf(CharacterId id) const { return Checked(*stage_, id).state; }
bool World::IsAuto(CharacterId id) const { return Checked(*stage_, id).automatic; }
bool World::IsInterruptable(CharacterId id) const { return Checked(*stage_, id).interruptable; }
const Rules& World::RulesOf(CharacterId id) const { return *Checked(*stage_, id).rules; }
const SharedList& World::FriendsOf(CharacterId id) const { return Checked(*stage_, id).friends; }
Home World::HomeOf(CharacterId id) const { return Checked(*stage_, id).home; }
std::span<const Call> World::QueueOf(CharacterId id) const { return Checked(*stage_, id).queue; }

const SharedList& World::InterestingPlacesOf(CharacterId id) const {
  return Checked(*stage_, id).interesting_places;
}

void World::SetActions(Ids ids, const Actions& actions) {
  Require(actions.interesting_places && actions.friends, "an action set's lists must not be null");
  stage_->RequireRules(actions.rules);
  stage_->RequireHome(actions.home);
  for (const Call& call : actions.queue) stage_->RequireCall(call);
  const auto rules = stage_->Intern(actions.rules);
  ForEachActor(ids, [&](Actor& actor, size_t) {
    actor.StopForGood();
    actor.self.interesting_places = actions.interesting_places;
    actor.self.friends = actions.friends;
    actor.self.home = actions.home;
    actor.self.queue = actions.queue;
    actor.self.cooling_until.clear();
    Install(actor, rules);
  });
}

void World::EditRules(Ids ids, FunctionRef<void(Rules&)> edit) {
  // Keyed by owning pointers, so that no address is freed and used again meanwhile.
  std::unordered_map<std::shared_ptr<const Rules>, std::shared_ptr<const Rules>> edited;
  for (const CharacterId id : ids) {
    const auto [entry, is_new] = edited.try_emplace(Checked(*stage_, id).rules);
    if (!is_new) continue;
    Rules rules = *entry->first;
    edit(rules);
    stage_->RequireRules(rules);
    entry->second = stage_->Intern(std::move(rules));
  }
  std::vector<std::shared_ptr<const Rules>> results;
  results.reserve(ids.size());
  for (const CharacterId id : ids) results.push_back(edited.at(Checked(*stage_, id).rules));
  ForEachActor(ids, [&](Actor& actor, size_t i) { Install(actor, results[i]); });
}

void World::SetInterestingPlaces(Ids ids, const SharedList& locations) {
  Require(locations != nullptr, "the list of locations must not be null");
  RequireCharacters(ids);
  for (const CharacterId id : ids) stage_->characters[id].interesting_places = locations;
}

void World::SetFriends(Ids ids, const SharedList& friends) {
  Require(friends != nullptr, "the list of friends must not be null");
  RequireCharacters(ids);
  for (const CharacterId id : ids) stage_->characters[id].friends = friends;
}

void World::SetHomes(Ids ids, std::span<const Home> homes) {
  RequireOneEach(ids, homes, "homes");
  for (const Home home : homes) stage_->RequireHome(home);
  ForEachActor(ids, [&](Actor& actor, size_t i) { actor.self.home = homes[i]; });
}

void World::SetQueue(Ids ids, std::span<const Call> queue) {
  for (const Call& call : queue) stage_->RequireCall(call);
  const std::vector<Call> calls(queue.begin(), queue.end());
  ForEachActor(ids, [&](Actor& actor, size_t) {
    actor.self.queue = calls;
    actor.WakeIfIdle();
  });
}

void World::Enqueue(Ids ids, const Call& call) {
  stage_->RequireCall(call);
  ForEachActor(ids, [&](Actor& actor, size_t) {
    actor.self.queue.push_back(call);
    actor.WakeIfIdle();
  });
}

double World::DrawParam(CharacterId id, std::string_view name) {
  const Rules::Param& param = RulesOf(id).ParamNamed(name);
  return stage_->characters[id].random.Uniform(param.low, param.high);
}

void World::SetAuto(Ids ids, bool on) {
  ForEachActor(ids, [&](Actor& actor, size_t) {
    if (!on) actor.StopForGood();
    actor.self.automatic = on;
    actor.WakeIfIdle();
  });
}

void World::SetInterruptable(Ids ids, bool interruptable) {
  ForEachActor(ids, [&](Actor& actor, size_t) { actor.self.interruptable = interruptable; });
}

std::vector<uint8_t> World::Start(Ids ids, const Call& call, bool end_previous) {
  stage_->RequireCall(call);
  if (call.action == kFollow) RequireCharacters(OrDefaults(call.arguments).to);
  std::vector<uint8_t> started(ids.size());
  ForEachActor(ids, [&](Actor& actor, size_t i) { started[i] = actor.Start(call, end_previous); });
  return started;
}

void World::Stop(Ids ids) {
  ForEachActor(ids, [](Actor& actor, size_t) {
    actor.self.action == kNoAction ? actor.Release() : actor.Stop();
  });
}

void World::StartRandom(Ids ids) {
  ForEachActor(ids, [](Actor& actor, size_t) { actor.StartRandom(); });
}

void World::Update(Ids ids, State state) {
  if (state != kNoState) stage_->RequireState(state);
  Require(stage_->callback_depth < 2 * kMaxCallbackDepth, "actions have called update ",
          2 * kMaxCallbackDepth, " levels deep");
  ForEachActor(ids, [&](Actor& actor, size_t) {
    Character& self = actor.self;
    if (self.action == kNoAction) return actor.StartSuccessor();
    if (self.ending || (state == kNoState && self.stepped_at == stage_->now)) return;
    if (state != kNoState) self.state = state;
    actor.Step();
  });
}

State World::CallStandard(CharacterId id, ActionId action, State state,
                          const Arguments& arguments) {
  Require(action >= 0 && !IsCustom(action), "there is no standard action ", action);
  stage_->RequireState(state);
  stage_->RequireArguments(arguments);
  Require(IsCustom(ActionOf(id)), "only a character's own custom action can call '",
          kStandardActionNames[action], "' as a function; start it instead");
  ForEachActor(
      id, [&](Actor& actor, size_t) { state = StepStandard(actor, action, state, arguments); });
  return state;
}

void World::Sleep(Ids ids, double seconds) {
  RequireNonNegative(seconds, "seconds");
  ForEachActor(ids, [&](Actor& actor, size_t) {
    if (IsCustom(actor.self.action)) actor.WakeAt(stage_->After(seconds));
  });
}

}  // namespace agmen::autopilot
