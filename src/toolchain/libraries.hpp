#pragma once

// The drivers of NVRTC, NVVM and nvJitLink, for kernelpack's own compiles and for recorded ones.
// They judge nothing: each gives the library's status, which is 0 on success. NVIDIA's functions
// and constants are declared here, so that kernelpack builds without a toolkit.

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "system/file_watch.hpp"
#include "system/shared_library.hpp"
#include "toolchain/toolkit.hpp"

namespace kp {

/// Loads one of NVIDIA's libraries. Under `kernelpack record` or `run`, that is the real one too.
SharedLibrary load_real_library(const fs::path& file);

/// Null if this version of the library has no such function.
SharedLibrary::Function optional_function(const SharedLibrary& library, const std::string& name);

/// The two functions with which all three libraries hand over a result: NAME and NAMESize.
class ResultGetter {
 public:
  ResultGetter(const SharedLibrary& library, const std::string& name)
      : size_(optional_function(library, name + "Size")), data_(optional_function(library, name)) {}

  /// Empty if there is no such result, or this version of the library never has one.
  std::string bytes(void* owner) const;
  /// The same, without final NULs.
  std::string text(void* owner) const;

 private:
  int (*size_)(void* owner, std::size_t*);
  int (*data_)(void* owner, char*);
};

/// A library's handle of a program or a link, which it destroys along with the last copy.
using CompilerHandle = std::shared_ptr<void>;

/// NVRTC's way to cancel a compile.
struct FlowCallback {
  int (*function)(void*, void*) = nullptr;
  void* payload = nullptr;
};

struct NvrtcInput {
  std::string source;
  std::string name;
  std::vector<std::string> header_names;
  std::vector<std::string> header_texts;
  std::vector<std::string> name_expressions;
  std::vector<std::string> flags;
  FileWatcher* watcher = nullptr;  ///< Sees the headers on disk that are looked for.
  FlowCallback flow;
  /// NVRTC's `char` is the host's, but a pack's kernels must not depend on where they were built.
  bool makes_char_signed = true;
};

struct NvrtcOutcome {
  int status = 0;
  CompilerHandle program;  ///< Null if NVRTC did not even take the input.
  std::map<std::string, std::string> lowered_names;
};

/// nvrtcBundledHeadersInfo.
struct BundledHeaders {
  int available = 0;
  std::size_t compressed_size = 0;
  std::size_t size = 0;
  int major = 0;
  int minor = 0;
  unsigned files = 0;
};

// clang-format off
struct Nvrtc {
  static constexpr int invalid_input = 3;
  static constexpr int invalid_program = 4;
  static constexpr int invalid_option = 5;
  static constexpr int compilation_error = 6;
  static constexpr int expression_after_compiling = 8;
  static constexpr int lowered_name_before_compiling = 9;
  static constexpr int unknown_expression = 10;
  static constexpr int internal_error = 11;
  static constexpr int no_precompiled_header = 13;
  static constexpr int cancelled = 16;

  SharedLibrary library;

  int (*get_version)(int*, int*) = library["nvrtcVersion"];
  const char* (*error_text)(int) = library["nvrtcGetErrorString"];
  int (*architecture_count)(int*) = library["nvrtcGetNumSupportedArchs"];
  int (*get_architectures)(int*) = library["nvrtcGetSupportedArchs"];
  int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*) =
      library["nvrtcCreateProgram"];
  int (*destroy)(void**) = library["nvrtcDestroyProgram"];
  int (*add_name_expression)(void*, const char*) = library["nvrtcAddNameExpression"];
  int (*compile)(void*, int, const char* const*) = library["nvrtcCompileProgram"];
  int (*lowered_name)(void*, const char*, const char**) = library["nvrtcGetLoweredName"];
  int (*set_flow_callback)(void*, int (*)(void*, void*), void*) =
      optional_function(library, "nvrtcSetFlowCallback");
  int (*get_heap_size)(std::size_t*) = optional_function(library, "nvrtcGetPCHHeapSize");
  int (*describe_bundle)(BundledHeaders*, const char**) =
      optional_function(library, "nvrtcGetBundledHeadersInfo");
  ResultGetter log{library, "nvrtcGetProgramLog"};
  ResultGetter ptx{library, "nvrtcGetPTX"};
  ResultGetter cubin{library, "nvrtcGetCUBIN"};
  ResultGetter ltoir{library, "nvrtcGetLTOIR"};
  ResultGetter optix_ir{library, "nvrtcGetOptiXIR"};
  ResultGetter tile_ir{library, "nvrtcGetTileIR"};

