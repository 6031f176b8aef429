#include "agmen/influence/influence.h"

#include <atomic>
#include <bit>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "influence/job.h"
#include "space/key_sort.h"

namespace agmen {
namespace {

using influence::Band;
using influence::Job;
using influence::Tile;

constexpr size_t kMaxSources = 1'000'000'000;
constexpr size_t kMostOwnBins = size_t{1} << 22;  // For one thread; a larger band is shared.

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

enum class Method : uint8_t { kStamp, kConvolve, kTransform };

struct Plan {
  Method method;
  double cost;  // Rough cycles, from the input alone: the methods round their sums differently.
};

double SourceCount(const Job& job) { return static_cast<double>(job.input.positions.size()); }

Plan Stamping(const Job& job) {
  const double side = 2.0 * job.reach + 1;
  const double area =
      std::min<double>(side, job.frame.height) * (std::min<double>(side, job.frame.width) + 7);
  return {Method::kStamp, SourceCount(job) * (30 + area * (job.table != nullptr ? 0.27 : 0.8)) +
                              0.3 * static_cast<double>(job.frame.cell_count())};
}

// A thin grid has more bins round it than in it.
double BinningCost(const Job& job) {
  return 10 * SourceCount(job) + static_cast<double>(job.bin_count()) * 0.4;
}

Plan Convolving(const Job& job) {
  const double taps = job.reach + 1.0;
  const double cells =
      job.frame.height * (job.frame.width + 2.0 * job.reach * std::ceil(job.frame.width / 256.0));
  return {Method::kConvolve, BinningCost(job) + cells * (0.7 + 0.25 * taps + 0.08 * taps * taps)};
}

Tile TransformedTile(const Job& job) {
  const size_t size = influence::TransformSize(job.reach);
  // Wider tiles have less margin to transform twice, but a small grid needs enough to share out.
  const size_t width = job.frame.cell_count() >= 48 * size * size ? 3 * size : size;
  return {0, 0, width, size - 2 * static_cast<size_t>(job.reach)};
}

Plan Transforming(const Job& job) {
  const Tile tile = TransformedTile(job);
  const size_t rows =
      ChunkCount(job.frame.height, tile.height) * influence::TransformSize(job.reach);
  return {Method::kTransform, BinningCost(job) + static_cast<double>(rows) *
                                                     (job.frame.width + 2.0 * job.reach) *
                                                     (4 + 0.25 * job.reach)};
}

Plan ChoosePlan(const Job& job) {
  // A transform's errors are relative to the strongest values nearby, so it is kept from strengths
  // of very different sizes, from exact counts, and from work that it would barely speed up.
  constexpr float kMostStrengthRatio = 256;
  constexpr double kLeastGain = 1.5;
  const auto [least, most] = influence::SizeRange(job.input.strengths);
  if (!std::isfinite(most)) RequireFinite(job.input.strengths, "strength");
  Plan best = Stamping(job);
  if (job.table == nullptr || job.bin_count() > 2 * kMaxGridCells) return best;
  if (Convolving(job).cost < best.cost) best = Convolving(job);
  const bool may_transform = job.options.combine == Combine::kSum &&
                             job.options.falloff != Falloff::kConstant &&
                             most <= kMostStrengthRatio * least && most < 1e20F;
  const Plan transforming = Transforming(job);
  const double binning = BinningCost(job);
  return may_transform && kLeastGain * (transforming.cost - binning) < best.cost - binning
             ? transforming
             : best;
}

// Rows for each task: few enough to stay in the L2 cache and to share out work worth sharing.
size_t BandHeight(const Job& job, double cost) {
  constexpr double kTaskCost = 40'000;
  constexpr size_t kCachedCells = 1 << 15;
  const auto tasks = static_cast<size_t>(std::clamp(cost / kTaskCost, 1.0, 4.0 * ThreadCount()));
  return std::min(
      ChunkCount(job.frame.height, tasks),
      std::max({kCachedCells / job.frame.width, size_t{16}, std::min<size_t>(job.reach, 16) * 4}));
}

template <class Paint>
void ForEachBand(const Job& job, size_t height, const Paint& paint) {
  ParallelFor(job.frame.height, height, [&](size_t begin, size_t end) {
    if (begin > 0) PollInterrupt();
    paint(job, {static_cast<int32_t>(begin), static_cast<int32_t>(end)});
  });
}

// `bins_of(tile)` gives the bins from `reach` rows before the tile.
template <class BinsOf>
void PaintTiles(const Job& job, Method method, Tile shape, const BinsOf& bins_of) {
  const auto paint =
      method == Method::kConvolve ? influence::ConvolveTile : influence::TransformTile;
  const size_t width = job.frame.width;
  const size_t height = job.frame.height;
  const size_t across = ChunkCount(width, shape.width);
  ParallelTasks(across * ChunkCount(height, shape.height), [&](size_t number) {
    if (number > 0) PollInterrupt();
    const size_t x = number % across * shape.width;
    const size_t y = number / across * shape.height;
    const Tile tile{x, y, std::min(shape.width, width - x), std::min(shape.height, height - y)};
    paint(job, tile, bins_of(tile) + x);
  });
}

// Runs tasks that return false on meeting a position that is not finite.
void ReadPositions(const Job& job, size_t tasks, FunctionRef<bool(size_t)> read) {
  std::atomic<bool> finite = true;
  ParallelTasks(tasks, [&](size_t task) {
    if (!read(task)) finite = false;
  });
  if (finite) return;
  RequireFinite(job.input.positions, "positions");
  Refuse("positions changed during the call");
}

void GroupAllSources(Job& job, Buffer<influence::Source>& sources, Buffer<uint16_t>& starts) {
  const auto spare_bits =
      std::bit_width(static_cast<uint32_t>((job.frame.height - 1) / influence::kMostGroups));
  job.group_shift = std::max(3, static_cast<int>(spare_bits));
  job.groups = job.GroupOf(job.frame.height) + 1;
  job.sources = Room(sources, job.input.positions.size()).data();
  job.group_starts = Room(starts, job.chunks() * (job.groups + 1)).data();
  ReadPositions(job, job.chunks(),
                [&](size_t chunk) { return influence::GroupSources(job, chunk); });
}

// Where sources are about as many as bins, sorting them costs more than giving each task bins of
// its own, so long as those stay in cache. Returns how many such copies to use; 0 means none.
size_t BinCopies(const Job& job) {
  constexpr size_t kCachedBins = 1 << 18;
  constexpr size_t kFewChunks = 8;
  const size_t copies = std::bit_floor(
      std::min({3 * job.input.positions.size() / job.bin_count(), job.chunks(), size_t{64}}));
  if (copies > 1 && (job.bin_count() <= kCachedBins || copies >= 8)) return copies;
  return job.chunks() <= kFewChunks ? 1 : 0;
}

void BinThroughCopies(const Job& job, size_t copies, Buffer<float>& room) {
  constexpr size_t kMergedAtOnce = 16384;
  const size_t pitch = job.bin_count() + kMaxLanes;
  float* const bins = Room(room, copies * pitch).data();
  ReadPositions(job, copies, [&](size_t copy) {
    std::fill_n(bins + copy * pitch, pitch, 0.0F);
    for (size_t chunk = copy; chunk < job.chunks(); chunk += copies) {
      if (!influence::BinChunk(job, chunk, bins + copy * pitch)) return false;
    }
    return true;
  });
  if (copies == 1) return;
  ParallelFor(job.bin_count(), kMergedAtOnce, [&](size_t begin, size_t end) {
    for (size_t copy = 1; copy < copies; ++copy)
      influence::MergeBins(job.options.combine, {bins + copy * pitch + begin, end - begin},
                           bins + begin);
  });
}

void BinAllRows(const Job& job, size_t band_height, Buffer<float>& room) {
  float* const bins = Room(room, job.bin_count()).data();
  ForEachBand(job, ChunkCount(band_height, 1 << job.group_shift) << job.group_shift,
              [&](const Job& /*job*/, Band band) {
                const Band rows = job.WholeGroups(band);
                influence::BinRows(job, rows, bins + (rows.begin + job.reach) * job.bin_stride);
              });
}

// Each thread bins the row of tiles that it is painting, so bins never leave its cache.
void PaintFromOwnBins(const Job& job, Method method, Tile shape) {
  static std::atomic<uint64_t> calls = 0;
  PaintTiles(job, method, shape, [&job, call = ++calls](Tile tile) {
    thread_local Buffer<float> bins;
    thread_local std::pair<uint64_t, size_t> binned;
    const auto top = static_cast<int32_t>(tile.y) - job.reach;
    const Band rows =
        job.WholeGroups({top, static_cast<int32_t>(tile.y + tile.height) + job.reach});
    if (binned != std::pair(call, tile.y)) {
      influence::BinRows(job, rows, Room(bins, (rows.end - rows.begin) * job.bin_stride).data());
      binned = {call, tile.y};
    }
    return &bins[(top - rows.begin) * job.bin_stride];
  });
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
    job.bin_stride = influence::RowStride(frame.width + 2 * job.reach + influence::kBinPadding);
  }
  const Plan plan = ChoosePlan(job);
  const size_t band_height = BandHeight(job, plan.cost);
  if (plan.method == Method::kStamp) {
    GroupAllSources(job, sources_, group_starts_);
    return ForEachBand(job, band_height, influence::StampBand);
  }

  if (plan.method == Method::kTransform) influence::FillFilters(table_);
  const Tile shape = plan.method == Method::kTransform
                         ? TransformedTile(job)
                         : Tile{0, 0, influence::kConvolvedWidth, band_height};
  if (const size_t copies = BinCopies(job); copies > 0) {
    BinThroughCopies(job, copies, bins_);
  } else {
    GroupAllSources(job, sources_, group_starts_);
    if (job.bin_stride * (shape.height + 2 * static_cast<size_t>(job.reach)) <= kMostOwnBins)
      return PaintFromOwnBins(job, plan.method, shape);
    BinAllRows(job, band_height, bins_);
  }
  PaintTiles(job, plan.method, shape, [&](Tile tile) { return &bins_[tile.y * job.bin_stride]; });
}

}  // namespace agmen
