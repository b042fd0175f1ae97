// Work on one row of floats: sums, norms and activations.
#pragma once

#include "kernels.h"
#include "simd.h"

namespace residprobe {
namespace {

constexpr int min(int a, int b) { return a < b ? a : b; }

// Lanes past `count` read as zero.
inline Floats loadUpTo(const float* from, int count) {
  if (count >= kLanes) return load(from);
  float lanes[kLanes] = {};
  for (int i = 0; i < count; i++) lanes[i] = from[i];
  return load(lanes);
}

inline void storeUpTo(float* to, Floats v, int count) {
  if (count >= kLanes) return store(to, v);
  float lanes[kLanes];
  store(lanes, v);
  for (int i = 0; i < count; i++) to[i] = lanes[i];
}

inline Floats magnitude(Floats v) { return larger(subtract(splat(0.f), v), v); }

// Folds a row into kQBlockSize running values and then into one, so that the order of the terms is
// the same for every vector width.
template <class Step, class Join>
float fold(const float* row, int width, Step step, Join join) {
  Floats running[kQBlockSize / kLanes];
  for (Floats& v : running) v = splat(0.f);
  int at = 0;
  for (; at + kQBlockSize <= width; at += kQBlockSize) {
    UNROLLED for (int i = 0; i < kQBlockSize / kLanes; i++) {
      running[i] = step(running[i], load(row + at + i * kLanes));
    }
  }
  float lanes[kQBlockSize];
  UNROLLED for (int i = 0; i < kQBlockSize / kLanes; i++, at += kLanes) {
    const bool hasTail = at < width;
    store(lanes + i * kLanes,
          hasTail ? step(running[i], loadUpTo(row + at, width - at)) : running[i]);
  }
  UNROLLED for (int half = kQBlockSize / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; i++) lanes[i] = join(lanes[i], lanes[i + half]);
  }
  return lanes[0];
}

inline float sumOf(const float* row, int width) {
  const auto step = [](Floats sum, Floats v) { return add(sum, v); };
  return fold(row, width, step, [](float a, float b) { return a + b; });
}

inline float sumOfSquares(const float* row, int width, float scale = 1.f) {
  const auto step = [scale](Floats sum, Floats v) {
    const Floats scaled = times(v, splat(scale));
    return timesPlus(scaled, scaled, sum);
  };
  return fold(row, width, step, [](float a, float b) { return a + b; });
}

inline float largestMagnitude(const float* row, int width) {
  const auto step = [](Floats largest, Floats v) { return larger(largest, magnitude(v)); };
  return fold(row, width, step, [](float a, float b) { return a > b ? a : b; });
}

void normalize(const float* row, const Norm& norm, float* output) {
  const int width = norm.width;
  const Floats mean = splat(norm.kind == NormKind::layer ? sumOf(row, width) / float(width) : 0.f);
  for (int at = 0; at < width; at += kLanes) {
    storeUpTo(output + at, subtract(loadUpTo(row + at, width - at), mean), width - at);
  }
  const float variance = sumOfSquares(output, width) / float(width);
  const Floats scale = splat(1.f / sqrtf(variance + norm.epsilon));
  for (int at = 0; at < width; at += kLanes) {
    const int left = width - at;
    const Floats unit = times(loadUpTo(output + at, left), scale);
    const Floats bias = norm.bias ? loadUpTo(norm.bias + at, left) : splat(0.f);
    storeUpTo(output + at, timesPlus(unit, loadUpTo(norm.gain + at, left), bias), left);
  }
}

// Coefficients run from the highest power down.
template <int Count>
Floats polynomial(Floats x, const float (&coefficients)[Count]) {
  Floats value = splat(coefficients[0]);
  UNROLLED for (int i = 1; i < Count; i++) value = timesPlus(value, x, splat(coefficients[i]));
  return value;
}

// e^x = 2^n e^r, with Taylor's series for e^r. Exactly zero below -60, which masks attention and
// keeps slow subnormal numbers out of later sums.
inline Floats exponential(Floats x) {
  constexpr float kRounder = 12582912.f;  // 1.5 * 2^23: adding it drops the fraction
  constexpr float kTaylor[] = {1 / 5040.f, 1 / 720.f, 1 / 120.f, 1 / 24.f, 1 / 6.f, .5f, 1.f, 1.f};
  const Floats bounded = smaller(splat(60.f), larger(splat(-60.f), x));
  const Floats n =
      subtract(timesPlus(bounded, splat(1.44269504f), splat(kRounder)), splat(kRounder));
  // ln 2 in two parts, the first of which multiplies exactly.
  const Floats r = timesPlus(n, splat(2.12194440e-4f), timesPlus(n, splat(-0.693359375f), bounded));
  return zeroWhereLess(x, splat(-60.f), times(polynomial(r, kTaylor), powerOfTwo(n)));
}

// x (1 + tanh u) / 2 = x / (1 + e^-2u), where u = sqrt(2 / pi) (x + 0.044715 x^3).
inline Floats geluTanh(Floats x) {
  const Floats slope = timesPlus(times(x, x), splat(-0.0713548163f), splat(-1.59576912f));
  return divide(x, add(splat(1.f), exponential(times(x, slope))));
}

// max(x, 0) - |x| erfc(|x| / sqrt 2) / 2, with erfc from Abramowitz and Stegun, 7.1.26.
inline Floats geluErf(Floats x) {
  constexpr float kErfc[] = {1.061405429f, -1.453152027f, 1.421413741f, -0.284496736f,
                             0.254829592f};
  const Floats size = magnitude(x), minusHalf = times(size, splat(-0.5f));
  const Floats t = divide(splat(1.f), timesPlus(size, splat(0.231641888f), splat(1.f)));
  const Floats tail = times(times(polynomial(t, kErfc), t), exponential(times(minusHalf, size)));
  return timesPlus(minusHalf, tail, larger(splat(0.f), x));
}

inline Floats silu(Floats x) {
  return divide(x, add(splat(1.f), exponential(subtract(splat(0.f), x))));
}

// 1 - 2 / (e^2x + 1), or Taylor's series near zero, where that difference would lose digits.
inline Floats hyperbolicTangent(Floats x) {
  constexpr float kTaylor[] = {62 / 2835.f, -17 / 315.f, 2 / 15.f, -1 / 3.f, 1.f};
  const Floats one = splat(1.f), edge = splat(0.25f), size = magnitude(x);
  const Floats outer = subtract(one, divide(splat(2.f), add(exponential(add(x, x)), one)));
  const Floats small = subtract(x, zeroWhereLess(size, edge, x));
  const Floats inner = times(small, polynomial(times(small, small), kTaylor));
  return add(inner, zeroWhereLess(size, edge, outer));
}

void softCap(const float* row, int width, float cap, float* output) {
  for (int at = 0; at < width; at += kLanes) {
    const Floats share = times(loadUpTo(row + at, width - at), splat(1.f / cap));
    storeUpTo(output + at, times(hyperbolicTangent(share), splat(cap)), width - at);
  }
}

template <Floats (*Function)(Floats)>
void applyToRow(const float* row, const float* factors, int width, float* output) {
  for (int at = 0; at < width; at += kLanes) {
    const int left = width - at;
    const Floats value = Function(loadUpTo(row + at, left));
    storeUpTo(output + at, factors ? times(value, loadUpTo(factors + at, left)) : value, left);
  }
}

void activate(Activation kind, const float* row, const float* factors, int width, float* output) {
  switch (kind) {
    case Activation::geluTanh:
      return applyToRow<geluTanh>(row, factors, width, output);
    case Activation::geluErf:
      return applyToRow<geluErf>(row, factors, width, output);
    case Activation::silu:
      return applyToRow<silu>(row, factors, width, output);
  }
}

// The indices of the kTopK largest values, largest first. Ties go to the lower index. Unused places
// hold -1, and so do all of them if any value is not finite.
void topK(const float* row, int width, int32_t* indices) {
  for (int place = 0; place < kTopK; place++) indices[place] = -1;
  const float total = sumOf(row, width);
  if (total - total != 0.f) return;
  float cutoff = -INFINITY;
  for (int at = 0; at < width; at++) {
    if (row[at] <= cutoff) continue;
    int place = kTopK - 1;
    for (; place > 0 && (indices[place - 1] < 0 || row[at] > row[indices[place - 1]]); place--) {
      indices[place] = indices[place - 1];
    }
    indices[place] = at;
    if (indices[kTopK - 1] >= 0) cutoff = row[indices[kTopK - 1]];
  }
}

// Writes e^(x - max) for each value of the row, and returns their sum.
float sumExponentials(const float* row, int width, float max, float* output) {
  for (int at = 0; at < width; at += kLanes) {
    storeUpTo(output + at, exponential(subtract(loadUpTo(row + at, width - at), splat(max))),
              width - at);
  }
  return sumOf(output, width);
}

void logSoftmax(const float* row, int width, float* output) {
  int32_t largest[kTopK];
  topK(row, width, largest);
  const float top = largest[0] < 0 ? NAN : row[largest[0]];
  const float logSum = logf(sumExponentials(row, width, top, output));
  for (int at = 0; at < width; at++) output[at] = row[at] - top - logSum;
}

ExpSum expSum(float* row, int width) {
  Floats running = splat(row[0]);
  int at = 0;
  for (; at + kLanes <= width; at += kLanes) running = larger(running, load(row + at));
  float lanes[kLanes], max = row[0];
  store(lanes, running);
  for (float lane : lanes) max = lane > max ? lane : max;
  for (; at < width; at++) max = row[at] > max ? row[at] : max;
  return {max, sumExponentials(row, width, max, row)};
}

}  // namespace
}  // namespace residprobe
