#include "store/key.hpp"

#include "core/file.hpp"
#include "kernelpack/diagnostics.hpp"

namespace kp {

bool embeds_paths(const Options& options) {
  return options.debug || options.line_info;
}

Digest request_key(const Request& request) {
  const bool with_paths = embeds_paths(request.options);
  const auto folder_text = [&](const fs::path& folder) -> std::string {
    if (folder.empty()) {
      return "";
    }
    return with_paths ? fs::absolute(folder).native() : "folder";
  };

  Hasher hasher;
  hasher.add("request").add(version()).add(request.target.name());
  hasher.add(request.output ? name_of(*request.output) : "").add(request.inputs.size());
  for (const Source& input : request.inputs) {
    hasher.add(input.name).add(name_of(input.type)).add(input.code).add(folder_text(input.folder));
    hasher.add(input.headers.size());
    for (const auto& [name, text] : input.headers) {
      hasher.add(name).add(text);
    }
  }
  Options options = request.options;
  for (std::string& folder : options.include_folders) {
    folder = folder_text(folder);
  }
  for (const std::string& flag : options.flags()) {
    hasher.add(flag);
  }
  return hasher.finish();
}

Digest generated_key(Request request, std::string_view module, std::string_view version) {
  request.inputs.clear();
  return Hasher()
      .add("generated")
      .add(module)
      .add(version)
      .add(request_key(request).view())
      .finish();
}

}  // namespace kp
