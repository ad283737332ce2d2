/* kernelpack's C interface, which runs packs. It is C99 and C++, and links with -lkernelpack.
 * This header is its reference.
 *
 * Errors
 *   A function that can fail returns a kp_status, and its last parameter is `kp_error** error`.
 *   That may be NULL. Otherwise *error becomes NULL on success, and on failure an error that the
 *   caller releases. Nothing is kept for a thread, so a caller may move between threads.
 *   A pointer must not be NULL unless its description says so. One that is gives an error, as does
 *   a handle of the wrong type. A handle that has been released cannot be told from a live one.
 *
 * Ownership
 *   A handle that comes through a `kp_THING**` is the caller's, who passes it once to
 *   kp_THING_release. It is NULL after a failure, and releasing NULL does nothing. Handles may be
 *   released in any order and on any thread: each keeps alive what it needs.
 *   Text, and a handle that comes through a `const kp_THING**`, are lent. They last as long as the
 *   handle that gave them. Devices last for the whole process.
 *   Unless a function says otherwise, it keeps no pointer that it was given.
 *
 * Threads
 *   Any thread may use any handle, and several at once, until it is released.
 *
 * Text
 *   It ends in a zero byte, and is UTF-8. A path is whatever bytes the system takes.
 *
 * Structs that grow
 *   Later releases append fields to each struct that begins with `struct_size`. Set the whole
 *   struct to zero, and then that field to the struct's size. Zero is each new field's default.
 *   - A shorter struct than the library's, an older caller's, is read as if zeros followed it, and
 *     is written only up to its end. A size is a multiple of 8, and at least 16.
 *   - A longer one, a newer caller's, is refused with KP_ERROR_UNSUPPORTED if it sets a field or a
 *     flag that the library lacks. If the library writes it, those fields become zero, and
 *     `struct_size` becomes the size of the part that the library knows.
 *   No struct has padding, a union or a bit-field. Later releases may add constants to each list.
 */
#ifndef KERNELPACK_KERNELPACK_H
#define KERNELPACK_KERNELPACK_H

#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Versions ------------------------------------------------------------------------------- */

/* It goes up when a release adds to this header. Nothing is ever changed or taken away. */
#define KP_INTERFACE_VERSION 1

/* The KP_INTERFACE_VERSION of the library that is loaded. */
uint32_t kp_interface_version(void);

/* Its release, as "major.minor.patch". */
const char* kp_version(void);

/* ---- Errors and warnings -------------------------------------------------------------------- */

typedef uint32_t kp_status;
enum {
  KP_OK = 0,
  KP_ERROR_INVALID_ARGUMENT = 1, /* The caller passed something that cannot be right. */
  KP_ERROR_NOT_FOUND = 2,        /* A file, module, kernel, variable or device is missing. */
  KP_ERROR_CORRUPT = 3,          /* Stored bytes are cut short, altered or of another format. */
  KP_ERROR_UNSUPPORTED = 4,      /* Valid, but not on this device or in this release. */
  KP_ERROR_COMPILE = 5,          /* A compiler refused the code. */
  KP_ERROR_LINK = 6,             /* Code could not be linked. */
  KP_ERROR_DEVICE = 7,           /* The driver or a running kernel reported a fault. */
  KP_ERROR_IO = 8,               /* The operating system refused a file operation. */
  KP_ERROR_OUT_OF_MEMORY = 9,    /* An allocation failed. */
  KP_ERROR_LIMIT = 10,           /* The input is past a documented limit of size or nesting. */
  KP_ERROR_UNTRUSTED = 11,       /* A signature is required, and is missing or wrong. */
  KP_ERROR_INTERNAL = 12         /* Anything else, which is a fault of kernelpack's. */
};

typedef struct kp_error kp_error;

/* What the call returned. For NULL it is KP_OK. */
kp_status kp_error_status(const kp_error* error);

/* Says what failed, on which input, and what to do next. For NULL it is "". */
const char* kp_error_message(const kp_error* error);

void kp_error_release(kp_error* error);

