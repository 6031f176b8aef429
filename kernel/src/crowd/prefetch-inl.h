// Hides the tick's cache misses behind the search for neighbours, which is all arithmetic.
#if defined(AGMEN_CROWD_PREFETCH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_PREFETCH_INL_H_
#undef AGMEN_CROWD_PREFETCH_INL_H_
#else
#define AGMEN_CROWD_PREFETCH_INL_H_
#endif

#include <hwy/cache_control.h>

#include "crowd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

/// Asks for the memory that the agents one block further on will need.
HWY_INLINE void PrefetchNextBlock(const Tick& tick, Places own) {
  const size_t place = own.begin + kBlockSize;
  if (place + kLanes > tick.after.size()) return;
  const auto prefetch = [](const auto* items) HWY_ATTR {
    for (size_t byte = 0; byte < kLanes * sizeof(*items); byte += 64)
      hwy::Prefetch(reinterpret_cast<const char*>(items) + byte);
  };
  prefetch(&tick.before.bodies[place]);
  prefetch(&tick.before.positions[place]);
  prefetch(&tick.after.bodies[place]);
  prefetch(&tick.after.positions[place]);
  prefetch(&tick.after.presences[place]);
  prefetch(&tick.after.velocities[place]);
  prefetch(&tick.presences[place]);
}

/// The strip after is read here for the first time in this tick.
HWY_INLINE void PrefetchNextStrip(const Tick& tick, Places run) {
  const size_t place = std::min<size_t>(run.end + 8 * kLanes, tick.after.size());
  hwy::Prefetch(tick.spots + place);
  for (size_t i = 0; i <= kLanes; i += 64 / sizeof(Sighting))
    hwy::Prefetch(tick.sightings + place + i);
}

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
