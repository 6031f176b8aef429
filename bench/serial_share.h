#pragma once

#include <benchmark/benchmark.h>

#include "core/timing.h"

namespace agmen::bench {

/// Reports the share of its lifetime that was spent outside parallel loops.
class SerialShare {
 public:
  explicit SerialShare(benchmark::State& state) : state_(state) {}
  ~SerialShare() {
    const double parallel = ThisThreadTiming().parallel_seconds - parallel_before_;
    state_.counters["serial %"] = 100 * (1 - parallel / (NowSeconds() - began_));
  }
  SerialShare(const SerialShare&) = delete;
  SerialShare& operator=(const SerialShare&) = delete;

 private:
  benchmark::State& state_;
  double began_ = NowSeconds();
  double parallel_before_ = ThisThreadTiming().parallel_seconds;
};

}  // namespace agmen::bench
