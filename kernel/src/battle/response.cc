#include "battle/response.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "battle/numbers.h"

namespace agmen::battle {
namespace {

// Clusters are ranked on an even sample of a larger force, or the work would be quadratic.
constexpr size_t kMostDefendersSampled = 256;

}  // namespace

std::span<const int32_t> ClusterResponse::Plan(const Model& model, const Params& params,
                                               std::span<const Fighter> intruders,
                                               std::span<const Fighter> defenders) {
  FindClusters(params, intruders);
  if (clusters_.size() > 1) RankClusters(params.cluster_radius * model.scale, defenders);
  targets_.assign(defenders.size(), kNoUnit);
  MeetEach(model, params, defenders);
  if (taken_.empty()) return targets_;
  ShareLeftovers(params, static_cast<int32_t>(defenders.size() - taken_.size()));
  AimAtMembers(intruders, defenders);
  return targets_;
}

void ClusterResponse::FindClusters(const Params& params, std::span<const Fighter> intruders) {
  points_.resize(intruders.size());
  std::ranges::transform(intruders, points_.begin(), &Fighter::position);
  finder_.Find(points_, {.eps = params.cluster_link});
  clusters_.assign(finder_.count(), {});
  int32_t end = 0;
  for (size_t i = 0; i < clusters_.size(); ++i) {
    clusters_[i].center = finder_.centers()[i];
    clusters_[i].first_member = end += finder_.sizes()[i];
  }
  members_.resize(intruders.size());
  for (auto i = static_cast<int32_t>(intruders.size()); i-- > 0;) {
    Cluster& cluster = clusters_[finder_.labels()[i]];
    cluster.force.Add(intruders[i].type, intruders[i].hp);
    members_[--cluster.first_member] = i;
  }
}

void ClusterResponse::RankClusters(double radius, std::span<const Fighter> defenders) {
  const size_t stride = (defenders.size() + kMostDefendersSampled - 1) / kMostDefendersSampled;
  for (Cluster& cluster : clusters_) {
    double nearness = 0;
    for (size_t i = 0; i < defenders.size(); i += stride) {
      const double squared = SquaredLength(defenders[i].position - cluster.center);
      if (squared < radius * radius) nearness += 1 - std::sqrt(squared) / radius;
    }
    cluster.score = nearness * static_cast<double>(stride) - cluster.force.size();
  }
  std::ranges::sort(clusters_, {}, [](const Cluster& cluster) {
    return std::pair(-cluster.score, cluster.first_member);
  });
}

void ClusterResponse::DraftRound(Vec2 center) {
  draft_center_ = ToFloat(center);
  draft_width_ = 0;
  drafted_.clear();
}

// Defenders are listed in ever wider rings, since a search for each would go round the whole rim.
int32_t ClusterResponse::TakeClosest() {
  if (drafted_.empty()) {
    Proximity::Search search{draft_center_};
    const float closest = proximity_.NearestSquaredDistance(search);
    const float reach = std::sqrt(closest) + draft_width_;
    search.squared_range = std::max(closest, reach * reach);
    if (draft_width_ == 0) search.enough = Proximity::kEnoughToChooseFrom;
    proximity_.Collect(search, drafted_);
    std::ranges::sort(drafted_, std::greater{}, [](const Proximity::Found& found) {
      return std::pair(found.squared_distance, found.id);
    });
    if (drafted_.size() < Proximity::kEnoughToChooseFrom) draft_width_ = 2 * draft_width_ + 1;
  }
  proximity_.Remove(drafted_.back());
  taken_.push_back(drafted_.back().id);
  drafted_.pop_back();
  return taken_.back();
}

void ClusterResponse::MeetEach(const Model& model, const Params& params,
                               std::span<const Fighter> defenders) {
  Force free;
  for (const Fighter& defender : defenders) free.Add(defender.type, defender.hp);
  taken_.clear();
  for (Cluster& cluster : clusters_) {
    const auto suffices = [&](const Force& force) {
      return Advantage(model.units, force, cluster.force) > params.cluster_margin;
    };
    if (!suffices(free)) continue;
    if (taken_.empty()) {
      points_.resize(defenders.size());
      numbers_.resize(defenders.size());
      std::ranges::transform(defenders, points_.begin(), &Fighter::position);
      std::iota(numbers_.begin(), numbers_.end(), 0);
      proximity_.Build(points_, numbers_);
    }
    DraftRound(cluster.center);
    for (Force sent; !suffices(sent); ++cluster.needed) {
      const Fighter& defender = defenders[TakeClosest()];
      sent.Add(defender.type, defender.hp);
      free.Remove(defender.type, defender.hp);
    }
  }
}

void ClusterResponse::ShareLeftovers(const Params& params, int32_t leftovers) {
  if (leftovers == 0) return;
  weights_.clear();
  for (const Cluster& cluster : clusters_) {
    weights_.push_back(cluster.needed > 0 ? cluster.force.size() : 0);
  }
  numbers_.resize(clusters_.size());
  Apportion(leftovers, weights_, numbers_);
  for (size_t i = 0; i < clusters_.size(); ++i) {
    Cluster& cluster = clusters_[i];
    const int32_t room = RoundDown(params.cluster_overkill * cluster.force.size()) - cluster.needed;
    DraftRound(cluster.center);
    for (; cluster.extra < std::min(numbers_[i], room); ++cluster.extra) TakeClosest();
  }
}

void ClusterResponse::AimAtMembers(std::span<const Fighter> intruders,
                                   std::span<const Fighter> defenders) {
  size_t next_needed = 0;
  size_t next_extra = 0;
  for (const Cluster& cluster : clusters_) next_extra += cluster.needed;
  for (const Cluster& cluster : clusters_) {
    if (cluster.needed == 0) continue;
    points_.clear();
    numbers_.clear();
    for (const int32_t member :
         std::span(members_).subspan(cluster.first_member, cluster.force.size())) {
      points_.push_back(intruders[member].position);
      numbers_.push_back(intruders[member].slot);
    }
    if (points_.size() > 1) proximity_.Build(points_, numbers_);
    for (int32_t i = 0; i < cluster.needed + cluster.extra; ++i) {
      const int32_t defender = taken_[i < cluster.needed ? next_needed++ : next_extra++];
      targets_[defender] = points_.size() == 1
                               ? numbers_[0]
                               : proximity_.Nearest({ToFloat(defenders[defender].position)}).id;
    }
  }
}

}  // namespace agmen::battle
