// One transformer block: its settings and weights, and the graph that each family makes of them.
#pragma once

#include "../attention.h"
#include "../layers.h"

namespace residprobe {

class BlockGraph;
struct Block;
using Family = Tensor (*)(BlockGraph& graph, const Block& block, Tensor x);

struct Block {
  Family family;
  Heads heads;
  Activation activation;
  bool parallel;  // attention and the MLP both read the block's input
  Norm attentionNorm;
  Weights qkv;  // all queries, then keys, then values
  Weights attentionOut;
  Norm mlpNorm;
  Weights mlpIn;  // for Llama, the gate and then the values
  Weights mlpOut;
};

// Where to copy what a block computes on the way. Each is [row, ...], or null.
struct Taps {
  float* attentionOut;
  float* residualMid;
  float* mlpOut;
  float* heads;    // [row, head, head width], before the output projection
  float* pattern;  // [row, head, patternWidth]
  int patternWidth;
};

// Some tokens on their way through one block.
struct Step {
  std::span<const int32_t> slots;  // [row], parents before children
  float* stream;                   // [row, width], replaced by the block's output
  Context context;
  bool keysOnly;  // store keys and values, and leave the stream as it is
  Taps taps;
  // Heads become `heads * headScale + headShift`. Both are [row, head, head width], or null.
  const float* headScale;
  const float* headShift;
};

class BlockGraph : public Graph {
 public:
  BlockGraph(Engine& engine, const Step& step);

  // From the normalised stream to what attention writes.
  Tensor attention(const Block& block, const Rows& x);
  void run(const Block& block);

  const Taps& taps;

 private:
  const Step& step_;
  Paths paths_;
  Tensor queries_ = nullptr;
};

Tensor gpt2Block(BlockGraph& graph, const Block& block, Tensor x);
Tensor neoxBlock(BlockGraph& graph, const Block& block, Tensor x);
Tensor llamaBlock(BlockGraph& graph, const Block& block, Tensor x);

// Takes any number of rows through the block, a cache-sized chunk at a time.
void forward(Engine& engine, const Block& block, const Step& step);

}  // namespace residprobe
