#include "record/launcher/kept_files.hpp"

#include <algorithm>

#include "record/model/command_line.hpp"
#include "record/model/header_check.hpp"
#include "record/model/session.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// Copies of files, laid out under a scratch folder as the originals were under the root. Folders
/// that lay inside or beside each other still do, so every name leads to the same header.
class Mirror {
 public:
  Mirror(const fs::path& scratch, fs::path working_folder)
      : root_(scratch), working_folder_(std::move(working_folder)) {
    for (int i = 0; i < most_steps_up; ++i) {
      root_ /= "_";
    }
  }

  fs::path original(const fs::path& name) const { return tidy_path(working_folder_, name); }

  fs::path folder(const fs::path& name) const {
    const fs::path copy = place_of(name);
    fs::create_directories(copy);
    return copy;
  }

  /// Makes the folder that the copy lies in.
  fs::path file(const fs::path& name) const {
    const fs::path copy = place_of(name);
    fs::create_directories(copy.parent_path());
    return copy;
  }

 private:
  /// How many times a path may say "..". The root lies that deep in the scratch folder.
  static constexpr int most_steps_up = 32;

  fs::path place_of(const fs::path& name) const {
    const fs::path path = original(name);
    if (std::count(path.begin(), path.end(), "..") > most_steps_up) {
      fail(ErrorKind::limit, "the path {} has more than {} steps up.", path.string(),
           most_steps_up);
    }
    return root_ / path.relative_path();
  }

  fs::path root_;
  fs::path working_folder_;
};

bool files_are_in_place(const Manifest& manifest, const KeptSource& source,
                        const std::vector<fs::path>& folders) {
  const Call& call = source.call;
  const auto has_header = [&](const HeaderPlace& header) {
    return header_digest(folders.at(header.folder) / header.name) == header.digest;
  };
  const auto has_input = [&](const Input& input) {
    if (!call.tool().is_program() || input.kind == input_kind::folder) {
      return true;
    }
    const auto content = read_file_if_present(call.working_folder / input.name);
    return content && content_digest(*content) == input.digest;
  };
  return fs::is_directory(call.working_folder) && std::ranges::all_of(source.headers, has_header) &&
         std::ranges::all_of(call.inputs, has_input) && !HeaderCheck(call).find_change(manifest);
}

void write_kept_header(const Archive& pack, const HeaderPlace& header, const fs::path& copy) {
  if (header.name.starts_with('/') && header_digest(header.name) != header.digest) {
    fail(ErrorKind::not_found, "it includes {} by its full path, and that has changed or gone.",
         header.name);
  }

  const auto entry = pack.find({header_section, header.digest});
  if (!entry || !entry->parts.contains(source_label)) {
    pack.fail_damaged(formatted("the kept header {} is missing", header.name));
  }
  Session::deposit(copy, pack.read(entry->parts.at(source_label)));
}

// Another target may include headers that this one did not, so each old folder follows the copies.

void point_options_at(const Mirror& mirror, std::vector<Option>& options) {
  std::vector<Option> old_folders;
  for (Option& option : options) {
    const fs::path path = replace_all(option.value, "\"", "");
    if (option.role == OptionRole::include || option.role == OptionRole::system_include) {
      old_folders.push_back(with_value(option, mirror.original(path)));
      option = with_value(option, mirror.folder(path));
    } else if (option.role == OptionRole::pre_include && path.is_absolute()) {
      option = with_value(option, mirror.file(path));
    } else if (option.role == OptionRole::bundled_headers) {
      option = with_value(option, mirror.folder(path));
    } else if (option.name == "--library-path") {
      option.words = {"-L" + mirror.original(path).native()};
    }
  }
  options.insert(options.end(), old_folders.begin(), old_folders.end());
}

void point_variables_at(const Mirror& mirror, std::map<std::string, std::string>& variables) {
  for (auto& [name, list] : variables) {
    if (!name.ends_with("PATH") || list.empty()) {
      continue;
    }
    std::vector<std::string> copies;
    std::vector<std::string> originals;
    for (const std::string_view folder : split(list, ':')) {
      copies.push_back(mirror.folder(folder));
      originals.push_back(mirror.original(folder));
    }
    list = join(copies, ":") + ":" + join(originals, ":");
  }
}

void point_inputs_at(const Mirror& mirror, Call& call) {
  const fs::path name = call.name;
  call.name = mirror.file(name.has_filename() ? name : name / "default_program");

  if (!call.tool().is_program()) {
    call.inputs.at(0).name = call.name;
    return;
  }
  for (Input& input : call.inputs) {
    if (input.kind != input_kind::folder) {
      input.name = mirror.file(input.name);
      write_file(input.name, input.content);
    }
  }
}

}  // namespace

void lay_out_kept_files(const Archive& pack, const Manifest& manifest, KeptSource& source,
                        const fs::path& scratch) {
  Call& call = source.call;
  std::vector<Option> options = options_of(call);
  std::erase_if(options, [](const Option& option) { return option.role == OptionRole::inert; });
  call.options = words_of(options);

  const std::vector<fs::path> folders = search_folders(call);
  if (folders.empty() && !call.tool().is_program()) {
    call.working_folder = scratch;
    return;
  }
  if (files_are_in_place(manifest, source, folders)) {
    return;
  }

  const Mirror mirror(scratch, call.working_folder);
  for (const HeaderPlace& header : source.headers) {
    write_kept_header(pack, header, mirror.file(folders.at(header.folder) / header.name));
  }
  point_options_at(mirror, options);
  point_variables_at(mirror, call.variables);
  point_inputs_at(mirror, call);
  call.options = words_of(options);
  call.working_folder = mirror.folder(".");

  // A full path in the source or in the host compiler's flags still leads to the original.
  if (const auto changed = HeaderCheck(call).find_change(manifest)) {
    fail(ErrorKind::not_found,
         "it would read {}, which is not as it was. Put that back, or record it again.",
         changed->string());
  }
}

}  // namespace kp::record