/* Receives what did not stop an operation but deserves a look. Any thread may call it. `message`
 * lasts until it returns, which it must do, and not throw or jump. */
typedef void (*kp_warning_handler)(const char* message, void* context);

/* Keeps both for the whole process. NULL restores the default, which prints to standard error. A
 * warning that is under way on another thread may still reach the previous handler. */
kp_status kp_set_warning_handler(kp_warning_handler handler, void* context, kp_error** error);

/* ---- Lists of text -------------------------------------------------------------------------- */

typedef struct kp_strings kp_strings;

/* For NULL it is 0. */
uint64_t kp_strings_count(const kp_strings* strings);

/* NULL if there is no such item. */
const char* kp_strings_at(const kp_strings* strings, uint64_t index);

void kp_strings_release(kp_strings* strings);

/* ---- Keys ----------------------------------------------------------------------------------- */

/* A pack is native code. With the public key of whoever signed it, an application loads only what
 * they built. The command `kernelpack` makes keys, and signs. */
typedef struct kp_public_key kp_public_key;

/* Reads a .pub file. */
kp_status kp_public_key_open(const char* path, kp_public_key** key, kp_error** error);

/* Reads the text of one, which an application may hold as a literal. */
kp_status kp_public_key_parse(const char* text, kp_public_key** key, kp_error** error);

void kp_public_key_release(kp_public_key* key);

/* ---- Packs ---------------------------------------------------------------------------------- */

/* A read-only .kpk file. Only the parts that are used are read, and each is checked against its
 * digest first. Kernels and variables from one kp_pack share their modules; each kp_pack has its
 * own. */
typedef struct kp_pack kp_pack;

kp_status kp_pack_open(const char* path, kp_pack** pack, kp_error** error);

/* Fails unless the pack is signed with `key`. Nothing that differs from what was signed is then
 * ever loaded from it, even if the file changes later. */
kp_status kp_pack_open_signed(const char* path, const kp_public_key* key, kp_pack** pack,
                              kp_error** error);

enum {
  /* The bytes are not copied. They must outlive the pack and its kernels and variables. */
  KP_PACK_IN_PLACE = 1
};

/* The same two, for a pack in the host's memory. `name` is for messages, and may be NULL. */
kp_status kp_pack_from_bytes(const void* bytes, uint64_t size, const char* name, uint32_t flags,
                             kp_pack** pack, kp_error** error);
kp_status kp_pack_from_bytes_signed(const void* bytes, uint64_t size, const char* name,
                                    uint32_t flags, const kp_public_key* key, kp_pack** pack,
                                    kp_error** error);

/* Checks every byte of the pack. */
kp_status kp_pack_verify(const kp_pack* pack, kp_error** error);

/* The names of its modules, of a module's kernels, and of the targets that a module was built for,
 * such as "sm_90". Each list is sorted, and overloads share a name. None needs a device. */
kp_status kp_pack_list_modules(const kp_pack* pack, kp_strings** names, kp_error** error);
kp_status kp_pack_list_kernels(const kp_pack* pack, const char* module_name, kp_strings** names,
                               kp_error** error);
kp_status kp_pack_list_targets(const kp_pack* pack, const char* module_name, kp_strings** names,
                               kp_error** error);

void kp_pack_release(kp_pack* pack);

/* ---- Devices -------------------------------------------------------------------------------- */

/* The CPU, or one GPU. The same device is always the same pointer.
 *
 * A GPU is used through its primary context, as cudart, CuPy and PyTorch use it, so their pointers
 * and streams mix with ours. The driver is opened when a GPU is first asked for. */
typedef struct kp_device kp_device;

/* `id` is "cpu", "cuda" or "cuda:N". If there is no such GPU, the error has the driver's reason. */
kp_status kp_device_get(const char* id, const kp_device** device, kp_error** error);

/* The first GPU for which every module of `pack` has code, or else the CPU. With NULL for `pack`,
 * any GPU will do. */
