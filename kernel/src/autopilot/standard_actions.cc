// The standard actions that involve one character.
#include "autopilot/standard_actions.h"

#include <limits>
#include <numbers>
#include <stdexcept>

namespace agmen::autopilot {
namespace {

using std::numbers::pi;

/// A list of locations to draw from, without building it.
struct Choices {
  size_t count;
  FunctionRef<int64_t(size_t)> at;
};

std::optional<Spot> DrawFreePoint(Actor& actor, const Choices& choices) {
  RandomStream& random = actor.self.random;
  const int64_t location = choices.at(random.Index(static_cast<uint32_t>(choices.count)));
  if (!actor.stage.atlas.Has(location)) return std::nullopt;
  return actor.stage.atlas.RandomFreePoint(static_cast<LocationId>(location), random);
}

bool GoToFreePoint(Actor& actor, const Choices& choices, bool run) {
  constexpr int kTries = 3;
  const auto here = [&](size_t) -> int64_t { return actor.spot().location; };
  for (int i = 0; i < kTries; ++i) {
    const auto goal = DrawFreePoint(actor, choices.count > 0 ? choices : Choices{1, here});
    if (goal && actor.Go(*goal, run, kRoughly)) return true;
  }
  return false;
}

State StepSpawn(Actor& actor) {
  constexpr int kTries = 100;
  const auto& favoured = actor.self.interesting_places->ids;
  const auto at = [&](size_t i) {
    return favoured.empty() ? static_cast<int64_t>(i) : favoured[i];
  };
  const Choices choices{favoured.empty() ? actor.stage.atlas.size() : favoured.size(), at};
  for (int i = 0; i < kTries; ++i) {
    if (const auto spot = DrawFreePoint(actor, choices)) {
      actor.Place(*spot);
      return kEnd;
    }
  }
  actor.Commit([id = actor.id](Stage& shared) {
    if (shared.fault) return;
    shared.fault = std::make_exception_ptr(
        std::runtime_error("character " + std::to_string(id) + " found no free point to spawn at"));
  });
  return Fail(actor);
}

bool BeginErrand(Actor& actor, ActionId action, const Arguments& arguments) {
  const Stage& stage = actor.stage;
  const auto go = [&](size_t count, const auto& at) {
    return GoToFreePoint(actor, {count, [&](size_t i) { return static_cast<int64_t>(at(i)); }},
                         arguments.run);
  };
  if (action == kRandomLocation) return go(stage.atlas.size(), [](size_t i) { return i; });
  if (action == kNearLocation) {
    const auto exits = stage.exits.ExitsOf(actor.spot().location);
    return go(exits.size(), [&](size_t i) { return stage.exits.To(exits[i]).location; });
  }
  if (action == kInterestingPlace) {
    const auto& favoured = actor.self.interesting_places->ids;
    return go(favoured.size(), [&](size_t i) { return favoured[i]; });
  }
  return go(arguments.locations.size(), [&](size_t i) { return arguments.locations[i]; });
}

State StepErrand(Actor& actor, ActionId action, State state, const Arguments& arguments) {
  if (state == kStart && !BeginErrand(actor, action, arguments)) return Fail(actor);
  if (actor.walking()) return Wait(actor, kMoving);
  return actor.arrived() ? kEnd : Fail(actor);
}

State BeginSit(Actor& actor) {
  const Seating& seating = actor.stage.seating;
  // The search runs in parallel, and again only if a lower id then takes the seat that it found.
  SeatId seat = std::exchange(actor.self.seat_in_mind, kNone);
  if (seat == kNone || !seating.IsFree(seat)) {
    seat = seating.FindNearest(actor.spot(), std::numeric_limits<double>::infinity(),
                               [&](SeatId free) { return actor.CanReach(seating.Approach(free)); });
  }
  if (seat == kNone) return Fail(actor);
  if (!actor.alone()) {
    actor.self.seat_in_mind = seat;
    return kContended;
  }
  if (!actor.Go(seating.Approach(seat), false, kRoughly)) return Fail(actor);
  actor.TakeSeat(seat);
  return Wait(actor, kMoving);
}

State StepSit(Actor& actor, State state) {
  if (state == kStart) return BeginSit(actor);
  Memory& memory = actor.self.memory;
  if (actor.self.seat == kNone) return Fail(actor);
  if (state == kMoving) {
    if (actor.walking()) return Wait(actor, kMoving);
    if (!actor.arrived() || !actor.SitDown()) return Fail(actor);
    memory.until = actor.stage.After(actor.DrawDuration(kSit));
  } else if (actor.stage.now >= memory.until) {
    return kEnd;
  }
  return Wait(actor, kSitting, memory.until);
}

double FinalHeading(const Memory& memory) { return memory.heading + (memory.turns ? pi : 0); }

State StepLookAround(Actor& actor, State state, const Arguments& arguments) {
  constexpr double kChanceOfTurning = 0.25;
  Memory& memory = actor.self.memory;
  if (state == kStart) {
    memory.duration = actor.DrawDuration(kLookAround);
    memory.heading = actor.stage.crowd.Heading(actor.id);
    memory.turns = arguments.turn_at_the_end == kNone ? actor.self.random.Unit() < kChanceOfTurning
                                                      : arguments.turn_at_the_end != 0;
  }
  struct Glance {
    double until;  // In multiples of the duration.
    double heading;
  };
  const double ahead = memory.heading;
  for (const Glance glance : {Glance{1, ahead - pi / 2}, Glance{1.2, ahead},
                              Glance{2.2, ahead + pi / 2}, Glance{5.2, FinalHeading(memory)}}) {
    const Ticks until = memory.began + actor.stage.TicksIn(glance.until * memory.duration);
    if (actor.stage.now >= until) continue;
    actor.Face(glance.heading);
    return Wait(actor, kRotation, until);
  }
  return kEnd;
}

bool StrollIn(Actor& actor, LocationId location) {
  return GoToFreePoint(actor, {1, [&](size_t) -> int64_t { return location; }}, false);
}

State ArriveHome(Actor& actor) {
  Memory& memory = actor.self.memory;
  const Home home = actor.self.home;
  const Spot here = actor.spot();
  // It may have been sent elsewhere on the way, or given another home.
  if (here.location != home.location) return Fail(actor);
  const Settings& settings = actor.stage.settings;
  if (home.door == kNone) {
    if (!StrollIn(actor, home.location)) return Fail(actor);
  } else {
    const Spot door = actor.stage.atlas.place(home.door).center();
    if (actor.self.trip.goal.point != door.point) return Fail(actor);
    memory.hidden_in = here.location;
    actor.Place({kNone, door.point});
  }
  memory.heading = actor.stage.crowd.Heading(actor.id);
  memory.turns = true;
  memory.until = actor.stage.After(home.door == kNone ? settings.home_stroll : settings.home_stay);
  return Wait(actor, kHomeWalking, home.door == kNone ? kNever : memory.until);
}

State BeginHome(Actor& actor) {
  const Home home = actor.self.home;
  if (home.location == kNone) return Fail(actor);
  if (home.door == kNone && home.location == actor.spot().location) return ArriveHome(actor);
  const bool going = home.door == kNone
                         ? StrollIn(actor, home.location)
                         : actor.Go(actor.stage.atlas.place(home.door).center(), false, kExactly);
  return going ? Wait(actor, kMoving) : Fail(actor);
}

State StepHome(Actor& actor, State state) {
  if (state == kStart) return BeginHome(actor);
  if (actor.walking()) return Wait(actor, state);
  if (state == kMoving) return actor.arrived() ? ArriveHome(actor) : Fail(actor);
  const Memory& memory = actor.self.memory;
  if (actor.stage.now >= memory.until) return kEnd;
  if (memory.hidden_in != kNone) return Wait(actor, state, memory.until);
  return StrollIn(actor, actor.spot().location) ? Wait(actor, state) : kEnd;
}

State End(Actor& actor, ActionId action) {
  const Memory& memory = actor.self.memory;
  if (memory.action != action) return kEnd;
  if (memory.state == kRotation || memory.state == kHomeWalking) actor.Face(FinalHeading(memory));
  if (IsCustom(actor.self.action)) actor.Release();
  return kEnd;
}

State Dispatch(Actor& actor, ActionId action, State state, const Arguments& arguments) {
  if (action == kSpawn) return StepSpawn(actor);
  if (actor.spot().location == kNone && actor.self.memory.hidden_in == kNone) return Fail(actor);
  switch (action) {
    case kFollow:
      return StepFollow(actor, state, arguments);
    case kSit:
      return StepSit(actor, state);
    case kLookAround:
      return StepLookAround(actor, state, arguments);
    case kHome:
      return StepHome(actor, state);
    case kToFriend:
      return StepToFriend(actor, state);
    default:
      return StepErrand(actor, action, state, arguments);
  }
}

}  // namespace

State StepStandard(Actor& actor, ActionId action, State state, const Arguments& arguments) {
  if (state == kEnd) return End(actor, action);
  Character& self = actor.self;
  const bool rewinds = action == kFollow && (state == kRewindToMin || state == kRewindToMax);
  // A pair's talk may have been begun by the partner.
  if (action == kToFriend && state == kMoving && self.memory.state == kConversation) {
    state = kConversation;
  }
  if (state == kStart || self.memory.action != action || (state != self.memory.state && !rewinds)) {
    if (!actor.alone() && (self.partner != kNone || self.leader != kNone)) return kContended;
    actor.Release();
    self.memory.action = action;
    self.memory.began = actor.stage.now;
    if (!rewinds) state = kStart;
  }
  const uint32_t generation = self.generation;
  const State next = Dispatch(actor, action, state, arguments);
  if (next >= kMoving && self.generation == generation) self.memory.state = next;
  return next;
}

}  // namespace agmen::autopilot
