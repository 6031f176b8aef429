// Three ways to one influence grid. Sparse sources are stamped one by one. Dense ones are merged
// into bins, one per cell, which are then convolved with the table of weights: directly, or by a
// Fourier transform if it is wide. No cell's arithmetic depends on the threads or the lanes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "agmen/core/parallel.h"
#include "agmen/influence/influence.h"

namespace agmen::influence {

using Source = InfluenceMapper::Source;
using Table = InfluenceMapper::Table;

inline constexpr size_t kSourceChunk = 2048;
inline constexpr int32_t kMostGroups = 256;
inline constexpr int32_t kMostTableRadius = 255;  // Cells.
inline constexpr size_t kBinPadding = 4 * kMaxLanes;

struct Band {
  int32_t begin;
  int32_t end;
};

struct Tile {
  size_t x;
  size_t y;
  size_t width;
  size_t height;
};

struct Job {
  const InfluenceSources& input;
  const GridFrame& frame;
  const InfluenceOptions& options;
  float* grid;
  const Table* table = nullptr;  // Null when each weight has to be computed.
  int32_t reach = 0;             // No source marks a cell more rows or columns from its own.

  // Each chunk of sources is sorted by group of rows. Those out of reach of the grid come last.
  int group_shift = 0;
  int32_t groups = 0;
  Source* sources = nullptr;
  uint16_t* group_starts = nullptr;  // [chunk][groups + 1]

  // Bins start `reach` cells before the grid on both axes. Rows end in kBinPadding zeros or more.
  size_t bin_stride = 0;

  int32_t GroupOf(int32_t row) const { return std::clamp(row, 0, frame.height - 1) >> group_shift; }
  size_t chunks() const { return ChunkCount(input.positions.size(), kSourceChunk); }
  size_t bin_count() const { return bin_stride * (frame.height + 2 * reach); }

  /// The rows of the groups that some rows touch. The first and last groups own those beyond the
  /// grid.
  Band WholeGroups(Band rows) const {
    const int32_t first = GroupOf(rows.begin);
    const int32_t last = GroupOf(rows.end - 1);
    return {first > 0 ? first << group_shift : -reach,
            last < GroupOf(frame.height) ? (last + 1) << group_shift : frame.height + reach};
  }

  /// A chunk's sources in the groups that some rows touch.
  std::span<const Source> SourcesIn(Band rows, size_t chunk) const {
    const uint16_t* starts = group_starts + chunk * (groups + 1);
    const Source* first = sources + chunk * kSourceChunk;
    return {first + starts[GroupOf(rows.begin)], first + starts[GroupOf(rows.end - 1) + 1]};
  }
};

/// A row length of at least `cells` floats, in an odd number of cache lines, so that the cells of
/// a column do not compete for the same cache sets.
constexpr size_t RowStride(size_t cells) { return (ChunkCount(cells, kMaxLanes) | 1) * kMaxLanes; }

/// The least size above zero, and the greatest.
std::pair<float, float> SizeRange(std::span<const float> values);

/// Fills in a chunk's sources and group starts. False if a position is not finite.
bool GroupSources(const Job& job, size_t chunk);
/// Fills the bins of rows that Job::WholeGroups gave, which start at `bins`.
void BinRows(const Job& job, Band rows, float* bins);
/// Merges a chunk straight into `bins`, with one more bin at the end for the sources out of reach.
/// False if a position is not finite.
bool BinChunk(const Job& job, size_t chunk, float* bins);
void MergeBins(Combine combine, std::span<const float> from, float* into);

void FillTable(Table& table, double radius, double cell_size, Falloff falloff);
void StampBand(const Job& job, Band band);

inline constexpr size_t kConvolvedWidth = 256;  // Of a tile, so that a row passes through L1.
/// `bins` start `reach` rows and columns before the tile.
void ConvolveTile(const Job& job, Tile tile, const float* bins);

/// Rows in one transform: a tile's, and `reach` more on each side.
constexpr size_t TransformSize(size_t reach) {
  return std::max<size_t>(128, std::bit_ceil(4 * reach));
}
constexpr size_t HalfWidth(size_t width) { return ChunkCount(width, 2 * kMaxLanes) * kMaxLanes; }
void FillFilters(Table& table);
void TransformTile(const Job& job, Tile tile, const float* bins);

}  // namespace agmen::influence
