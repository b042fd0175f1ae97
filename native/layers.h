// The pieces that blocks are built from.
#pragma once

#include "graph.h"

namespace residprobe {

// A tensor's rows, perhaps with work still to do on each. The node that reads a row does that work,
// so the row never leaves the first-level cache.
struct Rows {
  using Finish = std::function<void(const float* row, float* finished)>;

  Rows(Tensor source) : source(source), width(widthOf(source)) {}
  Rows(Tensor source, int width, Finish finish)
      : source(source), width(width), finish(std::move(finish)) {}

  Tensor source;
  int width;
  Finish finish;
};

Rows normalize(Graph& graph, Tensor x, const Norm& norm);
Rows activate(Graph& graph, Tensor x, Activation kind);
// The activation of each row's first half, times its second half.
Rows gate(Graph& graph, Tensor x, Activation kind);
Rows logSoftmax(Graph& graph, Tensor x);

Tensor linear(Graph& graph, const Rows& x, const Weights& weights);

// Chosen outputs of some rows. Those of row r are `outputs[starts[r]]` up to `outputs[starts[r +
// 1]]`.
struct Picks {
  const int32_t* starts;    // [rows + 1]
  const int32_t* outputs;   // [pick]
  float* logProbabilities;  // [pick]
};

// Writes the log-softmax of `linear` at the picks, without storing a whole row of logits.
Tensor pickLogProbabilities(Graph& graph, const Rows& x, const Weights& weights, Picks picks);
Tensor finished(Graph& graph, const Rows& x);
// [rows, kLargest] int32: the indices of each row's largest values.
Tensor findLargest(Graph& graph, Tensor x);

}  // namespace residprobe
