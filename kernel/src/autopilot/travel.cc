#include <algorithm>
#include <cmath>
#include <utility>

#include "agmen/core/math.h"
#include "autopilot/actor.h"

namespace agmen::autopilot {
namespace {

// Others may stand on the end of a leg. A walker that is overdue and within kNearby of it accepts
// a little more distance at each check.
constexpr double kOverdue = 1.5;        // Seconds.
constexpr double kNearby = 5;           // Metres.
constexpr double kSlackPerCheck = 0.5;  // Metres.

// Shares of its speed between two checks.
constexpr double kJammedPace = 0.25;
constexpr double kFreePace = 0.6;
constexpr int kLongestRetreat = 8;  // Checks.

// Nobody crosses an exit on to a spot with kPacked others within kElbowRoom metres of it.
constexpr double kElbowRoom = 0.6;
constexpr int kPacked = 4;
constexpr int kWaitsAtExit = 20;

double SpeedOf(const Stage& stage, const Trip& trip) {
  return trip.running ? stage.settings.run_speed : stage.settings.walk_speed;
}

/// The point of a place that is `across` of the way from its centre to its edges, drawn in as far
/// as it takes for a body to stand there and walk to the centre.
Spot PointOf(const Atlas& atlas, const Place& place, Vec2 across) {
  const Spot center = place.center();
  const Vec2 half = place.half_size();
  for (const double share : {1.0, 0.8, 0.6, 0.3}) {
    const Spot spot{place.location,
                    center.point + Vec2{across.x * half.x, across.y * half.y} * share};
    if (atlas.IsFree(spot) && atlas.Region(spot) == atlas.Region(center)) return spot;
  }
  return center;
}

float CrossingRadius(const Place& place) {
  const Vec2 half = place.half_size();
  return std::clamp(static_cast<float>(std::min(half.x, half.y)), kExactly, 1.0F);
}

/// Walkers aim at different points of a wide exit, so that they use all of it. Whoever is within
/// the crossing radius of such a point is inside the place.
Vec2 CrossingPoint(const Atlas& atlas, const Place& place, RandomStream& random) {
  const double margin = CrossingRadius(place);
  const auto draw = [&](double half) {
    return half > margin ? random.Uniform(-1, 1) * (half - margin) / half : 0;
  };
  return PointOf(atlas, place, {draw(place.half_size().x), draw(place.half_size().y)}).point;
}

}  // namespace

bool Actor::Go(Spot goal, bool run, float radius, double* length) {
  if (self.trip.forced) Halt();  // That brings it out of any wall.
  const auto way = stage.exits.Find(departure(), goal, self.passes, length);
  way ? GoBy(*way, goal, run, radius) : Halt();
  return way.has_value();
}

void Actor::GoBy(Itinerary way, Spot goal, bool run, float radius) {
  if (self.seated) LeaveSeat();
  const Trip earlier = std::exchange(
      self.trip, {.status = Trip::Status::kWalking, .radius = radius, .way = way, .goal = goal});
  SetGait(run);
  BeginLeg();
  if (earlier.status != Trip::Status::kWalking || earlier.news != Trip::News::kNothing) return;
  // Those who chase a moving target plan too often to be checked from their last plan.
  self.trip.leg_start = earlier.leg_start;
  self.trip.checked_at = earlier.checked_at;
  self.trip.checked_from = earlier.checked_from;
  CheckTripAt(std::min(self.trip.check_at,
                       earlier.checked_at + stage.TicksIn(stage.settings.jam_patience)));
}

void Actor::ForceTo(Spot goal, bool run) {
  Halt();
  LeaveSeat();
  if (goal.location != spot().location) {
    Place(goal);
    self.trip.status = Trip::Status::kArrived;
    return;
  }
  Commit([id = id](Stage& shared) { shared.crowd.SetGhost(id, true); });
  GoBy({}, goal, run, kExactly);
  self.trip.forced = true;
  CheckTripAt(kNever);
}

void Actor::SetGait(bool run) {
  self.trip.running = run;
  Commit([id = id, speed = static_cast<float>(SpeedOf(stage, self.trip))](Stage& shared) {
    shared.crowd.SetMaxSpeed(id, speed);
  });
}

void Actor::BeginLeg() {
  Trip& trip = self.trip;
  trip.leg_start = spot().point;
  trip.leg_end = trip.goal.point;
  float radius = trip.radius;
  if (trip.way.next != kNone) {
    const autopilot::Place& exit = stage.exits.From(trip.way.next);
    trip.leg_end = CrossingPoint(stage.atlas, exit, self.random);
    radius = CrossingRadius(exit);
  }
  trip.patience_lost = 0;
  BookCheck();
  Commit([id = id, goal = trip.leg_end, radius](Stage& shared) {
    if (!shared.crowd.SetGoal(id, goal, radius)) Actor(shared, id).Notify(Trip::News::kLost);
  });
}

void Actor::CheckTripAt(Ticks tick) {
  self.trip.check_at = tick;
  Rearm();
}

void Actor::Notify(Trip::News news, Ticks delay) {
  if (!walking()) return;
  self.trip.news = news;
  CheckTripAt(std::min(self.trip.check_at, stage.now + delay));
}

void Actor::ContinueTrip() {
  const Trip::News news = std::exchange(self.trip.news, Trip::News::kNothing);
  if (!walking()) return CheckTripAt(kNever);
  if (news == Trip::News::kLost) return Replan();
  news == Trip::News::kLegDone ? EndLeg() : CheckProgress();
}

void Actor::BookCheck() {
  Trip& trip = self.trip;
  trip.checked_at = stage.now;
  trip.checked_from = spot().point;
  const double overdue =
      Distance(trip.checked_from, trip.leg_end) / SpeedOf(stage, trip) + kOverdue;
  trip.overdue = overdue <= stage.settings.jam_patience;
  CheckTripAt(stage.After(std::min(overdue, stage.settings.jam_patience)));
}

void Actor::CheckProgress() {
  Trip& trip = self.trip;
  const Spot here = spot();
  const double distance = Distance(here.point, trip.leg_end);
  if (distance < kNearby && stage.atlas.InSight(here, {here.location, trip.leg_end})) {
    trip.patience_lost += trip.overdue;
    return distance < kSlackPerCheck * trip.patience_lost ? EndLeg() : BookCheck();
  }
  trip.patience_lost = 0;
  const double seconds = static_cast<double>(stage.now - trip.checked_at) * stage.settings.dt;
  // One that is back where it was, but at speed, has only turned round.
  const double pace = std::max(Distance(here.point, trip.checked_from) / seconds,
                               Length(stage.crowd.Velocity(id)) / 3.0) /
                      SpeedOf(stage, trip);
  if (trip.retreat > 0)
    return pace > kFreePace || ++trip.retreat > kLongestRetreat ? GiveUp() : BookCheck();
  if (pace > kJammedPace || !MayGiveUp() || stage.crowd.WaitingForRoute(id)) return BookCheck();
  Retreat();
}

bool Actor::MayGiveUp() const {
  return self.memory.action != kNoAction && self.memory.action != kFollow;
}

// A jam only clears if those in it back out, the way that they came.
void Actor::Retreat() {
  Trip& trip = self.trip;
  trip.goal = {spot().location, trip.leg_start};
  trip.way = {};
  trip.retreat = 1;
  BeginLeg();
}

void Actor::GiveUp() {
  Halt();
  self.trip.status = Trip::Status::kGivenUp;
  WakeAt(stage.now);
}

void Actor::EndLeg() {
  if (self.action != kNoAction) WakeAt(stage.now);
  if (self.trip.retreat > 0) return GiveUp();
  if (self.trip.way.next != kNone) return Cross();
  const Spot goal = self.trip.goal;
  Halt();
  self.trip.status = Trip::Status::kArrived;
  self.trip.goal = goal;
}

void Actor::Cross() {
  Itinerary& way = self.trip.way;
  if (!stage.exits.IsOpen(way.next, self.passes)) return Replan();
  // Keeping the position within the place keeps apart those who cross together.
  const autopilot::Place& from = stage.exits.From(way.next);
  const Vec2 offset = spot().point - from.center().point;
  const auto share = [](double part, double half) {
    return half > 0 ? std::clamp(part / half, -1.0, 1.0) : 0;
  };
  const Vec2 across{share(offset.x, from.half_size().x), share(offset.y, from.half_size().y)};
  const Spot landing = PointOf(stage.atlas, stage.exits.To(way.next), across);
  // Characters that run alone may do so after edits, which the count does not survive.
  if (!alone() && stage.crowd.CountNear(landing.location, landing.point, kElbowRoom) >= kPacked) {
    if (++self.trip.patience_lost < kWaitsAtExit) {
      self.trip.news = Trip::News::kLegDone;
      return CheckTripAt(stage.After(stage.settings.jam_patience / kWaitsAtExit));
    }
    if (MayGiveUp()) return Retreat();
  }
  if (!Place(landing)) return Replan();
  if (way.next == way.last) {
    way = {};
  } else {
    way.next = stage.exits.After(way, self.passes);
    if (way.next == kNone) return Replan();
  }
  BeginLeg();
}

void Actor::Replan() {
  if (self.trip.retreat > 0) return GiveUp();
  const bool found = Go(self.trip.goal, self.trip.running, self.trip.radius);
  if (!found && self.action != kNoAction) WakeAt(stage.now);
}

void Actor::Halt() {
  if (walking()) {
    const auto speed = static_cast<float>(stage.settings.walk_speed);
    Commit([id = id, forced = self.trip.forced, speed](Stage& shared) {
      shared.crowd.Halt(id);
      shared.crowd.SetMaxSpeed(id, speed);
      if (forced) shared.crowd.SetGhost(id, false);
    });
  }
  self.trip = {};
  Rearm();
}

bool Actor::Place(Spot spot) {
  if (spot.location != kNone && !stage.atlas.IsWalkable(spot)) return false;
  if (!alone()) moved_to_ = spot;
  Commit([id = id, spot](Stage& shared) { shared.crowd.Place(id, spot.location, spot.point); });
  return true;
}

void Actor::Face(double heading) {
  Commit([id = id, wrapped = static_cast<float>(WrapAngle(heading))](Stage& shared) {
    shared.crowd.SetHeading(id, wrapped);
  });
}

void Actor::FacePoint(Vec2 point) { Face(AngleOf(point - spot().point)); }

void Actor::TakeSeat(SeatId seat) {
  self.seat = seat;
  stage.seating.SetHolder(seat, id);
}

bool Actor::SitDown() {
  const Seat& seat = stage.seating.seats()[self.seat];
  Halt();
  if (!seat.usable || !Place(seat.spot)) {
    LeaveSeat();
    return false;
  }
  Face(seat.heading);
  Commit([id = id](Stage& shared) {
    shared.characters[id].seated = true;
    shared.crowd.SetFixed(id, true);
  });
  return true;
}

void Actor::LeaveSeat() {
  if (self.seat == kNone) return;
  if (self.seated) Place(stage.seating.Approach(self.seat));
  Commit([id = id](Stage& shared) {
    Character& holder = shared.characters[id];
    if (holder.seat != kNone) shared.seating.SetHolder(std::exchange(holder.seat, kNone), kNone);
    if (std::exchange(holder.seated, false)) shared.crowd.SetFixed(id, false);
  });
}

}  // namespace agmen::autopilot
