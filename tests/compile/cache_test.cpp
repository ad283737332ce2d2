#include <fstream>
#include <thread>

#include "compile/sources.hpp"
#include "toolchain/toolkit.hpp"

namespace kp::test {

/// A project whose kernel stores the VALUE of a nested header.
class Cache : public testing::Test {
 protected:
  Cache() {
    scratch.write("project/k.cu", "#include \"outer.h\"" + store_kernel);
    scratch.write("project/outer.h", "#include <inner.h>\n");
    scratch.write("project/second/inner.h", "#define VALUE 1\n");
  }

  Request request(const fs::path& project = "project") const {
    return {.inputs = {Source::from_file(scratch / project / "k.cu")},
            .target = sm_90,
            .options = {
                .include_folders = {scratch / project / "first", scratch / project / "second"}}};
  }

  /// "hit 1" or "compiled 2".
  std::string outcome(const Request& wanted) const {
    const BuiltImage built = build(wanted, how);
    const int value =
        wanted.target.is_gpu() ? constant_in(built.image) : stored_by(built.image, Device::cpu());
    return formatted("{} {}", built.cached ? "hit" : "compiled", value);
  }

  Scratch scratch;
  BuildOptions how{.cache = {.folder = scratch / "cache"}};
};

class CacheForTarget : public Cache, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, CacheForTarget, testing::Values("sm_90", "cpu"),
                         [](const auto& info) { return info.param; });

TEST_P(CacheForTarget, FollowsHeadersWhateverTheirTimesSay) {
  Request wanted = request();
  wanted.target = Target::parse(GetParam());
  EXPECT_EQ(outcome(wanted), "compiled 1");
  EXPECT_EQ(outcome(wanted), "hit 1");

  const fs::path inner = scratch / "project/second/inner.h";
  const auto time = fs::last_write_time(inner);
  scratch.write(inner, "#define VALUE 2\n");
  fs::last_write_time(inner, time);
  EXPECT_EQ(outcome(wanted), "compiled 2");

  const fs::path shadow = scratch.write("project/first/inner.h", "#define VALUE 3\n");
  EXPECT_EQ(outcome(wanted), "compiled 3");
  fs::remove(shadow);
  EXPECT_EQ(outcome(wanted), "hit 2");

  fs::rename(scratch / "project", scratch / "moved");
  Request moved = request("moved");
  moved.target = wanted.target;
  EXPECT_EQ(outcome(moved), "hit 2");
}

TEST_F(Cache, NoticesAnEditToAHeaderThatItNoLongerReads) {
  // Only a header that has lain for a while is known by its stamp.
  std::this_thread::sleep_for(std::chrono::milliseconds(3100));
  EXPECT_EQ(outcome(request()), "compiled 1");
  const fs::path inner = scratch / "project/second/inner.h";
  const auto time = fs::last_write_time(inner);
  scratch.write(inner, "#define VALUE 2\n");
  fs::last_write_time(inner, time);
  std::this_thread::sleep_for(std::chrono::milliseconds(3100));
  EXPECT_EQ(outcome(request()), "compiled 2");
}

TEST_F(Cache, TellsOptionsAndTargetSuffixesApart) {
  Request wanted = request();
  EXPECT_EQ(outcome(wanted), "compiled 1");
  wanted.target = Target::parse("sm_90a");
  EXPECT_EQ(outcome(wanted), "compiled 1");
  wanted.options.fmad = false;
  EXPECT_EQ(outcome(wanted), "compiled 1");
  wanted.inputs[0].headers["outer.h"] = "#define VALUE 4";
  EXPECT_EQ(outcome(wanted), "compiled 4");
}

