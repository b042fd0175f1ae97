// Causal attention for one head. Each lane is one query, so a query's terms are summed in the order
// of its own path, whichever queries share the vector.
#pragma once

#include "rows.h"

namespace residprobe {
namespace {

constexpr int kAtOnce = 8;

inline void prefetchHead(const HeadJob& job, const float* stored, int key) {
  if (key >= job.pathLength) return;
  const float* head = stored + size_t(job.path[key]) * job.headWidth;
  for (int d = 0; d < job.headWidth; d += 16) prefetch(reinterpret_cast<uintptr_t>(head + d));
}

// queries [headWidth][lane] -> scores [key][lane], for kAtOnce keys.
inline void scoreKeys(const HeadJob& job, int first, const float* queries, float* scores) {
  const float* keys[kAtOnce];
  Floats sums[kAtOnce];
  UNROLLED for (int i = 0; i < kAtOnce; i++) {
    keys[i] = job.keys + size_t(job.path[least(first + i, job.pathLength - 1)]) * job.headWidth;
    sums[i] = splat(0.f);
  }
  // A generated token is alone with its keys and values, which come from main memory.
  for (int i = 0; job.queryCount == 1 && i < kAtOnce; i++) {
    prefetchHead(job, job.keys, first + kAtOnce + i);
    prefetchHead(job, job.values, first + i);
  }
  for (int d = 0; d < job.headWidth; d++) {
    const Floats query = load(queries + d * kLanes);
    UNROLLED for (int i = 0; i < kAtOnce; i++) sums[i] =
        timesPlus(query, splat(keys[i][d]), sums[i]);
  }
  const Floats scale = splat(1.f / sqrtf(float(job.headWidth)));
  UNROLLED for (int i = 0; i < kAtOnce; i++) {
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
void mixValues(const HeadJob& job, int first, const float* weights, Floats scale, float* mixed) {
  Floats sums[Count];
  UNROLLED for (int i = 0; i < Count; i++) sums[i] = splat(0.f);
  for (int key = 0; key < job.pathLength; key++) {
    const float* value = job.values + size_t(job.path[key]) * job.headWidth + first;
    const Floats weight = load(weights + key * kLanes);
    UNROLLED for (int i = 0; i < Count; i++) sums[i] = timesPlus(weight, splat(value[i]), sums[i]);
  }
  UNROLLED for (int i = 0; i < Count; i++)
      store(mixed + (first + i) * kLanes, times(sums[i], scale));
}

// The same sums for a lone query, with a feature in each lane and not a query.
inline void mixValuesAlone(const HeadJob& job, const float* weights, float scale) {
  constexpr int kVectors = 4;
  for (int first = 0; first < job.headWidth; first += kVectors * kLanes) {
    Floats sums[kVectors];
    UNROLLED for (Floats& sum : sums) sum = splat(0.f);
    for (int key = 0; key < job.pathLength; key++) {
      const float* value = job.values + size_t(job.path[key]) * job.headWidth;
      UNROLLED for (int i = 0; i < kVectors; i++) {
        const int at = least(first + i * kLanes, job.headWidth - kLanes);
        sums[i] = timesPlus(splat(weights[key * kLanes]), load(value + at), sums[i]);
      }
    }
    UNROLLED for (int i = 0; i < kVectors; i++) {
      store(job.output + least(first + i * kLanes, job.headWidth - kLanes),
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

void attend(const HeadJob& job, std::byte* scratch) {
  auto* features = reinterpret_cast<float*>(scratch);  // [headWidth][lane]
  float* scores = features + job.headWidth * kLanes;   // [key][lane]
  for (int d = 0; d < job.headWidth; d++) store(features + d * kLanes, splat(0.f));
  for (int q = 0; q < job.queryCount; q++) {
    const float* query = job.queries + q * job.queryStride;
    for (int d = 0; d < job.headWidth; d++) features[d * kLanes + q] = query[d];
  }
  for (int key = 0; key < job.pathLength; key += kAtOnce) scoreKeys(job, key, features, scores);

  float* ownScores = scores + (job.pathLength - job.queryCount) * kLanes;
  for (int later = 1; later < job.queryCount; later++) {
    for (int q = 0; q < later; q++) ownScores[later * kLanes + q] = -INFINITY;
  }
  const Floats scale = exponentiate(scores, job.pathLength);

  if (job.queryCount == 1 && job.headWidth >= kLanes) {
    store(features, scale);
    mixValuesAlone(job, scores, features[0]);
  } else {
    int d = 0;
    for (; d + kAtOnce <= job.headWidth; d += kAtOnce) {
      mixValues<kAtOnce>(job, d, scores, scale, features);
    }
    for (; d < job.headWidth; d++) mixValues<1>(job, d, scores, scale, features);
    storeLanes(features, job.headWidth, job.queryCount, job.output, job.outputStride);
  }

  if (!job.pattern) return;
  for (int key = 0; key < job.pathLength; key++) {
    store(scores + key * kLanes, times(load(scores + key * kLanes), scale));
  }
  storeLanes(scores, job.pathLength, job.queryCount, job.pattern, job.patternStride);
}

}  // namespace
}  // namespace residprobe
