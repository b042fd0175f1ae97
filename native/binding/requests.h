// Reads JavaScript's requests into the engine's structs. src/native/addon.ts declares their types.
#pragma once

#include <algorithm>

#include "../blocks/block.h"
#include "../ops/matrix.h"
#include "../ops/stored_types.h"
#include "arguments.h"

namespace residprobe {
namespace {

constexpr int kMaxInputs = 1 << 17, kMaxOutputs = 1 << 21, kMaxRows = 1 << 24;

Activation readActivation(const Arguments& from) {
  return from.choice<Activation>("activation", {{"gelu-tanh", Activation::geluTanh},
                                                {"gelu-erf", Activation::geluErf},
                                                {"silu", Activation::silu}});
}

// The size of a matrix, without its panels.
PackedMatrix readShape(const Arguments& matrix) {
  const auto precision = matrix.choice<Precision>(
      "precision", {{"q16", Precision::q16}, {"q8", Precision::q8}, {"f32", Precision::f32}});
  return {precision, matrix.integer("inputs", 1, kMaxInputs),
          matrix.integer("outputs", 1, kMaxOutputs), nullptr};
}

PackedMatrix readPackedMatrix(const Arguments& matrix, const Kernels& kernels) {
  PackedMatrix weights = readShape(matrix);
  const size_t bytes = packedBytes(kernels, weights.precision, weights.inputs, weights.outputs);
  weights.panels = lineAligned(matrix.array<uint8_t>("packed", double(bytes)).data());
  return weights;
}

Norm readNorm(const Arguments& norm, int width) {
  const auto kind =
      norm.choice<NormKind>("kind", {{"layer", NormKind::layer}, {"rms", NormKind::rms}});
  return {kind, width, norm.array<float>("gain", width).data(),
          norm.optionalArray<float>("bias", width), float(norm.number("epsilon"))};
}

std::optional<Norm> readOptionalNorm(const Arguments& from, const char* key, int width) {
  if (!from.has(key)) return std::nullopt;
  return readNorm(from.object(key), width);
}

// A gain as long as one head is for each head. Any other is for all heads together.
Norm readHeadNorm(const Arguments& norm, int headWidth, int allHeadsWidth) {
  const bool isForEach = norm.array<float>("gain").size() == size_t(headWidth);
  return readNorm(norm, isForEach ? headWidth : allHeadsWidth);
}

float readSoftCap(const Arguments& from) {
  if (!from.has("softCap")) return 0;
  const double cap = from.number("softCap");
  from.require(cap >= 1e-30 && cap <= 1e30, "softCap", "a number above 0");
  return float(cap);
}

Heads readHeads(const Arguments& from) {
  Heads heads;
  heads.count = from.integer("heads", 1, kMaxInputs);
  heads.kvCount = from.integer("kvHeads", 1, heads.count);
  heads.width = from.integer("headWidth", 1, kMaxInputs / heads.count);
  heads.rotaryWidth = from.object("rotary").integer("width", 0, heads.width);
  heads.scale = from.has("attentionScale") ? float(from.number("attentionScale"))
                                           : 1.f / std::sqrt(float(heads.width));
  heads.softCap = readSoftCap(from);
  heads.window = from.has("window") ? from.integer("window", 1, INT32_MAX) : INT32_MAX;
  from.require(heads.count % heads.kvCount == 0, "kvHeads", "a divisor of heads");
  from.require(heads.rotaryWidth % 2 == 0, "rotary.width", "even");
  return heads;
}

Picks readPicks(const Arguments& from, int rows, int partOutputs) {
  Picks picks{};
  picks.allOutputs = from.integer("allOutputs", partOutputs, kMaxOutputs);
  picks.firstOutput = from.integer("firstOutput", 0, picks.allOutputs - partOutputs);
  from.require(picks.firstOutput % kSliceOutputs == 0, "firstOutput", "a multiple of sliceOutputs");
  const auto starts = from.array<int32_t>("starts", rows + 1).first(rows + 1);
  from.require(starts[0] >= 0 && std::is_sorted(starts.begin(), starts.end()), "starts", "sorted");
  const auto chosen = from.array<int32_t>("outputs", starts[rows]);
  const auto exists = [&](int32_t output) { return output >= 0 && output < picks.allOutputs; };
  from.require(std::all_of(chosen.begin(), chosen.end(), exists), "outputs", "the matrix's");
  picks.starts = starts.data();
  picks.outputs = chosen.data();
  picks.logProbabilities = from.array<float>("logProbabilities", starts[rows]).data();
  const auto sums = from.array<float>("sums", 2. * rows * picks.slices());
  picks.sums = reinterpret_cast<ExpSum*>(sums.data());
  return picks;
}

// The type of rows of `width` values.
const StoredType& readStoredType(const Arguments& from, size_t width) {
  std::vector<std::pair<const char*, const StoredType*>> choices;
  for (const StoredType& type : storedTypes()) choices.emplace_back(type.name.c_str(), &type);
  const StoredType& type = *from.choice("dtype", choices);
  from.require(width % type.blockValues == 0, "dtype", "a type whose blocks fill a row");
  return type;
}

PackRequest readPackRequest(const Arguments& request, const Kernels& kernels) {
  const PackedMatrix weights = readPackedMatrix(request.object("matrix"), kernels);
  StoredMatrix stored;
  const StoredType& type = readStoredType(request, weights.inputs);
  stored.dtype = type.dtype;
  stored.toFloats = type.toFloats;
  stored.outputBytes = size_t(weights.inputs / type.blockValues) * type.blockBytes;
  stored.transposed = request.flag("transposed");
  request.require(!stored.transposed || type.dtype != Dtype::quantized, "transposed", "false");
  stored.firstOutput = request.integer("firstOutput", 0, weights.outputs - 1);
  stored.outputs = request.integer("outputs", 1, weights.outputs - stored.firstOutput);
  const double bytes = double(stored.outputBytes) * stored.outputs;
  stored.values = reinterpret_cast<std::byte*>(request.array<uint8_t>("values", bytes).data());
  stored.bias = request.optionalArray<float>("bias", stored.outputs);
  stored.inputScales = request.optionalArray<float>("inputScales", weights.inputs);
  return {stored, weights};
}

Block readBlock(const Arguments& from, const Kernels& kernels) {
  const Arguments settings = from.object("settings");
  Block block;
  block.heads = readHeads(settings);
  block.activation = readActivation(settings);
  block.gated = settings.flag("gated");
  block.parallel = settings.flag("parallel");
  block.qkv = readPackedMatrix(from.object("qkv"), kernels);
  block.attentionOut = readPackedMatrix(from.object("attentionOut"), kernels);
  block.mlpIn = readPackedMatrix(from.object("mlpIn"), kernels);
  block.mlpOut = readPackedMatrix(from.object("mlpOut"), kernels);
  const int width = block.qkv.inputs;
  block.attentionNorm = readOptionalNorm(from, "attentionNorm", width);
  block.attentionOutNorm = readOptionalNorm(from, "attentionOutNorm", width);
  block.mlpNorm = readOptionalNorm(from, "mlpNorm", width);
  block.mlpOutNorm = readOptionalNorm(from, "mlpOutNorm", width);
  if (from.has("queryNorm") || from.has("keyNorm")) {
    const Heads& heads = block.heads;
    block.queryKeyNorms =
        QueryKeyNorms{readHeadNorm(from.object("queryNorm"), heads.width, heads.queryWidth()),
                      readHeadNorm(from.object("keyNorm"), heads.width, heads.keyWidth())};
  }

  const auto requireShape = [&](const char* key, const PackedMatrix& weights, int inputs,
                                int outputs) {
    from.require(weights.inputs == inputs && weights.outputs == outputs, key, "the block's size");
  };
  const int hidden = block.mlpOut.inputs;
  requireShape("qkv", block.qkv, width, block.heads.qkvWidth());
  requireShape("attentionOut", block.attentionOut, block.heads.queryWidth(), width);
  requireShape("mlpIn", block.mlpIn, width, block.gated ? 2 * hidden : hidden);
  requireShape("mlpOut", block.mlpOut, hidden, width);
  return block;
}

Step readStep(const Arguments& request, const Block& block) {
  const Heads& heads = block.heads;
  Step step{};
  step.slots = request.array<int32_t>("slots");
  request.require(step.slots.size() <= kMaxRows, "slots", "shorter");
  const double rows = double(step.slots.size());
  const double streamSize = rows * block.qkv.inputs, headsSize = rows * heads.queryWidth();
  step.stream = request.array<float>("stream", streamSize).data();
  step.kvOnly = request.flag("kvOnly");

  step.cache.parents = request.array<int32_t>("parents");
  const double stored = 2. * heads.kvCount * heads.width * double(step.cache.parents.size());
  step.cache.keysAndValues = request.array<float>("kvCache", stored).data();
  step.cache.rotations = request.array<float>("rotations");

  step.taps.projected = request.optionalArray<float>("projected", streamSize);
  request.require(!step.taps.projected || block.attentionOutNorm, "projected",
                  "left out of a block with no norm after attention");
  step.taps.attentionOut = request.optionalArray<float>("attentionOut", streamSize);
  step.taps.residualMid = request.optionalArray<float>("residualMid", streamSize);
  step.taps.mlpOut = request.optionalArray<float>("mlpOut", streamSize);
  step.taps.heads = request.optionalArray<float>("heads", headsSize);
  if (request.has("pattern")) {
    const auto pattern = request.array<float>("pattern");
    const double width = double(pattern.size()) / std::max(1., rows * heads.count);
    step.taps.pattern = pattern.data();
    step.taps.patternWidth = int(std::min<double>(width, kMaxRows));
  }
  if (request.has("headScale")) {
    step.headScale = request.array<float>("headScale", headsSize).data();
    step.headShift = request.array<float>("headShift", headsSize).data();
  }
  return step;
}

ProjectRequest readProjectRequest(const Arguments& request, const Kernels& kernels) {
  ProjectRequest result{};
  result.rows = request.integer("rows", 0, kMaxRows);
  result.width = request.integer("width", 1, kMaxOutputs);
  result.input = request.array<float>("input", double(result.rows) * result.width).data();
  result.norm = readOptionalNorm(request, "norm", result.width);
  if (request.has("matrix")) result.weights = readPackedMatrix(request.object("matrix"), kernels);
  if (request.has("activation")) result.activation = readActivation(request);
  result.softCap = readSoftCap(request);
  result.logSoftmax = request.flag("logSoftmax");
  const bool isRowWork =
      result.norm || result.softCap > 0 || result.activation || result.logSoftmax;
  request.require(isRowWork || result.weights, "matrix", "given");
  request.require(!result.weights || result.weights->inputs == result.width, "width",
                  "the matrix's inputs");
  const int outputs = result.weights ? result.weights->outputs : result.width;
  result.output = request.optionalArray<float>("output", double(result.rows) * outputs);
  result.largest = request.optionalArray<int32_t>("largest", double(result.rows) * kTopK);
  result.largestValues = request.optionalArray<float>("largestValues", double(result.rows) * kTopK);
  if (request.has("picks")) {
    request.require(result.weights.has_value(), "matrix", "given");
    result.picks = readPicks(request.object("picks"), result.rows, outputs);
  }
  return result;
}

Matrix readMatrix(const Arguments& from) {
  Matrix matrix;
  matrix.rows = from.integer("rows", 0, kMaxRows);
  matrix.columns = from.integer("columns", 0, kMaxRows);
  matrix.rowStride = from.integer("rowStride", 0, INT32_MAX);
  matrix.columnStride = from.integer("columnStride", 0, INT32_MAX);
  const double last = (matrix.rows - 1.) * double(matrix.rowStride) +
                      (matrix.columns - 1.) * double(matrix.columnStride);
  matrix.values = from.array<double>("data", matrix.rows && matrix.columns ? last + 1 : 0).data();
  return matrix;
}

}  // namespace
}  // namespace residprobe
