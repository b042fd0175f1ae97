// Attention over a prefix tree. Each token has a slot, and attends to itself and its ancestors.
#pragma once

#include <optional>
#include <span>

#include "../runtime/graph.h"

namespace residprobe {

struct Heads {
  int count;
  int kvCount;  // fewer than `count` for grouped queries
  int width;
  int rotaryWidth;
  float scale;    // multiplies each dot product of a query and a key
  float softCap;  // then bounds it, unless this is 0
  int window;     // a token attends to this many tokens, counting itself

  int queryWidth() const { return count * width; }
  int keyWidth() const { return kvCount * width; }
  int qkvWidth() const { return queryWidth() + 2 * keyWidth(); }
};

// Each is as wide as one head, and applies to every head, or is as wide as all heads together.
struct QueryKeyNorms {
  Norm queries;
  Norm keys;
};

struct KvCache {
  std::span<const int32_t> parents;  // [slot]: an earlier slot, or -1 for a first token
  float* keysAndValues;              // [2, kv head, slot, head width]
  std::span<const float> rotations;  // [position, rotaryWidth]: cosines, then sines
};

// The slots that each row attends to, from the first token on. A run is a chain of rows, each the
// child of the one before, so its last row's path holds the paths of them all.
class Paths {
 public:
  struct Run {
    int firstRow;
    int rows;
    size_t start;  // where the last row's path begins in `slots`
    int length;
  };

  // Throws if a slot or a parent is out of range.
  Paths(std::span<const int32_t> rowSlots, std::span<const int32_t> parents, int maxRunRows);

  std::span<const int32_t> rowSlots;
  std::vector<int> positions;  // [row]
  std::vector<Run> runs;
  std::vector<int32_t> slots;
  int longest = 0;
};

// Without norms, this is `qkv` itself.
Tensor normalizeQueriesAndKeys(Graph& graph, Tensor qkv, const Heads& heads,
                               const std::optional<QueryKeyNorms>& norms);

// Rotates queries and keys by position, stores keys and values, and returns the queries.
Tensor ropeAndStoreKv(Graph& graph, Tensor qkv, const Heads& heads, const KvCache& cache,
                      const Paths& paths);

// `pattern` is [row, head, patternWidth] and starts as zeros, or is null.
Tensor attend(Graph& graph, Tensor queries, const Heads& heads, const KvCache& cache,
              const Paths& paths, float* pattern, int patternWidth);

}  // namespace residprobe
