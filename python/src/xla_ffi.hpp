#pragma once

// The part of XLA's foreign function interface that kernelpack uses. It is declared here so that
// building needs no JAX. XLA only appends to these structs, and they are the same from version 0.1
// (JAX 0.6) to 0.6 (JAX 0.12).

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kp::xla {

inline constexpr int newest_minor_version = 6;

struct Context;
struct Failure;

struct Extension {
  static constexpr int metadata = 1;

  std::size_t size;
  int type;
  Extension* next;
};

/// How every struct begins.
struct Head {
  std::size_t size = 0;
  Extension* extension = nullptr;
};

struct Version {
  Head head;
  int major_number;
  int minor_number;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

/// With this in its frame, a call only asks what the handler is.
struct MetadataQuery {
  Extension extension;
  Metadata* metadata;
};

enum class ErrorCode : int { invalid_argument = 3, resource_exhausted = 8, internal = 13 };

struct MakeFailure {
  Head head{sizeof(MakeFailure)};
  const char* message;
  ErrorCode code;
};

struct GetStream {
  Head head{sizeof(GetStream)};
  Context* context;
  void* stream = nullptr;
};

struct GetDevice {
  Head head{sizeof(GetDevice)};
  Context* context;
  std::int32_t index = 0;
};

struct Api {
  Head head;
  Version version;
  const void* internal;
  Failure* (*make_failure)(MakeFailure*);
  void* unused_before_stream[3];
  Failure* (*get_stream)(GetStream*);
  void* unused_before_device[12];
  Failure* (*get_device)(GetDevice*);
};

/// An array, in row-major order.
struct Buffer {
  Head head;
  int element_type;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct Buffers {
  Head head;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* items;
};

struct Text {
  const char* data;
  std::size_t size;

  std::string_view view() const { return {data, size}; }
};

struct Numbers {
  static constexpr int int64 = 5;

  int element_type;
  std::size_t count;
  const void* data;
};

enum class AttributeKind : int { numbers = 1, text = 4 };

struct Attributes {
  Head head;
  std::int64_t count;
  const AttributeKind* kinds;
  const Text* const* names;
  const void* const* values;
};

struct CallFrame {
  Head head;
  const Api* api;
  Context* context;
  int stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
};

}  // namespace kp::xla
