#include "attention.h"

#include <algorithm>
#include <stdexcept>

namespace residprobe {
namespace {

// Neighbouring runs often read the same keys, so one thread takes a few for each head.
constexpr int kRunsPerItem = 4;

// Key heads come first, then value heads.
float* storedHead(const Context& context, const Heads& heads, int head) {
  return context.keysAndValues + head * context.parents.size() * heads.width;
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

Paths::Paths(std::span<const int32_t> rowSlots, std::span<const int32_t> parents, int longestRun)
    : rowSlots(rowSlots) {
  for (int row = 0; row < int(rowSlots.size()); row++) {
    if (size_t(rowSlots[row]) >= parents.size()) throw std::range_error("A slot is out of range.");
    const bool follows = row > 0 && parents[rowSlots[row]] == rowSlots[row - 1];
    if (!follows || runs.back().rows == longestRun) runs.push_back({row, 0, 0, 0});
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

Tensor remember(Graph& graph, Tensor qkv, const Heads& heads, const Context& context,
                const Paths& paths) {
  if (size_t(paths.longest) * heads.rotaryWidth > context.rotations.size()) {
    throw std::range_error("A position has no rotation.");
  }
  return graph.eachRow({qkv}, heads.queryWidth(), [&, qkv](Tensor queries, int row) {
    const float* rotation =
        context.rotations.data() + size_t(paths.positions[row]) * heads.rotaryWidth;
    const size_t slot = size_t(paths.rowSlots[row]) * heads.width;
    const float* from = rowOf(qkv, row);
    for (int head = 0; head < heads.count; head++, from += heads.width) {
      copyRotated(from, rotation, heads, rowOf(queries, row) + head * heads.width);
    }
    for (int head = 0; head < heads.keyCount; head++, from += heads.width) {
      copyRotated(from, rotation, heads, storedHead(context, heads, head) + slot);
    }
    for (int head = heads.keyCount; head < 2 * heads.keyCount; head++, from += heads.width) {
      std::copy_n(from, heads.width, storedHead(context, heads, head) + slot);
    }
  });
}

Tensor attend(Graph& graph, Tensor queries, const Heads& heads, const Context& context,
              const Paths& paths, float* pattern, int patternWidth) {
  if (pattern && paths.longest > patternWidth) throw std::range_error("The pattern is too short.");
  const auto attendOne = [=, &graph, &heads, &context, &paths](Tensor result, const Paths::Run& run,
                                                               int head, std::byte* scratch) {
    const int keyHead = head / (heads.count / heads.keyCount);
    const size_t patternStride = size_t(heads.count) * patternWidth;
    const size_t patternStart = run.firstRow * patternStride + size_t(head) * patternWidth;
    const HeadJob job = {
        .path = paths.slots.data() + run.start,
        .pathLength = run.length,
        .queryCount = run.rows,
        .headWidth = heads.width,
        .queries = rowOf(queries, run.firstRow) + head * heads.width,
        .queryStride = size_t(widthOf(queries)),
        .keys = storedHead(context, heads, keyHead),
        .values = storedHead(context, heads, heads.keyCount + keyHead),
        .output = rowOf(result, run.firstRow) + head * heads.width,
        .outputStride = size_t(widthOf(result)),
        .pattern = pattern ? pattern + patternStart : nullptr,
        .patternStride = patternStride,
    };
    graph.kernels.attend(job, scratch);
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
                    {heads.count * piecesOf(runs, kRunsPerItem), scratch, attendSome});
}

}  // namespace residprobe
