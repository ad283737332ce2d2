#include "core/names.hpp"

#include "core/parameter_types.hpp"
#include "support/support.hpp"

namespace kp::test {

using testing::ElementsAre;

TEST(Names, DemanglesKernels) {
  const SourceName step = demangle("_ZN7physics4stepIfLi4EEEvPKT_St4pairIiiE");
  EXPECT_EQ(step.name, "physics::step<float, 4>");
  EXPECT_THAT(*step.parameter_types, ElementsAre("float const*", "std::pair<int, int>"));
  EXPECT_EQ(demangle("_ZN33_GLOBAL__N__00000000_4_k_cu__Z1gi2anEPi").name, "an");
  EXPECT_EQ(demangle("_ZN27_INTERNAL_00000000_4_k_cu_k5tableE").name, "table");
  EXPECT_EQ(demangle("__nv_static_18__b60668df_4_p_cu_c__Z2stPi").name, "st");
  EXPECT_EQ(demangle("_ZL5table.1").name, "table");
  EXPECT_FALSE(demangle("saxpy").parameter_types);
  EXPECT_EQ(demangle("f").name, "f") << "a C name is not a mangled type";
}

TEST(Names, HaveOneSpelling) {
  EXPECT_EQ(canonical_name("&k< std::size_t , 4u >"), canonical_name("k<unsigned long, 4>"));
  EXPECT_EQ(canonical_name("k<unsigned const *>"), "k<const unsigned int*>");
  EXPECT_NE(canonical_name("k<long>"), canonical_name("k<long long>"));
  EXPECT_EQ(base_name("a::b<c::d>::step<e::f>(int)"), "step");
}

TEST(Names, FindKernels) {
  const auto kernel = [](std::string name, std::string symbol, std::string_view type) {
    return KernelInfo{std::move(name), std::move(symbol), {describe_parameter(type, {})}};
  };
  const Image image{
      .kernels = {kernel("fill<unsigned long>", "a", "int"), kernel("fill<float>", "b", "int"),
                  kernel("io::copy", "c", "int"), kernel("scale", "d", "float*"),
                  kernel("scale", "e", "double const*"), kernel("io::sum", "f", "int"),
                  kernel("sum", "g", "int")},
      .lowered_names = {{"fill<real>", "b"}}};
  EXPECT_EQ(image.kernel("fill<size_t>").lowered_name, "a");
  EXPECT_EQ(image.kernel("fill< real >").lowered_name, "b");
  EXPECT_EQ(image.kernel("copy").lowered_name, "c");
  EXPECT_EQ(image.kernel("scale(const double *)").lowered_name, "e");
  EXPECT_EQ(image.kernel("sum").lowered_name, "g");
  EXPECT_ERROR(image.kernel("fill"), invalid_argument, "fill<float>", "fill<unsigned long>");
  EXPECT_ERROR(image.kernel("scale"), invalid_argument, "scale(float*)");
  EXPECT_ERROR(image.kernel("scael"), not_found, "Did you mean scale?");
  EXPECT_ERROR(image.kernel(""), not_found, "no kernel");
}

TEST(ParameterTypes, TellWhatAPointerPointsTo) {
  const Parameter input = describe_parameter("const float4 *__restrict", {});
  EXPECT_EQ(input.type, "const float4*");
  EXPECT_EQ(input.scalar, ScalarType::float32);
  EXPECT_EQ(input.element_size, 16U);
  EXPECT_FALSE(input.writable);
  EXPECT_TRUE(describe_parameter("float const**", {}).writable);
  EXPECT_EQ(describe_parameter("float const**", {}).scalar, ScalarType::none);
  EXPECT_EQ(describe_parameter("Box<float*>", {.size = 8, .alignment = 8}).kind,
            Parameter::Kind::aggregate);
}

}  // namespace kp::test
