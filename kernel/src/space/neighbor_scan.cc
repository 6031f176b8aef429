#include "space/neighbor_scan.h"

#include <array>
#include <limits>

#include "agmen/core/interrupt.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "space/neighbor_scan.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "space/finds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using neighbors::Kind;
using neighbors::kReach;
using neighbors::Request;

class CellSearch {
 public:
  CellSearch(const Request& request, const CellIndex& index, const PointColumns& points)
      : request_(request),
        index_(index),
        points_(points),
        finds_(request),
        budget_(request.kind == Kind::kNearest ? 400 + 16 * request.k : 4000) {}

  void AnswerStrip(int64_t row, Places places) {
    const auto columns = request_.query_index->columns();
    std::array<StripWindow, 3> windows;
    for (const CellIndex::Strip& strip : StripsAround(row, 1))
      windows[strip.row - row + 1] = StripWindow(index_, strip, columns[places.begin] - kReach);
    std::array<Places, 3> runs;
    for (uint32_t place = places.begin, shared_until = place; place < places.end; ++place) {
      // A few queries that are close together share their candidates, which saves finding them
      // and makes the scans' lengths predictable.
      if (place == shared_until) {
        const auto is_close = [&](uint32_t later) {
          return static_cast<uint32_t>(columns[std::min(later, places.end - 1)] <=
                                       columns[place] + 3 * kReach);
        };
        shared_until =
            std::min(place + 1 + is_close(place + 1) + is_close(place + 2) + is_close(place + 3),
                     places.end);
        for (size_t i = 0; i < runs.size(); ++i)
          runs[i] = windows[i].SlideTo(columns[place] - kReach, columns[shared_until - 1] + kReach);
      }
      finds_.PrefetchAnswers(place, places.end);
      Outcome outcome = Try(place, runs, 1);
      for (int64_t rows = 2; outcome == Outcome::kTooFew && rows <= most_rows_; rows *= 2)
        outcome = TryWider(place, row, rows);
      request_.left_over[place] = static_cast<uint8_t>(outcome != Outcome::kAnswered);
      // Looking wider only pays while it may save building the tree.
      if (outcome != Outcome::kAnswered) most_rows_ = 1;
    }
  }

 private:
  static constexpr int64_t kMostRows = 8;
  enum class Outcome : uint8_t { kAnswered, kTooFew, kTooMany };

  std::span<const CellIndex::Strip> StripsAround(int64_t row, int64_t rows) const {
    const size_t first = index_.FirstStripFrom(0, row - rows);
    return index_.strips().subspan(first, index_.FirstStripFrom(0, row + rows + 1) - first);
  }

  // The runs hold every point within `rows` strip heights.
  HWY_INLINE Outcome Try(uint32_t place, std::span<const Places> runs, int64_t rows) {
    size_t candidates = 0;
    for (const Places run : runs) candidates += run.size();
    if (candidates > budget_) return Outcome::kTooMany;
    const double covered = index_.shape().strip_height * static_cast<double>(rows) * (1 - 1e-7);
    const double radius = std::min(request_.radius, covered);
    finds_.Start(place);
    for (const Places run : runs) finds_.Scan(points_, run, radius * radius);
    if (radius < request_.radius && finds_.count() < request_.k) return Outcome::kTooFew;
    if (request_.k > 1) finds_.Narrow(radius * radius);
    finds_.Answer();
    return Outcome::kAnswered;
  }

  Outcome TryWider(uint32_t place, int64_t row, int64_t rows) {
    const int64_t column = request_.query_index->columns()[place];
    std::array<Places, 2 * kMostRows + 1> runs;
    size_t count = 0;
    for (const CellIndex::Strip& strip : StripsAround(row, rows)) {
      runs[count++] = {index_.FirstPlaceFrom(strip, column - rows * kReach),
                       index_.FirstPlaceFrom(strip, column + rows * kReach + 1)};
    }
    return Try(place, {runs.data(), count}, rows);
  }

  const Request& request_;
  const CellIndex& index_;
  const PointColumns& points_;
  Finds finds_;
  int64_t most_rows_ = kMostRows;
  size_t budget_;  // Candidates past which the tree is faster.
};

class TreeSearch {
 public:
  TreeSearch(const Request& request, const BoxTree& tree)
      : request_(request), tree_(tree), finds_(request), bound_(request.radius * request.radius) {}

  void Answer(size_t place) {
    finds_.Start(place);
    to_beat_ = {bound_, std::numeric_limits<double>::infinity()};
    request_.kind == Kind::kNearest ? FindNearest(0) : FindWithin(0);
    finds_.Answer();
  }

 private:
  void FindWithin(size_t number) {
    const BoxTree::Node& node = tree_.node(number);
    if (node.highest_id < finds_.first_id() || node.box.Nearest(finds_.from()) > bound_) return;
    const bool inside =
        node.lowest_id >= finds_.first_id() && node.box.Farthest(finds_.from()) <= bound_;
    if (inside && request_.kind == Kind::kCount) return finds_.CountWhole(node.places);
    if (inside || node.is_leaf()) return finds_.Scan(tree_.columns(), node.places, bound_);
    FindWithin(node.first_child);
    FindWithin(node.first_child + 1);
  }

  std::pair<double, double> BestCase(size_t number) const {
    const BoxTree::Node& node = tree_.node(number);
    return {node.box.Nearest(finds_.from()), node.lowest_id};
  }

  void FindNearest(size_t number) {
    const BoxTree::Node& node = tree_.node(number);
    if (node.is_leaf()) {
      finds_.Scan(tree_.columns(), node.places, to_beat_.first);
      if (finds_.count() > request_.k + request_.k / 4) to_beat_ = finds_.Trim();
      return;
    }
    const std::array cases{BestCase(node.first_child), BestCase(node.first_child + 1)};
    const auto first = static_cast<size_t>(cases[1] < cases[0]);
    for (const size_t child : {first, 1 - first}) {
      if (cases[child] < to_beat_) FindNearest(node.first_child + child);
    }
  }

  const Request& request_;
  const BoxTree& tree_;
  Finds finds_;
  double bound_;
  std::pair<double, double> to_beat_;
};

void AnswerFromCells(const Request& request, const CellIndex& index, const PointColumns& points,
                     size_t begin, size_t end) {
  CellSearch search(request, index, points);
  for (size_t number = request.query_index->StripAt(begin); begin < end; ++number) {
    const CellIndex::Strip& strip = request.query_index->strips()[number];
    search.AnswerStrip(
        strip.row, {static_cast<uint32_t>(begin), std::min(strip.end, static_cast<uint32_t>(end))});
    begin = strip.end;
  }
}

void AnswerFromTree(const Request& request, const BoxTree& tree, size_t begin, size_t end) {
  TreeSearch search(request, tree);
  for (size_t place = begin; place < end; ++place) {
    if (place % 16 == 0) PollInterrupt();
    if (request.left_over[place] != 0) search.Answer(place);
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(AnswerFromCells);
HWY_EXPORT(AnswerFromTree);

void neighbors::AnswerFromCells(const Request& request, const CellIndex& index,
                                const PointColumns& points, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(AnswerFromCells)(request, index, points, begin, end);
}

void neighbors::AnswerFromTree(const Request& request, const BoxTree& tree, size_t begin,
                               size_t end) {
  HWY_DYNAMIC_DISPATCH(AnswerFromTree)(request, tree, begin, end);
}

}  // namespace agmen
#endif
