#include "agmen/core/parallel.h"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "core/timing.h"

namespace agmen {
namespace {

thread_local int requested_threads = 0;
thread_local bool inside_task = false;
thread_local InterruptCheck interrupt_check = nullptr;

int CoreCount() {
  static const int count = tbb::info::default_concurrency();
  return count;
}

// The TBB state, started on first use. TBB does not survive a fork, so it is shut down before one
// and both processes start it again; where that fails, the child runs its loops inline.
class Scheduler {
 public:
  static Scheduler& Get() {
    static auto* const scheduler = new Scheduler;  // Never destroyed: workers may outlive main.
    return *scheduler;
  }

  /// Null when loops must run inline.
  std::shared_ptr<tbb::task_arena> Arena(int threads) {
    const std::lock_guard lock(mutex_);
    if (inherited_) return nullptr;
    if (!handle_) handle_ = tbb::task_scheduler_handle(tbb::attach{});
    if (threads > std::max(CoreCount(), worker_limit_threads_)) {
      worker_limit_.emplace(tbb::global_control::max_allowed_parallelism, threads);
      worker_limit_threads_ = threads;
    }
    auto& arena = arenas_[threads];
    if (!arena) arena = std::make_shared<tbb::task_arena>(threads);
    return arena;
  }

 private:
  Scheduler() {
    pthread_atfork([] { Get().BeforeFork(); }, [] { Get().mutex_.unlock(); },
                   [] { Get().InChild(); });
  }

  void BeforeFork() {
    mutex_.lock();
    if (!handle_ || inherited_) return;
    const auto in_use = [](const auto& entry) { return entry.second.use_count() > 1; };
    stopped_ = false;
    if (std::ranges::any_of(arenas_, in_use)) return;
    arenas_.clear();
    stopped_ = tbb::finalize(handle_, std::nothrow);
    // Not before: only a worker can wind an arena up, and the default on one core is to have none.
    worker_limit_.reset();
    worker_limit_threads_ = 0;
  }

  void InChild() {
    inherited_ = inherited_ || !stopped_;
    mutex_.unlock();
  }

  std::mutex mutex_;
  tbb::task_scheduler_handle handle_;
  std::map<int, std::shared_ptr<tbb::task_arena>> arenas_;
  std::optional<tbb::global_control> worker_limit_;  // Only raised, for more threads than cores.
  int worker_limit_threads_ = 0;
  bool stopped_ = true;
  bool inherited_ = false;
};

class InsideTask {
 public:
  InsideTask() : previous_(std::exchange(inside_task, true)) {}
  ~InsideTask() { inside_task = previous_; }
  InsideTask(const InsideTask&) = delete;
  InsideTask& operator=(const InsideTask&) = delete;

 private:
  bool previous_;
};

struct Cancelled : std::exception {};

// A worker cannot run the caller's check, but it can notice that the caller's has thrown.
void StopIfLoopCancelled() {
  if (tbb::is_current_task_group_canceling()) throw Cancelled{};
}

void RunOnArena(tbb::task_arena& arena, size_t count, FunctionRef<void(size_t)> task) {
  const std::string_view phase = ThisThreadTiming().phase;
  const InterruptCheck callers_check = interrupt_check;
  const bool* const callers_flag = &inside_task;
  const bool tracing = Tracing();
  tbb::task_group_context context(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
  const auto run = [&](const tbb::blocked_range<size_t>& range) {
    const InsideTask inside;
    const bool on_worker = &inside_task != callers_flag;
    const ScopedInterruptCheck check(on_worker && callers_check != nullptr ? StopIfLoopCancelled
                                                                           : callers_check);
    const double began = tracing ? NowSeconds() : 0;
    for (size_t i = range.begin(); i < range.end(); ++i) task(i);
    if (tracing) RecordSpan(phase.empty() ? "task" : phase, began, NowSeconds());
  };
  // Isolated, so that a waiting caller never runs another thread's task over its own scratch.
  arena.execute([&] {
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(tbb::blocked_range<size_t>(0, count), run, tbb::simple_partitioner(),
                        context);
    });
  });
}

}  // namespace

int ThreadCount() {
  if (inside_task) return 1;
  return requested_threads > 0 ? requested_threads : CoreCount();
}

int SetThreadCount(int count) {
  Require(count >= 0 && count <= kMaxThreads, "threads must be from 1 to ", kMaxThreads,
          " (or 0 for all cores), got ", count);
  return std::exchange(requested_threads, count);
}

void ParallelTasks(size_t count, FunctionRef<void(size_t)> task) {
  if (count <= 1 || inside_task) {
    for (size_t i = 0; i < count; ++i) task(i);
    return;
  }
  const double began = NowSeconds();
  const int threads = ThreadCount();
  if (const auto arena = threads > 1 ? Scheduler::Get().Arena(threads) : nullptr) {
    RunOnArena(*arena, count, task);
  } else {
    const InsideTask inside;
    for (size_t i = 0; i < count; ++i) task(i);
  }
  ThisThreadTiming().parallel_seconds += NowSeconds() - began;
}

ScopedInterruptCheck::ScopedInterruptCheck(InterruptCheck check)
    : previous_(std::exchange(interrupt_check, check)) {}

ScopedInterruptCheck::~ScopedInterruptCheck() { interrupt_check = previous_; }

void PollInterrupt() {
  constexpr double kInterval = 0.05;
  thread_local double next_check = 0;
  if (interrupt_check == nullptr) return;
  const double now = NowSeconds();
  if (now < next_check) return;
  next_check = now + kInterval;
  interrupt_check();
}

}  // namespace agmen