kp_status kp_device_best(const kp_pack* pack, const kp_device** device, kp_error** error);

/* The ids of the GPUs in order, and then "cpu". */
kp_status kp_device_list(kp_strings** ids, kp_error** error);

typedef uint32_t kp_device_kind;
enum { KP_DEVICE_CPU = 1, KP_DEVICE_CUDA = 2 };

typedef struct kp_device_info {
  uint32_t struct_size;
  kp_device_kind kind;
  uint64_t index;     /* The GPU's number; 0 for the CPU. */
  const char* id;     /* "cuda:0". */
  const char* name;   /* "NVIDIA H100 80GB HBM3". */
  const char* target; /* What to build for it: "sm_90", "cpu" or "cpu_aarch64". */
} kp_device_info;

kp_status kp_device_get_info(const kp_device* device, kp_device_info* info, kp_error** error);

/* Waits for all work on the device, and fails if some of it did. */
kp_status kp_device_synchronize(const kp_device* device, kp_error** error);

/* ---- Streams and events --------------------------------------------------------------------- */

/* A queue of work that runs in order. On the CPU, work is complete when the call that queued it
 * returns. Releasing a stream does not cancel its work. */
typedef struct kp_stream kp_stream;

/* Like one from cudaStreamCreate, the new stream takes turns with the default stream. */
kp_status kp_stream_create(const kp_device* device, kp_stream** stream, kp_error** error);

/* Uses a cudaStream_t or CUstream that the caller keeps alive, for as long as this handle and any
 * memory from kp_memory_allocate_pooled on it. NULL is CUDA's legacy default stream, and is all
 * that the CPU takes. */
kp_status kp_stream_borrow(const kp_device* device, void* native_handle, kp_stream** stream,
                           kp_error** error);

typedef struct kp_stream_info {
  uint32_t struct_size;
  uint32_t flags; /* None yet. */
  const kp_device* device;
  void* native_handle; /* The cudaStream_t. NULL for the default stream, and on the CPU. */
} kp_stream_info;

kp_status kp_stream_get_info(const kp_stream* stream, kp_stream_info* info, kp_error** error);

/* Waits for the work queued so far, and fails if some of it did. */
kp_status kp_stream_synchronize(const kp_stream* stream, kp_error** error);

void kp_stream_release(kp_stream* stream);

/* A point in a stream. */
typedef struct kp_event kp_event;

/* Marks the work queued so far. */
kp_status kp_event_record(const kp_stream* stream, kp_event** event, kp_error** error);

/* Makes later work on the stream wait for `event`, which may be of any device. */
kp_status kp_stream_wait(const kp_stream* stream, const kp_event* event, kp_error** error);

/* *done becomes 1 if the stream has got that far, and otherwise 0. */
kp_status kp_event_is_done(const kp_event* event, uint32_t* done, kp_error** error);

kp_status kp_event_synchronize(const kp_event* event, kp_error** error);

/* Waits for two events of one device, and gives the time between them. */
kp_status kp_event_elapsed(const kp_event* start, const kp_event* end, double* milliseconds,
                           kp_error** error);

void kp_event_release(kp_event* event);

/* ---- Memory --------------------------------------------------------------------------------- */

/* Bytes on a device. They are freed with the last handle that refers to any of them. */
typedef struct kp_memory kp_memory;

/* Kernels on the device and on the CPU can take pinned and managed memory. So can the host, once it
 * has waited for them. For the CPU, all three kinds are ordinary memory. */
typedef uint32_t kp_memory_kind;
enum {
  KP_MEMORY_DEVICE = 0, /* The device's own, or borrowed. */
  KP_MEMORY_PINNED = 1, /* The host's, locked in place so that a GPU can reach it. */
  KP_MEMORY_MANAGED = 2 /* Moved by the driver to whichever of the host and a GPU touches it. */
};

/* The bytes are aligned to 256, and not initialised. */
kp_status kp_memory_allocate(const kp_device* device, kp_memory_kind kind, uint64_t size,
                             kp_memory** memory, kp_error** error);

