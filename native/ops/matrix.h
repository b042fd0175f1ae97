// Work on matrices outside a block: packing weights, computing logits, and the probes' product.
#pragma once

#include <optional>

#include "linear.h"

namespace residprobe {

// The bytes to set aside for a packed matrix, at any alignment.
size_t packedBytes(const Kernels& kernels, Precision precision, int inputs, int outputs);

struct PackRequest {
  StoredMatrix stored;
  PackedMatrix weights;
};

void pack(Engine& engine, const PackRequest& request);

// A norm, a matrix, a soft cap, an activation and a log-softmax in that order. Each is optional.
struct ProjectRequest {
  const float* input;  // [rows, width]
  int rows;
  int width;
  std::optional<Norm> norm;
  std::optional<PackedMatrix> weights;
  float softCap;  // or 0
  std::optional<Activation> activation;
  bool logSoftmax;
  float* output;         // [rows, outputs], or null
  int32_t* largest;      // [rows, kTopK], or null
  float* largestValues;  // the same
  // With these, the activation does not apply, and only the picks are written.
  std::optional<Picks> picks;
};

void project(Engine& engine, const ProjectRequest& request);

// sum += factor * left * right
void addProduct(Engine& engine, const Matrix& sum, const Matrix& left, const Matrix& right,
                double factor);

}  // namespace residprobe
