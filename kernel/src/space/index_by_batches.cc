// A sample sort. Points are grouped into batches, the batches are dealt into buckets of whole
// strips, and each bucket is sorted in cache: its batches by strip, then each strip by column.
#include <hwy/cache_control.h>

#include <array>
#include <bit>
#include <limits>

#include "agmen/core/parallel.h"
#include "agmen/core/random.h"
#include "space/index_sort.h"

namespace agmen {
namespace {

using index_sort::kBlock;

constexpr size_t kChunk = 16 * kBlock;
constexpr size_t kBucketPoints = 4096;
constexpr size_t kMostBuckets = 256;
constexpr size_t kSamplesPerBucket = 4;
constexpr uint32_t kNoLayer = std::numeric_limits<uint32_t>::max();

// Never falls as (layer, row) rises, which is all that dealing into buckets needs.
uint64_t CoarseKey(uint32_t layer, int64_t row) {
  constexpr int64_t kHalf = int64_t{1} << 31;
  return uint64_t{layer} << 32 | static_cast<uint64_t>(std::clamp(row, -kHalf, kHalf - 1) + kHalf);
}

struct Entry {
  int64_t column;
  uint32_t point;
};

}  // namespace

class CellIndex::BatchSort {
 public:
  BatchSort(CellIndex& index, std::span<const Vec2> points, std::span<const int32_t> layers)
      : index_(index), points_(points), layers_(layers) {}

  void Run() {
    if (points_.size() < 2 * kBucketPoints) {
      buckets_[0] = {};
      buckets_[1].batch = FindBatches(0, points_.size(), index_.batches_.data());
    } else {
      ChooseSplitters();
      DealBatches();
    }
    // Each bucket leaves its counts in the next one's slot, where they add up to that one's start.
    ParallelTasks(bucket_count_, [&](size_t bucket) { SortBatches(bucket); });
    for (size_t bucket = 0; bucket < bucket_count_; ++bucket) {
      buckets_[bucket + 1].place += buckets_[bucket].place;
      buckets_[bucket + 1].strip += buckets_[bucket].strip;
    }
    const size_t strips = buckets_[bucket_count_].strip;
    if (strips > index_.strips_.capacity()) index_.strips_.reserve(2 * strips);
    index_.strips_.resize(strips);
    ParallelTasks(bucket_count_, [&](size_t bucket) { FillStrips(bucket); });
  }

 private:
  struct Scratch {
    KeySorter<Batch> batch_sorter;
    KeySorter<Entry> entry_sorter;
    Buffer<Entry> entries;
  };

  static Scratch& ThreadScratch() {
    thread_local Scratch scratch;
    return scratch;
  }

  static bool SameStrip(const Batch& a, const Batch& b) {
    return a.row == b.row && a.layer == b.layer;
  }

  uint32_t LayerOf(size_t point) const {
    return layers_.empty() ? 0 : static_cast<uint32_t>(std::max(layers_[point], -1));
  }

  uint32_t FindBatches(size_t begin, size_t end, Batch* batches) const {
    static constexpr std::array<int32_t, kBlock> kOneLayer{};
    Batch* next = batches;
    std::array<int64_t, kBlock> rows;
    std::array<uint16_t, kBlock + 1> cuts;
    for (size_t block = begin; block < end; block += kBlock) {
      const size_t count = std::min(kBlock, end - block);
      index_sort::FindCells(points_.subspan(block, count), index_.shape_, rows.data(),
                            &index_.input_columns_[block]);
      const size_t found = index_sort::FindCuts(
          {rows.data(), count}, layers_.empty() ? kOneLayer.data() : &layers_[block], cuts.data());
      for (size_t i = 0; i < found; ++i) {
        const auto first = static_cast<uint32_t>(block + cuts[i]);
        const uint32_t layer = LayerOf(first);
        *next++ = {layer == kNoLayer ? 0 : rows[cuts[i]],
                   static_cast<uint16_t>(cuts[i + 1] - cuts[i]), layer, first};
      }
    }
    return static_cast<uint32_t>(next - batches);
  }

  void ChooseSplitters() {
    bucket_count_ = std::min(kMostBuckets, std::bit_floor(points_.size() / kBucketPoints));
    std::array<uint64_t, kMostBuckets * kSamplesPerBucket> room;
    const std::span samples(room.data(), bucket_count_ * kSamplesPerBucket);
    const size_t stride = points_.size() / samples.size();
    for (size_t i = 0; i < samples.size(); ++i) {
      const size_t point = i * stride + ToIndex(MixBits(i), static_cast<uint32_t>(stride));
      const uint32_t layer = LayerOf(point);
      samples[i] = CoarseKey(layer, layer == kNoLayer ? 0 : index_.shape_.RowOf(points_[point].y));
    }
    std::ranges::sort(samples);
    for (size_t i = 0; i < bucket_count_; ++i) splitters_[i] = samples[i * kSamplesPerBucket];
  }

