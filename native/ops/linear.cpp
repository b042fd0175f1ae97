#include "linear.h"

#include <algorithm>
#include <cmath>

namespace residprobe {
namespace {

// A thread keeps this much of the activations in its second-level cache while weights stream by.
constexpr size_t kCachedBytes = 384 << 10;
constexpr int kItemsPerThread = 16;

// One row of the result is one tile.
Tensor packTiles(Graph& graph, const LazyRows& x, const PackedMatrix& weights) {
  const Kernels& kernels = graph.kernels;
  const int rows = rowsOf(x.source), tiles = ceilDiv(rows, kernels.tileRows);
  const size_t bytes = kernels.tileBytes(weights.precision, weights.inputs);
  const auto pack = [=, &kernels](Tensor result, int tile, std::byte* scratch) {
    const int first = tile * kernels.tileRows;
    auto* finished = reinterpret_cast<float*>(scratch);
    for (int place = 0; place < std::min(kernels.tileRows, rows - first); place++) {
      const float* row = rowOf(x.source, first + place);
      if (x.finish) x.finish(row, finished);
      kernels.packRow(x.finish ? finished : row, weights, lineAligned(result->data) + tile * bytes,
                      place);
    }
  };
  // ggml aligns tensors to 32 bytes, and tiles need 64.
  return graph.node((bytes + 64) / sizeof(float), tiles, {x.source},
                    {tiles, x.width * sizeof(float), pack});
}

}  // namespace

LazyRows normalize(Graph& graph, Tensor x, const std::optional<Norm>& norm) {
  if (!norm) return x;
  return {x, norm->width, [norm, &graph](const float* row, float* finished) {
            graph.kernels.normalize(row, *norm, finished);
          }};
}

LazyRows activate(Graph& graph, Tensor x, Activation kind, bool gated) {
  const int width = gated ? widthOf(x) / 2 : widthOf(x);
  return {x, width, [=, &graph](const float* row, float* finished) {
            graph.kernels.activate(kind, row, gated ? row + width : nullptr, width, finished);
          }};
}

LazyRows softCap(Graph& graph, Tensor x, float cap) {
  if (cap == 0) return x;
  const int width = widthOf(x);
  return {x, width, [=, &graph](const float* row, float* finished) {
            graph.kernels.softCap(row, width, cap, finished);
          }};
}

LazyRows logSoftmax(Graph& graph, Tensor x) {
  const int width = widthOf(x);
  return {x, width, [=, &graph](const float* row, float* finished) {
            graph.kernels.logSoftmax(row, width, finished);
          }};
}

// An item is a group of tiles times a run of panels, so even a few rows use every thread.
Tensor linear(Graph& graph, const LazyRows& x, const PackedMatrix& weights) {
  const Kernels& kernels = graph.kernels;
  Tensor tiles = packTiles(graph, x, weights);
  const size_t tileBytes = kernels.tileBytes(weights.precision, weights.inputs);
  const int cachedTiles = std::max(int(kCachedBytes / tileBytes), ceilDiv(48, kernels.tileRows));
  const int groupTiles = ceilDiv(rowsOf(tiles), ceilDiv(rowsOf(tiles), cachedTiles));
  const int groups = ceilDiv(rowsOf(tiles), groupTiles);
  const int panels = ceilDiv(weights.outputs, kernels.panelWidth);
  const int runPanels = ceilDiv(panels, ceilDiv(kItemsPerThread * graph.engine.threads, groups));
  const int runs = ceilDiv(panels, runPanels);

  const auto multiply = [=, &kernels](Tensor result, int item, std::byte* scratch) {
    const int tile = item / runs * groupTiles, row = tile * kernels.tileRows;
    const int rows = std::min(groupTiles * kernels.tileRows, rowsOf(result) - row);
    const int first = item % runs * runPanels;
    for (int panel = first; panel < std::min(panels, first + runPanels); panel++) {
      kernels.multiply(lineAligned(tiles->data) + tile * tileBytes, rows, weights, panel,
                       rowOf(result, row), scratch);
    }
  };
  const Work work = {groups * runs, kernels.scratchBytes(weights.inputs), multiply};
  return graph.node(weights.outputs, rowsOf(x.source), {tiles}, work);
}

Tensor pickLogProbabilities(Graph& graph, const LazyRows& x, const PackedMatrix& weights, float cap,
                            Picks picks) {
  const Kernels& kernels = graph.kernels;
  Tensor tiles = packTiles(graph, x, weights);
  const int rows = rowsOf(x.source), slices = picks.slices();
  const size_t logitBytes = sizeof(float) * rows * kSliceOutputs;
  const size_t panelBytes = kernels.panelBytes(weights.precision, weights.inputs);

  const auto sumSlice = [=, &kernels](Tensor, int index, std::byte* scratch) {
    const int first = index * kSliceOutputs;
    PackedMatrix slice = weights;
    slice.outputs = std::min(kSliceOutputs, weights.outputs - first);
    slice.panels += first / kernels.panelWidth * panelBytes;
    auto* logits = reinterpret_cast<float*>(scratch);
    for (int panel = 0; panel < ceilDiv(slice.outputs, kernels.panelWidth); panel++) {
      kernels.multiply(lineAligned(tiles->data), rows, slice, panel, logits, scratch + logitBytes);
    }
    if (cap > 0) kernels.softCap(logits, rows * slice.outputs, cap, logits);
    const int start = picks.firstOutput + first;
    for (int row = 0; row < rows; row++, logits += slice.outputs) {
      for (int pick = picks.starts[row]; pick < picks.starts[row + 1]; pick++) {
        const int at = picks.outputs[pick] - start;
        if (at >= 0 && at < slice.outputs) picks.logProbabilities[pick] = logits[at];
      }
      picks.sums[row * slices + start / kSliceOutputs] = kernels.expSum(logits, slice.outputs);
    }
  };
  const Work work = {ceilDiv(weights.outputs, kSliceOutputs),
                     logitBytes + kernels.scratchBytes(weights.inputs), sumSlice};
  Tensor summed = graph.node(1, rows, {tiles}, work);
  if (picks.firstOutput + weights.outputs < picks.allOutputs) return summed;

  return graph.eachRow({summed}, 1, [=](Tensor, int row) {
    const ExpSum* parts = picks.sums + row * slices;
    double max = parts[0].max, sum = 0;
    for (int i = 1; i < slices; i++) max = std::max<double>(max, parts[i].max);
    for (int i = 0; i < slices; i++) sum += parts[i].sum * std::exp(parts[i].max - max);
    for (int pick = picks.starts[row]; pick < picks.starts[row + 1]; pick++) {
      picks.logProbabilities[pick] = float(picks.logProbabilities[pick] - max - std::log(sum));
    }
  });
}

Tensor materialize(Graph& graph, const LazyRows& x) {
  if (!x.finish) return x.source;
  return graph.eachRow({x.source}, x.width, [x](Tensor result, int row) {
    x.finish(rowOf(x.source, row), rowOf(result, row));
  });
}

Tensor topK(Graph& graph, Tensor x, float* values) {
  return graph.eachRow({x}, kTopK, [x, values, &graph](Tensor result, int row) {
    int32_t* indices = static_cast<int32_t*>(result->data) + row * kTopK;
    graph.kernels.topK(rowOf(x, row), widthOf(x), indices);
    for (int place = 0; values && place < kTopK; place++) {
      values[row * kTopK + place] = indices[place] < 0 ? -INFINITY : rowOf(x, row)[indices[place]];
    }
  });
}

}  // namespace residprobe
