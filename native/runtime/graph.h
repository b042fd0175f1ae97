// A ggml graph whose custom nodes split their work into items for the thread pool.
#pragma once

#include <ggml.h>

#include <deque>
#include <functional>

#include "engine.h"

namespace residprobe {

// [rows, width] floats, unless a node says otherwise.
using Tensor = ggml_tensor*;

inline int widthOf(Tensor tensor) { return int(tensor->ne[0]); }
inline int rowsOf(Tensor tensor) { return int(tensor->ne[1]); }
inline float* rowOf(Tensor tensor, size_t row) {
  return static_cast<float*>(tensor->data) + row * widthOf(tensor);
}
inline int ceilDiv(int count, int size) { return (count + size - 1) / size; }
// The first multiple of 64 at or after this address.
inline std::byte* lineAligned(void* address) {
  return static_cast<std::byte*>(address) + (0 - reinterpret_cast<uintptr_t>(address)) % 64;
}

struct Work {
  int items;
  size_t scratchBytes;
  // Called once for each item, on any thread. It must not throw.
  std::function<void(Tensor result, int item, std::byte* scratch)> run;
};

class Graph {
 public:
  explicit Graph(Engine& engine);

  // A tensor over the caller's memory.
  Tensor input(const float* values, int width, int rows);
  // Has the graph compute `tensor` into the caller's memory, unless that is null.
  Tensor output(Tensor tensor, void* values);
  Tensor node(int64_t width, int rows, std::vector<Tensor> sources, Work work);
  // A node that computes each row independently.
  Tensor eachRow(std::vector<Tensor> sources, int width,
                 std::function<void(Tensor result, int row)> run);
  Tensor add(Tensor a, Tensor b);
  // x * scale + shift, where both have the shape of x.
  Tensor rescale(Tensor x, const float* scale, const float* shift);

  // Computes `last` and all that it depends on.
  void compute(Tensor last);

  Engine& engine;
  const Kernels& kernels;

 private:
  struct Node {
    Engine& engine;
    Work work;
  };

  static void runNode(Tensor result, int thread, int threads, void* node);

  std::unique_ptr<ggml_context, decltype(&ggml_free)> context_;
  std::deque<Node> nodes_;
};

}  // namespace residprobe
