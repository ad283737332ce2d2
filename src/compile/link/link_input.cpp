#include "compile/link/link_input.hpp"

#include <algorithm>

#include "code/fatbin.hpp"
#include "code/symbols.hpp"
#include "code/trailer.hpp"
#include "core/target_choice.hpp"
#include "core/text.hpp"

namespace kp {
namespace {

/// A host object keeps its device code as a fatbin in one of its sections.
std::vector<Image> object_members(const Source& object) {
  constexpr std::string_view fatbin_start("\x50\xED\x55\xBA\x01\x00\x10\x00", 8);
  const std::size_t start = object.code.find(fatbin_start);
  if (start == std::string::npos) {
    fail(ErrorKind::link, "{} has no device code. Build it with `nvcc -dc`.", object.name);
  }
  return fatbin_members(std::string_view(object.code).substr(start), object.name);
}

std::optional<Image> best_member(std::vector<Image> members, const Source& source, Target target) {
  std::vector<Target> targets;
  std::ranges::transform(members, std::back_inserter(targets), &Image::target);
  const std::vector<Target> fitting = best_targets(targets, target);
  if (!fitting.empty()) {
    return std::move(*std::ranges::find(members, fitting.front(), &Image::target));
  }
  const bool single = source.type == CodeType::ptx || source.type == CodeType::cubin;
  if (single) {
    fail(ErrorKind::link, "{} was built for {}, which cannot become code for {}.", source.name,
         targets.front().name(), target.name());
  }
  return std::nullopt;  // The linker may still find LTO-IR, or something that we cannot unpack.
}

}  // namespace

LinkInput prepare_link_input(const Source& source, Target target) {
  if (source.code.empty()) {
    fail(ErrorKind::link, "{} is empty.", source.name);
  }
  LinkInput input{.name = source.name, .image = {.type = source.type, .code = source.code}};
  switch (source.type) {
    case CodeType::ptx:
    case CodeType::cubin:
    case CodeType::ltoir:
      if (auto described = read_with_trailer(source.code, source.name)) {
        input.image = std::move(*described);
      } else if (source.type != CodeType::ltoir) {
        input.image = describe_code(source.type, source.code, source.name);
      }
      if (input.image.type != CodeType::ltoir) {
        input.readable = best_member({input.image}, source, target);
      }
      break;
    case CodeType::fatbin:
      input.readable = best_member(fatbin_members(source.code, source.name), source, target);
      break;
    case CodeType::object:
      input.readable = best_member(object_members(source), source, target);
      break;
    case CodeType::library:
      break;
    default:
      fail(ErrorKind::link, "{} is code for the CPU, and cannot be linked for {}.", source.name,
           target.name());
  }
  return input;
}

}  // namespace kp
