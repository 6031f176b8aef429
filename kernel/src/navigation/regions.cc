#include "navigation/regions.h"

#include <numeric>

#include "agmen/core/interrupt.h"
#include "navigation/cell_bits.h"

namespace agmen {
namespace {

int32_t Root(std::vector<int32_t>& parents, int32_t run) {
  while (parents[run] != run) run = parents[run] = parents[parents[run]];
  return run;
}

/// Keeps the first bit of each run of set bits.
BitGrid RunStarts(BitGrid bits, int32_t height) {
  for (int32_t y = 0; y < height; ++y) {
    uint64_t carry = 0;
    for (uint64_t& word : std::span(bits.row(y), bits.stride())) {
      word &= ~(word << 1 | std::exchange(carry, word >> 63));
    }
  }
  return bits;
}

}  // namespace

// No corner is cut, so cells are connected exactly when straight steps connect them.
Regions::Regions(const GridGraph& graph) {
  const GridFrame& frame = graph.frame();
  const BitGrid blocked = BlockedCells(graph);
  BitGrid open(frame.width, frame.height);
  BitGrid joined(frame.width, frame.height);  // Open, and so is the cell in the row before.
  for (int32_t y = 0; y < frame.height; ++y) {
    for (size_t word = 0; word < open.stride(); ++word) {
      open.row(y)[word] = ~blocked.row(y)[word];
      if (y > 0) joined.row(y)[word] = open.row(y)[word] & open.row(y - 1)[word];
    }
  }
  run_starts_ = RunStarts(std::move(open), frame.height);
  const BitGrid joins = RunStarts(std::move(joined), frame.height);
  std::vector<int32_t> parents(run_starts_.Count());
  std::iota(parents.begin(), parents.end(), 0);
  for (int32_t y = 1; y < frame.height; ++y) {
    if (y % 256 == 0) PollInterrupt();
    joins.ForEachInRow(y, [&](int32_t x) {
      const int32_t a = Root(parents, run_starts_.Rank(x, y));
      const int32_t b = Root(parents, run_starts_.Rank(x, y - 1));
      parents[std::max(a, b)] = std::min(a, b);
    });
  }

  std::vector<int32_t> sizes(parents.size());
  std::vector<int32_t> roots;
  for (int32_t y = 0, run = 0; y < frame.height; ++y) {
    run_starts_.ForEachInRow(y, [&](int32_t x) {
      if (parents[run] == run) roots.push_back(run);
      sizes[Root(parents, run++)] += 1 + blocked.ClearRun(x, y, 1, frame.width - 1 - x);
    });
  }
  std::ranges::stable_sort(roots, {}, [&](int32_t root) { return -sizes[root]; });
  labels_.resize(parents.size());
  for (int32_t label = 0; label < std::ssize(roots); ++label) labels_[roots[label]] = label;
  for (int32_t run = 0; run < std::ssize(parents); ++run)
    labels_[run] = labels_[Root(parents, run)];
}

void Regions::FillRow(int32_t y, std::span<const float> cost, int32_t* regions) const {
  int32_t done = 0;
  int32_t region = -1;
  run_starts_.ForEachInRow(y, [&](int32_t x) {
    std::fill(regions + done, regions + x, region);
    done = x;
    region = At(x, y);
  });
  std::fill(regions + done, regions + cost.size(), region);
  for (size_t x = 0; x < cost.size(); ++x) regions[x] = cost[x] == kBlocked ? -1 : regions[x];
}

}  // namespace agmen
