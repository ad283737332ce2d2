#include "compile/link/ltoir_check.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "compile/link/link_backends.hpp"
#include "compile/link/link_check.hpp"
#include "compile/nvidia/toolkit.hpp"
#include "compile/nvrtc/compiler.hpp"
#include "core/target_choice.hpp"
#include "core/text.hpp"

namespace kp {
namespace {

RawLink link_to_ptx(std::span<const LinkInput> inputs, Target target) {
  return link_with_nvjitlink(inputs, with_kind(target, Target::Kind::ptx), {.lto = true});
}

/// The input that defines each function, among those that are not LTO-IR.
std::map<std::string, std::string> plain_functions(std::span<const LinkInput> inputs) {
  std::map<std::string, std::string> definers;
  for (const auto& [name, image, readable] : inputs) {
    if (image.type == CodeType::ltoir || !readable) {
      continue;
    }
    for (const Symbol& symbol : symbols_of(*readable, name).symbols) {
      if (symbol.kind == Symbol::Kind::function && symbol.linkage == Symbol::Linkage::strong &&
          std::ranges::all_of(symbol.name, is_word_character)) {
        definers.emplace(symbol.name, name);
      }
    }
  }
  return definers;
}

}  // namespace

std::vector<LinkInput> open_up_ltoir(std::span<LinkInput> inputs, Target target) {
  std::vector<LinkInput> opened;
  for (LinkInput& input : inputs) {
    if (input.image.type != CodeType::ltoir || input.readable) {
      continue;
    }
    opened.push_back(input);
    // If this fails, so does the real link, and says why.
    if (const RawLink alone = link_to_ptx({&input, 1}, target); !alone.code.empty()) {
      input.readable = describe_code(CodeType::ptx, alone.code, input.name);
    }
  }
  return opened;
}

void check_against_ltoir(std::span<const LinkInput> opaque, std::span<const LinkInput> inputs,
                         Target target) {
  const auto definers =
      opaque.empty() ? std::map<std::string, std::string>() : plain_functions(inputs);
  if (definers.empty() || !find_in_toolkit(ToolkitPart::nvrtc)) {
    return;
  }
  Job job{.request = {.inputs = {{.name = "names.cu"}}, .target = target}};
  for (const auto& [symbol, input] : definers) {
    job.request.inputs.front().code +=
        formatted("extern \"C\" __device__ void {}() {{}}\n", symbol);
  }
  Trail unused;
  const LinkInput names{"names", compile_cuda(job, 0, {CodeType::ltoir, true}, unused)};
  for (const LinkInput& input : opaque) {
    const std::string log = link_to_ptx(std::array{names, input}, target).log;
    for (const auto& [symbol, other] : definers) {
      if (contains(log, formatted("'{}'", symbol)) && contains(log, "multiply defined")) {
        fail(ErrorKind::link, "{} has conflicting definitions, in {} and in {}.",
             symbol_text(symbol), input.name, other);
      }
    }
  }
}

}  // namespace kp
