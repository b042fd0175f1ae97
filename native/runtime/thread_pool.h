// A work-stealing thread pool.
//
// ggml's own pool has every thread spin at a barrier after every node, so one busy program on a
// laptop stalls them all. Here a thread is waited for only while it holds an item.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace residprobe {

class ThreadPool {
 public:
  using Task = std::function<void(int item, int thread)>;

  // The caller of `parallelFor` is thread 0, so this starts one fewer.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  // Returns when `task` has run for every item. Each thread starts on its own range of them, so
  // that rows stay in one core's cache from node to node, and then steals from the others.
  void parallelFor(int items, const Task& task);

 private:
  struct alignas(64) Range {
    std::atomic<int> unclaimed = 0;
    int end = 0;
  };

  void takeItems(int thread);
  void runWorker(int thread);
  void wakeAll(std::condition_variable& sleepers);
  void stop();

  std::thread::id caller_;  // It changes, as Node picks any of its own threads to call from.
  const Task* task_ = nullptr;
  std::vector<Range> ranges_;  // [thread]
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> isStopping_ = false;
  std::mutex mutex_;
  std::condition_variable hasWork_;
  std::condition_variable isFinished_;
  std::vector<std::thread> workers_;
};

}  // namespace residprobe
