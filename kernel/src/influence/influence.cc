#include "agmen/influence/influence.h"

#include <atomic>
#include <bit>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "influence/band.h"
#include "space/key_sort.h"

namespace agmen {
namespace {

using influence::Job;

constexpr size_t kMaxSources = 1'000'000'000;

// In cells.
double LargestRadius(const InfluenceSources& sources, const InfluenceOptions& options,
                     double cell_size) {
  double largest = sources.radii.empty() ? options.radius : 0;
  RequireNonNegative(largest, "radius");
  for (size_t i = 0; i < sources.radii.size(); ++i) {
    const double radius = sources.radii[i];
    Require(std::isfinite(radius) && radius >= 0,
            "radius must be finite and not negative, but radius[", i, "] is ", radius);
    largest = std::max(largest, radius);
  }
  Require(largest / cell_size <= kMaxInfluenceRadius, "radius must be at most ",
          kMaxInfluenceRadius, " cells, got ", largest / cell_size);
  return largest / cell_size;
}

void CheckSizes(const InfluenceSources& sources, const GridFrame& frame, std::span<float> grid) {
  const size_t count = sources.positions.size();
  frame.Validate();
  Require(grid.size() == frame.cell_count(), "the grid must have ", frame.cell_count(),
          " cells, got ", grid.size());
  Require(count <= kMaxSources, "influence takes at most ", kMaxSources, " sources, got ", count);
  Require(sources.strengths.size() <= 1 || sources.strengths.size() == count,
          "strength must be one value or one for each of ", count, ", got ",
          sources.strengths.size());
  Require(sources.radii.empty() || sources.radii.size() == count,
          "radius must be one value or one for each of ", count, ", got ", sources.radii.size());
}

void GroupAllSources(const Job& job) {
  std::atomic<bool> finite = true;
  ParallelTasks(job.chunks(), [&](size_t chunk) {
    if (!influence::GroupSources(job, chunk)) finite = false;
  });
  if (finite) return;
  RequireFinite(job.input.positions, "positions");
  RequireFinite(job.input.strengths, "strength");
  Refuse("positions or strength changed during the call");
}

// Rough cycles. They depend on sizes alone, since the two methods round their sums differently.
double StampCost(const Job& job) {
  const double side = 2.0 * job.reach + 1;
  const double area =
      std::min<double>(side, job.frame.height) * (std::min<double>(side, job.frame.width) + 7);
  return static_cast<double>(job.input.positions.size()) *
             (30 + area * (job.table != nullptr ? 0.2 : 0.8)) +
         0.3 * static_cast<double>(job.frame.cell_count());
}

double ConvolutionCost(const Job& job) {
  const double taps = job.reach + 1.0;
  const double cells =
      job.frame.height * (job.frame.width + 2.0 * job.reach * (1 + job.frame.width / 256.0));
  return 8.0 * static_cast<double>(job.input.positions.size()) +
         cells * (1 + 0.3 * taps + 0.055 * taps * taps);
}

// Bands that fit the L2 cache, and enough of them to share out work that is worth sharing.
int32_t BandHeight(const Job& job, double cost) {
  constexpr double kTaskCost = 40'000;
  constexpr int32_t kCachedCells = 1 << 15;
  const double tasks = std::clamp(cost / kTaskCost, 1.0, 4.0 * ThreadCount());
  const auto shared = static_cast<int32_t>(std::ceil(job.frame.height / std::floor(tasks)));
  return std::min(shared, std::max(kCachedCells / job.frame.width, 16));
}

}  // namespace

void InfluenceMapper::Compute(const InfluenceSources& sources, const GridFrame& frame,
                              const InfluenceOptions& options, std::span<float> grid) {
  CheckSizes(sources, frame, grid);
  Require(options.keep >= 0 && options.keep <= 1, "keep must be from 0 to 1, got ", options.keep);
  const double radius = LargestRadius(sources, options, frame.cell_size);

  Job job{sources, frame, options, grid.data()};
  job.reach = static_cast<int32_t>(radius) + 1;
  if (options.snap && sources.radii.empty() && radius < influence::kMostTableRadius) {
    influence::FillTable(table_, radius, frame.cell_size, options.falloff);
    job.table = &table_;
    job.reach = table_.reach;
  }
  job.group_shift = std::max(3, static_cast<int>(std::bit_width(static_cast<uint32_t>(
                                    (frame.height - 1) / influence::kMostGroups))));
  job.groups = job.GroupOf(frame.height) + 1;
  job.sources = Room(sources_, sources.positions.size()).data();
  job.group_starts = Room(group_starts_, job.chunks() * (job.groups + 1)).data();
  GroupAllSources(job);

  const bool convolve = job.table != nullptr && ConvolutionCost(job) < StampCost(job);
  const int32_t height = BandHeight(job, convolve ? ConvolutionCost(job) : StampCost(job));
  ParallelFor(frame.height, height, [&](size_t begin, size_t end) {
    if (begin > 0) PollInterrupt();
    const influence::Band band{static_cast<int32_t>(begin), static_cast<int32_t>(end)};
    convolve ? influence::ConvolveBand(job, band) : influence::StampBand(job, band);
  });
}

}  // namespace agmen
