#include "crowd/roster.h"

#include <algorithm>
#include <functional>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"

namespace agmen::crowd {

uint32_t Roster::Enrol() {
  const auto rank = static_cast<uint32_t>(ids_.size());
  ids_.push_back(next_id_++);
  removed_.push_back(0);
  places_.push_back(rank);
  return rank;
}

void Roster::Remove(uint32_t rank) {
  removed_count_ += 1 - removed_[rank];
  removed_[rank] = 1;
}

std::vector<uint32_t> Roster::Compact() {
  std::vector<uint32_t> new_ranks(ids_.size(), kGone);
  uint32_t kept = 0;
  for (uint32_t rank = 0; rank < ids_.size(); ++rank) {
    if (removed(rank)) continue;
    ids_[kept] = ids_[rank];
    new_ranks[rank] = kept++;
  }
  ids_.resize(kept);
  removed_.assign(kept, 0);
  removed_count_ = 0;
  places_.resize(kept);
  pending_order_ = {};
  places_known_ = false;
  return new_ranks;
}

std::optional<uint32_t> Roster::Find(AgentId id) const {
  if (ids_.empty() || id < ids_.front() || id > ids_.back()) return std::nullopt;
  auto rank = static_cast<size_t>(id - ids_.front());
  if (rank >= ids_.size() || ids_[rank] != id)
    rank = std::ranges::lower_bound(ids_, id) - ids_.begin();
  if (ids_[rank] != id || removed_[rank] != 0) return std::nullopt;
  return static_cast<uint32_t>(rank);
}

uint32_t Roster::RankOf(AgentId id) const {
  if (const auto rank = Find(id)) return *rank;
  Refuse("no agent has id ", id, id >= 0 && id < next_id_ ? ": it was removed" : "");
}

void Roster::FindPlaces() const {
  const std::lock_guard lock(finding_places_);
  if (places_known_) return;
  constexpr size_t kTaskSize = 16'384;
  if (const std::span<const uint32_t> order = pending_order_; !order.empty()) {
    // One sort moves agents only a little, so both of these write in nearly rising order.
    new_places_.resize(order.size());
    ParallelFor(order.size(), kTaskSize, [&](size_t begin, size_t end) {
      for (size_t place = begin; place < end; ++place) new_places_[order[place]] = place;
    });
    ParallelFor(order.size(), kTaskSize, [&](size_t begin, size_t end) {
      for (size_t rank = begin; rank < end; ++rank) places_[rank] = new_places_[places_[rank]];
    });
  } else {
    // Few and large tasks: threads that scatter into a small array fight over its cache lines.
    ParallelFor(agents_.size(), 16 * kTaskSize, [&](size_t begin, size_t end) {
      for (size_t place = begin; place < end; ++place) places_[agents_.bodies[place].rank] = place;
    });
  }
  places_known_.store(true, std::memory_order_release);
}

void Roster::Transfer(Archive& archive) {
  archive(ids_, removed_, next_id_);
  if (!archive.reading()) return;
  archive.Check(ids_.size() == agents_.size() && removed_.size() == ids_.size() && next_id_ >= 0 &&
                    next_id_ < AgentId{1} << 62 &&
                    (ids_.empty() || (ids_.front() >= 0 && ids_.back() < next_id_)) &&
                    std::ranges::adjacent_find(ids_, std::greater_equal{}) == ids_.end() &&
                    std::ranges::all_of(
                        removed_, [](uint8_t flag) { return flag <= 1; }),
                "the list of ids");
  removed_count_ = std::ranges::count(removed_, 1);
  places_.assign(ids_.size(), kGone);
  for (uint32_t place = 0; place < agents_.size(); ++place) {
    const uint32_t rank = agents_.bodies[place].rank;
    archive.Check(rank < places_.size() && places_[rank] == kGone, "an agent's rank");
    places_[rank] = place;
  }
}

}  // namespace agmen::crowd
