#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"

namespace agmen {

/// RequireFinite, for inputs so large that one thread reading them would show.
inline void RequireFiniteInParallel(std::span<const Vec2> points, std::string_view name) {
  try {
    ParallelFor(points.size(), 16384, [&](size_t begin, size_t end) {
      RequireFinite(points.subspan(begin, end - begin), name);
    });
  } catch (const std::invalid_argument&) {
    RequireFinite(points, name);  // To name the first bad point by its index in the whole.
    throw;
  }
}

}  // namespace agmen
