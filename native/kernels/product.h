// Tiles of activations times one panel of weights.
#pragma once

#include "pack.h"

namespace residprobe {
namespace {

// Lines of the next panel that a tile prefetches for every four inputs. Two tiles fetch all of it.
constexpr int kLinesAhead = (kLanes + 7) / 8;

struct TileArgs {
  const TileHeader* tile;
  const PanelHeader* panel;
  const void* weights;
  int blocks;
  uintptr_t ahead;  // where the tile starts to prefetch
  float* output;
  size_t outputStride;
  int columns;
};

inline void storeRow(const TileArgs& args, int row, int half, Floats value) {
  const int column = half * kLanes;
  if (column >= args.columns) return;
  storeUpTo(args.output + row * args.outputStride + column, value, args.columns - column);
}

// The weights of half a panel for the pair of inputs at `place` in a block.
inline Pairs weightsAt(const Q16Block& block, int place, int half) {
  return loadPairs(block.values[place] + half * kPanelWidth);
}

inline Pairs weightsAt(const Q8Block& block, int place, int half) {
  const Pairs units = loadPairs(block.units + half * kPanelWidth);
  return timesPairs(loadPairs(block.multiples[place] + half * kPanelWidth), units);
}

// Integer sums wrap around on the way and are exact at the end, whatever their order. Winograd's
// rows use (x0 + w1)(x1 + w0) = x0 w0 + x1 w1 + x0 x1 + w0 w1, and start from minus the last two.
// Out of line and free of branches, or the compiler spills the sums.
template <int Rows, class QBlock>
OUT_OF_LINE void integerTile(const TileArgs& args) {
  Sums sums[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) {
      const int32_t* terms = args.panel->terms + h * kLanes;
      sums[r][h] = r < kWinogradRows ? startingSums(terms, args.tile->terms[r]) : zeroSums();
    }
  }
  const auto* x = reinterpret_cast<const int16_t*>(args.tile + 1);
  const auto* w = static_cast<const QBlock*>(args.weights);
  uintptr_t ahead = args.ahead;
  for (int block = 0; block < args.blocks; block++, w++, x += kTileRows * kQBlockSize) {
    ROLLED for (int k = 0; k < kQBlockSize / 2; k += 2) {
      const Pairs w0[2] = {weightsAt(*w, k, 0), weightsAt(*w, k, 1)};
      const Pairs w1[2] = {weightsAt(*w, k + 1, 0), weightsAt(*w, k + 1, 1)};
      UNROLLED for (int line = 0; line < kLinesAhead; line++) prefetch(ahead + 64 * line);
      UNROLLED for (int r = 0; r < Rows; r++) {
        const Pairs x0 = splatPair(readAs<int32_t>(x + r * kQBlockSize + k));
        const Pairs x1 = splatPair(readAs<int32_t>(x + r * kQBlockSize + k + kQBlockSize / 2));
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
      const Floats scale =
          times(splat(args.tile->scales[r]), load(args.panel->scales + h * kLanes));
      storeRow(args, r, h, timesPlus(totals[r][h], scale, load(args.panel->biases + h * kLanes)));
    }
  }
}

template <int Rows>
OUT_OF_LINE void floatTile(const TileArgs& args) {
  Floats sums[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) sums[r][0] = sums[r][1] = splat(0.f);
  const auto* x = reinterpret_cast<const float*>(args.tile + 1);
  const auto* w = static_cast<const float*>(args.weights);
  for (int k = 1; k <= args.blocks * kQBlockSize; k++) {
    const Floats weights[2] = {load(w), load(w + kLanes)};
    prefetch(args.ahead + k * 16 * kLinesAhead);
    UNROLLED for (int r = 0; r < Rows; r++) {
      const Floats value = splat(x[r * kQBlockSize]);
      UNROLLED for (int h = 0; h < 2; h++) sums[r][h] = timesPlus(value, weights[h], sums[r][h]);
    }
    w += kPanelWidth;
    x += k % kQBlockSize ? 1 : 1 + (kTileRows - 1) * kQBlockSize;
  }
  Floats totals[Rows][2];
  UNROLLED for (int r = 0; r < Rows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) {
      totals[r][h] = add(sums[r][h], load(args.panel->biases + h * kLanes));
    }
  }
  for (int r = 0; r < Rows; r++) {
    for (int h = 0; h < 2; h++) storeRow(args, r, h, totals[r][h]);
  }
}

template <int Rows = kTileRows>
void runTile(const TileArgs& args, int rows, Precision precision) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return runTile<Rows - 1>(args, rows, precision);
  }
  if (precision == Precision::f32) return floatTile<Rows>(args);
  precision == Precision::q8 ? integerTile<Rows, Q8Block>(args) : integerTile<Rows, Q16Block>(args);
}

inline void widen(const Q8Block* from, int blocks, Q16Block* to) {
  for (int block = 0; block < blocks; block++) {
    for (int place = 0; place < kQBlockSize / 2; place++) {
      for (int half = 0; half < 2; half++) {
        const Pairs values = weightsAt(from[block], place, half);
        memcpy(to[block].values[place] + half * kPanelWidth, &values, sizeof values);
      }
    }
  }
}

void multiply(const std::byte* tiles, int rows, const PackedMatrix& weights, int panel,
              float* output, std::byte* scratch) {
  const size_t bytes = panelBytes(weights.precision, weights.inputs);
  TileArgs args;
  args.panel = reinterpret_cast<const PanelHeader*>(weights.panels + panel * bytes);
  args.weights = args.panel + 1;
  args.blocks = qBlocksIn(weights.inputs);
  args.outputStride = weights.outputs;
  args.columns = min(kPanelWidth, weights.outputs - panel * kPanelWidth);
  // For up to four tiles, q8 weights are widened to 16 bits in the loop. For more, once up front.
  Precision precision = weights.precision;
  if (precision == Precision::q8 && rows > 4 * kTileRows) {
    precision = Precision::q16;
    widen(static_cast<const Q8Block*>(args.weights), args.blocks,
          reinterpret_cast<Q16Block*>(scratch));
    args.weights = scratch;
  }
  // Each of the first few tiles prefetches a part of the next panel.
  const uintptr_t next = reinterpret_cast<uintptr_t>(args.panel) + bytes;
  args.ahead = next;
  for (int row = 0; row < rows; row += kTileRows) {
    args.tile = reinterpret_cast<const TileHeader*>(tiles);
    args.output = output + row * args.outputStride + panel * kPanelWidth;
    runTile(args, rows - row, precision);
    tiles += tileBytes(weights.precision, weights.inputs);
    const size_t fetched = size_t(args.blocks) * kQBlockSize * 16 * kLinesAhead;
    if (args.ahead + fetched < next + bytes - sizeof(PanelHeader)) args.ahead += fetched;
  }
}

}  // namespace
}  // namespace residprobe
