// Threads that help the caller through a list of items.
//
// ggml's own pool has every thread spin at a barrier after every node, so one busy program on a
// laptop stalls them all. Here a thread that is not running takes no items, and nobody waits for
// it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace residprobe {

class Crew {
 public:
  using Task = std::function<void(int item, int thread)>;

  // The caller of `share` is thread 0, so this starts one fewer.
  explicit Crew(int threads);
  ~Crew();

  // Returns when `task` has run for every item. Each thread starts on its own stretch of them, so
  // that rows stay in one core's cache from node to node, and then helps with the others.
  void share(int items, const Task& task);

 private:
  struct alignas(64) Stretch {
    std::atomic<int> unclaimed = 0;
    int end = 0;
  };

  void takeItems(int thread);
  void serve(int thread);
  void wakeAll(std::condition_variable& sleepers);
  void stop();

  std::thread::id caller_;  // Any of Node's worker threads may be the next.
  const Task* task_ = nullptr;
  std::vector<Stretch> stretches_;  // [thread]
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> isStopping_ = false;
  std::mutex mutex_;
  std::condition_variable hasWork_;
  std::condition_variable isFinished_;
  std::vector<std::thread> helpers_;
};

}  // namespace residprobe
