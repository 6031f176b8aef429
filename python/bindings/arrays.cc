#include "arrays.h"

#include <string>

#include "agmen/core/error.h"

namespace agmen::python {
namespace {

std::string ShapeOf(const py::array& array) { return py::str(array.attr("shape")); }

}  // namespace

template <class T>
Array<T> ToNumbers(const py::object& value, const char* name) {
  constexpr bool kIntegers = std::is_integral_v<T>;
  const py::array array = py::array::ensure(value);
  const std::string_view kinds = kIntegers ? "iu" : "biuf";
  if (!array) Refuse(name, " must be an array of numbers, with rows of equal length");
  if (array.size() > 0 && kinds.find(array.dtype().kind()) == std::string_view::npos) {
    Refuse(name, " must hold ", kIntegers ? "integers" : "real numbers", ", got ",
           value.is_none() ? "None" : std::string(py::str(array.dtype())));
  }
  return Array<T>(array);
}
template Array<float> ToNumbers(const py::object&, const char*);
template Array<double> ToNumbers(const py::object&, const char*);
template Array<int64_t> ToNumbers(const py::object&, const char*);

Points::Points(const py::object& value, const char* name) : array_(ToNumbers<double>(value, name)) {
  const bool pairs =
      (array_.ndim() == 1 || array_.ndim() == 2) && array_.shape(array_.ndim() - 1) == 2;
  const bool empty_list = array_.ndim() == 1 && array_.size() == 0;
  if (!pairs && !empty_list) Refuse(name, " must have shape (n, 2), got ", ShapeOf(array_));
  span_ = {reinterpret_cast<const Vec2*>(array_.data()), static_cast<size_t>(array_.size() / 2)};
}

Vec2 ToPoint(const py::object& value, const char* name) {
  const Array<double> array = ToNumbers<double>(value, name);
  if (array.size() != 2) Refuse(name, " must be one (x, y) pair, got shape ", ShapeOf(array));
  return {array.data()[0], array.data()[1]};
}

std::vector<int64_t> ToIds(const py::object& value, const char* name) {
  const Array<int64_t> array = ToNumbers<int64_t>(value, name);
  if (array.ndim() > 1) Refuse(name, " must have shape (n,), got ", ShapeOf(array));
  return {array.data(), array.data() + array.size()};
}

template <class T>
std::vector<T> OneOrEach(const py::object& value, size_t count, const char* name) {
  const auto spread = [&](std::span<const T> items) {
    if (items.size() == 1) return std::vector<T>(count, items[0]);
    Require(items.size() == count, name, " must be one value or one for each of ", count, ", got ",
            items.size());
    return std::vector<T>(items.begin(), items.end());
  };
  if constexpr (std::is_same_v<T, Vec2>) {
    return spread(Points(value, name));
  } else {
    const Array<T> array = ToNumbers<T>(value, name);
    if (array.ndim() > 1) Refuse(name, " must have shape (n,), got ", ShapeOf(array));
    return spread({array.data(), static_cast<size_t>(array.size())});
  }
}
template std::vector<float> OneOrEach(const py::object&, size_t, const char*);
template std::vector<double> OneOrEach(const py::object&, size_t, const char*);
template std::vector<int64_t> OneOrEach(const py::object&, size_t, const char*);
template std::vector<Vec2> OneOrEach(const py::object&, size_t, const char*);

}  // namespace agmen::python
