// Tiles of activations times one panel of weights.
#pragma once

#include "pack.h"

namespace residprobe {
namespace {

struct TileJob {
  const TileHeader* tile;
  const PanelHeader* panel;
  const void* weights;
  int steps;
  uintptr_t ahead;  // where the tile prefetches one line for every four inputs
  float* output;
  size_t outputStride;
  int columns;
};

inline void storeRow(const TileJob& job, int row, int half, Floats value) {
  const int column = half * kLanes;
  if (column >= job.columns) return;
  storeUpTo(job.output + row * job.outputStride + column, value, job.columns - column);
}

// Integer sums wrap around on the way and are exact at the end, whatever their order. Winograd's
// rows use (x0 + w1)(x1 + w0) = x0 w0 + x1 w1 + x0 x1 + w0 w1, and start from minus the last two.
// Out of line and free of branches, or the compiler spills the sums.
template <int Rows>
OUT_OF_LINE void integerTile(const TileJob& job) {
  Sums sums[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) {
      const int32_t* terms = job.panel->terms + h * kLanes;
      sums[r][h] = r < kWinogradRows ? startingSums(terms, job.tile->terms[r]) : zeroSums();
    }
  }
  const auto* x = reinterpret_cast<const int16_t*>(job.tile + 1);
  const auto* w = static_cast<const int16_t*>(job.weights);
  uintptr_t ahead = job.ahead;
  constexpr int kHalf = kStep / 2, kQuads = kStep / 4;
  for (int quad = 1; quad <= job.steps * kQuads; quad++) {
    const Pairs w0[2] = {loadPairs(w), loadPairs(w + kPanelWidth)};
    const Pairs w1[2] = {loadPairs(w + 2 * kPanelWidth), loadPairs(w + 3 * kPanelWidth)};
    prefetch(ahead);
    UNROLLED for (int r = 0; r < Rows; r++) {
      const Pairs x0 = splatPair(readAs<int32_t>(x + r * kStep));
      const Pairs x1 = splatPair(readAs<int32_t>(x + r * kStep + kHalf));
      UNROLLED for (int h = 0; h < 2; h++) {
        if (r < kWinogradRows) {
          sums[r][h] = addProducts(sums[r][h], addPairs(x0, w1[h]), addPairs(x1, w0[h]));
        } else {
          sums[r][h] = addProducts(addProducts(sums[r][h], x0, w0[h]), x1, w1[h]);
        }
      }
    }
    ahead += 64;
    w += 4 * kPanelWidth;
    x += quad % kQuads ? 2 : 2 + kTileRows * kStep - kHalf;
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
    prefetch(job.ahead + k * 16);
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
  precision == Precision::f32 ? floatTile<Rows>(job) : integerTile<Rows>(job);
}

// Turns a q8 panel into the q16 layout.
inline void widen(const CoarseStep* __restrict from, int steps, int16_t* __restrict to) {
  for (int step = 0; step < steps; step++, from++) {
    for (int pair = 0; pair < kStep / 2; pair++, to += 2 * kPanelWidth) {
      for (int i = 0; i < 2 * kPanelWidth; i++) {
        to[i] = int16_t(from->multiples[pair][i] * from->units[i]);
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
  if (weights.precision == Precision::q8) {
    widen(static_cast<const CoarseStep*>(job.weights), job.steps, (int16_t*)scratch);
    job.weights = scratch;
  }
  // The first few tiles fetch the next panel between them.
  const uintptr_t next = reinterpret_cast<uintptr_t>(job.panel) + bytes;
  job.ahead = next;
  for (int row = 0; row < rows; row += kTileRows) {
    job.tile = reinterpret_cast<const TileHeader*>(tiles);
    job.output = output + row * job.outputStride + panel * kPanelWidth;
    runTile(job, rows - row, weights.precision);
    tiles += tileBytes(weights.precision, weights.inputs);
    const size_t fetched = size_t(job.steps) * kStep * 16;
    if (job.ahead + fetched < next + bytes - sizeof(PanelHeader)) job.ahead += fetched;
  }
}

}  // namespace
}  // namespace residprobe
