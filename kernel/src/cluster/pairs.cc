// From bits of neighbours to clusters, in steps that each leave far less for the next. Consecutive
// core points that are neighbours form a chain. Each chain hangs from one earlier chain that it
// touches, which gives a chunk's sets. Only the links left over need union-find.
#include <limits>
#include <numeric>

#include "cluster/blocks.h"
#include "cluster/forest.h"
#include "space/key_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/pairs.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "cluster/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using cluster::Job;

// Gives each place the number of its chain, from 1, or 0 if it has none. Returns how many chains.
uint32_t NumberChains(const ClusterFinder::Sorted& sorted, size_t begin, size_t end,
                      uint32_t* numbers) {
  const hn::RebindToUnsigned<decltype(kInts)> words;
  const auto up_to_lane = (hn::Set(words, 2) << hn::Iota(words, 0)) - hn::Set(words, 1);
  const uint64_t* const core = sorted.core.data();
  const uint64_t* const chained = sorted.chained.data();
  uint32_t count = 0;
  for (size_t place = begin; place < end; place += kLanes) {
    const int32_t cores = FlagsFrom(core, place);
    const uint32_t heads = cores & ~FlagsFrom(chained, place) & ((1U << kLanes) - 1);
    const auto chains =
        hn::Set(words, count) + hn::PopulationCount(hn::Set(words, heads) & up_to_lane);
    hn::StoreU(hn::IfThenElseZero(hn::RebindMask(words, LanesOf(cores)), chains), words,
               numbers + (place - begin));
    count += hwy::PopCount(heads);
  }
  return count;
}

// Replaces each chain's parent, which is itself or an earlier chain, by the set of its root.
// Returns the end of the sets.
uint32_t NumberSets(std::span<uint32_t> parents, uint32_t first_set) {
  uint32_t set = first_set;
  for (uint32_t chain = 1; chain < parents.size(); ++chain) {
    const uint32_t parent = parents[chain];
    const uint32_t inherited = parents[parent];
    parents[chain] = inherited + ((set - chain) & -static_cast<uint32_t>(parent == chain));
    set += static_cast<uint32_t>(parent == chain);
  }
  return set;
}

// Forms the sets of one chunk, with the scratch of one thread.
class SetFormer {
 public:
  void Form(const Job& job, size_t begin, size_t end) {
    ClusterFinder::Chunk& chunk = job.ChunkAt(begin);
    begin_ = begin;
    size_ = end - begin;
    links_.List(job.sorted, chunk);
    const uint32_t chains = NumberChains(job.sorted, begin, end, Room(numbers_, size_ + 1).data());
    numbers_[size_] = kElsewhere;
    const std::span<uint32_t> sets = Room(sets_, size_ + 1).first(chains + 1);
    HangChains(sets);
    chunk.sets_end = NumberSets(sets, static_cast<uint32_t>(begin + 1));
    StartSets(job.sorted, sets, chunk.sets_end);
    KeepLeftOverLinks(chunk);
  }

 private:
  static constexpr uint32_t kElsewhere = std::numeric_limits<uint32_t>::max();

  auto NumberAt() const {
    return [numbers = numbers_.data(), begin = begin_, size = size_](size_t place) {
      return numbers[std::min(place - begin, size)];
    };
  }

  void HangChains(std::span<uint32_t> parents) const {
    const auto chain_at = NumberAt();
    std::iota(parents.begin(), parents.end(), 0);
    for (size_t i = 0; i < links_.count; ++i) {
      uint32_t& parent = parents[numbers_[links_.own[i] - begin_]];
      parent = std::min(parent, chain_at(links_.other[i]));
    }
  }