  // Binary searches without branches, several at once to hide the latency of each.
  void FindBuckets(std::span<const Batch> batches, uint8_t* buckets) const {
    constexpr size_t kAtOnce = 6;
    for (size_t begin = 0; begin < batches.size(); begin += kAtOnce) {
      std::array<uint64_t, kAtOnce> keys;
      std::array<size_t, kAtOnce> found{};
      for (size_t i = 0; i < kAtOnce; ++i) {
        const Batch& batch = batches[std::min(begin + i, batches.size() - 1)];
        keys[i] = CoarseKey(batch.layer, batch.row);
      }
      for (size_t step = bucket_count_ / 2; step > 0; step /= 2) {
        for (size_t i = 0; i < kAtOnce; ++i) {
          found[i] += step & -static_cast<size_t>(splitters_[found[i] + step] < keys[i]);
        }
      }
      for (size_t i = 0; i < std::min(kAtOnce, batches.size() - begin); ++i) {
        buckets[begin + i] = static_cast<uint8_t>(found[i]);
      }
    }
  }

  void DealBatches() {
    const size_t chunks = ChunkCount(points_.size(), kChunk);
    Batch* const found = Room(index_.input_batches_, points_.size()).data();
    uint8_t* const buckets = Room(index_.bucket_of_batch_, points_.size()).data();
    const std::span<uint32_t> counts = Room(index_.chunk_batches_, chunks);
    const std::span<uint32_t> cursors = Room(index_.chunk_cursors_, chunks * bucket_count_);
    const auto cursors_of = [&](size_t chunk) {
      return cursors.subspan(chunk * bucket_count_, bucket_count_);
    };

    ParallelFor(points_.size(), kChunk, [&](size_t begin, size_t end) {
      const uint32_t count = counts[begin / kChunk] = FindBatches(begin, end, found + begin);
      FindBuckets({found + begin, count}, buckets + begin);
      const std::span<uint32_t> sizes = cursors_of(begin / kChunk);
      std::ranges::fill(sizes, 0);
      for (size_t i = begin; i < begin + count; ++i) ++sizes[buckets[i]];
    });
    uint32_t total = 0;
    buckets_[0] = {};
    for (size_t bucket = 0; bucket < bucket_count_; ++bucket) {
      for (size_t chunk = 0; chunk < chunks; ++chunk)
        total += std::exchange(cursors_of(chunk)[bucket], total);
      buckets_[bucket + 1].batch = total;
    }
    ParallelFor(points_.size(), kChunk, [&](size_t begin, size_t /*end*/) {
      const std::span<uint32_t> next = cursors_of(begin / kChunk);
      Batch* const dealt = index_.batches_.data();
      const size_t end = begin + counts[begin / kChunk];
      for (size_t i = begin; i < end; ++i) dealt[next[buckets[i]]++] = found[i];
    });
  }

  std::span<Batch> BatchesOf(size_t bucket) const {
    return {index_.batches_.data() + buckets_[bucket].batch,
            buckets_[bucket + 1].batch - buckets_[bucket].batch};
  }

  void SortBatches(size_t bucket) {
    KeySorter<Batch>& sorter = ThreadScratch().batch_sorter;
    const std::span<Batch> batches = BatchesOf(bucket);
    sorter.Sort(batches, [](const Batch& batch) -> int64_t { return batch.row; });
    if (!layers_.empty())
      sorter.Sort(batches, [](const Batch& batch) -> int64_t { return batch.layer; });
    uint32_t places = 0;
    uint32_t strips = 0;
    Batch previous{0, 0, kNoLayer, 0};
    for (const Batch& batch : batches) {
      places += batch.count;
      strips += static_cast<uint32_t>(!SameStrip(batch, previous) && batch.layer != kNoLayer);
      previous = batch;
    }
    buckets_[bucket + 1].place = places;
    buckets_[bucket + 1].strip = strips;
  }

