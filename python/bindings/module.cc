#include <pthread.h>

#include <algorithm>
#include <stdexcept>
#include <string>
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

struct HeldClaim {
  const void* object;
  std::thread::id thread;
  Claim::Reentry reentry;
};

std::vector<HeldClaim> claims;  // Guarded by the GIL.

// The one thread in which Python runs signal handlers.
unsigned long main_thread = 0;

bool OnMainThread() { return PyThread_get_thread_ident() == main_thread; }

void FollowMainThread() {
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
}

py::tuple Reduce(const py::object& self) {
  const py::type type = py::type::of(self);
  if (!py::hasattr(type, "__setstate__")) {
    throw py::type_error("cannot pickle a " + type.attr("__name__").cast<std::string>());
  }
  return py::make_tuple(py::module_::import("copyreg").attr("__newobj__"), py::make_tuple(type),
                        self.attr("__getstate__")());
}

// Left alone, pybind11 passes raw memory off as the object from `Class.__new__(Class)`, and aborts
// under pickle's protocols 0 and 1.
void GuardClasses(const py::module_& module) {
  for (const auto& [name, member] : py::dict(module.attr("__dict__"))) {
    if (!py::isinstance<py::type>(member)) continue;
    if (auto* info = py::detail::get_type_info(reinterpret_cast<PyTypeObject*>(member.ptr()))) {
      info->operator_new = [](size_t) -> void* {
        throw py::type_error("the object was never initialised");
      };
      member.attr("__reduce__") =
          py::cpp_function(Reduce, py::name("__reduce__"), py::is_method(member));
    }
  }
}

}  // namespace

Binder::Binder(Row row, void (*bind)(py::module_&)) { Binders().emplace_back(row, bind); }

void RequireIdle(const void* object) {
  for (const HeldClaim& claim : claims) {
    if (claim.object != object) continue;
    if (claim.thread != std::this_thread::get_id()) {
      throw std::runtime_error("this object is in use by another thread");
    }
    if (claim.reentry == Claim::Reentry::kRefused) {
      throw std::runtime_error("this object is in the middle of the call that was interrupted");
    }
  }
}

Claim::Claim(const void* object, Reentry reentry) : object_(object) {
  RequireIdle(object);
  claims.push_back({object, std::this_thread::get_id(), reentry});
}

// The claims on one object are all one thread's, and end in the reverse of their order.
Claim::~Claim() {
  if (object_ == nullptr) return;
  const auto latest =
      std::ranges::find(claims.rbegin(), claims.rend(), object_, &HeldClaim::object);
  claims.erase(std::next(latest).base());
}

void CheckSignals() {
  if (!OnMainThread()) return;
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace agmen::python

PYBIND11_MODULE(_core, module) {
  auto& binders = agmen::python::Binders();
  std::ranges::stable_sort(binders, {}, &agmen::python::Entry::first);
  for (const auto& [row, bind] : binders) bind(module);
  agmen::python::GuardClasses(module);
  agmen::python::FollowMainThread();
}
