#include "block.h"

namespace residprobe {

Tensor gpt2Block(BlockGraph& graph, const Block& block, Tensor x) {
  Tensor attention = graph.attention(block, normalize(graph, x, block.attentionNorm));
  x = graph.output(graph.add(x, attention), graph.taps.residualMid);

  Tensor hidden = linear(graph, normalize(graph, x, block.mlpNorm), block.mlpIn);
  Tensor mlp = linear(graph, activate(graph, hidden, block.activation), block.mlpOut);
  return graph.add(x, graph.output(mlp, graph.taps.mlpOut));
}

}  // namespace residprobe