/* Allocates from the device's pool in the order of `stream`, and frees in that order too. */
kp_status kp_memory_allocate_pooled(const kp_stream* stream, uint64_t size, kp_memory** memory,
                                    kp_error** error);

/* Refers to memory from elsewhere, which the caller keeps alive and in place. */
kp_status kp_memory_borrow(const kp_device* device, void* address, uint64_t size,
                           kp_memory** memory, kp_error** error);

/* A part of `memory`, which keeps all of it alive. */
kp_status kp_memory_slice(const kp_memory* memory, uint64_t offset, uint64_t size,
                          kp_memory** slice, kp_error** error);

typedef struct kp_memory_info {
  uint32_t struct_size;
  kp_memory_kind kind;
  const kp_device* device;
  void* address; /* On the device. */
  uint64_t size;
} kp_memory_info;

kp_status kp_memory_get_info(const kp_memory* memory, kp_memory_info* info, kp_error** error);

/* With NULL for `stream`, each of the next four comes after all work on the default stream and on
 * those that take turns with it, and is done on return. Otherwise it is queued there, and `host`
 * must stay in place until the stream has got that far. `host` may be NULL if `size` is 0. */
kp_status kp_memory_write(const kp_memory* memory, uint64_t offset, const void* host, uint64_t size,
                          const kp_stream* stream, kp_error** error);
kp_status kp_memory_read(const kp_memory* memory, uint64_t offset, void* host, uint64_t size,
                         const kp_stream* stream, kp_error** error);

/* The two are of one size, and of any devices. */
kp_status kp_memory_copy(const kp_memory* to, const kp_memory* from, const kp_stream* stream,
                         kp_error** error);

kp_status kp_memory_fill(const kp_memory* memory, uint8_t byte, const kp_stream* stream,
                         kp_error** error);

void kp_memory_release(kp_memory* memory);

/* ---- Types ---------------------------------------------------------------------------------- */

typedef uint32_t kp_scalar_type;
enum {
  KP_SCALAR_NONE = 0, /* Not a number, or not stated. */
  KP_SCALAR_BOOL = 1,
  KP_SCALAR_INT8 = 2,
  KP_SCALAR_INT16 = 3,
  KP_SCALAR_INT32 = 4,
  KP_SCALAR_INT64 = 5,
  KP_SCALAR_UINT8 = 6,
  KP_SCALAR_UINT16 = 7,
  KP_SCALAR_UINT32 = 8,
  KP_SCALAR_UINT64 = 9,
  KP_SCALAR_FLOAT16 = 10,
  KP_SCALAR_BFLOAT16 = 11,
  KP_SCALAR_FLOAT32 = 12,
  KP_SCALAR_FLOAT64 = 13,
  KP_SCALAR_COMPLEX64 = 14,
  KP_SCALAR_COMPLEX128 = 15
};

/* A name with a type: a kernel's parameter, a struct's member, an array's element or a variable. */
typedef struct kp_parameter kp_parameter;

typedef uint32_t kp_parameter_kind;
enum {
  KP_PARAMETER_UNKNOWN = 0, /* Only its size is known, as in a cubin that was built elsewhere. */
  KP_PARAMETER_SCALAR = 1,  /* A number of `scalar_type`. */
  KP_PARAMETER_POINTER = 2, /* To `scalar_type`, or to anything if that is none. */
  KP_PARAMETER_INTEGER = 3, /* An enumeration, or an integer of PTX, which may be an address. */
  KP_PARAMETER_STRUCT = 4,  /* By value. For a vector, `scalar_type` is that of its components. */
  KP_PARAMETER_ARRAY = 5,   /* By value: a C array, or Warp's vector or matrix. */
  KP_PARAMETER_VIEW = 6     /* A Warp or Numba array. Each extent of its `shape` is 0. */
};

