#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace agmen {

/// Wall time per phase of a tick. It is not part of a simulation's state.
class Profile {
 public:
  struct Total {
    std::string_view phase;
    double seconds = 0;
    double parallel_seconds = 0;  ///< The part of `seconds` spent inside parallel loops.
  };

  /// Ends the running phase and begins the one named, which must be a string literal.
  void Begin(std::string_view phase) {
    if (enabled_) Switch(phase);
  }
  void EndTick() {
    ++ticks_;
    Begin({});
  }
  void Clear();
  /// Reading the clock is a visible cost in ticks of a few microseconds.
  void set_enabled(bool enabled) { enabled_ = enabled; }

  const std::vector<Total>& totals() const { return totals_; }
  int64_t ticks() const { return ticks_; }

 private:
  void Switch(std::string_view next);

  std::vector<Total> totals_;
  std::string_view running_;
  double began_ = 0;
  double parallel_when_begun_ = 0;
  int64_t ticks_ = 0;
  bool enabled_ = true;
};

/// A phase, or one thread's task within a phase. Times are seconds on a monotonic clock.
struct TraceSpan {
  std::string_view name;
  int thread;
  double begin;
  double end;
};

/// Records spans from all threads until StopTrace; those past kMaxTraceSpans are dropped.
inline constexpr size_t kMaxTraceSpans = 4'000'000;
void StartTrace();
std::vector<TraceSpan> StopTrace();

}  // namespace agmen
