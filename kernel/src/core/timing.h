// What parallel loops tell the profile and the trace.
#pragma once

#include <chrono>
#include <string_view>

namespace agmen {

inline double NowSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct ThreadTiming {
  std::string_view phase;       ///< The phase that this thread is running, if any.
  double parallel_seconds = 0;  ///< Spent so far in parallel loops that it started.
};
ThreadTiming& ThisThreadTiming();

bool Tracing();
void RecordSpan(std::string_view name, double begin, double end);

}  // namespace agmen
