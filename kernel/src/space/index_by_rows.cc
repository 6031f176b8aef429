// A counting sort by row and then by column, for one layer of points in no order, within few rows.
#include <array>
#include <mutex>

#include "agmen/core/parallel.h"
#include "space/index_sort.h"

namespace agmen {
namespace {

using index_sort::kBlock;

constexpr size_t kChunk = 16 * kBlock;
constexpr int64_t kMostRows = 16384;

// Columns count from the first. Between the two sorts, entries wait in the index's own columns.
struct Entry {
  uint32_t column;
  uint32_t point;
};

PointBox BoundsInParallel(std::span<const Vec2> points) {
  PointBox bounds{points[0], points[0]};
  std::mutex mutex;
  ParallelFor(points.size(), kChunk, [&](size_t begin, size_t end) {
    const PointBox part = index_sort::BoundsOf(points.subspan(begin, end - begin));
    const std::lock_guard lock(mutex);
    bounds.Add(part.low);
    bounds.Add(part.high);
  });
  return bounds;
}

}  // namespace

class CellIndex::RowSort {
 public:
  RowSort(CellIndex& index, std::span<const Vec2> points, const PointBox& bounds)
      : index_(index),
        points_(points),
        first_row_(index.shape_.RowOf(bounds.low.y)),
        first_column_(index.shape_.ColumnOf(bounds.low.x)),
        rows_(index.shape_.RowOf(bounds.high.y) - first_row_ + 1),
        columns_(index.shape_.ColumnOf(bounds.high.x) - first_column_ + 1) {}

  bool Fits() const {
    return rows_ > 0 && columns_ > 0 &&
           rows_ <= std::min<int64_t>(kMostRows, 2 * std::ssize(points_)) &&
           columns_ < int64_t{1} << 31;
  }

  void Run() {
    cursors_ = Room(index_.chunk_cursors_, (ChunkCount(points_.size(), kChunk) + 1) * rows_);
    ParallelFor(points_.size(), kChunk, [&](size_t begin, size_t end) { CountRows(begin, end); });
    ListStrips();
    ParallelFor(points_.size(), kChunk, [&](size_t begin, size_t end) { Deal(begin, end); });
    const size_t strips = index_.strips_.size();
    ParallelFor(strips, ChunkCount(strips * kChunk / 2, points_.size()),
                [&](size_t begin, size_t end) { SortStrips(begin, end); });
  }

 private:
  uint32_t* CursorsOf(size_t begin) const { return &cursors_[begin / kChunk * rows_]; }

  // Leaves each point's row and column packed in one number. The limits only matter if another
  // thread changes the points.
  void CountRows(size_t begin, size_t end) const {
    uint32_t* const counts = CursorsOf(begin);
    std::fill_n(counts, rows_, 0);
    const RowSort self = *this;
    std::array<int64_t, kBlock> rows;
    for (size_t block = begin; block < end; block += kBlock) {
      const size_t count = std::min(kBlock, end - block);
      int64_t* const cells = &index_.input_columns_[block];
      index_sort::FindCells(points_.subspan(block, count), index_.shape_, rows.data(), cells);
      for (size_t i = 0; i < count; ++i) {
        const uint64_t row = std::min<uint64_t>(rows[i] - self.first_row_, self.rows_ - 1);
        ++counts[row];
        cells[i] = static_cast<int64_t>(
            row << 32 | std::min<uint64_t>(cells[i] - self.first_column_, self.columns_ - 1));
      }
    }
  }

  void ListStrips() const {
    if (index_.strips_.capacity() < static_cast<size_t>(rows_)) index_.strips_.reserve(2 * rows_);
    index_.strips_.resize(rows_);
    // One more set of cursors runs ahead of the chunks', so that all are read in order.
    const std::span<uint32_t> next = cursors_.last(rows_);
    const std::span<uint32_t> counts = cursors_.first(cursors_.size() - rows_);
    std::ranges::fill(next, 0);
    for (size_t first = 0; first < counts.size(); first += rows_) {
      for (size_t row = 0; row < next.size(); ++row) next[row] += counts[first + row];
    }
    size_t strips = 0;
    uint32_t total = 0;
    for (int64_t row = 0; row < rows_; ++row) {
      const uint32_t begin = total;
      total += std::exchange(next[row], total);
      index_.strips_[strips] = {first_row_ + row, 0, begin, total};
      strips += static_cast<size_t>(total > begin);
    }
    for (size_t first = 0; first < counts.size(); first += rows_) {
      for (size_t row = 0; row < next.size(); ++row)
        next[row] += std::exchange(counts[first + row], next[row]);
    }
    index_.strips_.resize(strips);
  }

  void Deal(size_t begin, size_t end) const {
    uint32_t* const next = CursorsOf(begin);
    const int64_t* const cells = index_.input_columns_.data();
    int64_t* const dealt = index_.columns_.data();
    for (size_t i = begin; i < end; ++i) {
      const int64_t cell = cells[i];
      dealt[next[cell >> 32]++] =
          std::bit_cast<int64_t>(Entry{static_cast<uint32_t>(cell), static_cast<uint32_t>(i)});
    }
  }

  void SortStrips(size_t begin, size_t end) const {
    thread_local KeySorter<Entry> thread_sorter;
    thread_local Buffer<Entry> thread_entries;
    KeySorter<Entry>& sorter = thread_sorter;
    Buffer<Entry>& scratch = thread_entries;
    for (const Strip& strip : index_.strips().subspan(begin, end - begin)) {
      const std::span<Entry> entries = Room(scratch, strip.end - strip.begin);
      int64_t* const columns = &index_.columns_[strip.begin];
      std::transform(columns, columns + entries.size(), entries.begin(),
                     [](int64_t bits) { return std::bit_cast<Entry>(bits); });
      index_sort::PlaceByColumn(sorter, entries, 0, columns_ - 1, first_column_,
                                &index_.order_[strip.begin], columns);
    }
  }

  CellIndex& index_;
  std::span<const Vec2> points_;
  int64_t first_row_;
  int64_t first_column_;
  int64_t rows_;
  int64_t columns_;
  std::span<uint32_t> cursors_;  // [chunk][row]
};

bool CellIndex::SortByRows(std::span<const Vec2> points) {
  RowSort sort(*this, points, BoundsInParallel(points));
  if (sort.Fits()) sort.Run();
  return sort.Fits();
}

}  // namespace agmen
