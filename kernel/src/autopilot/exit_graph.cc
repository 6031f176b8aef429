#include "autopilot/exit_graph.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"

namespace agmen::autopilot {
namespace {

constexpr float kNoWay = std::numeric_limits<float>::infinity();
/// A way is near-shortest if no other can be shorter by more than this factor.
constexpr float kTolerance = 1.15F;

}  // namespace

ExitId ExitGraph::Add(PlaceId from, PlaceId to) {
  atlas_.RequirePlace(from);
  atlas_.RequirePlace(to);
  const Place& source = atlas_.place(from);
  const LocationId target = atlas_.place(to).location;
  Require(source.location != target, "exit '", source.name, "' must lead to another location");
  Require(exits_.size() < kMaxExits, "a world may have at most ", kMaxExits, " exits");
  const Hub& hub = hubs_[source.location];
  Require(std::max(hub.exits.size(), hubs_[target].entries.size()) < kMaxExitsPerLocation,
          "at most ", kMaxExitsPerLocation, " exits may lead out of or into one location");
  for (const ExitId other : hub.exits) {
    Require(exits_[other].from != from, "place '", source.name, "' is an exit already");
  }
  const auto exit = static_cast<ExitId>(exits_.size());
  exits_.push_back({from, to});
  const Spot arrival = To(exit).center();
  links_.push_back({source.center().point, arrival.point, source.location, target, kNone, kNone,
                    static_cast<uint32_t>(hub.exits.size()),
                    static_cast<uint32_t>(hubs_[target].entries.size())});
  hubs_[source.location].exits.push_back(exit);
  hubs_[target].entries.push_back(exit);
  NoteTerrainEdit(source.location);
  NoteTerrainEdit(target);
  return exit;
}

void ExitGraph::SetBanned(ExitId exit, bool banned) {
  if (std::exchange(exits_[exit].banned, banned) != banned) stale_ = true;
}

void ExitGraph::NoteTerrainEdit(LocationId location) { stale_ = hubs_[location].stale = true; }

void ExitGraph::Refresh() {
  if (!stale_) return;
  ParallelTasks(hubs_.size(), [&](size_t location) {
    if (!hubs_[location].stale) return;
    atlas_.Prepare(static_cast<LocationId>(location));
    MeasureWalks(hubs_[location]);
  });
  const size_t count = exits_.size();
  table_.resize(count * count);
  ParallelTasks(count, [&](size_t last) {
    PollInterrupt();
    Spread(static_cast<ExitId>(last), {}, std::span(table_).subspan(last * count, count));
  });
  for (Hub& hub : hubs_) FindShortcuts(hub);
  stale_ = false;
}

void ExitGraph::MeasureWalks(Hub& hub) {
  for (const ExitId exit : hub.exits) links_[exit].from_region = atlas_.Region(From(exit).center());
  hub.walks.clear();
  for (const ExitId entry : hub.entries) {
    PollInterrupt();
    const Spot start = To(entry).center();
    const int32_t region = links_[entry].to_region = atlas_.Region(start);
    for (const ExitId exit : hub.exits) {
      const bool joined = region != kNone && region == links_[exit].from_region;
      hub.walks.push_back(joined ? static_cast<float>(atlas_.WalkLength(start, links_[exit].from))
                                 : kNoWay);
    }
  }
  hub.stale = false;
}

void ExitGraph::FindShortcuts(Hub& hub) const {
  hub.has_shortcuts = false;
  const float* walk = hub.walks.data();
  for (const ExitId entry : hub.entries) {
    const auto outside = DistancesTo(entry, {});
    for (const ExitId exit : hub.exits) {
      hub.has_shortcuts |= *walk != kNoWay && outside[exit] * kTolerance < *walk;
      ++walk;
    }
  }
}

bool ExitGraph::IsOpen(ExitId exit, Passes passes) const {
  return !exits_[exit].banned || std::ranges::count(passes, exit) > 0;
}

void ExitGraph::Spread(ExitId last, Passes passes, std::span<float> metres) const {
  thread_local std::vector<std::pair<float, ExitId>> frontier;
  const auto reach = [&](ExitId exit, float distance) {
    distance += static_cast<float>(exit_length_);
    if (distance >= metres[exit] || !IsOpen(exit, passes)) return;
    metres[exit] = distance;
    frontier.emplace_back(distance, exit);
    std::ranges::push_heap(frontier, std::greater{});
  };
  std::ranges::fill(metres, kNoWay);
  reach(last, 0);
  while (!frontier.empty()) {
    std::ranges::pop_heap(frontier, std::greater{});
    const auto [distance, exit] = frontier.back();
    frontier.pop_back();
    if (distance > metres[exit]) continue;
    const Hub& hub = hubs_[links_[exit].from_location];
    for (size_t row = 0; row < hub.entries.size(); ++row) {
      reach(hub.entries[row],
            distance + hub.walks[row * hub.exits.size() + links_[exit].exit_index]);
    }
  }
}

std::span<const float> ExitGraph::DistancesTo(ExitId last, Passes passes) const {
  const size_t count = exits_.size();
  if (std::ranges::none_of(passes, [&](ExitId exit) { return exits_[exit].banned; })) {
    return std::span(table_).subspan(last * count, count);
  }
  thread_local std::vector<float> metres;
  metres.resize(count);
  Spread(last, passes, metres);
  return metres;
}

// Every pair of a first and a last exit is a candidate. The walks to the one and from the other
// begin as straight lines, and are measured only for the candidate that is in the lead.
class ExitGraph::Search {
 public:
  struct Candidate {
    Itinerary way;
    float length = kNoWay;
  };

