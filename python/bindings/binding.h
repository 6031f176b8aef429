// What every file of bindings uses: registration, long calls and the guard on busy objects.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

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

/// Raises RuntimeError if a claim on `object` keeps this thread out.
void RequireIdle(const void* object);

/// Keeps other threads from an object. Made and destroyed with the GIL held.
class Claim {
 public:
  /// Whether this thread's callbacks and signal handlers may use the object meanwhile.
  enum class Reentry : uint8_t { kAllowed, kRefused };

  Claim(const void* object, Reentry reentry);
  ~Claim();
  Claim(Claim&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Claim& operator=(Claim&&) = delete;

 private:
  const void* object_;
};

void CheckSignals();

/// Runs native work with the GIL released. Ctrl-C is raised at its next PollInterrupt.
template <class Work>
auto WithoutGil(const Work& work) {
  const py::gil_scoped_release released;
  const ScopedInterruptCheck interruptible(CheckSignals);
  const ScopedIeeeFloats ieee;
  return work();
}

/// The same for work on `object`, which nothing else may use meanwhile.
template <class T, class Work>
auto WithoutGil(T& object, const Work& work) {
  const Claim claim(&object, Claim::Reentry::kRefused);
  return WithoutGil(work);
}

/// Long reading of `object`, which Ctrl-C can stop. It keeps the GIL, so that threads that copy
/// one object take turns instead of being refused.
template <class T, class Work>
auto Reading(const T& object, const Work& work) {
  const Claim claim(&object, Claim::Reentry::kRefused);
  const ScopedInterruptCheck interruptible(CheckSignals);
  return work();
}

/// Classes whose every use from Python goes through RequireIdle. Specialise it for any other class
/// that is passed to WithoutGil.
template <class T>
inline constexpr bool kGuarded = std::is_base_of_v<Simulation, T>;

/// `__getstate__` and `__setstate__` for a class with Snapshot and FromSnapshot.
template <class T>
auto PicklingBySnapshot() {
  return py::pickle(
      [](const T& self) { return py::bytes(Reading(self, [&] { return self.Snapshot(); })); },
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
    // For the whole call, since converting an array can let another thread run.
    if constexpr (std::is_base_of_v<agmen::Simulation, T>) {
      claim_.emplace(this->value, agmen::python::Claim::Reentry::kAllowed);
    }
    return type_caster_base<T>::operator T&();
  }

 private:
  std::optional<agmen::python::Claim> claim_;
};

}  // namespace pybind11::detail
