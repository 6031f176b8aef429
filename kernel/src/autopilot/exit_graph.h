#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "autopilot/atlas.h"

namespace agmen::autopilot {

/// The banned exits that one character may use all the same.
using Passes = std::span<const ExitId>;

/// A way to a goal, by the first and the last exit that it crosses: kNone if it crosses none.
/// Those between are looked up on the way, so a traveller stores no list.
struct Itinerary {
  ExitId next = kNone;
  ExitId last = kNone;

  void Transfer(Archive& archive) { archive(next, last); }
};

/// Routes across locations, from a table of the distance between every two exits.
class ExitGraph {
 public:
  ExitGraph(const Atlas& atlas, const double& exit_length)
      : atlas_(atlas), exit_length_(exit_length), hubs_(atlas.size()) {}

  ExitId Add(PlaceId from, PlaceId to);
  void SetBanned(ExitId exit, bool banned);
  void NoteTerrainEdit(LocationId location);
  /// Must follow those three before the next query.
  void Refresh();

  bool Has(ExitId exit) const { return exit >= 0 && exit < std::ssize(exits_); }
  std::span<const Exit> exits() const { return exits_; }
  std::span<const ExitId> ExitsOf(LocationId location) const { return hubs_[location].exits; }
  const Place& From(ExitId exit) const { return atlas_.place(exits_[exit].from); }
  const Place& To(ExitId exit) const { return atlas_.place(exits_[exit].to); }
  bool IsOpen(ExitId exit, Passes passes) const;

  /// A near-shortest way, if there is any. `length` receives its length in metres.
  std::optional<Itinerary> Find(Spot from, Spot goal, Passes passes,
                                double* length = nullptr) const;
  bool Connects(Spot from, Spot goal, Passes passes) const;
  /// The exit to take after crossing `way.next`, or kNone if `way.last` cannot be reached.
  ExitId After(Itinerary way, Passes passes) const;
  /// Whether the way still leads to the goal.
  bool Holds(Itinerary way, Spot from, Spot goal, Passes passes) const;

  void Transfer(Archive& archive);

 private:
  static constexpr float kNoWay = std::numeric_limits<float>::infinity();
  /// A way is near-shortest if no other can be shorter by more than this factor.
  static constexpr float kTolerance = 1.15F;

  /// A location as the graph sees it.
  struct Hub {
    std::vector<ExitId> entries;
    std::vector<ExitId> exits;
    std::vector<float> walks;  ///< Metres from each entry (rows) to each exit.
    /// From the centre of each cell of `lattice` (rows) to each exit and then each entry: how much
    /// longer the walk is than the straight line.
    std::vector<float> detours;
    GridFrame lattice;
    float worst_detour = 0;
    bool has_shortcuts = false;  ///< Leaving and coming back can beat walking.
    bool stale = true;
  };
  struct Link {
    Vec2 from;
    Vec2 to;
    LocationId from_location;
    LocationId to_location;
    int32_t from_region;
    int32_t to_region;
    uint32_t exit_index;
    uint32_t entry_index;
  };
  class Search;

  void MeasureWalks(Hub& hub);
  void MeasureDetours(LocationId location);
  void FindShortcuts(Hub& hub) const;
  /// Fills `metres` with the distance from before crossing each exit to after crossing `last`.
  void Spread(ExitId last, Passes passes, std::span<float> metres) const;
  /// The same from the table or, for a holder of passes, valid until this thread's next call.
  std::span<const float> DistancesTo(ExitId last, Passes passes) const;

  const Atlas& atlas_;
  const double& exit_length_;
  std::vector<Exit> exits_;
  std::vector<Link> links_;
  std::vector<Hub> hubs_;
  std::vector<float> table_;
  bool stale_ = true;
};

}  // namespace agmen::autopilot