  void StartSets(ClusterFinder::Sorted& sorted, std::span<const uint32_t> sets, uint32_t sets_end) {
    const uint32_t* const order = sorted.index.order().data() + begin_;
    uint32_t* const set_of = &sorted.set_of[begin_];
    uint32_t* const numbers = numbers_.data();
    uint32_t* const chain_firsts = Room(chain_firsts_, size_ + 1).data();
    uint32_t chain = 0;
    uint32_t first = 0;
    for (size_t i = 0; i < size_; ++i) {
      first = std::min(first | -static_cast<uint32_t>(numbers[i] != chain), order[i]);
      chain = numbers[i];
      chain_firsts[chain] = first;
      set_of[i] = numbers[i] = sets[chain];
    }
    uint32_t* const firsts = sorted.firsts.data();
    for (auto set = static_cast<uint32_t>(begin_ + 1); set < sets_end; ++set) {
      sorted.parents[set] = set;
      firsts[set] = std::numeric_limits<uint32_t>::max();
    }
    for (size_t i = 1; i < sets.size(); ++i)
      firsts[sets[i]] = std::min(firsts[sets[i]], chain_firsts[i]);
  }

  void KeepLeftOverLinks(ClusterFinder::Chunk& chunk) const {
    const auto set_at = NumberAt();
    ClusterFinder::Link* const joins = Room(chunk.joins, links_.count + 1).data();
    ClusterFinder::Link* const borders = Room(chunk.borders, links_.count + 1).data();
    size_t join_count = 0;
    size_t border_count = 0;
    for (size_t i = 0; i < links_.count; ++i) {
      const ClusterFinder::Link link{links_.own[i], links_.other[i]};
      const uint32_t set = numbers_[link.own - begin_];
      joins[join_count] = borders[border_count] = link;
      join_count += static_cast<size_t>(set != 0) & static_cast<size_t>(set != set_at(link.other));
      border_count += static_cast<size_t>(set == 0);
    }
    chunk.join_count = join_count;
    chunk.border_count = border_count;
  }

  size_t begin_ = 0;
  size_t size_ = 0;
  Links links_;
  // First each place's chain, then its set. One more entry stands for all places in other chunks.
  Buffer<uint32_t> numbers_;
  Buffer<uint32_t> sets_;  // By chain.
  Buffer<uint32_t> chain_firsts_;
};

void FormSets(const Job& job, size_t begin, size_t end) {
  thread_local SetFormer former;
  former.Form(job, begin, end);
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(FormSets);

namespace cluster {
namespace {

void JoinSets(const Job& job, size_t begin, size_t /*end*/) {
  const Forest forest(job.sorted);
  const uint32_t* const set_of = job.sorted.set_of.data();
  const ClusterFinder::Chunk& chunk = job.ChunkAt(begin);
  for (const auto [own, other] : std::span(chunk.joins).first(chunk.join_count))
    forest.Join(forest.RootOf(set_of[own]), forest.RootOf(set_of[other]));
}

void JoinCores(const Job& job) {
  ClusterFinder::Sorted& sorted = job.sorted;
  const size_t count = job.input.size();
  // Both kinds of column are read a block at a time, past their ends.
  for (Buffer<int32_t>* column : {&sorted.x, &sorted.y}) column->resize(count + kBlockWidth);
  for (Buffer<uint64_t>* flags : {&sorted.core, &sorted.chained}) {
    flags->resize(ChunkCount(count, 64) + 1);
    flags->back() = 0;
  }
  job.ForEachChunk(RoundPoints);
  job.ForEachChunk(FindBlocks);
  job.ForEachChunk(HWY_DYNAMIC_DISPATCH(FormSets));
  job.ForEachChunk(JoinSets);
}

void LabelPoints(const Job& job, size_t begin, size_t end, int32_t* input_labels) {
  const uint32_t* const order = job.sorted.index.order().data();
  const uint32_t* const set_of = job.sorted.set_of.data();
  const int32_t* const labels = job.sorted.labels.data();
  for (size_t place = begin; place < end; ++place)
    input_labels[order[place]] = labels[set_of[place]];
  const ClusterFinder::Chunk& chunk = job.ChunkAt(begin);
  for (const auto [own, other] : std::span(chunk.borders).first(chunk.border_count)) {
    // As unsigned numbers, labels are all below noise.
    int32_t& label = input_labels[order[own]];
    label = static_cast<int32_t>(std::min<uint32_t>(label, labels[set_of[other]]));
  }
}

}  // namespace

// Cells are a hair too large, so that rounding cannot put neighbours out of reach.
const Method kByPairs{1.000001, 1.000001 / kPairReach, JoinCores, LabelPoints};

}  // namespace cluster
}  // namespace agmen
#endif
