#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/detail/home.hpp"
#include "kernelpack/image.hpp"
#include "kernelpack/options.hpp"
#include "kernelpack/toolchain.hpp"

namespace kp {

/// Compiles CUDA C++, PTX or NVVM IR in this process, with no cache. It needs no GPU.
/// `build` and `define_module` do the same in worker processes, cached and in parallel.
///
/// One thread at a time may use a Program.
class Program {
 public:
  Program(Source source, Target target, Options options = {});

  /// With several GPU targets, the output is a fatbin.
  Program(Source source, std::vector<Target> targets, Options options = {});

  Program(Program&&) noexcept;
  Program& operator=(Program&&) noexcept;
  ~Program();

  /// `Request::output` says what is made by default, and what naming a type does.
  /// Throws, with the compiler's messages, if the code is refused.
  Image compile(std::optional<CodeType> output = std::nullopt);

  /// The messages of the last `compile`, whether it worked or not.
  const std::string& log() const;

  /// What does the work: for PTX that is a linker. It is nvcc once a `compile` has needed that.
  CompilerBackend backend() const;

  /// The back end's own object: an `nvrtcProgram`, `nvvmProgram`, `nvJitLinkHandle` or
  /// `CUlinkState`. It is that of the last `compile`, and valid until the next one or `close`.
  /// Null for Clang and nvcc, which run in other processes.
  void* handle() const;

  /// Frees everything now, any linker included. Closing again does nothing; other calls throw.
  void close() noexcept;

 private:
  class State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace kp
