#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "agmen/core/vec2.h"

namespace agmen {

/// One line "id frame x y 0" per agent, with positions to a tenth of a millimetre.
std::string TrajectoryLines(std::span<const int64_t> ids, int64_t frame,
                            std::span<const Vec2> positions);

}  // namespace agmen
