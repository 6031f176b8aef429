#include "agmen/navigation/detour.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "navigation/best_first.h"
#include "navigation/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/detour.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "core/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

constexpr int32_t kSide = 64;  // Of the square that is searched; the start is in its middle.
constexpr int32_t kMiddle = kSide / 2 * kSide + kSide / 2;

constexpr float kSameCost = 1e-3F;

constexpr int32_t NodeOffset(int step) { return kStepY[step] * kSide + kStepX[step]; }

// The steps from the middle to `node`, less those at the end that the field would take anyway.
std::span<const uint8_t> TraceSteps(const GridGraph& graph, const StepField& field,
                                    const BestFirst& search, int32_t node, int32_t cell) {
  thread_local std::vector<uint8_t> steps;
  steps.clear();
  for (; node != kMiddle; node = search.parent(node)) {
    uint8_t step = 0;
    while (search.parent(node) + NodeOffset(step) != node) ++step;
    cell -= graph.offset(step);
    if (!steps.empty() || step != field.step[cell]) steps.push_back(step);
  }
  std::ranges::reverse(steps);
  return steps;
}

// A* with the field as its heuristic, which is Dijkstra on the cost over and above the field's.
class Search {
 public:
  Search(const GridGraph& graph, const StepField& field, int32_t start, float finish_distance,
         float cost_to_beat, FunctionRef<float(int32_t, int32_t)> toll)
      : graph_(graph),
        field_(field),
        open_(NewSearch(size_t{kSide} * kSide)),
        toll_(toll),
        width_(graph.frame().width),
        inner_cells_(InnerCells(graph)),
        left_(start % width_ - kSide / 2),
        top_(start / width_ - kSide / 2),
        finish_distance_(finish_distance),
        cost_to_beat_(cost_to_beat) {
    for (int step = 0; step < 8; ++step)
      lengths_[kWindowPlaces[step]] = static_cast<float>(graph.length(step));
    for (size_t i = 0; i < arrival_.size(); i += kLanes)
      hn::Store(Splat(cost_to_beat), kFloats, &arrival_[i]);
    arrival_[kMiddle] = 0;
  }

  Detour Run() {
    open_.Open(kMiddle, -1, 0, 0);
    const int32_t last =
        open_.Explore([this](int32_t node) HWY_ATTR { return Visit(*this, node); });
    if (last < 0) return {{}, cost_to_beat_};
    return {TraceSteps(graph_, field_, open_, last, Visit(*this, last).cell()),
            static_cast<float>(open_.cost(last))};
  }

 private:
  class Visit {
   public:
    Visit(Search& search, uint32_t node)
        : search_(search),
          node_(static_cast<int32_t>(node)),
          x_(search.left_ + static_cast<int32_t>(node % kSide)),
          y_(search.top_ + static_cast<int32_t>(node / kSide)) {}

    int32_t cell() const { return y_ * search_.width_ + x_; }
    bool IsEnd() const { return search_.field_.distance[cell()] <= search_.finish_distance_; }

    uint32_t Price() {
      const auto is_rim = [](uint32_t at) { return (at + 1) % kSide < 2; };
      if (is_rim(node_) || is_rim(node_ / kSide)) return 0;
      const ptrdiff_t width = search_.width_;
      const ptrdiff_t corner = cell() - width - 1;
      const std::span<const float> cost = search_.graph_.cost();
      const std::span<const float> distance = search_.field_.distance;
      if (HWY_LIKELY(static_cast<size_t>(corner) < search_.inner_cells_))
        return PriceWindow(&cost[corner], &distance[corner], width);
      const auto window_of = [&](std::span<const float> grid) {
        std::array<float, kWindowSize> window;
        for (size_t place = 0; place < kWindowSize; ++place)
          window[place] = grid[std::min(
              corner + place / kWindowWidth * width + place % kWindowWidth, grid.size() - 1)];
        return window;
      };
      return PriceWindow(window_of(cost).data(), window_of(distance).data(), kWindowWidth);
    }

