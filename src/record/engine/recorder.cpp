#include "record/engine/recorder.hpp"

#include <algorithm>

#include "record/engine/settings.hpp"
#include "record/model/logs.hpp"
#include "record/tools/program_arguments.hpp"
#include "system/processor/processor.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

bool changed_since(const fs::path& file, FileTime start) {
  const std::optional<FileStatus> status = file_status(file);
  // A time in the future is only a file server's clock.
  return !status ||
         (status->changed > start && status->changed <= std::chrono::system_clock::now());
}

/// The digests are taken after the compile, and must be of what it read.
void require_steady_headers(const Call& call, const Accesses& accesses, FileTime start) {
  const SearchPath path = search_path(call);
  for (const auto& [file, found] : accesses) {
    // NVRTC installs its bundled headers during the first compile that wants them.
    if (found && changed_since(file, start) && !is_bundled(path, file)) {
      fail(ErrorKind::io, "{} changed while it was being compiled.", file.string());
    }
  }
}

std::string lineage_of(const Identity& identity, const std::vector<HeaderUse>& headers,
                       const std::vector<std::string>& instruction_sets) {
  Hasher hasher;
  for (const std::string& name : instruction_sets) {
    hasher.add(name);
  }
  for (const std::string& library : identity.libraries) {
    hasher.add(library);
  }
  for (const HeaderUse& header : headers) {
    for (const std::string& digest : header.used) {
      hasher.add(header.name).add(digest);
    }
  }
  return hasher.finish().hex().substr(0, 32);
}

/// Clients link relocatable code with this library, which they expect beside the compiler.
void note_device_runtime(const Call& call, const fs::path& compiler_path) {
  const auto is_runtime = [](const Input& input) { return input.name.ends_with(device_runtime); };
  if (!has_option(call.options,
                  {"-dc", "--device-c", "-rdc=true", "--relocatable-device-code=true"}) &&
      std::ranges::none_of(call.inputs, is_runtime)) {
    return;
  }

  const fs::path root = compiler_path.parent_path().parent_path();
  for (const fs::path& folder :
       {root / "lib64", root / "lib", settings().session->toolkit() / "lib64"}) {
    if (is_file(folder / device_runtime)) {
      const fs::path link = settings().session->loaded() / device_runtime;
      std::error_code error;
      fs::create_symlink(folder / device_runtime, link, error);
      if (error && error != std::errc::file_exists) {
        fail(ErrorKind::io, "Cannot create {}: {}.", link.string(), error.message());
      }
      return;
    }
  }
}

void keep_source(NewRecording& recording, const Call& call, const fs::path& compiler_path) {
  const auto folders = search_folders(call);
  for (const HeaderPlace& header : recording.headers) {
    const fs::path kept = settings().session->headers() / header.digest;
    if (!is_file(kept)) {
      Session::deposit(kept, read_file(folders[header.folder] / header.name));
    }
  }
  recording.parts[source_label] = encode_source({call, recording.headers, compiler_path});
}

}  // namespace

std::string NewRecording::encode() const {
  Parts all = parts;
  all[manifest_label] = encode_manifest(manifest);
  return encode_parts(all);
}

NewRecording make_recording(const Call& call, const Identity& identity,
                            const Compilation& compilation, FileTime start) {
  if (!compilation.unrepeatable.empty()) {
    fail(ErrorKind::unsupported, "{}.", compilation.unrepeatable);
  }

  const auto folders = search_folders(call);
  const auto trace_includes = call.tool().trace_includes;
  IncludeTrace trace = trace_includes ? trace_includes(call, compilation.files) : IncludeTrace();
  HeaderSurvey survey = survey_headers(trace.accesses, folders);
  require_steady_headers(call, trace.accesses, start);

  const Reply& reply = compilation.reply;
  const std::vector<std::string> instruction_sets = builds_for_this_processor(call)
                                                        ? processor::native_instruction_sets()
                                                        : std::vector<std::string>();
  NewRecording recording{
      .manifest = {.compiler = call.compiler,
                   .step = call.step,
                   .identity = identity,
                   .lineage = lineage_of(identity, survey.uses, instruction_sets),
                   .headers = std::move(survey.uses),
                   .folder_marks = folder_marks(folders),
                   .status = reply.status,
                   .lowered_names = reply.lowered_names,
                   .searches = std::move(trace.searches),
                   .instruction_sets = instruction_sets},
      .parts = reply.outputs,
      .headers = std::move(survey.places)};

  // A pack holds source only under the labels that `strip` removes. What a query prints of its
  // compiler's folders stays as it is.
  const std::vector<fs::path> moving = call.inputs.empty() ? std::vector<fs::path>() : folders;
  for (const char* label : {output::log, output::info}) {
    if (recording.parts.contains(label)) {
      recording.parts[label] = conceal_log(reply.output(label), call, moving);
    }
  }
  if (auto text = recording.parts.extract(output::preprocessed)) {
    recording.parts[preprocessed_source_label] = std::move(text.mapped());
  }
  return recording;
}

void deposit_recording(NewRecording recording, const Call& call, const fs::path& compiler_path) {
  const auto deposit = [](const NewRecording& finished) {
    const Manifest& manifest = finished.manifest;
    const Digest name = Digest::of(manifest.identity.key + manifest.prefix());
    Session::deposit(settings().session->recordings() / name.hex(), finished.encode());
  };

  // A later run may link the same bytes without having asked for them, as from a cache of its own.
  const std::vector<std::string>& origins = recording.manifest.identity.origins;
  if (!std::ranges::all_of(origins, &std::string::empty)) {
    NewRecording alias = recording;
    alias.manifest.identity = identify(call);
    alias.manifest.alias = true;
    deposit(alias);
  }

  if (settings().keep_source) {
    keep_source(recording, call, compiler_path);
  } else {
    recording.parts.erase(preprocessed_source_label);
  }
  deposit(recording);
  note_device_runtime(call, compiler_path);
}

}  // namespace kp::record
