// What the two ways of building a CellIndex share.
#pragma once

#include <cstdint>
#include <span>

#include "agmen/space/cell_index.h"
#include "space/box_tree.h"
#include "space/key_sort.h"

namespace agmen::index_sort {

inline constexpr size_t kBlock = 1024;  // Points whose cells are found at once.

void FindCells(std::span<const Vec2> points, const CellShape& shape, int64_t* rows,
               int64_t* columns);

/// Lists where the row or the layer changes, from 0 and up to the count. Returns how many runs.
size_t FindCuts(std::span<const int64_t> rows, const int32_t* layers, uint16_t* cuts);

/// Of at least one point.
PointBox BoundsOf(std::span<const Vec2> points);

/// Writes one strip's entries in order of column, which runs from `low` to `high`.
template <class Entry>
void PlaceByColumn(KeySorter<Entry>& sorter, std::span<Entry> entries, int64_t low, int64_t high,
                   int64_t first_column, uint32_t* order, int64_t* columns) {
  const auto column_of = [](const Entry& entry) -> int64_t { return entry.column; };
  const auto put = [=](size_t place, Entry entry) {
    order[place] = entry.point;
    columns[place] = first_column + entry.column;
  };
  if (entries.size() > KeySorter<Entry>::kFewItems &&
      KeySorter<Entry>::SpreadSorts(entries.size(), low, high)) {
    return sorter.Spread(
        entries, [=](const Entry& entry) { return entry.column - low; }, high - low + 1, put);
  }
  sorter.Sort(entries, column_of);
  for (size_t place = 0; place < entries.size(); ++place) put(place, entries[place]);
}

}  // namespace agmen::index_sort
