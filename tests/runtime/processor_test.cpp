// What src/system/processor does for the executor, on whichever processor this runs.
#include "system/processor/processor.hpp"

#include <elf.h>

#include <cfenv>
#include <cstring>

#include "runtime_kernels.kpk.hpp"
#include "support/support.hpp"

namespace kp::test {

TEST(Processor, AKernelNeitherTakesNorChangesTheApplicationsFloatMode) {
  const Kernel saxpy = embedded::runtime_kernels().kernel("saxpy", Device::cpu());
  const Buffer x(Device::cpu(), std::vector{0x1p-30F, 0x1p127F});
  Buffer y(Device::cpu(), std::vector{1.F, 0x1p127F});

  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  saxpy.launch({.block = 2}, 2, 1.F, x, y);
  const int overflows = std::fetestexcept(FE_OVERFLOW);
  const volatile float tiny = 0x1p-30F;
  const volatile float sum_on_host = 1.F + tiny;
  std::fesetround(FE_TONEAREST);

  EXPECT_THAT(y.to_vector(), testing::ElementsAre(1.F, std::numeric_limits<float>::infinity()));
  EXPECT_EQ(overflows, 0);
  EXPECT_GT(sum_on_host, 1.F);
}

TEST(Processor, CodeForAnotherIsRefusedByName) {
  const processor::Family& other = processor::families[1 - processor::own_row];
  Image image = embedded::runtime_kernels().module("kernels").image(Device::cpu());
  std::memcpy(&image.code[offsetof(Elf64_Ehdr, e_machine)], &other.elf_machine,
              sizeof other.elf_machine);

  EXPECT_ERROR(Module("m", {image}).kernel("saxpy", Device::cpu()), device,
               std::string("it is for ") + other.name, processor::own.name);
}

}  // namespace kp::test
