#include "agmen/core/simulation.h"

#include <stdexcept>

#include "agmen/core/error.h"
#include "agmen/core/float_mode.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/snapshot.h"

namespace agmen {
namespace {

class RaisedFlag {
 public:
  explicit RaisedFlag(bool& flag) : flag_(flag) { flag_ = true; }
  ~RaisedFlag() { flag_ = false; }
  RaisedFlag(const RaisedFlag&) = delete;
  RaisedFlag& operator=(const RaisedFlag&) = delete;

 private:
  bool& flag_;
};

}  // namespace

Simulation::Simulation(double dt) : dt_(dt) { RequirePositive(dt, "dt"); }

void Simulation::Step(int64_t ticks) {
  Require(ticks >= 0, "ticks must not be negative, got ", ticks);
  if (stepping_)
    throw std::logic_error("step was called from inside a step of the same simulation");
  const ScopedIeeeFloats ieee;
  for (int64_t done = 0; done < ticks && !finished(); ++done) {
    PollInterrupt();
    try {
      BeforeTick();
    } catch (const std::exception&) {
      profile_.Begin({});
      throw;
    }
    {
      const RaisedFlag stepping(stepping_);
      const ScopedInterruptCheck whole_ticks_only(nullptr);
      Tick();
    }
    CountTick();
    profile_.EndTick();
    AfterTick();
  }
}

void Simulation::Transfer(Archive& archive) {
  if (stepping_) throw std::logic_error("a simulation cannot be saved or hashed in mid-tick");
  archive(dt_, tick_);
  archive.Check(std::isfinite(dt_) && dt_ > 0 && tick_ >= 0 && tick_ < int64_t{1} << 60,
                "the clock");
  TransferState(archive);
}

// Transfer changes nothing unless the archive is reading, so these casts are safe.
uint64_t Simulation::StateHash() const {
  Archive archive = Archive::Hasher();
  const_cast<Simulation*>(this)->Transfer(archive);
  return archive.hash();
}

std::string Simulation::Snapshot() const {
  return WriteSnapshot(kind(),
                       [&](Archive& archive) { const_cast<Simulation*>(this)->Transfer(archive); });
}

void Simulation::Restore(std::string_view snapshot) {
  ReadSnapshot(snapshot, kind(), [&](Archive& archive) { Transfer(archive); });
}

}  // namespace agmen
