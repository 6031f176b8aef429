#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace agmen::python {

/// Lends a kernel's scratch for one call, and keeps it for this thread's next call unless the input
/// was huge: fresh memory costs as much as the work. A nested call gets scratch of its own.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t items) : keep_(items <= kMostKept), lent_(std::move(Kept())) {
    if (!lent_) lent_ = std::make_unique<T>();
  }
  ~Scratch() {
    if (keep_) Kept() = std::move(lent_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  T* operator->() const { return lent_.get(); }

 private:
  static constexpr size_t kMostKept = 2'000'000;

  static std::unique_ptr<T>& Kept() {
    thread_local std::unique_ptr<T> kept;
    return kept;
  }

  bool keep_;
  std::unique_ptr<T> lent_;
};

}  // namespace agmen::python
