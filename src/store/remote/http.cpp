// A value is the object BASE/NAME: GET reads it, PUT writes it. S3 is the same, signed.

#include <sodium/crypto_hash_sha256.h>

#include <cctype>
#include <vector>

#include "core/bytes.hpp"
#include "core/digest.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "store/remote/curl.hpp"
#include "store/remote/server.hpp"

namespace kp::remote {
namespace {

std::optional<std::string> first_variable(const char* one, const char* other) {
  return environment(one) ? environment(one) : environment(other);
}

std::string sha256_hex(std::string_view data) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
  crypto_hash_sha256(digest.data(), reinterpret_cast<const unsigned char*>(data.data()),
                     data.size());
  return to_hex(bytes_of(digest));
}

/// An s3:// address has its prefix as it is, and a request is signed with it in this spelling.
std::string percent_encoded(std::string_view prefix) {
  std::string encoded;
  for (const char& c : prefix) {
    const bool is_plain = (c > 0 && std::isalnum(c) != 0) || contains("-._~/", {&c, 1});
    encoded += is_plain ? std::string(1, c) : formatted("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::size_t collect_body(char* data, std::size_t /*one*/, std::size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() + size > limits::image_bytes) {
    return 0;
  }
  text.append(data, size);
  return size;
}

class HttpServer final : public Server {
 public:
  HttpServer(const Address& address, milliseconds timeout)
      : handle_(timeout), base_(address.shown()), query_(address.query) {
    handle_.set(CURLOPT_WRITEFUNCTION, &collect_body);
    if (address.scheme == "s3") {
      use_s3(address);
    } else if (!address.user.empty() || !address.password.empty()) {
      log_in(address.user, address.password);
    }
  }

  std::optional<std::string> get(const std::string& name) override {
    handle_.set(CURLOPT_HTTPGET, 1L);
    auto [status, body] = exchange("GET", name, "");
    if (status == 404) {
      return std::nullopt;
    }
    check_status(status);
    return std::move(body);
  }

  void put(const std::string& name, std::string_view value) override {
    handle_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(value.size()));
    handle_.set(CURLOPT_POSTFIELDS, value.data());
    check_status(exchange("PUT", name, value).first);
  }

 private:
  static void check_status(long status) {
    if (status / 100 != 2) {
      fail(ErrorKind::io, "it answers with HTTP status {}{}", status,
           status == 401 || status == 403 ? ", refusing the credentials" : "");
    }
  }

  void log_in(const std::string& user, const std::string& password) {
    handle_.set(CURLOPT_USERNAME, user.c_str());
    handle_.set(CURLOPT_PASSWORD, password.c_str());
  }

  void use_s3(const Address& address) {
    const std::string region =
        first_variable("AWS_REGION", "AWS_DEFAULT_REGION").value_or("us-east-1");
    const std::string prefix = percent_encoded(address.path);
    if (const auto endpoint = first_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")) {
      base_ = formatted("{}/{}{}", Address::parse(*endpoint).shown(), address.host, prefix);
    } else if (contains(address.host, ".")) {
      // A certificate's wildcard does not cover a bucket with dots in its name.
      base_ = formatted("https://s3.{}.amazonaws.com/{}{}", region, address.host, prefix);
    } else {
      base_ = formatted("https://{}.s3.{}.amazonaws.com{}", address.host, region, prefix);
    }
    const auto key = environment("AWS_ACCESS_KEY_ID");
    signs_ = key.has_value();
    if (signs_) {
      log_in(*key, environment("AWS_SECRET_ACCESS_KEY").value_or(""));
      handle_.set(CURLOPT_AWS_SIGV4, formatted("aws:amz:{}:s3", region).c_str());
    }
    if (const auto file = environment("AWS_CA_BUNDLE")) {
      handle_.set(CURLOPT_CAINFO, file->c_str());
    }
    if (const auto token = environment("AWS_SESSION_TOKEN")) {
      headers_.push_back("x-amz-security-token: " + *token);
    }
  }

  std::pair<long, std::string> exchange(const char* method, const std::string& name,
                                        std::string_view sent) {
    std::vector<std::string> headers = headers_;
    if (signs_) {
      headers.push_back("x-amz-content-sha256: " + sha256_hex(sent));
    }
    std::unique_ptr<curl_slist, decltype(curl().free_list)> list(nullptr, curl().free_list);
    for (const std::string& header : headers) {
      list.reset(curl().append(list.release(), header.c_str()));
    }
    std::pair<long, std::string> answer;
    handle_.set(CURLOPT_HTTPHEADER, list.get());
    handle_.set(CURLOPT_CUSTOMREQUEST, method);
    handle_.set(CURLOPT_URL, formatted("{}/{}{}", base_, name, query_).c_str());
    handle_.set(CURLOPT_WRITEDATA, &answer.second);
    check(curl().perform(handle_.get()));
    check(curl().get(handle_.get(), CURLINFO_RESPONSE_CODE, &answer.first));
    return answer;
  }

  CurlHandle handle_;
  std::string base_;
  std::string query_;
  std::vector<std::string> headers_ = {"Content-Type: application/octet-stream"};
  bool signs_ = false;
};

}  // namespace

std::unique_ptr<Server> connect_http(const Address& address, milliseconds timeout) {
  return std::make_unique<HttpServer>(address, timeout);
}

}  // namespace kp::remote
