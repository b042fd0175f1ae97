#include "graph.h"

#include <algorithm>

namespace residprobe {
namespace {

constexpr size_t kMaxTensors = 64;
constexpr int kRowsPerItem = 10;

ggml_context* newContext() {
  const size_t bytes =
      kMaxTensors * ggml_tensor_overhead() + ggml_graph_overhead_custom(kMaxTensors, false);
  return ggml_init({.mem_size = bytes, .mem_buffer = nullptr, .no_alloc = true});
}

}  // namespace

Graph::Graph(Engine& engine)
    : engine(engine), kernels(engine.kernels), context_(newContext(), ggml_free) {}

Tensor Graph::input(const float* values, int width, int rows) {
  Tensor tensor = ggml_new_tensor_2d(context_.get(), GGML_TYPE_F32, width, rows);
  tensor->data = const_cast<float*>(values);
  return tensor;
}

Tensor Graph::output(Tensor tensor, void* values) {
  if (values) tensor->data = values;
  return tensor;
}

Tensor Graph::node(int64_t width, int rows, std::vector<Tensor> sources, Work work) {
  Node& node = nodes_.emplace_back(Node{engine, std::move(work)});
  return ggml_custom_4d(context_.get(), GGML_TYPE_F32, width, rows, 1, 1, sources.data(),
                        int(sources.size()), runNode, 1, &node);
}

Tensor Graph::eachRow(std::vector<Tensor> sources, int width,
                      std::function<void(Tensor, int)> run) {
  const int rows = rowsOf(sources[0]);
  const auto runRows = [rows, run = std::move(run)](Tensor result, int item, std::byte*) {
    const int end = std::min(rows, (item + 1) * kRowsPerItem);
    for (int row = item * kRowsPerItem; row < end; row++) run(result, row);
  };
  return node(width, rows, std::move(sources), {ceilDiv(rows, kRowsPerItem), 0, runRows});
}

Tensor Graph::add(Tensor a, Tensor b) {
  return eachRow({a, b}, widthOf(a), [a, b](Tensor result, int row) {
    std::transform(rowOf(a, row), rowOf(a, row + 1), rowOf(b, row), rowOf(result, row),
                   std::plus());
  });
}

Tensor Graph::rescale(Tensor x, const float* scale, const float* shift) {
  Tensor scaled = ggml_mul(context_.get(), x, input(scale, widthOf(x), rowsOf(x)));
  return ggml_add(context_.get(), scaled, input(shift, widthOf(x), rowsOf(x)));
}

void Graph::runNode(Tensor result, int, int, void* untyped) {
  const Node& node = *static_cast<Node*>(untyped);
  node.engine.threadPool.parallelFor(node.work.items, [&node, result](int item, int thread) {
    if (!node.engine.cancelled) node.work.run(result, item, node.engine.scratch(thread));
  });
}

void Graph::compute(Tensor last) {
  size_t scratchBytes = 0;
  for (const Node& node : nodes_) scratchBytes = std::max(scratchBytes, node.work.scratchBytes);
  ggml_cgraph* graph = ggml_new_graph_custom(context_.get(), kMaxTensors, false);
  ggml_build_forward_expand(graph, last);
  engine.compute(graph, scratchBytes);
}

}  // namespace residprobe
