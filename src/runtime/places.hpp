#pragma once

// The places from which modules are loaded by name.

#include <memory>
#include <string>
#include <vector>

#include "pack/archive.hpp"
#include "runtime/module_state.hpp"

namespace kp::detail {

/// Images that are at hand. A fatbin counts as its members.
Place images_place(std::string name, std::vector<Image> images);

Place pack_place(const std::shared_ptr<const Archive>& archive, const std::string& module);
Place entry_place(const std::shared_ptr<const Archive>& archive, Entry module);

/// The module's loose files in `folder`, then its pack there. Nothing is read until it is asked
/// for.
std::vector<Place> folder_places(const fs::path& folder, const std::string& module);

/// "NAME.TARGET.EXT": the stable name of an image's file.
std::string stable_file_name(const std::string& module, Target target);

}  // namespace kp::detail
