#pragma once

// How a kernel's variants lie in an archive.
//
//     section "variants", name MODULE/KERNEL:         the part "list", of variants.fbs
//     section "variant",  name MODULE/KERNEL/VARIANT: a module's parts, and links TARGET=DIGEST
//
// Each variant has an entry, whose images list only its kernel. Those that were compiled together
// have the same code, which the archive stores once and a device loads once. The links give the
// digest of each image's code, so that a winner is checked without reading any.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/variant.hpp"
#include "pack/modules.hpp"

namespace kp {

inline constexpr const char* variant_list_section = "variants";

/// Of a module's own image: the kernels that have variants in other code, with other variables.
inline constexpr const char* variant_copies_attribute = "variants.copies";

inline constexpr std::size_t most_variants = 256;

struct VariantList {
  std::string module;
  std::string kernel;
  std::vector<Variant> variants;

  /// "MODULE/KERNEL".
  std::string full_name() const;
  /// The name of the variant's entry, which `Pack::module` takes.
  std::string module_of(const Variant& variant) const;
  /// What the variant's kernel is called there: "matmul<32>".
  std::string kernel_of(const Variant& variant) const;
};

inline std::array<std::int64_t, 3> extents_of(Dim3 shape) {
  return {shape.x, shape.y, shape.z};
}

/// "128,4", without the last extents if they are `usual`. `whole_axis` is "*".
std::string extents_text(Dim3 shape, std::int64_t usual = 1);

/// "TILE" for "TILE=32".
std::string_view macro_of(std::string_view define);

/// Whether the variant's blocks run in clusters of more than one.
bool has_cluster(const Variant& variant);

/// Throws unless each variant could be launched somewhere, and they can be told apart.
void check_variants(const VariantList& list);

std::string code_link(const Image& image);

void write_variant_list(ArchiveWriter& archive, const VariantList& list);
std::vector<VariantList> read_variant_lists(const Archive& archive);

/// By "KERNEL" or "MODULE/KERNEL". Throws if none or several have that name.
VariantList find_variant_list(const Archive& archive, std::string_view name);

/// Stands for the list, and for the code of each variant that a device of that target would run.
std::string variants_digest(const Archive& archive, const VariantList& list, Target device);

}  // namespace kp
