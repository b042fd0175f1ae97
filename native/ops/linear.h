// Matrix products, and the norms and activations that are fused into them.
#pragma once

#include "../runtime/graph.h"

namespace residprobe {

// A tensor with an operation, `finish`, still to be applied to each row. The node that reads a row
// applies it, so the result never leaves the first-level cache.
struct LazyRows {
  using Finish = std::function<void(const float* row, float* finished)>;

  LazyRows(Tensor source) : source(source), width(widthOf(source)) {}
  LazyRows(Tensor source, int width, Finish finish)
      : source(source), width(width), finish(std::move(finish)) {}

  Tensor source;
  int width;
  Finish finish;
};

LazyRows normalize(Graph& graph, Tensor x, const Norm& norm);
// When gated: the activation of each row's first half, times its second half.
LazyRows activate(Graph& graph, Tensor x, Activation kind, bool gated);
LazyRows logSoftmax(Graph& graph, Tensor x);

Tensor linear(Graph& graph, const LazyRows& x, const PackedMatrix& weights);

// Chosen outputs of some rows. Those of row r are `outputs[starts[r]]` up to `outputs[starts[r +
// 1]]`.
struct Picks {
  const int32_t* starts;    // [rows + 1]
  const int32_t* outputs;   // [pick]
  float* logProbabilities;  // [pick]
};

// Writes the log-softmax of `linear` at the picks, without storing a whole row of logits.
Tensor pickLogProbabilities(Graph& graph, const LazyRows& x, const PackedMatrix& weights,
                            Picks picks);
Tensor materialize(Graph& graph, const LazyRows& x);
// [rows, kTopK] int32: the indices of each row's largest values.
Tensor topK(Graph& graph, Tensor x);

}  // namespace residprobe
