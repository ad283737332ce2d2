// Devices, contexts, streams and memory.

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "fake_driver/fixture.hpp"

namespace kp::test {

using DriverDevice = WithFakeDriver;

std::uintptr_t context_now() {
  std::uintptr_t context = 0;
  cuCtxGetCurrent(&context);
  return context;
}

/// Makes every kind of object on `device`, uses it and drops it.
void use_everything(const Module& kernels, Device device) {
  const Stream stream(device);
  Buffer<float> plain(device, 4);
  const Memory pooled(stream, 16);
  kernels.kernel("saxpy", device).launch({.stream = stream}, 4, 2, plain, pooled);
  stream.record().synchronize();
}

TEST_F(DriverDevice, GpusAreListedInOrder) {
  std::vector<std::string> found;
  for (const Device device : Device::all()) {
    found.push_back(device.id() + " " + device.target().name());
  }
  EXPECT_THAT(found, testing::ElementsAre("cuda:0 sm_90", "cuda:1 sm_90", "cuda:2 sm_80",
                                          "cpu " + Target::host_cpu().name()));
  EXPECT_EQ(old_gpu.name(), "Fake 80");
  EXPECT_EQ(Target::parse_list("native"), Target::parse_list("sm_90,sm_80"));
  EXPECT_ERROR(Device::cuda(3), not_found, "3 GPUs");
}

TEST_F(DriverDevice, AnotherLibrarysContextAndCaptureModeAreLeftAsTheyWere) {
  std::uintptr_t foreign = 0;
  cuCtxCreate_v2(&foreign, 0, 0);
  int mode = 1;
  cuThreadExchangeStreamCaptureMode(&mode);

  for (const Device device : {gpu, second_gpu, old_gpu}) {
    use_everything(module(), device);
    device.synchronize();
  }

  EXPECT_EQ(context_now(), foreign);
  cuThreadExchangeStreamCaptureMode(&mode);
  EXPECT_EQ(mode, 1);
}

TEST_F(DriverDevice, AThreadWithNoContextIsOnlyLeftWithTheFirstGpus) {
  use_everything(module(), second_gpu);
  EXPECT_EQ(context_now(), 0);
  use_everything(module(), gpu);
  EXPECT_EQ(context_now(), 1);
}

TEST_F(DriverDevice, ThreadsShareModulesAndDropEachOthersObjects) {
  const Module kernels = module();
  std::vector<std::jthread> threads;
  for (const Device device : {gpu, gpu, second_gpu, second_gpu}) {
    threads.emplace_back([&, device, memory = Memory(Stream(old_gpu), 8)] {
      for (int round = 0; round < 20; ++round) {
        use_everything(kernels, device);
      }
    });
  }
  threads.clear();
  EXPECT_STREQ(fake_live_objects(), "2 modules");
}

TEST_F(DriverDevice, AForkedChildIsToldWhyItHasNoGpu) {
  const pid_t child = ::fork();
  if (child == 0) {
    const bool is_told = fails([&] { Memory(gpu, 1); }, ErrorKind::device, {"A forked process"});
    ::_exit(is_told ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(DriverDevice, ValuesTravelBetweenGpusAndTheHost) {
  const Buffer first(gpu, std::vector{1, 2, 3});
  const Buffer<int> second(second_gpu, 3);
  const Buffer<int> host(Device::cpu(), 3);

  second.memory().copy_from(first.memory());
  second.slice(1, 1).memory().fill(std::byte{0xff});
  host.memory().copy_from(second.memory());

  EXPECT_THAT(host.to_vector(), testing::ElementsAre(1, -1, 3));
}

TEST_F(DriverDevice, EventsOrderAndTimeStreams) {
  const Kernel iota = module().kernel("iota<float>", gpu);
  const Stream producer(gpu);
  const Stream consumer(second_gpu);
  const Event start = producer.record();
  iota.launch({.stream = producer}, nullptr);
  const Event end = producer.record();
  EXPECT_FALSE(end.done());
  trace();

  consumer.wait(end);
  consumer.synchronize();

  EXPECT_EQ(trace(),
            formatted("{0} waits for {1}; host waits for {0}", number(consumer), number(producer)));
  EXPECT_TRUE(end.done());
  EXPECT_EQ(end.milliseconds_since(start), 1);
}

TEST_F(DriverDevice, PooledMemoryIsFreedInItsStreamsOrder) {
  std::uintptr_t name = 0;
  {
    const Memory memory = [&] {
      const Stream stream(gpu);
      name = number(stream);
      return Memory(stream, 8);
    }();
    EXPECT_STREQ(fake_live_objects(), "1 allocation, 1 stream");
  }
  EXPECT_EQ(trace(), formatted("free on {}", name));

  allocate_and_drop(Stream(old_gpu), 8);
  EXPECT_EQ(trace(), "free");
}

TEST_F(DriverDevice, ThePoolsSpareMemoryIsTakenBackBeforeGivingUp) {
  const std::size_t most = gpu_memory_bytes * 3 / 4;
  allocate_and_drop(Stream(gpu), most);
  const Memory kept(gpu, most);
  EXPECT_ERROR(Memory(gpu, most), out_of_memory, "allocate 768", "cuda:0", "out of memory");
}

}  // namespace kp::test
