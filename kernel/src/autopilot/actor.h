#pragma once

#include <optional>

#include "autopilot/stage.h"

namespace agmen::autopilot {

/// What a standard action returns when its step needs the world to itself. The step is repeated
/// after the parallel phase, in id order, which is how conflicts go to the lowest id.
inline constexpr State kContended = -3;

/// How near to a point counts as exactly there, in metres.
inline constexpr float kExactly = 0.02F;

/// Immediate starts are deferred once custom actions have called each other this deep.
inline constexpr int kMaxCallbackDepth = 50;

enum class Ending : uint8_t { kCompleted, kFailed, kInterrupted };

/// One character in action. With an outbox it runs beside others: it then writes only its own
/// record, and its edits of the crowd and the seats wait in the outbox.
class Actor {
 public:
  Actor(Stage& its_stage, CharacterId its_id, Outbox* outbox = nullptr)
      : stage(its_stage), id(its_id), self(its_stage.characters[its_id]), outbox_(outbox) {}

  bool alone() const { return outbox_ == nullptr; }
  template <class Edit>
  void Commit(const Edit& edit) {
    alone() ? edit(stage) : outbox_->Add(edit);
  }
  void WakeAt(Ticks tick) {
    self.wake = tick;
    Rearm();
  }
  void WakeIfIdle() {
    if (self.action == kNoAction) WakeAt(self.automatic ? stage.now : kNever);
  }

  // The life cycle, in life_cycle.cc.

  /// Does whatever is due. Returns false if the rest must be done alone.
  bool Update();
  bool Start(const Call& call, bool end_previous = true);
  /// Returns false if the step must be repeated alone.
  bool Step();
  void Stop(Ending ending = Ending::kInterrupted, bool call_end = true);
  /// Stops until nothing runs, whatever the `end` calls start.
  void StopForGood(bool call_end = true);
  /// Returns whether there was a candidate.
  bool StartRandom();
  /// Draws, or else rests until a draw could succeed.
  void DrawOrRest();
  /// A draw from the set's random parameter for a standard action, or else from the standard one.
  double DrawDuration(ActionId action);
  /// False if following `leader` would close a cycle.
  bool CanFollow(CharacterId leader) const;
  void SetLeader(CharacterId leader);
  /// Gives up whatever a standard action holds: walk, seat, hiding place, partner and leader.
  void Release();

  // The parts of Step and Stop, for batches.
  void BeginStep();
  void FinishEnding(Ending ending);
  void StartSuccessor();
  Ending NaturalEnding() const { return self.failed ? Ending::kFailed : Ending::kCompleted; }

  // The body, in travel.cc.

  Spot spot() const { return moved_to_ ? *moved_to_ : stage.SpotOf(id); }
  /// Where a walk would start from.
  Spot departure() const { return self.seated ? stage.seating.Approach(self.seat) : spot(); }
  bool walking() const { return self.trip.status == Trip::Status::kWalking; }
  bool arrived() const { return self.trip.status == Trip::Status::kArrived; }
  bool CanReach(Spot goal) const { return stage.exits.Connects(departure(), goal, self.passes); }

  /// Sets off, or with no route halts and returns false. `length` receives the route's.
  bool Go(Spot goal, bool run, float radius, double* length = nullptr);
  /// Straight through the walls, or at once to another location.
  void ForceTo(Spot goal, bool run);
  void SetGait(bool run);
  void Halt();
  /// Returns false, leaving it where it is, if an edit has put a wall on the spot.
  bool Place(Spot spot);
  void Face(double heading);
  void FacePoint(Vec2 point);
  void TakeSeat(SeatId seat);
  /// Gives the seat up instead if it can no longer be used.
  bool SitDown();
  void LeaveSeat();
  void Notify(Trip::News news, Ticks delay = 0);
  void ContinueTrip();

  Stage& stage;
  const CharacterId id;
  Character& self;

 private:
  void Rearm() { stage.alarms[id] = std::min(self.wake, self.trip.check_at); }
  State Invoke(State state);
  Ticks CoolsAt(ActionId action) const;
  void CheckTripAt(Ticks tick);
  void GoBy(Itinerary way, Spot goal, bool run, float radius);
  void BeginLeg();
  void EndLeg();
  void Cross();
  void Replan();
  void BookCheck();
  void CheckProgress();
  bool MayGiveUp() const;
  void Retreat();
  void GiveUp();

  Outbox* outbox_;
  std::optional<Spot> moved_to_;
};

inline const Arguments& OrDefaults(const std::shared_ptr<const Arguments>& arguments) {
  static const Arguments defaults;
  return arguments ? *arguments : defaults;
}

/// Calls a custom action. If it throws or returns something that is no state, all its characters
/// fail and get kEnd.
void CallCustom(Stage& stage, std::span<const CharacterId> ids, std::span<State> states);

}  // namespace agmen::autopilot
