#include "agmen/space/neighbors.h"

#include <array>
#include <numeric>

#include "agmen/core/interrupt.h"
#include "agmen/core/random.h"
#include "space/finite.h"
#include "space/neighbor_scan.h"

namespace agmen {

using neighbors::Kind;
using neighbors::Request;

struct NeighborSearch::State {
  Buffer<Vec2> points;
  double unit_distance = 0;  // The usual radius of a disc that holds one point; 0 until needed.

  double range = 0;  // What the index was built for.
  CellIndex index;
  PointColumns columns;
  std::optional<BoxTree> tree;

  CellIndex query_index;
  PointColumns query_columns;
  Buffer<uint8_t> left_over;
};

namespace {

using State = NeighborSearch::State;
using Queries = NeighborSearch::Queries;

constexpr size_t kChunk = 1024;

// From a few points' distances to their fourth nearest in a sample.
double EstimateUnitDistance(std::span<const Vec2> points) {
  constexpr size_t kRank = 4;
  const size_t stride = ChunkCount(points.size() + 1, 1024);
  const size_t samples = points.size() / stride;
  if (samples <= kRank) return 1;
  const auto sample = [&](size_t i) { return points[i * stride + MixBits(i) % stride]; };
  std::array<double, 15> probes;
  for (size_t probe = 0; probe < probes.size(); ++probe) {
    const Vec2 from = sample(probe * samples / probes.size());
    std::array<double, 1024> squares;
    for (size_t i = 0; i < samples; ++i) squares[i] = SquaredLength(sample(i) - from);
    std::partial_sort(squares.begin(), squares.begin() + kRank + 1, squares.begin() + samples);
    probes[probe] = squares[kRank];
  }
  std::ranges::sort(probes);
  return std::sqrt(probes[probes.size() / 2] / static_cast<double>(kRank * stride));
}

void IndexPoints(State& state, double range) {
  range = std::clamp(range, 1e-6, 1e300);
  if (range <= state.range && state.range <= 1.5 * range) return;
  state.range = 0;
  const double height = range * (1 + 1e-6);
  state.index.Build(state.points, {height, height / neighbors::kReach});
  state.columns.Gather(state.points, state.index.order());
  state.range = range;
}

// Indexes the points and the queries alike, and returns the number of queries.
size_t Prepare(State& state, Queries queries, double range, Request& request) {
  if (queries) RequireFiniteInParallel(*queries, "queries");
  IndexPoints(state, range);
  if (queries) {
    state.query_index.Build(*queries, state.index.shape());
    state.query_columns.Gather(*queries, state.query_index.order());
  }
  request.from_own_points = !queries;
  request.query_index = queries ? &state.query_index : &state.index;
  request.queries = queries ? &state.query_columns : &state.columns;
  state.left_over.resize(request.query_index->placed());
  request.left_over = state.left_over.data();
  return state.left_over.size();
}

void Answer(State& state, const Request& request) {
  ParallelFor(state.left_over.size(), kChunk, [&](size_t begin, size_t end) {
    PollInterrupt();
    neighbors::AnswerFromCells(request, state.index, state.columns, begin, end);
  });
  if (std::ranges::find(state.left_over, 1) == state.left_over.end()) return;
  if (!state.tree) state.tree.emplace(state.points);
  const BoxTree& tree = *state.tree;
  ParallelFor(state.left_over.size(), kChunk, [&](size_t begin, size_t end) {
    neighbors::AnswerFromTree(request, tree, begin, end);
  });
}

Buffer<int32_t> CountNeighbors(State& state, Queries queries, Request& request) {
  RequireNonNegative(request.radius, "radius");
  Buffer<int32_t> counts(Prepare(state, queries, request.radius, request));
  request.counts = counts.data();
  Answer(state, request);
  return counts;
}

NeighborLists ListNeighbors(State& state, Queries queries, Request request) {
  const Buffer<int32_t> counts = CountNeighbors(state, queries, request);
  NeighborLists lists;
  lists.offsets.resize(counts.size() + 1);
  lists.offsets[0] = 0;
  std::inclusive_scan(counts.begin(), counts.end(), lists.offsets.begin() + 1, std::plus(),
                      int64_t{0});
  Require(lists.offsets.back() <= kMaxNeighborResults, "radius ", request.radius, " finds ",
          lists.offsets.back(), " neighbours; the limit is ", kMaxNeighborResults);
  lists.indices.resize(lists.offsets.back());
  request.kind = Kind::kList;
  request.offsets = lists.offsets.data();
  request.indices = lists.indices.data();
  Answer(state, request);
  return lists;
}

}  // namespace

NeighborSearch::NeighborSearch(std::span<const Vec2> points) : state_(std::make_unique<State>()) {
  Require(points.size() <= kMaxIndexedPoints, "at most ", kMaxIndexedPoints,
          " points can be searched, got ", points.size());
  state_->points.resize(points.size());
  std::ranges::copy(points, state_->points.begin());
  RequireFiniteInParallel(state_->points, "positions");
}

NeighborSearch::NeighborSearch(NeighborSearch&& other) noexcept = default;
NeighborSearch& NeighborSearch::operator=(NeighborSearch&& other) noexcept = default;
NeighborSearch::~NeighborSearch() = default;

std::span<const Vec2> NeighborSearch::points() const { return state_->points; }

Buffer<int32_t> NeighborSearch::Count(Queries queries, double radius) {
  Request request{Kind::kCount, radius};
  return CountNeighbors(*state_, queries, request);
}

NeighborLists NeighborSearch::Within(Queries queries, double radius) {
  return ListNeighbors(*state_, queries, {Kind::kCount, radius});
}

Buffer<BasicVec2<int32_t>> NeighborSearch::Pairs(double radius) {
  const NeighborLists lists = ListNeighbors(
      *state_, std::nullopt, {.kind = Kind::kCount, .radius = radius, .higher_ids_only = true});
  Buffer<BasicVec2<int32_t>> pairs(lists.indices.size());
  ParallelFor(points().size(), 8 * kChunk, [&](size_t begin, size_t end) {
    for (size_t point = begin; point < end; ++point) {
      for (int64_t i = lists.offsets[point]; i < lists.offsets[point + 1]; ++i)
        pairs[i] = {static_cast<int32_t>(point), lists.indices[i]};
    }
  });
  return pairs;
}

NearestNeighbors NeighborSearch::Nearest(Queries queries, int64_t k, double max_distance) {
  const auto count = static_cast<int64_t>(queries.value_or(points()).size());
  Require(k >= 1, "k must be at least 1, got ", k);
  Require(k <= kMaxNeighborResults / std::max<int64_t>(count, 1),
          "k times the number of queries must be at most ", kMaxNeighborResults, ", got ", k,
          " times ", count);
  Require(max_distance >= 0, "max_distance must not be negative, got ", max_distance);
  if (state_->unit_distance == 0) state_->unit_distance = EstimateUnitDistance(points());
  // A disc that usually holds k points, with a margin for chance.
  const auto wanted = static_cast<double>(k);
  const double range = state_->unit_distance * std::sqrt(wanted + 2 * std::sqrt(wanted) + 1);

  Request request{Kind::kNearest, points().empty() ? 0 : max_distance, static_cast<size_t>(k)};
  Prepare(*state_, queries, std::min(range, max_distance), request);
  NearestNeighbors nearest{Buffer<double>(count * k), Buffer<int32_t>(count * k)};
  request.indices = nearest.indices.data();
  request.distances = nearest.distances.data();
  Answer(*state_, request);
  return nearest;
}

}  // namespace agmen
