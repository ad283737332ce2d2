#pragma once

// How modules lie in an archive.
//
//     section "module", name MODULE:  parts TARGET/description, TARGET/code and TARGET/listing
//     section "kernel", name NAME:    links to the modules with a kernel whose name ends so

#include <string>
#include <string_view>
#include <vector>

#include "core/image_codec.hpp"
#include "pack/archive.hpp"

namespace kp {

inline constexpr const char* module_section = "module";
inline constexpr const char* kernel_section = "kernel";

/// Kernels that belong together but cannot share an image are in the modules NAME, NAME@2, NAME@3.
inline constexpr char part_separator = '@';
/// The NAME of such a part, and any other module's own name.
std::string_view whole_of(std::string_view module);

std::string description_label(Target target);
std::string code_label(Target target);
std::string listing_label(Target target);

std::vector<std::string> entry_names(const Archive& archive, std::string_view section);

/// Throws, with near names, if there is no such module.
Entry module_entry(const Archive& archive, std::string_view name);

std::vector<Target> targets_of(const Entry& module);

Image read_image(const Archive& archive, const Entry& module, Target target, ImageParts parts = {});

/// An attribute that all images of a module share, if they have it. It reads no code.
std::optional<std::string> module_attribute(const Archive& archive, const Entry& module,
                                            const std::string& name);

}  // namespace kp
