// One influence grid is painted in bands of rows, each by one task, from sources that were grouped
// by row. A cell meets its sources in an order that the cut into bands does not change.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "agmen/core/parallel.h"
#include "agmen/influence/influence.h"

namespace agmen::influence {

using Source = InfluenceMapper::Source;
using Table = InfluenceMapper::Table;

inline constexpr size_t kSourceChunk = 4096;
inline constexpr int32_t kMostGroups = 256;
inline constexpr int32_t kMostTableRadius = 255;  // Cells.

struct Band {
  int32_t begin;
  int32_t end;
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

  int32_t GroupOf(int32_t row) const { return std::clamp(row, 0, frame.height - 1) >> group_shift; }
  size_t chunks() const { return ChunkCount(input.positions.size(), kSourceChunk); }

  /// A chunk's sources that may reach the band.
  std::span<const Source> SourcesNear(Band band, size_t chunk) const {
    const uint16_t* starts = group_starts + chunk * (groups + 1);
    const Source* first = sources + chunk * kSourceChunk;
    return {first + starts[GroupOf(band.begin - reach)],
            first + starts[GroupOf(band.end - 1 + reach) + 1]};
  }
};

/// Fills in a chunk's sources and group starts. False if a position or strength is not finite.
bool GroupSources(const Job& job, size_t chunk);

void FillTable(Table& table, double radius, double cell_size, Falloff falloff);

/// Paints source by source.
void StampBand(const Job& job, Band band);

/// Merges the sources of each cell, then convolves with the table: a cost per cell, not per source.
void ConvolveBand(const Job& job, Band band);

}  // namespace agmen::influence
