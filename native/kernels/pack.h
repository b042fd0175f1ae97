// The layouts that the product reads: weights in panels of outputs, activations in tiles of rows.
#pragma once

#include "quantize.h"

namespace residprobe {
namespace {

constexpr int kPanelWidth = 2 * kLanes;

// A panel is this header and then one block for each kQBlockSize inputs: a Q16Block, a Q8Block, or
// in f32 float [kQBlockSize][output]. `terms` holds each output's `winogradTerm`.
struct alignas(64) PanelHeader {
  float scales[kPanelWidth];
  float biases[kPanelWidth];
  int32_t terms[kPanelWidth];
};

// [place][output][2], with the pairs of inputs placed as `pairAt` says.
struct Q16Block {
  int16_t values[kQBlockSize / 2][kPanelWidth * 2];
};

struct Q8Block {
  int16_t units[kPanelWidth * 2];  // each output's unit, twice
  int8_t multiples[kQBlockSize / 2][kPanelWidth * 2];
};

// A tile is this header and then [block][row][kQBlockSize] values: int16, or float for f32.
struct alignas(64) TileHeader {
  float scales[kTileRows];
  int32_t terms[kTileRows];
};

// The first input of the pair at this place in a block. The two pairs that Winograd's product
// combines are next to each other.
constexpr int pairAt(int place) { return place / 2 * 2 + place % 2 * (kQBlockSize / 2); }

constexpr int qBlocksIn(int inputs) { return (inputs + kQBlockSize - 1) / kQBlockSize; }
constexpr size_t valueBytes(Precision precision) { return precision == Precision::f32 ? 4 : 2; }
constexpr size_t wholeLines(size_t bytes) { return (bytes + 63) / 64 * 64; }

size_t panelBytes(Precision precision, int inputs) {
  const size_t blockBytes = precision == Precision::q8
                                ? sizeof(Q8Block)
                                : kQBlockSize * kPanelWidth * valueBytes(precision);
  return wholeLines(sizeof(PanelHeader) + qBlocksIn(inputs) * blockBytes);
}

size_t tileBytes(Precision precision, int inputs) {
  return sizeof(TileHeader) +
         size_t(qBlocksIn(inputs)) * kTileRows * kQBlockSize * valueBytes(precision);
}

// An odd number of cache lines, so that a column does not fall in one cache set.
constexpr size_t scratchStride(int inputs) { return size_t(qBlocksIn(inputs)) * kQBlockSize + 16; }

size_t scratchBytes(int inputs) {
  return (kPanelWidth + 1) * scratchStride(inputs) * sizeof(float);
}

template <class To, class From>
To readAs(const From* from) {
  To value;
  memcpy(&value, from, sizeof value);
  return value;
}

template <Dtype Type>
float storedValue(const std::byte* values, size_t index) {
  if constexpr (Type == Dtype::f32) return readAs<float>(values + 4 * index);
  const uint32_t half = readAs<uint16_t>(values + 2 * index);
  uint32_t bits = half << 16;
  if constexpr (Type == Dtype::f16) {
    // Masks and not branches, so that the compiler uses vectors.
    const int32_t size = int32_t(half & 0x7fff);
    const float subnormal = float(size) * 0x1p-24f;
    const uint32_t isSubnormal = 0u - uint32_t(size < 0x400);
    const uint32_t isSpecial = 0u - uint32_t(size >= 0x7c00);
    const uint32_t normal = ((uint32_t(size) << 13) + (112u << 23)) | (isSpecial & 0x7f800000u);
    bits = (bits & 0x80000000u) | (isSubnormal & readAs<uint32_t>(&subnormal)) |
           (~isSubnormal & normal);
  }
  return readAs<float>(&bits);
}

// Writes [output, scratchStride] floats.
template <Dtype Type>
void readOutputs(const StoredMatrix& stored, int first, int count, int inputs, float* rows) {
  const size_t stride = scratchStride(inputs), outputs = stored.outputs;
  const std::byte* values = stored.values;
  if (stored.transposed) {
    // Each input's row is on another memory page, so copy a small square first, then transpose it.
    constexpr int kInputs = 16;
    float square[kInputs][kPanelWidth] = {};
    for (int start = 0; start < inputs; start += kInputs) {
      for (int k = start; k < min(inputs, start + kInputs); k++) {
        const size_t ahead = ((k + kInputs) * outputs + first) * (Type == Dtype::f32 ? 4 : 2);
        for (int line = 0; line < 3; line++) prefetch(uintptr_t(values) + ahead + 64 * line);
        for (int o = 0; o < count; o++) {
          square[k - start][o] = storedValue<Type>(values, k * outputs + first + o);
        }
      }
      for (int o = 0; o < count; o++) {
        UNROLLED for (int k = 0; k < kInputs; k++) rows[o * stride + start + k] = square[k][o];
      }
    }
    return;
  }
  for (int o = 0; o < count; o++) {
    const size_t start = size_t(first + o) * inputs;
    for (int k = 0; k < inputs; k++) rows[o * stride + k] = storedValue<Type>(values, start + k);
  }
}

inline void readQuantized(const StoredMatrix& stored, int first, int count, int inputs,
                          float* rows) {
  for (int o = 0; o < count; o++) {
    const std::byte* values = stored.values + (first + o) * stored.outputBytes;
    stored.toFloats(values, rows + o * scratchStride(inputs), inputs);
  }
}

inline void packQuantized(const float* row, int output, const PackedMatrix& weights,
                          PanelHeader* header, int16_t* values) {
  const int blocks = qBlocksIn(weights.inputs);
  const bool isQ8 = weights.precision == Precision::q8;
  const float limit = isQ8 ? kQ8NormLimit : kNormLimit;
  header->scales[output] = quantize(row, weights.inputs, limit, values, kQBlockSize);
  if (isQ8) {
    auto* to = reinterpret_cast<Q8Block*>(header + 1);
    for (int block = 0; block < blocks; block++, to++) {
      int8_t multiples[kQBlockSize];
      to->units[2 * output] = to->units[2 * output + 1] =
          quantizeQ8(values + block * kQBlockSize, multiples);
      for (int pair = 0; pair < kQBlockSize / 2; pair++) {
        memcpy(&to->multiples[pair][2 * output], multiples + pairAt(pair), 2);
      }
    }
  } else {
    auto* to = reinterpret_cast<Q16Block*>(header + 1);
    for (int block = 0; block < blocks; block++, to++) {
      UNROLLED for (int pair = 0; pair < kQBlockSize / 2; pair++) {
        memcpy(&to->values[pair][2 * output], values + block * kQBlockSize + pairAt(pair), 4);
      }
    }
  }
  header->terms[output] = winogradTerm(values, blocks, kQBlockSize);
}

void packPanel(const StoredMatrix& stored, int panel, const PackedMatrix& weights,
               std::byte* scratch) {
  // The first panel may already hold outputs that were stored in another type.
  const int filled = stored.firstOutput % kPanelWidth, place = panel == 0 ? filled : 0;
  const int first = panel * kPanelWidth + place - filled;
  const int count = min(kPanelWidth - place, stored.outputs - first);
  const size_t bytes = panelBytes(weights.precision, weights.inputs);
  std::byte* target = weights.panels + (stored.firstOutput / kPanelWidth + panel) * bytes;
  if (place == 0) memset(target, 0, bytes);

  auto* rows = reinterpret_cast<float*>(scratch);
  const auto read = stored.dtype == Dtype::f32    ? readOutputs<Dtype::f32>
                    : stored.dtype == Dtype::f16  ? readOutputs<Dtype::f16>
                    : stored.dtype == Dtype::bf16 ? readOutputs<Dtype::bf16>
                                                  : readQuantized;
  read(stored, first, count, weights.inputs, rows);

  const size_t stride = scratchStride(weights.inputs);
  auto* header = reinterpret_cast<PanelHeader*>(target);
  for (int o = 0; o < count; o++) {
    float* row = rows + o * stride;
    if (const float* scales = stored.inputScales) {
      for (int k = 0, inputs = weights.inputs; k < inputs; k++) row[k] *= scales[k];
    }
    if (stored.bias) header->biases[place + o] = stored.bias[first + o];
    if (weights.precision == Precision::f32) {
      float* to = reinterpret_cast<float*>(header + 1) + place + o;
      for (int k = 0; k < weights.inputs; k++) to[k * kPanelWidth] = row[k];
    } else {
      packQuantized(row, place + o, weights, header,
                    reinterpret_cast<int16_t*>(rows + kPanelWidth * stride));
    }
  }
}

void packRow(const float* row, const PackedMatrix& weights, std::byte* tile, int place) {
  constexpr size_t kStride = kTileRows * kQBlockSize;
  const int width = weights.inputs;
  auto* header = reinterpret_cast<TileHeader*>(tile);
  if (weights.precision == Precision::f32) {
    float* to = reinterpret_cast<float*>(header + 1) + place * kQBlockSize;
    for (int start = 0; start < width; start += kQBlockSize, to += kStride) {
      for (int k = 0; k < kQBlockSize; k++) to[k] = start + k < width ? row[start + k] : 0.f;
    }
    return;
  }
  int16_t* to = reinterpret_cast<int16_t*>(header + 1) + place * kQBlockSize;
  header->scales[place] = quantize(row, width, kNormLimit, to, kStride);
  header->terms[place] = place < kWinogradRows ? winogradTerm(to, qBlocksIn(width), kStride) : 0;
}

}  // namespace
}  // namespace residprobe
