#include "core/target_choice.hpp"
#include "support/support.hpp"
#include "system/text.hpp"

namespace kp::test {

TEST(Target, ReadsItsOwnNames) {
  for (const char* name :
       {"cpu", "cpu_aarch64", "sm_75", "sm_90a", "sm_100f", "compute_80", "compute_120a"}) {
    EXPECT_EQ(Target::parse(name).name(), name);
  }
  for (const char* name : {"", "a", "sm_", "sm90", "sm_9", "sm_090", "sm_80a", "sm_90f", "SM_90",
                           "gfx_90a", "cpu_riscv64"}) {
    EXPECT_ERROR(Target::parse(name), invalid_argument, "Unknown target", "sm_90");
  }
  EXPECT_EQ(join(names_of(Target::parse_list("sm_90, cpu,sm_90")), " "), "sm_90 cpu");
}

TEST(Target, ChoosesByNvidiasRules) {
  const auto best = [](std::string_view built, std::string_view device) {
    return join(names_of(best_targets(Target::parse_list(built), Target::parse(device))), " ");
  };
  EXPECT_EQ(best("compute_75,sm_80,sm_86,sm_90,cpu", "sm_89"), "sm_86 sm_80 compute_75");
  EXPECT_EQ(best("sm_80,compute_80,compute_90,sm_90,sm_90a", "sm_90"),
            "sm_90a sm_90 compute_90 compute_80");
  EXPECT_EQ(best("sm_90,sm_90a,compute_90a,compute_90", "sm_100"), "compute_90");
  EXPECT_EQ(best("sm_100a,sm_100f,compute_100f,sm_120f", "sm_103"), "sm_100f compute_100f");
  EXPECT_EQ(best("sm_100f,compute_100f,sm_120a,sm_120f", "sm_121"), "sm_120f");
  EXPECT_EQ(best("sm_86,compute_86,cpu", "sm_80"), "");
  EXPECT_EQ(best("sm_90,cpu,cpu_aarch64", "cpu"), "cpu");
  EXPECT_EQ(best("sm_90,cpu,cpu_aarch64", "cpu_aarch64"), "cpu_aarch64");
  EXPECT_EQ(best("sm_90,cpu", "cpu_aarch64"), "");
}

}  // namespace kp::test
