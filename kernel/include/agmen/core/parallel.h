#pragma once

#include <algorithm>
#include <cstddef>

#include "agmen/core/function_ref.h"

namespace agmen {

inline constexpr int kMaxThreads = 1024;

/// Threads that work started from the calling thread may use: all cores by default, and one inside
/// a parallel loop. Results must never depend on it.
int ThreadCount();

/// Sets ThreadCount() for the calling thread, 0 meaning all cores. Returns the setting replaced.
int SetThreadCount(int count);

class ScopedThreads {
 public:
  explicit ScopedThreads(int count) : previous_(SetThreadCount(count)) {}
  ~ScopedThreads() { SetThreadCount(previous_); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;

 private:
  int previous_;
};

/// Calls `task(i)` for every i below `count`. A loop inside a task runs inline, so thread_local
/// scratch is safe within one. An exception cancels the loop and reaches the caller.
void ParallelTasks(size_t count, FunctionRef<void(size_t)> task);

constexpr size_t ChunkCount(size_t count, size_t chunk_size) {
  return (count + chunk_size - 1) / chunk_size;
}

/// Calls `body(begin, end)` on chunks of `chunk_size` items. The cuts do not depend on the thread
/// count, so `begin / chunk_size` can index partial results. A single chunk runs inline.
template <class Body>
void ParallelFor(size_t count, size_t chunk_size, const Body& body) {
  if (count <= chunk_size) {
    if (count > 0) body(size_t{0}, count);
    return;
  }
  ParallelTasks(ChunkCount(count, chunk_size), [&](size_t chunk) {
    body(chunk * chunk_size, std::min(count, (chunk + 1) * chunk_size));
  });
}

}  // namespace agmen
