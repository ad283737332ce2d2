#include "runtime/cpu/executor.hpp"

#include <cfenv>
#include <cstdlib>
#include <thread>

#include "runtime/cpu/device_printf.hpp"
#include "support/support.hpp"

namespace kp::cpu {
namespace {

Library load_library() {
  static const std::string code =
      Pack::open(EXECUTOR_PACK).image("executor", Target::parse("cpu")).code;
  return Library(std::as_bytes(std::span(code)));
}

template <typename Element>
void launch_on(const Library& library, const char* kernel, Shape grid, Shape block, Element* data) {
  void* argument = static_cast<void*>(&data);
  launch(library.kernel(kernel).value(), grid, block, 0, &argument);
}

std::vector<float> thirds(const Library& library) {
  std::vector<float> x(64 * 50);
  launch_on(library, "add_thirds", {64, 1, 1}, {50, 1, 1}, x.data());
  return x;
}

std::vector<float> expected_thirds() {
  std::vector<float> x(64 * 50);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<float>(i) / 3;
  }
  return x;
}

TEST(Executor, EachLibraryHasItsOwnVariables) {
  // More than a process may usually have open files.
  std::vector<Library> libraries;
  while (libraries.size() < 1100) {
    int launches = 0;
    launch_on(libraries.emplace_back(load_library()), "count_launch", {1, 1, 1}, {1, 1, 1},
              &launches);
    ASSERT_EQ(launches, 1);
  }
  const Extent variable = libraries.front().variable("launches").value();
  EXPECT_EQ(variable.size, sizeof(int));
  EXPECT_EQ(*static_cast<int*>(variable.address), 1);
  EXPECT_FALSE(libraries.front().kernel("launches"));
}

TEST(Executor, RefusesOtherBytesAndImpossibleShapes) {
  EXPECT_ERROR(Library(std::vector<std::byte>(999)), device, "cannot load CPU code");
  int* nowhere = nullptr;
  EXPECT_ERROR(launch_on(load_library(), "count_launch", {1, 0, 1}, {1, 1, 1}, nowhere),
               invalid_argument, "grid's y size is 0");
  EXPECT_ERROR(launch_on(load_library(), "count_launch", {1, 1, 1}, {32, 33, 1}, nowhere),
               invalid_argument, "1056 threads");
}

TEST(Executor, LaunchesFromManyThreads) {
  const Library library = load_library();
  const std::vector<float> expected = expected_thirds();
  std::vector<std::jthread> threads;
  while (threads.size() < 4) {
    threads.emplace_back([&] {
      for (int round = 0; round < 200; ++round) {
        ASSERT_TRUE(thirds(library) == expected);
      }
    });
  }
}

TEST(Executor, SurvivesFork) {
  const Library library = load_library();
  const std::vector<float> before = thirds(library);
  EXPECT_EXIT(std::_Exit(thirds(library) == before ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Executor, IgnoresAndKeepsTheCallersRounding) {
  const Library library = load_library();
  const std::vector<float> expected = expected_thirds();
  std::fesetround(FE_UPWARD);
  const std::vector<float> got = thirds(library);
  const std::vector<float> rounded_up = expected_thirds();
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(got == expected);
  EXPECT_FALSE(rounded_up == expected);
}

TEST(DevicePrintf, ReadsPackedArguments) {
  const struct {
    int width = 6;
    double real = 2.5;
    int small = 257;
    long long large = -(1LL << 40);
    const char* text = "text";
  } arguments;
  const Formatted formatted = format_device_printf("%*.2f|%hhu|%lld|%-5s|%%|%n|%",
                                                   reinterpret_cast<const std::byte*>(&arguments));
  EXPECT_EQ(formatted.text, "  2.50|1|-1099511627776|text |%|%n|%");
  EXPECT_EQ(formatted.argument_count, 5);
}

}  // namespace
}  // namespace kp::cpu
