// How a vector kernel walks a CellIndex. With strips at least one interaction range high, and
// columns copied into index order:
//
//     ParallelFor(index.placed(), 4096, [&](size_t begin, size_t end) {
//       for (StretchWalk walk(index, begin, end, {kLanes, reach}); walk.Next();) {
//         // One lane for each place in walk.own(); lanes past its size() must not be stored.
//         for (const Places run : walk.runs()) {
//           for (uint32_t other = run.begin; other < run.end; ++other) { /* broadcast it */ }
//         }
//       }
//     });
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "agmen/space/cell_index.h"

namespace agmen {

/// Consecutive sorted places.
struct Places {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
};

/// Cells of an index, with both ends included.
struct CellRectangle {
  int64_t first_row;
  int64_t last_row;
  int64_t first_column;
  int64_t last_column;
};

/// Calls `visit(places)` for each strip's part of the rectangle.
template <class Visit>
void ForEachRunIn(const CellIndex& index, int32_t layer, CellRectangle cells, const Visit& visit) {
  for (const CellIndex::Strip& strip :
       index.strips().subspan(index.FirstStripFrom(layer, cells.first_row))) {
    if (strip.layer != layer || strip.row > cells.last_row) return;
    visit(Places{index.FirstPlaceFrom(strip, cells.first_column),
                 index.FirstPlaceFrom(strip, cells.last_column + 1)});
  }
}

/// A window that slides along one strip, towards higher columns only.
class StripWindow {
 public:
  /// A window on nothing.
  StripWindow() = default;
  /// Starts empty, just before `column`.
  StripWindow(const CellIndex& index, const CellIndex::Strip& strip, int64_t column)
      : columns_(index.columns().data()), end_(strip.end) {
    places_.begin =
        columns_[strip.begin] >= column ? strip.begin : index.FirstPlaceFrom(strip, column);
    places_.end = places_.begin;
  }

  /// The places with columns from `first` to `last`, both included.
  Places SlideTo(int64_t first, int64_t last) {
    if (places_.begin < end_) places_ = {Skip(places_.begin, first), Skip(places_.end, last + 1)};
    return places_;
  }

 private:
  // The length of a slide is unpredictable, so this counts lower columns instead of branching:
  // among every fourth, and then among the three that are left.
  uint32_t Skip(uint32_t place, int64_t column) const {
    constexpr uint32_t kFours = 5;
    const auto search = [&](const auto& is_lower) {
      uint32_t fours = 0;
      for (uint32_t four = 1; four < kFours; ++four) fours += is_lower(place + 4 * four - 1);
      const size_t from = place + 4 * fours;
      return static_cast<uint32_t>(from + is_lower(from) + is_lower(from + 1) + is_lower(from + 2));
    };
    for (; place + 4 * kFours <= end_; place += 4 * kFours) {
      if (columns_[place + 4 * kFours - 1] >= column)
        return search([&](size_t at) { return columns_[at] < column; });
    }
    const size_t last = end_ - 1;
    return std::min(search([&](size_t at) { return columns_[std::min(at, last)] < column; }), end_);
  }

  const int64_t* columns_ = nullptr;
  uint32_t end_ = 0;
  Places places_;
};

struct StretchLimits {
  size_t points;        ///< The most points in a stretch: the vector's lanes.
  int64_t reach;        ///< Columns to look either side: the range over cell_width, rounded up.
  int64_t span = 1024;  ///< The most columns between a stretch's ends, to keep offsets short.
};

/// Cuts a range of places into stretches, each within one strip, and finds the candidates of each:
/// all points on its layer within one row and `reach` columns, its own among them. Where the cuts
/// fall depends on the lanes, so a result must not depend on which far candidates came along. Near
/// ones always come in rising order of place.
class StretchWalk {
 public:
  StretchWalk(const CellIndex& index, size_t begin, size_t end, StretchLimits limits)
      : index_(index),
        limits_(limits),
        end_(static_cast<uint32_t>(end)),
        own_{static_cast<uint32_t>(begin), static_cast<uint32_t>(begin)} {
    if (begin < end) Enter(begin == 0 ? 0 : index.StripAt(begin));
  }

  /// Moves to the next stretch; false when there is none.
  [[gnu::always_inline]] bool Next() {
    if (own_.end >= end_) return false;
    if (own_.end == strip().end) Enter(strip_ + 1);
    const int64_t* columns = index_.columns().data();
    own_ = {own_.end,
            std::min({own_.end + static_cast<uint32_t>(limits_.points), strip().end, end_})};
    const int64_t first = columns[own_.begin];
    while (columns[own_.end - 1] - first > limits_.span) --own_.end;
    const int64_t last = columns[own_.end - 1];
    for (size_t i = 0; i < runs_.size(); ++i) {
      runs_[i] = windows_[i].SlideTo(first - limits_.reach, last + limits_.reach);
    }
    return true;
  }

  Places own() const { return own_; }
  /// The candidates in the row before, the same row and the row after.
  const std::array<Places, 3>& runs() const { return runs_; }
  const CellIndex::Strip& strip() const { return index_.strips()[strip_]; }

 private:
  void Enter(size_t number) {
    strip_ = number;
    const int64_t column = index_.columns()[own_.end] - limits_.reach;
    for (size_t i = 0; i < windows_.size(); ++i) {
      windows_[i] = {};
      if (number + i == 0 || number + i > index_.strips().size()) continue;
      const CellIndex::Strip& other = index_.strips()[number + i - 1];
      if (other.layer == strip().layer && other.row + 1 == strip().row + static_cast<int64_t>(i)) {
        windows_[i] = StripWindow(index_, other, column);
      }
    }
  }

  const CellIndex& index_;
  StretchLimits limits_;
  uint32_t end_;
  size_t strip_ = 0;
  Places own_;
  std::array<StripWindow, 3> windows_;
  std::array<Places, 3> runs_;
};

}  // namespace agmen
