#pragma once

#include <span>
#include <vector>

#include "agmen/battle/army.h"
#include "agmen/battle/model.h"
#include "agmen/cluster/cluster.h"
#include "agmen/space/proximity.h"
#include "battle/force.h"

namespace agmen::battle {

struct Fighter {
  Vec2 position;
  int32_t slot;
  int32_t hp;
  UnitType type;
};

/// Sends defenders against clusters of intruders.
class ClusterResponse {
 public:
  struct Cluster {
    Vec2 center{};
    Force force;
    int32_t first_member = 0;
    double score = 0;
    int32_t needed = 0;  ///< Defenders that outmatch it, or 0 if there are too few.
    int32_t extra = 0;
  };

  /// For each defender, the slot of the intruder to attack, or kNoUnit.
  std::span<const int32_t> Plan(const Model& model, const Params& params,
                                std::span<const Fighter> intruders,
                                std::span<const Fighter> defenders);
  /// Those of the last plan, in the order in which they were served.
  std::span<const Cluster> clusters() const { return clusters_; }

 private:
  void FindClusters(const Params& params, std::span<const Fighter> intruders);
  void RankClusters(double radius, std::span<const Fighter> defenders);
  void MeetEach(const Model& model, const Params& params, std::span<const Fighter> defenders);
  void ShareLeftovers(const Params& params, int32_t leftovers);
  void DraftRound(Vec2 center);
  int32_t TakeClosest();
  void AimAtMembers(std::span<const Fighter> intruders, std::span<const Fighter> defenders);

  ClusterFinder finder_;
  Proximity proximity_;
  Vec2f draft_center_{};
  float draft_width_ = 0;
  std::vector<Proximity::Found> drafted_;  // The closest last.
  std::vector<Cluster> clusters_;
  std::vector<int32_t> members_;  // Intruders, cluster by cluster.
  std::vector<int32_t> taken_;    // Defenders: the needed, cluster by cluster, and then the extra.
  std::vector<int32_t> targets_;
  std::vector<Vec2> points_;
  std::vector<int32_t> numbers_;
  std::vector<double> weights_;
};

}  // namespace agmen::battle
