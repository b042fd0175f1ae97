#include "crew.h"

#include <algorithm>
#include <chrono>

#ifdef _WIN32
#include <windows.h>
#endif

namespace residprobe {
namespace {

using namespace std::chrono_literals;

// Waking a thread takes longer than the usual wait, so look for a while before sleeping.
constexpr auto kWaitForItem = 400us;
constexpr auto kWaitForWork = 1000us;

// Windows 11 keeps threads that it takes for background work on a few slow cores, unless they opt
// out. Older versions refuse the request, which does no harm.
void optOutOfPowerThrottling() {
#ifdef _WIN32
  // THREAD_POWER_THROTTLING_STATE, which Debian 12's MinGW lacks.
  struct {
    ULONG version = 1;
    ULONG controlMask = 1;  // Execution speed is ours to set,
    ULONG stateMask = 0;    // and it is not throttled.
  } state;
  SetThreadInformation(GetCurrentThread(), ThreadPowerThrottling, &state, sizeof(state));
#endif
}

template <class Condition>
bool comesSoon(std::chrono::microseconds patience, bool isPolite, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    if (isPolite) std::this_thread::yield();
  }
  return true;
}

}  // namespace

Crew::Crew(int threads) : stretches_(threads) {
  try {
    for (int thread = 1; thread < threads; thread++)
      helpers_.emplace_back(&Crew::serve, this, thread);
  } catch (...) {
    stop();
    throw;
  }
}

Crew::~Crew() { stop(); }

void Crew::share(int items, const Task& task) {
  if (caller_ != std::this_thread::get_id()) {
    caller_ = std::this_thread::get_id();
    optOutOfPowerThrottling();
  }
  if (items == 1) return task(0, 0);
  task_ = &task;
  unfinished_ = items;
  // Thread 0's opens last, or an early helper would start there.
  for (size_t thread = stretches_.size(); thread-- > 0;) {
    const int end = int((thread + 1) * items / stretches_.size());
    stretches_[thread].end = end;
    stretches_[thread].unclaimed = end - int(thread * items / stretches_.size());
  }
  wakeAll(hasWork_);
  takeItems(0);
  const auto isFinished = [this] { return unfinished_ == 0; };
  if (comesSoon(kWaitForItem, false, isFinished)) return;
  std::unique_lock lock(mutex_);
  isFinished_.wait(lock, isFinished);
}

void Crew::takeItems(int thread) {
  int finished = 0;
  for (size_t offset = 0; offset < stretches_.size(); offset++) {
    Stretch& stretch = stretches_[(thread + offset) % stretches_.size()];
    for (int left = stretch.unclaimed; left > 0; left = stretch.unclaimed) {
      if (!stretch.unclaimed.compare_exchange_weak(left, left - 1)) continue;
      (*task_)(stretch.end - left, thread);
      finished++;
    }
  }
  if (finished > 0 && (unfinished_ -= finished) == 0 && thread != 0) wakeAll(isFinished_);
}

void Crew::serve(int thread) {
  optOutOfPowerThrottling();
  const auto isOpen = [](const Stretch& stretch) { return stretch.unclaimed > 0; };
  const auto isNeeded = [&] {
    return isStopping_ || std::any_of(stretches_.begin(), stretches_.end(), isOpen);
  };
  while (!isStopping_) {
    takeItems(thread);
    if (comesSoon(kWaitForWork, true, isNeeded)) continue;
    std::unique_lock lock(mutex_);
    hasWork_.wait(lock, isNeeded);
  }
}

// Taking the lock first means that no thread is between its last look and its sleep.
void Crew::wakeAll(std::condition_variable& sleepers) {
  std::lock_guard lock(mutex_);
  sleepers.notify_all();
}

void Crew::stop() {
  isStopping_ = true;
  wakeAll(hasWork_);
  for (std::thread& helper : helpers_) helper.join();
}

}  // namespace residprobe
