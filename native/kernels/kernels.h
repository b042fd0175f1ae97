// What every CPU level provides. level.cpp is compiled once for each, and select.cpp picks one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace residprobe {

enum class Precision { q16, q8, f32 };
enum class Dtype { f32, f16, bf16, quantized };
enum class NormKind { layer, rms };
enum class Activation { geluTanh, geluErf, silu };

// The values in a Q16Block or Q8Block, for each output. Rows are padded to a multiple of this.
constexpr int kQBlockSize = 32;

// How many of a row's largest values `topK` finds.
constexpr int kTopK = 3;

// A matrix and its bias, packed in panels of `Kernels::panelWidth` outputs.
struct PackedMatrix {
  Precision precision;
  int inputs;
  int outputs;
  std::byte* panels;
};

using ToFloats = void (*)(const void* values, float* floats, int64_t count);

// Consecutive outputs of a matrix as a checkpoint stores them, at any alignment. Those before
// `firstOutput` have been packed already.
struct StoredMatrix {
  Dtype dtype;
  ToFloats toFloats;   // reads a quantized output
  size_t outputBytes;  // of one output's weights
  bool transposed;     // [input, output] and not [output, input]
  int firstOutput;
  int outputs;
  const std::byte* values;
  const float* bias;         // [outputs], or null
  const float* inputScales;  // [inputs] to multiply the weights by, or null
};

struct Norm {
  NormKind kind;
  int width;
  const float* gain;  // [width]
  const float* bias;  // [width], or null
  float epsilon;
};

// The sum of e^x over some values is `sum * e^max`.
struct ExpSum {
  float max;
  float sum;
};

// One head for the last `queryCount` tokens of a path through the prefix tree.
struct HeadArgs {
  const int32_t* path;  // [pathLength] slots, from the first token on
  int pathLength;
  int queryCount;  // at most `Kernels::lanes`
  int headWidth;
  float scale;    // multiplies each dot product of a query and a key
  float softCap;  // then bounds it, unless this is 0
  int window;     // a query sees this many tokens, counting its own
  const float* queries;
  size_t queryStride;
  const float* keys;    // [slot, headWidth]
  const float* values;  // [slot, headWidth]
  float* output;
  size_t outputStride;
  float* pattern;  // [query, pathLength], or null
  size_t patternStride;
};

// A float64 matrix, or a part of one.
struct Matrix {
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

// A tile is `tileRows` rows of activations, and a panel is `panelWidth` outputs of a matrix.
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
  void (*packPanel)(const StoredMatrix&, int panel, const PackedMatrix&, std::byte* scratch);
  void (*packRow)(const float* row, const PackedMatrix&, std::byte* tile, int place);
  // Writes one panel's columns of `output`, which is [rows, outputs].
  void (*multiply)(const std::byte* tiles, int rows, const PackedMatrix&, int panel, float* output,
                   std::byte* scratch);

  void (*normalize)(const float* row, const Norm&, float* output);
  // `output` is the activation of `row`, times `factors` unless that is null.
  void (*activate)(Activation, const float* row, const float* factors, int width, float* output);
  // `output` is `cap * tanh(row / cap)`, and may be `row`.
  void (*softCap)(const float* row, int width, float cap, float* output);
  void (*logSoftmax)(const float* row, int width, float* output);
  // Overwrites `row`.
  ExpSum (*expSum)(float* row, int width);
  void (*topK)(const float* row, int width, int32_t* indices);
  // Needs `lanes * (headWidth + pathLength + 8)` floats of scratch.
  void (*attend)(const HeadArgs&, std::byte* scratch);
  void (*addProduct)(const Matrix& sum, const Matrix& left, const Matrix& right, double factor,
                     std::byte* scratch);
};

// The levels that this CPU can run, fastest first.
std::vector<const Kernels*> supportedKernels();

}  // namespace residprobe
