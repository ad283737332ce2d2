// Kernels, and the ways to launch them.

#include "configured_kernel.hpp"
#include "launch.hpp"
#include "system/overloaded.hpp"

namespace kp::python {
namespace {

using MaybeDevice = const std::optional<DeviceLike>&;
using MaybeExtents = const std::optional<ExtentsLike>&;
using MaybeStream = const std::optional<StreamLike>&;

const NamedKernel::Loaded& loaded_on(NamedKernel& kernel, MaybeDevice device) {
  return kernel.on(device ? to_device(*device) : kernel.default_device());
}

const Kernel& cuda_kernel(NamedKernel& kernel, MaybeDevice device) {
  const auto* cuda = std::get_if<Kernel>(&loaded_on(kernel, device));
  if (cuda == nullptr) {
    fail(ErrorKind::unsupported,
         "{} was written in Python. Use declarations(), or the kernels of its module's image().",
         kernel.name());
  }
  return *cuda;
}

std::vector<std::string> declarations_of(NamedKernel& kernel, MaybeDevice device) {
  return std::visit(
      Overloaded{[](const Kernel& cuda) { return std::vector{cuda.info().declaration()}; },
                 [](const NumbaKernel& numba) { return numba.declarations(); },
                 [](const WarpKernel& warp) { return warp.declarations(); }},
      loaded_on(kernel, device));
}

/// Puts `question` to a CUDA C++ or Numba kernel.
template <class Question>
auto ask_about_blocks(NamedKernel& kernel, MaybeDevice device, const Question& question) {
  const NamedKernel::Loaded& loaded = loaded_on(kernel, device);
  if (std::holds_alternative<WarpKernel>(loaded)) {
    fail(ErrorKind::unsupported, "{} is a Warp kernel, whose block was fixed when it was built.",
         kernel.name());
  }
  const auto* cuda = std::get_if<Kernel>(&loaded);
  return without_gil(
      [&] { return cuda != nullptr ? question(*cuda) : question(std::get<NumbaKernel>(loaded)); });
}

Occupancy occupancy_of(NamedKernel& kernel, const ExtentsLike& block, std::size_t shared_bytes,
                       MaybeExtents cluster, MaybeDevice device) {
  const LaunchConfig config{.block = to_dim3(block, "block"),
                            .shared_bytes = shared_bytes,
                            .cluster = to_cluster(handle_of(cluster))};
  return ask_about_blocks(kernel, device,
                          [&](const auto& loaded) { return loaded.occupancy(config); });
}

BlockSuggestion suggest_block_for(NamedKernel& kernel, std::size_t shared_bytes,
                                  std::size_t shared_bytes_per_thread, std::int64_t most_threads,
                                  MaybeDevice device) {
  const BlockNeeds needs{shared_bytes, shared_bytes_per_thread, most_threads};
  return ask_about_blocks(kernel, device,
                          [&](const auto& loaded) { return loaded.suggest_block(needs); });
}

void bind_occupancy(nb::module_& module) {
  nb::class_<Occupancy>(module, "Occupancy", "How much of a GPU a kernel can keep busy at once.")
      .def_ro("blocks_per_multiprocessor", &Occupancy::blocks_per_multiprocessor)
      .def_ro("active_blocks", &Occupancy::active_blocks,
              "On the whole GPU, which is the largest grid of a cooperative launch.")
      .def_ro("active_clusters", &Occupancy::active_clusters,
              "On the whole GPU, if the launch has clusters.")
      .def_ro("fraction", &Occupancy::fraction, "Of the warps that the GPU can hold, from 0 to 1.")
      .def("__repr__", [](const Occupancy& self) {
        return formatted("<Occupancy {:.0f}%, {}>", 100 * self.fraction,
                         counted(self.active_blocks, "active block"));
      });

  nb::class_<BlockSuggestion>(module, "BlockSuggestion")
      .def_ro("block", &BlockSuggestion::block, "Threads.")
      .def_ro("grid", &BlockSuggestion::grid, "The fewest such blocks that fill the device.")
      .def("__repr__", [](const BlockSuggestion& self) {
        return formatted("<BlockSuggestion block={}, grid={}>", self.block, self.grid);
      });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  bind_occupancy(module);
  nb::class_<NamedKernel> type(
      module, "Kernel", subscript_slot<NamedKernel, configure>(),
      "A kernel from CUDA C++, Warp or Numba. Every launch is checked against its signature.\n\n"
      "`kernel[grid, block](*arguments)` launches it; a stream and a size of dynamic shared\n"
      "memory may follow the block. A Warp kernel is launched as `kernel[dim](*arguments)`.\n"
      "It runs on the device that its arrays are on, and on their library's current stream.");
  type.def_prop_ro("name", &NamedKernel::name)
      .def_prop_ro("module", &NamedKernel::module, nb::rv_policy::copy)
      .def(
          "launch",
          [](NamedKernel& self, const nb::args& arguments, MaybeExtents grid, MaybeExtents block,
             MaybeExtents dim, MaybeStream stream, MaybeDevice device, std::size_t shared_bytes,
             bool cooperative, std::optional<bool> tiled, MaybeExtents cluster, bool programmatic,
             std::optional<int> shared_carveout) {
            launch(self,
                   {handle_of(grid), handle_of(block), handle_of(dim), handle_of(stream),
                    handle_of(device), shared_bytes, cooperative, tiled, handle_of(cluster),
                    programmatic, shared_carveout},
                   TupleItems(arguments).all());
          },
          "arguments"_a, "grid"_a = nb::none(), "block"_a = nb::none(), "dim"_a = nb::none(),
          "stream"_a = nb::none(), "device"_a = nb::none(), "shared_bytes"_a = 0,
          "cooperative"_a = false, "tiled"_a = nb::none(), "cluster"_a = nb::none(),
          "programmatic"_a = false, "shared_carveout"_a = nb::none(),
          "Launches with a `grid` and `block`, or for a Warp kernel a `dim`.\n\n"
          "`cooperative` runs all blocks at once, so that the grid may synchronise. `tiled` says\n"
          "whether `dim` counts blocks, as for `wp.launch_tiled`; by default the kernel tells.\n\n"
          "`cluster` groups the grid's blocks, from sm_90 on. `programmatic` lets the kernel "
          "start\n"
          "before the previous one has ended, which it awaits with "
          "cudaGridDependencySynchronize().\n"
          "`shared_carveout` is the percentage of shared memory to set aside; the rest is L1 "
          "cache.")
      .def(
          "backward",
          [](NamedKernel& self, const nb::sequence& arguments, const nb::sequence& adjoints,
             const ExtentsLike& dim, MaybeStream stream, MaybeDevice device,
             std::optional<bool> tiled) {
            launch(self,
                   {.dim = dim,
                    .stream = handle_of(stream),
                    .device = handle_of(device),
                    .tiled = tiled},
                   TupleItems(nb::tuple(arguments)).all(), TupleItems(nb::tuple(adjoints)).all());
          },
          "arguments"_a, "adjoints"_a, nb::kw_only(), "dim"_a, "stream"_a = nb::none(),
          "device"_a = nb::none(), "tiled"_a = nb::none(),
          "Runs a Warp kernel backward. Each argument has an adjoint, or None for no gradient.")
      .def("occupancy", occupancy_of, "block"_a, nb::kw_only(), "shared_bytes"_a = 0,
           "cluster"_a = nb::none(), "device"_a = nb::none(),
           "How much of a GPU such blocks can keep busy. The CPU has no occupancy.")
      .def("suggest_block", suggest_block_for, nb::kw_only(), "shared_bytes"_a = 0,
           "shared_bytes_per_thread"_a = 0, "most_threads"_a = BlockNeeds().most_threads,
           "device"_a = nb::none(),
           "The largest block that reaches the best occupancy, with dynamic shared memory of\n"
           "`shared_bytes + threads * shared_bytes_per_thread`.")
      .def("declarations", declarations_of, "device"_a = nb::none(),
           "Its signature as text; a generic Warp kernel has one for each overload.")
      .def(
          "runtime_objects",
          [](NamedKernel& self, MaybeDevice device) {
            const auto* warp = std::get_if<WarpKernel>(&loaded_on(self, device));
            return warp != nullptr ? warp->runtime_objects() : std::vector<std::string>();
          },
          "device"_a = nb::none(), "The kinds of Warp's objects whose ids it takes: 'mesh'.")
      .def(
          "info",
          [](NamedKernel& self, MaybeDevice device) { return cuda_kernel(self, device).info(); },
          "device"_a = nb::none(), "A CUDA C++ kernel's signature and resources.")
      .def(
          "handle",
          [](NamedKernel& self, MaybeDevice device) {
            return reinterpret_cast<std::uintptr_t>(cuda_kernel(self, device).handle());
          },
          "device"_a = nb::none(), "A CUDA C++ kernel's CUfunction; 0 on the CPU.")
      .def("__repr__", [](const NamedKernel& self) {
        return formatted("<Kernel {}/{}>", self.module().name(), self.name());
      });
  // Nothing may try to iterate by subscript, which would go on for ever.
  type.attr("__iter__") = nb::none();
}

}  // namespace kp::python
