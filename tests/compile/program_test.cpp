#include "compile/sources.hpp"
#include "toolchain/libraries.hpp"

namespace kp::test {

std::string declaration_in(const std::string& code, std::string_view kernel,
                           const Options& options = {}) {
  return Program({.code = code}, sm_90, options).compile().kernel(kernel).declaration();
}

TEST(Program, MakesEachKindOfOutput) {
  Program program(storing(7), sm_90);
  const Image cubin = program.compile();
  EXPECT_TRUE(cubin.code.starts_with("\177ELF"));
  EXPECT_EQ(constant_in(cubin), 7);
  EXPECT_GT(cubin.kernel("store").resources.registers, 0U);
  const Image ptx = program.compile(CodeType::ptx);
  EXPECT_EQ(ptx.target.name(), "compute_90");
  EXPECT_EQ(ptx.code, cubin.listing);
  EXPECT_EQ(program.compile(CodeType::ltoir).kernel("store").declaration(), "store(int* out)");
  EXPECT_ERROR(Program(storing(7), compute_80).compile(CodeType::cubin), invalid_argument,
               "needs an sm_ target");
  EXPECT_ERROR(Program(storing(7), Target::parse("sm_35")).compile(), unsupported, "sm_35",
               "sm_90");
}

TEST(Program, ExposesItsBackendUntilClosed) {
  Program program({.code = "__global__ void k() { int unused; }"}, sm_90);
  program.compile();
  EXPECT_EQ(program.backend(), CompilerBackend::nvrtc);
  EXPECT_THAT(nvrtc().log.text(program.handle()), HasSubstr("unused"));
  EXPECT_THAT(program.log(), HasSubstr("unused"));
  EXPECT_THAT(program.log(), Not(HasSubstr("ptxas")));
  program.close();
  program.close();
  EXPECT_ERROR(program.compile(), invalid_argument, "closed");
  EXPECT_ERROR(program.handle(), invalid_argument, "closed");
}

TEST(Program, ReportsErrorsWithFileAndLine) {
  const Scratch scratch;
  const fs::path header = scratch.write("inc/bad.h", "\n\nwrong here;\n");
  Program program({.code = "#include <bad.h>" + store_kernel, .name = "k.cu"}, sm_90,
                  {.include_folders = {scratch / "inc"}});
  EXPECT_ERROR(program.compile(), compile, header.string() + "(3)", "k.cu(2)");
  EXPECT_THAT(program.log(), HasSubstr("VALUE"));
  EXPECT_THAT(program.log(), Not(HasSubstr("__kp")));
}

TEST(Program, NeverSucceedsWithUselessOutput) {
  EXPECT_ERROR(Program({.code = "template <class T> __global__ void k(T*) {}"}, sm_90)
                   .compile(CodeType::ptx),
               compile, "no kernel", "--name-expr");
  EXPECT_ERROR(Program(twice_function, sm_90).compile(), compile, "no kernel in twice.cu");
  const Source hopper_only{
      .code = R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })"};
  EXPECT_ERROR(Program(hopper_only, Target::parse("compute_90")).compile(), compile, "wgmma");
  EXPECT_ERROR(Program(twice_caller, compute_80, {.relocatable = true}).compile(), link, "twice",
               "undefined");
  EXPECT_ERROR(Program({.code = std::string("__global__ void k() {}\0 lost", 28)}, sm_90).compile(),
               invalid_argument, "NUL");
}

TEST(Program, LearnsSignaturesHoweverAKernelIsDeclared) {
  EXPECT_EQ(declaration_in(R"(
#if 0
extern "C" __global__ void absent(int);
extern "C" __global__ void absent_too() {}
#endif
extern "C" { __global__ void __launch_bounds__(64) k(/* a, */ const int* __restrict__ a, float b[]) {} })",
                           "k"),
            "k(const int* a, float* b)");
  EXPECT_EQ(
      declaration_in("#define MAKE(T) extern \"C\" __global__ void k_##T(T* x) {}\nMAKE(float)",
                     "k_float"),
      "k_float(float*)");
  EXPECT_EQ(declaration_in("namespace a::b { extern \"C\" __global__ void k(double x) {} }", "k"),
            "k(double x)");
  EXPECT_EQ(
      declaration_in("__global__ void k(int x) {}\n__global__ void k(float x) {}", "k(float)"),
      "k(float x)");
  EXPECT_EQ(declaration_in("struct S { using type = short; };\n"
                           "template <class T> __global__ void k(typename T::type* x) {}",
                           "k", {.name_expressions = {"k<S>"}}),
            "k<S>(short* x)");
  EXPECT_EQ(declaration_in("extern \"C\" __global__ void k(float x) {}", "k",
                           {.name_expressions = {"k"}}),
            "k(float x)");
  EXPECT_EQ(declaration_in("namespace { struct S { int a; }; }\nstruct Opaque;\n"
                           "extern \"C\" __global__ void k(S s, Opaque* o, void* v) {}",
                           "k"),
            "k(S s, Opaque* o, void* v)");
}

