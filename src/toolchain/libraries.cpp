#include "toolchain/libraries.hpp"

#include <algorithm>

#include "system/log.hpp"
#include "system/processor/processor.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp {
namespace {

int ask_version(int (*get_version)(int*, int*)) {
  int major = 0;
  int minor = 0;
  if (get_version != nullptr) {
    get_version(&major, &minor);
  }
  return 10 * major + minor;
}

CompilerHandle own_handle(void* handle, int (*destroy)(void**)) {
  if (handle == nullptr) {
    return nullptr;
  }
  return {handle, [destroy](void* owned) { destroy(&owned); }};
}

SharedLibrary open_part(ToolkitPart part) {
  const fs::path path = require_in_toolkit(part);
  log_at(LogLevel::debug, "loading {}", path.string());
  return load_real_library(path);
}

/// Asks for the version before anything else, since an old library lacks other functions too.
SharedLibrary open_recent_part(ToolkitPart part, const char* version_function) {
  SharedLibrary library = open_part(part);
  require_recent(part, library.path(), ask_version(optional_function(library, version_function)));
  return library;
}

void require_own_processor(const fs::path& library) {
  if (!is_file(library)) {
    return;  // The loader will say so, or search for it.
  }
  const InputFile file(library);
  const std::string header = file.read(0, std::min<std::uint64_t>(file.size(), 64));
  if (const char* family = processor::foreign_family(header)) {
    fail(ErrorKind::unsupported,
         "{} is for {}, and this processor is {}. Set CUDA_HOME to a toolkit for this one.",
         library.string(), family, processor::own.name);
  }
}

fs::path built_ins_of(const Nvrtc& api) {
  return fs::path(api.library.path()).parent_path() /
         ("libnvrtc-builtins.so." + version_text(api.version()));
}

Nvrtc open_nvrtc() {
  const Nvrtc api{open_recent_part(ToolkitPart::nvrtc, "nvrtcVersion")};
  if (!api.load_built_ins()) {
    fail(ErrorKind::not_found,
         "NVRTC {} is incomplete: its built-ins, {}, cannot be loaded. Install it again.",
         version_text(api.version()), built_ins_of(api).string());
  }
  return api;
}

}  // namespace

SharedLibrary load_real_library(const fs::path& file) {
  require_own_processor(file);
  const bool has_stand_ins = environment(KERNELPACK_SESSION_VARIABLE).has_value();
  return SharedLibrary(has_stand_ins ? KERNELPACK_REAL_PREFIX / file.relative_path() : file);
}

SharedLibrary::Function optional_function(const SharedLibrary& library, const std::string& name) {
  void* address = library.find(name.c_str());
  // Before CUDA 12.3, nvJitLink had only the names with a version.
  return {address != nullptr ? address : library.find(("__" + name + "_12_0").c_str())};
}

std::string ResultGetter::bytes(void* owner) const {
  std::size_t length = 0;
  if (owner == nullptr || size_ == nullptr || size_(owner, &length) != 0 || length == 0) {
    return {};
  }
  // nvJitLink writes a NUL that its logs' sizes do not count; a string has room for that.
  std::string result(length, '\0');
  return data_(owner, result.data()) == 0 ? result : std::string();
}

std::string ResultGetter::text(void* owner) const {
  std::string result = bytes(owner);
  result.erase(result.find_last_not_of('\0') + 1);
  return result;
}

int Nvrtc::version() const {
  return ask_version(get_version);
}

std::vector<int> Nvrtc::architectures() const {
  int count = 0;
  architecture_count(&count);
  std::vector<int> known(count);
  get_architectures(known.data());
  return known;
}

bool Nvrtc::load_built_ins() const {
  const fs::path beside = built_ins_of(*this);
  try {
    const SharedLibrary stays_open(is_file(beside) ? beside : beside.filename());
    return true;
  } catch (const Error&) {
    return false;
  }
}

NvrtcOutcome Nvrtc::run(NvrtcInput input) const {
  void* program = nullptr;
  NvrtcOutcome outcome;
  outcome.status =
      create(&program, input.source.c_str(), input.name.c_str(),
             static_cast<int>(input.header_names.size()), c_strings(input.header_texts).data(),
             c_strings(input.header_names).data());
  if (outcome.status != 0) {
    return outcome;
  }
  outcome.program = own_handle(program, destroy);

  for (const std::string& expression : input.name_expressions) {
    add_name_expression(program, expression.c_str());
  }
  if (input.flow.function != nullptr && set_flow_callback != nullptr) {
    set_flow_callback(program, input.flow.function, input.flow.payload);
  }
  const auto stops_cache = [](std::string_view flag) {
    return flag == "--no-cache" || flag == "-no-cache";
  };
  if (version() >= 129 && std::ranges::none_of(input.flags, stops_cache)) {
    input.flags.emplace_back("--no-cache");
  }
  if (input.makes_char_signed && processor::own.has_unsigned_char) {
    input.flags.emplace_back("-Xcudafe=--signed_chars");
  }

  std::optional<FileWatch> watch;
  if (input.watcher != nullptr) {
    watch.emplace(library.handle(), *input.watcher);
  }
  outcome.status =
      compile(program, static_cast<int>(input.flags.size()), c_strings(input.flags).data());
  watch.reset();

  for (const std::string& expression : input.name_expressions) {
    const char* lowered = nullptr;
    if (lowered_name(program, expression.c_str(), &lowered) == 0 && lowered != nullptr) {
      outcome.lowered_names[expression] = lowered;
    }
  }
  return outcome;
}

int Nvvm::version() const {
  return ask_version(get_version);
}

NvvmRun::NvvmRun(const Nvvm& api) : api_(api) {
  void* program = nullptr;
  status_ = api.create(&program);
  program_ = own_handle(program, api.destroy);
}

void NvvmRun::add(std::string_view code, const std::string& name, bool is_lazy) {
  if (status_ == 0) {
    const auto add = is_lazy ? api_.add_lazily : api_.add;
    status_ = add(program_.get(), code.data(), code.size(), name.c_str());
  }
}

void NvvmRun::verify(const std::vector<std::string>& flags) {
  if (status_ == 0) {
    status_ = api_.verify(program_.get(), static_cast<int>(flags.size()), c_strings(flags).data());
  }
}

void NvvmRun::compile(const std::vector<std::string>& flags) {
  if (status_ == 0) {
    status_ = api_.compile(program_.get(), static_cast<int>(flags.size()), c_strings(flags).data());
  }
}

int NvJitLink::version() const {
  return ask_version(get_version);
}

SharedLibrary::Function NvJitLink::function(const char* name) const {
  const SharedLibrary::Function found = optional_function(library, name);
  return found.address != nullptr ? found : library[name];  // Which says what is missing.
}

int NvJitLinkRun::create(const std::vector<std::string>& flags) {
  void* link = nullptr;
  const int status = api_.create(&link, flags.size(), c_strings(flags).data());
  link_ = own_handle(link, api_.destroy);
  return status;
}

int NvJitLinkRun::add(int type, std::string_view code, const std::string& name) {
  return api_.add(link_.get(), type, code.data(), code.size(), name.c_str());
}

const Nvrtc& nvrtc() {
  static const Nvrtc api = open_nvrtc();
  return api;
}

const Nvvm& nvvm() {
  static const Nvvm api{open_part(ToolkitPart::nvvm)};
  return api;
}

const NvJitLink& nvjitlink() {
  static const NvJitLink api{open_recent_part(ToolkitPart::nvjitlink, "nvJitLinkVersion")};
  return api;
}

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

}  // namespace kp
