#include "c_api/handles.hpp"
#include "kernelpack/record.hpp"

using namespace kp;
using namespace kp::c_api;

namespace {

/// `find_key` is called once `variables` is null, as it must be after any failure.
template <class FindKey>
kp_status start_replaying(const char* path, std::uint32_t flags, kp_strings** variables,
                          kp_error** error, FindKey find_key) {
  kp_strings* unwanted = nullptr;
  const kp_status status =
      giving(variables != nullptr ? variables : &unwanted, "variables", error, [&] {
        check_flags(flags, KP_REPLAY_FALLBACK | KP_REPLAY_STRICT, "flags");
        const ReplayOptions options{.fallback = (flags & KP_REPLAY_FALLBACK) != 0,
                                    .key = find_key(),
                                    .strict = (flags & KP_REPLAY_STRICT) != 0};

        std::vector<std::string> assignments;
        for (const auto& [name, value] : start_replay(not_null(path, "path"), options)) {
          assignments.push_back(name + "=" + value);
        }
        return new_strings(std::move(assignments));
      });

  release(unwanted);
  return status;
}

}  // namespace

kp_status kp_replay_start(const char* path, uint32_t flags, kp_strings** variables,
                          kp_error** error) {
  return start_replaying(path, flags, variables, error, [] { return std::nullopt; });
}

kp_status kp_replay_start_signed(const char* path, uint32_t flags, const kp_public_key* key,
                                 kp_strings** variables, kp_error** error) {
  return start_replaying(path, flags, variables, error, [&] { return checked(key, "key").key; });
}

kp_status kp_replay_list_misses(kp_strings** misses, kp_error** error) {
  return giving(misses, "misses", error, [] { return new_strings(replay_misses()); });
}
