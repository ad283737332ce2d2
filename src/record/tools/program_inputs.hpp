#pragma once

// How the files that a program is given count in its key.

#include "record/model/tool.hpp"

namespace kp::record {

/// Hashes a call's inputs: one that an earlier call made by where it came from, so that a link is
/// found for each target of its objects, and any other with `hash_file`.
void hash_program_inputs(const Call& call, const FindProduct& find_product, Hasher& hasher,
                         Identity& identity, const std::function<void(const Input&)>& hash_file);

/// `Identity::libraries` for a link with these `-l` names.
std::vector<std::string> static_library_digests(const Call& call,
                                                const std::vector<std::string>& names);

}  // namespace kp::record
