// The vector levels that this processor can run. The build asks too, so this file depends on nothing else.
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace cldrf {

// 4 for x86-64-v4 (AVX-512), 3 for x86-64-v3 (AVX2), and else 0. The compiler may use any instruction set of a level,
// so all are checked, and so is the operating system's support for the level's registers.
inline int processor_level() {
#if defined(__x86_64__)
  unsigned eax, ebx, ecx, edx;
  const auto has = [&](unsigned leaf, const unsigned& word, unsigned bits) {
    return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) && (word & bits) == bits;
  };
  const bool v2 = has(1, ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) &&
                  has(0x80000001, ecx, bit_LAHF_LM);
  const bool v3 = v2 && has(1, ecx, bit_AVX | bit_F16C | bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE) &&
                  has(7, ebx, bit_AVX2 | bit_BMI | bit_BMI2) && has(0x80000001, ecx, bit_LZCNT);
  if (!v3) return 0;
  const bool v4 = has(7, ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL);
  constexpr unsigned kAvxRegisters = 0x6, kAvx512Registers = 0xe6;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  if (v4 && (saved & kAvx512Registers) == kAvx512Registers) return 4;
  if ((saved & kAvxRegisters) == kAvxRegisters) return 3;
#endif
  return 0;
}

}  // namespace cldrf