TEST(Program, ReadsHeadersFromMemoryAndAsWindowsSavesThem) {
  const Scratch scratch;
  scratch.write("disk.h", "\xEF\xBB\xBF#pragma once\r\n// caf\xE9\r\n#define DISK \\\r\n 40\r\n");
  Source source = Source::from_file(scratch.write(
      "k.cu", "\xEF\xBB\xBF#include \"disk.h\"\r\n#include \"memory.h\"\r\n" + store_kernel));
  source.headers = {{"memory.h", "#define VALUE (DISK + 2)"}};
  EXPECT_EQ(constant_in(Program(source, sm_90).compile()), 42);
}

TEST(Program, HasTheStandardHeadersButPrefersTheUsersOwn) {
  std::string code;
  for (const char* header : {"cstdint", "stdint.h", "cstdio", "stdio.h", "cmath", "math.h",
                             "cfloat", "climits", "cassert", "cstddef", "cstdlib", "cstring",
                             "limits", "algorithm", "cuda.h", "cuda_runtime.h", "time.h"}) {
    code += formatted("#include <{}>\n", header);
  }
  code += R"(
struct Pair { char a; std::int64_t b; };
static_assert(offsetof(Pair, b) == 8 && INT_MAX == std::numeric_limits<std::int32_t>::max(), "");
static_assert(FLT_EPSILON == std::numeric_limits<float>::epsilon() && DBL_MAX == std::numeric_limits<double>::max(), "");
__global__ void other(float* x) { *x = std::max(std::sqrt(*x), float(M_PI)) + (*x == INFINITY ? NAN : 0); })";
  const Scratch scratch;
  scratch.write("time.h", "#define VALUE 5");
  Program program({.code = code + store_kernel}, sm_90, {.include_folders = {scratch.path()}});
  EXPECT_EQ(constant_in(program.compile()), 5);
  EXPECT_EQ(program.log(), "");
}

TEST(Program, TakesCubsUmbrellaHeader) {
  const Source source{.code = R"(#include <cub/cub.cuh>
__global__ void k(int* x) {
  __shared__ cub::BlockReduce<int, 64>::TempStorage storage;
  *x = cub::BlockReduce<int, 64>(storage).Sum(x[threadIdx.x]);
})"};
  EXPECT_GT(Program(source, sm_90).compile().kernel("k").resources.shared_bytes, 0U);
}

TEST(Program, TakesAWholeFileAndItsHeadersInMemoryThroughNvcc) {
  SKIP_UNLESS(find_in_toolkit(ToolkitPart::nvcc), "nvcc");
  const Scratch scratch;
  scratch.write("disk.h", "#define DISK 40");
  scratch.write("sub/memory.h", "#error");
  Source source = Source::from_file(scratch.write(
      "k.cu", "#include \"disk.h\"\n#include \"sub/memory.h\"" + store_kernel + "int main() {}"));
  source.headers = {{"sub/memory.h", "#define VALUE (DISK + 2)"}};
  Program program(source, sm_90);
  EXPECT_EQ(constant_in(program.compile()), 42);
  EXPECT_EQ(program.backend(), CompilerBackend::nvcc);

  source.headers["../outside.h"] = "";
  EXPECT_ERROR(Program(source, sm_90, {.compiler = "nvcc"}).compile(), invalid_argument,
               "../outside.h");
}

TEST(Program, ReportsSpills) {
  const Source hungry{.code = R"(
__global__ void k(float* x) {
  float v[64];
  for (int i = 0; i < 64; ++i) v[i] = x[i * 32];
  __syncthreads();
  for (int i = 0; i < 64; ++i) x[i] = v[i] * v[63 - i];
})"};
  const Options tight{.max_registers = 24};
  EXPECT_GT(Program(hungry, sm_90, tight).compile().kernel("k").resources.spill_bytes, 0U);
  const Image relinked = Program(precompiled(hungry, CodeType::ptx), sm_90, tight).compile();
  EXPECT_EQ(relinked.kernel("k").resources.registers, 24U);
  EXPECT_GT(relinked.kernel("k").resources.spill_bytes, 0U);
}

