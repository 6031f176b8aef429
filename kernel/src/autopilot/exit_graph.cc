#include "autopilot/exit_graph.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"

namespace agmen::autopilot {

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
    MeasureDetours(static_cast<LocationId>(location));
    hubs_[location].stale = false;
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
}

void ExitGraph::MeasureDetours(LocationId location) {
  constexpr double kMostWalks = 2500;
  constexpr double kLeastSpacing = 6;  // Metres.
  Hub& hub = hubs_[location];
  const size_t ends = hub.exits.size() + hub.entries.size();
  if (ends == 0) return;
  const GridFrame& frame = atlas_.Frame(location);
  const Vec2 size{frame.width * frame.cell_size, frame.height * frame.cell_size};
  const double points = kMostWalks / static_cast<double>(ends);
  const double spacing = std::max(
      {std::sqrt(size.x * size.y / points), std::max(size.x, size.y) / points, kLeastSpacing});
  hub.lattice = {static_cast<int32_t>(std::ceil(size.x / spacing)),
                 static_cast<int32_t>(std::ceil(size.y / spacing)), spacing, frame.origin};
  hub.detours.clear();
  hub.worst_detour = 0;
  for (int32_t cell = 0; cell < static_cast<int32_t>(hub.lattice.cell_count()); ++cell) {
    PollInterrupt();
    const Spot from{location, hub.lattice.Center(cell)};
    const int32_t region = atlas_.IsFree(from) ? atlas_.Region(from) : kNone;
    const auto note = [&](Vec2 to, int32_t its_region) {
      if (region == kNone || region != its_region) return hub.detours.push_back(kNoWay);
      const double detour = atlas_.WalkLength(from, to) - Distance(from.point, to);
      hub.detours.push_back(static_cast<float>(detour));
      hub.worst_detour = std::max(hub.worst_detour, hub.detours.back());
    };
    for (const ExitId exit : hub.exits) note(links_[exit].from, links_[exit].from_region);
    for (const ExitId entry : hub.entries) note(links_[entry].to, links_[entry].to_region);
  }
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
