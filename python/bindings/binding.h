// What every file of bindings uses: registration, long calls and the guard on busy objects.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "agmen/core/float_mode.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/simulation.h"

namespace agmen::python {

namespace py = pybind11;
using namespace py::literals;

/// Files are bound in this order, so that signatures can name the classes of earlier rows.
enum class Row : uint8_t { kCore, kSpace, kKernels, kCrowd, kSimulations, kTraining };

/// Each file adds itself to the module: `const Binder kBinder(Row::kKernels, BindClusters);`
struct Binder {
  Binder(Row row, void (*bind)(py::module_&));
};

/// Raises RuntimeError if another thread is inside a long call on `object`.
void RequireIdle(const void* object);

/// Marks an object as this thread's. Made and destroyed with the GIL held.
class Claim {
 public:
  explicit Claim(const void* object);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  const void* object_;
};

/// Gives up the GIL while it lives.
class GilReleased {
 public:
  GilReleased();
  ~GilReleased();
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;

 private:
  PyThreadState* outer_;
};

/// Holds the GIL while it lives, on a thread that came from Python.
class GilHeld {
 public:
  GilHeld();
  ~GilHeld();
  GilHeld(const GilHeld&) = delete;
  GilHeld& operator=(const GilHeld&) = delete;

 private:
  bool taken_;
};

/// Calls users' code, during which a daemon thread may be ended.
py::object CallPython(const py::object& function, const py::tuple& arguments);

void CheckSignals();

/// Runs native work with the GIL released. Ctrl-C is raised at its next PollInterrupt.
template <class Work>
auto WithoutGil(const Work& work) {
  const GilReleased released;
  const ScopedInterruptCheck interruptible(CheckSignals);
  const ScopedIeeeFloats ieee;
  return work();
}

/// The same for work that changes `object`: other threads are refused it meanwhile.
template <class T, class Work>
auto WithoutGil(T& object, const Work& work) {
  const Claim claim(&object);
  return WithoutGil(work);
}

/// Classes whose every use from Python goes through RequireIdle. Specialise it for any other class
/// that is passed to WithoutGil.
template <class T>
inline constexpr bool kGuarded = std::is_base_of_v<Simulation, T>;

/// `__getstate__` and `__setstate__` for a class with Snapshot and FromSnapshot.
template <class T>
auto PicklingBySnapshot() {
  return py::pickle(
      [](const T& self) { return py::bytes(WithoutGil(self, [&] { return self.Snapshot(); })); },
      [](const py::bytes& bytes) {
        const std::string_view snapshot(bytes);
        return WithoutGil([&] { return T::FromSnapshot(snapshot); });
      });
}

template <class T>
py::classh<T, Simulation> BindSimulation(py::module_& module, const char* name, const char* doc) {
  py::classh<T, Simulation> type(module, name, doc);
  type.def(PicklingBySnapshot<T>());
  return type;
}

}  // namespace agmen::python

namespace pybind11::detail {

template <class T>
class type_caster<T, std::enable_if_t<agmen::python::kGuarded<T>>> : public type_caster_base<T> {
 public:
  operator T*() { return &static_cast<T&>(*this); }
  operator T&() {
    agmen::python::RequireIdle(this->value);
    return type_caster_base<T>::operator T&();
  }
};

}  // namespace pybind11::detail
