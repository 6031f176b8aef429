#include <algorithm>
#include <utility>

#include "agmen/core/error.h"
#include "autopilot/actor.h"
#include "autopilot/standard_actions.h"

namespace agmen::autopilot {
namespace {

constexpr int kMaxImmediateStarts = 10;  // Per character and tick.
constexpr int kFailuresBeforePause = 3;

void BeginCooldown(Stage& stage, Character& self) {
  const auto& entries = self.rules->entries;
  const auto entry = std::ranges::find(entries, self.action, &Rules::Entry::action);
  if (entry == entries.end() || entry->cooldown == 0) return;
  std::erase_if(self.cooling_until, [&](const auto& cooling) {
    return cooling.first == self.action || cooling.second <= stage.now;
  });
  self.cooling_until.emplace_back(self.action, stage.After(entry->cooldown));
}

void CountFailure(Stage& stage, Character& self, Ending ending) {
  self.failures = ending == Ending::kFailed ? self.failures + 1 : 0;
  if (self.failures < kFailuresBeforePause) return;
  self.failures = 0;
  self.paused_until = stage.After(stage.settings.failure_pause);
}

}  // namespace

void CallCustom(Stage& stage, std::span<const CharacterId> ids, std::span<State> states) {
  const Character& first = stage.characters[ids.front()];
  // The callback may replace the action and its arguments while it runs.
  const auto arguments = first.arguments;
  const auto code = stage.definitions[first.action].code;
  const bool returned = stage.Guarded([&] {
    Require(code != nullptr, "the function of action '", stage.definitions[first.action].name,
            "' has not been provided since the world was loaded");
    code->step(*stage.world, ids, states, OrDefaults(arguments));
    for (const State state : states) {
      if (state != kIgnoreState) stage.RequireState(state);
    }
  });
  if (returned) return;
  std::ranges::fill(states, kEnd);
  for (const CharacterId id : ids) stage.characters[id].failed = true;
}

bool Actor::Update() {
  if (self.trip.check_at <= stage.now) ContinueTrip();
  if (self.wake > stage.now) return true;
  // Custom code runs alone, and so may the next entry of a queue.
  if (!alone() && (IsCustom(self.action) || !self.queue.empty())) return false;
  if (self.action != kNoAction) return self.stepped_at == stage.now || Step();
  StartSuccessor();
  return true;
}

bool Actor::Start(const Call& call, bool end_previous) {
  const CharacterId leader = call.action == kFollow ? OrDefaults(call.arguments).to : kNone;
  if (self.rules->Blocks(call.action) || !CanFollow(leader)) return false;
  StopForGood(end_previous);
  if (self.removed) return false;

  ++self.generation;
  self.action = call.action;
  self.arguments = call.arguments;
  self.state = call.state == kNoState ? kStart : call.state;
  self.automatic = true;
  self.interruptable = call.action != kFollow;
  self.failed = false;
  self.started_at = stage.now;
  self.stepped_at = -1;
  if (stage.Contains(leader) && CanFollow(leader)) SetLeader(leader);
  WakeAt(stage.now);
  if (call.state == kNoState) return true;

  if (std::exchange(self.burst_at, stage.now) != stage.now) self.burst = 0;
  if (self.burst < kMaxImmediateStarts && stage.callback_depth < kMaxCallbackDepth) {
    ++self.burst;
    Step();
  }
  return true;
}

State Actor::Invoke(State state) {
  if (IsCustom(self.action)) {
    CallCustom(stage, {&id, 1}, {&state, 1});
    return state;
  }
  // Only an action that runs alone can be replaced in mid-step, and lose its arguments.
  const auto kept = alone() ? self.arguments : nullptr;
  return StepStandard(*this, self.action, state, OrDefaults(self.arguments));
}

void Actor::BeginStep() {
  self.stepped_at = stage.now;
  self.failed = false;
  WakeAt(stage.now + 1);
}

bool Actor::Step() {
  const uint32_t generation = self.generation;
  BeginStep();
  // The one call in state `end` is Stop's.
  const State next = self.state == kEnd ? kEnd : Invoke(self.state);
  if (self.generation != generation) return true;
  const bool involves_others = self.partner != kNone || self.leader != kNone;
  if (next == kContended || (next == kEnd && involves_others && !alone())) {
    self.stepped_at = -1;
    WakeAt(stage.now);
    return false;
  }
  if (next == kEnd) {
    Stop(NaturalEnding());
    StartSuccessor();
  } else if (next != kIgnoreState) {
    self.state = next;
  }
  return true;
}

void Actor::Stop(Ending ending, bool call_end) {
  if (self.action == kNoAction) return;
  if (call_end && !self.ending) {
    const uint32_t generation = self.generation;
    self.ending = true;
    self.state = kEnd;
    Invoke(kEnd);
    if (self.generation != generation) return;
  }
  FinishEnding(ending);
}

void Actor::StopForGood(bool call_end) {
  for (int round = 0; self.action != kNoAction; ++round) {
    Stop(Ending::kInterrupted, call_end && round < kMaxImmediateStarts);
  }
}

void Actor::FinishEnding(Ending ending) {
  if (self.partner != kNone && ending != Ending::kInterrupted) EndPair(*this, ending);
  Release();
  BeginCooldown(stage, self);
  CountFailure(stage, self, ending);
  Commit([action = self.action, ticks = stage.now - self.started_at, ending](Stage& shared) {
    Tally& tally = shared.definitions[action].tally;
    tally.ticks += ticks;
    tally.completed += ending == Ending::kCompleted;
    tally.failed += ending == Ending::kFailed;
    tally.interrupted += ending == Ending::kInterrupted;
  });
  ++self.generation;
  self.action = kNoAction;
  self.state = kNoState;
  self.arguments = nullptr;
  self.ending = false;
  self.interruptable = true;
  self.seat_in_mind = kNone;
  WakeAt(stage.now);
}

void Actor::Release() {
  Halt();
  LeaveSeat();
  if (const LocationId location = self.memory.hidden_in; location != kNone) {
    const bool at_door = Place({location, spot().point});
    if (!at_door) Place(stage.atlas.RandomFreePoint(location, self.random).value_or(spot()));
  }
  if (self.partner != kNone) EndPair(*this, Ending::kInterrupted);
  SetLeader(kNone);
  self.memory = {};
}

void Actor::StartSuccessor() {
  if (self.action != kNoAction) return;
  if (!self.automatic) return WakeAt(kNever);
  while (!self.queue.empty()) {
    const Call call = std::move(self.queue.front());
    self.queue.erase(self.queue.begin());
    if (Start(call)) return;
  }
  if (stage.now < self.paused_until) return WakeAt(self.paused_until);
  if (!stage.policy) return DrawOrRest();
  WakeAt(stage.now);
  if (stage.collecting_undecided)
    Commit([id = id](Stage& shared) { shared.undecided.push_back(id); });
}

void Actor::DrawOrRest() {
  if (StartRandom()) return;
  Ticks next_chance = kNever;
  for (const Rules::Entry& entry : self.rules->entries) {
    if (entry.max_chance == 0 || self.rules->Blocks(entry.action)) continue;
    next_chance = std::min(next_chance, std::max(CoolsAt(entry.action), stage.now + 1));
  }
  WakeAt(next_chance);
}

Ticks Actor::CoolsAt(ActionId action) const {
  for (const auto& [cooling, until] : self.cooling_until) {
    if (cooling == action) return until;
  }
  return 0;
}

bool Actor::StartRandom() {
  const Rules& rules = *self.rules;
  const uint64_t key = self.random.Bits();
  // A pure function of the key, so both passes see the same weights.
  const auto weight = [&](size_t index) {
    const Rules::Entry& entry = rules.entries[index];
    if (rules.Blocks(entry.action) || CoolsAt(entry.action) > stage.now) return 0.0;
    const auto spread = static_cast<uint32_t>(entry.max_chance - entry.min_chance);
    return entry.min_chance + (spread > 0 ? ToIndex(RandomBits(key, index), spread + 1) : 0);
  };
  double total = 0;
  for (size_t i = 0; i < rules.entries.size(); ++i) total += weight(i);
  const double drawn = ToUnit(key) * total;
  double passed = 0;
  for (size_t i = 0; i < rules.entries.size(); ++i) {
    passed += weight(i);
    if (drawn < passed) return Start({rules.entries[i].action});
  }
  return false;
}

double Actor::DrawDuration(ActionId action) {
  const std::string_view name = kStandardActionNames[action];
  const Rules::Param* param = self.rules->FindParam(name);
  if (param == nullptr) param = Rules::Standard().FindParam(name);
  return self.random.Uniform(param->low, param->high);
}

bool Actor::CanFollow(CharacterId leader) const {
  if (self.followers == 0) return leader != id;
  while (leader != kNone && leader != id) leader = stage.characters[leader].leader;
  return leader == kNone;
}

void Actor::SetLeader(CharacterId leader) {
  if (self.leader == leader) return;
  if (self.leader != kNone) --stage.characters[self.leader].followers;
  if (leader != kNone) ++stage.characters[leader].followers;
  self.leader = leader;
}

}  // namespace agmen::autopilot
