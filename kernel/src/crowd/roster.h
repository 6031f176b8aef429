#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "agmen/crowd/crowd.h"
#include "crowd/agents.h"

namespace agmen::crowd {

/// Tasks that scatter by rank are few and large, since threads fight over a small array's cache
/// lines.
inline constexpr size_t kScatterTaskSize = size_t{1} << 18;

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

  /// Most ticks nobody asks, so places are looked up again only on demand.
  void ForgetPlaces() { places_known_ = false; }
  uint32_t PlaceOf(uint32_t rank) const {
    if (!places_known_.load(std::memory_order_acquire)) FindPlaces();
    return places_[rank];
  }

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
  mutable std::atomic<bool> places_known_ = true;
  mutable std::mutex finding_places_;
};

}  // namespace agmen::crowd
