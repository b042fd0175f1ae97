// Tiles of activations times one panel of weights.
#pragma once

#include "pack.h"

namespace residprobe {
namespace {

// Lines of the next panel that a tile prefetches for every four inputs. Two tiles fetch all of it.
constexpr int kLinesAhead = (kLanes + 7) / 8;

struct TileJob {
  const TileHeader* tile;
  const PanelHeader* panel;
  const void* weights;
  int steps;
  uintptr_t ahead;  // where the tile starts to prefetch
  float* output;
  size_t outputStride;
  int columns;
};

inline void storeRow(const TileJob& job, int row, int half, Floats value) {
  const int column = half * kLanes;
  if (column >= job.columns) return;
  storeUpTo(job.output + row * job.outputStride + column, value, job.columns - column);
}

// The weights of half a panel for the pair of inputs at `place` in a step.
inline Pairs weightsAt(const FineStep& step, int place, int half) {
  return loadPairs(step.values[place] + half * kPanelWidth);
}

inline Pairs weightsAt(const CoarseStep& step, int place, int half) {
  const Pairs units = loadPairs(step.units + half * kPanelWidth);
  return timesPairs(loadPairs(step.multiples[place] + half * kPanelWidth), units);
}

// Integer sums wrap around on the way and are exact at the end, whatever their order. Winograd's
// rows use (x0 + w1)(x1 + w0) = x0 w0 + x1 w1 + x0 x1 + w0 w1, and start from minus the last two.
// Out of line and free of branches, or the compiler spills the sums.
template <int Rows, class Step>
OUT_OF_LINE void integerTile(const TileJob& job) {
  Sums sums[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) {
      const int32_t* terms = job.panel->terms + h * kLanes;
      sums[r][h] = r < kWinogradRows ? startingSums(terms, job.tile->terms[r]) : zeroSums();
    }
  }
  const auto* x = reinterpret_cast<const int16_t*>(job.tile + 1);
  const auto* w = static_cast<const Step*>(job.weights);
  uintptr_t ahead = job.ahead;
  for (int step = 0; step < job.steps; step++, w++, x += kTileRows * kStep) {
    ROLLED for (int k = 0; k < kStep / 2; k += 2) {
      const Pairs w0[2] = {weightsAt(*w, k, 0), weightsAt(*w, k, 1)};
      const Pairs w1[2] = {weightsAt(*w, k + 1, 0), weightsAt(*w, k + 1, 1)};
      UNROLLED for (int line = 0; line < kLinesAhead; line++) prefetch(ahead + 64 * line);
      UNROLLED for (int r = 0; r < Rows; r++) {
        const Pairs x0 = splatPair(readAs<int32_t>(x + r * kStep + k));
        const Pairs x1 = splatPair(readAs<int32_t>(x + r * kStep + k + kStep / 2));
        UNROLLED for (int h = 0; h < 2; h++) {
          if (r < kWinogradRows) {
            sums[r][h] = addProducts(sums[r][h], addPairs(x0, w1[h]), addPairs(x1, w0[h]));
          } else {
            sums[r][h] = addProducts(addProducts(sums[r][h], x0, w0[h]), x1, w1[h]);
          }
        }
      }
      ahead += 64 * kLinesAhead;
    }
  }
  Floats totals[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) totals[r][h] = toFloats(sums[r][h]);
  }
  for (int r = 0; r < Rows; r++) {
    for (int h = 0; h < 2; h++) {
      const Floats scale = times(splat(job.tile->scales[r]), load(job.panel->scales + h * kLanes));
      storeRow(job, r, h, timesPlus(totals[r][h], scale, load(job.panel->biases + h * kLanes)));
    }
  }
}

template <int Rows>
OUT_OF_LINE void floatTile(const TileJob& job) {
  Floats sums[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) sums[r][0] = sums[r][1] = splat(0.f);
  const auto* x = reinterpret_cast<const float*>(job.tile + 1);
  const auto* w = static_cast<const float*>(job.weights);
  for (int k = 1; k <= job.steps * kStep; k++) {
    const Floats weights[2] = {load(w), load(w + kLanes)};
    prefetch(job.ahead + k * 16 * kLinesAhead);
    UNROLLED for (int r = 0; r < Rows; r++) {
      const Floats value = splat(x[r * kStep]);
      UNROLLED for (int h = 0; h < 2; h++) sums[r][h] = timesPlus(value, weights[h], sums[r][h]);
    }
    w += kPanelWidth;
    x += k % kStep ? 1 : 1 + (kTileRows - 1) * kStep;
  }
  Floats totals[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) {
      totals[r][h] = add(sums[r][h], load(job.panel->biases + h * kLanes));
    }
  }
  for (int r = 0; r < Rows; r++) {
    for (int h = 0; h < 2; h++) storeRow(job, r, h, totals[r][h]);
  }
}

template <int Rows = kTileRows>
void runTile(const TileJob& job, int rows, Precision precision) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return runTile<Rows - 1>(job, rows, precision);
  }
  if (precision == Precision::f32) return floatTile<Rows>(job);
  precision == Precision::q8 ? integerTile<Rows, CoarseStep>(job)
                             : integerTile<Rows, FineStep>(job);
}

inline void widen(const CoarseStep* from, int steps, FineStep* to) {
  for (int step = 0; step < steps; step++) {
    for (int place = 0; place < kStep / 2; place++) {
      for (int half = 0; half < 2; half++) {
        const Pairs values = weightsAt(from[step], place, half);
        memcpy(to[step].values[place] + half * kPanelWidth, &values, sizeof values);
      }
    }
  }
}

void multiply(const std::byte* tiles, int rows, const Weights& weights, int panel, float* output,
              std::byte* scratch) {
  const size_t bytes = panelBytes(weights.precision, weights.inputs);
  TileJob job;
  job.panel = reinterpret_cast<const PanelHeader*>(weights.panels + panel * bytes);
  job.weights = job.panel + 1;
  job.steps = stepsIn(weights.inputs);
  job.outputStride = weights.outputs;
  job.columns = least(kPanelWidth, weights.outputs - panel * kPanelWidth);
  // A few tiles widen q8 weights as they go. More share one widened copy.
  Precision precision = weights.precision;
  if (precision == Precision::q8 && rows > 4 * kTileRows) {
    precision = Precision::q16;
    widen(static_cast<const CoarseStep*>(job.weights), job.steps,
          reinterpret_cast<FineStep*>(scratch));
    job.weights = scratch;
  }
  // The first few tiles fetch the next panel between them.
  const uintptr_t next = reinterpret_cast<uintptr_t>(job.panel) + bytes;
  job.ahead = next;
  for (int row = 0; row < rows; row += kTileRows) {
    job.tile = reinterpret_cast<const TileHeader*>(tiles);
    job.output = output + row * job.outputStride + panel * kPanelWidth;
    runTile(job, rows - row, precision);
    tiles += tileBytes(weights.precision, weights.inputs);
    const size_t fetched = size_t(job.steps) * kStep * 16 * kLinesAhead;
    if (job.ahead + fetched < next + bytes - sizeof(PanelHeader)) job.ahead += fetched;
  }
}

}  // namespace
}  // namespace residprobe
