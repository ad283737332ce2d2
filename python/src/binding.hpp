#pragma once

// What all parts of the extension share. Each part is one `bind_*` function.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>
#include <type_traits>

#include "kernelpack/options.hpp"
#include "kernelpack/source.hpp"
#include "kernelpack/stream.hpp"
#include "system/text.hpp"

namespace kp::python {

namespace nb = nanobind;
using namespace nb::literals;
using Path = std::filesystem::path;
using Objects = std::span<PyObject* const>;

void bind_diagnostics(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_textures(nb::module_& module);
void bind_tensor_maps(nb::module_& module);
void bind_images(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_variants(nb::module_& module);
void bind_tuned_kernels(nb::module_& module);
void bind_modules(nb::module_& module);
void bind_compilers(nb::module_& module);
void bind_builds(nb::module_& module);
void bind_recordings(nb::module_& module);
void bind_warp_bridge(nb::module_& module);
void bind_introspection(nb::module_& module);
void bind_xla(nb::module_& module);
void bind_arrays(nb::module_& module);

/// Turns the library's warnings since the last call into Python's. They arise on any thread, where
/// one that the user has made an error could not be raised, so they wait for this.
void issue_warnings();

/// Does `work` with the GIL released. Whatever may wait, for a lock too, must be called so: the
/// thread that it waits for may need the GIL for a callback.
template <class Work>
auto without_gil(const Work& work) {
  const auto released = [&] {
    const nb::gil_scoped_release release;
    return work();
  };
  if constexpr (std::is_void_v<decltype(work())>) {
    released();
    issue_warnings();
  } else {
    auto result = released();
    issue_warnings();
    return result;
  }
}

/// A deleter for what holds Python objects, and that the library may let go of on any thread.
template <class Holder>
void delete_with_gil(Holder* holder) {
  if (nb::is_alive()) {
    const nb::gil_scoped_acquire gil;
    delete holder;
  }
}

/// An owner that the library can keep.
inline std::shared_ptr<void> share_with_library(nb::object object) {
  return {new nb::object(std::move(object)), delete_with_gil<nb::object>};
}

inline bool is_anything(PyObject* /*object*/) {
  return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Declares a parameter type that takes any object, and has `annotation` in the stubs. The `to_*`
/// function that converts it can then say what exactly is wrong.
#define KERNELPACK_ANNOTATED(Type, annotation)               \
  class Type : public nb::object {                           \
    NB_OBJECT_DEFAULT(Type, object, annotation, is_anything) \
  }

KERNELPACK_ANNOTATED(DeviceLike, "Device | str");
KERNELPACK_ANNOTATED(StreamLike, "Stream | object");
KERNELPACK_ANNOTATED(TargetsLike, "str | collections.abc.Sequence[str]");
KERNELPACK_ANNOTATED(SourceLike, "Source | Image | str | os.PathLike[str]");
KERNELPACK_ANNOTATED(ExtentsLike, "int | collections.abc.Sequence[int]");
// NOLINTEND(bugprone-macro-parentheses)

/// A Device, or whatever prints as "cpu", "cuda" or "cuda:N".
Device to_device(nb::handle device);

/// A Stream, a `cudaStream_t` as a number, or another library's stream, which is on `device`.
Stream to_stream(nb::handle stream, Device device);

/// "sm_90,cpu", or a sequence of names.
std::vector<Target> to_targets(nb::handle targets);

/// A Source, an Image, a path, or CUDA C++ text.
Source to_source(nb::handle source);

/// Whether `to_source` takes `source` for a path.
bool is_path(nb::handle source);

std::optional<CodeType> to_code_type(const std::optional<std::string>& name);

/// Keywords named as the fields of `Options` are, and `flags` in nvcc's spelling.
Options to_options(const nb::kwargs& keywords);

/// Text from a compiler or a file, which need not be valid UTF-8.
nb::str to_text(std::string_view text);

/// `type(object).__name__`, for messages.
std::string type_name_of(nb::handle object);

/// Gives a class `__enter__`, and an `__exit__` that calls `finish(self, failed)`.
template <class T, class Finish>
void make_context_manager(nb::class_<T>& type, Finish finish) {
  type.def(
      "__enter__", [](nb::handle self) { return self; },
      nb::sig("def __enter__(self) -> typing_extensions.Self"));
  type.def(
      "__exit__",
      [finish](T& self, const nb::args& exception) {
        finish(self, !exception.empty() && !exception[0].is_none());
      },
      nb::sig("def __exit__(self, *exception: object) -> None"));
}

}  // namespace kp::python
