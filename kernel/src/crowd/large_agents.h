#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/core/buffer.h"

namespace agmen::crowd {

struct Tick;

/// Pairs the few agents that are far larger than the rest with those round them, so that the search
/// for the nearest need not reach as far as their centres.
class LargeAgents {
 public:
  /// Call once the tick's sightings are published.
  void Pair(const Tick& tick);
  void Clear() { first_.clear(); }
  bool empty() const { return first_.empty(); }
  bool Concern(size_t place) const { return first_[place] != nullptr; }

  /// Ranks the agent's partners and its `nearest` together by the gaps between bodies, and leaves
  /// the closest in `nearest`. There, its own place stands for nobody.
  void Rerank(const Tick& tick, uint32_t place, std::span<int32_t> nearest) const;

 private:
  struct Partner {
    uint32_t of;
    uint32_t place;
    const Partner* next;
  };

  static void FindPartners(const Tick& tick, uint32_t place, std::vector<Partner>& found);

  std::vector<std::vector<Partner>> task_partners_;
  Buffer<const Partner*> first_;  // By place: a list in no fixed order.
};

}  // namespace agmen::crowd
