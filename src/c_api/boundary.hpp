#pragma once

// What every function of the C interface does at its edge: it checks its pointers, reads and writes
// structs of any release's size, and turns exceptions into errors.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/kernelpack.h"

namespace kp::c_api {

/// The first word of every handle. Callers with no C compiler can pass one type for another.
template <std::uint64_t number>
struct Tagged {
  static constexpr std::uint64_t own_tag = 0x6b70'6861'6e64'6c00 + number;

  std::uint64_t tag = own_tag;
};

}  // namespace kp::c_api

struct kp_strings : kp::c_api::Tagged<1> {
  std::vector<std::string> items;
};

namespace kp::c_api {

/// Describes the exception that is being handled.
[[gnu::cold]] kp_status report_exception(kp_error** error) noexcept;

/// Runs the body of a C function.
template <class Body>
kp_status guarded(kp_error** error, Body body) noexcept {
  try {
    body();
  } catch (...) {
    return report_exception(error);
  }

  if (error != nullptr) {
    *error = nullptr;
  }
  return KP_OK;
}

// Each `name` below is that of a parameter or field in the header, for messages.

[[noreturn]] void refuse_null(const char* name);
[[noreturn]] void refuse_handle(const void* handle, const char* name);
[[noreturn]] void refuse_flags(std::uint32_t unknown, const char* name);

template <class Target>
Target* not_null(Target* pointer, const char* name) {
  if (pointer == nullptr) {
    refuse_null(name);
  }
  return pointer;
}

template <class Handle>
bool is_handle(const Handle* handle) {
  return handle != nullptr && handle->tag == Handle::own_tag;
}

template <class Handle>
const Handle& checked(const Handle* handle, const char* name) {
  if (!is_handle(handle)) {
    refuse_handle(handle, name);
  }
  return *handle;
}

/// Runs the body of a C function that gives a handle, which stays null unless `make` returns it.
template <class Handle, class Make>
kp_status giving(Handle** result, const char* name, kp_error** error, Make make) noexcept {
  return guarded(error, [&] {
    *not_null(result, name) = nullptr;
    *result = make();
  });
}

/// A release has no way to fail, so a handle of another type is left alone.
template <class Handle>
void release(Handle* handle) noexcept {
  if (is_handle(handle)) {
    delete handle;
  }
}

kp_strings* new_strings(std::vector<std::string> items);

inline void check_flags(std::uint32_t flags, std::uint32_t known, const char* name) {
  if ((flags & ~known) != 0) {
    refuse_flags(flags & ~known, name);
  }
}

/// Throws unless `index` is below `count`. `owner` has that many of `noun`.
void check_index(std::uint64_t index, std::size_t count, std::string_view owner,
                 std::string_view noun);

void read_struct_bytes(const void* theirs, void* ours, std::size_t our_size, const char* name);
void write_struct_bytes(void* theirs, const void* ours, std::size_t our_size, const char* name);

/// The caller's struct, as this release has it. Only one of another size is copied.
template <class Struct>
class ReadStruct {
 public:
  ReadStruct(const Struct* theirs, const char* name) : used_(theirs) {
    if (theirs == nullptr || theirs->struct_size != sizeof(Struct)) [[unlikely]] {
      read_struct_bytes(theirs, &copy_, sizeof copy_, name);
      used_ = &copy_;
    }
  }
  ReadStruct(const ReadStruct&) = delete;
  ReadStruct& operator=(const ReadStruct&) = delete;

  const Struct& operator*() const { return *used_; }
  const Struct* operator->() const { return used_; }

 private:
  const Struct* used_;
  Struct copy_;
};

/// Fills in the caller's `info` with as much of `ours` as it has room for.
template <class Struct>
void write_info(Struct* info, const Struct& ours) {
  write_struct_bytes(info, &ours, sizeof ours, "info");
}

}  // namespace kp::c_api
