#include "requests.h"

#include <algorithm>

namespace residprobe {
namespace {

constexpr int kMostInputs = 1 << 17, kMostOutputs = 1 << 21, kMostRows = 1 << 24;
constexpr int kMostHeads = 1 << 10, kWidestHead = 1 << 12;

Activation readActivation(const Arguments& from) {
  return from.choice<Activation>("activation", {{"gelu-tanh", Activation::geluTanh},
                                                {"gelu-erf", Activation::geluErf},
                                                {"silu", Activation::silu}});
}

Weights readWeights(const Arguments& matrix, const Kernels& kernels) {
  Weights weights = readShape(matrix);
  const size_t bytes = packedBytes(kernels, weights.precision, weights.inputs, weights.outputs);
  weights.panels = lineAligned(matrix.array<uint8_t>("packed", double(bytes)).data());
  return weights;
}

Norm readNorm(const Arguments& norm, int width) {
  return {norm.array<float>("gain", width).data(), norm.optionalArray<float>("bias", width),
          float(norm.number("epsilon"))};
}

Heads readHeads(const Arguments& from) {
  Heads heads;
  heads.count = from.integer("heads", 1, kMostHeads);
  heads.keyCount = from.integer("keyHeads", 1, heads.count);
  heads.width = from.integer("headWidth", 1, kWidestHead);
  heads.rotaryWidth = from.integer("rotaryWidth", 0, heads.width);
  from.require(heads.count % heads.keyCount == 0, "keyHeads", "a divisor of heads");
  from.require(heads.rotaryWidth % 2 == 0, "rotaryWidth", "even");
  return heads;
}

Picks readPicks(const Arguments& from, int rows, int outputs) {
  const auto starts = from.array<int32_t>("starts", rows + 1).first(rows + 1);
  from.require(starts[0] >= 0 && std::is_sorted(starts.begin(), starts.end()), "starts", "sorted");
  const auto chosen = from.array<int32_t>("outputs", starts[rows]);
  const auto exists = [outputs](int32_t output) { return output >= 0 && output < outputs; };
  from.require(std::all_of(chosen.begin(), chosen.end(), exists), "outputs", "the matrix's");
  return {starts.data(), chosen.data(), from.array<float>("logProbabilities", starts[rows]).data()};
}

}  // namespace

Weights readShape(const Arguments& matrix) {
  const auto precision = matrix.choice<Precision>(
      "precision", {{"q16", Precision::q16}, {"q8", Precision::q8}, {"f32", Precision::f32}});
  return {precision, matrix.integer("inputs", 1, kMostInputs),
          matrix.integer("outputs", 1, kMostOutputs), nullptr};
}

Packing readPacking(const Arguments& request, const Kernels& kernels) {
  const Weights weights = readWeights(request.object("matrix"), kernels);
  StoredMatrix stored;
  stored.dtype = request.choice<Dtype>(
      "dtype", {{"F32", Dtype::f32}, {"F16", Dtype::f16}, {"BF16", Dtype::bf16}});
  stored.transposed = request.flag("transposed");
  stored.firstOutput = request.integer("firstOutput", 0, weights.outputs - 1);
  request.require(stored.firstOutput % kStep == 0, "firstOutput", "a multiple of 32");
  stored.outputs = request.integer("outputs", 1, weights.outputs - stored.firstOutput);
  const double bytes = (stored.dtype == Dtype::f32 ? 4. : 2.) * stored.outputs * weights.inputs;
  stored.values = reinterpret_cast<std::byte*>(request.array<uint8_t>("values", bytes).data());
  stored.bias = request.optionalArray<float>("bias", stored.outputs);
  stored.inputScales = request.optionalArray<float>("inputScales", weights.inputs);
  return {stored, weights};
}

Block readBlock(const Arguments& from, const Kernels& kernels) {
  const Arguments settings = from.object("settings");
  Block block;
  block.family = settings.choice<Family>(
      "family", {{"gpt2", gpt2Block}, {"gpt-neox", neoxBlock}, {"llama", llamaBlock}});
  block.heads = readHeads(settings);
  block.activation = readActivation(settings);
  block.parallel = settings.flag("parallel");
  block.qkv = readWeights(from.object("qkv"), kernels);
  block.attentionOut = readWeights(from.object("attentionOut"), kernels);
  block.mlpIn = readWeights(from.object("mlpIn"), kernels);
  block.mlpOut = readWeights(from.object("mlpOut"), kernels);
  const int width = block.qkv.inputs;
  block.attentionNorm = readNorm(from.object("attentionNorm"), width);
  block.mlpNorm = readNorm(from.object("mlpNorm"), width);

  const auto requireShape = [&](const char* key, const Weights& weights, int inputs, int outputs) {
    from.require(weights.inputs == inputs && weights.outputs == outputs, key, "the block's size");
  };
  const int hidden = block.mlpOut.inputs;
  requireShape("qkv", block.qkv, width, block.heads.qkvWidth());
  requireShape("attentionOut", block.attentionOut, block.heads.queryWidth(), width);
  requireShape("mlpIn", block.mlpIn, width, block.family == llamaBlock ? 2 * hidden : hidden);
  requireShape("mlpOut", block.mlpOut, hidden, width);
  return block;
}

Step readStep(const Arguments& request, const Block& block) {
  const Heads& heads = block.heads;
  Step step{};
  step.slots = request.array<int32_t>("slots");
  request.require(step.slots.size() <= kMostRows, "slots", "shorter");
  const double rows = double(step.slots.size());
  const double streamSize = rows * block.qkv.inputs, headsSize = rows * heads.queryWidth();
  step.stream = request.array<float>("stream", streamSize).data();
  step.keysOnly = request.flag("keysOnly");

  step.context.parents = request.array<int32_t>("parents");
  const double stored = 2. * heads.keyCount * heads.width * double(step.context.parents.size());
  step.context.keysAndValues = request.array<float>("keysAndValues", stored).data();
  step.context.rotations = request.array<float>("rotations");

  step.taps.attentionOut = request.optionalArray<float>("attentionOut", streamSize);
  step.taps.residualMid = request.optionalArray<float>("residualMid", streamSize);
  step.taps.mlpOut = request.optionalArray<float>("mlpOut", streamSize);
  step.taps.heads = request.optionalArray<float>("heads", headsSize);
  if (request.has("pattern")) {
    step.taps.patternWidth = request.integer("patternWidth", 1, kMostRows);
    const double patternSize = rows * heads.count * step.taps.patternWidth;
    step.taps.pattern = request.array<float>("pattern", patternSize).data();
  }
  if (request.has("headScale")) {
    step.headScale = request.array<float>("headScale", headsSize).data();
    step.headShift = request.array<float>("headShift", headsSize).data();
  }
  return step;
}

Projection readProjection(const Arguments& request, const Kernels& kernels) {
  Projection job{};
  job.rows = request.integer("rows", 0, kMostRows);
  job.width = request.integer("width", 1, kMostInputs);
  job.input = request.array<float>("input", double(job.rows) * job.width).data();
  if (request.has("norm")) job.norm = readNorm(request.object("norm"), job.width);
  if (request.has("matrix")) job.weights = readWeights(request.object("matrix"), kernels);
  if (request.has("activation")) job.activation = readActivation(request);
  job.logSoftmax = request.flag("logSoftmax");
  request.require(job.norm || job.weights || job.activation, "matrix", "given");
  request.require(!job.weights || job.weights->inputs == job.width, "width", "the matrix's inputs");
  const int outputs = job.weights ? job.weights->outputs : job.width;
  job.output = request.optionalArray<float>("output", double(job.rows) * outputs);
  job.largest = request.optionalArray<int32_t>("largest", double(job.rows) * kLargest);
  if (request.has("picks")) {
    request.require(job.weights.has_value(), "matrix", "given");
    job.picks = readPicks(request.object("picks"), job.rows, outputs);
  }
  return job;
}

Dense readDense(const Arguments& from) {
  Dense matrix;
  matrix.rows = from.integer("rows", 0, kMostRows);
  matrix.columns = from.integer("columns", 0, kMostRows);
  matrix.rowStride = from.integer("rowStride", 0, INT32_MAX);
  matrix.columnStride = from.integer("columnStride", 0, INT32_MAX);
  const double last = (matrix.rows - 1.) * double(matrix.rowStride) +
                      (matrix.columns - 1.) * double(matrix.columnStride);
  matrix.values = from.array<double>("data", matrix.rows && matrix.columns ? last + 1 : 0).data();
  return matrix;
}

}  // namespace residprobe
