// What reaches the driver for a tensor map, and what never does.

#include "fake_driver/fixture.hpp"

namespace kp::test {

using DriverTensorMap = WithFakeDriver;

TEST_F(DriverTensorMap, DimensionsArriveWithTheContiguousOneFirst) {
  Buffer<float> values(gpu, 4096);
  const TensorMap plain(values, {2, 8, 64}, {1, 4, 16});
  EXPECT_STREQ(fake_last_tensor_map(),
               "type 7, shape 64,8,2, strides 256,2048, box 16,4,1, steps 1,1,1, swizzle 0, "
               "promotion 0, fill 0");
  EXPECT_EQ(plain.box_bytes(), 256);

  // A bare pointer does not say where it is, and the stride of a single row may be anything.
  const TensorMap elaborate(strided_view(values.data(), {1, 8, 28}, {3, 160, 4}), {1, 7, 16},
                            {.swizzle = 64,
                             .l2_promotion = 256,
                             .element_strides = {1, 2, 1},
                             .nan_fill = true,
                             .tf32 = true});
  EXPECT_STREQ(fake_last_tensor_map(),
               "type 11, shape 28,8,1, strides 160,16, box 16,7,1, steps 1,2,1, swizzle 2, "
               "promotion 3, fill 1");
  EXPECT_EQ(elaborate.device(), gpu);
  EXPECT_EQ(elaborate.box_bytes(), 256);
  EXPECT_EQ(elaborate.kernel_argument().as_tensor_map().stored_to->size, 7 * 160 + 28 * 4);
}

TEST_F(DriverTensorMap, ItKeepsItsBuffer) {
  const TensorMap map(Buffer<short>(gpu, 5), {5}, {8}, {.read_only = true});
  EXPECT_THAT(fake_last_tensor_map(), testing::StartsWith("type 1, shape 5,"));
  EXPECT_STREQ(fake_live_objects(), "1 allocation");
  EXPECT_EQ(map.kernel_argument().as_tensor_map().stored_to, nullptr);
}

TEST_F(DriverTensorMap, EachRuleIsNamed) {
  Buffer<int> buffer(gpu, 64);
  int* const address = buffer.data();
  const StridedView square = strided_view(address, {64, 64});
  struct Case {
    StridedView array;
    std::vector<std::int64_t> box;
    TensorMapOptions options;
    const char* message;
  };
  const Case cases[] = {
      {strided_view(address, {}), {}, {}, "1 to 5 dimensions, not 0"},
      {strided_view(address, {1, 1, 1, 1, 1, 4}), {}, {}, "1 to 5 dimensions, not 6"},
      {strided_view(address, {0, 4}), {1, 4}, {}, "axis 0 must be from 1 to 2^32, not 0"},
      {strided_view(address, {(1LL << 32) + 1}), {4}, {}, "2^32, not 4294967297"},
      {strided_view(address, {4, 4}, {4, 16}), {4, 4}, {}, "last axis must be contiguous"},
      {strided_view(address, {4, 5}),
       {4, 4},
       {},
       "multiple of 16 bytes, from 0 to below 2^40, not 20"},
      {strided_view(address, {4, 4}, {-16, 4}), {4, 4}, {}, "not -16"},
      {strided_view(address, {4, 4}, {1LL << 40, 4}), {4, 4}, {}, "not 1099511627776"},
      {strided_view(address + 1, {4}), {4}, {}, "address must be a multiple of 16"},
      {strided_view(reinterpret_cast<std::array<int, 3>*>(address), {4}),
       {4},
       {},
       "8 bytes, not 12"},
      {strided_view(std::as_const(buffer), {4}), {4}, {}, "Set read_only"},
      {strided_view(address, {6}), {4}, {}, "spans 24 bytes, and a store would overwrite"},
      {square, {4}, {}, "has 2 dimensions, but the box has 1"},
      {square, {257, 4}, {}, "the box must be from 1 to 256 along each axis, not 257 along axis 0"},
      {square, {4, 0}, {}, "not 0 along axis 1"},
      {square, {4, 6}, {}, "multiple of 16 bytes, not 24"},
      {square, {256, 256}, {}, "the box has 262144 bytes"},
      {square, {4, 16}, {.swizzle = 32}, "at most 32 bytes, not 64"},
      {square, {4, 4}, {.swizzle = 16}, "swizzle must be 0, 32, 64 or 128 bytes, not 16"},
      {square, {4, 4}, {.l2_promotion = 32}, "l2_promotion must be 0, 64, 128 or 256"},
      {square, {4, 4}, {.element_strides = {9, 1}}, "element_strides must be from 1 to 8"},
      {square, {4, 4}, {.element_strides = {1, 2}}, "1 along the last axis"},
      {square, {4, 4}, {.nan_fill = true}, "nan_fill needs"},
      {square, {4, 4}, {.tf32 = true}, "tf32 needs"},
  };
  for (const Case& wrong : cases) {
    EXPECT_ERROR(TensorMap(wrong.array, wrong.box, wrong.options), invalid_argument, wrong.message);
  }
}

TEST_F(DriverTensorMap, ItNeedsAGpuThatHasBulkCopiesAndAParameterThatIsOne) {
  Buffer<int> old(old_gpu, 4);
  EXPECT_ERROR(TensorMap(old, {4}, {4}), unsupported, "sm_90 or later", "sm_80");

  Buffer<float> values(gpu, 4);
  EXPECT_ERROR(module().kernel("iota<float>", gpu).launch({}, TensorMap(values, {4}, {4})),
               invalid_argument, "got a tensor map", "__grid_constant__");
}

}  // namespace kp::test
