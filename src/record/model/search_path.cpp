#include "record/model/search_path.hpp"

#include <algorithm>

#include "record/model/host_flags.hpp"
#include "record/model/tool.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

struct FolderFlag {
  std::string_view name;
  Tier tier;
};

constexpr FolderFlag folder_flags[] = {
    {"-iquote", Tier::quotes},
    {"-I", Tier::include},
    {"--include-directory", Tier::include},
    {"-isystem", Tier::system_include},
    {"-idirafter", Tier::last},
    {"--include-directory-after", Tier::last},
};

constexpr std::string_view pre_include_flags[] = {"-include", "--include", "-imacros", "--imacros"};

bool reads_headers(const Call& call) {
  return call.tool().search_path != nullptr;
}

/// Gathers the folders and pre-included files of a call, from each place that may name some.
class SearchPathReader {
 public:
  explicit SearchPathReader(const Call& call) : call_(call), options_(options_of(call)) {
    path_.looks_beside_files =
        !has_option(call_.options, {"--no-source-include", "-no-source-include"});
    path_.starts.push_back({call_.working_folder});
    for (const Input& input : call_.inputs) {
      // An empty name must not make the working folder itself pass for the file.
      const fs::path file = tidy(fs::path(input.name).parent_path()) / "file";
      path_.starts.push_back(path_.standpoint_of(file, 0));
    }
  }

  SearchPath read_for_nvrtc() {
    read_options();
    return finish();
  }

  /// nvcc gives the host compiler that one's flags first, then its own, then its variables'.
  SearchPath read_for_nvcc() {
    read_host_flags(host_flags(options_), /*are_late=*/false);
    read_options();
    read_variables();
    demote_system_folders();
    return finish();
  }

  SearchPath read_for_host() {
    read_host_flags(call_.options, /*are_late=*/false);
    read_path_variables();
    demote_system_folders();
    return finish();
  }

 private:
  SearchPath finish() {
    std::ranges::stable_sort(path_.folders, {}, &SearchFolder::tier);
    drop_repeats();
    return std::move(path_);
  }

  fs::path tidy(const fs::path& name) const { return tidy_path(call_.working_folder, name); }

  void add_folder(const fs::path& name, Tier tier) { path_.folders.push_back({tidy(name), tier}); }

  /// A full path may move with the application, so it becomes a name in a folder of its own.
  void add_pre_include(const fs::path& file) {
    if (file.is_absolute()) {
      path_.starts.push_back({tidy(file.parent_path())});
      path_.pre_includes.push_back(file.filename());
    } else {
      path_.starts.push_back({call_.working_folder});
      path_.pre_includes.push_back(file);
    }
  }

  void read_options() {
    for (const Option& option : options_) {
      const fs::path value = replace_all(option.value, "\"", "");
      if (option.role == OptionRole::include) {
        add_folder(value, Tier::include);
      } else if (option.role == OptionRole::system_include) {
        add_folder(value, Tier::system_include);
      } else if (option.role == OptionRole::bundled_headers) {
        for (const fs::path& folder : {value, value / "cccl"}) {
          path_.folders.push_back({tidy(folder), Tier::include, /*is_bundle=*/true});
        }
      } else if (option.role == OptionRole::pre_include) {
        add_pre_include(value);
      }
    }
  }

  /// Late flags follow the folders that nvcc adds by itself.
  void read_host_flags(const std::vector<std::string>& words, bool are_late) {
    for (std::size_t index = 0; index < words.size(); ++index) {
      for (auto [name, tier] : folder_flags) {
        if (are_late && tier == Tier::include) {
          tier = Tier::late_include;
        } else if (are_late && tier == Tier::system_include) {
          tier = Tier::late_system;
        }
        if (const auto folder = host_flag_value(name, words, index)) {
          add_folder(*folder, tier);
        }
      }

      for (const std::string_view name : pre_include_flags) {
        if (const auto file = host_flag_value(name, words, index); file && file != file_mark) {
          add_pre_include(*file);
        }
      }
    }
  }

  std::string variable(const char* name) const {
    const auto found = call_.variables.find(name);
    return found == call_.variables.end() ? "" : found->second;
  }

  /// An empty item is the working folder.
  void read_list(const std::string& list, Tier tier) {
    if (list.empty()) {
      return;
    }
    for (const std::string_view folder : split(list, ':')) {
      add_folder(folder, tier);
    }
  }

  void read_variables() {
    read_host_flags(shell_words(variable("INCLUDES")), /*are_late=*/true);
    read_host_flags(shell_words(variable("SYSTEM_INCLUDES")), /*are_late=*/true);
    read_path_variables();
  }

