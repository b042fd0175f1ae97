#include "matrix.h"

#include <algorithm>

namespace residprobe {
namespace {

// Rows projected at once: fewer when all their outputs are stored.
constexpr int kProjectedRows = 60, kPickedRows = 240;
constexpr int kThinRows = 16;
// Below this many multiplies, waking other threads costs more than it saves.
constexpr double kWorthSharing = 1 << 20;

void runOneNode(Engine& engine, Work work) {
  Graph graph(engine);
  graph.compute(graph.node(1, 1, {}, std::move(work)));
}

Matrix submatrix(const Matrix& matrix, int row, int rows, int column, int columns) {
  return {matrix.values + row * matrix.rowStride + column * matrix.columnStride,
          std::min(rows, matrix.rows - row), std::min(columns, matrix.columns - column),
          matrix.rowStride, matrix.columnStride};
}

Matrix transposed(const Matrix& matrix) {
  return {matrix.values, matrix.columns, matrix.rows, matrix.columnStride, matrix.rowStride};
}

}  // namespace

size_t packedBytes(const Kernels& kernels, Precision precision, int inputs, int outputs) {
  return ceilDiv(outputs, kernels.panelWidth) * kernels.panelBytes(precision, inputs) + 64;
}

void pack(Engine& engine, const PackRequest& request) {
  const Kernels& kernels = engine.kernels;
  const auto packPanel = [&](Tensor, int panel, std::byte* scratch) {
    kernels.packPanel(request.stored, panel, request.weights, scratch);
  };
  const int filled = request.stored.firstOutput % kernels.panelWidth;
  runOneNode(engine, {ceilDiv(filled + request.stored.outputs, kernels.panelWidth),
                      kernels.scratchBytes(request.weights.inputs), packPanel});
}

void project(Engine& engine, const ProjectRequest& request) {
  const int chunkRows = request.picks ? kPickedRows : kProjectedRows;
  for (size_t first = 0; first < size_t(request.rows); first += chunkRows) {
    Graph graph(engine);
    const int rows = std::min(chunkRows, request.rows - int(first));
    Tensor x = graph.input(request.input + first * request.width, request.width, rows);
    x = materialize(graph, normalize(graph, x, request.norm));
    if (request.picks) {
      Picks picks = *request.picks;
      picks.starts += first;
      picks.sums += first * picks.slices();
      graph.compute(pickLogProbabilities(graph, x, *request.weights, request.softCap, picks));
      continue;
    }
    if (request.weights) x = linear(graph, x, *request.weights);
    x = materialize(graph, softCap(graph, x, request.softCap));
    if (request.activation) x = materialize(graph, activate(graph, x, *request.activation, false));
    if (request.logSoftmax) x = materialize(graph, logSoftmax(graph, x));
    if (request.output) graph.output(x, request.output + first * widthOf(x));
    float* values = request.largestValues ? request.largestValues + first * kTopK : nullptr;
    if (request.largest) x = graph.output(topK(graph, x, values), request.largest + first * kTopK);
    graph.compute(x);
  }
}

void addProduct(Engine& engine, const Matrix& sum, const Matrix& left, const Matrix& right,
                double factor) {
  if (sum.rows == 0 || sum.columns == 0 || left.columns == 0) return;
  // With few rows and many columns, the transposed product reads `right` without packing it.
  if (sum.rows <= kThinRows && sum.columns > kThinRows && right.rowStride == 1) {
    return addProduct(engine, transposed(sum), transposed(right), transposed(left), factor);
  }
  const bool isShared = double(sum.rows) * sum.columns * left.columns > kWorthSharing;
  const int across = ceilDiv(sum.columns, kDenseBlock);
  const int minDown = isShared ? ceilDiv(2 * engine.threads, across) : 1;
  const int tiles = ceilDiv(sum.rows, 12);
  const int blockRows = 12 * ceilDiv(tiles, std::max(minDown, ceilDiv(sum.rows, kDenseBlock)));
  const auto addBlock = [&](Tensor, int item, std::byte* scratch) {
    const int row = item / across * blockRows, column = item % across * kDenseBlock;
    engine.kernels.addProduct(submatrix(sum, row, blockRows, column, kDenseBlock),
                              submatrix(left, row, blockRows, 0, left.columns),
                              submatrix(right, 0, right.rows, column, kDenseBlock), factor,
                              scratch);
  };
  runOneNode(engine, {ceilDiv(sum.rows, blockRows) * across, kDenseScratch, addBlock});
}

}  // namespace residprobe
