// The pieces that blocks are built from.
#pragma once

#include "graph.h"

namespace residprobe {

Tensor normalize(Graph& graph, Tensor x, const Norm& norm);
Tensor linear(Graph& graph, Tensor x, const Weights& weights);
Tensor activate(Graph& graph, Tensor x, Activation kind);
// The activation of each row's first half, times its second half.
Tensor gate(Graph& graph, Tensor x, Activation kind);
// [rows, kLargest] int32: the indices of each row's largest values.
Tensor findLargest(Graph& graph, Tensor x);

}  // namespace residprobe
