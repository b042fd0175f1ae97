#include "thread_pool.h"

#include <algorithm>
#include <chrono>

#ifdef _WIN32
#include <windows.h>
#endif

namespace residprobe {
namespace {

using namespace std::chrono_literals;

// Waking a thread takes longer than the usual wait, so spin for a while before sleeping.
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
bool spinUntil(std::chrono::microseconds timeout, bool yields, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    if (yields) std::this_thread::yield();
  }
  return true;
}

}  // namespace

ThreadPool::ThreadPool(int threads) : ranges_(threads) {
  try {
    for (int thread = 1; thread < threads; thread++)
      workers_.emplace_back(&ThreadPool::runWorker, this, thread);
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::parallelFor(int items, const Task& task) {
  if (caller_ != std::this_thread::get_id()) {
    caller_ = std::this_thread::get_id();
    optOutOfPowerThrottling();
  }
  if (items == 1) return task(0, 0);
  task_ = &task;
  unfinished_ = items;
  // Thread 0's range is filled last. Otherwise a spinning worker would steal from it at once.
  for (size_t thread = ranges_.size(); thread-- > 0;) {
    const int end = int((thread + 1) * items / ranges_.size());
    ranges_[thread].end = end;
    ranges_[thread].unclaimed = end - int(thread * items / ranges_.size());
  }
  wakeAll(hasWork_);
  takeItems(0);
  const auto isFinished = [this] { return unfinished_ == 0; };
  if (spinUntil(kWaitForItem, false, isFinished)) return;
  std::unique_lock lock(mutex_);
  isFinished_.wait(lock, isFinished);
}

void ThreadPool::takeItems(int thread) {
  int finished = 0;
  for (size_t offset = 0; offset < ranges_.size(); offset++) {
    Range& range = ranges_[(thread + offset) % ranges_.size()];
    for (int left = range.unclaimed; left > 0; left = range.unclaimed) {
      if (!range.unclaimed.compare_exchange_weak(left, left - 1)) continue;
      (*task_)(range.end - left, thread);
      finished++;
    }
  }
  if (finished > 0 && (unfinished_ -= finished) == 0 && thread != 0) wakeAll(isFinished_);
}

void ThreadPool::runWorker(int thread) {
  optOutOfPowerThrottling();
  const auto isOpen = [](const Range& range) { return range.unclaimed > 0; };
  const auto isNeeded = [&] {
    return isStopping_ || std::any_of(ranges_.begin(), ranges_.end(), isOpen);
  };
  while (!isStopping_) {
    takeItems(thread);
    if (spinUntil(kWaitForWork, true, isNeeded)) continue;
    std::unique_lock lock(mutex_);
    hasWork_.wait(lock, isNeeded);
  }
}

// The lock keeps a thread from missing the signal between checking its condition and sleeping.
void ThreadPool::wakeAll(std::condition_variable& sleepers) {
  std::lock_guard lock(mutex_);
  sleepers.notify_all();
}

void ThreadPool::stop() {
  isStopping_ = true;
  wakeAll(hasWork_);
  for (std::thread& worker : workers_) worker.join();
}

}  // namespace residprobe
