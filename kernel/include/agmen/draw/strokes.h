#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/vec2.h"

namespace agmen {

/// Rows of RGB bytes.
struct Picture {
  uint8_t* pixels;
  int32_t width;
  int32_t height;
};

/// Shapes that each cover what is within a radius of a segment: lines, or discs where the ends
/// meet.
struct Strokes {
  std::span<const Vec2> from;
  std::span<const Vec2> to;       ///< One each.
  std::span<const float> radii;   ///< Pixels. One for all, or one each.
  std::span<const float> colors;  ///< RGB from 0 to 255. One for all, or one each.
  float outline = 0;              ///< If positive, only a rim of this many pixels is drawn.
  float opacity = 1;
  Vec2 corner{};     ///< The point at the picture's top left corner.
  Vec2 scale{1, 1};  ///< Pixels per unit, along each axis.
};

/// Draws with smooth edges, later strokes over earlier. Those that are not finite are left out.
void Draw(const Strokes& strokes, const Picture& picture);

}  // namespace agmen
