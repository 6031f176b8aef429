#include <algorithm>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "binding.h"

namespace agmen::python {
namespace {

using Entry = std::pair<Row, void (*)(py::module_&)>;

std::vector<Entry>& Binders() {
  static std::vector<Entry> binders;
  return binders;
}

// Guarded by the GIL.
std::vector<std::pair<const void*, std::thread::id>> claims;

// Given `Class.__new__(Class)`, pybind11 would allocate raw memory and pass it off as an object.
void RefuseUninitialised(const py::module_& module) {
  for (const auto& [name, member] : py::dict(module.attr("__dict__"))) {
    if (!py::isinstance<py::type>(member)) continue;
    if (auto* info = py::detail::get_type_info(reinterpret_cast<PyTypeObject*>(member.ptr()))) {
      info->operator_new = [](size_t) -> void* {
        throw py::type_error("the object was never initialised");
      };
    }
  }
}

}  // namespace

Binder::Binder(Row row, void (*bind)(py::module_&)) { Binders().emplace_back(row, bind); }

void RequireIdle(const void* object) {
  for (const auto& [claimed, thread] : claims) {
    if (claimed == object && thread != std::this_thread::get_id()) {
      throw std::runtime_error("this object is in use by another thread");
    }
  }
}

Claim::Claim(const void* object) : object_(object) {
  RequireIdle(object);
  claims.emplace_back(object, std::this_thread::get_id());
}

Claim::~Claim() {
  claims.erase(std::ranges::find(claims, std::pair(object_, std::this_thread::get_id())));
}

void CheckSignals() {
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace agmen::python

PYBIND11_MODULE(_core, module) {
  auto& binders = agmen::python::Binders();
  std::ranges::stable_sort(binders, {}, &agmen::python::Entry::first);
  for (const auto& [row, bind] : binders) bind(module);
  agmen::python::RefuseUninitialised(module);
}