TEST_F(Cache, HitsWithNoCompilerButNotWithAnother) {
  Request wanted = request();
  wanted.inputs[0].code.insert(0, "#include <cuda_fp16.h>\n");
  EXPECT_EQ(outcome(wanted), "compiled 1");
  const ScopedVariable elsewhere("KERNELPACK_CUDA_PATH", scratch / "toolkit");
  {
    const ScopedVariable no_worker("KERNELPACK_HOME", scratch / "nowhere");
    EXPECT_EQ(outcome(wanted), "hit 1");
  }
  EXPECT_ERROR(outcome(request()), not_found, "NVRTC was not found",
               "pip install nvidia-cuda-nvrtc");
  scratch.write("toolkit/lib/libnvrtc.so.13", "another build");
  EXPECT_ERROR(outcome(wanted), not_found, "libnvrtc.so.13");
}

TEST_F(Cache, RebuildsWhatIsDamaged) {
  outcome(request());
  for (const auto& entry : fs::recursive_directory_iterator(how.cache.folder)) {
    if (entry.path().filename().native().size() == 64) {
      std::fstream(entry.path()).seekp(-1, std::ios::end) << '?';
      EXPECT_EQ(outcome(request()), "compiled 1");
      EXPECT_EQ(outcome(request()), "hit 1");
    }
  }
  EXPECT_EQ(cache_stats(how.cache).entries, 2U);
}

TEST_F(Cache, EvictsTheLeastRecentlyUsed) {
  const auto numbered = [&](int value) {
    return outcome({.inputs = {storing(value)}, .target = sm_90});
  };
  numbered(1);
  how.cache.max_bytes = cache_stats(how.cache).bytes * 5 / 2;
  numbered(2);
  numbered(1);
  numbered(3);
  EXPECT_LE(cache_stats(how.cache).bytes, how.cache.max_bytes);
  EXPECT_EQ(numbered(1), "hit 1");
  EXPECT_EQ(numbered(2), "compiled 2");

  const fs::path users_own = scratch.write("cache/ab/notes.txt", "mine");
  clear_cache(how.cache);
  EXPECT_EQ(cache_stats(how.cache).entries, 0U);
  EXPECT_TRUE(is_file(users_own));
}

TEST_F(Cache, CostsOneWarningIfItsFolderIsUnusable) {
  const Warnings warnings;
  how.cache.folder = scratch / "project/k.cu/cache";
  EXPECT_EQ(outcome(request()), "compiled 1");
  EXPECT_EQ(outcome(request()), "compiled 1");
  EXPECT_THAT(warnings.all(), ElementsAre(HasSubstr("without the cache")));
}

TEST_F(Cache, CompilesOnceForThreadsThatRace) {
  how.jobs = 6;
  const auto built = build(std::vector(6, request()), how);
  EXPECT_EQ(std::ranges::count(built, false, &BuiltImage::cached), 1);
}

TEST_F(Cache, KeepsTheHeadersOfAPrecompiledHeaderInItsManifest) {
  Request first = request();
  first.options.precompiled_headers = true;
  Request second = first;
  second.inputs[0].code += "// Another kernel's source.";
  EXPECT_EQ(outcome(first), "compiled 1");
  EXPECT_EQ(outcome(second), "compiled 1");
  scratch.write("project/second/inner.h", "#define VALUE 2\n");
  EXPECT_EQ(outcome(second), "compiled 2");
}

TEST_F(Cache, SurvivesACompilerThatCrashesOrHangs) {
  const ScopedVariable home("KERNELPACK_HOME", scratch / "home");
  const auto install_worker = [&](const std::string& script) {
    fs::permissions(scratch.write("home/bin/kernelpack", "#!/bin/sh\n" + script),
                    fs::perms::owner_all);
  };
  install_worker("kill -SEGV $$");
  EXPECT_ERROR(outcome(request()), compile, "crashed on k.cu for sm_90", "Segmentation fault");
  install_worker("exec sleep 600");
  how.timeout = std::chrono::milliseconds(200);
  EXPECT_ERROR(outcome(request()), compile, "stopped after 0.2 s");
}

}  // namespace kp::test
