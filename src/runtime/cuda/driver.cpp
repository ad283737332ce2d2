#include "runtime/cuda/driver.hpp"

#include <variant>

#include "system/text.hpp"

namespace kp::cuda {
namespace {

std::variant<Driver, Error> start_driver() {
  try {
    Driver started;
    if (const Result result = started.init(0); result != success) {
      fail(ErrorKind::not_found, "it does not start: {}", started.describe(result));
    }
    return started;
  } catch (const Error& error) {
    return Error(
        ErrorKind::not_found,
        formatted("No GPU can be used, for want of a working NVIDIA driver ({}).", error.what()));
  }
}

/// A sentence on the usual cause, for the results whose own text does not tell it.
std::string_view hint_for(Result result) {
  switch (result) {
    case not_initialized:  // We have started the driver, so only a forked child finds it so.
      return " A forked process cannot use its parent's GPU; start a new one instead.";
    case invalid_handle:
      return " A stream may be another GPU's or another context's, or may have been destroyed.";
    case invalid_cluster_size:
      return " The third number of the kernel's __launch_bounds__ may allow fewer blocks.";
    default:
      return "";
  }
}

}  // namespace

SharedLibrary::Function Driver::look_up(const char* symbol, std::string_view action) const {
  void* address = library.find(symbol);
  if (address == nullptr) {
    fail(ErrorKind::unsupported,
         "Cannot {}: this driver, which supports CUDA {}, lacks {}. Update it.", action, version(),
         symbol);
  }
  return {address};
}

std::string Driver::version() const {
  int number = 0;
  get_version(&number);
  return formatted("{}.{}", number / 1000, number % 1000 / 10);
}

std::string Driver::describe(Result result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (get_error_name(result, &name) != success || get_error_string(result, &text) != success) {
    return formatted("error {}", static_cast<int>(result));
  }
  return formatted("{} ({})", text, name);
}

const Driver& driver() {
  // Never destroyed: static objects may free device memory as they go.
  static const auto& outcome = *new std::variant<Driver, Error>(start_driver());
  if (const Error* error = std::get_if<Error>(&outcome)) [[unlikely]] {
    throw Error(*error);
  }
  return *std::get_if<Driver>(&outcome);
}

void fail_driver(Result result, std::string_view action) {
  fail(result == out_of_memory ? ErrorKind::out_of_memory : ErrorKind::device, "Cannot {}: {}.{}",
       action, driver().describe(result), hint_for(result));
}

}  // namespace kp::cuda
