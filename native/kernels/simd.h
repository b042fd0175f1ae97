// All that differs between CPUs: the vector types, their operations and the shape of the tile.
//
// `Pairs` holds two 16-bit integers in each lane, and `addProducts` adds both of a lane's products
// to that lane of `Sums`, wrapping around. `larger(a, b)` and `smaller(a, b)` keep a NaN in `b`.
// The first `kWinogradRows` rows of a tile trade half their multiplies for additions.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#if defined(LEVEL_avx512) || defined(LEVEL_zen512) || defined(LEVEL_avxvnni) || \
    defined(LEVEL_avx2) || defined(LEVEL_sse2)
#include <immintrin.h>
#define X86
#elif defined(LEVEL_neon)
#include <arm_neon.h>
#endif

#ifdef _MSC_VER
#define OUT_OF_LINE __declspec(noinline)
#define UNROLLED
#define ROLLED
#else
#define OUT_OF_LINE __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")
#endif

// Internal linkage throughout: the linker must never share a function between two levels.
namespace residprobe {
namespace {

#if defined(LEVEL_avx512) || defined(LEVEL_zen512)

#define VECTOR(operation) _mm512_##operation
constexpr int kLanes = 16, kTileRows = 10;
#ifdef LEVEL_zen512
// Zen has two pipes that multiply and two more that only add. This mix keeps all four busy.
constexpr int kWinogradRows = 6;
#else
constexpr int kWinogradRows = 0;
#endif
using Floats = __m512;
using Doubles = __m512d;
using Pairs = __m512i;
inline Pairs loadPairs(const int16_t* from) { return _mm512_load_si512(from); }
inline Pairs loadPairs(const int8_t* from) {
  return _mm512_cvtepi8_epi16(_mm256_loadu_si256((const __m256i*)from));
}
inline Pairs multiplyAdd(Pairs sums, Pairs a, Pairs b) { return _mm512_dpwssd_epi32(sums, a, b); }
inline void storeRounded(int16_t* to, Floats v) {
  _mm256_storeu_si256((__m256i*)to, _mm512_cvtepi32_epi16(_mm512_cvtps_epi32(v)));
}
inline Floats asFloats(Pairs bits) { return _mm512_castsi512_ps(bits); }
inline Floats zeroWhereLess(Floats a, Floats b, Floats v) {
  return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(a, b, _CMP_NLT_UQ), v);
}

#elif defined(LEVEL_avxvnni) || defined(LEVEL_avx2)

#define VECTOR(operation) _mm256_##operation
using Floats = __m256;
using Doubles = __m256d;
using Pairs = __m256i;
inline Pairs loadPairs(const int16_t* from) { return _mm256_load_si256((const Pairs*)from); }
inline Pairs loadPairs(const int8_t* from) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i*)from));
}
#ifdef LEVEL_avxvnni
constexpr int kLanes = 8, kTileRows = 5, kWinogradRows = 0;
inline Pairs multiplyAdd(Pairs sums, Pairs a, Pairs b) {
  return _mm256_dpwssd_avx_epi32(sums, a, b);
}
#else
constexpr int kLanes = 8, kTileRows = 4, kWinogradRows = 4;
inline Pairs multiplyAdd(Pairs sums, Pairs a, Pairs b) {
  return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
}
#endif
inline void storeRounded(int16_t* to, Floats v) {
  const Pairs whole = _mm256_cvtps_epi32(v);
  const __m128i high = _mm256_extracti128_si256(whole, 1);
  _mm_storeu_si128((__m128i*)to, _mm_packs_epi32(_mm256_castsi256_si128(whole), high));
}
inline Floats asFloats(Pairs bits) { return _mm256_castsi256_ps(bits); }
inline Floats zeroWhereLess(Floats a, Floats b, Floats v) {
  return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_NLT_UQ), v);
}

#elif defined(LEVEL_sse2)

#define VECTOR(operation) _mm_##operation
constexpr int kLanes = 4, kTileRows = 4, kWinogradRows = 0;
using Floats = __m128;
using Doubles = __m128d;
using Pairs = __m128i;
inline Pairs loadPairs(const int16_t* from) { return _mm_load_si128((const Pairs*)from); }
inline Pairs loadPairs(const int8_t* from) {
  const Pairs bytes = _mm_loadl_epi64((const Pairs*)from);
  return _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
}
inline Pairs multiplyAdd(Pairs sums, Pairs a, Pairs b) {
  return _mm_add_epi32(sums, _mm_madd_epi16(a, b));
}
inline void storeRounded(int16_t* to, Floats v) {
  const Pairs whole = _mm_cvtps_epi32(v);
  _mm_storel_epi64((Pairs*)to, _mm_packs_epi32(whole, whole));
}
inline Floats asFloats(Pairs bits) { return _mm_castsi128_ps(bits); }
inline Floats zeroWhereLess(Floats a, Floats b, Floats v) {
  return _mm_and_ps(_mm_cmpnlt_ps(a, b), v);
}