  /// Returns whether any candidate exists.
  bool Begin(const ExitGraph& graph, Spot from, Spot goal, Passes passes) {
    graph_ = &graph;
    from_ = from;
    goal_ = goal;
    firsts_.clear();
    lasts_.clear();
    between_.clear();
    const int32_t from_region = graph.atlas_.Region(from);
    const int32_t goal_region = graph.atlas_.Region(goal);
    if (from_region == kNone || goal_region == kNone) return false;
    for (const ExitId exit : graph.hubs_[from.location].exits) {
      const Link& link = graph.links_[exit];
      if (link.from_region == from_region) firsts_.push_back(Line(exit, from.point, link.from));
    }
    for (const ExitId entry : graph.hubs_[goal.location].entries) {
      const Link& link = graph.links_[entry];
      if (link.to_region != goal_region) continue;
      lasts_.push_back(Line(entry, link.to, goal.point));
      const auto metres = graph.DistancesTo(entry, passes);
      for (const Leg& first : firsts_) between_.push_back(metres[first.exit]);
    }
    return std::ranges::any_of(between_, [](float metres) { return metres != kNoWay; });
  }

  /// The best candidate, or `best` if none is clearly better.
  Candidate Improve(Candidate best) {
    for (;;) {
      const Leader leader = FindLeader();
      if (best.length <= leader.bound * kTolerance) return best;
      Leg& first = firsts_[leader.first];
      Leg& last = lasts_[leader.last];
      Measure(first, from_, graph_->links_[first.exit].from);
      Measure(last, goal_, graph_->links_[last.exit].to);
      const float length = LengthVia(leader.first, leader.last);
      if (length < best.length) best = {{first.exit, last.exit}, length};
      if (best.length <= leader.bound * kTolerance) return best;
    }
  }

 private:
  struct Leg {
    ExitId exit;
    float length;
    bool measured;
  };
  struct Leader {
    size_t first = 0;
    size_t last = 0;
    float bound = kNoWay;
  };

  static Leg Line(ExitId exit, Vec2 from, Vec2 to) {
    return {exit, static_cast<float>(Distance(from, to)), false};
  }

  void Measure(Leg& leg, Spot from, Vec2 to) const {
    if (std::exchange(leg.measured, true)) return;
    leg.length = static_cast<float>(graph_->atlas_.WalkLength(from, to));
  }

  float LengthVia(size_t first, size_t last) const {
    return firsts_[first].length + between_[last * firsts_.size() + first] + lasts_[last].length;
  }

  Leader FindLeader() const {
    Leader leader;
    for (size_t last = 0; last < lasts_.size(); ++last) {
      for (size_t first = 0; first < firsts_.size(); ++first) {
        const float bound = LengthVia(first, last);
        if (bound < leader.bound) leader = {first, last, bound};
      }
    }
    return leader;
  }

  const ExitGraph* graph_ = nullptr;
  Spot from_;
  Spot goal_;
  std::vector<Leg> firsts_;
  std::vector<Leg> lasts_;
  std::vector<float> between_;
};

std::optional<Itinerary> ExitGraph::Find(Spot from, Spot goal, Passes passes,
                                         double* length) const {
  const bool direct = Holds({}, from, goal, passes);
  const bool has_choice = !direct || hubs_[from.location].has_shortcuts || !passes.empty();
  Search::Candidate best;
  if (direct && (has_choice || length != nullptr)) {
    best.length = static_cast<float>(atlas_.WalkLength(from, goal.point));
  }
  if (has_choice) {
    thread_local Search search;
    if (search.Begin(*this, from, goal, passes)) {
      best = search.Improve(best);
    } else if (!direct) {
      return std::nullopt;
    }
  }
  if (length != nullptr) *length = best.length;
  return best.way;
}

bool ExitGraph::Connects(Spot from, Spot goal, Passes passes) const {
  thread_local Search search;
  return Holds({}, from, goal, passes) || search.Begin(*this, from, goal, passes);
}

ExitId ExitGraph::After(Itinerary way, Passes passes) const {
  const Link& crossed = links_[way.next];
  const Hub& hub = hubs_[crossed.to_location];
  const auto walks = std::span(hub.walks).subspan(crossed.entry_index * hub.exits.size());
  const auto onward = DistancesTo(way.last, passes);
  ExitId best = kNone;
  float shortest = kNoWay;
  for (size_t i = 0; i < hub.exits.size(); ++i) {
    const float length = walks[i] + onward[hub.exits[i]];
    if (length < shortest) {
      shortest = length;
      best = hub.exits[i];
    }
  }
  return best;
}

bool ExitGraph::Holds(Itinerary way, Spot from, Spot goal, Passes passes) const {
  const auto lies_in = [&](Spot spot, LocationId location, int32_t region) {
    return region != kNone && spot.location == location && atlas_.Region(spot) == region;
  };
  if (way.next == kNone) {
    return from.location == goal.location && lies_in(from, goal.location, atlas_.Region(goal));
  }
  const Link& next = links_[way.next];
  const Link& last = links_[way.last];
  return lies_in(from, next.from_location, next.from_region) &&
         lies_in(goal, last.to_location, last.to_region) &&
         DistancesTo(way.last, passes)[way.next] != kNoWay;
}

void ExitGraph::Transfer(Archive& archive) {
  if (!archive.reading()) return archive(exits_);
  std::vector<Exit> exits;
  archive(exits);
  hubs_.resize(atlas_.size());
  for (const Exit& exit : exits) SetBanned(Add(exit.from, exit.to), exit.banned);
}

}  // namespace agmen::autopilot
