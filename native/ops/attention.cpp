#include "attention.h"

#include <algorithm>
#include <stdexcept>

namespace residprobe {
namespace {

// Neighbouring runs often read the same keys, so one thread takes a few for each head.
constexpr int kRunsPerItem = 4;

// Key heads come first, then value heads.
float* cachedHead(const KvCache& cache, const Heads& heads, int head) {
  return cache.keysAndValues + head * cache.parents.size() * heads.width;
}

// Feature i turns with feature i + rotaryWidth / 2, as in GPT-NeoX.
void copyRotated(const float* from, const float* rotation, const Heads& heads, float* to) {
  const int half = heads.rotaryWidth / 2;
  for (int i = 0; i < half; i++)
    to[i] = from[i] * rotation[i] - from[half + i] * rotation[half + i];
  for (int i = 0; i < half; i++) {
    to[half + i] = from[half + i] * rotation[i] + from[i] * rotation[half + i];
  }
  std::copy(from + 2 * half, from + heads.width, to + 2 * half);
}

}  // namespace

Paths::Paths(std::span<const int32_t> rowSlots, std::span<const int32_t> parents, int maxRunRows)
    : rowSlots(rowSlots) {
  for (int row = 0; row < int(rowSlots.size()); row++) {
    if (size_t(rowSlots[row]) >= parents.size()) throw std::range_error("A slot is out of range.");
    const bool follows = row > 0 && parents[rowSlots[row]] == rowSlots[row - 1];
    if (!follows || runs.back().rows == maxRunRows) runs.push_back({row, 0, 0, 0});
    runs.back().rows++;
  }
  for (Run& run : runs) {
    run.start = slots.size();
    for (int32_t slot = rowSlots[run.firstRow + run.rows - 1]; slot != -1; slot = parents[slot]) {
      if (parents[slot] < -1 || parents[slot] >= slot) {
        throw std::range_error("A parent must come before its child.");
      }
      slots.push_back(slot);
    }
    std::reverse(slots.begin() + run.start, slots.end());
    run.length = int(slots.size() - run.start);
    longest = std::max(longest, run.length);
    for (int row = 0; row < run.rows; row++) positions.push_back(run.length - run.rows + row);
  }
}

Tensor normalizeQueriesAndKeys(Graph& graph, Tensor qkv, const Heads& heads,
                               const std::optional<QueryKeyNorms>& norms) {
  if (!norms) return qkv;
  return graph.eachRow({qkv}, heads.qkvWidth(), [&, qkv](Tensor result, int row) {
    const float* from = rowOf(qkv, row);
    float* to = rowOf(result, row);
    const int firstKey = heads.queryWidth(), firstValue = firstKey + heads.keyWidth();
    for (int at = 0; at < firstValue;) {
      const Norm& norm = at < firstKey ? norms->queries : norms->keys;
      graph.kernels.normalize(from + at, norm, to + at);
      at += norm.width;
    }
    std::copy_n(from + firstValue, heads.keyWidth(), to + firstValue);
  });
}

Tensor ropeAndStoreKv(Graph& graph, Tensor qkv, const Heads& heads, const KvCache& cache,
                      const Paths& paths) {
  if (size_t(paths.longest) * heads.rotaryWidth > cache.rotations.size()) {
    throw std::range_error("A position has no rotation.");
  }
  return graph.eachRow({qkv}, heads.queryWidth(), [&, qkv](Tensor queries, int row) {
    const float* rotation =
        cache.rotations.data() + size_t(paths.positions[row]) * heads.rotaryWidth;
    const size_t slot = size_t(paths.rowSlots[row]) * heads.width;
    const float* from = rowOf(qkv, row);
    for (int head = 0; head < heads.count; head++, from += heads.width) {
      copyRotated(from, rotation, heads, rowOf(queries, row) + head * heads.width);
    }
    for (int head = 0; head < heads.kvCount; head++, from += heads.width) {
      copyRotated(from, rotation, heads, cachedHead(cache, heads, head) + slot);
    }
    for (int head = heads.kvCount; head < 2 * heads.kvCount; head++, from += heads.width) {
      std::copy_n(from, heads.width, cachedHead(cache, heads, head) + slot);
    }
  });
}

Tensor attend(Graph& graph, Tensor queries, const Heads& heads, const KvCache& cache,
              const Paths& paths, float* pattern, int patternWidth) {
  if (pattern && paths.longest > patternWidth) throw std::range_error("The pattern is too short.");
  const auto attendOne = [=, &graph, &heads, &cache, &paths](Tensor result, const Paths::Run& run,
                                                             int head, std::byte* scratch) {
    const int kvHead = head / (heads.count / heads.kvCount);
    const size_t patternStride = size_t(heads.count) * patternWidth;
    const size_t patternStart = run.firstRow * patternStride + size_t(head) * patternWidth;
    // The keys before the first query's window are in no query's window.
    const int skipped = std::max(0, paths.positions[run.firstRow] + 1 - heads.window);
    const HeadArgs args = {
        .path = paths.slots.data() + run.start + skipped,
        .pathLength = run.length - skipped,
        .queryCount = run.rows,
        .headWidth = heads.width,
        .scale = heads.scale,
        .softCap = heads.softCap,
        .window = heads.window,
        .queries = rowOf(queries, run.firstRow) + head * heads.width,
        .queryStride = size_t(widthOf(queries)),
        .keys = cachedHead(cache, heads, kvHead),
        .values = cachedHead(cache, heads, heads.kvCount + kvHead),
        .output = rowOf(result, run.firstRow) + head * heads.width,
        .outputStride = size_t(widthOf(result)),
        .pattern = pattern ? pattern + patternStart + skipped : nullptr,
        .patternStride = patternStride,
    };
    graph.kernels.attend(args, scratch);
  };
  const int runs = int(paths.runs.size());
  const auto attendSome = [=, &heads, &paths](Tensor result, int item, std::byte* scratch) {
    const int first = item / heads.count * kRunsPerItem;
    for (int run = first; run < std::min(runs, first + kRunsPerItem); run++) {
      attendOne(result, paths.runs[run], item % heads.count, scratch);
    }
  };
  const size_t scratch = sizeof(float) * graph.kernels.lanes * (heads.width + paths.longest + 8);
  return graph.node(widthOf(queries), rowsOf(queries), {queries},
                    {heads.count * ceilDiv(runs, kRunsPerItem), scratch, attendSome});
}

}  // namespace residprobe
