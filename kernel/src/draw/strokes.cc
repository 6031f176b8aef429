#include "agmen/draw/strokes.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "draw/strokes.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

// One stroke in pixels.
struct Shape {
  Vec2 from;
  Vec2 to;
  float radius;
  const float* color;
};

HWY_INLINE int32_t PixelWithin(double at, int32_t begin, int32_t end) {
  return static_cast<int32_t>(std::clamp<double>(at, begin, end));
}

// Cuts a segment to a range of one axis, which keeps it within float precision. False if none is
// left.
HWY_INLINE bool Clip(Shape& shape, double Vec2::* axis, double low, double high) {
  if (shape.from.*axis > shape.to.*axis) std::swap(shape.from, shape.to);
  if (!(shape.to.*axis >= low && shape.from.*axis <= high)) return false;
  const Vec2 along = shape.to - shape.from;
  if (shape.from.*axis < low) shape.from += along * ((low - shape.from.*axis) / along.*axis);
  if (shape.to.*axis > high) shape.to -= along * ((shape.to.*axis - high) / along.*axis);
  return true;
}

constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;

HWY_INLINE Floats Unit(Floats value) { return hn::Min(hn::Max(value, Splat(0)), Splat(1)); }

HWY_INLINE auto Mix(hn::Vec<decltype(kBytes)> bytes, float color, Floats share) {
  const Floats old = hn::ConvertTo(kFloats, hn::PromoteTo(kInts, bytes));
  return hn::DemoteTo(kBytes, hn::NearestInt(old + (Splat(color) - old) * share));
}

// Blends a vector of pixels, of which only `room` are left in the row.
HWY_INLINE void Blend(uint8_t* pixels, size_t room, const float* color, Floats share) {
  std::array<uint8_t, 3 * kLanes> tail{};
  uint8_t* const bytes = room < kLanes ? tail.data() : pixels;
  if (room < kLanes) std::memcpy(bytes, pixels, 3 * room);
  hn::Vec<decltype(kBytes)> red;
  hn::Vec<decltype(kBytes)> green;
  hn::Vec<decltype(kBytes)> blue;
  hn::LoadInterleaved3(kBytes, bytes, red, green, blue);
  hn::StoreInterleaved3(Mix(red, color[0], share), Mix(green, color[1], share),
                        Mix(blue, color[2], share), kBytes, bytes);
  if (room < kLanes) std::memcpy(pixels, bytes, 3 * room);
}

HWY_INLINE void DrawShape(Shape shape, const Strokes& strokes, const Picture& picture, int32_t top,
                          int32_t bottom) {
  const double reach = shape.radius + 0.5;
  if (!Clip(shape, &Vec2::x, -reach, picture.width + reach) ||
      !Clip(shape, &Vec2::y, -reach, picture.height + reach))
    return;
  const Vec2 along = shape.to - shape.from;
  if (!std::isfinite(along.x + along.y + reach)) return;
  const double slope = along.y > 1e-9 ? along.x / along.y : 0;
  const Vec2s segment{Splat(static_cast<float>(along.x)), Splat(static_cast<float>(along.y))};
  const Floats inverse = InverseOrZero(SquaredLength(segment));
  const int32_t end_row = PixelWithin(shape.to.y + reach + 0.5, top, bottom);
  for (int32_t y = PixelWithin(shape.from.y - reach + 0.5, top, bottom); y < end_row; ++y) {
    // Only the part of the segment within reach of this row matters.
    const double dy = y + 0.5 - shape.from.y;
    const double first = dy > reach ? std::min(dy - reach, along.y) * slope : 0;
    const double last = dy + reach < along.y ? (dy + reach) * slope : along.x;
    const int32_t begin =
        PixelWithin(shape.from.x + std::min(first, last) - reach + 0.5, 0, picture.width);
    const int32_t end =
        PixelWithin(shape.from.x + std::max(first, last) + reach + 0.5, 0, picture.width);
    for (int32_t x = begin; x < end; x += kLanes) {
      const Floats dx = hn::Iota(kFloats, 0) + Splat(static_cast<float>(x)) +
                        Splat(static_cast<float>(0.5 - shape.from.x));
      const Vec2s offset{dx, Splat(static_cast<float>(dy))};
      const Floats depth = Splat(static_cast<float>(reach)) -
                           Length(offset - segment * Unit(Dot(offset, segment) * inverse));
      const Floats cover =
          strokes.outline > 0 ? Unit(depth) - Unit(depth - Splat(strokes.outline)) : Unit(depth);
      if (!Any(cover > Splat(0))) continue;
      Blend(picture.pixels + 3 * (static_cast<size_t>(y) * picture.width + x), picture.width - x,
            shape.color, cover * Splat(strokes.opacity));
    }
  }
}

void DrawRows(const Strokes& strokes, const Picture& picture, int32_t top, int32_t bottom) {
  constexpr size_t kBlock = 1024;
  const auto to_pixels = [&](Vec2 point) {
    return Vec2{(point.x - strokes.corner.x) * strokes.scale.x,
                (point.y - strokes.corner.y) * strokes.scale.y};
  };
  std::array<Shape, kBlock> shapes;
  for (size_t block = 0; block < strokes.from.size(); block += kBlock) {
    PollInterrupt();
    size_t count = 0;
    for (size_t i = block; i < std::min(block + kBlock, strokes.from.size()); ++i) {
      const Shape& shape = shapes[count] = {to_pixels(strokes.from[i]), to_pixels(strokes.to[i]),
                                            strokes.radii[strokes.radii.size() > 1 ? i : 0],
                                            &strokes.colors[strokes.colors.size() > 3 ? 3 * i : 0]};
      const double middle = (shape.from.y + shape.to.y - top - bottom) / 2;
      const double half = (std::abs(shape.to.y - shape.from.y) + bottom - top) / 2;
      count += static_cast<size_t>(std::abs(middle) < half + shape.radius + 1);
    }
    for (size_t i = 0; i < count; ++i) DrawShape(shapes[i], strokes, picture, top, bottom);
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(DrawRows);

void Draw(const Strokes& strokes, const Picture& picture) {
  constexpr size_t kStrokesPerTask = 256;
  const size_t count = strokes.from.size();
  if (count == 0) return;
  Require(strokes.to.size() == count, "there must be as many ends as starts, got ",
          strokes.to.size(), " and ", count);
  Require(strokes.radii.size() == 1 || strokes.radii.size() == count,
          "radius must be one value or one for each of ", count);
  Require(strokes.colors.size() == 3 || strokes.colors.size() == 3 * count,
          "color must be one RGB triple or one for each of ", count);
  const size_t tasks = std::min<size_t>(ChunkCount(count, kStrokesPerTask), ThreadCount());
  ParallelFor(picture.height, ChunkCount(picture.height, tasks), [&](size_t top, size_t bottom) {
    HWY_DYNAMIC_DISPATCH(DrawRows)(strokes, picture, static_cast<int32_t>(top),
                                   static_cast<int32_t>(bottom));
  });
}

}  // namespace agmen
#endif