enum {
  KP_PARAMETER_WRITABLE = 1,     /* The kernel may write to what it refers to. */
  KP_PARAMETER_ROW_MAJOR = 2,    /* A view whose elements must lie in this order, */
  KP_PARAMETER_COLUMN_MAJOR = 4, /* or in this one. */
  KP_PARAMETER_OPAQUE = 8        /* A struct, such as a union, that can only be given as bytes. */
};

/* Sizes are in bytes. A text that is not known is "", and an alignment or element size 0. */
typedef struct kp_parameter_info {
  uint32_t struct_size;
  kp_parameter_kind kind;
  kp_scalar_type scalar_type;
  uint32_t flags;
  const char* name;
  const char* type_name; /* As the source spells it: "const float*". */
  uint64_t size;
  uint64_t alignment;
  uint64_t offset;       /* Of a member, from the start of its struct. */
  uint64_t element_size; /* Of what a pointer or a view refers to. */
  uint64_t element_alignment;
  uint64_t dimensions; /* Of an array or a view. */
  const int64_t* shape;
  uint64_t member_count; /* An array or a view has one member, which is its element. */
} kp_parameter_info;

kp_status kp_parameter_get_info(const kp_parameter* parameter, kp_parameter_info* info,
                                kp_error** error);

/* A struct's members are in order, with those of its bases first. */
kp_status kp_parameter_get_member(const kp_parameter* parameter, uint64_t index,
                                  const kp_parameter** member, kp_error** error);

/* ---- Arguments ------------------------------------------------------------------------------ */

/* Each kind names the fields of kp_argument that it reads. Any other must be zero. */
typedef uint32_t kp_argument_kind;
enum {
  /* A null pointer, an absent Warp array, or an adjoint that is not wanted. */
  KP_ARGUMENT_NULL = 1,

  /* `integer`, `unsigned_integer` or `real`; and `scalar_type`. The number is converted to the
   * parameter's type, or refused if it would change by more than rounding; a real never passes for
   * an integer. With a `scalar_type` it is converted to that first. That chooses among overloads,
   * and is needed for KP_PARAMETER_UNKNOWN. */
  KP_ARGUMENT_INTEGER = 2,
  KP_ARGUMENT_UNSIGNED = 3,
  KP_ARGUMENT_REAL = 4,

  /* `memory`, `scalar_type`, `size` and `flags`: a pointer to it. Its device, its alignment and its
   * elements are checked. Those are of `scalar_type`, or else structs of `size` bytes; with
   * neither, they are not checked. To Warp and Numba it is an array of one dimension. */
  KP_ARGUMENT_MEMORY = 5,

  /* The same with `address`, of which the device and the extent are not known. */
  KP_ARGUMENT_POINTER = 6,

  /* A Warp or Numba array: the fields of either kind above, whose elements must be stated, with
   * `count` extents in `shape`, at most 8. `strides` are in bytes, or NULL for row-major order.
   * The components of vectors and matrices are its last dimensions. It must lie within `memory`,
   * so a negative stride needs an `address`. */
  KP_ARGUMENT_VIEW = 7,

  /* A struct by value: `size` bytes of the host's at `address`. Only their size is checked. With a
   * `scalar_type` they are one number, such as a complex one. */
  KP_ARGUMENT_BYTES = 8,

  /* `count` `items` in order: a struct's or tuple's members, a vector's components, or the rows of
   * a matrix. Each is checked as an argument is. They may nest 32 deep, and number 65,536. */
  KP_ARGUMENT_LIST = 9,

  /* The same in any order: a struct's members, each item with a `name`. */
  KP_ARGUMENT_MEMBERS = 10
};

enum {
  KP_ARGUMENT_READ_ONLY = 1 /* It is refused for a parameter that the kernel may write to. */
};

/* All the elements of an array of these have one `struct_size`, which is at least 56. */
typedef struct kp_argument {
  uint32_t struct_size;
  kp_argument_kind kind;
  kp_scalar_type scalar_type;
  uint32_t flags;
  int64_t integer;
  uint64_t unsigned_integer;
  double real;
  const kp_memory* memory;
  const void* address;
  uint64_t size;
  uint64_t count;
  const int64_t* shape;
  const int64_t* strides;
  const struct kp_argument* items;
  const char* name; /* Only for an item of KP_ARGUMENT_MEMBERS. */
} kp_argument;

