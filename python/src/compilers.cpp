// Compiling and linking in this process, and what there is to do it with.

#include <mutex>

#include "binding.hpp"
#include "core/option_table.hpp"
#include "kernelpack/linker.hpp"
#include "kernelpack/program.hpp"

namespace kp::python {
namespace {

/// A Program or Linker. They are for one thread at a time, which the GIL no longer ensures.
template <class Tool>
class Guarded {
 public:
  explicit Guarded(Tool tool) : tool_(std::move(tool)) {}

  template <class Work>
  auto use(const Work& work) {
    return without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return work(tool_);
    });
  }

 private:
  std::mutex mutex_;
  Tool tool_;
};

template <class Tool>
nb::class_<Guarded<Tool>> bind_tool(nb::module_& module, const char* name, const char* help) {
  using Self = Guarded<Tool>;
  const auto close = [](Self& self) { self.use([](Tool& tool) { tool.close(); }); };
  nb::class_<Self> type(module, name, help);
  type.def_prop_ro(
          "log",
          [](Self& self) { return to_text(self.use([](Tool& tool) { return tool.log(); })); },
          "The messages of the last attempt, whether it worked or not.")
      .def_prop_ro(
          "backend",
          [](Self& self) { return name_of(self.use([](Tool& tool) { return tool.backend(); })); },
          "What does the work: 'NVRTC', 'NVVM', 'nvJitLink', 'driver' or 'Clang'.")
      .def_prop_ro(
          "handle",
          [](Self& self) {
            return reinterpret_cast<std::uintptr_t>(
                self.use([](Tool& tool) { return tool.handle(); }));
          },
          "The back end's own object from the last attempt; 0 for Clang.")
      .def("close", close, "Frees everything now. Closing again does nothing; other calls raise.");
  make_context_manager(type, [close](Self& self, bool /*failed*/) { close(self); });
  return type;
}

void bind_program(nb::module_& module) {
  using Self = Guarded<Program>;
  bind_tool<Program>(module, "Program",
                     "Compiles CUDA C++, PTX or NVVM IR in this process, with no cache and no GPU.")
      .def(
          "__init__",
          [](Self* self, const SourceLike& source, const TargetsLike& target,
             const nb::kwargs& options) {
            new (self) Self(Program(to_source(source), to_targets(target), to_options(options)));
            issue_warnings();
          },
          "source"_a, "target"_a, "options"_a, "With several GPU targets, the output is a fatbin.")
      .def(
          "compile",
          [](Self& self, const std::optional<std::string>& output) {
            const auto type = to_code_type(output);
            return self.use([&](Program& program) { return program.compile(type); });
          },
          "output"_a = nb::none(),
          "Gives code that the target can load, or unlinked 'ptx', 'cubin' or 'ltoir'.");
}

void bind_linker(nb::module_& module) {
  using Self = Guarded<Linker>;
  bind_tool<Linker>(module, "Linker", "Links device code in this process.")
      .def(
          "__init__",
          [](Self* self, std::string_view target, const nb::kwargs& options) {
            new (self) Self(Linker(Target::parse(target), to_options(options)));
            issue_warnings();
          },
          "target"_a, "options"_a)
      .def(
          "add",
          [](Self& self, const SourceLike& input, const std::string& name) -> Self& {
            if (nb::isinstance<Image>(input)) {
              const auto& image = nb::cast<const Image&>(input);
              self.use([&](Linker& linker) { linker.add(image, name); });
            } else {
              Source source = to_source(input);
              self.use([&](Linker& linker) { linker.add(std::move(source)); });
            }
            return self;
          },
          "input"_a, "name"_a = "image", nb::rv_policy::none,
          "Adds code of any type, and gives the linker. Messages call an Image `name`.")
      .def(
          "link", [](Self& self) { return self.use([](Linker& linker) { return linker.link(); }); },
          "Gives a cubin for 'sm_*', and for 'compute_*' PTX, which takes `lto=True`.");
}

/// In the order of OptionInfo::Type.
constexpr const char* option_types[] = {"bool", "bool", "int", "str", "list"};

void bind_toolchain(nb::module_& module) {
  nb::class_<OptionInfo>(module, "OptionInfo", "One keyword that compilers and linkers take.")
      .def_ro("name", &OptionInfo::name)
      .def_prop_ro("type",
                   [](const OptionInfo& self) { return option_types[static_cast<int>(self.type)]; })
      .def_ro("flags", &OptionInfo::flags, "Its spellings on the command line.")
      .def_ro("backends", &OptionInfo::backends, "Those on which it takes effect.")
      .def_ro("help", &OptionInfo::help);
  module.def("describe_options", describe_options, "Every option.");
  module.def(
      "option_values",
      [](const nb::kwargs& keywords) {
        const Options options = to_options(keywords);
        std::map<std::string_view, std::vector<std::string>> set;
        for (const OptionRow& row : option_table()) {
          if (auto values = row.values(options); !values.empty()) {
            set.emplace(row.name, std::move(values));
          }
        }
        return set;
      },
      "options"_a, "The options that keywords and `flags` set, each with its values as text.");

  nb::class_<Component>(module, "Component", "One thing that kernelpack looks for on a machine.")
      .def_ro("name", &Component::name)
      .def_ro("found", &Component::found)
      .def_ro("detail", &Component::detail, "Its version and place, or how to get it.")
      .def("__repr__", [](const Component& self) {
        return to_text(formatted("<{}: {}>", self.name, self.detail));
      });
  module.def(
      "survey_toolchain", [] { return without_gil(survey_toolchain); },
      "Looks for the driver, the devices, every compiler and the cache.");
}

}  // namespace

void bind_compilers(nb::module_& module) {
  bind_program(module);
  bind_linker(module);
  bind_toolchain(module);
}

}  // namespace kp::python
