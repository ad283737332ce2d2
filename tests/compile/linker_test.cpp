#include "compile/sources.hpp"
#include "runtime/cuda/context.hpp"
#include "toolchain/toolkit.hpp"

namespace kp::test {

Image link_all(const std::vector<Source>& inputs, const Options& options = {},
               Target target = sm_90) {
  Linker linker(target, options);
  for (const Source& input : inputs) {
    linker.add(input);
  }
  return linker.link();
}

const Source other_twice{.code = "__device__ int twice(int x) { return 3 * x; }",
                         .name = "thrice.cu"};

TEST(Linker, TakesEveryKindOfInput) {
  for (const CodeType type : {CodeType::ptx, CodeType::cubin, CodeType::ltoir}) {
    EXPECT_EQ(
        link_all({twice_caller, precompiled(twice_function, type)}).kernel("store").declaration(),
        "store(int* out)");
  }
  const Image function = Program(twice_function, sm_90).compile(CodeType::cubin);
  EXPECT_EQ(Linker(sm_90).add(twice_caller).add(make_fatbin({&function, 1})).link().kernels.size(),
            1U);
}

TEST(Linker, OptimisesAcrossInputs) {
  EXPECT_EQ(constant_in(link_all({twice_caller, twice_function}, {.lto = true}, compute_80)), 42);
}

TEST(Linker, RefusesConflictingDefinitionsAndMergesIdenticalOnes) {
  for (const CodeType type : {CodeType::ptx, CodeType::cubin}) {
    const Source twice = precompiled(twice_function, type);
    const Source thrice = precompiled(other_twice, type);
    EXPECT_ERROR(link_all({twice_caller, twice, thrice}), link, "twice(int)", "conflicting",
                 twice.name, thrice.name);
    EXPECT_EQ(link_all({twice_caller, twice, twice}).code, link_all({twice_caller, twice}).code);
  }
  EXPECT_ERROR(link_all({twice_caller, twice_function, other_twice}, {.lto = true}), link,
               "conflicting");
  EXPECT_ERROR(link_all({twice_caller, precompiled(twice_function, CodeType::ltoir),
                         precompiled(other_twice, CodeType::ltoir)}),
               link, "twice", "thrice.ltoir");
  EXPECT_ERROR(link_all({twice_caller, precompiled(twice_function, CodeType::ltoir),
                         precompiled(other_twice, CodeType::ptx)}),
               link, "twice", "thrice.ptx");
}

TEST(Linker, TakesTheDeviceRuntimeAsAnInputBesideLtoIr) {
  SKIP_UNLESS(find_in_toolkit(ToolkitPart::device_runtime), "libcudadevrt");
  const Source runtime = Source::from_file(require_in_toolkit(ToolkitPart::device_runtime));
  const Image image =
      link_all({twice_caller, precompiled(twice_function, CodeType::ltoir), runtime});
  EXPECT_EQ(image.kernel("store").declaration(), "store(int* out)");
}

TEST(Linker, NamesUndefinedSymbolsEvenAfterAFailedLink) {
  SKIP_UNLESS(nvjitlink().version() >= 128, "an nvJitLink that keeps a log");
  Source too_new = precompiled(twice_function, CodeType::ptx);
  too_new.code.replace(too_new.code.find(".version ") + 9, 1, "19");
  EXPECT_ERROR(link_all({twice_caller, too_new}), link, "twice.ptx", "version 19.");

  // This one we cannot foresee, so nvJitLink itself fails on it.
  Source malformed = precompiled(twice_function, CodeType::ptx);
  malformed.code = replace_all(malformed.code, "ret;", "return;");
  EXPECT_ERROR(link_all({twice_caller, malformed}), link, "twice.ptx");

  for (const CodeType type : {CodeType::ptx, CodeType::cubin, CodeType::ltoir}) {
    const Source caller = precompiled(twice_caller, type);
    EXPECT_ERROR(link_all({caller}), link, "twice(int)", "undefined", caller.name);
  }
  EXPECT_ERROR(
      link_all(
          {{.code =
                "extern __device__ int shared_count;\n__global__ void k() { ++shared_count; }"}}),
      link, "shared_count is undefined");
}

TEST(Linker, RefusesWhatWouldBeEmptyOrForAnotherGpu) {
  EXPECT_ERROR(link_all({}), invalid_argument, "no input");
  EXPECT_ERROR(link_all({twice_function}), compile, "no kernel");
  EXPECT_ERROR(link_all({{.name = "e.ptx", .type = CodeType::ptx}}), link, "e.ptx is empty");
  EXPECT_ERROR(link_all({precompiled(storing(1), CodeType::cubin)}, {}, Target::parse("sm_80")),
               link, "sm_90", "sm_80");
  Linker closed(sm_90);
  closed.close();
  EXPECT_ERROR(closed.add(twice_caller), invalid_argument, "closed");
}

const Source child_kernel{.code = R"(
struct Pair { double a; int b; };
extern "C" __global__ void child(Pair pair, float scale, int* out) { *out = (pair.a + pair.b) * scale; })",
                          .name = "child.cu"};

Source parent_of_child(const std::string& declarations) {
  return {.code = declarations + R"(
struct Mine { double a; int b; };
extern "C" __global__ void store(int* out) { child<<<1, 1>>>(Mine{1, 2}, 5, out); })",
          .name = "parent.cu"};
}

