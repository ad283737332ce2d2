#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/contents.hpp"
#include "cli/inspect_variants.hpp"
#include "core/attributes.hpp"
#include "core/members.hpp"
#include "core/names.hpp"
#include "core/parameter_types.hpp"
#include "frameworks/description.hpp"
#include "record/launcher/inventory.hpp"
#include "runtime/pack_state.hpp"

namespace kp::cli {
namespace {

using Json = nlohmann::ordered_json;

Json figure_json(std::optional<std::uint32_t> figure) {
  return figure ? Json(*figure) : Json();
}

Json parameter_json(const Parameter& parameter) {
  Json json = {
      {"name", parameter.name},
      {"type", type_text(parameter)},
      {"kind", name_of(parameter.kind)},
      {"scalar", parameter.scalar == ScalarType::none ? Json() : Json(name_of(parameter.scalar))},
      {"size", parameter.size},
      {"alignment", parameter.alignment},
      {"writable", parameter.writable}};
  if (parameter.kind == Parameter::Kind::array) {
    json["shape"] = parameter.shape;
    json["element"] = parameter_json(element_of(parameter));
  } else if (has_members(parameter)) {
    json["members"] = Json::array();
    for (const Parameter& member : parameter.members) {
      json["members"].emplace_back(parameter_json(member))["offset"] = member.offset;
    }
  }
  return json;
}

Json kernel_json(const KernelInfo& kernel) {
  Json json = {{"name", kernel.name},
               {"lowered_name", kernel.lowered_name},
               {"signature", kernel.declaration()},
               {"parameters", Json::array()},
               {"registers", figure_json(kernel.resources.registers)},
               {"shared_bytes", figure_json(kernel.resources.shared_bytes)},
               {"stack_bytes", figure_json(kernel.resources.stack_bytes)},
               {"spill_bytes", figure_json(kernel.resources.spill_bytes)},
               {"attributes", kernel.attributes}};
  std::ranges::transform(kernel.parameters, std::back_inserter(json["parameters"]), parameter_json);
  if (!kernel.form.empty()) {
    json["form"] = kernel.form;
    json["form_reason"] = kernel.form_reason;
  }
  return json;
}

Json variable_json(const VariableInfo& variable) {
  return {{"name", variable.name},
          {"lowered_name", variable.lowered_name},
          {"size", variable.size},
          {"constant", variable.constant},
          {"type", variable.type ? parameter_json(*variable.type) : Json()}};
}

Json image_json(const Image& image) {
  Json json = {{"target", image.target.name()},
               {"type", name_of(image.type)},
               {"size", image.code.size()},
               {"compiler", image.compiler},
               {"options", image.options},
               {"has_ptx", !image.ptx().empty()},
               {"kernels", Json::array()},
               {"variables", Json::array()},
               {"lowered_names", image.lowered_names},
               {"attributes", image.attributes}};
  std::ranges::transform(image.kernels, std::back_inserter(json["kernels"]), kernel_json);
  std::ranges::transform(image.variables, std::back_inserter(json["variables"]), variable_json);
  return json;
}

record::Inventory inventory_of(const Contents& contents) {
  return contents.pack()
             ? record::take_inventory(*detail::PackState::of(*contents.pack()).archive())
             : record::Inventory();
}

Json recording_json(const record::StoredRecording& recording) {
  const record::Manifest& manifest = recording.manifest;
  const record::Identity& identity = manifest.identity;
  Json headers = Json::array();
  for (const record::HeaderUse& header : manifest.headers) {
    if (!header.used.empty()) {
      headers.push_back(header.name);
    }
  }
  return {{"compiler", manifest.compiler->tool->title},
          {"step", name_of(manifest.step)},
          {"name", identity.label},
          {"key", identity.key},
          {"target", identity.target ? Json(identity.target->name()) : Json()},
          {"options", identity.options},
          {"status", manifest.status},
          {"outputs", record::code_sizes(recording)},
          {"headers", headers},
          {"has_source", recording.parts.contains(record::source_label)}};
}

void print_json(const Contents& contents) {
  Json json = {{"modules", Json::array()}};
  for (const std::string& name : contents.module_names()) {
    Json module = {{"name", name}, {"images", Json::array()}};
    std::ranges::transform(contents.images(name), std::back_inserter(module["images"]), image_json);
    json["modules"].push_back(std::move(module));
  }
  json["tuned_kernels"] = variants_json(contents);
  const record::Inventory inventory = inventory_of(contents);
  json["recordings"] = Json::array();
  std::ranges::transform(inventory.recordings, std::back_inserter(json["recordings"]),
                         recording_json);
  json["recorded_compilers"] = inventory.compilers;
  json["recorded_files"] = inventory.files;
  json["source_in_recorded_files"] = inventory.source_within;
  print(json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

std::string kernel_facts(const KernelInfo& kernel) {
  std::vector<std::string> facts;
  if (!kernel.form.empty()) {
    const bool has_reason = !kernel.form_reason.empty();
    facts.push_back(
        formatted("{} form{}", kernel.form, has_reason ? " (" + kernel.form_reason + ")" : ""));
  }
  const auto& [registers, shared, stack, spills] = kernel.resources;
  for (const auto& [figure, unit] : {std::pair(registers, "registers"),
                                     {shared, "B shared"},
                                     {stack, "B stack"},
                                     {spills, "B spilled"}}) {
    if (figure) {
      facts.push_back(formatted("{} {}", *figure, unit));
    }
  }
  return join(facts, ", ");
}

void print_recordings(const record::Inventory& inventory) {
  std::vector<std::vector<std::string>> rows;
  for (const record::StoredRecording& recording : inventory.recordings) {
    const record::Manifest& manifest = recording.manifest;
    std::vector<std::string> outputs;
    for (const auto& [label, size] : record::code_sizes(recording)) {
      outputs.push_back(formatted("{} {}", label, format_size(size)));
    }
    rows.push_back({formatted("{} {}", manifest.compiler->tool->title, name_of(manifest.step)),
                    manifest.identity.label,
                    manifest.identity.target ? manifest.identity.target->name() : "",
                    manifest.status != 0 ? "failed" : join(outputs, ", ")});
  }
  if (!rows.empty()) {
    print(formatted("recordings, with{} source\n{}", inventory.has_source ? "" : "out",
                    tabulate(rows, "  ")));
  }
  rows.clear();
  for (const auto& [name, size] : inventory.files) {
    rows.push_back({name, format_size(size)});
  }
  if (!rows.empty()) {
    print("recorded files\n" + tabulate(rows, "  "));
  }
  for (const auto& [framework, source] : inventory.source_within) {
    print(formatted("{}'s files hold {}, which it cannot do without.\n", framework, source));
  }
}

/// Adds a line for each struct within `type` that `lines` lacks, the inner ones first.
void list_structs(const Parameter& type, std::vector<std::string>& lines) {
  std::string members;
  for (const Parameter& member : type.members) {
    list_structs(member, lines);
    members += formatted(" {} {} @{};", type_text(member), member.name, member.offset);
  }
  const std::string line =
      formatted("struct {} {{{} }}, {}", type_text(type), members, counted(type.size, "byte"));
  if (has_members(type) && type.type != "dim3" && std::ranges::count(lines, line) == 0) {
    lines.push_back(line);
  }
}

void print_structs(const Image& image) {
  std::vector<std::string> lines;
  for (const KernelInfo& kernel : image.kernels) {
    for (const Parameter& parameter : kernel.parameters) {
      list_structs(parameter, lines);
    }
  }
  for (const VariableInfo& variable : image.variables) {
    list_structs(variable.type.value_or(Parameter()), lines);
  }
  for (const std::string& line : lines) {
    print(formatted("    {}\n", printable(line)));
  }
}

void print_table(const Contents& contents) {
  for (const std::string& name : contents.module_names()) {
    print(formatted("module {}\n", printable(name)));
    for (const Image& image : contents.images(name)) {
      print(tabulate({{image.target.name(), format_size(image.code.size()), image.compiler,
                       join(image.options, " ")}},
                     "  "));
      std::vector<std::vector<std::string>> rows;
      rows.reserve(image.kernels.size() + image.variables.size());
      for (const KernelInfo& kernel : image.kernels) {
        rows.push_back({frameworks::declaration_as_written(kernel), kernel_facts(kernel)});
      }
      for (const auto& [symbol, reason] : refused_kernels(image)) {
        rows.push_back({demangle(symbol).name, "left out: " + reason});
      }
      for (const VariableInfo& variable : image.variables) {
        rows.push_back({formatted("{} {}{}", variable.constant ? "__constant__" : "__device__",
                                  variable.name, variable.type ? ": " + variable.type->type : ""),
                        format_size(variable.size)});
      }
      print(tabulate(rows, "    "));
      print_structs(image);
    }
  }
}

void print_ptx(const Contents& contents, const std::string& module, std::optional<Target> target) {
  std::vector<Image> images = contents.images(module);
  std::erase_if(images, [&](const Image& image) {
    return image.ptx().empty() || image.target != target.value_or(image.target);
  });
  if (images.empty()) {
    fail(ErrorKind::not_found,
         "The module {} has no PTX{}. A compute_ target has some, and so has a pack's sm_ target "
         "unless its listing was left out.",
         module, target ? " for " + target->name() : "");
  }
  print(std::ranges::max_element(images, {}, &Image::target)->ptx());
}

int run_inspect(const Arguments& arguments) {
  std::optional<Target> target;
  if (const auto name = arguments.value("--target")) {
    arguments.required("--ptx");
    target = as_usage([&] { return Target::parse(*name); });
  }
  const Contents contents(arguments.operands().front());
  if (const auto module = arguments.value("--ptx")) {
    print_ptx(contents, *module, target);
  } else if (arguments.has("--json")) {
    print_json(contents);
  } else {
    print_table(contents);
    print_variants(contents);
    print_recordings(inventory_of(contents));
  }
  return 0;
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .usage = "FILE [--json] [--ptx MODULE [--target T]]",
          .summary = "Show what a pack, PTX, cubin, fatbin or .so holds.",
          .flags = {{"--json", "", "Print JSON instead of a table."},
                    {"--ptx", "MODULE", "Print the PTX that was built for the module."},
                    {"--target", "T",
                     "Whose PTX; by default the newest compute_, or else sm_, target's."}},
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_inspect};
}

}  // namespace kp::cli
