// Causal attention for one head. Each lane is one query, so a query's terms are summed in the order
// of its own path, whichever queries share the vector.
#pragma once

#include "rows.h"

namespace residprobe {
namespace {

constexpr int kUnroll = 8;

inline void prefetchHead(const HeadArgs& args, const float* stored, int key) {
  if (key >= args.pathLength) return;
  const float* head = stored + size_t(args.path[key]) * args.headWidth;
  for (int d = 0; d < args.headWidth; d += 16) prefetch(reinterpret_cast<uintptr_t>(head + d));
}

// queries [headWidth][lane] -> scores [key][lane], for kUnroll keys.
inline void scoreKeys(const HeadArgs& args, int first, const float* queries, float* scores) {
  const float* keys[kUnroll];
  Floats sums[kUnroll];
  UNROLLED for (int i = 0; i < kUnroll; i++) {
    keys[i] = args.keys + size_t(args.path[min(first + i, args.pathLength - 1)]) * args.headWidth;
    sums[i] = splat(0.f);
  }
  // In generation there is one query, so keys and values are read once, from main memory.
  for (int i = 0; args.queryCount == 1 && i < kUnroll; i++) {
    prefetchHead(args, args.keys, first + kUnroll + i);
    prefetchHead(args, args.values, first + i);
  }
  for (int d = 0; d < args.headWidth; d++) {
    const Floats query = load(queries + d * kLanes);
    UNROLLED for (int i = 0; i < kUnroll; i++) sums[i] =
        timesPlus(query, splat(keys[i][d]), sums[i]);
  }
  const Floats scale = splat(args.scale);
  UNROLLED for (int i = 0; i < kUnroll; i++) {
    store(scores + (first + i) * kLanes, times(sums[i], scale));
  }
}

// Turns scores into weights, and returns one over their sum.
inline Floats exponentiate(float* scores, int count) {
  Floats largest = load(scores), sum = splat(0.f);
  for (int key = 1; key < count; key++) largest = larger(largest, load(scores + key * kLanes));
  for (int key = 0; key < count; key++) {
    const Floats weight = exponential(subtract(load(scores + key * kLanes), largest));
    store(scores + key * kLanes, weight);
    sum = add(sum, weight);
  }
  return divide(splat(1.f), sum);
}

// weights [key][lane] -> mixed [headWidth][lane], for `Count` features from `first`.
template <int Count>
void mixValues(const HeadArgs& args, int first, const float* weights, Floats scale, float* mixed) {
  Floats sums[Count];
  UNROLLED for (int i = 0; i < Count; i++) sums[i] = splat(0.f);
  for (int key = 0; key < args.pathLength; key++) {
    const float* value = args.values + size_t(args.path[key]) * args.headWidth + first;
    const Floats weight = load(weights + key * kLanes);
    UNROLLED for (int i = 0; i < Count; i++) sums[i] = timesPlus(weight, splat(value[i]), sums[i]);
  }
  UNROLLED for (int i = 0; i < Count; i++)
      store(mixed + (first + i) * kLanes, times(sums[i], scale));
}

// As `mixValues`, for a single query: each lane then holds one feature.
inline void mixValuesAlone(const HeadArgs& args, const float* weights, float scale) {
  constexpr int kVectors = 4;
  for (int first = 0; first < args.headWidth; first += kVectors * kLanes) {
    Floats sums[kVectors];
    UNROLLED for (Floats& sum : sums) sum = splat(0.f);
    for (int key = 0; key < args.pathLength; key++) {
      const float* value = args.values + size_t(args.path[key]) * args.headWidth;
      UNROLLED for (int i = 0; i < kVectors; i++) {
        const int at = min(first + i * kLanes, args.headWidth - kLanes);
        sums[i] = timesPlus(splat(weights[key * kLanes]), load(value + at), sums[i]);
      }
    }
    UNROLLED for (int i = 0; i < kVectors; i++) {
      store(args.output + min(first + i * kLanes, args.headWidth - kLanes),
            times(sums[i], splat(scale)));
    }
  }
}

// [count][lane] -> [query, count]
inline void storeLanes(const float* from, int count, int queries, float* to, size_t stride) {
  for (int q = 0; q < queries; q++) {
    for (int i = 0; i < count; i++) to[q * stride + i] = from[i * kLanes + q];
  }
}

void attend(const HeadArgs& args, std::byte* scratch) {
  auto* features = reinterpret_cast<float*>(scratch);  // [headWidth][lane]
  float* scores = features + args.headWidth * kLanes;  // [key][lane]
  for (int d = 0; d < args.headWidth; d++) store(features + d * kLanes, splat(0.f));
  for (int q = 0; q < args.queryCount; q++) {
    const float* query = args.queries + q * args.queryStride;
    for (int d = 0; d < args.headWidth; d++) features[d * kLanes + q] = query[d];
  }
  for (int key = 0; key < args.pathLength; key += kUnroll) scoreKeys(args, key, features, scores);
  if (args.softCap > 0) softCap(scores, args.pathLength * kLanes, args.softCap, scores);

  // Mask the keys that come after each query, and those before its window.
  for (int q = 0; q < args.queryCount; q++) {
    const int own = args.pathLength - args.queryCount + q;
    for (int key = own + 1; key < args.pathLength; key++) scores[key * kLanes + q] = -INFINITY;
    for (int key = 0; key <= own - args.window; key++) scores[key * kLanes + q] = -INFINITY;
  }
  const Floats scale = exponentiate(scores, args.pathLength);

  if (args.queryCount == 1 && args.headWidth >= kLanes) {
    store(features, scale);
    mixValuesAlone(args, scores, features[0]);
  } else {
    int d = 0;
    for (; d + kUnroll <= args.headWidth; d += kUnroll) {
      mixValues<kUnroll>(args, d, scores, scale, features);
    }
    for (; d < args.headWidth; d++) mixValues<1>(args, d, scores, scale, features);
    storeLanes(features, args.headWidth, args.queryCount, args.output, args.outputStride);
  }

  if (!args.pattern) return;
  for (int key = 0; key < args.pathLength; key++) {
    store(scores + key * kLanes, times(load(scores + key * kLanes), scale));
  }
  storeLanes(scores, args.pathLength, args.queryCount, args.pattern, args.patternStride);
}

}  // namespace
}  // namespace residprobe