  void read_path_variables() {
    read_list(variable("CPATH"), Tier::late_include);
    read_list(variable(compiles_c(call_) ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH"),
              Tier::late_system);
  }

  /// GCC keeps a system folder in its place, even if -I or CPATH names it too.
  void demote_system_folders() {
    const auto is_ordinary = [](const SearchFolder& folder) {
      return folder.tier == Tier::include || folder.tier == Tier::late_include;
    };
    for (SearchFolder& folder : path_.folders) {
      if (is_ordinary(folder) &&
          (folder.path == "/usr/include" || folder.path == "/usr/local/include")) {
        folder.tier = Tier::last;
      }
    }

    const std::vector<SearchFolder> named = path_.folders;
    std::erase_if(path_.folders, [&](const SearchFolder& folder) {
      const auto is_system_twin = [&](const SearchFolder& other) {
        return other.tier >= Tier::system_include && other.path == folder.path;
      };
      return is_ordinary(folder) && std::ranges::any_of(named, is_system_twin);
    });
  }

  /// Only `#include_next` would notice a folder that is named twice.
  void drop_repeats() {
    for (SearchFolder& folder : std::exchange(path_.folders, {})) {
      const auto is_twin = [&](const SearchFolder& other) {
        return (other.tier == Tier::quotes) == (folder.tier == Tier::quotes) &&
               other.path.native() == folder.path.native();
      };
      const auto twin = std::ranges::find_if(path_.folders, is_twin);
      if (twin == path_.folders.end()) {
        path_.folders.push_back(std::move(folder));
      } else {
        twin->is_bundle = twin->is_bundle || folder.is_bundle;
      }
    }
  }

  const Call& call_;
  const std::vector<Option> options_;
  SearchPath path_;
};

}  // namespace

std::map<std::string, std::string> current_header_variables() {
  std::map<std::string, std::string> values;
  for (const char* name : header_variables) {
    values[name] = environment(name).value_or("");
  }
  return values;
}

std::size_t SearchPath::first_folder(IncludeForm form, const Standpoint& from) const {
  switch (form) {
    case IncludeForm::angled:
      return std::ranges::count(folders, Tier::quotes, &SearchFolder::tier);
    case IncludeForm::next:
      return from.next;
    case IncludeForm::quoted:
      break;
  }
  return 0;
}

Standpoint SearchPath::standpoint_of(const fs::path& file, std::size_t next) const {
  return {looks_beside_files ? file.parent_path() : fs::path(), next};
}

void SearchPath::add_implicit(SearchFolder folder) {
  // The headers of a system folder that the call names are the application's concern.
  if (folder.tier == Tier::system &&
      std::ranges::count(folders, folder.path, &SearchFolder::path) != 0) {
    return;
  }
  const auto place = std::ranges::upper_bound(folders, folder.tier, {}, &SearchFolder::tier);
  folders.insert(place, std::move(folder));
}

bool compiles_c(const Call& call) {
  const auto is_c = [](const Input& input) { return input.kind == ".c"; };
  const auto names_language = [](const std::string& word) {
    return word.starts_with("-x") || word.starts_with("--x");
  };
  if (call.tool().is_of_host) {
    return std::ranges::any_of(call.inputs, is_c);  // Its inputs' kinds are their languages.
  }
  return std::ranges::any_of(call.inputs, is_c) &&
         std::ranges::none_of(call.options, names_language);
}

SearchPath search_path(const Call& call) {
  return reads_headers(call) ? call.tool().search_path(call) : SearchPath();
}

SearchPath nvrtc_search_path(const Call& call) {
  return SearchPathReader(call).read_for_nvrtc();
}

SearchPath nvcc_search_path(const Call& call) {
  return SearchPathReader(call).read_for_nvcc();
}

SearchPath host_search_path(const Call& call) {
  return SearchPathReader(call).read_for_host();
}

std::vector<fs::path> option_folders(const Call& call) {
  std::vector<fs::path> folders;
  if (!reads_headers(call)) {
    return folders;
  }
  const auto add = [&](const fs::path& folder) {
    const fs::path tidy = tidy_path(call.working_folder, folder);
    // The source's own folder serves only names in quotes, so naming it again does count.
    if (folders.empty() || std::find(folders.begin() + 1, folders.end(), tidy) == folders.end()) {
      folders.push_back(tidy);
    }
  };

  const std::vector<Option> options = options_of(call);
  add(fs::path(call.name).parent_path());
  for (const OptionRole role : {OptionRole::pre_include, OptionRole::include,
                                OptionRole::bundled_headers, OptionRole::system_include}) {
    for (const Option& option : options) {
      const fs::path path = option.value;
      if (option.role != role) {
        continue;
      }
      if (role == OptionRole::pre_include) {
        add(path.is_absolute() ? path.parent_path() : call.working_folder);
      } else {
        add(path);
      }
      if (role == OptionRole::bundled_headers) {
        add(path / "cccl");
      }
    }
  }
  return folders;
}

std::vector<fs::path> search_folders(const Call& call) {
  std::vector<fs::path> folders = option_folders(call);
  for (SearchFolder& folder : search_path(call).folders) {
    if (std::find(folders.begin() + 1, folders.end(), folder.path) == folders.end()) {
      folders.push_back(std::move(folder.path));
    }
  }
  for (const Input& input : call.inputs) {
    const fs::path folder = tidy_path(call.working_folder, fs::path(input.name).parent_path());
    if (is_source_extension(input.kind) && std::ranges::count(folders, folder) == 0) {
      folders.push_back(folder);
    }
  }
  return folders;
}

bool is_bundled(const SearchPath& path, const fs::path& file) {
  return std::ranges::any_of(path.folders, [&](const SearchFolder& folder) {
    return folder.is_bundle && name_under(folder.path, file);
  });
}

}  // namespace kp::record
