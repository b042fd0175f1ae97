#include "block.h"

namespace residprobe {

Tensor neoxBlock(BlockGraph& graph, const Block& block, Tensor x) {
  Tensor attention = graph.attention(block, normalize(graph, x, block.attentionNorm));
  Tensor mid = graph.output(graph.add(x, attention), graph.taps.residualMid);

  Rows read = normalize(graph, block.parallel ? x : mid, block.mlpNorm);
  Rows hidden = activate(graph, linear(graph, read, block.mlpIn), block.activation);
  return graph.add(mid, graph.output(linear(graph, hidden, block.mlpOut), graph.taps.mlpOut));
}

}  // namespace residprobe
