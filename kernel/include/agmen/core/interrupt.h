#pragma once

namespace agmen {

/// Throws to stop the work in hand.
using InterruptCheck = void (*)();

/// Installs `check` on this thread while it lives; null suspends polling.
class ScopedInterruptCheck {
 public:
  explicit ScopedInterruptCheck(InterruptCheck check);
  ~ScopedInterruptCheck();
  ScopedInterruptCheck(const ScopedInterruptCheck&) = delete;
  ScopedInterruptCheck& operator=(const ScopedInterruptCheck&) = delete;

 private:
  InterruptCheck previous_;
};

/// Long work calls this, from any thread, wherever an exception would leave things consistent.
/// It runs the installed check every 50 ms, and does nothing inside a simulation's tick.
void PollInterrupt();

}  // namespace agmen
