#include <cmath>

#include "navigation/best_first.h"
#include "navigation/subgoal_graph.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navigation/subgoal_search.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

HWY_INLINE float LowerBound(const SubgoalGraph::Bearings& from, const SubgoalGraph::Bearings& to) {
  Floats bound = hn::Zero(kFloats);
  for (size_t i = 0; i < from.values.size(); i += kLanes) {
    bound = hn::Max(bound, hn::Load(kFloats, &to.values[i]) - hn::Load(kFloats, &from.values[i]));
  }
  return hn::GetLane(hn::MaxOfLanes(kFloats, bound));
}

/// A* until the goal, which is node `graph.size()`, is closed. Returns the links looked at.
uint32_t SearchLinks(const SubgoalGraph& graph, const SubgoalQuery& query, BestFirst& search) {
  const auto offer = [&](int32_t node, int32_t parent, double cost) HWY_ATTR {
    if (!query.reopens && search.closed(node)) return;
    const double bound =
        std::max<double>(LowerBound(graph.bearings(node), query.goal_bearings),
                         OctileLength(graph.spot(node), query.goal) * query.min_rate);
    search.Open(node, parent, cost, bound * query.weight);
  };
  for (const int32_t node : query.entries)
    offer(node, -1, OctileLength(query.start, graph.spot(node)) * graph.rate(node));
  uint32_t work = 0;
  const int32_t goal = graph.size();
  for (int32_t node = search.Next(); node >= 0 && node != goal; node = search.Next()) {
    const SubgoalGraph::Spot spot = graph.spot(node);
    const double here = search.cost(node);
    search.ForEachImproved(
        graph.links(node),
        [here, costs = graph.link_costs(node)](size_t i) { return here + costs[i]; },
        [&](int32_t next, double cost) HWY_ATTR { offer(next, node, cost); });
    work += 4 + graph.links(node).size();
    if (query.is_exit[node] == 0) continue;
    const double cost = here + OctileLength(spot, query.goal) * query.goal_rate;
    if (search.Improves(goal, cost)) search.Open(goal, node, cost, 0);
  }
  return work;
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(SearchLinks);

/// Weighted A* keeps its bound without opening nodes again, but only rounding far below the slack
/// can be ignored.
constexpr double kLeastLooseSlack = 1e-3;

SubgoalGraph::Bearings SubgoalGraph::BearingsOf(Spot spot,
                                                std::span<const int32_t> attached) const {
  Bearings result;
  if (attached.empty() || bearings_[attached[0]].values == result.values) return result;
  std::array<double, 2 * kLandmarks> least{};
  least.fill(kUnreachable);
  const double spot_rate = grid_.cost()[CellOf(spot)] * grid_.frame().cell_size;
  for (const int32_t node : attached) {
    const double length = OctileLength(spot, spots_[node]);
    const auto& values = bearings_[node].values;
    for (size_t i = 0; i < kLandmarks; ++i) {
      least[i] = std::min(least[i], values[i] + length * spot_rate);
      least[kLandmarks + i] =
          std::min(least[kLandmarks + i], length * rate(node) - values[kLandmarks + i]);
    }
  }
  // Rounding to float must not raise a bound above the truth.
  constexpr double kRounding = 0x1p-22;
  for (size_t i = 0; i < kLandmarks; ++i) {
    result.values[i] = static_cast<float>(least[i] * (1 - kRounding));
    result.values[kLandmarks + i] = static_cast<float>(-least[kLandmarks + i] * (1 + kRounding));
  }
  return result;
}

SearchResult SubgoalGraph::Search(int32_t start, int32_t goal, double slack,
                                  std::vector<int32_t>& turns) const {
  const GridFrame& frame = grid_.frame();
  const Spot from{start % frame.width, start / frame.width};
  const Spot to{goal % frame.width, goal / frame.width};
  const double goal_rate = grid_.cost()[goal] * frame.cell_size;
  const double direct = IsDirect(from, to) ? OctileLength(from, to) * goal_rate : kUnreachable;
  if (direct != kUnreachable && grid_.cost()[goal] == grid_.min_cost()) {
    turns.assign({start, goal});
    return {direct, static_cast<uint32_t>(OctileLength(from, to) / 4)};
  }

  thread_local std::vector<int32_t> entries;
  thread_local std::vector<int32_t> exits;
  thread_local std::vector<uint8_t> is_exit;
  uint32_t work = Attach(from, entries) + Attach(to, exits);
  is_exit.resize(std::max(is_exit.size(), spots_.size()));
  BestFirst& search = NewSearch(spots_.size() + 1);
  if (direct != kUnreachable) search.Open(size(), -1, direct, 0);
  for (const int32_t node : exits) is_exit[node] = 1;
  const SubgoalQuery query{.goal_bearings = BearingsOf(to, exits),
                           .start = from,
                           .goal = to,
                           .entries = entries,
                           .is_exit = is_exit,
                           .goal_rate = goal_rate,
                           .min_rate = grid_.min_cost() * frame.cell_size,
                           .weight = 1 + slack,
                           .reopens = slack < kLeastLooseSlack};
  work += HWY_DYNAMIC_DISPATCH(SearchLinks)(*this, query, search);
  for (const int32_t node : exits) is_exit[node] = 0;

  search.Trace(search.parent(size()), turns);
  for (int32_t& turn : turns) turn = CellOf(spots_[turn]);
  if (turns.empty() || turns.front() != start) turns.insert(turns.begin(), start);
  if (turns.back() != goal) turns.push_back(goal);
  return {search.cost(size()), work};
}

}  // namespace agmen
#endif
