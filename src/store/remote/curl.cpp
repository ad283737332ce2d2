#include "store/remote/curl.hpp"

#include "core/text.hpp"

namespace kp::remote {
namespace {

SharedLibrary open_curl() {
  for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
    try {
      return SharedLibrary(name);
    } catch (const Error&) {
      continue;
    }
  }
  fail(ErrorKind::not_found,
       "it needs libcurl, which on Debian and Ubuntu is the package libcurl4");
}

}  // namespace

const Curl& curl() {
  static const Curl api{open_curl()};
  return api;
}

void check(CURLcode code) {
  if (code != CURLE_OK) {
    fail(ErrorKind::io, "{}", curl().error_text(code));
  }
}

CurlHandle::CurlHandle(std::chrono::milliseconds timeout)
    : handle_(curl().create(), curl().destroy) {
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
  if (const auto file = environment("SSL_CERT_FILE")) {
    set(CURLOPT_CAINFO, file->c_str());
  }
}

}  // namespace kp::remote
