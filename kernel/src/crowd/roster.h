#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "agmen/crowd/crowd.h"
#include "crowd/agents.h"

namespace agmen::crowd {

/// Finds agents by id. A removed agent keeps its rank until Compact, so removing takes constant
/// time.
class Roster {
 public:
  explicit Roster(const Agents& agents) : agents_(agents) {}

  /// Enrols the agent that is about to take the last place, and returns its rank.
  uint32_t Enrol();
  void Remove(uint32_t rank);
  bool WantsCompacting() const { return removed_count_ > ids_.size() / 8; }
  /// Forgets the removed. Returns the new rank for each old one, or kGone.
  std::vector<uint32_t> Compact();
  static constexpr uint32_t kGone = ~uint32_t{0};

  size_t size() const { return ids_.size() - removed_count_; }
  size_t rank_count() const { return ids_.size(); }
  bool removed(uint32_t rank) const { return removed_[rank] != 0; }
  AgentId IdOf(uint32_t rank) const { return ids_[rank]; }
  std::optional<uint32_t> Find(AgentId id) const;
  /// Refuses an id that is not in the crowd.
  uint32_t RankOf(AgentId id) const;

  /// The agents were sorted: `order` has the old place of each, and must last until the next call.
  /// Most ticks nobody asks, so places are looked up again only on demand.
  void Reorder(std::span<const uint32_t> order) {
    pending_order_ = places_known_ ? order : std::span<const uint32_t>{};
    places_known_ = false;
  }
  /// By rank. Threads that all ask at once wait for the first, so ask before a parallel loop.
  std::span<const uint32_t> places() const {
    if (!places_known_.load(std::memory_order_acquire)) FindPlaces();
    return places_;
  }
  uint32_t PlaceOf(uint32_t rank) const { return places()[rank]; }

  /// After the agents' columns.
  void Transfer(Archive& archive);

 private:
  void FindPlaces() const;

  const Agents& agents_;
  std::vector<AgentId> ids_;
  std::vector<uint8_t> removed_;
  size_t removed_count_ = 0;
  AgentId next_id_ = 0;

  mutable Buffer<uint32_t> places_;
  std::span<const uint32_t> pending_order_;  // If the places are out of date by just this.
  mutable Buffer<uint32_t> new_places_;
  mutable std::atomic<bool> places_known_ = true;
  mutable std::mutex finding_places_;
};

}  // namespace agmen::crowd