/* ---- Kernels -------------------------------------------------------------------------------- */

/* A kernel that is loaded on a device. Warp's and Numba's need neither their package nor Python. */
typedef struct kp_kernel kp_kernel;

typedef uint32_t kp_kernel_kind;
enum {
  KP_KERNEL_CUDA = 1,  /* For kp_kernel_launch. */
  KP_KERNEL_NUMBA = 2, /* For kp_kernel_launch, on a GPU. */
  KP_KERNEL_WARP = 3,  /* For kp_kernel_launch_warp and kp_kernel_launch_warp_backward. */
  KP_KERNEL_TUNED = 4  /* For kp_kernel_launch_tuned. */
};

/* Finds a CUDA, Numba or Warp kernel in whichever module has it. To choose among several, `name`
 * may have a module, a scope, template arguments or parameter types: "gravity/step",
 * "physics::step", "step<float>", "scale(double*)". A Warp or Numba kernel stands for all its
 * overloads, and a launch picks one by its arguments. */
kp_status kp_kernel_load(const kp_pack* pack, const char* name, const kp_device* device,
                         kp_kernel** kernel, kp_error** error);

/* Finds a kernel that was built with variants. */
kp_status kp_kernel_load_tuned(const kp_pack* pack, const char* name, const kp_device* device,
                               kp_kernel** kernel, kp_error** error);

typedef struct kp_kernel_info {
  uint32_t struct_size;
  kp_kernel_kind kind;
  const kp_device* device;
  const char* name;
  uint64_t signature_count; /* One for each overload. */
  void* native_handle;      /* The CUfunction of a KP_KERNEL_CUDA on a GPU, and otherwise NULL. */
} kp_kernel_info;

kp_status kp_kernel_get_info(const kp_kernel* kernel, kp_kernel_info* info, kp_error** error);

enum {
  KP_SIGNATURE_HAS_BACKWARD = 1 /* It can be given to kp_kernel_launch_warp_backward. */
};

typedef struct kp_signature_info {
  uint32_t struct_size;
  uint32_t flags;
  const char* declaration; /* "saxpy(int n, float a, const float* x, float* y)". */
  uint64_t parameter_count;
} kp_signature_info;

/* `signature` and `index` count from 0. */
kp_status kp_kernel_get_signature(const kp_kernel* kernel, uint64_t signature,
                                  kp_signature_info* info, kp_error** error);
kp_status kp_kernel_get_parameter(const kp_kernel* kernel, uint64_t signature, uint64_t index,
                                  const kp_parameter** parameter, kp_error** error);

void kp_kernel_release(kp_kernel* kernel);

/* ---- Launches ------------------------------------------------------------------------------- */

/* A launch checks its configuration, and each argument against the signature, and then queues the
 * kernel. The arguments and the kernel's handle may go once it returns. The memory that they refer
 * to must last until the kernel has run. `arguments` may be NULL if `count` is 0. A `stream` of
 * NULL is the device's default stream. */

/* An axis that is not used has the extent 1. This struct never grows. */
typedef struct kp_dim3 {
  int64_t x;
  int64_t y;
  int64_t z;
} kp_dim3;

enum {
  /* All blocks run at once, so that the grid may synchronise. */
  KP_LAUNCH_COOPERATIVE = 1,
  /* The kernel may start before the previous one on its stream has ended. It must call
   * cudaGridDependencySynchronize() before it touches what that one uses. */
  KP_LAUNCH_PROGRAMMATIC = 2,
  /* `shared_carveout` is given. */
  KP_LAUNCH_SHARED_CARVEOUT = 4
};

