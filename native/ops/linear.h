// Matrix products, and the norms and activations that are fused into them.
#pragma once

#include <optional>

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

// Without a norm, this is `x` itself.
LazyRows normalize(Graph& graph, Tensor x, const std::optional<Norm>& norm);
// When gated: the activation of each row's first half, times its second half.
LazyRows activate(Graph& graph, Tensor x, Activation kind, bool gated);
// cap * tanh(x / cap), or `x` itself if `cap` is 0.
LazyRows softCap(Graph& graph, Tensor x, float cap);
LazyRows logSoftmax(Graph& graph, Tensor x);

Tensor linear(Graph& graph, const LazyRows& x, const PackedMatrix& weights);

// Logits are summed in slices of this many outputs. It is fixed, so that every CPU sums alike.
constexpr int kSliceOutputs = 256;

// Chosen outputs of some rows. Those of row r are `outputs[starts[r]]` up to `outputs[starts[r +
// 1]]`. The matrix may come in parts, in order. Each but the last is a whole number of slices.
struct Picks {
  const int32_t* starts;    // [rows + 1]
  const int32_t* outputs;   // [pick]
  float* logProbabilities;  // [pick], complete after the last part
  ExpSum* sums;             // [row, slice of the whole matrix], kept from part to part
  int firstOutput;          // of this part
  int allOutputs;

  int slices() const { return ceilDiv(allOutputs, kSliceOutputs); }
};

// Writes the log-softmax of `softCap` of `linear` at the picks, without storing a row of logits.
Tensor pickLogProbabilities(Graph& graph, const LazyRows& x, const PackedMatrix& weights, float cap,
                            Picks picks);
Tensor materialize(Graph& graph, const LazyRows& x);
// [rows, kTopK] int32: the indices of each row's largest values, which go to `values` unless null.
Tensor topK(Graph& graph, Tensor x, float* values);

}  // namespace residprobe