  void FillStrips(size_t bucket) {
    Scratch& scratch = ThreadScratch();
    const std::span<const Batch> batches = BatchesOf(bucket);
    uint32_t place = buckets_[bucket].place;
    Entry* const room = Room(scratch.entries, buckets_[bucket + 1].place - place).data();
    Strip* strip = index_.strips_.data() + buckets_[bucket].strip;
    for (size_t next = 0; next < batches.size();) {
      const size_t first = next;
      uint32_t count = 0;
      for (; next < batches.size() && SameStrip(batches[next], batches[first]); ++next)
        count += batches[next].count;
      const std::span<const Batch> own = batches.subspan(first, next - first);
      if (own[0].layer == kNoLayer) return PlaceAsTheyCame(own, place);
      if (!PlaceIfNearlySorted(own, place, {room, count}, scratch)) {
        PlaceSorted(batches.subspan(first), place, {room, count}, scratch);
      }
      *strip++ = {own[0].row, static_cast<int32_t>(own[0].layer), place, place + count};
      place += count;
    }
  }

  void PlaceAsTheyCame(std::span<const Batch> batches, uint32_t place) {
    for (const Batch& batch : batches) {
      for (uint32_t point = batch.begin; point < batch.begin + batch.count; ++point) {
        index_.order_[place] = point;
        index_.columns_[place++] = index_.input_columns_[point];
      }
    }
  }

  // Takes as many of the first batches as fill `entries`.
  void PlaceSorted(std::span<const Batch> batches, uint32_t place, std::span<Entry> entries,
                   Scratch& scratch) {
    const int64_t* const columns = index_.input_columns_.data();
    int64_t low = columns[batches[0].begin];
    int64_t high = low;
    Entry* entry = entries.data();
    for (size_t next = 0; entry < entries.data() + entries.size(); ++next) {
      hwy::Prefetch(columns + batches[std::min(next + 24, batches.size() - 1)].begin);
      const uint32_t end = batches[next].begin + batches[next].count;
      for (uint32_t point = batches[next].begin; point < end; ++point) {
        const int64_t column = columns[point];
        low = std::min(low, column);
        high = std::max(high, column);
        *entry++ = {column, point};
      }
    }
    index_sort::PlaceByColumn(scratch.entry_sorter, entries, low, high, 0, &index_.order_[place],
                              &index_.columns_[place]);
  }

  // Points that were in order a tick ago come in long batches, which need only a few short moves.
  // The short batches are newcomers from other strips, which are merged in afterwards.
  bool PlaceIfNearlySorted(std::span<const Batch> batches, uint32_t place, std::span<Entry> room,
                           Scratch& scratch) {
    constexpr size_t kLongBatch = 4;
    if (room.size() < 2 * kLongBatch * batches.size()) return false;
    const int64_t* const input = index_.input_columns_.data();
    int64_t* const columns = &index_.columns_[place];
    uint32_t* const order = &index_.order_[place];
    size_t settled = 0;
    size_t newcomers = 0;
    size_t moves = 0;
    for (const Batch& batch : batches) {
      const uint32_t end = batch.begin + batch.count;
      if (batch.count < kLongBatch) {
        for (uint32_t point = batch.begin; point < end; ++point)
          room[newcomers++] = {input[point], point};
        continue;
      }
      for (uint32_t point = batch.begin; point < end; ++point) {
        const int64_t column = input[point];
        size_t to = settled++;
        for (; to > 0 && columns[to - 1] > column; --to) {
          if (++moves > 2 * room.size()) return false;
          columns[to] = columns[to - 1];
          order[to] = order[to - 1];
        }
        columns[to] = column;
        order[to] = point;
      }
    }
    scratch.entry_sorter.Sort(room.first(newcomers),
                              [](const Entry& entry) { return entry.column; });
    while (newcomers > 0) {
      const Entry entry = room[--newcomers];
      const auto [low, high] = std::equal_range(columns, columns + settled, entry.column);
      const size_t to =
          std::lower_bound(order + (low - columns), order + (high - columns), entry.point) - order;
      std::copy_backward(columns + to, columns + settled, columns + settled + newcomers + 1);
      std::copy_backward(order + to, order + settled, order + settled + newcomers + 1);
      columns[to + newcomers] = entry.column;
      order[to + newcomers] = entry.point;
      settled = to;
    }
    return true;
  }

  CellIndex& index_;
  std::span<const Vec2> points_;
  std::span<const int32_t> layers_;
  size_t bucket_count_ = 1;
  std::array<uint64_t, kMostBuckets> splitters_;  // Each bucket's keys are above its splitter.
  std::array<Bucket, kMostBuckets + 1> buckets_;
};

void CellIndex::SortByBatches(std::span<const Vec2> points, std::span<const int32_t> layers) {
  Room(batches_, points.size());
  BatchSort(*this, points, layers).Run();
}

}  // namespace agmen
