// Which points are neighbours, as bits.
#pragma once

#include <cstdint>
#include <span>

#include "cluster/methods.h"

namespace agmen::cluster {

/// The most others in a Block, whose bits must fit a positive int32_t.
inline constexpr uint32_t kBlockWidth = 28;
inline constexpr size_t kFewPoints = 64;

/// For each of `own`, a bit for each of `others` that is its neighbour. Neither has over
/// kFewPoints. `bits` is written in whole vectors.
void FindNeighborBits(std::span<const Vec2> own, std::span<const Vec2> others, double squared_eps,
                      uint64_t* bits);

/// Fills in `x` and `y`.
void RoundPoints(const Job& job, size_t begin, size_t end);
/// Fills in a chunk's `blocks` and `neighbors`, and its part of `core` and `chained`.
void FindBlocks(const Job& job, size_t begin, size_t end);

}  // namespace agmen::cluster
