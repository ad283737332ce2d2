// Modules and the linker. As the real driver does, it learns about kernels from the code
// alone.

#include <elf.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <span>

#include "kernelpack/error.hpp"
#include "model.hpp"

namespace fake {
namespace {

enum JitOption { info_log = 3, info_log_size = 4, error_log = 5, error_log_size = 6 };

/// The driver keeps the caller's arrays, and does not copy them.
struct JitOptions {
  std::span<const int> names;
  const Id* values = nullptr;

  Id value_of(int name) const {
    const auto found = std::ranges::find(names, name);
    return found != names.end() ? values[found - names.begin()] : 0;
  }

  void write_error(const char* text) const {
    std::snprintf(reinterpret_cast<char*>(value_of(error_log)), value_of(error_log_size), "%s",
                  text);
  }
};

std::map<Id, JitOptions>& link_options() {
  static auto& all = *new std::map<Id, JitOptions>;
  return all;
}

/// An image comes with no size. A cubin ends with its section or program headers.
std::string_view cubin_at(const char* image) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  return {image, std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                          header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr))};
}

kp::SymbolTable read_image(const char* image) {
  try {
    return std::strncmp(image, ELFMAG, SELFMAG) == 0 ? kp::read_cubin(cubin_at(image), "the image")
                                                     : kp::read_ptx(image, "the image");
  } catch (const kp::Error&) {
    throw invalid_image;
  }
}

/// NVIDIA's rules of compatibility.
bool runs_on(const kp::SymbolTable& code, int gpu) {
  const int built_for = code.target.architecture();
  const bool is_ptx = code.ptx_version != 0;
  if (code.target.features() == kp::Target::Features::architecture) {
    return gpu == built_for;
  }
  if (is_ptx && code.target.features() != kp::Target::Features::family) {
    return gpu >= built_for;
  }
  return gpu / 10 == built_for / 10 && gpu >= built_for;
}

/// What the driver says to an image that it can read.
Result verdict_on(const kp::SymbolTable& code) {
  // CUDA 12.2 has PTX 8.2, and 13.0 has 9.0.
  const int newest_ptx = (state().version / 1000 - 4) * 10 + state().version % 1000 / 10;
  if (code.ptx_version > newest_ptx) {
    return unsupported_ptx_version;
  }
  if (!runs_on(code, state().gpus.at(current_gpu()).architecture)) {
    return no_binary_for_gpu;
  }
  if (code.relocatable) {
    return invalid_image;
  }
  return code.ptx_version != 0 ? state().ptx_result : state().cubin_result;
}

}  // namespace

Module& current_module(Id handle) {
  Module& module = look_up(state().modules, handle, "module");
  if (module.context != current_context()) {
    misuse(invalid_handle, "the module is not the current context's");
  }
  return module;
}

extern "C" {

int cuModuleLoadDataEx(Id* handle, const char* image, unsigned option_count, const int* names,
                       const Id* values) {
  return call(__func__, [&] {
    require_relaxed_mode();
    Module module{.context = current_context(), .table = read_image(image)};
    if (const Result verdict = verdict_on(module.table); verdict != success) {
      JitOptions{{names, option_count}, values}.write_error("The fake driver's log.");
      trace("refuse " + module.table.target.name());
      throw verdict;
    }

    const Id id = new_id();
    for (const kp::Symbol& symbol : module.table.symbols) {
      if (symbol.kind == kp::Symbol::Kind::global || symbol.kind == kp::Symbol::Kind::constant) {
        module.variables[symbol.name] = allocate(
            {.gpu = current_gpu(), .context = module.context, .size = symbol.size, .module = id});
      }
    }
    trace("load " + module.table.target.name());
    state().modules[id] = std::move(module);
    *handle = id;
  });
}

/// Nothing says that it waits for the module's kernels, or that any capture survives it.
int cuModuleUnload(Id handle) {
  return call(__func__, [&] {
    const Module& module = current_module(handle);
    forbid_any_capture(module.context);
    for (const auto& [number, task] : state().unfinished) {
      if (task.uses.contains(handle)) {
        misuse(illegal_address, "a kernel of the module may still run");
      }
    }

    for (const auto& [name, address] : module.variables) {
      state().allocations.at(address).is_freed = true;
      state().allocations.at(address).takes_memory = false;
    }
    state().modules.erase(handle);
    trace("unload");
  });
}

int cuModuleGetGlobal_v2(Id* address, std::size_t* size, Id module, const char* name) {
  return call(__func__, [&] {
    const std::map<std::string, Id>& variables = current_module(module).variables;
    if (!variables.contains(name)) {
      throw not_found;
    }
    *address = variables.at(name);
    *size = state().allocations.at(*address).size;
  });
}

int cuLinkCreate_v2(unsigned option_count, const int* names, const Id* values, Id* handle) {
  return call(__func__, [&] {
    current_context();
    const JitOptions options{{names, option_count}, values};
    std::vector<std::string> settings;
    for (const int name : options.names) {
      if (name < info_log || name > error_log_size) {
        settings.push_back(formatted("{}={}", name, options.value_of(name)));
      }
    }
    trace("link with " + kp::join(settings, " "));

    *handle = new_id();
    link_options()[*handle] = options;
    state().links.insert(*handle);
  });
}

int cuLinkAddData_v2(Id link, int type, const char* data, std::size_t size, const char* name,
                     unsigned /*option_count*/, void* /*names*/, void* /*values*/) {
  enum { cubin, ptx };
  return call(__func__, [&] {
    look_up(link_options(), link, "link");
    if ((type == cubin) != kp::is_cubin({data, size}) || (type == ptx && data[size - 1] != '\0')) {
      misuse(invalid_image, "the input is not of its type, or PTX lacks its terminator");
    }
    trace(formatted("add {} of type {}", name, type));
  });
}

int cuLinkComplete(Id link, const void** cubin, std::size_t* size) {
  return call(__func__, [&] {
    const JitOptions& options = look_up(link_options(), link, "link");
    if (state().link_output.empty()) {
      options.write_error("The fake linker's log.");
      throw invalid_image;
    }
    *cubin = state().link_output.data();
    *size = state().link_output.size();
  });
}

int cuLinkDestroy(Id link) {
  return call(__func__, [&] {
    current_context();
    look_up(link_options(), link, "link");
    link_options().erase(link);
    state().links.erase(link);
  });
}

}  // extern "C"
}  // namespace fake
