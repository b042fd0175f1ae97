#include <array>

#include "kernels.h"

#if defined(HAS_avx2) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(HAS_avx2)
#include <cpuid.h>
#endif

namespace residprobe {

extern const Kernels zen512Kernels, avx512Kernels, avxvnniKernels, avx2Kernels, sse2Kernels,
    neonKernels, portableKernels;

#if defined(HAS_avx2)
namespace {

// eax, ebx, ecx, edx
std::array<uint32_t, 4> identify(int leaf, int subleaf = 0) {
  std::array<uint32_t, 4> r{};
#ifdef _MSC_VER
  __cpuidex(reinterpret_cast<int*>(r.data()), leaf, subleaf);
#else
  __cpuid_count(leaf, subleaf, r[0], r[1], r[2], r[3]);
#endif
  return r;
}

// The registers that the operating system saves across a task switch.
uint32_t savedRegisters() {
#ifdef _MSC_VER
  return uint32_t(_xgetbv(0));
#else
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#endif
}

bool hasAll(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

}  // namespace

std::vector<const Kernels*> supportedKernels() {
  constexpr uint32_t kFmaXsaveAvx = 1u << 12 | 1u << 27 | 1u << 28, kAvx2 = 1u << 5;
  constexpr uint32_t kAvx512FDqBwVl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31, kVnni = 1u << 11;
  constexpr uint32_t kYmmState = 0x06, kZmmState = 0xe6, kAuthenticAmd = 0x68747541;

  const bool hasAvx2 = identify(0)[0] >= 7 && hasAll(identify(1)[2], kFmaXsaveAvx) &&
                       hasAll(savedRegisters(), kYmmState) && hasAll(identify(7)[1], kAvx2);
  const bool hasAvx512 = hasAvx2 && hasAll(savedRegisters(), kZmmState) &&
                         hasAll(identify(7)[1], kAvx512FDqBwVl) && hasAll(identify(7)[2], kVnni);
  std::vector<const Kernels*> levels;
  if (hasAvx512 && identify(0)[1] == kAuthenticAmd) levels.push_back(&zen512Kernels);
  if (hasAvx512) levels.push_back(&avx512Kernels);
#ifdef HAS_avxvnni
  constexpr uint32_t kAvxVnni = 1u << 4;
  if (hasAvx2 && identify(7)[0] >= 1 && hasAll(identify(7, 1)[0], kAvxVnni))
    levels.push_back(&avxvnniKernels);
#endif
  if (hasAvx2) levels.push_back(&avx2Kernels);
  levels.insert(levels.end(), {&sse2Kernels, &portableKernels});
  return levels;
}
#elif defined(HAS_neon)
std::vector<const Kernels*> supportedKernels() { return {&neonKernels, &portableKernels}; }
#else
std::vector<const Kernels*> supportedKernels() { return {&portableKernels}; }
#endif

}  // namespace residprobe
