#include "jobs.h"

#include <algorithm>

namespace residprobe {
namespace {

// Rows projected at once: fewer when all their outputs are stored.
constexpr int kProjectedRows = 60, kPickedRows = 240;
constexpr int kThinRows = 16;
// Below this many multiplies, waking other threads costs more than it saves.
constexpr double kWorthSharing = 1 << 20;

void runAlone(Engine& engine, Work work) {
  Graph graph(engine);
  graph.compute(graph.node(1, 1, {}, std::move(work)));
}

Dense window(const Dense& matrix, int row, int rows, int column, int columns) {
  return {matrix.values + row * matrix.rowStride + column * matrix.columnStride,
          std::min(rows, matrix.rows - row), std::min(columns, matrix.columns - column),
          matrix.rowStride, matrix.columnStride};
}

Dense transposed(const Dense& matrix) {
  return {matrix.values, matrix.columns, matrix.rows, matrix.columnStride, matrix.rowStride};
}

}  // namespace

size_t packedBytes(const Kernels& kernels, Precision precision, int inputs, int outputs) {
  return piecesOf(outputs, kernels.panelWidth) * kernels.panelBytes(precision, inputs) + 64;
}

void pack(Engine& engine, const Packing& packing) {
  const Kernels& kernels = engine.kernels;
  const auto packPanel = [&](Tensor, int panel, std::byte* scratch) {
    kernels.packPanel(packing.stored, panel, packing.weights, scratch);
  };
  runAlone(engine, {piecesOf(packing.stored.outputs, kernels.panelWidth),
                    kernels.scratchBytes(packing.weights.inputs), packPanel});
}

void project(Engine& engine, const Projection& job) {
  const int chunkRows = job.picks ? kPickedRows : kProjectedRows;
  for (size_t first = 0; first < size_t(job.rows); first += chunkRows) {
    Graph graph(engine);
    const int rows = std::min(chunkRows, job.rows - int(first));
    Tensor x = graph.input(job.input + first * job.width, job.width, rows);
    if (job.norm) x = finished(graph, normalize(graph, x, *job.norm));
    if (job.picks) {
      Picks picks = *job.picks;
      picks.starts += first;
      graph.compute(pickLogProbabilities(graph, x, *job.weights, picks));
      continue;
    }
    if (job.weights) x = linear(graph, x, *job.weights);
    if (job.activation) x = finished(graph, activate(graph, x, *job.activation));
    if (job.logSoftmax) x = finished(graph, logSoftmax(graph, x));
    if (job.output) graph.output(x, job.output + first * widthOf(x));
    if (job.largest) x = graph.output(findLargest(graph, x), job.largest + first * kLargest);
    graph.compute(x);
  }
}

void addProduct(Engine& engine, const Dense& sum, const Dense& left, const Dense& right,
                double factor) {
  if (sum.rows == 0 || sum.columns == 0 || left.columns == 0) return;
  // A few rows times many dot products: turned over, the large side streams by in place.
  if (sum.rows <= kThinRows && sum.columns > kThinRows && right.rowStride == 1) {
    return addProduct(engine, transposed(sum), transposed(right), transposed(left), factor);
  }
  const bool isShared = double(sum.rows) * sum.columns * left.columns > kWorthSharing;
  const int across = piecesOf(sum.columns, kDenseBlock);
  const int fewestDown = isShared ? piecesOf(2 * engine.threads, across) : 1;
  const int tiles = piecesOf(sum.rows, 12);
  const int blockRows = 12 * piecesOf(tiles, std::max(fewestDown, piecesOf(sum.rows, kDenseBlock)));
  const auto addBlock = [&](Tensor, int item, std::byte* scratch) {
    const int row = item / across * blockRows, column = item % across * kDenseBlock;
    engine.kernels.addProduct(window(sum, row, blockRows, column, kDenseBlock),
                              window(left, row, blockRows, 0, left.columns),
                              window(right, 0, right.rows, column, kDenseBlock), factor, scratch);
  };
  runAlone(engine, {piecesOf(sum.rows, blockRows) * across, kDenseScratch, addBlock});
}

}  // namespace residprobe
