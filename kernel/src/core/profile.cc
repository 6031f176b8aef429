#include "agmen/core/profile.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "core/timing.h"

namespace agmen {
namespace {

std::atomic<bool> tracing = false;
std::mutex trace_mutex;
std::vector<TraceSpan> trace_spans;

}  // namespace

ThreadTiming& ThisThreadTiming() {
  thread_local ThreadTiming timing;
  return timing;
}

bool Tracing() { return tracing.load(std::memory_order_relaxed); }

void RecordSpan(std::string_view name, double begin, double end) {
  static std::atomic<int> threads_seen = 0;
  thread_local const int thread = threads_seen++;
  const std::lock_guard lock(trace_mutex);
  if (trace_spans.size() < kMaxTraceSpans) trace_spans.push_back({name, thread, begin, end});
}

void StartTrace() {
  StopTrace();
  tracing = true;
}

std::vector<TraceSpan> StopTrace() {
  tracing = false;
  const std::lock_guard lock(trace_mutex);
  return std::exchange(trace_spans, {});
}

void Profile::Clear() {
  totals_.clear();
  ticks_ = 0;
}

void Profile::Switch(std::string_view next) {
  const double now = NowSeconds();
  ThreadTiming& timing = ThisThreadTiming();
  if (!running_.empty()) {
    auto total = std::ranges::find(totals_, running_, &Total::phase);
    if (total == totals_.end()) total = totals_.insert(total, {running_});
    total->seconds += now - began_;
    total->parallel_seconds += timing.parallel_seconds - parallel_when_begun_;
    if (Tracing()) RecordSpan(running_, began_, now);
  }
  timing.phase = running_ = next;
  began_ = now;
  parallel_when_begun_ = timing.parallel_seconds;
}

}  // namespace agmen
