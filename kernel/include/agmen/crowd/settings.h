#pragma once

#include <cstdint>

#include "agmen/core/archive.h"

namespace agmen {

enum class Avoidance : uint8_t { kPedestrian, kOrca };

inline constexpr int kMaxNeighbors = 20;

/// How agents keep clear of each other. Lengths are metres and times seconds.
struct AvoidanceModel {
  Avoidance kind = Avoidance::kPedestrian;
  float radius = 0.155F;    ///< Of agents added without one.
  float max_speed = 1.34F;  ///< Likewise.
  /// Each agent heeds its nearest `max_neighbors` within this distance, centre to centre. It grows
  /// to three radii where that is more. Where radii differ widely, the nearest go by their edges.
  float neighbor_distance = 2.5F;
  int32_t max_neighbors = 10;
  float time_horizon = 2;  ///< How far ahead collisions with others are foreseen.

  // The pedestrian model only.
  float time_gap = 0.83F;    ///< Speed is the free distance ahead over this.
  float lane_width = 1.15F;  ///< Who counts as ahead, sideways, in sums of two radii.
  /// Extra room counted past someone well to the side, for turned shoulders.
  float squeeze = 0.12F;
  float repulsion = 2.5F;  ///< Turning away from a touching neighbour; the goal pulls with 1.
  float repulsion_range = 0.38F;  ///< The gap at which that ends.
  float rear_weight = 0.15F;      ///< The share of it that someone directly behind gets.
  float anticipation = 0.7F;      ///< Sidestepping a foreseen collision, on the same scale.
  /// Oncoming people pass on the right unless they would miss by this many sums of radii on the
  /// left.
  float keep_right = 0.55F;
  float spreading = 1.1F;  ///< Turning towards the emptier side when slowed.
  float wall_repulsion = 0.1F;
  float wall_range = 0.22F;
  float reaction_time = 0.08F;  ///< Among others, velocity changes over this time.

  /// Fitted to measured speeds and flows.
  static AvoidanceModel Pedestrian() { return {}; }
  /// Slower through doors than people are measured to be, as evacuation guidelines assume.
  static AvoidanceModel Conservative();
  static AvoidanceModel Orca();

  void Validate() const;
  void Transfer(Archive& archive);
};

struct CrowdSettings {
  AvoidanceModel model;
  double dt = 1.0 / 60;
  uint64_t seed = 0;
  /// Within this distance of its goal an agent slows in proportion. With 0 it only never
  /// overshoots.
  float slow_radius = 0;
  /// Route planning per tick, in Navigator's units of work.
  uint32_t route_work = 400'000;
  /// Routes round corners in lanes, which are wider the denser the crowd. For two-way traffic.
  bool keeps_lanes = false;

  void Validate() const;
  void Transfer(Archive& archive);
};

}  // namespace agmen
