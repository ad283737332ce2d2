// The extensions of an x86-64 processor, by GCC's names.
#ifdef __x86_64__

#include <cpuid.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "system/processor/processor.hpp"

namespace kp::processor {
namespace {

enum Register { eax, ebx, ecx, edx };

// The bits of XCR0 that say that the system saves an extension's registers.
constexpr std::uint32_t ymm_state = 0x6;
constexpr std::uint32_t zmm_state = 0xe6;
constexpr std::uint32_t tile_state = 0x60000;
constexpr std::uint32_t apx_state = 0x80000;

struct Extension {
  int bit;
  const char* name;
  std::uint32_t state = 0;
};

struct FeatureWord {
  unsigned leaf;
  unsigned subleaf;
  Register answer;
  std::vector<Extension> extensions;
};

// clang-format off
std::vector<FeatureWord> feature_words() {
  return {
    {1, 0, ecx, {{0, "sse3"}, {1, "pclmul"}, {9, "ssse3"}, {12, "fma"}, {13, "cx16"}, {19, "sse4.1"},
                 {20, "sse4.2"}, {22, "movbe"}, {23, "popcnt"}, {25, "aes"}, {26, "xsave"},
                 {28, "avx", ymm_state}, {29, "f16c"}, {30, "rdrnd"}}},
    {7, 0, ebx, {{0, "fsgsbase"}, {3, "bmi"}, {5, "avx2"}, {8, "bmi2"}, {11, "rtm"},
                 {16, "avx512f", zmm_state}, {17, "avx512dq"}, {18, "rdseed"}, {19, "adx"},
                 {21, "avx512ifma"}, {23, "clflushopt"}, {24, "clwb"}, {26, "avx512pf"},
                 {27, "avx512er"}, {28, "avx512cd"}, {29, "sha"}, {30, "avx512bw"}, {31, "avx512vl"}}},
    {7, 0, ecx, {{1, "avx512vbmi"}, {5, "waitpkg"}, {6, "avx512vbmi2"}, {8, "gfni"}, {9, "vaes"},
                 {10, "vpclmulqdq"}, {11, "avx512vnni"}, {12, "avx512bitalg"},
                 {14, "avx512vpopcntdq"}, {22, "rdpid"}, {27, "movdiri"}, {28, "movdir64b"}}},
    {7, 0, edx, {{8, "avx512vp2intersect"}, {14, "serialize"}, {22, "amx-bf16"}, {23, "avx512fp16"},
                 {24, "amx-tile", tile_state}, {25, "amx-int8"}}},
    {7, 1, eax, {{0, "sha512"}, {1, "sm3"}, {2, "sm4"}, {3, "raoint"}, {4, "avxvnni"},
                 {5, "avx512bf16"}, {7, "cmpccxadd"}, {21, "amx-fp16"}, {23, "avxifma"},
                 {31, "movrs"}}},
    {7, 1, edx, {{4, "avxvnniint8"}, {5, "avxneconvert"}, {8, "amx-complex"}, {10, "avxvnniint16"},
                 {21, "apxf", apx_state}}},
    {0x24, 0, ebx, {{1, "avx10.2"}}},
    {0x80000001, 0, ecx, {{0, "sahf"}, {5, "lzcnt"}, {6, "sse4a"}, {8, "prfchw"}, {11, "xop"},
                          {16, "fma4"}, {21, "tbm"}}},
    {0x80000008, 0, ebx, {{0, "clzero"}}},
  };
}
// clang-format on

/// All zeros for a leaf that the processor lacks.
std::array<unsigned, 4> ask_processor(unsigned leaf, unsigned subleaf) {
  std::array<unsigned, 4> answer{};
  __get_cpuid_count(leaf, subleaf, &answer[eax], &answer[ebx], &answer[ecx], &answer[edx]);
  return answer;
}

std::uint32_t saved_state() {
  if ((ask_processor(1, 0)[ecx] & bit_OSXSAVE) == 0) {
    return 0;
  }
  std::uint32_t low = 0;
  asm("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

std::vector<std::string> list_instruction_sets() {
  const std::uint32_t state = saved_state();
  std::vector<std::string> names;
  for (const FeatureWord& word : feature_words()) {
    const unsigned bits = ask_processor(word.leaf, word.subleaf)[word.answer];
    for (const Extension& extension : word.extensions) {
      if (((bits >> extension.bit) & 1) != 0 && (state & extension.state) == extension.state) {
        names.emplace_back(extension.name);
      }
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

const std::vector<std::string>& native_instruction_sets() {
  static const auto& names = *new std::vector(list_instruction_sets());
  return names;
}

}  // namespace kp::processor

#endif
