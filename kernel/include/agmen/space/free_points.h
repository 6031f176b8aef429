#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/space/terrain.h"

namespace agmen {

inline constexpr int64_t kMaxFreePoints = 100'000'000;

/// Centres of discs that touch no wall and no other disc, in random order: uniformly random, or
/// drawn from a hexagonal packing where chance cannot fit so many. `allowed` is empty, or nonzero
/// for each cell that may hold a centre. Refuses a count that does not fit.
std::vector<Vec2> FreePoints(const Terrain& terrain, int64_t count, double radius, uint64_t seed,
                             std::span<const uint8_t> allowed = {});

}  // namespace agmen
