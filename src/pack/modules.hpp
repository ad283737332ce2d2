#pragma once

// How modules lie in an archive.
//
//     section "module", name MODULE:  parts TARGET/description, TARGET/code and TARGET/listing
//     section "kernel", name NAME:    links to the modules with a kernel whose name ends so
//
// The code of a kernel's variant is a module too, but in a section of its own, so that it is found
// only by its full name. See variants.hpp.

#include <string>
#include <string_view>
#include <vector>

#include "core/image_codec.hpp"
#include "pack/archive.hpp"

namespace kp {

inline constexpr const char* module_section = "module";
inline constexpr const char* kernel_section = "kernel";
inline constexpr const char* variant_section = "variant";

/// Kernels that belong together but cannot share an image are in the modules NAME, NAME@2, NAME@3.
inline constexpr char part_separator = '@';
/// The NAME of such a part, and any other module's own name.
std::string_view whole_of(std::string_view module);

/// The two halves of "MODULE/KERNEL". The first is empty if `name` is only a kernel's.
std::pair<std::string_view, std::string_view> split_kernel_name(std::string_view name);

std::string description_label(Target target);
std::string code_label(Target target);
std::string listing_label(Target target);

std::vector<std::string> entry_names(const Archive& archive, std::string_view section);

/// Throws, with near names, if there is no such module or variant.
Entry module_entry(const Archive& archive, std::string_view name);

std::vector<Target> targets_of(const Entry& module);

Image read_image(const Archive& archive, const Entry& module, Target target, ImageParts parts = {});

/// An attribute that all images of a module share, if they have it. It reads no code.
std::optional<std::string> module_attribute(const Archive& archive, const Entry& module,
                                            const std::string& name);

}  // namespace kp
