// Attention over a prefix tree. Each token has a slot, and attends to itself and its ancestors.
#pragma once

#include <span>

#include "graph.h"

namespace residprobe {

struct Heads {
  int count;
  int keyCount;  // fewer than `count` for grouped queries
  int width;
  int rotaryWidth;

  int queryWidth() const { return count * width; }
  int qkvWidth() const { return (count + 2 * keyCount) * width; }
};

struct Context {
  std::span<const int32_t> parents;  // [slot]: an earlier slot, or -1 for a first token
  float* keysAndValues;              // [2, key head, slot, head width]
  std::span<const float> rotations;  // [position, rotaryWidth]: cosines, then sines
};

// The paths of some rows. Rows that follow one another in the tree share a run.
class Paths {
 public:
  struct Run {
    int firstRow;
    int rows;
    size_t start;  // where the last row's path begins in `slots`
    int length;
  };

  // Throws if a slot or a parent is out of range.
  Paths(std::span<const int32_t> rowSlots, std::span<const int32_t> parents, int longestRun);

  std::span<const int32_t> rowSlots;
  std::vector<int> positions;  // [row]
  std::vector<Run> runs;
  std::vector<int32_t> slots;
  int longest = 0;
};

// Rotates queries and keys by position, stores keys and values, and returns the queries.
Tensor remember(Graph& graph, Tensor qkv, const Heads& heads, const Context& context,
                const Paths& paths);

// `pattern` is [row, head, patternWidth], or null.
Tensor attend(Graph& graph, Tensor queries, const Heads& heads, const Context& context,
              const Paths& paths, float* pattern, int patternWidth);

}  // namespace residprobe
