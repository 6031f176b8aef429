#include "agmen/cluster/cluster.h"

#include "scenes.h"
#include "serial_share.h"
#include "support.h"

namespace agmen::bench {
namespace {

// With `sigma` 0 the points are uniform, with four neighbours each.
template <int kSigma, int kMinSamples, bool kSummarize = false>
void Clusters(benchmark::State& state) {
  const Case run(state);
  const double side = std::sqrt(static_cast<double>(run.size) * std::numbers::pi / 4);
  const std::vector<Vec2> points =
      kSigma == 0 ? Scatter(run.size, side) : Blobs(run.size, side, kSigma);
  ClusterFinder finder;
  finder.Find(points, {1, kMinSamples, kSummarize});
  const SerialShare serial(state);
  while (state.KeepRunning()) finder.Find(points, {1, kMinSamples, kSummarize});
  state.SetItemsProcessed(state.iterations() * std::ssize(points));
}
BENCHMARK(Clusters<0, 1>)->Apply(Sizes<10, 1000, 100'000, 1'000'000>);
BENCHMARK(Clusters<0, 5>)->Apply(Sizes<100'000, 1'000'000>);
BENCHMARK(Clusters<0, 5, true>)->Apply(Sizes<1'000'000>);
BENCHMARK(Clusters<4, 1>)->Apply(Sizes<100'000, 1'000'000>);
BENCHMARK(Clusters<4, 5>)->Apply(Sizes<100'000, 1'000'000>);
BENCHMARK(Clusters<2, 5>)->Apply(Sizes<100'000>);
BENCHMARK(Clusters<1, 5>)->Apply(Sizes<100'000>);

}  // namespace
}  // namespace agmen::bench
