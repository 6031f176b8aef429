// The second half of a tick: everyone who is due takes a step.
#include <algorithm>
#include <tuple>

#include "agmen/core/parallel.h"
#include "autopilot/actor.h"

namespace agmen::autopilot {
namespace {

void CheckTrips(Stage& stage) {
  constexpr Ticks kTicksToReplanAll = 30;
  for (CharacterId id = 0; id < std::ssize(stage.characters); ++id) {
    Actor actor(stage, id);
    const Trip& trip = actor.self.trip;
    if (!actor.walking() || trip.forced) continue;
    if (!stage.exits.Holds(trip.way, actor.spot(), trip.goal, actor.self.passes)) {
      actor.Notify(Trip::News::kLost, id % kTicksToReplanAll);
    }
  }
}

void HearFromCrowd(Stage& stage) {
  for (const CharacterId id : stage.crowd.arrivals()) Actor(stage, id).Notify(Trip::News::kLegDone);
  for (const CharacterId id : stage.crowd.stranded()) Actor(stage, id).Notify(Trip::News::kLost);
  if (std::exchange(stage.routes_in_doubt, false)) CheckTrips(stage);
}

void ListDue(Stage& stage) {
  stage.due.clear();
  const Ticks now = stage.now;
  const std::span<const Ticks> alarms = stage.alarms;
  for (size_t id = 0; id < alarms.size(); ++id) {
    if (alarms[id] <= now) stage.due.push_back(static_cast<CharacterId>(id));
  }
}

/// Books the idle characters beyond this tick's allowance into the following ticks.
void PostponeExcessDecisions(Stage& stage) {
  const int64_t allowance = stage.settings.decisions_per_tick;
  if (std::ssize(stage.due) <= allowance) return;
  int64_t idle = 0;
  for (const CharacterId id : stage.due) {
    Actor actor(stage, id);
    const Character& self = actor.self;
    if (self.action != kNoAction || !self.automatic || self.wake > stage.now) continue;
    actor.WakeAt(stage.now + idle++ / allowance);
  }
  std::erase_if(stage.due, [&](CharacterId id) { return stage.alarms[id] > stage.now; });
}

void UpdateInParallel(Stage& stage) {
  constexpr size_t kChunk = 32;
  const size_t chunks = ChunkCount(stage.due.size(), kChunk);
  if (stage.outboxes.size() < chunks) stage.outboxes.resize(chunks);
  ParallelFor(stage.due.size(), kChunk, [&](size_t begin, size_t end) {
    Outbox& outbox = stage.outboxes[begin / kChunk];
    outbox.Clear();
    for (const CharacterId id : std::span(stage.due).subspan(begin, end - begin)) {
      if (Actor(stage, id, &outbox).Update()) continue;
      outbox.Add([id](Stage& shared) { shared.due_alone.push_back(id); });
    }
  });
  stage.due_alone.clear();
  for (size_t chunk = 0; chunk < chunks; ++chunk) stage.outboxes[chunk].Apply(stage);
}

bool IsDueInBatch(const Stage& stage, const Character& self) {
  if (!IsCustom(self.action) || self.state == kEnd) return false;
  const auto& code = stage.definitions[self.action].code;
  return code && code->batched && self.wake <= stage.now && self.stepped_at != stage.now;
}

void UpdateAlone(Stage& stage) {
  stage.batch.waiting.clear();
  for (const CharacterId id : stage.due_alone) {
    Actor actor(stage, id);
    if (IsDueInBatch(stage, actor.self)) {
      stage.batch.waiting.push_back(
          {actor.self.action, OrDefaults(actor.self.arguments).payload, id, actor.self.generation});
    } else if (!actor.self.removed) {
      actor.Update();
    }
  }
}

using Member = Stage::Batch::Member;

/// Calls the action of those members that are still in it, and passes each result to `take`.
void CallBatch(Stage& stage, std::span<const Member> members, FunctionRef<bool(Actor&)> enter,
               FunctionRef<void(Actor&, State)> take) {
  Stage::Batch& batch = stage.batch;
  const auto is_current = [&](const Member& member) {
    return stage.characters[member.id].generation == member.generation;
  };
  batch.ids.clear();
  batch.states.clear();
  for (const Member& member : members) {
    Actor actor(stage, member.id);
    if (!is_current(member) || !enter(actor)) continue;
    batch.ids.push_back(member.id);
    batch.states.push_back(actor.self.state);
  }
  if (batch.ids.empty()) return;
  CallCustom(stage, batch.ids, batch.states);
  size_t next = 0;
  for (const Member& member : members) {
    if (next == batch.ids.size() || batch.ids[next] != member.id) continue;
    const State state = batch.states[next++];
    Actor actor(stage, member.id);
    if (is_current(member)) take(actor, state);
  }
}

void StepBatch(Stage& stage, std::span<const Member> members) {
  CallBatch(
      stage, members,
      [&](Actor& actor) {
        const bool due = IsDueInBatch(stage, actor.self);
        if (due) actor.BeginStep();
        return due;
      },
      [](Actor& actor, State next) {
        if (next != kIgnoreState) actor.self.state = next;
      });
  CallBatch(
      stage, members, [](Actor& actor) { return actor.self.ending = actor.self.state == kEnd; },
      [](Actor& actor, State /*unused*/) {
        actor.FinishEnding(actor.NaturalEnding());
        actor.StartSuccessor();
      });
}

void StepBatches(Stage& stage) {
  std::span<Member> waiting = stage.batch.waiting;
  std::ranges::sort(waiting, {}, [](const Member& member) {
    return std::tuple(member.action, member.payload, member.id);
  });
  while (!waiting.empty()) {
    const auto end = std::ranges::find_if(waiting, [&](const Member& member) {
      return member.action != waiting[0].action || member.payload != waiting[0].payload;
    });
    StepBatch(stage, {waiting.begin(), end});
    waiting = {end, waiting.end()};
  }
}

void AskPolicy(Stage& stage) {
  const auto is_settled = [&](CharacterId id) {
    const Character& self = stage.characters[id];
    return self.action != kNoAction || !self.automatic;
  };
  std::vector<CharacterId>& ids = stage.undecided;
  std::erase_if(ids, is_settled);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  const auto policy = stage.policy;
  if (ids.empty() || !policy) return;
  stage.choices.assign(ids.size(), kNoAction);
  const bool answered = stage.Guarded([&] {
    (*policy)(*stage.world, ids, stage.choices);
    for (const ActionId action : stage.choices) {
      if (action != kNoAction) stage.RequireAction(action);
    }
  });
  for (size_t i = 0; answered && i < ids.size(); ++i) {
    if (is_settled(ids[i])) continue;
    Actor actor(stage, ids[i]);
    stage.choices[i] == kNoAction ? actor.StartRandom() : actor.Start({stage.choices[i]});
  }
}

}  // namespace

void Stage::Decide(Profile& profile) {
  profile.Begin("wake");
  HearFromCrowd(*this);
  ListDue(*this);
  PostponeExcessDecisions(*this);
  undecided.clear();
  collecting_undecided = true;
  profile.Begin("decide");
  UpdateInParallel(*this);
  profile.Begin("decide in order");
  UpdateAlone(*this);
  StepBatches(*this);
  collecting_undecided = false;
  if (!policy) return;
  profile.Begin("policy");
  AskPolicy(*this);
}

}  // namespace agmen::autopilot
