#include "agmen/cluster/cluster.h"

#include "arrays.h"
#include "binding.h"
#include "scratch.h"

namespace agmen::python {
namespace {

auto Cluster(const ArrayLike& positions, double eps, int64_t min_samples, bool summarize) {
  const Points points(positions, "positions");
  const Scratch<ClusterFinder> finder(points.size());
  WithoutGil([&] { finder->Find(points, {eps, min_samples, summarize}); });
  return std::tuple(ToArray(finder->TakeLabels()), ToArray(finder->TakeCore()),
                    CopyToArray(finder->sizes()), CopyToArray(finder->centers()));
}

void BindClusters(py::module_& module) {
  module.def("cluster", Cluster, "positions"_a, "eps"_a, "min_samples"_a, "summarize"_a,
             "Labels, core flags, sizes and centres by DBSCAN; eps is in world units.");
}

const Binder kBinder(Row::kKernels, BindClusters);

}  // namespace
}  // namespace agmen::python