TEST(Program, GivesDeviceFunctionsTheOptionsOfKernels) {
  const Source divide{.code = "__device__ float divide(float a, float b) { return a / b; }"};
  const auto ptx = [&](const Options& options) {
    return Program(divide, compute_80, options).compile(CodeType::ptx).code;
  };
  EXPECT_THAT(ptx({}), testing::AllOf(HasSubstr(".visible .func"), HasSubstr("div.rn.f32"),
                                      Not(HasSubstr(".loc"))));
  EXPECT_THAT(ptx({.use_fast_math = true}), HasSubstr("div.approx.ftz.f32"));
  EXPECT_THAT(ptx({.line_info = true}), HasSubstr(".loc"));
  EXPECT_THAT(ptx({.debug = true}), HasSubstr(", debug"));
}

TEST(Program, TakesPtxThroughTheLinkerAndWarnsOfWhatThatIgnores) {
  const Warnings warnings;
  Program program(precompiled(storing(7), CodeType::ptx), sm_90, {.ftz = true, .line_info = true});
  const Image cubin = program.compile();
  EXPECT_EQ(program.backend(), CompilerBackend::nvjitlink);
  EXPECT_EQ(nvjitlink().cubin.bytes(program.handle()), cubin.code);
  EXPECT_THAT(cubin.options, testing::Contains("-lineinfo"));
  EXPECT_THAT(warnings.all(), ElementsAre("The option ftz (--ftz) has no effect on nvJitLink."));
}

const Source nvvm_store{.code = R"(
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
declare i32 @__nv_abs(i32)
define void @store(i32* %out) {
  %value = call i32 @__nv_abs(i32 -9)
  store i32 %value, i32* %out
  ret void
}
!nvvm.annotations = !{!0}
!nvvmir.version = !{!1}
!0 = !{void (i32*)* @store, !"kernel", i32 1}
!1 = !{i32 2, i32 0})",
                        .name = "store.ll",
                        .type = CodeType::nvvm};

TEST(Program, CompilesNvvmIrWithLibdevice) {
  Program program(nvvm_store, sm_90);
  EXPECT_EQ(constant_in(program.compile()), 9);
  EXPECT_EQ(program.backend(), CompilerBackend::nvvm);
  EXPECT_NE(program.handle(), nullptr);
  EXPECT_ERROR(
      Program({.code = "nonsense", .name = "a.ll", .type = CodeType::nvvm}, sm_90).compile(),
      compile, "a.ll");
  EXPECT_ERROR(Program(nvvm_store, Target::cpu()).compile(), unsupported, "GPUs only");
}

TEST(Program, MakesAFatbinOfSeveralTargets) {
  const Image fatbin = Program(storing(3), Target::parse_list("sm_80,sm_90a,compute_80")).compile();
  const Module module("m", {Image::from_bytes(fatbin.code)});
  EXPECT_EQ(module.image(sm_90).target.name(), "sm_90a");
  EXPECT_EQ(module.image(Target::parse("sm_120")).kernel("store").declaration(), "store(int* out)");
}

TEST(Program, NeverUsesAStalePrecompiledHeader) {
  const Scratch scratch;
  const Source source =
      Source::from_file(scratch.write("k.cu", "#include \"outer.h\"" + store_kernel));
  scratch.write("outer.h", "#include <inner.h>\n");
  const Options options{.include_folders = {scratch / "first", scratch / "second"},
                        .precompiled_headers = true};
  const auto value = [&] { return constant_in(Program(source, sm_90, options).compile()); };
  scratch.write("second/inner.h", "#define VALUE 1\n");
  EXPECT_EQ(value(), 1);
  EXPECT_EQ(value(), 1);
  scratch.write("second/inner.h", "#define VALUE 2\n");
  EXPECT_EQ(value(), 2);
  scratch.write("first/inner.h", "#define VALUE 3\n");
  EXPECT_EQ(value(), 3);
}

class ProgramRuns : public OnEachDevice {};
RUN_ON_EACH_DEVICE(ProgramRuns);

TEST_P(ProgramRuns, AsItIsAndFromAFile) {
  const Scratch scratch;
  const Image image = Program(storing(11), device().target()).compile();
  EXPECT_EQ(stored_by(image, device()), 11);
  const fs::path file = scratch / formatted("k{}", extension_of(image.type));
  image.save(file);
  EXPECT_EQ(stored_by(Module::from_file(file), device()), 11);
  EXPECT_EQ(Image::from_file(file).kernels, image.kernels);
}

TEST(ProgramOnGpu, RunsFromPtxAndNvvmIr) {
  SKIP_WITHOUT_GPU();
  const Device gpu = Device::cuda();
  EXPECT_EQ(stored_by(Program(precompiled(storing(7), CodeType::ptx), gpu.target()).compile(), gpu),
            7);
  EXPECT_EQ(stored_by(Program(nvvm_store, gpu.target()).compile(), gpu), 9);
}

}  // namespace kp::test
