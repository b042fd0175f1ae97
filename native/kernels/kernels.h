// What every CPU level provides. level.cpp is compiled once for each, and select.cpp picks one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace residprobe {

enum class Precision { q16, q8, f32 };
enum class Dtype { f32, f16, bf16 };
enum class Activation { geluTanh, geluErf, silu };

// Rows are padded with zeros to a multiple of this. It is also the size of a q8 block.
constexpr int kStep = 32;

// How many of a row's largest values `findLargest` finds.
constexpr int kLargest = 3;

// A matrix and its bias, packed in panels of `Kernels::panelWidth` outputs.
struct Weights {
  Precision precision;
  int inputs;
  int outputs;
  std::byte* panels;
};

// Consecutive outputs of a matrix as a checkpoint stores them, at any alignment.
struct StoredMatrix {
  Dtype dtype;
  bool transposed;  // [input, output] and not [output, input]
  int firstOutput;
  int outputs;
  const std::byte* values;
  const float* bias;         // [outputs], or null
  const float* inputScales;  // [inputs] to multiply the weights by, or null
};

struct Norm {
  const float* gain;  // [width]
  const float* bias;  // [width] for a layer norm, null for an RMS norm
  float epsilon;
};

// The sum of e^x over some values is `sum * e^max`.
struct ExpSum {
  float max;
  float sum;
};

// One head for the last `queryCount` tokens of a path through the prefix tree.
struct HeadJob {
  const int32_t* path;  // [pathLength] slots, from the first token on
  int pathLength;
  int queryCount;  // at most `Kernels::lanes`
  int headWidth;
  const float* queries;
  size_t queryStride;
  const float* keys;    // [slot, headWidth]
  const float* values;  // [slot, headWidth]
  float* output;
  size_t outputStride;
  float* pattern;  // [query, pathLength], or null
  size_t patternStride;
};

// A window on a float64 matrix.
struct Dense {
  double* values;
  int rows;
  int columns;
  size_t rowStride;
  size_t columnStride;
};

// `addProduct` takes sums of up to this many rows and columns.
constexpr int kDenseBlock = 192;
constexpr int kDenseDepth = 192;
constexpr size_t kDenseScratch = 2 * sizeof(double) * kDenseBlock * kDenseDepth;

// Scratch and packed memory is aligned to 64 bytes.
struct Kernels {
  const char* name;
  int lanes;
  int tileRows;
  int panelWidth;

  size_t (*panelBytes)(Precision, int inputs);
  size_t (*tileBytes)(Precision, int inputs);
  // Enough for `packPanel` and `multiply`.
  size_t (*scratchBytes)(int inputs);
  // `panel` counts from the stored matrix's first output.
  void (*packPanel)(const StoredMatrix&, int panel, const Weights&, std::byte* scratch);
  void (*packRow)(const float* row, const Weights&, std::byte* tile, int place);
  // Writes one panel's columns of `output`, which is [rows, outputs].
  void (*multiply)(const std::byte* tiles, int rows, const Weights&, int panel, float* output,
                   std::byte* scratch);

  void (*normalize)(const float* row, int width, const Norm&, float* output);
  // `output` is the activation of `row`, times `factors` unless that is null.
  void (*activate)(Activation, const float* row, const float* factors, int width, float* output);
  void (*logSoftmax)(const float* row, int width, float* output);
  // Overwrites `row`.
  ExpSum (*expSum)(float* row, int width);
  void (*findLargest)(const float* row, int width, int32_t* indices);
  // Needs `lanes * (headWidth + pathLength + 8)` floats of scratch.
  void (*attend)(const HeadJob&, std::byte* scratch);
  void (*addProduct)(const Dense& sum, const Dense& left, const Dense& right, double factor,
                     std::byte* scratch);
};

}  // namespace residprobe
