#pragma once

// The server that KERNELPACK_REMOTE names.
//
//     value = signature sealed
//
// The signature is Ed25519's, of the key and the sealed bytes; zeros if the writer has no key.

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "core/keys.hpp"
#include "store/remote/server.hpp"
#include "store/value_store.hpp"

namespace kp {

/// Its first trouble costs one warning and one timeout. After that it is left alone, except that a
/// server which only refuses to be written to is still read. Any thread may use it.
class SharedStore final : public ValueStore {
 public:
  /// The process's store; null if there is none.
  static const SharedStore* configured();

  std::optional<std::string> get(const Digest& key) const override;
  void put(const Digest& key, std::string_view value) const override;

  /// Whether `put` still does something, and everything put so far has arrived.
  bool is_writable() const { return state_ == State::working; }

  bool requires_signatures() const { return required_key_.has_value(); }

  /// Gives the process's one warning about this store.
  void complain(std::string_view trouble) const;
  bool has_had_trouble() const { return troubled_; }

  /// Asks the server for something, and says where it is. Throws if it is in trouble.
  std::string probe() const;

  /// Keeps a lease alive from a thread of its own, and gives it up when it is destroyed.
  using Lease = std::jthread;

  /// Calls `find` until it says that it has found the value, or this process may make it. While the
  /// result lives, other processes then wait here, if the server has leases. One that dies loses
  /// its lease within two timeouts, and one that hangs is waited for no longer than `patience`.
  Lease wait_for(const Digest& key, std::chrono::milliseconds patience,
                 const std::function<bool()>& find) const;

 private:
  enum class State { working, read_only, off };

  explicit SharedStore(const std::string& url);

  /// Runs `call` unless the store is past `needed`. If it fails, the store goes past it.
  void attempt(State needed, const std::function<void(remote::Server&)>& call) const;
  Lease hold(const std::string& name, const std::string& holder) const;

  remote::Address address_;
  std::string shown_ = "that KERNELPACK_REMOTE names";
  std::chrono::milliseconds timeout_{5000};
  std::optional<PublicKey> required_key_;
  std::optional<SecretKey> signing_key_;

  mutable std::atomic<State> state_ = State::working;
  mutable std::atomic<bool> troubled_ = false;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<remote::Server> server_;
};

}  // namespace kp
