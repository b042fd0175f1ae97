// Floats to 16-bit integers whose dot products fit in 32 bits.
#pragma once

#include "rows.h"

namespace residprobe {
namespace {

// By Cauchy-Schwarz a dot product is at most the product of two norms, and 46340^2 < 2^31.
// Rounding adds up to sqrt(width) / 2 to a norm, which leaves room for widths up to 460,000.
constexpr float kNormLimit = 46000;
// Rounding to 8 bits adds up to sqrt(kQBlockSize) / 254 of the norm, and a second rounding.
constexpr float kQ8NormLimit = 44600;
// Winograd's product adds two values before it multiplies. 16383 is also 127 * 129.
constexpr float kValueLimit = 16383;

// Writes each kQBlockSize values `stride` apart, with zeros after the last, and returns the scale.
// A value that is not finite makes the scale NaN.
inline float quantize(const float* row, int width, float normLimit, int16_t* to, size_t stride) {
  const float largest = largestMagnitude(row, width);
  // Dividing by the largest value first keeps the squares in range.
  const float shrink = largest < 1e-30f ? 1e30f : 1.f / largest;
  const float norm = sqrtf(sumOfSquares(row, width, shrink));
  const float step = norm / normLimit < 1.f / kValueLimit ? 1.f / kValueLimit : norm / normLimit;
  for (int start = 0; start < width; start += kQBlockSize, to += stride) {
    UNROLLED for (int i = 0; i < kQBlockSize; i += kLanes) {
      const int left = width - start - i;
      const Floats v = left > 0 ? loadUpTo(row + start + i, left) : splat(0.f);
      storeRounded(to + i, times(times(v, splat(shrink)), splat(1.f / step)));
    }
  }
  return step / shrink;
}

// Minus the part of Winograd's product that depends on one row alone. Value k is paired with
// value k + kQBlockSize / 2.
inline int32_t winogradTerm(const int16_t* values, int blocks, size_t stride) {
  uint32_t sums[kQBlockSize / 2] = {}, total = 0;
  for (int block = 0; block < blocks; block++, values += stride) {
    for (int k = 0; k < kQBlockSize / 2; k++)
      sums[k] += uint32_t(values[k] * values[k + kQBlockSize / 2]);
  }
  for (uint32_t sum : sums) total -= sum;
  return int32_t(total);
}

// Rounds kQBlockSize values to 8-bit multiples of the number it returns.
inline int16_t quantizeQ8(int16_t* values, int8_t* multiples) {
  int largest = 1;
  for (int k = 0; k < kQBlockSize; k++) {
    const int size = values[k] < 0 ? -values[k] : values[k];
    largest = size > largest ? size : largest;
  }
  const int unit = (largest + 126) / 127;
  const float inverse = 1.f / float(unit);
  for (int k = 0; k < kQBlockSize; k++) {
    const int multiple = int(float(values[k]) * inverse + 256.5f) - 256;
    multiples[k] = int8_t(multiple);
    values[k] = int16_t(multiple * unit);
  }
  return int16_t(unit);
}

}  // namespace
}  // namespace residprobe
