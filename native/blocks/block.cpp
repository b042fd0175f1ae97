#include "block.h"

#include <algorithm>

namespace residprobe {
namespace {

void runBlock(Engine& engine, const Block& block, const Step& step) {
  Graph graph(engine);
  const Paths paths(step.slots, step.cache.parents, engine.kernels.lanes);
  const Taps& taps = step.taps;
  Tensor x = graph.input(step.stream, block.qkv.inputs, int(step.slots.size()));

  // mid = x + norm(attention(norm(x))). A norm that the block lacks does nothing.
  Tensor qkv = linear(graph, normalize(graph, x, block.attentionNorm), block.qkv);
  qkv = normalizeQueriesAndKeys(graph, qkv, block.heads, block.queryKeyNorms);
  Tensor queries = ropeAndStoreKv(graph, qkv, block.heads, step.cache, paths);
  if (step.kvOnly) return graph.compute(queries);
  Tensor heads =
      attend(graph, queries, block.heads, step.cache, paths, taps.pattern, taps.patternWidth);
  if (step.headScale) heads = graph.rescale(heads, step.headScale, step.headShift);
  Tensor projected = linear(graph, graph.output(heads, taps.heads), block.attentionOut);
  graph.output(projected, taps.projected);
  Tensor attention = materialize(graph, normalize(graph, projected, block.attentionOutNorm));
  Tensor mid = graph.add(x, graph.output(attention, taps.attentionOut));
  graph.output(mid, taps.residualMid);

  // x = mid + norm(mlp(norm(mid)))
  LazyRows normalized = normalize(graph, block.parallel ? x : mid, block.mlpNorm);
  Tensor hidden = linear(graph, normalized, block.mlpIn);
  Tensor mlp = linear(graph, activate(graph, hidden, block.activation, block.gated), block.mlpOut);
  mlp = materialize(graph, normalize(graph, mlp, block.mlpOutNorm));
  graph.compute(graph.output(graph.add(mid, graph.output(mlp, taps.mlpOut)), step.stream));
}

template <class Value>
Value* skipRows(Value* values, size_t rows, size_t width) {
  return values ? values + rows * width : nullptr;
}

Step chunkOf(Step step, const Block& block, int first, int rows) {
  const int width = block.qkv.inputs, headsWidth = block.heads.queryWidth();
  Taps& taps = step.taps;
  step.slots = step.slots.subspan(first, rows);
  for (float** values :
       {&step.stream, &taps.projected, &taps.attentionOut, &taps.residualMid, &taps.mlpOut}) {
    *values = skipRows(*values, first, width);
  }
  taps.heads = skipRows(taps.heads, first, headsWidth);
  taps.pattern = skipRows(taps.pattern, first, size_t(block.heads.count) * taps.patternWidth);
  step.headScale = skipRows(step.headScale, first, headsWidth);
  step.headShift = skipRows(step.headShift, first, headsWidth);
  return step;
}

}  // namespace

void forward(Engine& engine, const Block& block, const Step& step) {
  const int rows = int(step.slots.size()), tileRows = engine.kernels.tileRows;
  if (rows == 0) return;
  // Chunks are whole tiles, and of equal size: a short last one would read all the weights for a
  // few rows.
  const int chunkRows = tileRows * ceilDiv(ceilDiv(rows, tileRows), ceilDiv(rows, kChunkRows));
  for (int first = 0; first < rows; first += chunkRows) {
    runBlock(engine, block, chunkOf(step, block, first, std::min(chunkRows, rows - first)));
  }
}

}  // namespace residprobe
