// The threads and scratch memory that graphs run on. An engine runs one graph at a time.
#pragma once

#include <ggml-alloc.h>
#include <ggml-cpu.h>

#include <atomic>
#include <memory>
#include <vector>

#include "../kernels/kernels.h"
#include "thread_pool.h"

namespace residprobe {

class Engine {
 public:
  Engine(const Kernels& kernels, int threads);

  // Places the graph's tensors, gives each thread `scratchBytes` of its own, and runs it.
  void compute(ggml_cgraph* graph, size_t scratchBytes);
  std::byte* scratch(int thread) { return scratch_[thread * scratchLines_].bytes; }

  const Kernels& kernels;
  const int threads;
  ThreadPool threadPool;
  // Set from any thread. The running graph skips the rest of its work.
  std::atomic<bool> cancelled = false;

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::unique_ptr<ggml_threadpool, decltype(&ggml_threadpool_free)> ggmlPool_;
  std::unique_ptr<ggml_gallocr, decltype(&ggml_gallocr_free)> allocator_;
  std::vector<Line> scratch_;  // [thread, scratchLines_]
  size_t scratchLines_ = 1;
  std::vector<uint8_t> ggmlScratch_;
};

}  // namespace residprobe
