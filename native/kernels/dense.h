// The float64 product behind the probes.
#pragma once

#include "rows.h"

namespace residprobe {
namespace {

constexpr int kDoubleLanes = sizeof(Doubles) / sizeof(double);
constexpr int kDenseRows = kLanes == 16 ? 12 : 6, kDenseColumns = 2 * kDoubleLanes;

// Copies `count` lines of `depth` values into strips: [strip][depth][Width], padded with zeros.
template <int Width>
void packStrips(const double* from, int count, size_t lineStride, int depth, size_t depthStride,
                double* to) {
  // Where lines lie side by side, whole strips are copied in the order of memory.
  const int whole = lineStride == 1 ? count / Width * Width : 0;
  for (int k = 0; k < depth; k++) {
    for (int first = 0; first < whole; first += Width) {
      memcpy(to + first * depth + k * Width, from + first + k * depthStride,
             Width * sizeof(double));
    }
  }
  to += whole * depth;
  for (int first = whole; first < count; first += Width) {
    const int lines = min(Width, count - first);
    for (int k = 0; k < depth; k++, to += Width) {
      const double* line = from + first * lineStride + k * depthStride;
      UNROLLED for (int i = 0; i < Width; i++) to[i] = i < lines ? line[i * lineStride] : 0.;
    }
  }
}

// `left` is a packed strip, or else rows that are `rowStride` apart.
template <bool IsPacked>
OUT_OF_LINE void denseTile(const double* left, size_t rowStride, const double* right, int depth,
                           double* product) {
  Doubles sums[kDenseRows][2];
  UNROLLED for (int r = 0; r < kDenseRows; r++) sums[r][0] = sums[r][1] = splat(0.);
  for (int k = 0; k < depth; k++, left += IsPacked ? kDenseRows : 1, right += kDenseColumns) {
    const Doubles columns[2] = {load(right), load(right + kDoubleLanes)};
    UNROLLED for (int r = 0; r < kDenseRows; r++) {
      const Doubles value = splat(left[IsPacked ? r : r * rowStride]);
      UNROLLED for (int h = 0; h < 2; h++) sums[r][h] = timesPlus(value, columns[h], sums[r][h]);
    }
  }
  UNROLLED for (int r = 0; r < kDenseRows; r++) {
    UNROLLED for (int h = 0; h < 2; h++) {
      store(product + r * kDenseColumns + h * kDoubleLanes, sums[r][h]);
    }
  }
}

// sum += factor * left * right for Depth rows of `right`, which are read without packing.
template <int Depth>
void addRows(const Matrix& sum, const Matrix& left, const Matrix& right, int k, int columns,
             double factor) {
  double amounts[kDenseRows][Depth];
  for (int r = 0; r < sum.rows; r++) {
    for (int i = 0; i < Depth; i++)
      amounts[r][i] = factor * left.values[r * left.rowStride + (k + i) * left.columnStride];
  }
  for (int column = 0; column < columns; column += kDoubleLanes) {
    Doubles values[Depth];
    UNROLLED for (int i = 0; i < Depth; i++) {
      const double* from = right.values + (k + i) * right.rowStride + column;
      prefetch(uintptr_t(from) + Depth * right.rowStride * sizeof(double));
      values[i] = load(from);
    }
    for (int r = 0; r < sum.rows; r++) {
      double* to = sum.values + r * sum.rowStride + column;
      Doubles total = load(to);
      UNROLLED for (int i = 0; i < Depth; i++) total =
          timesPlus(splat(amounts[r][i]), values[i], total);
      store(to, total);
    }
  }
}

void addTiles(const Matrix& sum, const Matrix& left, const Matrix& right, double factor,
              std::byte* scratch) {
  auto* rows = reinterpret_cast<double*>(scratch);
  double* columns = rows + kDenseBlock * kDenseDepth;
  for (int k = 0; k < left.columns; k += kDenseDepth) {
    const int depth = min(kDenseDepth, left.columns - k);
    // Rows that are used once are not worth packing.
    const bool usesOnce = sum.columns <= kDenseColumns && left.columnStride == 1;
    const int inPlace = usesOnce ? sum.rows / kDenseRows * kDenseRows : 0;
    const double* source = left.values + k * left.columnStride;
    packStrips<kDenseRows>(source + inPlace * left.rowStride, sum.rows - inPlace, left.rowStride,
                           depth, left.columnStride, rows + inPlace * depth);
    packStrips<kDenseColumns>(right.values + k * right.rowStride, sum.columns, right.columnStride,
                              depth, right.rowStride, columns);
    for (int row = 0; row < sum.rows; row += kDenseRows) {
      for (int column = 0; column < sum.columns; column += kDenseColumns) {
        double product[kDenseRows][kDenseColumns];
        const double* strip = columns + column * depth;
        if (row < inPlace) {
          denseTile<false>(source + row * left.rowStride, left.rowStride, strip, depth, product[0]);
        } else {
          denseTile<true>(rows + row * depth, 0, strip, depth, product[0]);
        }
        const int width = min(kDenseColumns, sum.columns - column);
        for (int r = 0; r < min(kDenseRows, sum.rows - row); r++) {
          double* to = sum.values + (row + r) * sum.rowStride + column * sum.columnStride;
          for (int c = 0; c < width; c++) to[c * sum.columnStride] += factor * product[r][c];
        }
      }
    }
  }
}

void addProduct(const Matrix& sum, const Matrix& left, const Matrix& right, double factor,
                std::byte* scratch) {
  const bool isThin = sum.rows <= kDenseRows && sum.columnStride == 1 && right.columnStride == 1;
  const int streamed = isThin ? sum.columns / kDoubleLanes * kDoubleLanes : 0;
  if (streamed > 0) {
    int k = 0;
    for (; k + 8 <= left.columns; k += 8) addRows<8>(sum, left, right, k, streamed, factor);
    for (; k < left.columns; k++) addRows<1>(sum, left, right, k, streamed, factor);
  }
  if (streamed == sum.columns) return;
  const auto rest = [streamed](Matrix matrix) {
    matrix.values += streamed;
    matrix.columns -= streamed;
    return matrix;
  };
  addTiles(rest(sum), left, rest(right), factor, scratch);
}

}  // namespace
}  // namespace residprobe
