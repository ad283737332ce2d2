#pragma once

// What makes two calls the same.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernelpack/target.hpp"
#include "record/model/call.hpp"
#include "system/digest.hpp"

namespace kp::record {

/// Code that an earlier call produced. A link is keyed by where such inputs came
/// from, as their bytes change with the target and with Numba's names.
struct Product {
  std::string origin;    ///< "KEY/LINEAGE/OUTPUT" of the recording.
  int architecture = 0;  ///< The one that was asked for.
  std::vector<std::string> symbols;
  std::optional<Target> target;  ///< What a program's product was built for.
};

using FindProduct = std::function<std::optional<Product>(const Input&)>;

/// A call, less all that may differ between recording and replay. It holds no source text.
struct Identity {
  /// Covers all that decides the code but the target, the headers on disk and the lazy modules.
  std::string key;
  std::optional<Target> target;
  std::string label;  ///< For people: "saxpy.cu (saxpy)".

  // What the key was made from, to tell people how two calls differ.
  std::vector<std::string> options;
  std::vector<std::string> expressions;
  std::string inputs_digest;
  std::uint64_t input_bytes = 0;
  /// `processor_mark()`, if the call makes code for the host.
  std::string processor;

  /// Digests of NVVM's lazy modules, which is to say libdevice. A placeholder's is empty.
  /// For a program, those of the libraries that `-l` names. It is empty unless one is static.
  std::vector<std::string> libraries;
  /// Names or paths that change from run to run. Calls with one key list them in matching order.
  std::vector<std::string> symbols;
  /// For each input of a link, its `Product::origin`, or nothing if it is keyed by content.
  std::vector<std::string> origins;

  /// "saxpy.cu (saxpy) for sm_90".
  std::string description() const { return label + (target ? " for " + target->name() : ""); }
};

/// What keys say of this processor. It is empty for x86-64, since released keys say nothing.
std::string processor_mark();
/// For people: "on aarch64, and this processor is x86_64".
std::string describe_other_processor(const std::string& mark);

Identity identify(const Call& call, const FindProduct& find_product = {});

/// The call's name counts only if it may reach the code.
void hash_source(const Call& call, const Input& input, Hasher& hasher);

/// `Tool::hash_inputs` for source text.
void hash_sources(const Call& call, const FindProduct& find_product, Hasher& hasher,
                  Identity& identity);

}  // namespace kp::record
