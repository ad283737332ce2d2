#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernelpack/detail/home.hpp"
#include "kernelpack/image.hpp"
#include "kernelpack/options.hpp"
#include "kernelpack/toolchain.hpp"

namespace kp {

/// Links device code in this process: with nvJitLink, with the driver where that is missing or
/// `Options::linker` asks, and with Clang for the CPU, which takes only CUDA C++.
///
/// Conflicting definitions, undefined symbols, declarations that differ from their definitions and
/// PTX that is too new are errors. Identical inputs count once. `libcudadevrt.a` is added when a
/// kernel launches kernels. One thread at a time may use a Linker.
class Linker {
 public:
  explicit Linker(Target target, Options options = {});
  Linker(Linker&&) noexcept;
  Linker& operator=(Linker&&) noexcept;
  ~Linker();

  /// Adds code of any GPU type. CUDA C++ and NVVM IR are compiled with this linker's options.
  Linker& add(Source input);

  /// Adds a compiler's output, whose signatures carry over to the result.
  Linker& add(const Image& image, std::string name = "image");

  /// Gives a cubin for `sm_*`, and for `compute_*` PTX, which takes `Options::lto`.
  Image link();

  /// The messages of the last `link`, whether it worked or not.
  const std::string& log() const;

  CompilerBackend backend() const;

  /// The `nvJitLinkHandle` or `CUlinkState` of the last `link`, valid until the next one or
  /// `close`. Null for Clang.
  void* handle() const;

  /// Frees everything now. Closing again does nothing; other calls throw.
  void close() noexcept;

 private:
  class State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace kp