  /// 130 for 13.0.
  int version() const;
  std::vector<int> architectures() const;

  /// NVRTC opens its built-ins by bare name, which only finds them if they are loaded or on a path.
  /// If it does not, it blames the source. This loads them, and says whether it could.
  bool load_built_ins() const;

  /// Compiles without NVRTC's own cache, which would start the driver and hide the headers.
  NvrtcOutcome run(NvrtcInput input) const;
};

struct Nvvm {
  static constexpr int out_of_memory = 1;
  static constexpr int invalid_input = 4;
  static constexpr int invalid_program = 5;
  static constexpr int compilation_error = 9;

  SharedLibrary library;

  int (*get_version)(int*, int*) = library["nvvmVersion"];
  int (*get_ir_version)(int*, int*, int*, int*) = library["nvvmIRVersion"];
  int (*get_llvm_version)(const char*, int*) = optional_function(library, "nvvmLLVMVersion");
  const char* (*error_text)(int) = library["nvvmGetErrorString"];
  int (*create)(void**) = library["nvvmCreateProgram"];
  int (*destroy)(void**) = library["nvvmDestroyProgram"];
  int (*add)(void*, const char*, std::size_t, const char*) = library["nvvmAddModuleToProgram"];
  int (*add_lazily)(void*, const char*, std::size_t, const char*) =
      library["nvvmLazyAddModuleToProgram"];
  int (*verify)(void*, int, const char* const*) = library["nvvmVerifyProgram"];
  int (*compile)(void*, int, const char* const*) = library["nvvmCompileProgram"];
  ResultGetter log{library, "nvvmGetProgramLog"};
  ResultGetter result{library, "nvvmGetCompiledResult"};

  int version() const;
};

struct NvJitLink {
  static constexpr int invalid_input = 3;
  static constexpr int internal_error = 6;
  static constexpr int null_input = 10;

  SharedLibrary library;

  int (*get_version)(int*, int*) = optional_function(library, "nvJitLinkVersion");
  int (*create)(void**, unsigned, const char* const*) = function("nvJitLinkCreate");
  int (*destroy)(void**) = function("nvJitLinkDestroy");
  int (*add)(void*, int, const void*, std::size_t, const char*) = function("nvJitLinkAddData");
  int (*complete)(void*) = function("nvJitLinkComplete");
  ResultGetter error_log{library, "nvJitLinkGetErrorLog"};
  ResultGetter info_log{library, "nvJitLinkGetInfoLog"};
  ResultGetter ptx{library, "nvJitLinkGetLinkedPtx"};
  ResultGetter cubin{library, "nvJitLinkGetLinkedCubin"};
  ResultGetter ltoir{library, "nvJitLinkGetLinkedLTOIR"};

  /// 0 before CUDA 12.3, which does not tell.
  int version() const;

 private:
  SharedLibrary::Function function(const char* name) const;
};
// clang-format on

/// One program's way through NVVM. Once a step has failed, the rest do nothing.
class NvvmRun {
 public:
  explicit NvvmRun(const Nvvm& api);

  /// Of a lazy module, such as libdevice, only what the others use is kept.
  void add(std::string_view code, const std::string& name, bool is_lazy);
  void verify(const std::vector<std::string>& flags);
  void compile(const std::vector<std::string>& flags);

  int status() const { return status_; }
  const CompilerHandle& program() const { return program_; }

 private:
  const Nvvm& api_;
  CompilerHandle program_;
  int status_ = 0;
};

/// One link by nvJitLink. Each step gives its status. Completing succeeds even after an input was
/// refused, so it is for the caller to stop there.
class NvJitLinkRun {
 public:
  explicit NvJitLinkRun(const NvJitLink& api) : api_(api) {}

  int create(const std::vector<std::string>& flags);
  /// `type` is an nvJitLinkInputType.
  int add(int type, std::string_view code, const std::string& name);
  int complete() { return api_.complete(link_.get()); }

  const NvJitLink& api() const { return api_; }
  /// It may be there after `create` has failed, for the sake of its log.
  const CompilerHandle& link() const { return link_; }

 private:
  NvJitLink api_;
  CompilerHandle link_;
};

/// The toolkit's libraries, each loaded on first use. They throw, with the install line, if the
/// library is missing, incomplete or too old.
const Nvrtc& nvrtc();
const Nvvm& nvvm();
const NvJitLink& nvjitlink();

/// Pointers to `texts`, as C functions take them.
std::vector<const char*> c_strings(const std::vector<std::string>& texts);

}  // namespace kp
