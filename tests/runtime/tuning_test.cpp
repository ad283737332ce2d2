#include <thread>

#include "pack/draft.hpp"
#include "runtime/pack_state.hpp"
#include "support/support.hpp"
#include "system/text.hpp"
#include "variant_kernels.kpk.hpp"

namespace kp::test {

class Tuned : public OnEachDevice {
 protected:
  /// Makes a file of the embedded pack.
  Tuned() {
    const Archive& archive = *detail::PackState::of(embedded::variant_kernels()).archive();
    detail::PackDraft draft(file);
    archive.for_each("", [&](const Entry& entry) { draft.merge(archive, entry); });
    draft.archive().commit();
  }

  TunedKernel open(std::string_view name) const {
    return Pack::open(file).tuned_kernel(name, device());
  }

  /// Of count_up, as if `winner` had been the fastest at `size`.
  Tuning tuning_won_by(std::size_t winner, Dim3 size) const {
    Buffer<int> counts(device(), std::vector(2, 0));
    Buffer<int> seen(device(), std::vector(3, 0));
    const Argument arguments[] = {Argument::integer(2), Argument::of(counts), Argument::of(seen)};
    Tuning tuning = open("count_up").measure({2}, arguments, {.scratch = {"seen"}, .rounds = 1});
    tuning.winner = winner;
    tuning.size = size;
    return tuning;
  }

  /// The STEP, grid and block that count_up runs with.
  std::vector<int> seen_by(const TunedKernel& count_up, int n) const {
    Buffer<int> counts(device(), std::vector(n, 0));
    Buffer<int> seen(device(), std::vector(3, 0));
    count_up.launch({.size = n}, n, counts, seen);
    EXPECT_THAT(counts.to_vector(), testing::Each(1));
    return seen.to_vector();
  }

  static constexpr std::size_t single = 0;
  static constexpr std::size_t broad = 1;
  static constexpr std::size_t doubled = 2;