/// The parent, with declarations made from bare PTX, and that PTX.
std::vector<Source> device_launch_inputs() {
  const Source child = precompiled(child_kernel, CodeType::ptx);
  return {parent_of_child(declare_kernels(Image::from_bytes(child.code).kernels)), child};
}

TEST(Linker, ComparesAKernelsDeclarationWithItsDefinition) {
  SKIP_UNLESS(find_in_toolkit(ToolkitPart::device_runtime), "libcudadevrt");
  EXPECT_EQ(link_all(device_launch_inputs()).kernels.size(), 2U);
  const Source child = precompiled(child_kernel, CodeType::ptx);
  const auto declared_as = [&](const std::string& parameters) {
    link_all(
        {parent_of_child("struct Mine;\nextern \"C\" __global__ void child(" + parameters + ");"),
         child});
  };
  EXPECT_ERROR(declared_as("Mine, double, int*"), link,
               "parent.cu declares (<16 bytes aligned to 8>, double",
               "child.ptx defines (<16 bytes aligned to 8>, float");
  EXPECT_ERROR(declared_as("Mine, int, int*"), link, "laid out differently");
}

TEST(Declarations, CannotBeMadeToHoldCode) {
  EXPECT_ERROR(declare_kernels({{{.name = "k", .lowered_name = "k(); int x"}}}), unsupported,
               "cannot declare");
  const KernelInfo kernel{
      .name = "k\n#error\\",
      .lowered_name = "k",
      .parameters = {{"*/ a", "int); #error", Parameter::Kind::scalar, ScalarType::int32, 4}}};
  EXPECT_NO_THROW(
      Program({.code = declare_kernels({&kernel, 1}) + storing(1).code}, sm_90).compile());
}

class LinkerRuns : public OnEachDevice {};
RUN_ON_EACH_DEVICE(LinkerRuns);

TEST_P(LinkerRuns, AKernelAndAFunctionFromSource) {
  for (const bool lto : {false, true}) {
    EXPECT_EQ(stored_by(link_all({twice_caller, twice_function}, {.lto = lto}, device().target()),
                        device()),
              42);
  }
  EXPECT_THAT([&] { link_all({twice_caller}, {}, device().target()); },
              testing::ThrowsMessage<Error>(HasSubstr("twice(int)")));
  EXPECT_ERROR(link_all({twice_caller, twice_function, other_twice}, {}, device().target()), link,
               "twice", "thrice.cu");
}

TEST(LinkerOnGpu, WorksWithEitherBackend) {
  SKIP_WITHOUT_GPU();
  const Device gpu = Device::cuda();
  for (const char* backend : {"nvjitlink", "driver"}) {
    const Options options{.linker = backend};
    Linker linker(gpu.target(), options);
    EXPECT_EQ(
        stored_by(linker.add(twice_caller).add(precompiled(twice_function, CodeType::ptx)).link(),
                  gpu),
        42);
    EXPECT_EQ(linker.backend() == CompilerBackend::driver, options.linker == "driver");
    EXPECT_NE(linker.handle(), nullptr);
    EXPECT_EQ(stored_by(link_all(device_launch_inputs(), options, gpu.target()), gpu), 15)
        << backend;
    EXPECT_ERROR(link_all({twice_caller}, options, gpu.target()), link, "twice(int)", "undefined");
  }
}

TEST(LinkerOnGpu, FallsBackToTheDriverAndWarnsOfWhatThatIgnores) {
  SKIP_WITHOUT_GPU();
  const Source ptx = precompiled(storing(4), CodeType::ptx);
  const ScopedVariable no_toolkit("KERNELPACK_CUDA_PATH", "/nonexistent");
  const Warnings warnings;
  Program program(ptx, Device::cuda().target(), {.max_registers = 32, .time = true});
  EXPECT_EQ(program.backend(), CompilerBackend::driver);
  EXPECT_EQ(stored_by(program.compile(), Device::cuda()), 4);
  EXPECT_THAT(warnings.all(),
              ElementsAre(HasSubstr("time (--time) has no effect on the driver's linker")));
}

TEST(LinkerOnGpu, TheDriverItselfLoadsOurFiles) {
  SKIP_WITHOUT_GPU();
  const Scratch scratch;
  const Target own = Device::cuda().target();
  Program(storing(1), own).compile().save(scratch / "a.cubin");
  Program(storing(1), compute_80).compile().save(scratch / "b.ptx");
  Program(storing(1), {Target::parse("sm_75"), own}).compile().save(scratch / "c.fatbin");
  Program(storing(1), {Target::parse("sm_75"), compute_80}).compile().save(scratch / "d.fatbin");
  const cuda::ContextScope api(cuda::primary_context(0));
  for (const fs::directory_entry& file : fs::directory_iterator(scratch.path())) {
    void* module = nullptr;
    void* function = nullptr;
    ASSERT_EQ(api->load_module(&module, read_file(file).c_str(), 0, nullptr, nullptr),
              cuda::success)
        << file;
    EXPECT_EQ(api->get_function(&function, module, "store"), cuda::success) << file;
    api->unload_module(module);
  }
}

}  // namespace kp::test