typedef struct kp_launch_config {
  uint32_t struct_size;
  uint32_t flags;
  kp_dim3 grid;
  kp_dim3 block;
  uint64_t shared_bytes; /* Dynamic shared memory. More than 48 KiB is asked of the device. */
  const kp_stream* stream;
  /* Blocks that can reach each other's shared memory, from sm_90 on. The grid still counts blocks.
   * Three zeros leave it to the kernel's __cluster_dims__, if it has any. */
  kp_dim3 cluster;
  uint64_t shared_carveout; /* How much shared memory a multiprocessor sets aside, in percent. */
} kp_launch_config;

kp_status kp_kernel_launch(const kp_kernel* kernel, const kp_launch_config* config,
                           const kp_argument* arguments, uint64_t count, kp_error** error);

/* How much of a GPU a launch can keep busy at once. */
typedef struct kp_occupancy_info {
  uint32_t struct_size;
  uint32_t flags; /* None yet. */
  int64_t blocks_per_multiprocessor;
  int64_t active_blocks;   /* On the whole GPU. It is the largest grid of a cooperative launch. */
  int64_t active_clusters; /* 0 for a launch with no clusters. */
  double fraction;         /* Of the warps that the GPU can hold. */
} kp_occupancy_info;

/* For a CUDA or Numba kernel, with the block, cluster and shared memory of `config`. The CPU has no
 * occupancy. */
kp_status kp_kernel_get_occupancy(const kp_kernel* kernel, const kp_launch_config* config,
                                  kp_occupancy_info* info, kp_error** error);

/* With neither flag, `dim` counts blocks for a kernel that works on whole tiles, unless it already
 * ends in an extent for the block, and otherwise threads. */
enum {
  KP_WARP_TILED = 1,    /* `dim` counts blocks, as for wp.launch_tiled. */
  KP_WARP_NOT_TILED = 2 /* It counts threads, as for wp.launch. */
};

typedef struct kp_warp_config {
  uint32_t struct_size;
  uint32_t flags;
  uint64_t dimensions; /* How many extents `dim` has, from 1 to 4. The others are zero. */
  int64_t dim[4];
  const kp_stream* stream;
} kp_warp_config;

kp_status kp_kernel_launch_warp(const kp_kernel* kernel, const kp_warp_config* config,
                                const kp_argument* arguments, uint64_t count, kp_error** error);

/* Runs the backward kernel. Each of the `count` arguments has an adjoint. Gradients are added to
 * the adjoints of the inputs. */
kp_status kp_kernel_launch_warp_backward(const kp_kernel* kernel, const kp_warp_config* config,
                                         const kp_argument* arguments, const kp_argument* adjoints,
                                         uint64_t count, kp_error** error);

typedef struct kp_tuned_config {
  uint32_t struct_size;
  uint32_t flags;      /* None yet. */
  uint64_t dimensions; /* How many extents `size` has, from 1 to 3. The others are zero. */
  int64_t size[3];     /* Of the problem. An empty one launches nothing. */
  const kp_stream* stream;
} kp_tuned_config;

/* Launches the variant that won at the nearest size that was tuned on a device of this name, or
 * else the first that can run. Its grid, block and cluster follow from the size. */
kp_status kp_kernel_launch_tuned(const kp_kernel* kernel, const kp_tuned_config* config,
                                 const kp_argument* arguments, uint64_t count, kp_error** error);

enum {
  KP_VARIANT_WINNER = 1 /* Tuning chose it. Otherwise it is the default. */
};

typedef struct kp_variant_info {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  kp_dim3 grid;
  kp_dim3 block;
  kp_dim3 cluster; /* Three zeros if it has none. */
  uint64_t shared_bytes;
} kp_variant_info;

/* What kp_kernel_launch_tuned would launch. */
kp_status kp_kernel_get_variant(const kp_kernel* kernel, const kp_tuned_config* config,
                                kp_variant_info* info, kp_error** error);

/* ---- Variables ------------------------------------------------------------------------------ */

/* A module's __device__ or __constant__ variable, on one device. */
typedef struct kp_variable kp_variable;

kp_status kp_variable_load(const kp_pack* pack, const char* module_name, const char* name,
                           const kp_device* device, kp_variable** variable, kp_error** error);

