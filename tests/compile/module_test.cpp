#include "compile/sources.hpp"

namespace kp::test {

using Policy = ModuleOptions::Policy;
using FileNames = ModuleOptions::FileNames;

class DefinedModule : public OnEachDevice {
 protected:
  ModuleOptions in_folder(FileNames names = FileNames::hashed,
                          Policy policy = Policy::compile_on_miss) const {
    return {
        .build = {.cache = {.folder = scratch / "kernels"}}, .policy = policy, .file_names = names};
  }

  int value_of(const ModuleSource& source, const ModuleOptions& options,
               const std::string& name = "app.physics") {
    return stored_by(define_module(name, source, options), device());
  }

  Scratch scratch;
};
RUN_ON_EACH_DEVICE(DefinedModule);

TEST_P(DefinedModule, KeepsItsOptionsToItself) {
  const Source source{.code = store_kernel};
  const auto with = [&](const std::string& value) {
    return define_module("same", source,
                         {.compiler = {.defines = {"VALUE=" + value}},
                          .build = {.cache = {.folder = scratch / value}}});
  };
  const Module one = with("1");
  const Module two = with("2");
  EXPECT_EQ(stored_by(two, device()), 2);
  EXPECT_EQ(stored_by(one, device()), 1);
  EXPECT_EQ(cache_stats({.folder = scratch / "1"}).entries, 2U);
}

TEST_P(DefinedModule, RebuildsUnderAStableNameAndThenLoadsWithNoSource) {
  const fs::path file = scratch.write("physics.cu", storing(1).code);
  EXPECT_EQ(value_of(file, in_folder(FileNames::stable)), 1);
  scratch.write(file, storing(2).code);
  EXPECT_EQ(value_of(file, in_folder(FileNames::stable)), 2);

  fs::remove(file);
  fs::remove_all(scratch / "kernels/.cache");
  const ScopedVariable no_compilers("KERNELPACK_HOME", scratch / "nowhere");
  EXPECT_EQ(value_of(file, in_folder(FileNames::stable, Policy::load_only)), 2);
  const ScopedVariable by_prefix("KERNELPACK_LOAD_ONLY", "other, app.");
  EXPECT_EQ(value_of(file, in_folder()), 2);
  EXPECT_ERROR(value_of(file, in_folder(), "apple"), not_found, "physics.cu");
}

TEST_P(DefinedModule, NeverCompilesWhenLoadOnlyAndSaysWhereItLooked) {
  const ModuleDefinition packed{.name = "packed", .inputs = {storing(5)}};
  build_pack({&packed, 1}, scratch / "app.kpk", {.targets = {device().target()}});
  ModuleOptions options = in_folder(FileNames::hashed, Policy::load_only);
  options.packs = {Pack::open(scratch / "app.kpk")};
  EXPECT_EQ(value_of(storing(1), options, "packed"), 5);
  EXPECT_ERROR(value_of(storing(1), options), not_found, "never compiled", "app.kpk",
               "kernels/app.physics.kpk", "kernels/app.physics[.TARGET].{cubin,ptx,fatbin,so}");
  EXPECT_FALSE(fs::exists(scratch / "kernels"));
}

TEST_P(DefinedModule, GeneratesSourceOnlyOnAMiss) {
  int calls = 0;
  const auto generated = [&](const std::string& version) {
    return GeneratedSource{version, [&] {
                             ++calls;
                             return Source{.code = "#include \"v.h\"" + store_kernel,
                                           .folder = scratch.path()};
                           }};
  };
  scratch.write("v.h", "#define VALUE 1");
  EXPECT_EQ(value_of(generated("1"), in_folder()), 1);
  EXPECT_EQ(value_of(generated("1"), in_folder()), 1);
  EXPECT_EQ(calls, 1);
  value_of(generated("2"), in_folder());
  EXPECT_EQ(calls, 2);
  scratch.write("v.h", "#define VALUE 3");
  EXPECT_EQ(value_of(generated("2"), in_folder()), 3);
}

TEST_P(DefinedModule, TakesANameOfAnyLength) {
  const std::string name = "../" + std::string(300, 'n');
  EXPECT_EQ(value_of(storing(6), in_folder(FileNames::stable), name), 6);
  EXPECT_EQ(value_of(storing(7), in_folder(FileNames::stable, Policy::load_only), name), 6);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(LooseFiles, AreChosenByTarget) {
  SKIP_UNLESS(nvrtc().version() >= 128, "an NVRTC that knows sm_100");
  const Scratch scratch;
  scratch.write("m.ptx", precompiled(storing(1), CodeType::ptx).code + '\0');
  Program(storing(2), sm_90).compile().save(scratch / "m.cubin");
  Program(storing(3), Target::parse_list("sm_80,sm_100")).compile().save(scratch / "m.fatbin");
  scratch.write("m.other.cubin", "another module's");
  const Module module = Module::find("m", {}, scratch.path());
  const auto chosen = [&](const char* gpu) {
    return module.image(Target::parse(gpu)).target.name();
  };
  EXPECT_EQ(chosen("sm_120"), "compute_80");
  EXPECT_EQ(chosen("sm_90"), "sm_90");
  EXPECT_EQ(chosen("sm_86"), "sm_80");
  EXPECT_ERROR(chosen("cpu"), not_found, "sm_80", "--target cpu");
}

// In a process of its own: a recorder sees what every other test has used.
TEST(Recorder, CollectsModulesFromBeforeAndAfterItsStart) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto record = [] {
    const Scratch scratch;
    define_module("gone", storing(1)).image(sm_90);
    const Module alive = define_module("alive", storing(2));
    alive.image(sm_90);
    const Module unused = define_module("unused", storing(3));
    const Recorder recorder;
    define_module("later", storing(4)).image(compute_80);
    recorder.save(scratch / "used.kpk");
    const Pack pack = Pack::open(scratch / "used.kpk");
    return formatted("{} {}", join(pack.module_names(), ","),
                     constant_in(pack.image("gone", sm_90)));
  };
  EXPECT_EXIT((std::fputs(record().c_str(), stderr), std::exit(0)), testing::ExitedWithCode(0),
              "^alive,gone,later 1$");
}

}  // namespace kp::test
