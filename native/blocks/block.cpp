#include "block.h"

#include <algorithm>

namespace residprobe {
namespace {

constexpr int kChunkRows = 240;

template <class Value>
Value* skipRows(Value* values, size_t rows, size_t width) {
  return values ? values + rows * width : nullptr;
}

Step chunkOf(Step step, const Block& block, int first, int rows) {
  const int width = block.qkv.inputs, headsWidth = block.heads.queryWidth();
  Taps& taps = step.taps;
  step.slots = step.slots.subspan(first, rows);
  for (float** values : {&step.stream, &taps.attentionOut, &taps.residualMid, &taps.mlpOut}) {
    *values = skipRows(*values, first, width);
  }
  taps.heads = skipRows(taps.heads, first, headsWidth);
  taps.pattern = skipRows(taps.pattern, first, size_t(block.heads.count) * taps.patternWidth);
  step.headScale = skipRows(step.headScale, first, headsWidth);
  step.headShift = skipRows(step.headShift, first, headsWidth);
  return step;
}

}  // namespace

BlockGraph::BlockGraph(Engine& engine, const Step& step)
    : Graph(engine),
      taps(step.taps),
      step_(step),
      paths_(step.slots, step.context.parents, engine.kernels.lanes) {}

Tensor BlockGraph::attention(const Block& block, const Rows& x) {
  queries_ = remember(*this, linear(*this, x, block.qkv), block.heads, step_.context, paths_);
  Tensor heads =
      attend(*this, queries_, block.heads, step_.context, paths_, taps.pattern, taps.patternWidth);
  if (step_.headScale) {
    Tensor scale = input(step_.headScale, widthOf(heads), rowsOf(heads));
    Tensor shift = input(step_.headShift, widthOf(heads), rowsOf(heads));
    heads = rescale(heads, scale, shift);
  }
  return output(linear(*this, output(heads, taps.heads), block.attentionOut), taps.attentionOut);
}

void BlockGraph::run(const Block& block) {
  Tensor x = input(step_.stream, block.qkv.inputs, int(step_.slots.size()));
  Tensor result = output(block.family(*this, block, x), step_.stream);
  compute(step_.keysOnly ? queries_ : result);
}

void forward(Engine& engine, const Block& block, const Step& step) {
  const int rows = int(step.slots.size()), tileRows = engine.kernels.tileRows;
  if (rows == 0) return;
  // Even chunks of whole tiles: a short last one would read all the weights for a few rows.
  const int chunkRows = tileRows * piecesOf(piecesOf(rows, tileRows), piecesOf(rows, kChunkRows));
  for (int first = 0; first < rows; first += chunkRows) {
    const Step chunk = chunkOf(step, block, first, std::min(chunkRows, rows - first));
    BlockGraph(engine, chunk).run(block);
  }
}

}  // namespace residprobe
