#include "agmen/crowd/settings.h"

#include "agmen/core/error.h"
#include "crowd/limits.h"

namespace agmen {

using crowd::RequireWithin;

AvoidanceModel AvoidanceModel::Conservative() {
  AvoidanceModel model;
  model.time_gap = 1.5F;
  model.lane_width = 1.2F;
  model.squeeze = 0.03F;
  model.spreading = 0;
  return model;
}

AvoidanceModel AvoidanceModel::Orca() {
  return {.kind = Avoidance::kOrca, .radius = 0.25F, .max_speed = 1.4F, .neighbor_distance = 3};
}

void AvoidanceModel::Validate() const {
  Require(kind == Avoidance::kPedestrian || kind == Avoidance::kOrca, "unknown avoidance model");
  RequireWithin(radius, crowd::kRadii, "radius");
  RequireWithin(max_speed, crowd::kSpeeds, "max_speed");
  RequireWithin(neighbor_distance, crowd::kLengths, "neighbor_distance");
  RequireWithin(max_neighbors, {1, kMaxNeighbors}, "max_neighbors");
  RequireWithin(time_horizon, crowd::kDurations, "time_horizon");
  RequireWithin(time_gap, crowd::kDurations, "time_gap");
  RequireWithin(lane_width, {0.5, 4}, "lane_width");
  RequireWithin(squeeze, {0, crowd::kLengths.high}, "squeeze");
  RequireWithin(repulsion, {0, 100}, "repulsion");
  RequireWithin(repulsion_range, crowd::kLengths, "repulsion_range");
  RequireWithin(rear_weight, {0, 1}, "rear_weight");
  RequireWithin(anticipation, {0, 100}, "anticipation");
  RequireWithin(keep_right, {-4, 4}, "keep_right");
  RequireWithin(spreading, {0, 100}, "spreading");
  RequireWithin(wall_repulsion, {0, 100}, "wall_repulsion");
  RequireWithin(wall_range, crowd::kLengths, "wall_range");
  RequireWithin(reaction_time, crowd::kDurations, "reaction_time");
}

void AvoidanceModel::Transfer(Archive& archive) {
  archive(kind, radius, max_speed, neighbor_distance, max_neighbors, time_horizon, time_gap,
          lane_width, squeeze, repulsion, repulsion_range, rear_weight, anticipation, keep_right,
          spreading, wall_repulsion, wall_range, reaction_time);
}

void CrowdSettings::Validate() const {
  model.Validate();
  RequireWithin(dt, crowd::kDurations, "dt");
  RequireWithin(slow_radius, {0, crowd::kLengths.high}, "slow_radius");
  Require(route_work > 0, "route_work must be positive");
}

void CrowdSettings::Transfer(Archive& archive) {
  archive(model, dt, seed, slow_radius, route_work, keeps_lanes);
  if (archive.reading()) Validate();
}

}  // namespace agmen