    void Open(int step) const {
      const int32_t next = node_ + NodeOffset(step);
      const float arrival = search_.arrival_[next] = search_.prices_[kWindowPlaces[step]];
      const float cost = arrival + search_.toll_(x_ + kStepX[step], y_ + kStepY[step]);
      if (cost + kSameCost < search_.cost_to_beat_) search_.open_.Open(next, node_, cost, 0);
    }

   private:
    HWY_INLINE uint32_t PriceWindow(const float* cost, const float* distance, size_t stride) const {
      const hn::CappedTag<float, kWindowWidth> tag;
      const auto here = hn::Set(tag, distance[stride + 1]);
      const auto so_far = hn::Set(tag, static_cast<float>(search_.open_.cost(node_)));
      const uint8_t moves = search_.graph_.moves()[cell()];
      const float* const arrival = &search_.arrival_[node_ - kSide - 1];
      uint64_t better = 0;
#pragma GCC unroll 12
      for (size_t place = 0; place < kWindowSize; place += hn::MaxLanes(tag)) {
        const auto load = [=](const float* corner, size_t row_length) HWY_ATTR {
          return hn::LoadU(tag, corner + place / kWindowWidth * row_length + place % kWindowWidth);
        };
        const auto wasted = load(search_.lengths_.data(), kWindowWidth) * load(cost, stride) +
                            (load(distance, stride) - here);
        const auto price = so_far + hn::Abs(wasted);  // It is negative only by rounding.
        hn::StoreU(price, tag, &search_.prices_[place]);
        better |= BitsOf(tag, price + hn::Set(tag, kSameCost) < load(arrival, kSide)) << place;
      }
      return kStepsOfPlaces[better] & moves;
    }

    Search& search_;
    int32_t node_;
    int32_t x_;
    int32_t y_;
  };

  // The least cost of arriving at each node, before its toll, and room for the last node's window.
  alignas(64) std::array<float, size_t{kSide} * kSide + kMaxLanes> arrival_;
  std::array<float, kWindowSize> lengths_{};
  std::array<float, kWindowSize> prices_{};
  const GridGraph& graph_;
  const StepField& field_;
  BestFirst& open_;
  FunctionRef<float(int32_t, int32_t)> toll_;
  int32_t width_;
  size_t inner_cells_;
  int32_t left_;
  int32_t top_;
  float finish_distance_;
  float cost_to_beat_;
};

Detour SearchDetour(const GridGraph& graph, const StepField& field, int32_t start,
                    float finish_distance, float cost_to_beat,
                    FunctionRef<float(int32_t, int32_t)> toll) {
  return Search(graph, field, start, finish_distance, cost_to_beat, toll).Run();
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(SearchDetour);

StepField::StepField(const GridGraph& graph, std::span<const int32_t> goals) {
  std::vector<double> exact(graph.frame().cell_count());
  DistanceField(graph, goals, exact);
  distance.assign(exact.begin(), exact.end());
  step.resize(exact.size());
  DownhillSteps(graph, exact, 0, step);
}

Detour PlanDetour(const GridGraph& graph, const StepField& field, int32_t start, int look_ahead,
                  FunctionRef<float(int32_t, int32_t)> toll) {
  int32_t cell = start;
  int32_t x = start % graph.frame().width;
  int32_t y = start / graph.frame().width;
  float tolls = 0;
  int32_t last_free = start;
  float tolls_before = 0;
  for (int left = std::min(look_ahead, kMaxLookAhead); left > 0; --left) {
    const uint8_t step = field.step[cell];
    if (step == kNoStep) break;
    cell += graph.offset(step);
    x += kStepX[step];
    y += kStepY[step];
    const float here = toll(x, y);
    tolls += here;
    last_free = here > 0 ? last_free : cell;
    tolls_before = here > 0 ? tolls_before : tolls;
  }
  if (tolls_before == 0) return {{}, 0};
  return HWY_DYNAMIC_DISPATCH(SearchDetour)(graph, field, start, field.distance[last_free],
                                            tolls_before, toll);
}

}  // namespace agmen
#endif