#endif

#if defined(X86)

#ifdef __GNUC__
// The intrinsics' own type has 64-bit lanes. With sums of that type, GCC keeps each one twice.
typedef int32_t Sums __attribute__((vector_size(4 * kLanes)));
#else
using Sums = Pairs;
#endif
inline Sums addProducts(Sums sums, Pairs a, Pairs b) {
  return Sums(multiplyAdd(Pairs(sums), a, b));
}
inline Floats load(const float* from) { return VECTOR(loadu_ps)(from); }
inline Doubles load(const double* from) { return VECTOR(loadu_pd)(from); }
inline void store(float* to, Floats v) { VECTOR(storeu_ps)(to, v); }
inline void store(double* to, Doubles v) { VECTOR(storeu_pd)(to, v); }
inline Floats splat(float x) { return VECTOR(set1_ps)(x); }
inline Doubles splat(double x) { return VECTOR(set1_pd)(x); }
inline Floats add(Floats a, Floats b) { return VECTOR(add_ps)(a, b); }
inline Floats subtract(Floats a, Floats b) { return VECTOR(sub_ps)(a, b); }
inline Floats times(Floats a, Floats b) { return VECTOR(mul_ps)(a, b); }
inline Floats divide(Floats a, Floats b) { return VECTOR(div_ps)(a, b); }
inline Floats larger(Floats a, Floats b) { return VECTOR(max_ps)(a, b); }
inline Floats smaller(Floats a, Floats b) { return VECTOR(min_ps)(a, b); }
#ifdef LEVEL_sse2
inline Floats timesPlus(Floats a, Floats b, Floats c) { return add(times(a, b), c); }
inline Doubles timesPlus(Doubles a, Doubles b, Doubles c) {
  return _mm_add_pd(_mm_mul_pd(a, b), c);
}
#else
inline Floats timesPlus(Floats a, Floats b, Floats c) { return VECTOR(fmadd_ps)(a, b, c); }
inline Doubles timesPlus(Doubles a, Doubles b, Doubles c) { return VECTOR(fmadd_pd)(a, b, c); }
#endif
inline Floats powerOfTwo(Floats whole) {
  return asFloats(VECTOR(slli_epi32)(VECTOR(cvtps_epi32)(add(whole, splat(127.f))), 23));
}
inline Pairs splatPair(int32_t pair) { return VECTOR(set1_epi32)(pair); }
inline Pairs addPairs(Pairs a, Pairs b) { return VECTOR(add_epi16)(a, b); }
inline Pairs timesPairs(Pairs a, Pairs b) { return VECTOR(mullo_epi16)(a, b); }
inline Sums zeroSums() { return Sums(splatPair(0)); }
inline Sums startingSums(const int32_t* columns, int32_t row) {
  return Sums(VECTOR(add_epi32)(loadPairs((const int16_t*)columns), splatPair(row)));
}
inline Floats toFloats(Sums sums) { return VECTOR(cvtepi32_ps)(Pairs(sums)); }

#elif defined(LEVEL_neon)

