#include <algorithm>
#include <utility>

#include "autopilot/standard_actions.h"

namespace agmen::autopilot {
namespace {

constexpr ReplanIntervals kIntervals = {0.25, 0.5, 1, 3, 10};
constexpr double kGraceSeconds = 10;
constexpr double kLastStretch = 11;  // Metres.

bool IsAvailable(const Actor& actor, CharacterId id) {
  if (id == actor.id || !actor.stage.Contains(id)) return false;
  const Character& other = actor.stage.characters[id];
  return other.automatic && other.interruptable && !other.ending && other.partner == kNone &&
         !other.rules->Blocks(kToFriend) && actor.stage.crowd.Location(id) != kNone;
}

CharacterId DrawFriend(Actor& actor) {
  // In a long list a few blind draws nearly always do, and they are as fair as a look at everyone.
  constexpr size_t kBlindDraws = 32;
  const std::vector<int64_t>& friends = actor.self.friends->ids;
  for (size_t draw = 0; draw < kBlindDraws && friends.size() > kBlindDraws; ++draw) {
    const CharacterId id = friends[actor.self.random.Index(static_cast<uint32_t>(friends.size()))];
    if (IsAvailable(actor, id)) return id;
  }
  CharacterId drawn = kNone;
  uint32_t available = 0;
  for (const CharacterId id : friends) {
    if (IsAvailable(actor, id) && actor.self.random.Index(++available) == 0) drawn = id;
  }
  return drawn;
}

void Join(Actor& actor, CharacterId partner, bool invited) {
  actor.self.partner = partner;
  actor.self.memory = {
      .action = kToFriend, .state = kMoving, .invited = invited, .began = actor.stage.now};
}

/// Moves a partner on to `state` from the other's step.
void Advance(Actor& partner, State state) {
  partner.self.memory.state = state;
  if (!IsCustom(partner.self.action)) partner.self.state = state;
}

State BeginTalk(Actor& actor) {
  if (!actor.alone()) return kContended;
  Actor partner(actor.stage, actor.self.partner);
  const Ticks until = actor.stage.After(actor.DrawDuration(kToFriend));
  for (Actor* talker : {&actor, &partner}) {
    talker->Halt();
    talker->FacePoint(actor.stage.crowd.Position(talker->self.partner));
    talker->self.memory.until = until;
  }
  Advance(partner, kConversation);
  Wait(partner, kConversation, until);
  return Wait(actor, kConversation, until);
}

/// Ticks before the two could be near enough to talk.
Ticks TicksToMeeting(const Stage& stage, Spot here, Spot there) {
  if (here.location != there.location) return kNever;
  const double gap = Distance(here.point, there.point) - stage.settings.talk_distance;
  return std::max(stage.TicksIn(gap / (2 * stage.settings.walk_speed)), Ticks{1});
}

/// Walkers give way to whoever stands between them and their goal, so over the last stretch the
/// goal is halfway to the friend.
Spot MeetingPoint(const Atlas& atlas, Spot here, Spot there) {
  const Spot halfway{here.location, (here.point + there.point) / 2};
  const bool close = Distance(here.point, there.point) < kLastStretch && atlas.InSight(here, there);
  return close && atlas.IsFree(halfway) && atlas.Region(halfway) == atlas.Region(here) ? halfway
                                                                                       : there;
}

State Approach(Actor& actor) {
  const Stage& stage = actor.stage;
  Memory& memory = actor.self.memory;
  const Spot here = actor.spot();
  const Spot there = stage.SpotOf(actor.self.partner);
  if (Distance(here.point, there.point) < stage.settings.talk_distance &&
      stage.atlas.InSight(here, there)) {
    return BeginTalk(actor);
  }
  const bool given_up = actor.self.trip.status == Trip::Status::kGivenUp;
  if (stage.now >= memory.until || there.location == kNone || given_up) return Fail(actor);
  if (memory.until == kNever) {
    double length = 0;
    if (!actor.Go(there, false, kRoughly, &length)) return Fail(actor);
    memory.duration = length / stage.settings.walk_speed;
    memory.until = memory.began + stage.TicksIn(2 * memory.duration + kGraceSeconds);
    if (length > kLastStretch) memory.planned_at = stage.now;
  }
  if (actor.self.trip.retreat > 0) return Wait(actor, kMoving, memory.until);

  const Ticks stands_from = memory.invited ? memory.began + stage.TicksIn(memory.duration) : kNever;
  if (stage.now >= stands_from) {
    actor.Halt();
    return Wait(actor, kMoving, memory.until);
  }
  const Ticks interval = stage.TicksIn(ReplanInterval(kIntervals, here, there));
  if (stage.now >= memory.planned_at + (actor.arrived() ? 0 : interval)) {
    memory.planned_at = stage.now;
    if (!actor.Go(MeetingPoint(stage.atlas, here, there), false, kRoughly)) return Fail(actor);
  }
  return Wait(actor, kMoving,
              std::min({memory.planned_at + interval, memory.until, stands_from,
                        stage.now + TicksToMeeting(stage, here, there)}));
}

State Invite(Actor& actor) {
  if (actor.self.friends->ids.empty()) return Fail(actor);
  if (!actor.alone()) return kContended;
  Stage& stage = actor.stage;
  const CharacterId chosen = DrawFriend(actor);
  if (chosen == kNone) return Fail(actor);
  Actor guest(stage, chosen);
  if (!actor.CanReach(guest.departure()) || !guest.CanReach(actor.spot())) return Fail(actor);
  if (guest.self.action == kToFriend) {
    guest.Release();
  } else {
    // The guest's `end` call may do anything to either of them.
    const uint32_t generation = actor.self.generation;
    const bool started = guest.Start({kToFriend});
    if (actor.self.generation != generation) return kIgnoreState;
    if (!started || actor.self.partner != kNone || actor.spot().location == kNone) {
      return Fail(actor);
    }
  }
  Join(actor, guest.id, false);
  Join(guest, actor.id, true);
  Advance(guest, kMoving);
  // Both plan their walks in the next tick's parallel phase.
  guest.self.stepped_at = stage.now;
  Wait(guest, kMoving, stage.now + 1);
  return Wait(actor, kMoving, stage.now + 1);
}

}  // namespace

State StepToFriend(Actor& actor, State state) {
  if (state == kStart) return Invite(actor);
  const Memory& memory = actor.self.memory;
  if (actor.self.partner == kNone) return state == kConversation ? kEnd : Fail(actor);
  if (state == kMoving) return Approach(actor);
  return actor.stage.now >= memory.until ? kEnd : Wait(actor, kConversation, memory.until);
}

void EndPair(Actor& actor, Ending ending) {
  Actor partner(actor.stage, std::exchange(actor.self.partner, kNone));
  partner.self.partner = kNone;
  // A custom action that is calling to_friend finds out at its next step.
  if (partner.self.action == kToFriend) partner.Stop(ending);
}

}  // namespace agmen::autopilot
