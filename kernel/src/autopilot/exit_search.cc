// Choosing the way from one spot to another through the exits.
#include <algorithm>
#include <utility>

#include "autopilot/exit_graph.h"

namespace agmen::autopilot {

// Every pair of a first and a last exit is a candidate. The walks to the one and from the other are
// read off the lattice of detours. Where no point of it is in sight they begin as straight lines,
// and are measured only for the candidate that is in the lead.
class ExitGraph::Search {
 public:
  struct Candidate {
    Itinerary way;
    float length = kNoWay;
  };

  static Search& ForThisThread(const ExitGraph& graph, Spot from, Spot goal, Passes passes) {
    thread_local Search search;
    search.graph_ = &graph;
    search.from_ = from;
    search.goal_ = goal;
    search.passes_ = passes;
    search.ListLegs();
    return search;
  }

  bool HasCandidate() const {
    return std::ranges::any_of(lasts_, [&](const Leg& last) {
      const auto metres = graph_->DistancesTo(last.exit, passes_);
      return std::ranges::any_of(firsts_,
                                 [&](const Leg& first) { return metres[first.exit] != kNoWay; });
    });
  }

  Candidate Best() {
    if (firsts_.empty() || lasts_.empty()) return {};
    AddDetours(from_, firsts_);
    AddDetours(goal_, lasts_);
    for (Candidate best;;) {
      const Leader leader = FindLeader();
      if (best.length <= leader.bound * kTolerance) return best;
      Leg& first = firsts_[leader.first];
      Leg& last = lasts_[leader.last];
      const float length = leader.bound + Measure(first, from_) + Measure(last, goal_);
      if (length < best.length) best = {{first.exit, last.exit}, length};
      if (best.length <= leader.bound * kTolerance) return best;
    }
  }

 private:
  struct Leg {
    ExitId exit;
    Vec2 end;
    size_t column;  ///< In its hub's detours.
    float length;
    bool measured = false;
  };
  struct Leader {
    size_t first = 0;
    size_t last = 0;
    float bound = kNoWay;
  };

  void ListLegs() {
    firsts_.clear();
    lasts_.clear();
    const int32_t from_region = graph_->atlas_.Region(from_);
    const int32_t goal_region = graph_->atlas_.Region(goal_);
    if (from_region == kNone || goal_region == kNone) return;
    for (const ExitId exit : graph_->hubs_[from_.location].exits) {
      const Link& link = graph_->links_[exit];
      if (link.from_region != from_region) continue;
      firsts_.push_back(
          {exit, link.from, link.exit_index, static_cast<float>(Distance(from_.point, link.from))});
    }
    const Hub& hub = graph_->hubs_[goal_.location];
    for (const ExitId entry : hub.entries) {
      const Link& link = graph_->links_[entry];
      if (link.to_region != goal_region) continue;
      lasts_.push_back({entry, link.to, hub.exits.size() + link.entry_index,
                        static_cast<float>(Distance(goal_.point, link.to))});
    }
  }

  void AddDetours(Spot spot, std::span<Leg> legs) const {
    const Hub& hub = graph_->hubs_[spot.location];
    const double half = hub.lattice.cell_size / 2;
    // The spot's own cell, then the others whose centres surround it.
    for (const Vec2 shift :
         {Vec2{0, 0}, {half, half}, {-half, -half}, {half, -half}, {-half, half}}) {
      const int32_t cell = hub.lattice.CellAt(spot.point + shift);
      if (cell < 0) continue;
      const float* detours = &hub.detours[cell * (hub.exits.size() + hub.entries.size())];
      if (detours[legs.front().column] == kNoWay ||
          !graph_->atlas_.InSight(spot, {spot.location, hub.lattice.Center(cell)}))
        continue;
      for (Leg& leg : legs) {
        leg.length += detours[leg.column];
        leg.measured = true;
      }
      return;
    }
  }

  /// Returns what that added to the leg's length.
  float Measure(Leg& leg, Spot from) const {
    if (std::exchange(leg.measured, true)) return 0;
    const auto length = static_cast<float>(graph_->atlas_.WalkLength(from, leg.end));
    return length - std::exchange(leg.length, length);
  }

  Leader FindLeader() const {
    Leader leader;
    for (size_t last = 0; last < lasts_.size(); ++last) {
      const auto metres = graph_->DistancesTo(lasts_[last].exit, passes_);
      for (size_t first = 0; first < firsts_.size(); ++first) {
        const float bound =
            firsts_[first].length + metres[firsts_[first].exit] + lasts_[last].length;
        if (bound < leader.bound) leader = {first, last, bound};
      }
    }
    return leader;
  }

  const ExitGraph* graph_ = nullptr;
  Spot from_;
  Spot goal_;
  Passes passes_;
  std::vector<Leg> firsts_;
  std::vector<Leg> lasts_;
};

std::optional<Itinerary> ExitGraph::Find(Spot from, Spot goal, Passes passes,
                                         double* length) const {
  const auto best_via_exits = [&] {
    return Search::ForThisThread(*this, from, goal, passes).Best();
  };
  Search::Candidate best;
  if (Holds({}, from, goal, passes)) {
    const Hub& hub = hubs_[from.location];
    if (hub.has_shortcuts || !passes.empty()) best = best_via_exits();
    const double longest_walk = Distance(from.point, goal.point) + hub.worst_detour;
    const bool may_lose = best.length * kTolerance < longest_walk;
    const double walk = may_lose || length != nullptr ? atlas_.WalkLength(from, goal.point) : 0;
    if (!may_lose || walk <= best.length * kTolerance) best = {{}, static_cast<float>(walk)};
  } else {
    best = best_via_exits();
  }
  if (length != nullptr) *length = best.length;
  return best.length == kNoWay ? std::nullopt : std::optional(best.way);
}

bool ExitGraph::Connects(Spot from, Spot goal, Passes passes) const {
  return Holds({}, from, goal, passes) ||
         Search::ForThisThread(*this, from, goal, passes).HasCandidate();
}

}  // namespace agmen::autopilot
