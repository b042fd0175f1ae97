#include "block.h"

namespace residprobe {

Tensor llamaBlock(BlockGraph& graph, const Block& block, Tensor x) {
  Tensor attention = graph.attention(block, normalize(graph, x, block.attentionNorm));
  x = graph.output(graph.add(x, attention), graph.taps.residualMid);

  Tensor gatesAndValues = linear(graph, normalize(graph, x, block.mlpNorm), block.mlpIn);
  Tensor mlp = linear(graph, gate(graph, gatesAndValues, block.activation), block.mlpOut);
  return graph.add(x, graph.output(mlp, graph.taps.mlpOut));
}

}  // namespace residprobe
