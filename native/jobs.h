// The graphs that are not blocks.
#pragma once

#include <optional>

#include "layers.h"

namespace residprobe {

// The bytes to set aside for a packed matrix, at any alignment.
size_t packedBytes(const Kernels& kernels, Precision precision, int inputs, int outputs);

struct Packing {
  StoredMatrix stored;
  Weights weights;
};

void pack(Engine& engine, const Packing& packing);

// A norm, a matrix, an activation and a log-softmax in that order, each of which may be left out.
struct Projection {
  const float* input;  // [rows, width]
  int rows;
  int width;
  std::optional<Norm> norm;
  std::optional<Weights> weights;
  std::optional<Activation> activation;
  bool logSoftmax;
  float* output;     // [rows, outputs], or null
  int32_t* largest;  // [rows, kLargest], or null
  // With these, only the norm and the matrix apply, and only the picks are written.
  std::optional<Picks> picks;
};

void project(Engine& engine, const Projection& projection);

// sum += factor * left * right
void addProduct(Engine& engine, const Dense& sum, const Dense& left, const Dense& right,
                double factor);

}  // namespace residprobe
