#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "agmen/core/archive.h"
#include "agmen/core/profile.h"

namespace agmen {

/// What crowds, battles, worlds and sorties share: a clock, a profile and snapshots.
/// Each also has `static T FromSnapshot(std::string_view)`. One thread uses an object at a time.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// Advances by `ticks`, or until finished(). An interrupt takes effect between ticks.
  void Step(int64_t ticks = 1);

  virtual bool finished() const { return false; }
  int64_t tick() const { return tick_; }
  double dt() const { return dt_; }
  /// Seconds of simulated time.
  double time() const { return static_cast<double>(tick_) * dt_; }
  bool stepping() const { return stepping_; }

  /// The same for one seed on any thread count and SIMD target.
  uint64_t StateHash() const;
  std::string Snapshot() const;
  /// The clock and the whole state, for a simulation that is stored inside something else.
  void Transfer(Archive& archive);

  Profile& profile() { return profile_; }
  const Profile& profile() const { return profile_; }

 protected:
  explicit Simulation(double dt);
  Simulation(const Simulation&) = default;
  Simulation& operator=(const Simulation&) = default;

  /// Replaces the state of a blank object, for FromSnapshot.
  void Restore(std::string_view snapshot);
  /// Counts a tick that the simulation ran outside Step.
  void CountTick() { ++tick_; }
  void RestartClock() { tick_ = 0; }

  /// Takes in changes from outside. Unlike a tick, it can be interrupted.
  virtual void BeforeTick() {}
  /// One tick, as a list of phases. tick() is the number of ticks completed before it.
  virtual void Tick() = 0;
  /// Runs once the tick is counted; the place to report a fault that the tick survived.
  virtual void AfterTick() {}
  virtual void TransferState(Archive& archive) = 0;
  /// The name in its snapshots: "crowd", "battle", "world" or "sortie".
  virtual std::string_view kind() const = 0;

 private:
  double dt_;
  int64_t tick_ = 0;
  bool stepping_ = false;
  Profile profile_;
};

}  // namespace agmen
