#include "arrays.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "agmen/core/error.h"

namespace agmen::python {
namespace {

std::string ShapeOf(const py::array& array) { return py::str(array.attr("shape")); }

// The value as an array of its own dtype and strides, so that nothing large has been copied yet.
template <class T>
py::array ViewOf(const py::object& value, const char* name) {
  constexpr bool kIntegers = std::is_integral_v<T>;
  py::array array = py::array::ensure(value);
  const std::string_view kinds = kIntegers ? "iu" : "biuf";
  if (!array) Refuse(name, " must be an array of numbers, with rows of equal length");
  if (array.size() > 0 && kinds.find(array.dtype().kind()) == std::string_view::npos) {
    Refuse(name, " must hold ", kIntegers ? "integers" : "real numbers", ", got ",
           value.is_none() ? "None" : std::string(py::str(array.dtype())));
  }
  return array;
}

py::array PointsView(const py::object& value, const char* name) {
  py::array array = ViewOf<double>(value, name);
  const bool pairs = (array.ndim() == 1 || array.ndim() == 2) && array.shape(array.ndim() - 1) == 2;
  const bool empty_list = array.ndim() == 1 && array.size() == 0;
  if (!pairs && !empty_list) Refuse(name, " must have shape (n, 2), got ", ShapeOf(array));
  return array;
}

template <class T>
py::array ListView(const py::object& value, const char* name) {
  py::array array = ViewOf<T>(value, name);
  if (array.ndim() > 1) Refuse(name, " must have shape (n,), got ", ShapeOf(array));
  return array;
}

}  // namespace

template <class T>
Array<T> ToNumbers(const py::object& value, const char* name) {
  const py::array array = ViewOf<T>(value, name);
  Require(std::cmp_less_equal(array.size(), kMostNumbers), name, " has ", array.size(),
          " values, over the limit of ", kMostNumbers);
  return Array<T>(array);
}
template Array<float> ToNumbers(const py::object&, const char*);
template Array<double> ToNumbers(const py::object&, const char*);
template Array<int64_t> ToNumbers(const py::object&, const char*);

Points::Points(const py::object& value, const char* name, size_t most) {
  const py::array view = PointsView(value, name);
  const auto count = static_cast<size_t>(view.size() / 2);
  Require(count <= most, name, " has ", count, " points, over the limit of ", most);
  const Array<double> array(view);
  span_ = {reinterpret_cast<const Vec2*>(array.data()), count};
  owner_ = array;
}

namespace {

// The usual ways to give a point, read without the half microsecond of making an array.
std::optional<Vec2> PlainPoint(const py::object& value) {
  PyObject* const object = value.ptr();
  if (PyTuple_CheckExact(object) || PyList_CheckExact(object)) {
    if (PySequence_Fast_GET_SIZE(object) != 2) return {};
    const auto number = [&](int i) -> std::optional<double> {
      PyObject* const item = PySequence_Fast_GET_ITEM(object, i);
      if (PyFloat_Check(item)) return PyFloat_AS_DOUBLE(item);
      int overflow = 0;
      if (!PyLong_CheckExact(item)) return {};
      const auto whole = static_cast<double>(PyLong_AsLongLongAndOverflow(item, &overflow));
      return overflow == 0 ? std::optional(whole) : std::nullopt;
    };
    const auto [x, y] = std::pair(number(0), number(1));
    return x && y ? std::optional(Vec2{*x, *y}) : std::nullopt;
  }
  if (!py::isinstance<py::array>(value)) return {};
  const auto array = py::reinterpret_borrow<py::array>(value);
  if (array.ndim() != 1 || array.shape(0) != 2) return {};
  const auto read = [&](auto number) {
    const auto at = [&](py::ssize_t i) {
      std::memcpy(&number, static_cast<const char*>(array.data()) + i * array.strides(0),
                  sizeof number);
      return static_cast<double>(number);
    };
    return Vec2{at(0), at(1)};
  };
  if (array.dtype().is(py::dtype::of<double>())) return read(double{});
  if (array.dtype().is(py::dtype::of<int64_t>())) return read(int64_t{});
  return {};
}

}  // namespace

Vec2 ToPoint(const py::object& value, const char* name) {
  if (const std::optional<Vec2> point = PlainPoint(value)) return *point;
  const py::array view = ViewOf<double>(value, name);
  if (view.size() != 2) Refuse(name, " must be one (x, y) pair, got shape ", ShapeOf(view));
  const Array<double> array(view);
  return {array.data()[0], array.data()[1]};
}

std::vector<int64_t> ToIds(const py::object& value, const char* name) {
  const Array<int64_t> array = ToNumbers<int64_t>(ListView<int64_t>(value, name), name);
  return {array.data(), array.data() + array.size()};
}

template <class T>
std::vector<T> OneOrEach(const py::object& value, size_t count, const char* name) {
  using Scalar = typename ScalarOf<T>::Type;
  const py::array view =
      std::is_same_v<T, Vec2> ? PointsView(value, name) : ListView<Scalar>(value, name);
  const size_t given = static_cast<size_t>(view.size()) * sizeof(Scalar) / sizeof(T);
  Require(given == 1 || given == count, name, " must be one value or one for each of ", count,
          ", got ", given);
  const Array<Scalar> array(view);
  const auto* items = reinterpret_cast<const T*>(array.data());
  return given == 1 ? std::vector<T>(count, *items) : std::vector<T>(items, items + count);
}
template std::vector<float> OneOrEach(const py::object&, size_t, const char*);
template std::vector<double> OneOrEach(const py::object&, size_t, const char*);
template std::vector<int64_t> OneOrEach(const py::object&, size_t, const char*);
template std::vector<Vec2> OneOrEach(const py::object&, size_t, const char*);

py::array_t<bool> ToFlags(std::span<const uint8_t> flags) {
  py::array_t<bool> array(std::ssize(flags));
  std::ranges::copy(flags, reinterpret_cast<uint8_t*>(array.mutable_data()));
  return array;
}

}  // namespace agmen::python
