#pragma once

#include <vector>

#include "agmen/crowd/crowd.h"

namespace agmen::crowd {

struct State;
class Wayfinder;

/// Where agents come into the crowd and leave it.
class Doorways {
 public:
  int64_t AddExit(Area area, const Wayfinder& wayfinder);
  void AddSource(AgentSource source, const Wayfinder& wayfinder, int64_t tick);
  bool empty() const { return exits_.empty() && sources_.empty(); }
  const std::vector<Departure>& departures() const { return departures_; }

  /// Right after the agents have moved, while the cell index still describes their places.
  void Operate(State& state, int64_t tick);

  void Transfer(Archive& archive) { archive(exits_, sources_, departures_); }
  void Validate(const Wayfinder& wayfinder) const;

 private:
  struct RunningSource {
    AgentSource source;
    int64_t first_tick;
    int64_t added;

    void Transfer(Archive& archive) { archive(source, first_tick, added); }
  };

  void LetOut(State& state, int64_t tick);
  static void LetIn(State& state, RunningSource& running, uint64_t key, int64_t tick,
                    size_t first_new);

  std::vector<Area> exits_;
  std::vector<RunningSource> sources_;
  std::vector<Departure> departures_;
};

}  // namespace agmen::crowd
