#include "record/engine/products.hpp"

#include <mutex>

#include "record/engine/settings.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

class ProductTable {
 public:
  struct Row {
    Product product;
    std::shared_ptr<const Call> stale;
  };

  void set(const std::string& digest, Row row) {
    const std::scoped_lock lock(mutex_);
    rows_[digest] = std::move(row);
  }

  std::optional<Row> get(const std::string& digest) {
    const std::scoped_lock lock(mutex_);
    const auto found = rows_.find(digest);
    return found == rows_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Row> rows_;
};

ProductTable& product_table() {
  static auto& table = *new ProductTable;
  return table;
}

std::string origin_of(const Identity& identity, const Manifest& manifest, const char* label) {
  return formatted("{}/{}/{}", identity.key, manifest.lineage, label);
}

void remember_file(const Identity& identity, const Manifest& manifest, const Reply& reply) {
  const std::optional<Target> target = manifest.identity.target;
  for (const char* label : {output::file, output::cubin, output::ptx, output::ltoir}) {
    if (reply.outputs.contains(label)) {
      Session::deposit(settings().session->products() / content_digest(reply.output(label)),
                       encode_parts({{"origin", origin_of(identity, manifest, label)},
                                     {"target", target ? target->name() : ""}}));
    }
  }
}

std::optional<Product> find_file(const Input& input) {
  const auto note = read_file_if_present(settings().session->products() / input.digest);
  if (!note) {
    return std::nullopt;
  }
  Parts parts = decode_parts(*note);
  Product product{.origin = parts["origin"]};
  if (!parts["target"].empty()) {
    product.target = Target::parse(parts["target"]);
  }
  return product;
}

std::optional<Product> find_code(const Input& input) {
  const auto row = product_table().get(input.digest);
  return row ? std::optional(row->product) : std::nullopt;
}

}  // namespace

void remember_products(const Call& call, const Identity& identity, const Manifest& manifest,
                       const Reply& reply, bool renamed) {
  if (call.tool().is_program()) {
    if (settings().session) {
      remember_file(identity, manifest, reply);
    }
    return;
  }

  for (const char* label : {output::cubin, output::ptx, output::ltoir}) {
    const std::string_view code = reply.output(label);
    if (code.empty() || !identity.target) {
      continue;
    }
    const bool stale = renamed && std::string_view(label) == output::ltoir;
    product_table().set(code_digest(code), {{origin_of(identity, manifest, label),
                                             identity.target->architecture(), identity.symbols},
                                            stale ? std::make_shared<Call>(call) : nullptr});
  }
}

FindProduct product_finder(const Call& call) {
  if (!call.tool().is_program()) {
    return find_code;
  }
  return settings().session ? find_file : FindProduct();
}

std::shared_ptr<const Call> call_behind_stale_names(const Input& input) {
  const auto row = product_table().get(input.digest);
  return row ? row->stale : nullptr;
}

}  // namespace kp::record
