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

// A norm, a matrix, an activation and a log-softmax in that order, each of which may be left out.
struct ProjectRequest {
  const float* input;  // [rows, width]
  int rows;
  int width;
  std::optional<Norm> norm;
  std::optional<PackedMatrix> weights;
  std::optional<Activation> activation;
  bool logSoftmax;
  float* output;     // [rows, outputs], or null
  int32_t* largest;  // [rows, kTopK], or null
  // With these, only the norm and the matrix apply, and only the picks are written.
  std::optional<Picks> picks;
};

void project(Engine& engine, const ProjectRequest& request);

// sum += factor * left * right
void addProduct(Engine& engine, const Matrix& sum, const Matrix& left, const Matrix& right,
                double factor);

}  // namespace residprobe
