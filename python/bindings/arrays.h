// NumPy arrays in and out. Inputs may have any real dtype or stride, or be lists; a wrong one
// raises ValueError naming the argument.
#pragma once

#include <pybind11/numpy.h>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "agmen/core/vec2.h"
#include "binding.h"

namespace agmen::python {

/// An argument that is converted inside the call, where its name is known.
class ArrayLike : public py::object {
  static bool Accept(PyObject* /*object*/) { return true; }

 public:
  PYBIND11_OBJECT_DEFAULT(ArrayLike, py::object, Accept)
};

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// No call takes more numbers in one array. A larger view is refused before it is copied.
inline constexpr size_t kMostNumbers = size_t{1} << 31;

/// Contiguous values of any shape. T is float, double or, taking integers only, int64_t.
template <class T>
Array<T> ToNumbers(const py::object& value, const char* name);

/// An (n, 2) array, or one (x, y) pair, viewed without a copy where it already is float64.
class Points {
 public:
  Points(const py::object& value, const char* name, size_t most = kMostNumbers / 2);
  std::span<const Vec2> span() const { return span_; }
  operator std::span<const Vec2>() const { return span_; }
  size_t size() const { return span_.size(); }

 private:
  py::object owner_;
  std::span<const Vec2> span_;
};

Vec2 ToPoint(const py::object& value, const char* name);

/// One integer or a list of them.
std::vector<int64_t> ToIds(const py::object& value, const char* name);

/// `count` values from one value or one each. T is float, double, int64_t or Vec2.
template <class T>
std::vector<T> OneOrEach(const py::object& value, size_t count, const char* name);

template <class Item>
struct ScalarOf {
  using Type = Item;
};
template <class T>
struct ScalarOf<BasicVec2<T>> {
  using Type = T;
};

/// Hands a vector's memory to NumPy. A Vec2 item adds a last axis of 2 to `shape`.
template <class Item, class Allocator, class Scalar = typename ScalarOf<Item>::Type>
py::array_t<Scalar> ToArray(std::vector<Item, Allocator> items,
                            std::vector<py::ssize_t> shape = {}) {
  using Vector = std::vector<Item, Allocator>;
  if (shape.empty()) shape.push_back(std::ssize(items));
  if (!std::is_same_v<Item, Scalar>) shape.push_back(2);
  auto* owned = new Vector(std::move(items));
  const py::capsule owner(owned, [](void* vector) { delete static_cast<Vector*>(vector); });
  return py::array_t<Scalar>(shape, reinterpret_cast<const Scalar*>(owned->data()), owner);
}

template <class Item>
auto CopyToArray(std::span<const Item> items, std::vector<py::ssize_t> shape = {}) {
  return ToArray(std::vector<Item>(items.begin(), items.end()), std::move(shape));
}

/// Each of `flags` is 0 or 1.
py::array_t<bool> ToFlags(std::span<const uint8_t> flags);

}  // namespace agmen::python

template <>
struct pybind11::detail::handle_type_name<agmen::python::ArrayLike> {
  static constexpr auto name = const_name("numpy.typing.ArrayLike");
};
