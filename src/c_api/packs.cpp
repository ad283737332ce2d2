// Keys and packs.

#include <set>

#include "c_api/handles.hpp"
#include "pack/modules.hpp"
#include "runtime/pack_state.hpp"

using namespace kp;
using namespace kp::c_api;

namespace {

kp_pack* new_pack_of_bytes(const void* bytes, std::uint64_t size, const char* name,
                           std::uint32_t flags, const PublicKey* key) {
  check_flags(flags, KP_PACK_IN_PLACE, "flags");
  std::string_view source(static_cast<const char*>(not_null(bytes, "bytes")), size);
  std::shared_ptr<const std::string> copy;
  if ((flags & KP_PACK_IN_PLACE) == 0) {
    copy = std::make_shared<const std::string>(source);
    source = *copy;
  }

  const auto used = std::as_bytes(std::span(source));
  const std::string title = name != nullptr ? name : "the pack";
  Pack pack =
      key != nullptr ? Pack::from_memory(used, *key, title) : Pack::from_memory(used, title);
  return new kp_pack{{}, std::move(copy), std::move(pack)};
}

kp_strings* new_sorted_strings(const std::set<std::string>& items) {
  return new_strings({items.begin(), items.end()});
}

}  // namespace

kp_status kp_public_key_open(const char* path, kp_public_key** key, kp_error** error) {
  return giving(key, "key", error, [&] {
    return new kp_public_key{{}, PublicKey::from_file(not_null(path, "path"))};
  });
}

kp_status kp_public_key_parse(const char* text, kp_public_key** key, kp_error** error) {
  return giving(key, "key", error,
                [&] { return new kp_public_key{{}, PublicKey::parse(not_null(text, "text"))}; });
}

void kp_public_key_release(kp_public_key* key) {
  release(key);
}

kp_status kp_pack_open(const char* path, kp_pack** pack, kp_error** error) {
  return giving(pack, "pack", error,
                [&] { return new kp_pack{{}, nullptr, Pack::open(not_null(path, "path"))}; });
}

kp_status kp_pack_open_signed(const char* path, const kp_public_key* key, kp_pack** pack,
                              kp_error** error) {
  return giving(pack, "pack", error, [&] {
    return new kp_pack{{}, nullptr, Pack::open(not_null(path, "path"), checked(key, "key").key)};
  });
}

kp_status kp_pack_from_bytes(const void* bytes, uint64_t size, const char* name, uint32_t flags,
                             kp_pack** pack, kp_error** error) {
  return giving(pack, "pack", error,
                [&] { return new_pack_of_bytes(bytes, size, name, flags, nullptr); });
}

kp_status kp_pack_from_bytes_signed(const void* bytes, uint64_t size, const char* name,
                                    uint32_t flags, const kp_public_key* key, kp_pack** pack,
                                    kp_error** error) {
  return giving(pack, "pack", error, [&] {
    return new_pack_of_bytes(bytes, size, name, flags, &checked(key, "key").key);
  });
}

kp_status kp_pack_verify(const kp_pack* pack, kp_error** error) {
  return guarded(error, [&] { checked(pack, "pack").pack.verify(); });
}

kp_status kp_pack_list_modules(const kp_pack* pack, kp_strings** names, kp_error** error) {
  return giving(names, "names", error,
                [&] { return new_strings(checked(pack, "pack").pack.module_names()); });
}

kp_status kp_pack_list_kernels(const kp_pack* pack, const char* module_name, kp_strings** names,
                               kp_error** error) {
  return giving(names, "names", error, [&] {
    const Archive& archive = *detail::PackState::of(checked(pack, "pack").pack).archive();
    const Entry entry = module_entry(archive, not_null(module_name, "module_name"));

    // A kernel may have been left out of one target's image.
    std::set<std::string> found;
    for (const Target target : targets_of(entry)) {
      const Image image = read_image(archive, entry, target, {.code = false, .listing = false});
      for (const KernelInfo& kernel : image.kernels) {
        found.insert(kernel.name);
      }
    }
    return new_sorted_strings(found);
  });
}

kp_status kp_pack_list_targets(const kp_pack* pack, const char* module_name, kp_strings** names,
                               kp_error** error) {
  return giving(names, "names", error, [&] {
    const Pack& opened = checked(pack, "pack").pack;
    std::set<std::string> found;
    for (const Target target : opened.targets(not_null(module_name, "module_name"))) {
      found.insert(target.name());
    }
    return new_sorted_strings(found);
  });
}

void kp_pack_release(kp_pack* pack) {
  release(pack);
}