constexpr int kLanes = 4, kTileRows = 6, kWinogradRows = 0;
using Floats = float32x4_t;
using Doubles = float64x2_t;
using Pairs = int16x8_t;
// The two products of a lane are summed apart, and joined at the end.
struct Sums {
  int32x4_t low, high;
};
inline Floats load(const float* from) { return vld1q_f32(from); }
inline Doubles load(const double* from) { return vld1q_f64(from); }
inline void store(float* to, Floats v) { vst1q_f32(to, v); }
inline void store(double* to, Doubles v) { vst1q_f64(to, v); }
inline Floats splat(float x) { return vdupq_n_f32(x); }
inline Doubles splat(double x) { return vdupq_n_f64(x); }
inline Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
inline Floats subtract(Floats a, Floats b) { return vsubq_f32(a, b); }
inline Floats times(Floats a, Floats b) { return vmulq_f32(a, b); }
inline Floats divide(Floats a, Floats b) { return vdivq_f32(a, b); }
inline Floats larger(Floats a, Floats b) { return vmaxq_f32(a, b); }
inline Floats smaller(Floats a, Floats b) { return vminq_f32(a, b); }
inline Floats timesPlus(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
inline Doubles timesPlus(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
inline Floats zeroWhereLess(Floats a, Floats b, Floats v) {
  return vbslq_f32(vcltq_f32(a, b), splat(0.f), v);
}
inline Floats powerOfTwo(Floats whole) {
  return vreinterpretq_f32_s32(vshlq_n_s32(vcvtnq_s32_f32(add(whole, splat(127.f))), 23));
}
inline void storeRounded(int16_t* to, Floats v) { vst1_s16(to, vmovn_s32(vcvtnq_s32_f32(v))); }
inline Pairs loadPairs(const int16_t* from) { return vld1q_s16(from); }
inline Pairs loadPairs(const int8_t* from) { return vmovl_s8(vld1_s8(from)); }
inline Pairs splatPair(int32_t pair) { return vreinterpretq_s16_s32(vdupq_n_s32(pair)); }
inline Pairs addPairs(Pairs a, Pairs b) { return vaddq_s16(a, b); }
inline Pairs timesPairs(Pairs a, Pairs b) { return vmulq_s16(a, b); }
inline Sums addProducts(Sums sums, Pairs a, Pairs b) {
  return {vmlal_s16(sums.low, vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(sums.high, a, b)};
}
inline Sums zeroSums() { return {vdupq_n_s32(0), vdupq_n_s32(0)}; }
inline Sums startingSums(const int32_t* columns, int32_t row) {
  const int32x4_t start = vaddq_s32(vld1q_s32(columns), vdupq_n_s32(row));
  return {vzip1q_s32(start, vdupq_n_s32(0)), vzip2q_s32(start, vdupq_n_s32(0))};
}
inline Floats toFloats(Sums sums) { return vcvtq_f32_s32(vpaddq_s32(sums.low, sums.high)); }

#else

constexpr int kLanes = 1, kTileRows = 4, kWinogradRows = 0;
using Floats = float;
using Doubles = double;
using Sums = uint32_t;
struct Pairs {
  int16_t first, second;
};
inline Floats load(const float* from) { return *from; }
inline Doubles load(const double* from) { return *from; }
inline void store(float* to, Floats v) { *to = v; }
inline void store(double* to, Doubles v) { *to = v; }
inline Floats splat(float x) { return x; }
inline Doubles splat(double x) { return x; }
inline Floats add(Floats a, Floats b) { return a + b; }
inline Floats subtract(Floats a, Floats b) { return a - b; }
inline Floats times(Floats a, Floats b) { return a * b; }
inline Floats divide(Floats a, Floats b) { return a / b; }
inline Floats larger(Floats a, Floats b) { return a > b ? a : b; }
inline Floats smaller(Floats a, Floats b) { return a < b ? a : b; }
#ifdef __MINGW32__
// MinGW's fmaf rounds wrongly. The product is exact in a long double.
inline Floats timesPlus(Floats a, Floats b, Floats c) { return float((long double)a * b + c); }
#else
inline Floats timesPlus(Floats a, Floats b, Floats c) { return fmaf(a, b, c); }
#endif
inline Doubles timesPlus(Doubles a, Doubles b, Doubles c) { return fma(a, b, c); }
inline Floats zeroWhereLess(Floats a, Floats b, Floats v) { return a < b ? 0.f : v; }
inline Floats powerOfTwo(Floats whole) { return exp2f(whole); }
inline void storeRounded(int16_t* to, Floats v) { *to = int16_t(lrintf(v)); }
inline Pairs loadPairs(const int16_t* from) { return {from[0], from[1]}; }
inline Pairs loadPairs(const int8_t* from) { return {from[0], from[1]}; }
inline Pairs timesPairs(Pairs a, Pairs b) {
  return {int16_t(a.first * b.first), int16_t(a.second * b.second)};
}
inline Pairs splatPair(int32_t pair) { return {int16_t(pair), int16_t(pair >> 16)}; }
inline Pairs addPairs(Pairs a, Pairs b) {
  return {int16_t(a.first + b.first), int16_t(a.second + b.second)};
}
inline Sums addProducts(Sums sums, Pairs a, Pairs b) {
  return sums + Sums(a.first * b.first) + Sums(a.second * b.second);
}
inline Sums zeroSums() { return 0; }
inline Sums startingSums(const int32_t* columns, int32_t row) { return Sums(*columns) + Sums(row); }
inline Floats toFloats(Sums sums) { return float(int32_t(sums)); }

#endif

// A hint to bring a line into the second-level cache. The address need not be valid.
inline void prefetch([[maybe_unused]] uintptr_t address) {
#if defined(X86)
  _mm_prefetch((const char*)address, _MM_HINT_T1);
#elif defined(__GNUC__)
  __builtin_prefetch((const void*)address, 0, 2);
#endif
}

}  // namespace
}  // namespace residprobe
