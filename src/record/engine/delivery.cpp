#include "record/engine/delivery.hpp"

#include <cstdio>
#include <fstream>
#include <set>

#include "system/text.hpp"
#include "toolchain/host_compiler.hpp"

namespace kp::record {
namespace {

void print_bytes(std::string_view bytes, std::FILE* stream) {
  std::fwrite(bytes.data(), 1, bytes.size(), stream);
}

/// An empty name is standard output.
void write_output(const fs::path& name, std::string_view bytes) {
  if (name.empty()) {
    return print_bytes(bytes, stdout);
  }

  // The file may be a device or a pipe, so it is written in place.
  std::ofstream file(name, std::ios::binary);
  if (!file.write(bytes.data(), std::ssize(bytes)).flush()) {
    fail_system("write", name);
  }
}

/// What stands for an output that the pack does not hold. No compiler will take it for that.
std::string placeholder_for(const Invocation& invocation, const Reply& reply) {
  if (invocation.product == output::precompiled) {
    return formatted("{} for a precompiled header\n", placeholder_start);
  }
  if (invocation.product == output::preprocessed) {
    // PyCUDA and Inductor want only something to key their caches by.
    return formatted("#error kernelpack: the pack holds no source to preprocess.\n// {}\n{}",
                     reply.lineage, invocation.call.inputs.front().content);
  }
  return "";
}

void write_product(const Invocation& invocation, const Reply& reply) {
  const fs::path& file = invocation.output_file;
  const bool is_made = reply.outputs.contains(invocation.product);
  if (invocation.is_executable && is_file(file)) {
    fs::remove(file);  // As a linker does, since a process may be running the old one.
  }
  write_output(file,
               is_made ? reply.output(invocation.product) : placeholder_for(invocation, reply));

  if (invocation.is_executable && is_file(file)) {
    using fs::perms;
    fs::permissions(file, perms::owner_exec | perms::group_exec | perms::others_exec,
                    fs::perm_options::add);
  }
}

std::string make_rules(const MakeRules& rules, const Call& call, const Reply& reply) {
  std::string text = rules.target + ":";
  for (const Input& input : call.inputs) {
    if (is_file(input.name)) {
      text += " " + escaped_for_make(input.name);
    }
  }

  std::string phony_targets;
  for (const std::string& header : std::set(reply.headers.begin(), reply.headers.end())) {
    text += " \\\n " + escaped_for_make(header);
    phony_targets += escaped_for_make(header) + ":\n";
  }
  return text + "\n" + (rules.has_phony_targets ? phony_targets : "");
}

}  // namespace

void deliver(const Invocation& invocation, const Reply& reply) {
  print_bytes(reply.output(output::info), stdout);
  print_bytes(reply.output(output::log), stderr);
  if (reply.status != 0) {
    return;
  }

  if (invocation.product != nullptr) {
    write_product(invocation, reply);
  }
  if (invocation.rules) {
    write_output(invocation.rules->file, make_rules(*invocation.rules, invocation.call, reply));
  }
}

}  // namespace kp::record
