#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kp::remote {

using std::chrono::milliseconds;

/// A server's address. Only `shown` may appear in a message: the rest can hold secrets.
struct Address {
  std::string scheme;
  std::string user;
  std::string password;
  std::string host;   ///< With its port, if any.
  std::string path;   ///< Empty, or from a slash on; it never ends in one.
  std::string query;  ///< Empty, or from the question mark on.

  static Address parse(std::string_view url);
  std::string shown() const { return scheme + "://" + host + path; }
};

/// One connection, for one thread at a time. Each call waits for at most the timeout that it was
/// made with, and throws an Error whose message is a clause with no secret in it.
class Server {
 public:
  virtual ~Server() = default;

  virtual std::optional<std::string> get(const std::string& name) = 0;
  virtual void put(const std::string& name, std::string_view value) = 0;

  /// Takes or prolongs a lease for `holder`, unless another has it. With no leases, all get one.
  virtual bool lease(const std::string& /*name*/, const std::string& /*holder*/,
                     milliseconds /*term*/) {
    return true;
  }
  virtual void release(const std::string& /*name*/, const std::string& /*holder*/) {}
};

/// redis:// and rediss://, for Redis and Valkey.
std::unique_ptr<Server> connect_redis(const Address& address, milliseconds timeout);
/// http://, https:// and s3://.
std::unique_ptr<Server> connect_http(const Address& address, milliseconds timeout);

}  // namespace kp::remote
