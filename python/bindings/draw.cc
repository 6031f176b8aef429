#include "agmen/core/error.h"
#include "agmen/draw/strokes.h"
#include "arrays.h"
#include "binding.h"

namespace agmen::python {
namespace {

std::span<const float> Flat(const Array<float>& values) {
  return {values.data(), static_cast<size_t>(values.size())};
}

void DrawStrokes(py::array_t<uint8_t, py::array::c_style> pixels, const ArrayLike& starts,
                 const ArrayLike& ends, const ArrayLike& radius, const ArrayLike& color,
                 float outline, float opacity, const ArrayLike& corner, const ArrayLike& scale) {
  constexpr py::ssize_t kLongestSide = 1 << 16;
  Require(pixels.ndim() == 3 && pixels.shape(2) == 3 && pixels.shape(0) <= kLongestSide &&
              pixels.shape(1) <= kLongestSide,
          "pixels must have shape (height, width, 3), with sides up to ", kLongestSide);
  const Points from(starts, "starts");
  const Points to(ends, "ends");
  const auto radii = ToNumbers<float>(radius, "radius");
  const auto colors = ToNumbers<float>(color, "color");
  const Strokes strokes{from,
                        to,
                        Flat(radii),
                        Flat(colors),
                        outline,
                        opacity,
                        ToPoint(corner, "corner"),
                        ToPoint(scale, "scale")};
  const Picture picture{pixels.mutable_data(), static_cast<int32_t>(pixels.shape(1)),
                        static_cast<int32_t>(pixels.shape(0))};
  WithoutGil([&] { Draw(strokes, picture); });
}

void BindDraw(py::module_& module) {
  module.def("draw_strokes", DrawStrokes, "pixels"_a.noconvert(), "starts"_a, "ends"_a, "radius"_a,
             "color"_a, "outline"_a, "opacity"_a, "corner"_a, "scale"_a,
             "Draw lines with round ends; radius and outline are in pixels.");
}

const Binder kBinder(Row::kKernels, BindDraw);

}  // namespace
}  // namespace agmen::python
