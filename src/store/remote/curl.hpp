#pragma once

#include <curl/curl.h>

#include <chrono>
#include <memory>

#include "core/shared_library.hpp"

namespace kp::remote {

/// libcurl, which is opened only if there is a shared store: it takes milliseconds to load.
struct Curl {
  SharedLibrary library;

  decltype(&curl_easy_init) create = library["curl_easy_init"];
  decltype(&curl_easy_cleanup) destroy = library["curl_easy_cleanup"];
  decltype(&curl_easy_perform) perform = library["curl_easy_perform"];
  decltype(&curl_easy_send) send = library["curl_easy_send"];
  decltype(&curl_easy_recv) receive = library["curl_easy_recv"];
  decltype(&curl_easy_strerror) error_text = library["curl_easy_strerror"];
  decltype(&curl_slist_append) append = library["curl_slist_append"];
  decltype(&curl_slist_free_all) free_list = library["curl_slist_free_all"];

  CURLcode (*set)(CURL*, CURLoption,
                  ...) = reinterpret_cast<decltype(set)>(library["curl_easy_setopt"].address);
  CURLcode (*get)(CURL*, CURLINFO,
                  ...) = reinterpret_cast<decltype(get)>(library["curl_easy_getinfo"].address);
};

const Curl& curl();

/// Throws libcurl's general reason. Its detailed ones may quote the URL.
void check(CURLcode code);

/// A handle with a timeout, that checks certificates against SSL_CERT_FILE if that is set.
class CurlHandle {
 public:
  explicit CurlHandle(std::chrono::milliseconds timeout);

  CURL* get() const { return handle_.get(); }

  template <class Value>
  void set(CURLoption option, Value value) const {
    check(curl().set(get(), option, value));
  }

 private:
  std::shared_ptr<CURL> handle_;
};

}  // namespace kp::remote
