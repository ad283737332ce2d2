#include "store/shared_store.hpp"

#include <unistd.h>

#include <cmath>
#include <condition_variable>
#include <map>
#include <random>

#include "core/bytes.hpp"
#include "core/log.hpp"

namespace kp {
namespace {

using namespace std::chrono_literals;

/// Begins differently from a pack's header, so that neither signature can serve as the other.
std::string signed_message(const Digest& key, std::string_view sealed) {
  return formatted("kernelpack value {} {}", key.hex(), Digest::of(sealed).hex());
}

std::chrono::milliseconds parse_timeout(const std::string& text) {
  const double seconds = parse_number<double>(text).value_or(0);
  if (!std::isfinite(seconds) || seconds < 0.001 || seconds > 3600) {
    fail(ErrorKind::invalid_argument,
         "KERNELPACK_REMOTE_TIMEOUT is '{}', not a number of seconds up to 3600", text);
  }
  return std::chrono::milliseconds(static_cast<std::int64_t>(1000 * seconds));
}

}  // namespace

const SharedStore* SharedStore::configured() {
  const auto url = environment("KERNELPACK_REMOTE");
  if (!url) {
    return nullptr;
  }
  // A forked child gets a store of its own, and never touches its parent's connection.
  static std::mutex mutex;
  static auto& stores = *new std::map<std::pair<pid_t, std::string>, std::unique_ptr<SharedStore>>;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<SharedStore>& store = stores[{::getpid(), *url}];
  if (!store) {
    store.reset(new SharedStore(*url));
  }
  return store.get();
}

SharedStore::SharedStore(const std::string& url) {
  try {
    address_ = remote::Address::parse(url);
    if (const auto seconds = environment("KERNELPACK_REMOTE_TIMEOUT")) {
      timeout_ = parse_timeout(*seconds);
    }
    if (const auto file = environment("KERNELPACK_REMOTE_PUBLIC_KEY")) {
      required_key_ = PublicKey::from_file(*file);
    }
    if (const auto file = environment("KERNELPACK_REMOTE_SECRET_KEY")) {
      signing_key_.emplace(*file);
    }
    // What a process could not trust itself, it must not put in the place of a trusted value.
    const bool distrusted =
        required_key_ && (!signing_key_ || signing_key_->public_key() != required_key_);
    if (distrusted || environment("KERNELPACK_REMOTE_READ_ONLY").value_or("0") != "0") {
      state_ = State::read_only;
    }
    const std::string& scheme = address_.scheme;
    const bool redis = scheme == "redis" || scheme == "rediss";
    if (!redis && scheme != "http" && scheme != "https" && scheme != "s3") {
      fail(ErrorKind::invalid_argument, "its scheme is not redis, rediss, http, https or s3");
    }
    shown_ = address_.shown();
    server_ = (redis ? remote::connect_redis : remote::connect_http)(address_, timeout_);
  } catch (const Error& error) {
    state_ = State::off;
    complain(error.what());
  }
}

void SharedStore::complain(std::string_view trouble) const {
  troubled_ = true;
  warn_once(shown_, formatted("Going on in spite of trouble with the shared store {}: {}{}", shown_,
                              trouble, trouble.ends_with('.') ? "" : "."));
}

void SharedStore::attempt(State needed, const std::function<void(remote::Server&)>& call) const {
  std::unique_lock lock(mutex_);
  if (state_ > needed) {
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  try {
    call(*server_);
  } catch (const Error& error) {
    const bool slow = std::chrono::steady_clock::now() - start >= timeout_ / 2;
    const bool still_readable = needed == State::working && !slow && error.kind() == ErrorKind::io;
    state_ = still_readable ? State::read_only : State::off;
    lock.unlock();
    complain(error.what());
  }
}

std::optional<std::string> SharedStore::get(const Digest& key) const {
  std::optional<std::string> stored;
  attempt(State::read_only, [&](remote::Server& server) { stored = server.get(key.hex()); });
  if (!stored) {
    return std::nullopt;
  }
  try {
    const auto signature = load_record<Signature>(*stored);
    const std::string_view sealed = std::string_view(*stored).substr(sizeof signature);
    if (required_key_ && !is_signed_by(*required_key_, signed_message(key, sealed), signature)) {
      fail(ErrorKind::untrusted, "it lacks the signature that is required");
    }
    return unseal_value(key, sealed);
  } catch (const Error& error) {
    complain(formatted("an entry is passed over, since {}", error.what()));
    return std::nullopt;
  }
}

void SharedStore::put(const Digest& key, std::string_view value) const {
  attempt(State::working, [&](remote::Server& server) {
    const std::string sealed = seal_value(key, value);
    const Signature signature =
        signing_key_ ? signing_key_->sign(signed_message(key, sealed)) : Signature{};
    server.put(key.hex(), std::string(bytes_of(signature)) + sealed);
  });
}

std::string SharedStore::probe() const {
  attempt(State::read_only, [](remote::Server& server) { server.get("probe"); });
  if (state_ == State::off) {
    fail(ErrorKind::io, "The shared store {} cannot be used.", shown_);
  }
  return formatted("{}{}", shown_, is_writable() ? "" : ", read-only");
}

SharedStore::Lease SharedStore::hold(const std::string& name, const std::string& holder) const {
  return Lease([this, name, holder](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, done, timeout_ / 2, [&] { return done.stop_requested(); })) {
      attempt(State::working,
              [&](remote::Server& server) { server.lease(name, holder, 2 * timeout_); });
    }
    // Even if it can no longer be written to, the server may let the waiting go on.
    attempt(State::read_only, [&](remote::Server& server) { server.release(name, holder); });
  });
}

SharedStore::Lease SharedStore::wait_for(const Digest& key, std::chrono::milliseconds patience,
                                         const std::function<bool()>& find) const {
  std::random_device random;
  const std::string holder = formatted("{:x}-{:x}-{:x}", random(), random(), random());
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (auto pause = 5ms; !find() && std::chrono::steady_clock::now() < deadline;) {
    std::optional<bool> granted;
    attempt(State::working, [&](remote::Server& server) {
      granted = server.lease(key.hex(), holder, 2 * timeout_);
    });
    if (!granted) {
      break;
    }
    if (*granted) {
      Lease lease = hold(key.hex(), holder);
      // The last holder may have finished just before.
      return find() ? Lease() : std::move(lease);
    }
    std::this_thread::sleep_for(pause);
    pause = std::min(2 * pause, 250ms);
  }
  return {};
}

}  // namespace kp