enum { KP_VARIABLE_CONSTANT = 1 };

typedef struct kp_variable_info {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  uint64_t size;
  const kp_parameter* parameter; /* Its type, or NULL if the code does not record that. */
} kp_variable_info;

kp_status kp_variable_get_info(const kp_variable* variable, kp_variable_info* info,
                               kp_error** error);

/* Converts and checks `value` as a launch would, and is done on return. */
kp_status kp_variable_write(const kp_variable* variable, const kp_argument* value,
                            kp_error** error);

/* Its bytes, to read or to write unchecked. */
kp_status kp_variable_get_memory(const kp_variable* variable, kp_memory** memory, kp_error** error);

void kp_variable_release(kp_variable* variable);

/* ---- Replay --------------------------------------------------------------------------------- */

enum {
  /* On a miss, use the shared store or a real compiler if there is one. */
  KP_REPLAY_FALLBACK = 1,
  /* Count as a miss whatever is compiled, even by a tool of which the pack recorded nothing. */
  KP_REPLAY_STRICT = 2
};

/* For the rest of this process and in its children, answers calls of NVRTC and the other compilers
 * from a pack that `kernelpack record` wrote. It needs the folder libexec/kernelpack beside this
 * library's own folder, or in KERNELPACK_HOME.
 *
 * Call it before a compiler is loaded, and while no other thread uses the environment. A second
 * call with the same arguments changes nothing, and any other fails. exit() reports the misses on
 * standard error, and removes the replay's temporary folder.
 *
 * `variables` may be NULL. It gets the environment variables that were set, as "NAME=VALUE", for a
 * language that keeps its own copy of them, as Go and C# do. */
kp_status kp_replay_start(const char* path, uint32_t flags, kp_strings** variables,
                          kp_error** error);

/* The same, but each process that reads the pack refuses it unless it is signed with `key`. */
kp_status kp_replay_start_signed(const char* path, uint32_t flags, const kp_public_key* key,
                                 kp_strings** variables, kp_error** error);

/* A message for each call that the pack has not answered, here and in the children. */
kp_status kp_replay_list_misses(kp_strings** misses, kp_error** error);

/* ---- Shorthand for C and C++ ---------------------------------------------------------------- */

/* These only fill in a kp_argument. They are not in the library, and a binding needs none. */

static inline kp_argument kp_argument_of_kind(kp_argument_kind kind) {
  kp_argument argument;
  memset(&argument, 0, sizeof argument);
  argument.struct_size = sizeof argument;
  argument.kind = kind;
  return argument;
}

static inline kp_argument kp_argument_integer(int64_t value) {
  kp_argument argument = kp_argument_of_kind(KP_ARGUMENT_INTEGER);
  argument.integer = value;
  return argument;
}

static inline kp_argument kp_argument_unsigned(uint64_t value) {
  kp_argument argument = kp_argument_of_kind(KP_ARGUMENT_UNSIGNED);
  argument.unsigned_integer = value;
  return argument;
}

static inline kp_argument kp_argument_real(double value) {
  kp_argument argument = kp_argument_of_kind(KP_ARGUMENT_REAL);
  argument.real = value;
  return argument;
}

static inline kp_argument kp_argument_memory(const kp_memory* memory, kp_scalar_type elements) {
  kp_argument argument = kp_argument_of_kind(KP_ARGUMENT_MEMORY);
  argument.memory = memory;
  argument.scalar_type = elements;
  return argument;
}

static inline kp_argument kp_argument_pointer(const void* address, kp_scalar_type elements) {
  kp_argument argument = kp_argument_of_kind(KP_ARGUMENT_POINTER);
  argument.address = address;
  argument.scalar_type = elements;
  return argument;
}

static inline kp_argument kp_argument_bytes(const void* address, uint64_t size) {
  kp_argument argument = kp_argument_of_kind(KP_ARGUMENT_BYTES);
  argument.address = address;
  argument.size = size;
  return argument;
}

#ifdef __cplusplus
}
#endif

#endif
