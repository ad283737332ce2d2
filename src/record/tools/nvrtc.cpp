// NVRTC. A call's first input is the source, and the rest are the headers given in memory.

#include "record/tools/tools.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

class AccessLog final : public FileWatcher {
 public:
  explicit AccessLog(const fs::path& working_folder) : working_folder_(working_folder) {}

  std::optional<std::string> redirect(const char* path, Access access) noexcept override {
    // NVRTC also reads /proc to learn how much memory it may use.
    const std::string_view name = path;
    if (access == Access::read && !name.starts_with("/proc/") && !name.starts_with("/sys/") &&
        !is_bundle_marker(name)) {
      accesses[tidy_path(working_folder_, path)] = is_file(path);
    }
    return path;
  }

  Accesses accesses;

 private:
  const fs::path& working_folder_;
};

NvrtcInput nvrtc_input(const Call& call) {
  // With a precompiled header, NVRTC would not read the headers in it.
  std::vector<Option> options = options_of(call);
  std::erase_if(options,
                [](const Option& option) { return option.role == OptionRole::precompiled; });

  NvrtcInput input{.source = call.inputs.at(0).content,
                   .name = call.name,
                   .name_expressions = call.expressions,
                   .flags = words_of(options),
                   .makes_char_signed = false};
  for (const Input& header : std::span(call.inputs).subspan(1)) {
    input.header_names.push_back(header.name);
    input.header_texts.push_back(header.content);
  }
  return input;
}

Facts survey_nvrtc(const fs::path& real) {
  const Nvrtc api = load_real_nvrtc(real);
  Facts facts = common_facts(api.get_version, api.error_text);
  facts["architectures"] = encode_numbers(api.architectures());

  if (std::size_t size = 0; api.get_heap_size != nullptr && api.get_heap_size(&size) == 0) {
    facts["heap size"] = std::to_string(size);
  }
  BundledHeaders bundle;
  if (api.describe_bundle != nullptr && api.describe_bundle(&bundle, nullptr) == 0) {
    facts["bundled headers"] =
        formatted("{},{},{},{},{},{}", bundle.available, bundle.compressed_size, bundle.size,
                  bundle.major, bundle.minor, bundle.files);
  }
  return facts;
}

}  // namespace

Nvrtc load_real_nvrtc(const fs::path& real) {
  const Nvrtc api{load_real_library(real)};
  api.load_built_ins();  // If that fails, NVRTC may still find them, or else says so.
  return api;
}

Compilation run_real_nvrtc(const fs::path& real, const Call& call, FlowCallback flow) {
  const Nvrtc api = load_real_nvrtc(real);
  AccessLog log(call.working_folder);
  NvrtcInput input = nvrtc_input(call);
  input.watcher = &log;
  input.flow = flow;
  const auto [status, program, lowered_names] = api.run(std::move(input));

  Reply reply{.status = status, .lowered_names = lowered_names};
  keep_result(api.log, program, output::log, reply);
  keep_result(api.ptx, program, output::ptx, reply);
  keep_result(api.cubin, program, output::cubin, reply);
  keep_result(api.ltoir, program, output::ltoir, reply);
  keep_result(api.optix_ir, program, output::optix_ir, reply);
  keep_result(api.tile_ir, program, output::tile_ir, reply);

  Compilation compilation{std::move(reply), {std::move(log.accesses)}};
  const bool is_verdict =
      status == 0 || status == Nvrtc::compilation_error || status == Nvrtc::invalid_option;
  if (program && !is_verdict) {
    compilation.unrepeatable = formatted("NVRTC gave up with status {}", status);
  }
  return compilation;
}

constinit const Tool nvrtc_tool = {
    .title = "NVRTC",
    .part = ToolkitPart::nvrtc,
    .search_path = nvrtc_search_path,
    .trace_includes = trace_from_attempts,
    .run = [](const fs::path& real, const Call& call) { return run_real_nvrtc(real, call, {}); },
    .survey = survey_nvrtc,
    .gives_ptx_with_cubin = true,
    .failure_status = Nvrtc::compilation_error,
};

}  // namespace kp::record
