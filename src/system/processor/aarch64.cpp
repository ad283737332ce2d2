// The extensions of an Arm processor, as Linux reports them.
#ifdef __aarch64__

#include <sys/auxv.h>
#include <sys/prctl.h>

#include <algorithm>

#include "system/processor/processor.hpp"

namespace kp::processor {
namespace {

struct Extension {
  int bit;
  const char* name;
};

struct FeatureWord {
  unsigned long key;
  std::vector<Extension> extensions;
};

// The names are those of /proc/cpuinfo. What no compiler emits is left out.
// clang-format off
std::vector<FeatureWord> feature_words() {
  return {
    {AT_HWCAP, {{1, "asimd"}, {3, "aes"}, {4, "pmull"}, {5, "sha1"}, {6, "sha2"}, {7, "crc32"},
                {8, "atomics"}, {9, "fphp"}, {10, "asimdhp"}, {12, "asimdrdm"}, {13, "jscvt"},
                {14, "fcma"}, {15, "lrcpc"}, {17, "sha3"}, {18, "sm3"}, {19, "sm4"}, {20, "asimddp"},
                {21, "sha512"}, {22, "sve"}, {23, "asimdfhm"}, {25, "uscat"}, {26, "ilrcpc"},
                {27, "flagm"}, {29, "sb"}, {30, "paca"}}},
    {AT_HWCAP2, {{1, "sve2"}, {2, "sveaes"}, {3, "svepmull"}, {4, "svebitperm"}, {5, "svesha3"},
                 {6, "svesm4"}, {7, "flagm2"}, {8, "frint"}, {9, "svei8mm"}, {10, "svef32mm"},
                 {11, "svef64mm"}, {12, "svebf16"}, {13, "i8mm"}, {14, "bf16"}, {16, "rng"},
                 {23, "sme"}, {34, "cssc"}, {36, "sve2p1"}, {37, "sme2"}, {43, "mops"},
                 {46, "lrcpc3"}, {47, "lse128"}}},
  };
}
// clang-format on

std::vector<std::string> list_instruction_sets() {
  std::vector<std::string> names;
  for (const FeatureWord& word : feature_words()) {
    const unsigned long bits = ::getauxval(word.key);
    for (const Extension& extension : word.extensions) {
      if (((bits >> extension.bit) & 1) != 0) {
        names.emplace_back(extension.name);
      }
    }
  }

  // Code that was built for one length of SVE's vectors gives wrong results with another.
  if (const int setting = ::prctl(PR_SVE_GET_VL, 0, 0, 0, 0); setting > 0) {
    names.push_back("sve" + std::to_string((setting & PR_SVE_VL_LEN_MASK) * 8) + "bits");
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
