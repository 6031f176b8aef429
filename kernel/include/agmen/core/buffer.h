#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace agmen {

/// The most float lanes of any SIMD target.
inline constexpr size_t kMaxLanes = 16;

void* AllocatePadded(size_t bytes);
void FreePadded(void* memory) noexcept;

template <class T>
struct PaddedAllocator {
  using value_type = T;

  PaddedAllocator() = default;
  template <class U>
  PaddedAllocator(PaddedAllocator<U> /*other*/) {}
  friend bool operator==(PaddedAllocator, PaddedAllocator) = default;

  T* allocate(size_t count) {
    return static_cast<T*>(AllocatePadded((count + kMaxLanes) * sizeof(T)));
  }
  void deallocate(T* memory, size_t /*count*/) noexcept { FreePadded(static_cast<void*>(memory)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// A vector for SIMD columns: cache-line aligned, with room for kMaxLanes elements past the end
/// (of any value), so a tail can be loaded whole. `resize(n)` leaves new elements uninitialised.
template <class T>
using Buffer = std::vector<T, PaddedAllocator<T>>;

}  // namespace agmen
