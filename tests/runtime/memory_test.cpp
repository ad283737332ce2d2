#include <sys/wait.h>
#include <unistd.h>

#include "runtime_kernels.kpk.hpp"
#include "support/support.hpp"

namespace kp::test {

class DeviceMemory : public OnEachDevice {};
RUN_ON_EACH_DEVICE(DeviceMemory);

TEST_P(DeviceMemory, CopiesSlicesBetweenDevices) {
  const Buffer host(Device::cpu(), std::vector{1, 2, 3, 4});
  const Buffer<int> there(device(), 4);
  there.slice(1, 2).memory().copy_from(host.slice(2, 2).memory());
  EXPECT_THAT(there.to_vector(), testing::ElementsAre(0, 3, 4, 0));
  host.memory().copy_from(there.memory());
  EXPECT_EQ(host.to_vector(), there.to_vector());
  EXPECT_TRUE(Buffer<int>(device(), 0).to_vector().empty());
}

TEST_P(DeviceMemory, RefusesWhatDoesNotFit) {
  Buffer<int> buffer(device(), 4);
  EXPECT_ERROR(buffer.write(std::vector{1, 2, 3}), invalid_argument, "12 bytes into 16 bytes");
  EXPECT_ERROR(buffer.slice(3, 2), invalid_argument, "do not lie within");
  EXPECT_ERROR(Memory(device(), std::size_t{1} << 50), out_of_memory, "1.0 PiB");
  EXPECT_ERROR(Memory(Stream(device()), std::size_t{1} << 50), out_of_memory, "1.0 PiB");
  EXPECT_ERROR(Buffer<double>(device(), SIZE_MAX / 4), out_of_memory, "cannot be addressed");
}

TEST_P(DeviceMemory, IsOrderedByStreamsAndEvents) {
  const Stream first(device());
  const Stream second = Stream::borrow(device(), first.handle());
  const Stream third(device());
  const Memory memory(first, 1 << 24);
  const Event start = first.record();
  memory.fill(std::byte{7}, second);
  const Event filled = second.record();
  third.wait(filled);
  std::vector<std::byte> last(3);
  memory.slice(memory.size() - 3, 3).read(last, third);
  third.synchronize();
  EXPECT_THAT(last, testing::Each(std::byte{7}));
  EXPECT_TRUE(filled.done());
  EXPECT_GT(filled.milliseconds_since(start), 0);
}

TEST(Devices, AreNamedAndChosen) {
  EXPECT_EQ(Device::parse("cpu"), Device::all().back());
  EXPECT_EQ(Device::best(embedded::runtime_kernels()), Device::best());
  EXPECT_ERROR(Device::parse("gpu"), invalid_argument, "cuda:0");
  EXPECT_ERROR(Device::cuda(99), not_found, "GPU");
}

TEST(Devices, TheCpuWorksAfterFork) {
  const Kernel saxpy = embedded::runtime_kernels().kernel("saxpy", Device::cpu());
  Buffer x(Device::cpu(), std::vector(1 << 20, 1.F));
  const auto double_all = [&] { saxpy.launch({.grid = 4096, .block = 256}, x.size(), 1, x, x); };
  double_all();
  const pid_t child = ::fork();
  if (child == 0) {
    double_all();
    ::_exit(std::ranges::count(x.to_vector(), 4.F) == 1 << 20 ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace kp::test
