#include <algorithm>

#include "cli/building.hpp"
#include "cli/commands.hpp"
#include "cli/python_sources.hpp"
#include "cli/variants_file.hpp"
#include "system/log.hpp"

namespace kp::cli {
namespace {

int run_build(const Arguments& arguments) {
  if (arguments.operands().empty() && !arguments.has("-m")) {
    fail_usage("Name a source, or a package with -m.");
  }
  const fs::path file = output_file(arguments);
  const std::string usual_targets = "sm_80,sm_90,compute_80," + Target::host_cpu().name();
  PackOptions pack{.targets = chosen_targets(arguments, usual_targets),
                   .listings = !arguments.has("--no-listings")};
  const BuildOptions how = build_options(arguments);
  const std::vector<fs::path> sources(arguments.operands().begin(), arguments.operands().end());
  const bool has_python = arguments.has("-m") || std::ranges::any_of(sources, is_python_source);
  if (arguments.has("--block-dim") && !has_python) {
    fail_usage("--block-dim is only for Warp's kernels.");
  }

  const std::vector<std::string> variants_files = arguments.values("--variants");
  if (!variants_files.empty() && has_python) {
    fail_usage("--variants is only for CUDA C++. Build Python sources apart, and merge the packs.");
  }
  for (const std::string& variants_file : variants_files) {
    VariantLists lists = read_variants_file(variants_file);
    pack.variants.merge(lists);
    if (!lists.empty()) {
      fail_usage("Two files have variants of {}.", printable(lists.begin()->first));
    }
  }

  const bool names_targets =
      arguments.has("--target") || !arguments.compiler_options().generate_code.empty();
  BuildSummary summary =
      has_python
          ? build_in_python(arguments, file, names_targets ? pack.targets : std::vector<Target>())
          : build_pack(modules_from_files(sources, arguments.compiler_options()), file, pack, how);
  show_log(summary.log);
  std::ranges::copy(variants_files, std::back_inserter(summary.headers));
  write_depfile(arguments, summary.headers);
  if (arguments.has("--json")) {
    print(formatted("{{\"compiled\": {}, \"cached\": {}}}\n", summary.compiled, summary.cached));
  } else if (how.progress) {
    write_log(formatted("wrote {}, {}: {} compiled, {} cached", file.string(),
                        format_size(fs::file_size(file)), summary.compiled, summary.cached));
  }
  return 0;
}

}  // namespace

Command build_command() {
  return {
      .name = "build",
      .usage = "SOURCE... [-m PACKAGE] -o PACK [--target T,...] [OPTIONS] [--json]",
      .summary = "Compile sources into a pack, each a module named after its stem.",
      .flags = building_flags(
          "The pack to write.", "By default sm_80,sm_90,compute_80 and this machine's CPU.",
          {{"-m --module", "PACKAGE", "Also every Warp or Numba kernel in a package and below it."},
           {"--variants", "FILE.json", "Kernels' variants, among which `kernelpack tune` chooses."},
           {"--no-listings", "", "Leave out the PTX of each cubin, which inspect --ptx shows."},
           {"--block-dim", "N", "Threads in a block of a Warp module; by default its own option."},
           {"--json", "", "Print how many images were compiled, and how many cached."}}),
      .most_operands = Command::any_number,
      .takes_compiler_options = true,
      .run = run_build};
}

}  // namespace kp::cli
