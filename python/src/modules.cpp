// Modules, and the packs that hold them.

#include <set>

#include "attributes.hpp"
#include "build_settings.hpp"
#include "host_buffer.hpp"
#include "kernelpack/define_module.hpp"
#include "kernelpack/pack_writer.hpp"
#include "kernelpack/recorder.hpp"
#include "kernelpack/signing.hpp"
#include "named_kernel.hpp"
#include "runtime/pack_state.hpp"
#include "tuned_kernel.hpp"

namespace kp::python {
namespace {

using OptionalDevice = const std::optional<DeviceLike>&;

ModuleSource to_module_source(nb::handle source, const std::optional<std::string>& version) {
  const bool generated = PyCallable_Check(source.ptr()) != 0;
  if (generated != version.has_value()) {
    fail(ErrorKind::invalid_argument,
         "A `source` that is a function needs a `version`, and no other source takes one. "
         "The version stands for the text, so change it whenever the text would change.");
  }
  if (generated) {
    return GeneratedSource{*version, [generate = share_between_threads(source)] {
                             const nb::gil_scoped_acquire gil;
                             return to_source((*generate)());
                           }};
  }
  if (is_path(source) && nb::cast<Path>(source).extension() == ".py") {
    fail(ErrorKind::invalid_argument,
         "A Module cannot compile Python. Use build_pack, or Module.from_images with what "
         "kernelpack.warp.compile or kernelpack.numba.compile gives.");
  }
  return is_path(source) ? ModuleSource(nb::cast<Path>(source)) : ModuleSource(to_source(source));
}

std::vector<Pack> to_packs(const nb::sequence& packs) {
  std::vector<Pack> opened;
  for (const nb::handle pack : packs) {
    opened.push_back(is_path(pack) ? Pack::open(nb::cast<Path>(pack)) : nb::cast<Pack>(pack));
  }
  return opened;
}

void construct_module(Module* self, std::string name, nb::handle source,
                      const std::optional<std::string>& version, bool load_only, bool stable_names,
                      const nb::sequence& packs, nb::kwargs keywords) {
  ModuleOptions options{.build = take_build_options(keywords), .packs = to_packs(packs)};
  options.compiler = to_options(keywords);
  if (load_only) {
    options.policy = ModuleOptions::Policy::load_only;
  }
  if (stable_names) {
    options.file_names = ModuleOptions::FileNames::stable;
  }
  new (self) Module(
      source.is_none()
          ? Module::find(std::move(name), options.packs, options.build.cache.folder)
          : define_module(std::move(name), to_module_source(source, version), std::move(options)));
}

/// A module from a pack remembers it, since it tells which devices there is code for.
nb::handle pack_attribute() {
  return "_pack"_name;
}

NamedKernel kernel_of_module(nb::handle self, const std::string& name,
                             std::optional<Device> device) {
  const auto& module = nb::cast<const Module&>(self);
  const nb::object pack = attribute_or(self, pack_attribute());
  return {{module, name}, nb::cast<std::optional<Pack>>(pack), device};
}

/// `module.saxpy`. The kernel becomes an attribute, so this runs once for each name.
nb::object kernel_attribute(nb::handle self, const std::string& name) {
  if (name.starts_with('_')) {
    throw nb::attribute_error(formatted("A Module has no attribute '{}'.", name).c_str());
  }
  nb::object kernel = nb::cast(kernel_of_module(self, name, std::nullopt));
  nb::setattr(self, name.c_str(), kernel);
  return kernel;
}

std::optional<Device> to_optional_device(OptionalDevice device) {
  return device ? std::optional(to_device(*device)) : std::nullopt;
}

constexpr const char* kernel_help =
    "A kernel by name. With a device it is loaded now; otherwise it runs where its arrays are.";

void bind_module(nb::module_& module) {
  nb::class_<Module>(
      module, "Module", nb::dynamic_attr(),
      "A name, with code for each target. Its kernels are its attributes: `module.saxpy`.\n\n"
      "Code is found, or compiled, when a device first needs it.")
      .def(
          "__init__", construct_module, "name"_a, "source"_a = nb::none(), nb::kw_only(),
          "version"_a = nb::none(), "load_only"_a = false, "stable_names"_a = false,
          "packs"_a = nb::tuple(), "options"_a,
          "`source` is CUDA C++ text, a path, a Source, or a function that gives one and is "
          "called\n"
          "only if nothing is cached for `version`. With no source, or `load_only`, the module is\n"
          "loaded by name from `packs` or `cache_dir`. With `stable_names`, `cache_dir` gets "
          "files\n"
          "that can be loaded so. The keywords are compiler options and `build`'s settings.")
      .def_static("from_file", Module::from_file, "file"_a,
                  "A module of one .ptx, .cubin, .fatbin or .so file.")
      .def_static(
          "from_images",
          [](std::string name, std::vector<Image> images) {
            return Module(std::move(name), std::move(images));
          },
          "name"_a, "images"_a)
      .def_prop_ro("name", &Module::name)
      .def(
          "kernel",
          [](nb::handle self, const std::string& name, OptionalDevice device) {
            return kernel_of_module(self, name, to_optional_device(device));
          },
          "name"_a, "device"_a = nb::none(), kernel_help)
      .def("__getattr__", kernel_attribute, nb::sig("def __getattr__(self, name: str) -> Kernel"))
      .def(
          "variable",
          [](const Module& self, std::string_view name, const DeviceLike& where) {
            const Device device = to_device(where);
            return without_gil([&] { return self.variable(name, device); });
          },
          "name"_a, "device"_a)
      .def(
          "image",
          [](const Module& self, const DeviceLike& where) {
            if (nb::isinstance<nb::str>(where) &&
                !nb::cast<std::string>(where).starts_with("cuda")) {
              const Target target = Target::parse(nb::cast<std::string>(where));
              return without_gil([&] { return self.image(target); });
            }
            const Device device = to_device(where);
            return without_gil([&] { return self.image(device); });
          },
          "target"_a, "The image that a device runs, or the best one for a target: 'sm_90'.")
      .def("__repr__", [](const Module& self) { return formatted("<Module {}>", self.name()); });
}

void bind_signing(nb::module_& module) {
  nb::class_<PublicKey>(module, "PublicKey", "What a pack's signature is checked with.")
      .def(
          "__init__",
          [](PublicKey* self, std::string_view text) {
            new (self) PublicKey(PublicKey::parse(text));
          },
          "text"_a, "Reads the text of a .pub file.")
      .def_static("from_file", PublicKey::from_file, "file"_a)
      .def("__str__", &PublicKey::text);
  module.def("generate_keys", generate_keys, "name"_a,
             "Writes a new NAME.key and NAME.pub, and raises if either exists.");
  module.def(
      "sign_pack",
      [](const Path& pack, const Path& key) { without_gil([&] { sign_pack(pack, key); }); },
      "pack"_a, "secret_key"_a, "Checks a pack, and replaces it with a signed one.");
}

void bind_pack(nb::module_& module) {
  nb::class_<Pack>(
      module, "Pack",
      "A read-only .kpk file. Only the parts that are used are read, and each is checked first.")
      .def(
          "__init__",
          [](Pack* self, const Path& file, const std::optional<PublicKey>& key) {
            new (self)
                Pack(without_gil([&] { return key ? Pack::open(file, *key) : Pack::open(file); }));
          },
          "file"_a, nb::kw_only(), "key"_a = nb::none(),
          "With a `key`, the pack must be signed with it.")
      .def_static(
          "from_bytes",
          [](nb::handle data, const std::string& name, const std::optional<PublicKey>& key) {
            const HostBuffer buffer(data, PyBUF_C_CONTIGUOUS);
            // Kernels may outlive every Python object that could own these bytes.
            static auto& kept = *new std::set<std::string>;
            const std::string& bytes =
                *kept.emplace(static_cast<const char*>(buffer.get().buf), buffer.bytes().size())
                     .first;
            const auto view = std::as_bytes(std::span(bytes));
            return key ? Pack::from_memory(view, *key, name) : Pack::from_memory(view, name);
          },
          "data"_a, "name"_a = "the pack", nb::kw_only(), "key"_a = nb::none(),
          "Keeps one copy of `data` until the process ends.")
      .def_prop_ro("name", [](const Pack& self) { return to_text(self.name()); })
      .def_prop_ro("module_names", &Pack::module_names, "In sorted order.")
      .def("__contains__", &Pack::has_module, "module"_a)
      .def(
          "module",
          [](const Pack& self, std::string_view name) {
            nb::object found = nb::cast(self.module(name));
            nb::setattr(found, pack_attribute(), nb::cast(self, nb::rv_policy::copy));
            return found;
          },
          "name"_a, nb::sig("def module(self, name: str) -> Module"))
      .def(
          "targets",
          [](const Pack& self, std::string_view module_name) {
            std::vector<std::string> names;
            for (const Target target : self.targets(module_name)) {
              names.push_back(target.name());
            }
            return names;
          },
          "module"_a, "What a module was built for.")
      .def(
          "image",
          [](const Pack& self, std::string_view module_name, std::string_view target) {
            return without_gil([&] { return self.image(module_name, Target::parse(target)); });
          },
          "module"_a, "target"_a, "A module's image for exactly `target`.")
      .def(
          "kernel",
          [](const Pack& self, std::string_view name, OptionalDevice device) {
            return NamedKernel(detail::PackState::of(self).locate_kernel(name), self,
                               to_optional_device(device));
          },
          "name"_a, "device"_a = nb::none(), kernel_help)
      .def(
          "tuned_kernel",
          [](const Pack& self, std::string_view name) { return NamedTunedKernel(self, name); },
          "name"_a, "A kernel that was built with variants. It runs where its arrays are.")
      .def(
          "verify", [](const Pack& self) { without_gil([&] { self.verify(); }); },
          "Checks every byte of the pack, and raises at the first fault.")
      .def("__repr__",
           [](const Pack& self) { return to_text(formatted("<Pack {}>", self.name())); });
}

/// A recorder, and where its `with` block saves it.
struct FileRecorder {
  Recorder recorder;
  std::optional<Path> file;

