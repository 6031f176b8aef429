#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace agmen {

/// A value that the first thread to need it builds.
template <class T>
class Lazy {
 public:
  template <class... Args>
  const T& Get(const Args&... args) const {
    if (const T* value = ready_.load(std::memory_order_acquire)) return *value;
    const std::lock_guard lock(mutex_);
    if (!value_) value_ = std::make_unique<const T>(args...);
    ready_.store(value_.get(), std::memory_order_release);
    return *value_;
  }

 private:
  mutable std::atomic<const T*> ready_ = nullptr;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const T> value_;
};

}  // namespace agmen
