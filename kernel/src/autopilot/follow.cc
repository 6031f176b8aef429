#include <algorithm>
#include <cmath>

#include "agmen/core/math.h"
#include "autopilot/standard_actions.h"

namespace agmen::autopilot {
namespace {

constexpr ReplanIntervals kIntervals = {0.25, 0.5, 1, 2, 2};
constexpr double kGaitInterval = 1;  // Seconds.

double KeepDistance(const Arguments& arguments) {
  return arguments.keep_dist >= 0 ? arguments.keep_dist : 0.7 * arguments.min_dist;
}

/// The first point of a route that is within `distance` of its end.
Vec2 FirstPointWithin(Vec2 from, std::span<const Vec2> corners, Vec2 end, double distance) {
  for (const Vec2 corner : corners) {
    if (Distance(from, end) <= distance) break;
    const Vec2 direction = Normalized(corner - from);
    const double aside = Cross(direction, end - from);
    if (std::abs(aside) < distance) {
      const double entry =
          Dot(direction, end - from) - std::sqrt(distance * distance - aside * aside);
      if (entry >= 0 && entry <= Distance(from, corner)) return from + direction * entry;
    }
    from = corner;
  }
  return from;
}

void Rewind(Actor& actor, double distance) {
  const Stage& stage = actor.stage;
  const Spot target = Actor(actor.stage, actor.self.leader).departure();
  const auto way = stage.exits.Find(actor.departure(), target, actor.self.passes);
  if (!way) return;
  const Spot from = way->last == kNone ? actor.departure() : stage.exits.To(way->last).center();
  const auto corners = stage.atlas.Route(from, target.point);
  const Vec2 point = FirstPointWithin(from.point, corners, target.point, distance);
  if (way->last == kNone && point == from.point) return;
  actor.Halt();
  actor.LeaveSeat();
  actor.Place({target.location, point});
  actor.FacePoint(target.point);
  actor.self.memory.planned_at = -kNever;
}

/// One step of a follower whose leader is somewhere.
class Follower {
 public:
  Follower(Actor& actor, const Arguments& arguments)
      : actor_(actor),
        stage_(actor.stage),
        arguments_(arguments),
        leader_(stage_.characters[actor.self.leader]),
        target_(stage_.SpotOf(actor.self.leader)),
        interval_(stage_.TicksIn(ReplanInterval(kIntervals, actor.spot(), target_))) {}

  State Step() {
    if (actor_.self.seat != kNone && !IsSeatBesideLeader()) {
      if (!actor_.alone()) return kContended;
      actor_.Halt();
      actor_.LeaveSeat();
    }
    if (leader_.seated && actor_.self.seat == kNone && IsPlanDue() && !ClaimSeat()) {
      return kContended;
    }
    if (actor_.self.seat != kNone) {
      ApproachSeat();
    } else {
      if (leader_.seated) target_ = stage_.seating.Approach(leader_.seat);
      KeepUp();
    }
    const Ticks plan_due = actor_.self.memory.planned_at + interval_;
    return Wait(actor_, kMoving,
                std::min(stage_.After(kGaitInterval),
                         plan_due > stage_.now ? plan_due : stage_.now + interval_));
  }

 private:
  bool IsPlanDue() const { return stage_.now >= actor_.self.memory.planned_at + interval_; }

  bool IsWithin(Spot spot, double distance) const {
    return spot.location == target_.location && Distance(spot.point, target_.point) <= distance;
  }

  bool MustRun() const { return !IsWithin(actor_.spot(), arguments_.max_dist); }

  bool IsSeatBesideLeader() const {
    return leader_.seated &&
           IsWithin(stage_.seating.Approach(actor_.self.seat), arguments_.max_dist);
  }

  /// Returns false if there is a seat, and claiming it must wait until the follower is alone.
  bool ClaimSeat() {
    const Seating& seating = stage_.seating;
    const SeatId seat = seating.FindNearest(target_, arguments_.max_dist, [&](SeatId free) {
      return actor_.CanReach(seating.Approach(free));
    });
    if (seat == kNone) return true;
    if (!actor_.alone()) return false;
    if (actor_.Go(seating.Approach(seat), MustRun(), kRoughly)) actor_.TakeSeat(seat);
    return true;
  }

  void ApproachSeat() {
    if (actor_.walking()) {
      actor_.SetGait(MustRun());
    } else if (actor_.arrived()) {
      actor_.SitDown();
    } else if (!actor_.self.seated) {
      actor_.LeaveSeat();
    }
  }

  void KeepUp() {
    if (!IsWithin(actor_.spot(), arguments_.min_dist)) {
      // Stopping a little inside the band keeps rounding from leaving it just outside.
      return HeadFor(target_, MustRun(), 0.98 * arguments_.min_dist);
    }
    if (Distance(actor_.spot().point, target_.point) < KeepDistance(arguments_)) {
      const Vec2 facing = UnitVector(stage_.crowd.Heading(actor_.self.leader));
      const Spot ahead{target_.location, target_.point + facing * arguments_.min_dist};
      if (stage_.atlas.IsFree(ahead)) return HeadFor(ahead, false, kRoughly);
    }
    actor_.Halt();
    actor_.FacePoint(target_.point);
  }

  void HeadFor(Spot goal, bool run, double radius) {
    if (IsPlanDue()) {
      actor_.self.memory.planned_at = stage_.now;
      actor_.Go(goal, run, std::max(static_cast<float>(radius), kExactly));
    } else if (actor_.walking()) {
      actor_.SetGait(run);
    }
  }

  Actor& actor_;
  const Stage& stage_;
  const Arguments& arguments_;
  const Character& leader_;
  Spot target_;
  Ticks interval_;
};

}  // namespace

State StepFollow(Actor& actor, State state, const Arguments& arguments) {
  if (!actor.stage.Contains(arguments.to)) return actor.self.leader == kNone ? Fail(actor) : kEnd;
  if (actor.self.leader != arguments.to) {
    if (!actor.alone()) return kContended;
    if (!actor.CanFollow(arguments.to)) return Fail(actor);
    actor.SetLeader(arguments.to);
    actor.self.interruptable = false;
  }
  if (actor.stage.crowd.Location(arguments.to) == kNone) {
    actor.Halt();
    actor.LeaveSeat();
    return Wait(actor, kMoving, actor.stage.After(kIntervals.back()));
  }
  if (state == kRewindToMin || state == kRewindToMax) {
    if (!actor.alone()) return kContended;
    Rewind(actor, state == kRewindToMin ? arguments.min_dist : arguments.max_dist);
  }
  return Follower(actor, arguments).Step();
}

}  // namespace agmen::autopilot