  void save(const std::optional<Path>& chosen) const {
    if (!chosen && !file) {
      fail(ErrorKind::invalid_argument, "The Recorder has no file. Give one to it or to save().");
    }
    without_gil([&] { recorder.save(chosen ? *chosen : *file); });
  }
};

void bind_writers(nb::module_& module) {
  nb::class_<PackWriter> writer(
      module, "PackWriter",
      "Writes a pack, which appears, whole, on `commit` or when a `with` block ends well.");
  writer.def(nb::init<const Path&>(), "file"_a)
      .def(
          "add",
          [](PackWriter& self, std::string_view module_name, const Image& image, bool listing) {
            Image stored = image;
            if (!listing) {
              stored.listing.clear();
            }
            self.add(module_name, stored);
          },
          "module"_a, "image"_a, nb::kw_only(), "listing"_a = true,
          "Adds an image to a module. `listing` keeps a cubin's PTX with it.")
      .def("commit", &PackWriter::commit);
  make_context_manager(writer, [](PackWriter& self, bool failed) {
    if (!failed) {
      self.commit();
    }
  });

  nb::class_<FileRecorder> recorder(
      module, "Recorder",
      "Collects every module that this process uses or has used, to ship them as one pack.\n\n"
      "A `with` block that ends well saves them to `file`.");
  recorder
      .def(
          "__init__",
          [](FileRecorder* self, std::optional<Path> file) {
            new (self) FileRecorder{Recorder(), std::move(file)};
            issue_warnings();
          },
          "file"_a = nb::none())
      .def_prop_ro(
          "module_names", [](const FileRecorder& self) { return self.recorder.module_names(); },
          "In sorted order.")
      .def("save", &FileRecorder::save, "file"_a = nb::none(), "Writes what has been collected.");
  make_context_manager(recorder, [](const FileRecorder& self, bool failed) {
    if (!failed && self.file) {
      self.save(std::nullopt);
    }
  });
}

}  // namespace

void bind_modules(nb::module_& module) {
  bind_module(module);
  bind_signing(module);
  bind_pack(module);
  bind_writers(module);
}

}  // namespace kp::python