  const Scratch scratch;
  const fs::path file = scratch / "variants.kpk";
};
RUN_ON_EACH_DEVICE(Tuned);

TEST_P(Tuned, DefaultIsTheFirstVariantThatTakesTheSize) {
  const TunedKernel count_up = open("count_up");
  EXPECT_EQ(count_up.info().declaration(), "count_up(int n, int* counts, int* seen)");
  EXPECT_EQ(seen_by(count_up, 65), (std::vector{1, 3, 32}));
  EXPECT_FALSE(count_up.choice(65).tuned_size);

  EXPECT_EQ(count_up.choice(100'001).index, broad);
  EXPECT_EQ(count_up.choice(200'002).index, doubled);
  EXPECT_ERROR(count_up.choice(200'001), invalid_argument, "size of 200001",
               "broad: It takes sizes up to 200000", "double: It takes only multiples of 2");
  EXPECT_ERROR(count_up.choice({1, 65536}), invalid_argument, "grid of 1,65536 is past the limit");
  EXPECT_ERROR(count_up.choice(-1), invalid_argument, "negative");
}

TEST_P(Tuned, TakesTheWinnerAtTheNearestSize) {
  tuning_won_by(broad, 100).store(file);
  tuning_won_by(doubled, 10'000).store(file);
  const TunedKernel count_up = open("count_up");

  EXPECT_EQ(seen_by(count_up, 100), (std::vector{1, 2, 64}));
  EXPECT_EQ(seen_by(count_up, 1002), (std::vector{2, 16, 32}));
  EXPECT_EQ(count_up.choice(1).tuned_size.value_or(0).x, 100);
  EXPECT_EQ(count_up.choice(1000).index, broad) << "the smaller of two that are as near";
  EXPECT_EQ(count_up.choice(9999).index, broad) << "the nearest does not take an odd size";

  tuning_won_by(single, 100).store(file);
  EXPECT_EQ(open("count_up").choice(100).index, single);
  EXPECT_EQ(count_up.choice(100).index, broad) << "an open pack stays as it was";
}

TEST_P(Tuned, IgnoresAnotherDevicesWinners) {
  Tuning tuning = tuning_won_by(broad, 100);
  tuning.device_name = "Another device";
  tuning.store(file);
  EXPECT_FALSE(open("count_up").choice(100).tuned_size);
}

TEST_P(Tuned, WarnsOfWinnersForOtherCodeUntilItIsTunedAgain) {
  const Tuning tuning = tuning_won_by(broad, 100);
  {
    const Archive archive(file);
    detail::PackDraft draft(file);
    archive.for_each("", [&](const Entry& entry) { draft.merge(archive, entry); });
    draft.archive().entry({"winners", "variants/count_up"}).links = {
        formatted("{}\t{}\t8,1,1\tdouble\t1.5\t0123", device().name(), device().target().name())};
    draft.archive().commit();
  }

  const Warnings warnings;
  EXPECT_FALSE(open("count_up").choice(8).tuned_size);
  tuning.store(file);
  EXPECT_EQ(open("count_up").choice(8).index, broad);
  EXPECT_THAT(warnings.all(), testing::ElementsAre(testing::HasSubstr("measured for other code")));
}

TEST_P(Tuned, ChoosesAlikeOnManyThreadsAndForMoreSizesThanItKeeps) {
  tuning_won_by(doubled, 100).store(file);
  const TunedKernel count_up = open("count_up");
  std::atomic<int> wrong = 0;
  const auto choose_all = [&] {
    for (int size = 1; size < 6000; ++size) {
      const VariantChoice choice = count_up.choice(size);
      const bool is_even = size % 2 == 0;
      wrong += choice.index != (is_even ? doubled : single) ||
               choice.config.grid.x != blocks(size, is_even ? 64 : 32);
    }
  };
  {
    const std::jthread threads[] = {std::jthread(choose_all), std::jthread(choose_all)};
  }
  choose_all();
  EXPECT_EQ(wrong, 0);
}

TEST_P(Tuned, TunersAtOnceLoseNoWinner) {
  const Tuning tuning = tuning_won_by(broad, 1);
  {
    std::vector<std::jthread> tuners;
    for (int size = 1; size <= 8; ++size) {
      tuners.emplace_back([&, size] {
        Tuning own = tuning;
        own.size = size;
        own.store(file);
      });
    }
  }
  const TunedKernel count_up = open("count_up");
  for (int size = 1; size <= 8; ++size) {
    EXPECT_EQ(count_up.choice(size).tuned_size.value_or(0).x, size);
  }
  Pack::open(file).verify();
}

TEST_P(Tuned, TunesInOneCallAndLeavesTheArrays) {
  const Stream stream(device());
  const Buffer x(device(), std::vector(3 * 200, 0.5F));
  Buffer sums(device(), std::vector(3, 1.F));
  const Tuning tuning = tune(file, "row_sum", device(), {{3, 200}, stream}, 200, x, sums);
  EXPECT_THAT(sums.to_vector(), testing::Each(1.F));
  EXPECT_THAT(tuning.times.back().reason, testing::HasSubstr("100000000 bytes of dynamic shared"));

  const TunedKernel row_sum = open("row_sum");
  EXPECT_EQ(row_sum.choice({3, 200}).index, tuning.winner);
  row_sum.launch({{3, 200}, stream}, 200, x, sums);
  row_sum.launch({{0, 200}, stream}, 200, x, sums);
  EXPECT_THAT(sums.to_vector(), testing::Each(101.F));

  EXPECT_ERROR(tune(file, "row_sum", device(), {{3, 200}}, 200, x, sums.data()), invalid_argument,
               "Argument 3 (sums)", "could not put back");
}

TEST_P(Tuned, ComparesBfloat16AsNumbers) {
  const auto measure = [&](std::uint16_t second_bits) {
    const Buffer first(device(), std::vector<std::uint16_t>{0x3f80});
    const Buffer second(device(), std::vector{second_bits});
    Buffer out(device(), std::vector<std::uint16_t>{0});
    const Argument arguments[] = {
        Argument::integer(2), Argument::of(first), Argument::of(second),
        Argument::pointer(
            {.address = out.data(), .element_type = ScalarType::bfloat16, .size = 2})};
    return open("pick").measure({1}, arguments, {.rounds = 1});
  };
  EXPECT_TRUE(measure(0x3f81).times.back().microseconds);
  EXPECT_ERROR(measure(0x3fc0), invalid_argument, "element 0 is 1.5 from second, but 1 from first");
}

TEST_P(Tuned, StoresNothingForOtherCode) {
  Tuning tuning = tuning_won_by(broad, 100);
  tuning.kernel = "pick";
  const std::string before = read_file(file);
  EXPECT_ERROR(tuning.store(file), invalid_argument, "other code for pick than was measured");
  EXPECT_EQ(read_file(file), before);
}

}  // namespace kp::test
