#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <initializer_list>

#include "agmen/core/parallel.h"
#include "agmen/core/simd_target.h"

namespace agmen::bench {

/// Runs a benchmark for each size, on one thread and on all, on every SIMD target:
///
///     BENCHMARK(Cluster)->Apply(Sizes<1000, 100000>);
template <int64_t... kSizes>
void Sizes(benchmark::internal::Benchmark* family) {
  const auto targets = static_cast<int64_t>(SimdTargets().size());
  family->ArgNames({"size", "threads", "target"})->UseRealTime()->Unit(benchmark::kMicrosecond);
  family->ArgsProduct(
      {{kSizes...}, {1, ThreadCount()}, benchmark::CreateDenseRange(0, targets - 1, 1)});
}

/// Applies the thread count and target that Sizes chose, while it lives.
class Case {
 public:
  explicit Case(benchmark::State& state)
      : size(state.range(0)), threads_(static_cast<int>(state.range(1))) {
    SetSimdTarget(SimdTargets()[state.range(2)]);
    state.SetLabel(SimdTarget());
  }
  ~Case() { SetSimdTarget(""); }
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  const size_t size;

 private:
  ScopedThreads threads_;
};

}  // namespace agmen::bench
