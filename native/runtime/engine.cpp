#include "engine.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <stdexcept>

namespace residprobe {
namespace {

// ggml walks the graph on the calling thread. Each of our nodes then uses our own thread pool.
ggml_threadpool* singleThreadPool() {
  static std::once_flag silenced;
  std::call_once(silenced,
                 [] { ggml_log_set([](ggml_log_level, const char*, void*) {}, nullptr); });
  ggml_threadpool_params params = ggml_threadpool_params_default(1);
  return ggml_threadpool_new(&params);
}

}  // namespace

Engine::Engine(const Kernels& kernels, int threads)
    : kernels(kernels),
      threads(threads),
      threadPool(threads),
      ggmlPool_(singleThreadPool(), ggml_threadpool_free),
      allocator_(ggml_gallocr_new(ggml_backend_cpu_buffer_type()), ggml_gallocr_free) {}

void Engine::compute(ggml_cgraph* graph, size_t scratchBytes) {
  // Without a fresh plan, ggml reuses the last one for any graph with as many nodes.
  if (!ggml_gallocr_reserve(allocator_.get(), graph) ||
      !ggml_gallocr_alloc_graph(allocator_.get(), graph)) {
    throw std::bad_alloc();
  }
  scratchLines_ = std::max(scratchLines_, scratchBytes / sizeof(Line) + 1);
  scratch_.resize(scratchLines_ * threads);

  ggml_cplan plan = ggml_graph_plan(graph, 1, ggmlPool_.get());
  ggmlScratch_.resize(std::max(ggmlScratch_.size(), plan.work_size));
  plan.work_data = ggmlScratch_.data();
  if (ggml_graph_compute(graph, &plan) != GGML_STATUS_SUCCESS || cancelled) {
    throw std::runtime_error("The work was cancelled.");
  }
}

}  // namespace residprobe
