#include <poll.h>

#include <array>

#include "core/text.hpp"
#include "store/remote/curl.hpp"
#include "store/remote/resp.hpp"
#include "store/remote/server.hpp"

namespace kp::remote {
namespace {

using Clock = std::chrono::steady_clock;

// Scripts, so that a holder whose lease has run out cannot touch the next holder's.
constexpr std::string_view lease_script = R"(
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1)";

constexpr std::string_view release_script = R"(
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('DEL', KEYS[1]))";

/// An error's code alone, such as OOM: the rest may quote the command, and so the password.
std::string_view error_code(std::string_view error) {
  constexpr std::size_t longest = 16;
  return error.substr(0, std::min(error.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), longest));
}

class RedisServer final : public Server {
 public:
  RedisServer(Address address, milliseconds timeout)
      : address_(std::move(address)), timeout_(timeout) {}

  std::optional<std::string> get(const std::string& name) override {
    Reply reply = ask({"GET", "kernelpack:" + name});
    return reply.kind == Reply::Kind::value ? std::optional(std::move(reply.text)) : std::nullopt;
  }

  void put(const std::string& name, std::string_view value) override {
    ask({"SET", "kernelpack:" + name, value});
  }

  bool lease(const std::string& name, const std::string& holder, milliseconds term) override {
    return ask({"EVAL", lease_script, "1", "kernelpack:lease:" + name, holder,
                std::to_string(term.count())})
               .text == "1";
  }

  void release(const std::string& name, const std::string& holder) override {
    ask({"EVAL", release_script, "1", "kernelpack:lease:" + name, holder});
  }

 private:
  void connect() {
    handle_.emplace(timeout_);
    const bool has_port =
        address_.host.find(':', address_.host.rfind(']') + 1) != std::string::npos;
    // With CONNECT_ONLY the scheme only says whether to use TLS.
    const std::string url = formatted("{}://{}{}", address_.scheme == "rediss" ? "https" : "http",
                                      address_.host, has_port ? "" : ":6379");
    handle_->set(CURLOPT_URL, url.c_str());
    handle_->set(CURLOPT_CONNECT_ONLY, 1L);
    handle_->set(CURLOPT_SSL_ENABLE_ALPN, 0L);
    handle_->set(CURLOPT_PROXY, "");
    check(curl().perform(handle_->get()));
    check(curl().get(handle_->get(), CURLINFO_ACTIVESOCKET, &socket_));

    // As redis-cli does, take a lone word before the '@' for the password.
    if (!address_.user.empty() && !address_.password.empty()) {
      exchange({"AUTH", address_.user, address_.password});
    } else if (!address_.user.empty() || !address_.password.empty()) {
      exchange({"AUTH", address_.user + address_.password});
    }
    if (!address_.path.empty()) {
      exchange({"SELECT", address_.path.substr(1)});
    }
  }

  /// Whether the server has closed an idle connection, as many are set to.
  bool is_closed() const {
    pollfd hangup{.fd = socket_, .events = POLLRDHUP};
    return ::poll(&hangup, 1, 0) > 0;
  }

  Reply ask(std::initializer_list<std::string_view> words) {
    if (!handle_ || is_closed()) {
      connect();
    }
    return exchange(words);
  }

  /// Throws if a transfer failed or is late, and waits if it must be tried again.
  void keep_up(CURLcode code, short event, Clock::time_point deadline) const {
    const auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
    check(left.count() <= 0 ? CURLE_OPERATION_TIMEDOUT : code == CURLE_AGAIN ? CURLE_OK : code);
    if (code == CURLE_AGAIN) {
      pollfd ready{.fd = socket_, .events = event};
      ::poll(&ready, 1, static_cast<int>(left.count()));
    }
  }

  Reply exchange(std::initializer_list<std::string_view> words) {
    const auto deadline = Clock::now() + timeout_;
    const std::string command = encode_command(words);
    for (std::string_view rest = command; !rest.empty();) {
      std::size_t count = 0;
      keep_up(curl().send(handle_->get(), rest.data(), rest.size(), &count), POLLOUT, deadline);
      rest.remove_prefix(count);
    }
    std::string received;
    std::optional<Reply> reply;
    for (std::array<char, 16384> buffer{}; !reply; reply = parse_reply(received)) {
      std::size_t count = 0;
      const CURLcode code = curl().receive(handle_->get(), buffer.data(), buffer.size(), &count);
      keep_up(code == CURLE_OK && count == 0 ? CURLE_GOT_NOTHING : code, POLLIN, deadline);
      received.append(buffer.data(), count);
    }
    if (reply->kind == Reply::Kind::error) {
      fail(ErrorKind::io, "it refuses {} with {}", *words.begin(), error_code(reply->text));
    }
    return std::move(*reply);
  }

  Address address_;
  milliseconds timeout_;
  std::optional<CurlHandle> handle_;
  curl_socket_t socket_ = -1;
};

}  // namespace

std::unique_ptr<Server> connect_redis(const Address& address, milliseconds timeout) {
  return std::make_unique<RedisServer>(address, timeout);
}

}  // namespace kp::remote
