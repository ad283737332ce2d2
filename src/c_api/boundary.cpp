#include "c_api/boundary.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <new>
#include <span>

#include "kernelpack/diagnostics.hpp"
#include "system/text.hpp"

struct kp_error : kp::c_api::Tagged<2> {
  kp_status status;
  std::string message;
};

namespace kp::c_api {
namespace {

/// Any less, and the size of a pointer to the struct would pass for it.
constexpr std::uint32_t least_struct_size = 16;
/// A larger size is more likely a field that was never set than a struct of some later release.
constexpr std::uint32_t most_struct_size = 4096;

constexpr std::pair<ErrorKind, kp_status> statuses[] = {
    {ErrorKind::invalid_argument, KP_ERROR_INVALID_ARGUMENT},
    {ErrorKind::not_found, KP_ERROR_NOT_FOUND},
    {ErrorKind::corrupt, KP_ERROR_CORRUPT},
    {ErrorKind::unsupported, KP_ERROR_UNSUPPORTED},
    {ErrorKind::compile, KP_ERROR_COMPILE},
    {ErrorKind::link, KP_ERROR_LINK},
    {ErrorKind::device, KP_ERROR_DEVICE},
    {ErrorKind::io, KP_ERROR_IO},
    {ErrorKind::out_of_memory, KP_ERROR_OUT_OF_MEMORY},
    {ErrorKind::limit, KP_ERROR_LIMIT},
    {ErrorKind::untrusted, KP_ERROR_UNTRUSTED}};

/// What is given when there is no memory for an error. Its message is short enough to need none.
kp_error out_of_memory{{}, KP_ERROR_OUT_OF_MEMORY, "Out of memory."};

kp_status status_of(ErrorKind kind) {
  const auto* row = std::ranges::find(statuses, kind, &std::pair<ErrorKind, kp_status>::first);
  return row != std::end(statuses) ? row->second : kp_status{KP_ERROR_INTERNAL};
}

/// The text lasts as long as the exception that is being handled.
std::pair<kp_status, const char*> classify_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {status_of(error.kind()), error.what()};
  } catch (const std::bad_alloc&) {
    return {out_of_memory.status, out_of_memory.message.c_str()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {KP_ERROR_IO, error.what()};
  } catch (const std::exception& error) {
    return {KP_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {KP_ERROR_INTERNAL, "An exception of an unknown type was thrown."};
  }
}

std::uint32_t struct_size_of(const void* theirs, const char* name) {
  std::uint32_t size = 0;
  std::memcpy(&size, not_null(theirs, name), sizeof size);
  if (size < least_struct_size || size > most_struct_size || size % 8 != 0) {
    fail(ErrorKind::invalid_argument,
         "The struct_size of `{}` is {}. Set the struct to zero, and then that field to its size.",
         name, size);
  }
  return size;
}

}  // namespace

kp_status report_exception(kp_error** error) noexcept {
  const auto [status, message] = classify_exception();
  if (error == nullptr) {
    return status;
  }

  try {
    *error = new kp_error{{}, status, message};
  } catch (const std::bad_alloc&) {
    *error = &out_of_memory;
  }
  return (*error)->status;
}

void refuse_null(const char* name) {
  fail(ErrorKind::invalid_argument, "`{}` must not be NULL.", name);
}

void refuse_handle(const void* handle, const char* name) {
  not_null(handle, name);
  fail(ErrorKind::invalid_argument, "`{}` is not a handle of the type that is needed there.", name);
}

kp_strings* new_strings(std::vector<std::string> items) {
  return new kp_strings{{}, std::move(items)};
}

void refuse_flags(std::uint32_t unknown, const char* name) {
  fail(ErrorKind::unsupported, "`{}` has the flags {:#x}, which kernelpack {} does not know.", name,
       unknown, version());
}

void check_index(std::uint64_t index, std::size_t count, std::string_view owner,
                 std::string_view noun) {
  if (index >= count) {
    fail(ErrorKind::invalid_argument, "{} has {}, so there is none at the index {}.", owner,
         counted(count, noun), index);
  }
}

void read_struct_bytes(const void* theirs, void* ours, std::size_t our_size, const char* name) {
  const std::span bytes(static_cast<const unsigned char*>(theirs), struct_size_of(theirs, name));
  const std::size_t known = std::min(bytes.size(), our_size);
  if (std::ranges::any_of(bytes.subspan(known), [](unsigned char byte) { return byte != 0; })) {
    fail(ErrorKind::unsupported,
         "`{}` sets a field past its first {} bytes, which are all that kernelpack {} knows. "
         "Leave it zero, or use a newer library.",
         name, our_size, version());
  }

  std::memset(ours, 0, our_size);
  std::memcpy(ours, theirs, known);
}

void write_struct_bytes(void* theirs, const void* ours, std::size_t our_size, const char* name) {
  const std::uint32_t their_size = struct_size_of(theirs, name);
  const auto known = static_cast<std::uint32_t>(std::min<std::size_t>(their_size, our_size));

  std::memset(theirs, 0, their_size);
  std::memcpy(theirs, ours, known);
  std::memcpy(theirs, &known, sizeof known);
}

}  // namespace kp::c_api

using namespace kp::c_api;

uint32_t kp_interface_version() {
  return KP_INTERFACE_VERSION;
}

const char* kp_version() {
  return kp::version().data();  // It views a literal.
}

kp_status kp_error_status(const kp_error* error) {
  if (error == nullptr) {
    return KP_OK;
  }
  return is_handle(error) ? error->status : kp_status{KP_ERROR_INVALID_ARGUMENT};
}

const char* kp_error_message(const kp_error* error) {
  if (error == nullptr) {
    return "";
  }
  return is_handle(error) ? error->message.c_str() : "`error` is not a kp_error.";
}

void kp_error_release(kp_error* error) {
  if (error != &out_of_memory) {
    release(error);
  }
}

kp_status kp_set_warning_handler(kp_warning_handler handler, void* context, kp_error** error) {
  return guarded(error, [&] {
    const auto forward = [=](std::string_view message) {
      handler(std::string(message).c_str(), context);
    };
    kp::set_warning_handler(handler != nullptr ? forward : kp::WarningHandler());
  });
}

uint64_t kp_strings_count(const kp_strings* strings) {
  return is_handle(strings) ? strings->items.size() : 0;
}

const char* kp_strings_at(const kp_strings* strings, uint64_t index) {
  return index < kp_strings_count(strings) ? strings->items[index].c_str() : nullptr;
}

void kp_strings_release(kp_strings* strings) {
  release(strings);
}
