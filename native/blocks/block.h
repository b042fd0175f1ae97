// One transformer block. Every family's blocks are this one graph, with different settings.
#pragma once

#include "../ops/attention.h"
#include "../ops/linear.h"

namespace residprobe {

// The most rows that go through a block at once, so that their activations stay in the cache.
constexpr int kChunkRows = 240;

struct Block {
  Heads heads;
  Activation activation;
  bool gated;     // `mlpIn` gives the gates and then the values that they multiply
  bool parallel;  // attention and the MLP both read the block's input
  // In the order of use. A family has norms before its branches, after them, or both.
  std::optional<Norm> attentionNorm;
  PackedMatrix qkv;  // all queries, then keys, then values
  std::optional<QueryKeyNorms> queryKeyNorms;
  PackedMatrix attentionOut;
  std::optional<Norm> attentionOutNorm;
  std::optional<Norm> mlpNorm;
  PackedMatrix mlpIn;
  PackedMatrix mlpOut;
  std::optional<Norm> mlpOutNorm;
};

// Where to copy what a block computes on the way. Each is [row, ...], or null.
struct Taps {
  float* projected;  // the input of `attentionOutNorm`, in a block that has one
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
  KvCache cache;
  bool kvOnly;  // store keys and values, and leave the stream as it is
  Taps taps;
  // Heads become `heads * headScale + headShift`. Both are [row, head, head width], or null.
  const float* headScale;
  const float* headShift;
};

// Takes any number of rows through the block, a chunk at a time.
void forward(Engine& engine, const Block& block, const Step& step);

}  // namespace residprobe
