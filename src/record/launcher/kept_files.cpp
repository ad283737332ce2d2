#include "record/launcher/kept_files.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "record/model/command_line.hpp"
#include "record/model/session.hpp"

namespace kp::record {
namespace {

/// How many times a header's name may say "..". Each copied folder lies that deep in its own.
constexpr int most_steps_up = 16;

fs::path copy_of_folder(const fs::path& scratch, std::size_t index) {
  fs::path folder = scratch / std::to_string(index);
  for (int i = 0; i < most_steps_up; ++i) {
    folder /= "_";
  }
  fs::create_directories(folder);
  return folder;
}

bool files_are_in_place(const Manifest& manifest, const KeptSource& source,
                        const std::vector<fs::path>& folders) {
  const Request& request = source.request;
  const auto has_header = [&](const HeaderPlace& header) {
    return header_digest(folders.at(header.folder) / header.name) == header.digest;
  };
  const auto has_input = [&](const Input& input) {
    return request.compiler->family != Family::nvcc ||
           header_digest(request.working_folder / input.name) == input.digest;
  };
  return fs::is_directory(request.working_folder) &&
         std::ranges::all_of(source.headers, has_header) &&
         std::ranges::all_of(request.inputs, has_input) &&
         !HeaderCheck(folders).find_change(manifest.headers);
}

void write_kept_header(const Archive& pack, const HeaderPlace& header, const fs::path& folder) {
  const fs::path name = header.name;
  if (name.is_absolute() || std::count(name.begin(), name.end(), "..") > most_steps_up) {
    if (header_digest(name) != header.digest) {
      fail(ErrorKind::not_found, "it includes {} by its full path, and that has changed or gone.",
           header.name);
    }
    return;
  }
  const auto entry = pack.find({header_section, header.digest});
  if (!entry || !entry->parts.contains(source_label)) {
    pack.fail_damaged(formatted("the kept header {} is missing", header.name));
  }
  fs::create_directories((folder / name).parent_path());
  Session::deposit(folder / name, pack.read(entry->parts.at(source_label)));
}

}  // namespace

void lay_out_kept_files(const Archive& pack, const Manifest& manifest, KeptSource& source,
                        const fs::path& scratch) {
  Request& request = source.request;
  std::vector<Option> options = parse_options(request.compiler->family, request.options);
  std::erase_if(options, [](const Option& option) { return option.role == Role::inert; });
  request.options = words_of(options);
  const std::vector<fs::path> folders = search_folders(request);
  if (folders.empty()) {
    request.working_folder = scratch;
    return;
  }
  if (files_are_in_place(manifest, source, folders)) {
    return;
  }

  for (const HeaderPlace& header : source.headers) {
    write_kept_header(pack, header, copy_of_folder(scratch, header.folder));
  }
  const auto copy_of = [&](const fs::path& folder) {
    const auto found = std::ranges::find(folders, tidy_path(request.working_folder, folder));
    return copy_of_folder(scratch, found - folders.begin());
  };

  // Another target may include headers that this one did not, so the old folders come last.
  std::vector<Option> old_folders;
  for (Option& option : options) {
    const fs::path path = option.value;
    if (option.role == Role::include || option.role == Role::system_include) {
      old_folders.push_back(with_value(option, tidy_path(request.working_folder, path)));
      option = with_value(option, copy_of(path));
    } else if (option.role == Role::pre_include && path.is_absolute()) {
      option = with_value(option, copy_of(path.parent_path()) / path.filename());
    } else if (option.role == Role::bundled_headers) {
      option = with_value(option, copy_of(path));
    }
  }
  options.insert(options.end(), old_folders.begin(), old_folders.end());
  request.options = words_of(options);

  const fs::path source_folder = copy_of_folder(scratch, 0);
  const fs::path name = fs::path(request.name).filename();
  request.working_folder = copy_of(".");
  request.name = source_folder / (name.empty() ? "default_program" : name);
  for (std::size_t i = 0; request.compiler->family == Family::nvcc && i < request.inputs.size();
       ++i) {
    Input& input = request.inputs[i];
    const fs::path file = fs::path(input.name).filename();
    input.name = source_folder / (i == 0 ? file : fs::path(std::to_string(i) + file.native()));
    write_file(input.name, input.content);
  }
}

}  // namespace kp::record
